; Kernel parameters of types that the selector lacks are read from the argument segment.

; RUN: lanec run %s -mcpu=gfx1100 --grid 1 u8:1 u8:3,2,1,0 u64:5,6 u8:7,0,0,0,8,0,0,0 zeros:i32:4 | FileCheck %s
; CHECK: 66051 6 7 8

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(i8 %before, i24 %odd, i128 %wide, { i1, i32, {} } %pair, ptr addrspace(1) %out) {
  %a = zext i24 %odd to i32
  %high = lshr i128 %wide, 64
  %b = trunc i128 %high to i32
  %flag = extractvalue { i1, i32, {} } %pair, 0
  %c = select i1 %flag, i32 7, i32 0
  %d = extractvalue { i1, i32, {} } %pair, 1
  %v0 = insertelement <4 x i32> poison, i32 %a, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %b, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %c, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %d, i32 3
  store <4 x i32> %v3, ptr addrspace(1) %out
  ret void
}
