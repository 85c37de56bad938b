; The float literals of LLVM 23. Those just off a tie are wrong if they are rounded to a double first.
; RUN: lanec opt -mtriple=amdgcn-amd-amdhsa -passes=instcombine %s | FileCheck %s

define void @f(ptr %p) {
  ; CHECK: store volatile i32 1069066811,
  store volatile i32 bitcast (float f0x3FB8AA3B to i32), ptr %p
  ; CHECK: store volatile i32 -8388608,
  store volatile i32 bitcast (float -inf to i32), ptr %p
  ; CHECK: store volatile i32 2139095040,
  store volatile i32 bitcast (float +inf to i32), ptr %p
  ; CHECK: store volatile i32 2143289344,
  store volatile i32 bitcast (float +qnan to i32), ptr %p
  ; CHECK: store volatile i32 -8388485,
  store volatile i32 bitcast (float -snan(0x7B) to i32), ptr %p
  ; CHECK: store volatile i32 1077936128,
  store volatile i32 bitcast (float 0x1.8p+1 to i32), ptr %p
  ; CHECK: store volatile i32 1065353216,
  store volatile i32 bitcast (float 0x1.000001p0 to i32), ptr %p
  ; CHECK: store volatile i32 1065353217,
  store volatile i32 bitcast (float 0x1.00000100000000000000001p0 to i32), ptr %p
  ; CHECK: store volatile i32 -2147483646,
  store volatile i32 bitcast (float -0x1.8p-149 to i32), ptr %p
  ; CHECK: store volatile i32 1036831949,
  store volatile i32 bitcast (float 1.0e-1 to i32), ptr %p
  ; CHECK: store volatile i32 1065353216,
  store volatile i32 bitcast (float 1.000000059604644775390625 to i32), ptr %p
  ; CHECK: store volatile i32 1065353217,
  store volatile i32 bitcast (float 1.0000000596046447753906251 to i32), ptr %p
  ; CHECK: store volatile i32 1065353217,
  store volatile i32 bitcast (float 1.0000001788139343261718749 to i32), ptr %p
  ; CHECK: store volatile i32 2139095039,
  store volatile i32 bitcast (float 340282356779733661637539395458142568447.0 to i32), ptr %p
  ; CHECK: store volatile i16 15361,
  store volatile i16 bitcast (half f0x3C01 to i16), ptr %p
  ; CHECK: store volatile i16 -512,
  store volatile i16 bitcast (half -qnan to i16), ptr %p
  ; CHECK: store volatile i16 15361,
  store volatile i16 bitcast (half 1.00048828125000000000001 to i16), ptr %p
  ; CHECK: store volatile i16 31743,
  store volatile i16 bitcast (half 0x1.ffcp15 to i16), ptr %p
  ; CHECK: store volatile i16 1,
  store volatile i16 bitcast (half 2.98023223876953125000001e-8 to i16), ptr %p
  ; CHECK: store volatile i16 0,
  store volatile i16 bitcast (half 0.0 to i16), ptr %p
  ; CHECK: store volatile i16 32767,
  store volatile i16 bitcast (bfloat +nan(0x3F) to i16), ptr %p
  ; CHECK: store volatile i16 16257,
  store volatile i16 bitcast (bfloat 1.01171874999999999999999 to i16), ptr %p
  ; CHECK: store volatile i16 32641,
  store volatile i16 bitcast (bfloat +snan(0x1) to i16), ptr %p
  ; CHECK: store volatile i64 4607182418800017409,
  store volatile i64 bitcast (double f0x3FF0000000000001 to i64), ptr %p
  ; CHECK: store volatile i64 -2251799813685243,
  store volatile i64 bitcast (double -nan(0x5) to i64), ptr %p
  ; CHECK: store volatile i64 4607182418800017409,
  store volatile i64 bitcast (double 0x1.00000000000008000001p0 to i64), ptr %p
  ; CHECK: store volatile i64 1,
  store volatile i64 bitcast (double 0x0.cp-1074 to i64), ptr %p
  ; CHECK: store volatile i64 4611686018427387904,
  store volatile i64 bitcast (double 0x1.fffffffffffff8p0 to i64), ptr %p
  ret void
}
