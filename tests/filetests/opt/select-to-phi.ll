; RUN: lanec opt -passes=instcombine --verify-machineinstrs %s | opt -S | FileCheck %s

; CHECK-LABEL: @own_block(
; CHECK: join:
; CHECK-NEXT: %s = phi i32 [ %x, %yes ], [ %y, %no ]
; CHECK-NEXT: ret i32 %s
define i32 @own_block(i1 %c, i32 %x, i32 %y) {
entry:
  br i1 %c, label %yes, label %no
yes:
  br label %join
no:
  br label %join
join:
  %s = select i1 %c, i32 %x, i32 %y
  ret i32 %s
}

; CHECK-LABEL: @inverted_triangle(
; CHECK: %s = phi i32 [ %x, %entry ], [ %y, %no ]
define i32 @inverted_triangle(i1 %c, i32 %x, i32 %y) {
entry:
  %not = xor i1 %c, true
  br i1 %not, label %no, label %join
no:
  br label %join
join:
  %s = select i1 %c, i32 %x, i32 %y
  ret i32 %s
}

; CHECK-LABEL: @block_of_true_value(
; CHECK: join:
; CHECK-NEXT: %s = phi i32 [ 1, %yes ], [ %y, %no ]
; CHECK-NEXT: br label %later
define i32 @block_of_true_value(i1 %c, i32 %y) {
entry:
  br i1 %c, label %yes, label %no
yes:
  br label %join
no:
  br label %join
join:
  %p = phi i32 [ 1, %yes ], [ 2, %no ]
  br label %later
later:
  %s = select i1 %c, i32 %p, i32 %y
  ret i32 %s
}

; The translated inputs agree, so not even the phi remains.
; CHECK-LABEL: @block_of_false_value(
; CHECK-NOT: phi
; CHECK: ret i32 %y
define i32 @block_of_false_value(i1 %c, i32 %x, i32 %y) {
entry:
  br i1 %c, label %yes, label %no
yes:
  br label %join
no:
  br label %join
join:
  %p = phi i32 [ %x, %yes ], [ %y, %no ]
  br label %later
later:
  %s = select i1 %c, i32 %y, i32 %p
  ret i32 %s
}

; Both joins could take the phi. The select's own block comes first.
; CHECK-LABEL: @order_of_candidates(
; CHECK: second:
; CHECK-NEXT: %s = phi i32 [ %y, %first ], [ %p, %again ]
define i32 @order_of_candidates(i1 %c, i32 %y) {
entry:
  br i1 %c, label %yes, label %first
yes:
  br label %first
first:
  %p = phi i32 [ 1, %yes ], [ 2, %entry ]
  br i1 %c, label %again, label %second
again:
  br label %second
second:
  %s = select i1 %c, i32 %p, i32 %y
  ret i32 %s
}

; CHECK-LABEL: @input_not_available(
; CHECK: select
define i32 @input_not_available(i1 %c, ptr %q) {
entry:
  br i1 %c, label %yes, label %join
yes:
  br label %join
join:
  %late = load i32, ptr %q
  %s = select i1 %c, i32 %late, i32 0
  ret i32 %s
}

; CHECK-LABEL: @edge_reached_from_both_sides(
; CHECK: select
define i32 @edge_reached_from_both_sides(i1 %c, i1 %d, i32 %x, i32 %y) {
entry:
  br i1 %c, label %yes, label %no
yes:
  br i1 %d, label %no, label %join
no:
  br label %join
join:
  %s = select i1 %c, i32 %x, i32 %y
  ret i32 %s
}

; CHECK-LABEL: @one_destination(
; CHECK: select
define i32 @one_destination(i1 %c, i32 %x, i32 %y) {
entry:
  br i1 %c, label %join, label %join
join:
  %s = select i1 %c, i32 %x, i32 %y
  ret i32 %s
}

declare i32 @may_throw()
declare i32 @personality(...)

; An invoke's result exists only once its edge is taken.
; CHECK-LABEL: @input_from_invoke(
; CHECK: select
define i32 @input_from_invoke(i1 %c) personality ptr @personality {
entry:
  br i1 %c, label %yes, label %join
yes:
  %v = invoke i32 @may_throw() to label %join unwind label %caught
join:
  %p = phi i32 [ %v, %yes ], [ 1, %entry ]
  %s = select i1 %c, i32 %p, i32 0
  ret i32 %s
caught:
  %e = landingpad i32 cleanup
  ret i32 0
}
