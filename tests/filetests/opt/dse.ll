; RUN: lanec opt -passes=dse --verify-machineinstrs %s | opt -S | FileCheck %s --implicit-check-not='i32 99'

declare void @may_throw() memory(none)
declare void @barrier() convergent nounwind willreturn

; CHECK-LABEL: @overwritten_on_both_paths(
define void @overwritten_on_both_paths(ptr %p, ptr noalias %q, i1 %c) {
  %high = getelementptr i32, ptr %p, i64 1
  store i32 99, ptr %high
  %other = load i32, ptr %q
  br i1 %c, label %yes, label %no
yes:
  store i64 1, ptr %p
  ret void
no:
  store i64 2, ptr %p
  ret void
}

; CHECK-LABEL: @never_read(
define void @never_read(i64 %i) {
  %array = alloca [100 x i32]
  %element = getelementptr i32, ptr %array, i64 %i
  store i32 99, ptr %element
  ret void
}

; CHECK-LABEL: @keeps_stores(
; CHECK-COUNT-8: store
define void @keeps_stores(ptr %p, ptr %q, i1 %c) {
  store i32 1, ptr %p
  %seen = load i32, ptr %q
  store i32 2, ptr %p
  call void @may_throw()
  store i32 3, ptr %p
  call void @barrier()
  store volatile i32 4, ptr %p
  store atomic i32 5, ptr %p monotonic, align 4
  store i32 6, ptr %p
  store i16 7, ptr %p
  br i1 %c, label %yes, label %no
yes:
  store i32 8, ptr %p
  br label %no
no:
  ret void
}

; The next iteration's first store has another address.
; CHECK-LABEL: @across_iterations(
; CHECK-COUNT-2: store
define void @across_iterations(ptr %start) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %latch ]
  store i32 1, ptr %p
  %seen = load i32, ptr %p
  br label %latch
latch:
  store i32 2, ptr %p
  %next = getelementptr i32, ptr %p, i64 1
  br label %loop
}
