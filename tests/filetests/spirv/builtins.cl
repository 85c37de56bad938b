// Builtins and kinds of memory, run on both drivers. A work-item that sees a wrong value writes the
// line of the check, and 1 if it saw none.

// RUN: for level in 0 2; do clang --target=spirv64 -cl-std=CL2.0 -O$level -S -emit-llvm %s -o %t$level.ll || exit 1; done
// RUN: for kernel in conversions geometry atomics generic_pointers variables local_bytes copies; do \
// RUN:   for device in opencl vulkan; do for level in 0 2; do echo $kernel $device $level; \
// RUN:     lanec run %t$level.ll -O$level -verify-machineinstrs --device $device --kernel $kernel --grid 8 --group 8 \
// RUN:       zeros:i32:8 0 local:64 | FileCheck %s || exit 1; done; done; done
// CHECK: {{^ *}}1 1 1 1 1 1 1 1

#define KERNEL(name) kernel void name(global int *out, int zero, local int *scratch)
#define EXPECT(holds) if (!(holds) && !out[get_global_id(0)]) out[get_global_id(0)] = __LINE__
#define DONE if (!out[get_global_id(0)]) out[get_global_id(0)] = 1

KERNEL(conversions) {
  float one = zero + 1;
  EXPECT(convert_int_rte(2.5f * one) == 2 && convert_int_rtp(2.25f * one) == 3 && convert_int_rtn(-2.25f * one) == -3);
  EXPECT(convert_uchar_sat(300 + zero) == 255 && convert_uchar_sat(zero - 1) == 0);
  EXPECT(convert_char_sat(200u + zero) == 127 && convert_ulong_sat(zero - 5) == 0);
  EXPECT(convert_int_sat(1e20f * one) == INT_MAX && convert_ushort_sat(-one) == 0);
  EXPECT(convert_float_rtz(16777219 + zero) == 16777218.0f && convert_float_rtp(16777217 + zero) == 16777218.0f);
  EXPECT(convert_float_rtn(zero - 16777217) == -16777218.0f && convert_float_rtp(zero - 16777217) == -16777216.0f);
  EXPECT(convert_float_rtp(1.0 + one * 1e-12) == 1.0f + FLT_EPSILON && convert_float_rtz(1e300 * one) == FLT_MAX);
  EXPECT(all(convert_int4_sat((uint4)(1, 2, 0x80000000u, zero)) == (int4)(1, 2, INT_MAX, 0)));
  ushort bits[4];
  vstore_half_rtp(1.0001f * one, 0, (half *)bits);
  vstore_half_rtz(1e6f * one, 1, (half *)bits);
  vstore_half2((float2)(0x1p-24f, -65520.0f) * one, 1, (half *)bits);
  EXPECT(bits[0] == 0x3c01 && bits[1] == 0x7bff && bits[2] == 1 && bits[3] == 0xfc00);
  EXPECT(vload_half(2, (half *)bits) == 0x1p-24f);
  DONE;
}

KERNEL(geometry) {
  float4 v = (float4)(3, 4, zero, zero);
  EXPECT(dot(v, v) == 25 && length(v) == 5 && fabs(length(v * 0x1p100f) * 0x1p-100f - 5) < 1e-5f);
  EXPECT(distance(v.xy, -v.xy) == 10 && fabs(normalize(v).y - 0.8f) < 1e-6f && fabs(fast_length(v) - 5) < 0.01f);
  EXPECT(all(cross(v.xyz, (float3)(0, 0, 2)) == (float3)(8, -6, 0)));
  EXPECT(all(select(v, -v, (int4)(-1, 1, 0, 0)).xy == (float2)(-3, 4)) && select(1, 2, zero + 1) == 2);
  EXPECT(any(v > 3) && !all(v > 3) && all(clamp(v, 1.0f, 3.5f) == (float4)(3, 3.5f, 1, 1)));
  EXPECT(get_global_size(zero + 3) == 1 && get_local_id(zero) == get_global_linear_id() && get_work_dim() == 1);
  DONE;
}

KERNEL(atomics) {
  local atomic_uint least;
  int id = get_local_id(0), expected = id + 1;
  if (id == 0) atomic_init(&least, 0x80000000u);
  atomic_store((local atomic_int *)scratch + id, id);
  work_group_barrier(CLK_LOCAL_MEM_FENCE);
  atomic_fetch_min_explicit(&least, id + 5u, memory_order_relaxed, memory_scope_work_group);
  local atomic_int *own = (local atomic_int *)scratch + id;
  EXPECT(!atomic_compare_exchange_strong(own, &expected, 50) && expected == id);
  EXPECT(atomic_compare_exchange_strong(own, &expected, 50) && atomic_exchange(own, 0) == 50);
  EXPECT(!atomic_flag_test_and_set((local atomic_flag *)own) && atomic_flag_test_and_set((local atomic_flag *)own));
  work_group_barrier(CLK_LOCAL_MEM_FENCE);
  EXPECT(atomic_load(&least) == 5);
  DONE;
}

global int cells[8];

KERNEL(generic_pointers) {
  int id = get_local_id(0), own = 0;
  int *choices[3] = {&own, scratch + id, cells + id};
  int *chosen = choices[(id + zero) % 3];
  scratch[id] = 0;
  *chosen = 7;
  ((char *)chosen)[1] = 1;
  EXPECT(own == (id % 3 == 0) * 263 && scratch[id] == (id % 3 == 1) * 263 && cells[id] == (id % 3 == 2) * 263);
  DONE;
}

constant short primes[] = {2, 3, 5, 7, 11};
constant struct { char tag; constant short *start; } lists[] = {{1, primes + 1}, {2, primes + 3}};

KERNEL(variables) {
  int id = get_local_id(0);
  EXPECT(lists[id & 1].start[1] == (id & 1 ? 11 : 5) && lists[id & 1].tag == (id & 1) + 1);
  DONE;
}

KERNEL(local_bytes) {
  local uchar bytes[8];
  int id = get_local_id(0);
  bytes[id] = id + 1;
  ((local short *)scratch)[id] = -id;
  barrier(CLK_LOCAL_MEM_FENCE);
  local char *either = id & 1 ? (local char *)bytes : (local char *)scratch;
  EXPECT(bytes[7 - id] == 8 - id && either[6] == (id & 1 ? 7 : -3));
  DONE;
}

global int source[32] = {[4] = 40, [8] = 80, [28] = 280};

KERNEL(copies) {
  event_t copied = async_work_group_strided_copy(scratch, source, 8, 4, 0);
  wait_group_events(1, &copied);
  EXPECT(scratch[0] == 0 && scratch[1] == 40 && scratch[2] == 80 && scratch[7] == 280);
  DONE;
}
