#include <hip/hip_runtime.h>

__global__ void greet() {
  int i = threadIdx.x;
  printf("%s: %d %lld %*.2f %c 100%%\n", i % 2 ? "odd" : "even", i - 1, (1ll << 32) + i, 6, i + 0.5f, 'x');
}
