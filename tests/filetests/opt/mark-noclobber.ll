; RUN: lanec opt -passes=mark-noclobber -mtriple=amdgcn-amd-amdhsa %s | FileCheck %s

; CHECK-LABEL: @in_order(
define amdgpu_kernel void @in_order(ptr addrspace(1) %in, ptr addrspace(1) %out, ptr addrspace(1) noalias %own, ptr addrspace(3) %lds) {
  store i32 0, ptr addrspace(3) %lds
  store i32 0, ptr addrspace(1) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
; CHECK: %a = load {{.*}} !amdgpu.noclobber
  %a = load i32, ptr addrspace(1) %in
; Another lane's address for this store may be this lane's for the load.
; CHECK: %b = load {{.*}} align 4{{$}}
  %beside = getelementptr i32, ptr addrspace(1) %own, i64 1
  %b = load i32, ptr addrspace(1) %beside
  store i32 0, ptr addrspace(1) %out
; CHECK: %c = load {{.*}} align 4{{$}}
  %c = load i32, ptr addrspace(1) %in
  ret void
}

; CHECK-LABEL: @later_in_a_loop(
; CHECK: %a = load {{.*}} align 4{{$}}
define amdgpu_kernel void @later_in_a_loop(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  br label %loop
loop:
  %a = load i32, ptr addrspace(1) %in
  br label %latch
latch:
  store i32 %a, ptr addrspace(1) %out
  br label %loop
}

; CHECK-LABEL: @waits_for_another_wave(
; CHECK: %a = load {{.*}} align 4{{$}}
define amdgpu_kernel void @waits_for_another_wave(ptr addrspace(1) noalias %flag, ptr addrspace(1) noalias %data) {
  %ready = load atomic i32, ptr addrspace(1) %flag monotonic, align 4
  fence acquire
  %a = load i32, ptr addrspace(1) %data
  ret void
}

; CHECK-LABEL: @no_kernel(
; CHECK: %a = load {{.*}} align 4{{$}}
; CHECK: %b = load {{.*}} !amdgpu.noclobber
define void @no_kernel(ptr addrspace(1) %global, ptr addrspace(4) %constant) {
  %a = load i32, ptr addrspace(1) %global
  %b = load i32, ptr addrspace(4) %constant
  ret void
}
