; RUN: lanec opt -passes=loop-unroll,simplifycfg,loop-unroll-partially --verify-machineinstrs %s | opt -S | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

declare void @work(i32)

; CHECK-LABEL: @forbidden(
; CHECK: phi
; CHECK: @work
; CHECK-NOT: @work
; CHECK: ret void
define void @forbidden() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @work(i32 %i)
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 2
  br i1 %again, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @four_at_a_time(
; CHECK: phi
; CHECK-COUNT-4: @work
; CHECK-NOT: @work
; CHECK: ret void
define void @four_at_a_time() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @work(i32 %i)
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 1000
  br i1 %again, label %loop, label %exit, !llvm.loop !1
exit:
  ret void
}

; Loads are worth it unasked. Two is the largest power of two that divides the count.
; CHECK-LABEL: @loads(
; CHECK-COUNT-2: load i32
; CHECK-NOT: load i32
; CHECK: ret i32
define i32 @loads(ptr addrspace(1) %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %x = load i32, ptr addrspace(1) %at
  %total = add i32 %sum, %x
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 1002
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %total
}

!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.count", i32 4}}
