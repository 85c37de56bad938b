; What the elementary functions cost on AMDGPU, and their values where the operands are constant or uniform.

; RUN: lanec %s -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -asm-verbose=0 -o - | FileCheck %s
; RUN: for target in '-mcpu=gfx1100 -O0' -mcpu=gfx942 -mcpu=gfx1201 -mtriple=spirv-unknown-vulkan; do \
; RUN:   sed "$([[ $target = *spirv* ]] && echo s/amdgpu_kernel/spir_kernel/)" %s > %t.ll; \
; RUN:   lanec run %t.ll $target --kernel values --grid 1 zeros:f32:6 f32:1e22 f32:10 | FileCheck %s --check-prefix=VALUES || exit; \
; RUN: done

; The code for a huge angle is jumped over.
; CHECK-LABEL: {{^}}sine:
; CHECK-NOT:   v_mad_u64_u32
; CHECK:       s_cbranch_execz [[JOIN:.*]]
; CHECK:       v_mad_u64_u32
; CHECK:       [[JOIN]]:
; CHECK-NOT:   v_mad_u64_u32
define float @sine(float %x) {
  %r = call float @llvm.sin.f32(float %x)
  ret float %r
}

; No half is huge.
; CHECK-LABEL: {{^}}half_sine:
; CHECK-NOT:   s_cbranch
define half @half_sine(half %x) {
  %r = call half @llvm.sin.f16(half %x)
  ret half %r
}

; CHECK-LABEL: {{^}}rough:
; CHECK-NOT:   {{s_cbranch|v_fma}}
; CHECK-DAG:   v_sin_f32
; CHECK-DAG:   v_cos_f32
; CHECK-NOT:   {{s_cbranch|v_fma}}
; CHECK:       v_log_f32
; CHECK-NOT:   {{s_cbranch|v_fma}}
; CHECK:       v_exp_f32
define float @rough(float %x, float %y) {
  %tan = call afn float @llvm.tan.f32(float %x)
  %r = call afn float @llvm.pow.f32(float %tan, float %y)
  ret float %r
}

; The device library's way to ask for the instruction.
; CHECK-LABEL: {{^}}__ocml_native_sin_f32:
; CHECK-NOT:   s_cbranch
; CHECK:       v_sin_f32
define float @__ocml_native_sin_f32(float %x) {
  %r = call float @llvm.sin.f32(float %x)
  ret float %r
}

; Both sums lie next to a tie, which a `float` would round them onto: 2049.0001 and 258.999999.
; VALUES: -0.73408{{[0-9]*}} -0.73408{{[0-9]*}} 100.0 100.0 2050.0 258.0
define amdgpu_kernel void @values(ptr addrspace(1) %out, float %huge, float %ten) {
  %sin = call float @llvm.sin.f32(float %huge)
  %sin.known = call float @llvm.sin.f32(float 0x4480F0CF00000000)
  %pow = call float @llvm.pow.f32(float %ten, float 2.0)
  %pow.known = call float @llvm.pow.f32(float 10.0, float 2.0)
  %half = call half @llvm.fma.f16(half 3.0, half 683.0, half 0xH068E)
  %half.wide = fpext half %half to float
  %bfloat = call bfloat @llvm.fma.bf16(bfloat 7.0, bfloat 37.0, bfloat 0xRB586)
  %bfloat.wide = fpext bfloat %bfloat to float
  %v0 = insertelement <6 x float> poison, float %sin, i32 0
  %v1 = insertelement <6 x float> %v0, float %sin.known, i32 1
  %v2 = insertelement <6 x float> %v1, float %pow, i32 2
  %v3 = insertelement <6 x float> %v2, float %pow.known, i32 3
  %v4 = insertelement <6 x float> %v3, float %half.wide, i32 4
  %v5 = insertelement <6 x float> %v4, float %bfloat.wide, i32 5
  store <6 x float> %v5, ptr addrspace(1) %out, align 4
  ret void
}
