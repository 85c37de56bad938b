; RUN: lanec %s -mcpu=gfx1100 -o - | FileCheck %s
; RUN: lanec %s -mcpu=gfx1100 -O0 -o - | not grep v_dual
; RUN: lanec %s -mcpu=gfx1100 -mattr=+wavefrontsize64 -o - | not grep v_dual
; RUN: lanec run %s -mcpu=gfx1100 --kernel independent --grid 1 list:f32:1,2,3,4 | FileCheck %s --check-prefix=VALUES

; CHECK-LABEL: independent:
; CHECK:       v_dual_mul_f32 {{.*}} :: v_dual_mul_f32
; CHECK:       v_dual_mul_f32 {{.*}} :: v_dual_mul_f32
; VALUES:      4.0 8.0 12.0 16.0
define amdgpu_kernel void @independent(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <4 x float>, ptr addrspace(1) %data, i32 %id
  %x = load <4 x float>, ptr addrspace(1) %at
  %y = fmul <4 x float> %x, splat (float 4.0)
  store <4 x float> %y, ptr addrspace(1) %at
  ret void
}

; CHECK-LABEL: chain:
; CHECK-NOT:   v_dual
; CHECK:       s_endpgm
define amdgpu_kernel void @chain(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr float, ptr addrspace(1) %data, i32 %id
  %x = load float, ptr addrspace(1) %at
  %square = fmul float %x, %x
  %sum = fadd float %square, %x
  %product = fmul float %sum, %square
  store float %product, ptr addrspace(1) %at
  ret void
}
