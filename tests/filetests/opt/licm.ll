; RUN: lanec opt -passes=licm --verify-machineinstrs %s | opt -S | FileCheck %s

declare i1 @more() nounwind willreturn memory(none) convergent
declare i32 @measure(ptr) nounwind willreturn memory(read)
declare i32 @may_unwind(ptr) willreturn memory(read)
declare i32 @vote(i32) convergent nounwind willreturn speculatable memory(none)

; CHECK-LABEL: @hoists_as_far_as_it_can(
; CHECK: %product = mul
; CHECK-NEXT: %limit = load
; CHECK: {{^}}outer:
; CHECK: %row = add
; CHECK: {{^}}inner:
; CHECK-NEXT: store
define void @hoists_as_far_as_it_can(i32 %a, ptr %p, ptr noalias %out) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %row, %latch ]
  br label %inner
inner:
  %product = mul i32 %a, %a
  %limit = load i32, ptr %p
  %row = add i32 %i, %limit
  store i32 %row, ptr %out
  store i32 %product, ptr %out
  %again = call i1 @more()
  br i1 %again, label %inner, label %latch
latch:
  br i1 %again, label %outer, label %done
done:
  ret void
}

; CHECK-LABEL: @keeps_in_the_loop(
; CHECK: {{^}}loop:
; CHECK-NEXT: %changing = load
; CHECK-NEXT: %lanes = call i32 @vote
; CHECK: {{^}}guarded:
; CHECK-NEXT: %quotient = udiv
; CHECK-NEXT: %maybe = load
define i32 @keeps_in_the_loop(i32 %a, ptr %p, ptr noalias %q, ptr %out) {
entry:
  br label %loop
loop:
  %changing = load i32, ptr %p
  %lanes = call i32 @vote(i32 %a)
  %again = call i1 @more()
  br i1 %again, label %guarded, label %done
guarded:
  %quotient = udiv i32 1, %a
  %maybe = load i32, ptr %q
  store i32 %quotient, ptr %out
  store i32 %maybe, ptr %out
  br label %loop
done:
  %r = add i32 %changing, %lanes
  ret i32 %r
}

; Sinking comes first, so the invariant call ends up after the loop.
; CHECK-LABEL: @sinks_a_chain(
; CHECK: {{^}}done:
; CHECK-NEXT: %length = call i32 @measure
; CHECK-NEXT: %last = mul i32 %i, %length
; CHECK-NEXT: ret i32 %last
define i32 @sinks_a_chain(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %length = call i32 @measure(ptr %p)
  %last = mul i32 %i, %length
  %next = add i32 %i, 1
  %again = call i1 @more()
  br i1 %again, label %loop, label %done
done:
  %r = phi i32 [ %last, %loop ]
  ret i32 %r
}

; CHECK-LABEL: @splits_an_exit(
; CHECK: {{^}}out.split.loop.exit:
; CHECK-NEXT: %length = call i32 @measure
; CHECK-NEXT: br label %out
; CHECK: phi i32 [ %length, %out.split.loop.exit ], [ 0, %latch ]
define i32 @splits_an_exit(ptr %p, i1 %c) {
entry:
  br label %loop
loop:
  %length = call i32 @measure(ptr %p)
  br i1 %c, label %latch, label %out
latch:
  %again = call i1 @more()
  br i1 %again, label %loop, label %out
out:
  %r = phi i32 [ %length, %loop ], [ 0, %latch ]
  ret i32 %r
}

; CHECK-LABEL: @keeps_calls(
; CHECK: {{^}}loop:
; CHECK-NEXT: call i32 @measure
; CHECK: {{^}}second:
; CHECK-NEXT: call i32 @may_unwind
define i32 @keeps_calls(ptr %p, i1 %c) {
entry:
  br label %loop
loop:
  %overwritten = call i32 @measure(ptr %p)
  store i8 0, ptr %p
  br i1 %c, label %loop, label %second
second:
  %unwinds = call i32 @may_unwind(ptr %p)
  br i1 %c, label %second, label %done
done:
  %r = add i32 %overwritten, %unwinds
  ret i32 %r
}

; CHECK-LABEL: @computed_jump(
; CHECK-NOT: split
; CHECK: {{^}}loop:
; CHECK-NEXT: phi
; CHECK-NEXT: %square = mul
; CHECK-NOT: split
; CHECK: ret
define i32 @computed_jump(ptr %target, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %square = mul i32 %i, %i
  indirectbr ptr %target, [ label %latch, label %out ]
latch:
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %out
out:
  %r = phi i32 [ %square, %loop ], [ 0, %latch ]
  ret i32 %r
}
