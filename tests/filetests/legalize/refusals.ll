; What legalization cannot do is named, with its function and line. A huge store of zeros is no problem.

; RUN: split-file %s %t
; RUN: not lanec %t/atomic.ll -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -o - 2>&1 | FileCheck %s --check-prefix=ATOMIC
; RUN: not lanec %t/huge.ll -O0 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -o - 2>&1 | FileCheck %s --check-prefix=HUGE
; RUN: lanec %t/zeros.ll -O0 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -o - | FileCheck %s --check-prefix=ZEROS

; ATOMIC: `atomicrmw` on `i128` is not supported
; ATOMIC: atomic.ll:2
; HUGE: the size in bytes of a value of `[100000 x i32]` exceeds the limit of 65536
; ZEROS: global_store_b128
; ZEROS: s_cbranch

;--- atomic.ll
define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i128 1 monotonic
  ret void
}

;--- huge.ll
define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %all = load [100000 x i32], ptr addrspace(1) %p
  store [100000 x i32] %all, ptr addrspace(1) %q
  ret void
}

;--- zeros.ll
define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  store [100000 x i32] zeroinitializer, ptr addrspace(1) %p
  ret void
}
