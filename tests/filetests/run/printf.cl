// clang turns `printf` into a record in a buffer, which the runtime formats by the metadata.

// RUN: clang -x cl -O2 -target amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -S -emit-llvm %s -o %t.ll
// RUN: lanec run %t.ll --link %S/inputs/printf-alloc.ll --grid 2 list:i32:-5,255 | FileCheck %s
// CHECK:      -5: 0xfb 1.50 hi 100% -5,1,2
// CHECK-NEXT: 255: 0xff 1.50 hi 100% 255,1,2

kernel void show(global int *numbers) {
  int number = numbers[__builtin_amdgcn_workitem_id_x()];
  printf("%d: %#hhx %.2f %s 100%% %v3hld\n", number, number, 1.5f, "hi", (int3)(number, 1, 2));
}
