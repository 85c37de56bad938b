; The forms of argument that `lanec run` takes, and what it says about wrong ones.

; RUN: lanec run %s --kernel saxpy --grid 10 -2.5 iota:f32:10 fill:f32:10:1 | FileCheck %s --check-prefix=SAXPY
; SAXPY-NOT:  argument 2
; SAXPY:      argument 3: f32[10]
; SAXPY-NEXT:   1.0 -1.5 -4.0 -6.5 -9.0 -11.5 -14.0 -16.5
; SAXPY-NEXT: -19.0 -21.5

; A saved buffer is an input again, also to a code object.
; RUN: lanec run %s --kernel saxpy --grid 3 2 list:f32:3,1,4 zeros:f32:3 --save 3=%t.npy
; RUN: lanec %s -mcpu=gfx1100 -o %t.hsaco
; RUN: lanec run %t.hsaco --kernel saxpy --grid 3 f32:1 %t.npy %t.npy | FileCheck %s --check-prefix=SAVED
; SAVED: 12.0 4.0 16.0

; RUN: lanec run %s --kernel others --grid 1 1,2,0xff local:4 null zeros:i16:3 | FileCheck %s --check-prefix=OTHERS
; OTHERS: 1 2 255

; RUN: lanec run %s --kernel saxpy --grid 3 --trace 0 iota:f32:3 iota:f32:3 | FileCheck %s --check-prefix=TRACE
; TRACE:      0,0,0 w0 00000007 saxpy+0x000
; TRACE:      s_endpgm
; TRACE-NEXT: the kernel changed no buffer
; TRACE-NEXT: waves 1
; TRACE:      active lanes 3.0 of 32

; RUN: { not lanec run %s --grid 1; \
; RUN:   not lanec run %s --kernel saxpy --grid 1 1.0; \
; RUN:   not lanec run %s --kernel saxpy --grid 1 i32:1 null null; \
; RUN:   not lanec run %s --kernel saxpy --grid 1 1,2 null null; \
; RUN:   not lanec run %s --kernel saxpy --grid 1 one null null; \
; RUN:   not lanec run %s --kernel saxpy --grid 1 1 2 null; \
; RUN:   not lanec run %s --kernel saxpy --grid 1 1 %t.missing.npy null; \
; RUN:   not lanec run %s --kernel saxpy --grid 1 1 null null --save 1=%t.npy; \
; RUN:   not lanec run %s --kernel saxpy --grid 9 1 iota:f32:9 iota:f32:8; } 2>&1 | FileCheck %s --check-prefix=WRONG
; WRONG:      choose a kernel by its name
; WRONG:      expected 3 arguments, got 1
; WRONG-NEXT: the kernel is saxpy(float, global void*, global void*)
; WRONG:      argument 1, `i32:1`: it holds i32, not f32
; WRONG:      argument 1 is a value of 8 bytes, not a value of 4 bytes
; WRONG:      `one` is not a value of type f32
; WRONG:      argument 2, `2`: the kernel takes a buffer there
; WRONG:      missing.npy`: cannot read it
; WRONG:      --save: argument 1 is not a buffer
; WRONG:      past the end of memory decides a store
; WRONG-NEXT: global_store_b32 {{.*}} wave 0, lane 8

define amdgpu_kernel void @saxpy(float %a, ptr addrspace(1) %x, ptr addrspace(1) %y) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr float, ptr addrspace(1) %x, i32 %id
  %to = getelementptr float, ptr addrspace(1) %y, i32 %id
  %factor = load float, ptr addrspace(1) %from
  %addend = load float, ptr addrspace(1) %to
  %sum = call float @llvm.fma.f32(float %a, float %factor, float %addend)
  store float %sum, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @others(<3 x i16> %value, ptr addrspace(3) %tile, ptr addrspace(1) %unused, ptr addrspace(1) %out) {
  store volatile i32 0, ptr addrspace(3) %tile
  store <3 x i16> %value, ptr addrspace(1) %out
  ret void
}
