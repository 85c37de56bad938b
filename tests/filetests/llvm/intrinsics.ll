; RUN: lanec opt %s -o %t && opt -disable-output %t && FileCheck %s < %t

; CHECK-LABEL: @hints(
; CHECK-NEXT: entry:
; CHECK-NEXT: %slot = alloca
; CHECK-NEXT: ret i32 %x
define i32 @hints(i32 %x, i1 %c) {
entry:
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @llvm.assume(i1 %c) [ "align"(ptr %slot, i64 4) ]
  %likely = call i32 @llvm.expect.i32(i32 %x, i32 1)
  ret i32 %likely
}

; CHECK-LABEL: @pair(
; CHECK: [[PAIR:%.*]] = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 %a, i8 %b)
; CHECK: [[FLAG:%.*]] = extractvalue { i8, i1 } [[PAIR]], 1
; CHECK-NEXT: ret i1 [[FLAG]]
define i1 @pair(i8 %a, i8 %b) {
  %both = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 %a, i8 %b)
  %overflows = extractvalue { i8, i1 } %both, 1
  ret i1 %overflows
}

; CHECK-LABEL: @reduce(
; CHECK-DAG: [[X:%.*]] = extractelement <2 x float> %v, i32 0
; CHECK-DAG: [[Y:%.*]] = extractelement <2 x float> %v, i32 1
; CHECK: [[FIRST:%.*]] = fadd nnan float %start, [[X]]
; CHECK: %sum = fadd nnan float [[FIRST]], [[Y]]
define float @reduce(float %start, <2 x float> %v) {
  %sum = call nnan float @llvm.vector.reduce.fadd.v2f32(float %start, <2 x float> %v)
  ret float %sum
}

; CHECK-LABEL: @settings(
; CHECK: call i32 @llvm.ctlz.i32(i32 %x, i1 true)
; CHECK: call i1 @llvm.is.fpclass.f32(float %f, i32 515)
; CHECK: call void @llvm.memcpy.p0.p1.i32(ptr align 8 %p, ptr addrspace(1) align 1 %q, i32 %x, i1 true)
; CHECK: call afn float @llvm.sqrt.f32(float %f), !fpmath !{float 2.5}
; CHECK: call float @llvm.rint.f32(float %f)
; CHECK: call i2 @llvm.scmp.i2.i32(i32 %x, i32 0)
; CHECK: call { float, i32 } @llvm.frexp.f32.i32(float %f)
; CHECK: freeze i32 %x
define void @settings(i32 %x, float %f, ptr %p, ptr addrspace(1) %q) {
  call i32 @llvm.ctlz.i32(i32 %x, i1 true)
  call i1 @llvm.is.fpclass.f32(float %f, i32 515)
  call void @llvm.memcpy.p0.p1.i32(ptr align 8 %p, ptr addrspace(1) %q, i32 %x, i1 true)
  call afn float @llvm.sqrt.f32(float %f), !fpmath !0
  call float @llvm.roundeven.f32(float %f)
  call i2 @llvm.scmp.i2.i32(i32 %x, i32 0)
  call { float, i32 } @llvm.frexp.f32.i32(float %f)
  call i32 asm sideeffect "; hide $0", "=v,0"(i32 %x)
  ret void
}

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.assume(i1)
declare i32 @llvm.expect.i32(i32, i32)
declare { i8, i1 } @llvm.umul.with.overflow.i8(i8, i8)

!0 = !{float 3.000000e+00}
