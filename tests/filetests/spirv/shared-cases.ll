; Cases that lead to one phi share a block on the way.

; RUN: lanec -mtriple=spirv64 %s -o %t.spv && spirv-val %t.spv
; RUN: spirv-dis --raw-id %t.spv | FileCheck %s
; RUN: lanec run %t.spv --grid 1 zeros:i32:1 5 | grep -qx ' *7'
; CHECK: OpSwitch {{%[0-9]+}} {{%[0-9]+}} 1 [[SHARED:%[0-9]+]] 5 [[SHARED]]
; CHECK: [[SHARED]] = OpLabel
; CHECK-NEXT: OpBranch

define spir_kernel void @k(ptr addrspace(1) %out, i32 %x) {
entry:
  switch i32 %x, label %other [ i32 1, label %join
                                i32 5, label %join ]
other:
  br label %join
join:
  %y = phi i32 [ 7, %entry ], [ 7, %entry ], [ %x, %other ]
  store i32 %y, ptr addrspace(1) %out
  ret void
}
