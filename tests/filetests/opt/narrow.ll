; RUN: lanec opt -passes=narrow %s | opt -disable-output
; RUN: lanec opt -passes=narrow,instcombine --verify-machineinstrs %s | opt -S | FileCheck %s

; CHECK-LABEL: @upper_half_unread(
; CHECK: phi i32
; CHECK: mul i32
; CHECK: add i32
define void @upper_half_unread(i64 %start, i32 %x, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %start, %entry ], [ %next, %loop ]
  %wide = sext i32 %x to i64
  %product = mul i64 %i, %wide
  %low = trunc i64 %product to i32
  store i32 %low, ptr %p
  %next = add i64 %i, 3
  br label %loop
}

; CHECK-LABEL: @upper_half_zero(
; CHECK: [[OFFSET:%.*]] = shl nuw nsw i32 {{.*}}, 4
; CHECK-NEXT: zext i32 [[OFFSET]] to i64
define i64 @upper_half_zero(i16 %x) {
  %wide = zext i16 %x to i64
  %offset = shl i64 %wide, 4
  ret i64 %offset
}

; CHECK-LABEL: @upper_half_read(
; CHECK: add nuw nsw i64
define i32 @upper_half_read(i32 %x) {
  %wide = zext i32 %x to i64
  %sum = add i64 %wide, 1
  %half = lshr i64 %sum, 1
  %r = trunc i64 %half to i32
  ret i32 %r
}

; CHECK-LABEL: @phis_that_swap(
; CHECK-COUNT-2: phi i32
define i32 @phis_that_swap(i64 %x, i64 %y, i1 %more) {
entry:
  br label %loop
loop:
  %a = phi i64 [ %x, %entry ], [ %b, %loop ]
  %b = phi i64 [ %y, %entry ], [ %a, %loop ]
  br i1 %more, label %loop, label %done
done:
  %r = trunc i64 %a to i32
  ret i32 %r
}
