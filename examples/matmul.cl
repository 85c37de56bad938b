// c = a * b for square matrices, a tile at a time. The size is a multiple of TILE.
//
//   lanec examples/matmul.cl -mtriple=spirv64 -DTILE=8 -o matmul.spv
//   lanec examples/matmul.cl -mcpu=gfx1100 --rocm-device-lib-path /opt/rocm/amdgcn/bitcode -o matmul.hsaco

#ifndef TILE
#define TILE 16
#endif

__attribute__((reqd_work_group_size(TILE, TILE, 1)))
kernel void matmul(global float *c, global const float *a, global const float *b, uint size) {
  local float a_tile[TILE][TILE], b_tile[TILE][TILE];
  uint x = get_local_id(0), y = get_local_id(1);
  uint column = get_global_id(0), row = get_global_id(1);

  float sum = 0;
  for (uint start = 0; start < size; start += TILE) {
    a_tile[y][x] = a[row * size + start + x];
    b_tile[y][x] = b[(start + y) * size + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < TILE; k++)
      sum += a_tile[y][k] * b_tile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * size + column] = sum;
}
