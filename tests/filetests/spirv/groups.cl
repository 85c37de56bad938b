// Work-group and sub-group functions. The expectations hold for any sub-group size.

// RUN: clang --target=spirv64 -cl-std=CL2.0 -O2 -S -emit-llvm -DWORK_GROUPS %s -o %t.ll
// RUN: lanec run %t.ll --device opencl --grid 8 --group 8 zeros:i32:8 | FileCheck %s --check-prefix=WORK
// WORK: 732 732 733 735 738 742 747 753
// RUN: lanec run %t.ll --device vulkan --grid 8 --group 8 zeros:i32:8 | FileCheck %s --check-prefix=WORK

// RUN: clang --target=spirv64 -cl-std=CL2.0 -O2 -S -emit-llvm %s -o %t.ll
// RUN: lanec %t.ll -o %t.spv && spirv-val %t.spv
// RUN: lanec run %t.ll --device vulkan --grid 8 --group 8 zeros:i32:8 | FileCheck %s --check-prefix=SUB
// SUB: 1 1 1 1 1 1 1 1

#ifdef WORK_GROUPS
kernel void work_groups(global int *out) {
  int id = get_local_id(0);
  out[id] = 100 * work_group_reduce_max(id) + 10 * work_group_broadcast(id, 3) + work_group_any(id == 5) * 2
      + work_group_scan_exclusive_add(id);
}
#else
kernel void sub_groups(global int *out) {
  uint id = get_sub_group_local_id(), size = get_sub_group_size();
  out[get_global_id(0)] = sub_group_reduce_add(1u) == size && sub_group_scan_inclusive_max(id) == id
      && sub_group_broadcast(id, 0) == 0 && sub_group_all(id < size) && sub_group_shuffle_xor(id, 1) == (id ^ 1)
      && sub_group_ballot_bit_count(sub_group_ballot(id != 0)) == size - 1 && sub_group_elect() == (id == 0);
}
#endif
