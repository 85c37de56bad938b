; RUN: lanec %s -mcpu=gfx1100 -verify-machineinstrs -asm-verbose=false -filetype=asm -o - | FileCheck %s

; Uniform work stays on the scalar unit, with a scalar branch.
; CHECK-LABEL: {{^}}uniform:
; CHECK:       s_mul_i32
; CHECK:       s_cmp_lt_u32
; CHECK-NEXT:  s_cbranch_scc1
; CHECK-NOT:   exec
; CHECK:       s_endpgm
define amdgpu_kernel void @uniform(ptr addrspace(1) %out, i32 %n) {
entry:
  br label %loop
loop:
  %x = phi i32 [ 3, %entry ], [ %square, %loop ]
  %square = mul i32 %x, %x
  %again = icmp ult i32 %square, %n
  br i1 %again, label %loop, label %exit
exit:
  store i32 %square, ptr addrspace(1) %out
  ret void
}

; An offset that fits 32 bits goes beside a scalar base, and a constant into the instruction.
; CHECK-LABEL: {{^}}addresses:
; CHECK:       global_load_b32 v{{[0-9]+}}, v{{[0-9]+}}, s[{{.*}}] offset:40
; CHECK:       ds_store_b32 v{{[0-9]+}}, v{{[0-9]+}} offset:8
@tile = external addrspace(3) global [64 x i32]
define amdgpu_kernel void @addresses(ptr addrspace(1) %in) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr inbounds [1 x i32], ptr addrspace(1) %in, i32 %id, i32 10
  %x = load i32, ptr addrspace(1) %p
  %q = getelementptr inbounds [1 x i32], ptr addrspace(3) @tile, i32 %id, i32 2
  store i32 %x, ptr addrspace(3) %q
  ret void
}

; A scalar load must not read what the kernel has stored.
; CHECK-LABEL: {{^}}clobbered:
; CHECK:       global_store_b32
; CHECK:       global_load_b32
define amdgpu_kernel void @clobbered(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %out) {
  store i32 1, ptr addrspace(1) %a
  %x = load i32, ptr addrspace(1) %b
  store i32 %x, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: {{^}}combined:
; CHECK:       v_bfe_u32 {{.*}}, 4, 8
; CHECK:       v_bfi_b32
; CHECK:       v_add3_u32
define i32 @combined(i32 %a, i32 %b, i32 %c) {
  %shifted = lshr i32 %a, 4
  %field = and i32 %shifted, 255
  %difference = xor i32 %b, %c
  %masked = and i32 %difference, %field
  %blend = xor i32 %masked, %c
  %partial = add i32 %blend, %a
  %sum = add i32 %partial, %b
  ret i32 %sum
}

; CHECK-LABEL: {{^}}modifiers:
; CHECK:       v_mul_f32{{.*}} -|v0|, v1 clamp
; CHECK-NEXT:  s_setpc_b64
define float @modifiers(float %a, float %b) {
  %magnitude = call float @llvm.fabs.f32(float %a)
  %negative = fneg float %magnitude
  %product = fmul float %negative, %b
  %raised = call float @llvm.maxnum.f32(float %product, float 0.0)
  %clamped = call float @llvm.minnum.f32(float %raised, float 1.0)
  ret float %clamped
}

; The second load starts before the first is awaited, but the third may read what is stored.
; CHECK-LABEL: {{^}}scheduled:
; CHECK:       global_load_b32
; CHECK-NEXT:  global_load_b32
; CHECK-NEXT:  s_waitcnt vmcnt(1)
; CHECK:       global_store_b32
; CHECK:       global_load_b32
define float @scheduled(ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(1) %r, ptr addrspace(1) %s) {
  %a = load float, ptr addrspace(1) %p
  %square = fmul float %a, %a
  %b = load float, ptr addrspace(1) %q
  %sum = fadd float %square, %b
  store float %sum, ptr addrspace(1) %r
  %c = load float, ptr addrspace(1) %s
  ret float %c
}

; An image that differs between lanes takes a loop.
; CHECK-LABEL: {{^}}waterfall:
; CHECK:       [[LOOP:\.LBB[0-9_]+]]:
; CHECK-COUNT-8: v_readfirstlane_b32
; CHECK:       image_load
; CHECK:       s_cbranch_execnz [[LOOP]]
define float @waterfall(<8 x i32> %image, i32 %x) {
  %texel = call float @llvm.amdgcn.image.load.1d.f32.i32(i32 1, i32 %x, <8 x i32> %image, i32 0, i32 0)
  ret float %texel
}

; No literal is left for the hardware to sign-extend.
; CHECK-LABEL: {{^}}wide_literal:
; CHECK:       v_cmp_{{..}}_i64{{.*}} s[
define i1 @wide_literal(i64 %x) {
  %is.above = icmp sgt i64 %x, -2147483648
  ret i1 %is.above
}
