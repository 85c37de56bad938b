// The larger group takes three parts, the last of which is short.
// RUN: for version in 1.3 1.1; do \
// RUN:   lanec %s -cl-std=CL2.0 -mtriple=spirv-unknown-vulkan$version -verify-machineinstrs -o %t.spv && spirv-val --target-env vulkan$version %t.spv && \
// RUN:   for size in 1,1 7,3 100,6; do lanec run %t.spv --grid $size --group $size zeros:i32:2; done | FileCheck %s || exit; done
// CHECK: {{ }}0 1{{$}}
// CHECK: {{ }}0 21{{$}}
// CHECK: {{ }}0 600{{$}}

kernel void check(global int *wrong_and_checked) {
  int i = get_local_linear_id(), width = get_local_size(0), n = width * get_local_size(1);
  int wrong = work_group_reduce_add(i) != n * (n - 1) / 2;
  wrong |= (work_group_scan_inclusive_add((long)i << 32) != (long)(i * (i + 1) / 2) << 32) << 1;
  wrong |= (work_group_scan_exclusive_max(-(float)i) != (i ? 0 : -INFINITY)) << 2;
  wrong |= (work_group_scan_exclusive_min(-i) != (i ? 1 - i : INT_MAX)) << 3;
  wrong |= (work_group_broadcast(i, width / 2, get_local_size(1) - 1) != n - width + width / 2) << 4;
  wrong |= (!work_group_any(i == n - 1) || work_group_all(i != n - 1) || !work_group_all(i < n)) << 5;
  atomic_or(wrong_and_checked, wrong);
  atomic_inc(wrong_and_checked + 1);
}
