; `llvm.modf` is read as arithmetic. Both parts keep the sign, and an infinity has no fraction.
; RUN: lanec run %s --grid 5 zeros:f32:5 list:f32:2.75,-2.75,-3,-inf,nan | FileCheck %s
; CHECK: 0.75 -0.75 -0.0 -0.0 NaN
; CHECK: 2.0 -2.0 -3.0 -inf NaN
define amdgpu_kernel void @k(ptr addrspace(1) %fractions, ptr addrspace(1) %numbers) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %fraction_at = getelementptr float, ptr addrspace(1) %fractions, i32 %i
  %number_at = getelementptr float, ptr addrspace(1) %numbers, i32 %i
  %x = load float, ptr addrspace(1) %number_at
  %parts = call { float, float } @llvm.modf.f32(float %x)
  %fraction = extractvalue { float, float } %parts, 0
  %whole = extractvalue { float, float } %parts, 1
  store float %fraction, ptr addrspace(1) %fraction_at
  store float %whole, ptr addrspace(1) %number_at
  ret void
}
