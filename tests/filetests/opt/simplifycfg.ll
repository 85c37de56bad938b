; RUN: lanec opt -passes=simplifycfg --verify-machineinstrs %s | opt -S | FileCheck %s

declare void @work(i32)
declare i32 @vote(i32) convergent nounwind willreturn speculatable memory(none)

; CHECK-LABEL: @diamond(
; CHECK-NOT: br
; CHECK: [[R:%.*]] = select i1 %c, i32 %up, i32 %down
; CHECK-NEXT: ret i32 [[R]]
define i32 @diamond(i1 %c, i32 %x) {
  br i1 %c, label %yes, label %no
yes:
  %up = add i32 %x, 1
  br label %forward
forward:
  br label %join
no:
  %down = sub i32 %x, 1
  br label %join
join:
  %r = phi i32 [ %up, %forward ], [ %down, %no ]
  ret i32 %r
}

; CHECK-LABEL: @keeps_guards(
; CHECK-COUNT-3: br i1
define i32 @keeps_guards(i1 %c, i32 %x, ptr %p) {
entry:
  br i1 %c, label %divide, label %second
divide:
  %q = udiv i32 1, %x
  br label %second
second:
  %a = phi i32 [ %q, %divide ], [ 0, %entry ]
  br i1 %c, label %read, label %third
read:
  %l = load i32, ptr %p
  br label %third
third:
  %b = phi i32 [ %l, %read ], [ %a, %second ]
  br i1 %c, label %poll, label %done
poll:
  %v = call i32 @vote(i32 %b)
  br label %done
done:
  %r = phi i32 [ %v, %poll ], [ %b, %third ]
  ret i32 %r
}

; CHECK-LABEL: @short_circuit(
; CHECK: [[BOTH:%.*]] = select i1 %a, i1 %b, i1 false
; CHECK-NEXT: br i1 [[BOTH]], label %body, label %done
define void @short_circuit(i1 %a, i32 %x) {
  br i1 %a, label %second, label %done
second:
  %b = icmp slt i32 %x, 5
  br i1 %b, label %body, label %done
body:
  call void @work(i32 0)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @threads_a_known_choice(
; CHECK-NOT: phi
; CHECK: call void @work(i32 1)
; CHECK-NEXT: call void @work(i32 10)
; CHECK: call void @work(i32 2)
; CHECK-NEXT: ret i32 20
define i32 @threads_a_known_choice(i1 %c) {
  br i1 %c, label %yes, label %no
yes:
  call void @work(i32 1)
  br label %leave
no:
  call void @work(i32 2)
  br label %leave
leave:
  %where = phi i32 [ 0, %yes ], [ 1, %no ]
  %carried = phi i32 [ 10, %yes ], [ 20, %no ]
  switch i32 %where, label %return [ i32 0, label %continue ]
continue:
  call void @work(i32 %carried)
  ret i32 0
return:
  ret i32 %carried
}

; CHECK-LABEL: @keeps_a_loop_header(
; CHECK: phi i1
define void @keeps_a_loop_header(i1 %c) {
entry:
  br label %loop
loop:
  %go = phi i1 [ true, %entry ], [ %c, %body ]
  br i1 %go, label %body, label %done
body:
  call void @work(i32 0)
  br label %loop
done:
  ret void
}

; CHECK-LABEL: @small_switch(
; CHECK-NEXT: [[IS:%.*]] = icmp eq i32 %x, 3
; CHECK-NEXT: br i1 [[IS]], label %three, label %done
; CHECK-NOT: unreachable
define void @small_switch(i32 %x) {
  switch i32 %x, label %never [ i32 1, label %done i32 2, label %done i32 3, label %three ]
three:
  call void @work(i32 3)
  br label %done
never:
  unreachable
done:
  ret void
}

; As one loop, the lanes that leave the inner one first would reach the vote alone.
; CHECK-LABEL: @keeps_two_loops_apart(
; CHECK: {{^}}outer:
; CHECK-NEXT: br label %inner
define void @keeps_two_loops_apart(ptr %p) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %busy = load volatile i1, ptr %p
  br i1 %busy, label %inner, label %together
together:
  %v = call i32 @vote(i32 0)
  call void @work(i32 %v)
  br label %outer
}

; CHECK-LABEL: @one_store_for_both_sides(
; CHECK-NEXT: [[V:%.*]] = select i1 %c, i32 1, i32 2
; CHECK-NEXT: store i32 [[V]], ptr %p
; CHECK-NEXT: br i1 %c
; CHECK-COUNT-2: store volatile
define void @one_store_for_both_sides(i1 %c, ptr %p) {
  br i1 %c, label %yes, label %no
yes:
  store i32 1, ptr %p
  br label %join
no:
  store i32 2, ptr %p
  br label %join
join:
  br i1 %c, label %left, label %right
left:
  store volatile i32 3, ptr %p
  br label %done
right:
  store volatile i32 4, ptr %p
  br label %done
done:
  ret void
}
