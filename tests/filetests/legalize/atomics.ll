; Which atomics the chip does itself, and which need a loop or no atomic at all.

; RUN: lanec %s -O0 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -o - | FileCheck %s
; RUN: lanec %s -O0 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -o - | FileCheck %s --check-prefix=GFX10
; RUN: lanec run %s -O0 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 --kernel coarse --grid 8 zeros:f32:1 | FileCheck %s --check-prefix=SUM
; RUN: lanec run %s -O0 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 --kernel own --grid 1 zeros:i32:1 | FileCheck %s --check-prefix=OWN

; CHECK-LABEL: {{^}}fine:
; CHECK: global_atomic_cmpswap_b32
; CHECK: global_atomic_cmpswap_b32
; CHECK: global_atomic_cmpswap_b32
define amdgpu_kernel void @fine(ptr addrspace(1) %p) {
  %a = atomicrmw fadd ptr addrspace(1) %p, float 1.5 syncscope("agent") monotonic
  %b = atomicrmw or ptr addrspace(1) %p, i32 1 monotonic
  %c = atomicrmw or ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  ret void
}

; CHECK-LABEL: {{^}}coarse:
; CHECK: global_atomic_add_f32
; GFX10-LABEL: {{^}}coarse:
; GFX10: global_atomic_cmpswap
; SUM: 12
define amdgpu_kernel void @coarse(ptr addrspace(1) %p) {
  %a = atomicrmw fadd ptr addrspace(1) %p, float 1.5 monotonic, !amdgpu.no.fine.grained.memory !{}
  ret void
}

; CHECK-LABEL: {{^}}own:
; CHECK-NOT: _atomic_
; CHECK: s_endpgm
; OWN: 41
define amdgpu_kernel void @own(ptr addrspace(1) %p) {
  %slot = alloca i32, addrspace(5)
  store atomic i32 30, ptr addrspace(5) %slot monotonic, align 4
  %a = atomicrmw add ptr addrspace(5) %slot, i32 10 monotonic
  %b = cmpxchg ptr addrspace(5) %slot, i32 40, i32 41 monotonic monotonic
  %c = load atomic i32, ptr addrspace(5) %slot monotonic, align 4
  store i32 %c, ptr addrspace(1) %p
  ret void
}
