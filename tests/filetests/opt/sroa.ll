; RUN: lanec opt -passes=sroa,instcombine --verify-machineinstrs %s | opt -S | FileCheck %s

declare void @take(ptr)

; CHECK-LABEL: @counter(
; CHECK-NOT: alloca
; CHECK: [[I:%.*]] = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK-NEXT: %next = add i32 [[I]], 1
; CHECK: ret i32 %next
define i32 @counter(i1 %more) {
entry:
  %i = alloca i32
  %pointer = alloca ptr
  store ptr %i, ptr %pointer
  store i32 0, ptr %i
  br label %loop
loop:
  %p = load ptr, ptr %pointer
  %old = load i32, ptr %p
  %next = add i32 %old, 1
  store i32 %next, ptr %p
  br i1 %more, label %loop, label %done
done:
  %r = load i32, ptr %i
  ret i32 %r
}

; CHECK-LABEL: @copied_struct(
; CHECK-NEXT: [[AT:%.*]] = getelementptr i8, ptr %source, i64 8
; CHECK-NEXT: [[R:%.*]] = load ptr, ptr [[AT]], align 8
; CHECK-NEXT: ret ptr [[R]]
define ptr @copied_struct(ptr %source) {
  %a = alloca { i8, ptr }
  %b = alloca { i8, ptr }
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %a, ptr align 8 %source, i64 16, i1 false)
  %whole = load { i8, ptr }, ptr %a
  store { i8, ptr } %whole, ptr %b
  %field = getelementptr { i8, ptr }, ptr %b, i32 0, i32 1
  %r = load ptr, ptr %field
  ret ptr %r
}

; A copy takes the padding along, where a union may keep data.
; CHECK-LABEL: @padding(
; CHECK-NEXT: ret i8 7
define i8 @padding() {
  %a = alloca { i8, i32 }
  %b = alloca { i8, i32 }
  call void @llvm.memset.p0.i64(ptr %a, i8 7, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 8, i1 false)
  %gap = getelementptr i8, ptr %b, i64 3
  %r = load i8, ptr %gap
  ret i8 %r
}

; CHECK-LABEL: @bytes_of_a_float(
; CHECK-NEXT: ret float -1.0
define float @bytes_of_a_float() {
  %v = alloca <4 x float>
  store <4 x float> splat (float 1.0), ptr %v
  %top = getelementptr i8, ptr %v, i64 11
  store i8 191, ptr %top
  %third = getelementptr float, ptr %v, i64 2
  %r = load float, ptr %third
  ret float %r
}

; CHECK-LABEL: @variable_index(
; CHECK-NOT: alloca
; CHECK: [[IS:%.*]] = icmp eq i32 {{.*}}, 4
; CHECK-NEXT: select i1 [[IS]], float %y, float %x
define float @variable_index(float %x, float %y, i32 %i) {
  %a = alloca [2 x float]
  %second = getelementptr float, ptr %a, i64 1
  store float %x, ptr %a
  store float %y, ptr %second
  %chosen = getelementptr float, ptr %a, i32 %i
  %r = load float, ptr %chosen
  ret float %r
}

; CHECK-LABEL: @stay_in_memory(
; CHECK-COUNT-5: alloca
define i32 @stay_in_memory(ptr %out, i64 %i) {
  %passed = alloca i32
  %stored = alloca i32
  %volatile = alloca i32
  %large = alloca [100 x i32]
  %copied = alloca i32
  call void @take(ptr %passed)
  store ptr %stored, ptr %out
  store volatile i32 1, ptr %volatile
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %copied, i64 %i, i1 false)
  %element = getelementptr i32, ptr %large, i64 %i
  %r = load i32, ptr %element
  ret i32 %r
}
