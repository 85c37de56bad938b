__attribute__((noinline)) int spin(int rounds) {
  int value = 0;
  for (int round = 0; round < rounds; round++) value = value * 3 + round;
  return value;
}

kernel void strided(global int *data) {
  local int tile[32 * 32];
  int id = __builtin_amdgcn_workitem_id_x();
  tile[id * STRIDE] = spin(id);
  __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup");
  data[id * STRIDE] = tile[(31 - id) * STRIDE];
}
