; The runtime fills in the hidden arguments that the metadata lists, and sets up a service for each.
; RUN: lanec -mcpu=gfx1100 %s -o - | grep -E '\.name:|hidden_[^bgr]' | FileCheck %s --implicit-check-not=hidden_

; CHECK: .name: sizes
define amdgpu_kernel void @sizes(ptr addrspace(1) %out, i1 %is_whole) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %offset = select i1 %is_whole, i64 12, i64 18
  %field = getelementptr i8, ptr addrspace(4) %hidden, i64 %offset
  %size = load i16, ptr addrspace(4) %field
  store i16 %size, ptr addrspace(1) %out
  ret void
}

; CHECK: hidden_dynamic_lds_size
; CHECK: hidden_queue_ptr
; CHECK: .name: queue
define amdgpu_kernel void @queue(ptr addrspace(1) %out) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %size.field = getelementptr i8, ptr addrspace(4) %hidden, i64 120
  %queue.field = getelementptr i8, ptr addrspace(4) %hidden, i64 200
  %size = load i32, ptr addrspace(4) %size.field
  %queue = load ptr addrspace(1), ptr addrspace(4) %queue.field
  store i32 %size, ptr addrspace(1) %queue
  ret void
}

; CHECK: hidden_heap_v1
; CHECK: .name: calls
define amdgpu_kernel void @calls() {
  call void @outer()
  ret void
}

define internal void @outer() noinline {
  call void @allocate()
  ret void
}

define internal void @allocate() noinline {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %field = getelementptr i8, ptr addrspace(4) %hidden, i64 96
  %heap = load ptr addrspace(1), ptr addrspace(4) %field
  store i32 1, ptr addrspace(1) %heap
  ret void
}

; Where the address gets away, only the attributes rule a service out.
; CHECK: hidden_hostcall_buffer
; CHECK: hidden_heap_v1
; CHECK: hidden_dynamic_lds_size
; CHECK: .name: escapes
define amdgpu_kernel void @escapes(ptr addrspace(1) %out) #0 {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  store ptr addrspace(4) %hidden, ptr addrspace(1) %out
  ret void
}

attributes #0 = {
  "amdgpu-no-multigrid-sync-arg" "amdgpu-no-default-queue" "amdgpu-no-completion-action" "amdgpu-no-queue-ptr"
}
