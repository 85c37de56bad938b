#include <cstdio>

#include "saxpy.hip"

int main() {
  float *x, *y;
  if (hipMallocManaged(&x, 8 * sizeof *x) != hipSuccess || hipMallocManaged(&y, 8 * sizeof *y) != hipSuccess)
    return std::puts("there is no GPU"), 1;
  for (int i = 0; i < 8; i++)
    x[i] = i, y[i] = 1;
  saxpy<<<1, 64>>>(2.5, x, y, 8);
  if (hipDeviceSynchronize() != hipSuccess)
    return 1;
  std::printf("%g\n", y[7]);
}
