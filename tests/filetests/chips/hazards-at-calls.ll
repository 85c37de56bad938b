; Neither side of a call knows what the other did last, so no hazard stays open across one.
; RUN: for chip in gfx900 gfx942 gfx1100 "gfx1100 -mattr=+wavefrontsize64" gfx1201; do \
; RUN:   lanec run %s -mtriple=amdgcn-amd-amdhsa -mcpu=$chip --grid 1 list:f32:16 | grep -qx ' *0.5' || exit 1; \
; RUN: done
; RUN: lanec %s -mcpu=gfx1100 -o - | FileCheck %s
; CHECK: v_sqrt_f32
; CHECK-NEXT: s_waitcnt_depctr
; CHECK-NEXT: s_setpc_b64
define float @root(float %x) noinline {
  %root = call float @llvm.amdgcn.sqrt.f32(float %x)
  ret float %root
}

define amdgpu_kernel void @k(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr float, ptr addrspace(1) %data, i32 %id
  %x = load float, ptr addrspace(1) %at
  %inverse = call float @llvm.amdgcn.rcp.f32(float %x)
  %root = call float @root(float %inverse)
  %twice = fadd float %root, %root
  store float %twice, ptr addrspace(1) %at
  ret void
}
