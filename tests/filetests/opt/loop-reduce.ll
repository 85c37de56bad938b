; RUN: lanec opt -passes=loop-reduce,instcombine,dce -S %s | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

; The index is extended before the offset is added: the sum might overflow only in a round that never runs.
; CHECK-LABEL: @strided(
; CHECK-DAG: sext i32 %first to i64
; CHECK-DAG: sext i32 %width to i64
; CHECK: loop:
; CHECK: [[P:%[^ ]+]] = phi ptr addrspace(1)
; CHECK-NOT: sext
; CHECK: store i32 %i, ptr addrspace(1) [[P]]
; CHECK: getelementptr i8, ptr addrspace(1) [[P]], i64 %
define void @strided(ptr addrspace(1) %data, i32 %first, i32 %width, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %row = mul nsw i32 %i, %width
  %index = add nsw i32 %row, %first
  %at = getelementptr i32, ptr addrspace(1) %data, i32 %index
  store i32 %i, ptr addrspace(1) %at
  %next = add nsw i32 %i, 1
  %goes_on = icmp slt i32 %next, %n
  br i1 %goes_on, label %loop, label %end
end:
  ret void
}

; An index that may wrap keeps its 32 bits.
; CHECK-LABEL: @wrapping(
; CHECK: loop:
; CHECK-NOT: phi ptr
; CHECK-NOT: mul
; CHECK: sext i32
; CHECK: add i32 {{.*}}%width
define void @wrapping(ptr addrspace(1) %data, i32 %first, i32 %width, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %row = mul i32 %i, %width
  %index = add i32 %row, %first
  %at = getelementptr i32, ptr addrspace(1) %data, i32 %index
  store i32 %i, ptr addrspace(1) %at
  %next = add i32 %i, 1
  %goes_on = icmp ne i32 %next, %n
  br i1 %goes_on, label %loop, label %end
end:
  ret void
}

; A square has no fixed step, and an access that some rounds skip does not pay for one.
; CHECK-LABEL: @unsteady(
; CHECK: phi
; CHECK-NOT: phi
define void @unsteady(ptr addrspace(1) %data, i64 %n, i1 %is_wanted) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %square = mul i64 %i, %i
  %far = getelementptr i32, ptr addrspace(1) %data, i64 %square
  store i32 1, ptr addrspace(1) %far
  br i1 %is_wanted, label %sometimes, label %latch
sometimes:
  %near = getelementptr i32, ptr addrspace(1) %data, i64 %i
  store i32 2, ptr addrspace(1) %near
  br label %latch
latch:
  %next = add i64 %i, 1
  %goes_on = icmp ne i64 %next, %n
  br i1 %goes_on, label %loop, label %end
end:
  ret void
}
