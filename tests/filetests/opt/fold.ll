; RUN: lanec opt -passes=fold --verify-machineinstrs %s | opt -S | FileCheck %s

@version = internal constant i32 11000
@table = internal constant [4 x i16] [i16 1, i16 2, i16 3, i16 4]
@pointers = internal constant [2 x ptr] [ptr null, ptr getelementptr (i8, ptr @table, i64 2)]
@variable = internal global i32 5
@replaceable = weak constant i32 5
@loaded_later = externally_initialized constant i32 5

; CHECK-LABEL: @chooses_code(
; CHECK-NOT: slow
; CHECK: ret i32 7
define i32 @chooses_code(ptr %p) {
  %version = load i32, ptr @version
  %old = icmp slt i32 %version, 9000
  br i1 %old, label %slow, label %join
slow:
  store i32 0, ptr %p
  br i1 %old, label %slow, label %join
join:
  %kind = phi i32 [ 1, %slow ], [ 2, %0 ]
  switch i32 %kind, label %slow.default [ i32 2, label %done ]
slow.default:
  ret i32 0
done:
  ret i32 7
}

; CHECK-LABEL: @loads_across_elements(
; CHECK-NEXT: ret i32 196610
define i32 @loads_across_elements() {
  %p = load ptr, ptr getelementptr (ptr, ptr @pointers, i64 1)
  %v = load i32, ptr %p, align 2
  ret i32 %v
}

; CHECK-LABEL: @keeps_loads(
; CHECK-COUNT-6: load
define [6 x i32] @keeps_loads() {
  %a = load i32, ptr @variable
  %b = load i32, ptr @replaceable
  %c = load i32, ptr @loaded_later
  %d = load volatile i32, ptr @version
  %e = load i32, ptr getelementptr (i8, ptr @table, i64 6), align 2
  %f = load i32, ptr getelementptr (i8, ptr @pointers, i64 8)
  %1 = insertvalue [6 x i32] undef, i32 %a, 0
  %2 = insertvalue [6 x i32] %1, i32 %b, 1
  %3 = insertvalue [6 x i32] %2, i32 %c, 2
  %4 = insertvalue [6 x i32] %3, i32 %d, 3
  %5 = insertvalue [6 x i32] %4, i32 %e, 4
  %6 = insertvalue [6 x i32] %5, i32 %f, 5
  ret [6 x i32] %6
}

; CHECK-LABEL: @vectors(
; CHECK-NEXT: ret i32 -16580352
define i32 @vectors() {
  %sum = add <4 x i8> <i8 -1, i8 0, i8 1, i8 -3>, <i8 1, i8 1, i8 2, i8 2>
  %bits = bitcast <4 x i8> %sum to i32
  ret i32 %bits
}

; The double lies just above a tie between two halves, and rounds to that tie as a float.
; CHECK-LABEL: @rounds_once(
; CHECK-NEXT: ret half 0xH3C01
define half @rounds_once() {
  %h = fptrunc double 0x3FF0020000000001 to half
  ret half %h
}

; CHECK-LABEL: @keeps_what_the_machine_decides(
; CHECK-NEXT: fmul
; CHECK-NEXT: @llvm.sin
; CHECK-NEXT: udiv
define void @keeps_what_the_machine_decides(ptr %p) {
  %subnormal = fmul float 0x3810000000000000, 0.5
  %sine = call float @llvm.sin.f32(float 1.0)
  %undefined = udiv i32 1, 0
  store float %subnormal, ptr %p
  store float %sine, ptr %p
  store i32 %undefined, ptr %p
  ret void
}

; CHECK-LABEL: @dead_irreducible_loop(
; CHECK-NOT: add
; CHECK: ret i32 0
define i32 @dead_irreducible_loop(i1 %c) {
  br i1 false, label %choose, label %done
choose:
  br i1 %c, label %a, label %b
a:
  %x = phi i32 [ 0, %choose ], [ %y.next, %b ]
  %x.next = add i32 %x, 1
  br label %b
b:
  %y = phi i32 [ 0, %choose ], [ %x.next, %a ]
  %y.next = add i32 %y, 1
  br label %a
done:
  ret i32 0
}
