; The first load stays under way during the `if`.
; RUN: lanec %s -mcpu=gfx1100 -verify-machineinstrs -o - | FileCheck %s

; CHECK-LABEL: two_taps:
; CHECK: global_load_b32
; CHECK-NOT: vmcnt
; CHECK: s_or_b32 exec_lo
; CHECK: s_waitcnt vmcnt
define amdgpu_kernel void @two_taps(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %edge, i32 %step) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr float, ptr addrspace(1) %in, i32 %lane
  %a = load float, ptr addrspace(1) %p
  %scaled = fmul float %a, 3.0
  %is_outside = icmp ugt i32 %lane, %edge
  br i1 %is_outside, label %mirror, label %join
mirror:
  %mirrored = urem i32 %lane, %step
  br label %join
join:
  %index = phi i32 [ %lane, %entry ], [ %mirrored, %mirror ]
  %q = getelementptr float, ptr addrspace(1) %in, i32 %index
  %b = load float, ptr addrspace(1) %q
  %sum = fadd float %scaled, %b
  store float %sum, ptr addrspace(1) %out
  ret void
}
