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
