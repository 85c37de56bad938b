; RUN: lanec opt -passes=loop-rotate,fold,simplifycfg --verify-machineinstrs %s | opt -S | FileCheck %s

declare void @work(i32)
declare i1 @any(i32) convergent

; CHECK-LABEL: @rotates(
; CHECK: icmp slt i32 0, %n
; CHECK: [[I:%.*]] = phi i32
; CHECK-NEXT: @work(i32 [[I]])
; CHECK-NEXT: %next = add i32 [[I]], 1
; CHECK-NEXT: icmp slt i32 %next, %n
; CHECK: [[R:%.*]] = phi i32
; CHECK-NEXT: ret i32 [[R]]
define i32 @rotates(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  call void @work(i32 %i)
  %next = add i32 %i, 1
  br label %head
done:
  ret i32 %i
}

; CHECK-LABEL: @convergent_test(
; CHECK: call i1 @any
; CHECK-NOT: call i1 @any
define void @convergent_test() {
entry:
  br label %head
head:
  %more = call i1 @any(i32 0)
  br i1 %more, label %body, label %done
body:
  call void @work(i32 0)
  br label %head
done:
  ret void
}
