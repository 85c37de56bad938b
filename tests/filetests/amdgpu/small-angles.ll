; A sine has code for huge angles, behind a branch, unless its operand cannot be one.
; RUN: lanec %s -mcpu=gfx1100 -asm-verbose=0 -o - | FileCheck %s
; RUN: lanec run %s -mcpu=gfx1100 --kernel random --grid 1 zeros:f32:1 1073741824 | grep -qx ' *1.0'
; RUN: lanec run %s -mcpu=gfx1100 --kernel unscaled --grid 1 zeros:f32:1 1073741824 | grep -q ' 0.97512'

; CHECK-LABEL: random:
; CHECK-NOT: s_cbranch
define amdgpu_kernel void @random(ptr addrspace(1) %out, i32 %bits) {
  %top = lshr i32 %bits, 8
  %count = uitofp i32 %top to float
  %turns = fmul float %count, 0x3E70000000000000
  %angle = fmul float %turns, 0x401921FB60000000
  %sine = call float @llvm.sin.f32(float %angle)
  store float %sine, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: unscaled:
; CHECK: s_cbranch
define amdgpu_kernel void @unscaled(ptr addrspace(1) %out, i32 %bits) {
  %top = lshr i32 %bits, 8
  %angle = uitofp i32 %top to float
  %sine = call float @llvm.sin.f32(float %angle)
  store float %sine, ptr addrspace(1) %out
  ret void
}
