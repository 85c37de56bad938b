; The cache bits, waits and cache commands around an atomic load and store for the whole system.

; RUN: lanec %s -mcpu=gfx900 -asm-verbose=false -o - | FileCheck %s --check-prefix=GFX900
; GFX900:      global_load_dword {{.*}} glc{{$}}
; GFX900-NEXT: s_waitcnt vmcnt(0)
; GFX900-NEXT: buffer_wbinvl1_vol
; GFX900-NEXT: global_store_dword {{.*}}]{{$}}

; RUN: lanec %s -mcpu=gfx90a -asm-verbose=false -o - | FileCheck %s --check-prefix=GFX90A
; GFX90A:      buffer_invl2
; GFX90A-NEXT: buffer_wbinvl1_vol
; GFX90A-NEXT: buffer_wbl2
; GFX90A-NEXT: s_waitcnt vmcnt(0)
; GFX90A-NEXT: global_store_dword

; RUN: lanec %s -mcpu=gfx942 -asm-verbose=false -o - | FileCheck %s --check-prefix=GFX942
; GFX942:      global_load_dword {{.*}} sc0 sc1
; GFX942-NEXT: s_waitcnt vmcnt(0)
; GFX942-NEXT: buffer_inv sc0 sc1
; GFX942-NEXT: buffer_wbl2 sc0 sc1
; GFX942-NEXT: s_waitcnt vmcnt(0)
; GFX942-NEXT: global_store_dword {{.*}} sc0 sc1

; RUN: lanec %s -mcpu=gfx1030 -asm-verbose=false -o - | FileCheck %s --check-prefix=GFX1030
; GFX1030:      global_load_dword {{.*}} glc dlc
; GFX1030-NEXT: s_waitcnt vmcnt(0)
; GFX1030-NEXT: buffer_gl1_inv
; GFX1030-NEXT: buffer_gl0_inv

; RUN: lanec %s -mcpu=gfx1201 -asm-verbose=false -o - | FileCheck %s --check-prefix=GFX1201
; GFX1201:      global_load_b32 {{.*}} scope:SCOPE_SYS
; GFX1201-NEXT: s_wait_loadcnt 0
; GFX1201-NEXT: global_inv scope:SCOPE_SYS
; GFX1201-NEXT: global_wb scope:SCOPE_SYS
; GFX1201-NEXT: s_wait_loadcnt 0
; GFX1201-NEXT: s_wait_storecnt 0
; GFX1201-NEXT: global_store_b32 {{.*}} scope:SCOPE_SYS

define amdgpu_kernel void @k(ptr addrspace(1) %flag) {
  %seen = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  store atomic i32 %seen, ptr addrspace(1) %flag release, align 4
  ret void
}
