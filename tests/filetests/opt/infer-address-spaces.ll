; RUN: lanec opt -passes=infer-address-spaces -mtriple=amdgcn-amd-amdhsa --verify-machineinstrs %s | opt -S | FileCheck %s

; CHECK-LABEL: @walks_local_memory(
; CHECK: [[P:%.*]] = phi ptr addrspace(3) [ %lds, %entry ], [ [[NEXT:%.*]], %loop ]
; CHECK: store ptr %p, ptr addrspace(3) [[P]]
; CHECK: [[STEP:%.*]] = trunc i64 %step to i32
; CHECK: [[NEXT]] = getelementptr i8, ptr addrspace(3) [[P]], i32 [[STEP]]
define void @walks_local_memory(ptr addrspace(3) %lds, i64 %step) {
entry:
  %flat = addrspacecast ptr addrspace(3) %lds to ptr
  br label %loop
loop:
  %p = phi ptr [ %flat, %entry ], [ %next, %loop ]
  store ptr %p, ptr %p
  %next = getelementptr i8, ptr %p, i64 %step
  br label %loop
}

; CHECK-LABEL: @kernel_parameters(
; CHECK: atomicrmw add ptr addrspace(1)
define amdgpu_kernel void @kernel_parameters(ptr %a, ptr %b, i1 %c) {
  %p = select i1 %c, ptr %a, ptr %b
  %old = atomicrmw add ptr %p, i32 1 monotonic
  ret void
}

; CHECK-LABEL: @stay_flat(
; CHECK: store i32 1, ptr %either
; CHECK: store i32 2, ptr %parameter
; CHECK: store i32 3, ptr %loaded
define void @stay_flat(ptr addrspace(3) %lds, ptr addrspace(1) %global, ptr %parameter, i1 %c) {
  %a = addrspacecast ptr addrspace(3) %lds to ptr
  %b = addrspacecast ptr addrspace(1) %global to ptr
  %either = select i1 %c, ptr %a, ptr %b
  store i32 1, ptr %either
  store i32 2, ptr %parameter
  %loaded = load ptr, ptr addrspace(1) %global
  store i32 3, ptr %loaded
  ret void
}
