; RUN: lanec %s -mcpu=gfx1100 -verify-machineinstrs -o - | FileCheck %s
; RUN: lanec %s -mcpu=gfx950 -verify-machineinstrs -o - | FileCheck %s --check-prefix=CDNA

; A kernel's flat pointers are global, so these two are neighbours in one kind of memory.
; CHECK-LABEL: shorts:
; CHECK: global_load_b32
; CHECK-COUNT-2: v_cvt_f16_u16
define amdgpu_kernel void @shorts(ptr noalias align 32 %out, ptr noalias align 32 %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %i = shl i32 %lane, 1
  %j = add nsw i32 %i, 1
  %p = getelementptr inbounds i16, ptr %in, i32 %i
  %q = getelementptr inbounds i16, ptr %in, i32 %j
  %a = load i16, ptr %p
  %b = load i16, ptr %q
  %x = uitofp i16 %a to half
  %y = uitofp i16 %b to half
  %low = insertelement <2 x half> poison, half %x, i32 0
  %pair = insertelement <2 x half> %low, half %y, i32 1
  %to = getelementptr inbounds half, ptr %out, i32 %i
  store <2 x half> %pair, ptr %to
  ret void
}

; CHECK-LABEL: gathered:
; CHECK: ds_load_u16
; CHECK: ds_load_u16_d16_hi
; CHECK-NOT: v_perm
; CHECK: s_setpc
define <2 x half> @gathered(ptr addrspace(3) %p, ptr addrspace(3) %q) {
  %a = load half, ptr addrspace(3) %p
  %b = load half, ptr addrspace(3) %q
  %low = insertelement <2 x half> poison, half %a, i32 0
  %pair = insertelement <2 x half> %low, half %b, i32 1
  ret <2 x half> %pair
}

; CDNA-LABEL: partners:
; CDNA: v_pk_mul_f32
; CDNA-NOT: v_mul_f32
; CDNA: s_setpc
define void @partners(ptr addrspace(1) %p, float %scale) {
  %both = load <2 x float>, ptr addrspace(1) %p
  %a = extractelement <2 x float> %both, i32 0
  %b = extractelement <2 x float> %both, i32 1
  %x = fmul float %a, %scale
  %y = fmul float %b, %scale
  %low = insertelement <2 x float> poison, float %x, i32 0
  %pair = insertelement <2 x float> %low, float %y, i32 1
  store <2 x float> %pair, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: three_inputs:
; CDNA-LABEL: three_inputs:
; CDNA: v_bitop3_b32
define i32 @three_inputs(i32 %a, i32 %b, i32 %c) {
  %both = and i32 %a, %b
  %result = xor i32 %both, %c
  ret i32 %result
}
