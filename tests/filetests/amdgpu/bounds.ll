; What `!range` and `llvm.assume` say of an integer picks cheaper instructions, and costs none.
; RUN: lanec %s -mcpu=gfx1100 -verify-machineinstrs -o - | FileCheck %s --implicit-check-not=v_and_b32

; CHECK-LABEL: ranged:
; CHECK: v_mul_u32_u24
define i32 @ranged(ptr addrspace(1) %p) {
  %x = load i32, ptr addrspace(1) %p, !range !{i32 0, i32 1000}
  %square = mul i32 %x, %x
  ret i32 %square
}

; CHECK-LABEL: assumed:
; CHECK-NOT: v_ashrrev
; CHECK: s_setpc
define i64 @assumed(i32 %x) {
  %is_natural = icmp sge i32 %x, 0
  call void @llvm.assume(i1 %is_natural)
  %wide = sext i32 %x to i64
  ret i64 %wide
}

; The promise holds in one arm only.
; CHECK-LABEL: assumed_in_a_branch:
; CHECK: v_ashrrev
define i64 @assumed_in_a_branch(i32 %x, i1 %c) {
  br i1 %c, label %then, label %end
then:
  %is_natural = icmp sge i32 %x, 0
  call void @llvm.assume(i1 %is_natural)
  br label %end
end:
  %wide = sext i32 %x to i64
  ret i64 %wide
}
