; The intrinsics that name an atomic instruction become that instruction, and no loop.
; RUN: lanec -mcpu=gfx1201 %s -o - | FileCheck %s --implicit-check-not=cmpswap
; RUN: lanec run -mcpu=gfx1201 %s --grid 1 list:f32:5,5,5,5,5 f32:2 f32:7 | FileCheck %s --check-prefix=VALUES
; VALUES: 2.0{{[, ]+}}7.0{{[, ]+}}2.0{{[, ]+}}7.0{{[, ]+}}10.0
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: k:
; CHECK: global_atomic_min_num_f32
; CHECK: global_atomic_max_num_f32
; CHECK: global_atomic_add_f32
define amdgpu_kernel void @k(ptr addrspace(1) %p, float %low, float %high) {
  %q = getelementptr float, ptr addrspace(1) %p, i32 1
  %sum = getelementptr float, ptr addrspace(1) %p, i32 4
  %a = call float @llvm.amdgcn.global.atomic.fmin.f32.p1.f32(ptr addrspace(1) %p, float %low)
  %b = call float @llvm.amdgcn.global.atomic.fmax.num.f32.p1.f32(ptr addrspace(1) %q, float %high)
  %c = call float @llvm.amdgcn.global.atomic.fadd.f32.p1.f32(ptr addrspace(1) %sum, float %a)
  %flat = addrspacecast ptr addrspace(1) %p to ptr
  %third = getelementptr float, ptr %flat, i32 2
  %fourth = getelementptr float, ptr %flat, i32 3
  call void @flat(ptr %third, ptr %fourth, float %low, float %high)
  ret void
}

; CHECK-LABEL: flat:
; CHECK: flat_atomic_min_num_f32
; CHECK: flat_atomic_max_num_f32
define internal void @flat(ptr %p, ptr %q, float %low, float %high) noinline {
  %a = call float @llvm.amdgcn.flat.atomic.fmin.num.f32.p0.f32(ptr %p, float %low)
  %b = call float @llvm.amdgcn.flat.atomic.fmax.f32.p0.f32(ptr %q, float %high)
  ret void
}
