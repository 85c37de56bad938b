; RUN: lanec opt -passes=loop-unroll,simplifycfg --verify-machineinstrs %s | opt -S | FileCheck %s

declare void @work(i32)
declare void @once() noduplicate

; CHECK-LABEL: @tests_at_the_top(
; CHECK-NEXT: entry:
; CHECK-NEXT: @work(i32 8)
; CHECK-NEXT: @work(i32 4)
; CHECK-NEXT: @work(i32 2)
; CHECK-NEXT: ret i32 1
define i32 @tests_at_the_top() {
entry:
  br label %head
head:
  %i = phi i32 [ 8, %entry ], [ %next, %body ]
  %more = icmp ugt i32 %i, 1
  br i1 %more, label %body, label %done
body:
  call void @work(i32 %i)
  %next = lshr i32 %i, 1
  br label %head
done:
  ret i32 %i
}

; CHECK-LABEL: @keeps_an_early_exit(
; CHECK: icmp eq i32 0, %x
; CHECK: @work(i32 0)
; CHECK: icmp eq i32 1, %x
; CHECK: @work(i32 1)
; CHECK: phi i32 [ 0, {{.*}} ], [ 1, {{.*}} ], [ -1, {{.*}} ]
define i32 @keeps_an_early_exit(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %found = icmp eq i32 %i, %x
  br i1 %found, label %done, label %latch
latch:
  call void @work(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2
  br i1 %more, label %loop, label %done
done:
  %r = phi i32 [ %i, %loop ], [ -1, %latch ]
  ret i32 %r
}

; Without the array, this many iterations would be too many.
; CHECK-LABEL: @frees_an_array(
; CHECK-NOT: phi
; CHECK: @work(i32 249)
define void @frees_an_array() {
entry:
  %array = alloca [250 x i32]
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr i32, ptr %array, i32 %i
  store i32 %i, ptr %element
  call void @work(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 250
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @keeps_loops(
; CHECK-COUNT-3: phi
define void @keeps_loops(i32 %n) {
entry:
  br label %long
long:
  %i = phi i32 [ 0, %entry ], [ %i.next, %long ]
  call void @work(i32 %i)
  %i.next = add i32 %i, 1
  %i.more = icmp ult i32 %i.next, 250
  br i1 %i.more, label %long, label %unknown
unknown:
  %j = phi i32 [ 0, %long ], [ %j.next, %unknown ]
  %j.next = add i32 %j, 1
  %j.more = icmp ult i32 %j.next, %n
  br i1 %j.more, label %unknown, label %unique
unique:
  %k = phi i32 [ 0, %unknown ], [ %k.next, %unique ]
  call void @once()
  %k.next = add i32 %k, 1
  %k.more = icmp ult i32 %k.next, 2
  br i1 %k.more, label %unique, label %done
done:
  ret void
}
