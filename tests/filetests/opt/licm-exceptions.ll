; RUN: lanec opt -passes=licm --verify-machineinstrs %s | opt -S | FileCheck %s

declare i32 @__CxxFrameHandler3(...)
declare i32 @__gxx_personality_v0(...)
declare void @may_throw() memory(none)
declare i32 @pure(i32) nounwind willreturn memory(none)
declare void @report(i32)

; CHECK-LABEL: @call_enters_a_funclet(
; CHECK: %pad = cleanuppad
; CHECK-NEXT: %v = call i32 @pure(i32 %i) [ "funclet"(token %pad) ]
define void @call_enters_a_funclet() personality ptr @__CxxFrameHandler3 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = call i32 @pure(i32 %i)
  %next = add i32 %i, 1
  invoke void @may_throw() to label %loop unwind label %cleanup
cleanup:
  %last = phi i32 [ %v, %loop ]
  %pad = cleanuppad within none []
  call void @report(i32 %last) [ "funclet"(token %pad) ]
  cleanupret from %pad unwind to caller
}

; CHECK-LABEL: @new_block_in_a_funclet(
; CHECK: {{^}}out.split.loop.exit:
; CHECK-NEXT: %v = call i32 @pure(i32 %i) [ "funclet"(token %pad) ]
define void @new_block_in_a_funclet(i1 %c, i1 %d) personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @may_throw() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [ label %handler ] unwind to caller
handler:
  %pad = catchpad within %switch [ ptr null ]
  br label %loop
loop:
  %i = phi i32 [ 0, %handler ], [ %next, %latch ]
  %v = call i32 @pure(i32 %i) [ "funclet"(token %pad) ]
  br i1 %c, label %latch, label %out
latch:
  %next = add i32 %i, 1
  br i1 %d, label %loop, label %out
out:
  %r = phi i32 [ %v, %loop ], [ 0, %latch ]
  call void @report(i32 %r) [ "funclet"(token %pad) ]
  catchret from %pad to label %done
done:
  ret void
}

; CHECK-LABEL: @new_block_outside_funclets(
; CHECK: {{^}}out.split.loop.exit:
; CHECK-NEXT: %v = call i32 @pure(i32 %i){{$}}
define i32 @new_block_outside_funclets(i1 %c, i1 %d) personality ptr @__CxxFrameHandler3 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = call i32 @pure(i32 %i)
  br i1 %c, label %latch, label %out
latch:
  %next = add i32 %i, 1
  br i1 %d, label %loop, label %out
out:
  %r = phi i32 [ %v, %loop ], [ 0, %latch ]
  ret i32 %r
}

; CHECK-LABEL: @pad_is_not_split(
; CHECK: {{^}}latch:
; CHECK-NEXT: %square = mul
; CHECK-NOT: split
; CHECK: resume
define void @pad_is_not_split() personality ptr @__gxx_personality_v0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %next = add i32 %i, 1
  invoke void @may_throw() to label %latch unwind label %caught
latch:
  %square = mul i32 %i, %i
  invoke void @may_throw() to label %loop unwind label %caught
caught:
  %r = phi i32 [ 0, %loop ], [ %square, %latch ]
  %exception = landingpad { ptr, i32 } cleanup
  call void @report(i32 %r)
  resume { ptr, i32 } %exception
}

; CHECK-LABEL: @nothing_beside_a_catchswitch(
; CHECK: %square = mul
; CHECK: {{^}}dispatch:
define void @nothing_beside_a_catchswitch() personality ptr @__CxxFrameHandler3 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %square = mul i32 %i, %i
  invoke void @may_throw() to label %loop unwind label %dispatch
dispatch:
  %switch = catchswitch within none [ label %handler ] unwind to caller
handler:
  %pad = catchpad within %switch [ ptr null ]
  call void @report(i32 %square) [ "funclet"(token %pad) ]
  unreachable
}
