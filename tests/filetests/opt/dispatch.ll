; What the device library asks about the grid and the float mode folds where attributes answer it.
; RUN: lanec opt -passes=inline,instcombine -mtriple=amdgcn-amd-amdhsa --verify-machineinstrs %s | opt -S | FileCheck %s

define internal i16 @local_size() {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %count = load i32, ptr addrspace(4) %hidden
  %at.size = getelementptr i8, ptr addrspace(4) %hidden, i64 12
  %size = load i16, ptr addrspace(4) %at.size
  %at.remainder = getelementptr i8, ptr addrspace(4) %hidden, i64 18
  %remainder = load i16, ptr addrspace(4) %at.remainder
  %id = call i32 @llvm.amdgcn.workgroup.id.x()
  %is.whole = icmp ult i32 %id, %count
  %r = select i1 %is.whole, i16 %size, i16 %remainder
  ret i16 %r
}

; CHECK-LABEL: @whole_groups(
; CHECK-NEXT: store i16 64,
define amdgpu_kernel void @whole_groups(ptr addrspace(1) %p) "uniform-work-group-size"="true" !reqd_work_group_size !0 {
  %size = call i16 @local_size()
  store i16 %size, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @partial_groups(
; CHECK: select i1 {{.*}}, i16 64, i16 %
define amdgpu_kernel void @partial_groups(ptr addrspace(1) %p) !reqd_work_group_size !0 {
  %size = call i16 @local_size()
  store i16 %size, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @keeps_subnormals(
; CHECK-NEXT: ret float 0x36A0000000000000
define float @keeps_subnormals() {
  %r = call float @llvm.canonicalize.f32(float 0x36A0000000000000)
  ret float %r
}

; CHECK-LABEL: @mode_of_the_caller(
; CHECK-NEXT: canonicalize
define float @mode_of_the_caller() "denormal-fp-math"="dynamic,dynamic" {
  %r = call float @llvm.canonicalize.f32(float 0x36A0000000000000)
  ret float %r
}

!0 = !{i32 64, i32 1, i32 1}
