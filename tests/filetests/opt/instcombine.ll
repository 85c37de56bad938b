; RUN: lanec opt -passes=instcombine --verify-machineinstrs %s | opt -S | FileCheck %s

; CHECK-LABEL: @constants_meet(
; CHECK-NEXT: [[SUM:%.*]] = add i32 %x, %y
; CHECK-NEXT: %c = add i32 [[SUM]], -2
define i32 @constants_meet(i32 %x, i32 %y) {
  %a = add i32 3, %x
  %b = add i32 %a, %y
  %c = sub i32 %b, 5
  ret i32 %c
}

; CHECK-LABEL: @merged_constants_overflow(
; CHECK-NEXT: %b = add i8 %x, -56
define i8 @merged_constants_overflow(i8 %x) {
  %a = add nsw i8 %x, 100
  %b = add nsw i8 %a, 100
  ret i8 %b
}

; CHECK-LABEL: @known_bits(
; CHECK-NEXT: %wide = zext i8 %x to i32
; CHECK-NEXT: %scaled = shl nuw nsw i32 %wide, 3
; CHECK-NEXT: ret i32 %scaled
define i32 @known_bits(i8 %x) {
  %wide = zext i8 %x to i32
  %low = and i32 %wide, 255
  %scaled = mul i32 %low, 8
  %small = icmp slt i32 %scaled, 4096
  %r = select i1 %small, i32 %scaled, i32 0
  ret i32 %r
}

; CHECK-LABEL: @counter_bits(
; CHECK: store i32 %i,
define void @counter_bits(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %masked = and i32 %i, 60
  store i32 %masked, ptr %p
  %next = add i32 %i, 4
  %more = icmp ult i32 %next, 64
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The counter steps over its limit, so it takes any even value.
; CHECK-LABEL: @counter_without_bound(
; CHECK: and i32 %i, 63
define void @counter_without_bound(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %masked = and i32 %i, 63
  store i32 %masked, ptr %p
  %next = add i32 %i, 2
  %more = icmp ne i32 %next, 33
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @work_item_ids(
; CHECK-NEXT: %x = call i32 @llvm.amdgcn.workitem.id.x()
; CHECK-NEXT: store i32 %x,
define amdgpu_kernel void @work_item_ids(ptr %p) !reqd_work_group_size !{i32 64, i32 1, i32 1} {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %sum = add i32 %x, %y
  %lane = srem i32 %sum, 64
  store i32 %lane, ptr %p
  ret void
}

; CHECK-LABEL: @casts(
; CHECK-NEXT: ret i1 %c
define i1 @casts(i1 %c) {
  %byte = zext i1 %c to i8
  %int = sext i8 %byte to i32
  %test = icmp ne i32 %int, 0
  ret i1 %test
}

; CHECK-LABEL: @int_index(
; CHECK-NEXT: [[LOW:%.*]] = trunc i64 %x to i32
; CHECK-NEXT: [[INDEX:%.*]] = sext i32 [[LOW]] to i64
; CHECK-NEXT: shl nsw i64 [[INDEX]], 2
define i64 @int_index(i64 %x) {
  %up = shl i64 %x, 32
  %down = ashr exact i64 %up, 30
  ret i64 %down
}

; CHECK-LABEL: @addresses(
; CHECK-NEXT: %r = getelementptr inbounds i8, ptr %p, i64 20
define ptr @addresses(ptr %p) {
  %q = getelementptr inbounds i32, ptr %p, i64 3
  %r = getelementptr inbounds i64, ptr %q, i64 1
  ret ptr %r
}

; CHECK-LABEL: @division(
; CHECK-NOT: div
; CHECK: -858993459
; CHECK-NOT: div
; CHECK: %r = and i32 {{.*}}, 15
define i32 @division(i32 %x) {
  %q = udiv i32 %x, 10
  %r = srem i32 %q, 16
  ret i32 %r
}

; CHECK-LABEL: @narrow_division(
; CHECK-NEXT: udiv i32 %x, %y
define i64 @narrow_division(i32 %x, i32 %y) {
  %a = zext i32 %x to i64
  %b = zext i32 %y to i64
  %q = sdiv i64 %a, %b
  ret i64 %q
}

; The least `i32` divided by -1 needs 33 bits.
; CHECK-LABEL: @wide_division(
; CHECK: sdiv i64
define i64 @wide_division(i32 %x, i32 %y) {
  %a = sext i32 %x to i64
  %b = sext i32 %y to i64
  %q = sdiv i64 %a, %b
  ret i64 %q
}

; CHECK-LABEL: @rotation(
; CHECK-NEXT: @llvm.fshr.i32(i32 %x, i32 %x, i32 25)
define i32 @rotation(i32 %x) {
  %up = shl i32 %x, 7
  %down = lshr i32 %x, 25
  %r = or i32 %down, %up
  ret i32 %r
}

; CHECK-LABEL: @lanes(
; CHECK-NEXT: ret float %y
define float @lanes(<4 x float> %v, float %y) {
  %w = insertelement <4 x float> %v, float %y, i32 1
  %s = shufflevector <4 x float> %v, <4 x float> %w, <2 x i32> <i32 0, i32 5>
  %r = extractelement <2 x float> %s, i32 1
  ret float %r
}

; CHECK-LABEL: @floats(
; CHECK-NEXT: [[HALF:%.*]] = fmul float %x, 5.000000e-01
; CHECK-NEXT: [[QUARTER:%.*]] = fmul float [[HALF]], 2.500000e-01
; CHECK-NEXT: ret float [[QUARTER]]
define float @floats(float %x) {
  %wide = fpext float %x to double
  %half = fmul double %wide, 0.5
  %narrow = fptrunc double %half to float
  %quarter = fdiv float %narrow, 4.0
  %same = fadd nsz float %quarter, 0.0
  ret float %same
}

; CHECK-LABEL: @floats_without_flags(
; CHECK-NEXT: fadd float %x, 0.0
; CHECK-NEXT: fmul float %a, 0.0
; CHECK-NEXT: fdiv float %b, 3.0
; CHECK-NEXT: fpext
; CHECK-NEXT: fmul double %d, 1.000000e-01
define float @floats_without_flags(float %x) {
  %a = fadd float %x, 0.0
  %b = fmul float %a, 0.0
  %c = fdiv float %b, 3.0
  %d = fpext float %c to double
  %e = fmul double %d, 0.1
  %f = fptrunc double %e to float
  ret float %f
}

; `and` would let poison in `%b` through when `%a` is false.
; CHECK-LABEL: @logical_and(
; CHECK-NEXT: select i1 %a, i1 %b, i1 false
define i1 @logical_and(i1 %a, i1 %b) {
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}

; CHECK-LABEL: @stores_of_undef(
; CHECK-NEXT: store volatile
; CHECK-NEXT: ret
define void @stores_of_undef(ptr %p) {
  store i32 undef, ptr %p
  store volatile i32 undef, ptr %p
  ret void
}
