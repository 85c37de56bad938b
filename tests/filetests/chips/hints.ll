; Loads in a row form a clause, and a VALU instruction names the result that it must wait for.
; The assembler spells the hints out.

; RUN: lanec %s -mcpu=gfx1151 -o - | llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1151 | FileCheck %s
; CHECK:      s_clause 0x1
; CHECK-NEXT: global_load_b32
; CHECK-NEXT: global_load_b32
; CHECK:      v_mul_f32
; CHECK-NEXT: s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(TRANS32_DEP_1)
; CHECK-NEXT: v_rcp_f32
; CHECK-NEXT: v_floor_f32

; RUN: lanec %s -mcpu=gfx942 -o - | FileCheck %s --check-prefix=NONE --implicit-check-not=s_clause --implicit-check-not=s_delay_alu
; NONE: v_floor_f32

define amdgpu_kernel void @k(ptr addrspace(1) %data, ptr addrspace(1) %more) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x.at = getelementptr float, ptr addrspace(1) %data, i32 %id
  %y.at = getelementptr float, ptr addrspace(1) %more, i32 %id
  %x = load float, ptr addrspace(1) %x.at
  %y = load float, ptr addrspace(1) %y.at
  %product = fmul float %x, %y
  %inverse = call float @llvm.amdgcn.rcp.f32(float %product)
  %result = call float @llvm.floor.f32(float %inverse)
  store float %result, ptr addrspace(1) %x.at
  ret void
}
