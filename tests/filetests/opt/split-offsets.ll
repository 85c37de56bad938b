; RUN: lanec opt -passes=split-offsets,instcombine,gvn,dce --verify-machineinstrs %s | opt -S | FileCheck %s

; CHECK-LABEL: @neighbours(
; CHECK: [[BASE:%.*]] = getelementptr {{.*}}i8, ptr %a,
; CHECK-NEXT: store i32 0, ptr [[BASE]]
; CHECK-NEXT: [[LEFT:%.*]] = getelementptr i8, ptr [[BASE]], i64 -4
; CHECK-NEXT: store i32 1, ptr [[LEFT]]
; CHECK-NEXT: [[RIGHT:%.*]] = getelementptr i8, ptr [[BASE]], i64 8
define void @neighbours(ptr %a, i32 %i) {
  %here = getelementptr i32, ptr %a, i32 %i
  store i32 0, ptr %here
  %before = add nsw i32 %i, -1
  %left = getelementptr i32, ptr %a, i32 %before
  store i32 1, ptr %left
  %shifted = getelementptr i32, ptr %a, i32 2
  %right = getelementptr i32, ptr %shifted, i32 %i
  store i32 2, ptr %right
  ret void
}

; CHECK-LABEL: @may_wrap(
; CHECK: sext i32 %signed
; CHECK: zext i32 %unsigned
define void @may_wrap(ptr %a, i32 %i) {
  %signed = add nuw i32 %i, 1
  %p = getelementptr i8, ptr %a, i32 %signed
  store i8 0, ptr %p
  %unsigned = add nsw i32 %i, 2
  %wide = zext i32 %unsigned to i64
  %q = getelementptr i8, ptr %a, i64 %wide
  store i8 0, ptr %q
  ret void
}

; The first store shows that `%row + %x` does not overflow.
; CHECK-LABEL: @shares_a_sum(
; CHECK: store i8 0, ptr [[BASE:%.*]], align
; CHECK-NEXT: [[NEXT:%.*]] = getelementptr i8, ptr [[BASE]], i64 1
define void @shares_a_sum(ptr %a, i32 %row, i32 %x) {
  %here = add nsw i32 %row, %x
  %p = getelementptr i8, ptr %a, i32 %here
  store i8 0, ptr %p
  %right = add nsw i32 %x, 1
  %next = add nsw i32 %right, %row
  %q = getelementptr i8, ptr %a, i32 %next
  store i8 1, ptr %q
  ret void
}

; CHECK-LABEL: @sum_may_overflow(
; CHECK-NOT: add {{.*}}i32
; CHECK: add nsw i64
; CHECK: getelementptr i8, ptr [[BASE:%.*]], i64 -1
; CHECK: getelementptr i8, ptr [[BASE]], i64 -2
define void @sum_may_overflow(ptr %a, i32 %row, i32 %x) {
  %x1 = add nsw i32 %x, -1
  %i1 = add nsw i32 %x1, %row
  %p = getelementptr i8, ptr %a, i32 %i1
  store i8 0, ptr %p
  %x2 = add nsw i32 %x, -2
  %i2 = add nsw i32 %x2, %row
  %q = getelementptr i8, ptr %a, i32 %i2
  store i8 1, ptr %q
  ret void
}

; No instruction holds such offsets, but one addition each is less than an extension, a shift and an addition.
; CHECK-LABEL: @far_and_shared(
; CHECK: sext i32 %i to i64
; CHECK-NOT: sext
; CHECK: getelementptr i8, ptr addrspace(1) {{.*}}, i64 1200000
define void @far_and_shared(ptr addrspace(1) %p, i32 %i) {
  %i1 = add nsw i32 %i, 100000
  %p1 = getelementptr i32, ptr addrspace(1) %p, i32 %i1
  store i32 1, ptr addrspace(1) %p1
  %i2 = add nsw i32 %i, 200000
  %p2 = getelementptr i32, ptr addrspace(1) %p, i32 %i2
  store i32 2, ptr addrspace(1) %p2
  %i3 = add nsw i32 %i, 300000
  %p3 = getelementptr i32, ptr addrspace(1) %p, i32 %i3
  store i32 3, ptr addrspace(1) %p3
  %i4 = add nsw i32 %i, 400000
  %p4 = getelementptr i32, ptr addrspace(1) %p, i32 %i4
  store i32 4, ptr addrspace(1) %p4
  ret void
}
