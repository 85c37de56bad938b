; The blend after the loop must not read the loop's scalar counter, which has run on for other lanes.

; RUN: lanec run %s --grid 4 i32:255 zeros:u32:4 | FileCheck %s
; CHECK: 0 257 514 771

define amdgpu_kernel void @blend(i32 %mask, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %high = shl i32 %id, 8
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  br label %loop

loop:
  %step = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %step, 1
  %difference = xor i32 %step, %high
  store volatile i32 %difference, ptr addrspace(1) %slot
  %done = icmp eq i32 %step, %id
  br i1 %done, label %exit, label %loop

exit:
  %masked = and i32 %difference, %mask
  %blend = xor i32 %masked, %high
  store volatile i32 %blend, ptr addrspace(1) %slot
  ret void
}
