; Instructions that pick their own operands, and what is built once.
; RUN: lanec %s -mcpu=gfx950 -verify-machineinstrs -o - | FileCheck %s

; CHECK-LABEL: invariants:
; CHECK-DAG: s_mov_b32 {{s[0-9]+}}, 0x12345
; CHECK-DAG: s_mov_b32 {{s[0-9]+}}, 0x27000
; CHECK: .LBB
; CHECK-NOT: s_mov_b32
; CHECK: s_cbranch
define amdgpu_kernel void @invariants(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %count) {
entry:
  %from = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %p, i16 0, i64 4096, i32 159744)
  %to = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %q, i16 0, i64 4096, i32 159744)
  br label %loop

loop:
  %at = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = call i32 @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %from, i32 %at, i32 0, i32 0)
  %y = mul i32 %x, 74565
  call void @llvm.amdgcn.raw.ptr.buffer.store(i32 %y, ptr addrspace(8) %to, i32 %at, i32 0, i32 0)
  %next = add i32 %at, 4
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %exit

exit:
  ret void
}

; CHECK-LABEL: pairs:
; CHECK: ds_read2st64_b64 {{.*}} offset0:0 offset1:8
; CHECK: ds_write2_b32 {{.*}} offset0:1 offset1:9
define void @pairs(ptr addrspace(3) %p, ptr addrspace(3) %q) {
  %far = getelementptr i8, ptr addrspace(3) %p, i32 4096
  %a = load i64, ptr addrspace(3) %p
  %b = load i64, ptr addrspace(3) %far
  %sum = add i64 %a, %b
  %halves = bitcast i64 %sum to <2 x i32>
  %low = extractelement <2 x i32> %halves, i32 0
  %high = extractelement <2 x i32> %halves, i32 1
  %first = getelementptr i32, ptr addrspace(3) %q, i32 1
  %second = getelementptr i32, ptr addrspace(3) %q, i32 9
  store i32 %low, ptr addrspace(3) %first
  store i32 %high, ptr addrspace(3) %second
  ret void
}

; CHECK-LABEL: halves:
; CHECK-DAG: v_fma_mix_f32 {{.*}} op_sel:[1,0,0] op_sel_hi:[1,1,0]
; CHECK-DAG: ds_write_b16_d16_hi
; CHECK-NOT: v_lshrrev
; CHECK: s_setpc
define float @halves(<2 x half> %pair, float %sum, ptr addrspace(3) %p) {
  %low = extractelement <2 x half> %pair, i32 0
  %high = extractelement <2 x half> %pair, i32 1
  store half %high, ptr addrspace(3) %p
  %a = fpext half %high to float
  %b = fpext half %low to float
  %result = call float @llvm.fma(float %a, float %b, float %sum)
  ret float %result
}

; CHECK-LABEL: narrowed:
; CHECK: v_cvt_pk_bf16_f32 [[PAIR:v[0-9]+]]
; CHECK-NOT: cmpswap
; CHECK: global_atomic_pk_add_bf16 {{.*}}, [[PAIR]], off
define void @narrowed(<2 x float> %pair, ptr addrspace(1) %p) {
  %narrow = fptrunc <2 x float> %pair to <2 x bfloat>
  %old = atomicrmw fadd ptr addrspace(1) %p, <2 x bfloat> %narrow syncscope("agent") monotonic
  ret void
}

; CHECK-LABEL: reduction:
; CHECK-NOT: v_mov_b32
; CHECK: v_add_f32_dpp v0, v0, v0 row_shr:1
define float @reduction(float %x) {
  %left = call float @llvm.amdgcn.update.dpp(float poison, float %x, i32 273, i32 15, i32 15, i1 true)
  %sum = fadd float %x, %left
  ret float %sum
}

; DPP's encoding has no room for a clamp.
; CHECK-LABEL: clamped:
; CHECK: v_add_f32_dpp
; CHECK: v_med3_f32
define float @clamped(float %x) {
  %left = call float @llvm.amdgcn.update.dpp(float poison, float %x, i32 273, i32 15, i32 15, i1 true)
  %sum = fadd float %x, %left
  %unit = call float @llvm.amdgcn.fmed3(float %sum, float 0.0, float 1.0)
  ret float %unit
}
