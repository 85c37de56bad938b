; Booleans and scalars that cross divergent joins and leave divergent loops, in both wave sizes.

; RUN: for wave in 32 64; do for level in -O0 -O2; do \
; RUN:   lanec %s -mcpu=gfx1100 -mattr=+wavefrontsize$wave $level -verify-machineinstrs -o %t.hsaco && \
; RUN:   lanec run %t.hsaco --grid 8 zeros:i32:8 zeros:i32:8 zeros:i32:8 | FileCheck %s || exit; done; done

; CHECK: argument 1
; CHECK-NEXT: 1 0 0 0 1 1 1 1
; CHECK: argument 2
; CHECK-NEXT: 0 3 6 9 12 15 18 21
; CHECK: argument 3
; CHECK-NEXT: 0 1 0 1 0 1 0 1

define amdgpu_kernel void @masks(ptr addrspace(1) %joined, ptr addrspace(1) %counts, ptr addrspace(1) %flags) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %joined, i32 %id
  %is.odd = trunc i32 %id to i1
  br i1 %is.odd, label %odd, label %even

odd:
  store volatile i32 8, ptr addrspace(1) %slot
  %is.large = icmp ugt i32 %id, 4
  br label %join

even:
  store volatile i32 9, ptr addrspace(1) %slot
  %is.not.two = icmp ne i32 %id, 2
  br label %join

join:
  %either = phi i1 [ %is.large, %odd ], [ %is.not.two, %even ]
  %bit = zext i1 %either to i32
  store volatile i32 %bit, ptr addrspace(1) %slot
  br label %loop

; The counter and the toggle are uniform in the loop, but each lane leaves with its own.
loop:
  %step = phi i32 [ 0, %join ], [ %next, %loop ]
  %toggle = phi i1 [ false, %join ], [ %flipped, %loop ]
  %next = add i32 %step, 1
  %flipped = xor i1 %toggle, true
  %triple = mul i32 %step, 3
  %done = icmp eq i32 %step, %id
  br i1 %done, label %exit, label %loop

exit:
  %p = getelementptr i32, ptr addrspace(1) %counts, i32 %id
  store i32 %triple, ptr addrspace(1) %p
  %flag = zext i1 %toggle to i32
  %q = getelementptr i32, ptr addrspace(1) %flags, i32 %id
  store i32 %flag, ptr addrspace(1) %q
  ret void
}
