; Flags that mean nothing here change nothing, and unknown ones are refused.
; RUN: lanec -mcpu=gfx1100 %s -o %t.o
; RUN: lanec -march=amdgcn -mcpu gfx1100 -O3 -mattr=-code-object-v3 -mattr -xnack -amdgpu-function-calls=0 \
; RUN:   -relocation-model=pic -global-isel -amdgpu-early-inline-all=true -filetype=obj %s -o - | cmp - %t.o
; RUN: not lanec -optimise-harder %s 2>&1 | grep -q "unexpected argument '--optimise-harder'"

; RUN: lanec -mcpu=gfx1100 -amdhsa-code-object-version=5 %s -o - | grep -q 'amdhsa_code_object_version 5'
; RUN: lanec -mcpu=gfx1100 -denormal-fp-math-f32=preserve-sign %s -o - | grep -q 'float_denorm_mode_32 0'

; RUN: lanec opt -fp-contract=off %s | FileCheck %s --check-prefix=OFF
; OFF: fmul float %a, %b
; OFF-NEXT: %x = fadd float
; OFF-NEXT: %y = fmul float
; RUN: lanec opt -fp-contract=fast -enable-no-nans-fp-math -enable-no-infs-fp-math=0 %s | FileCheck %s --check-prefix=FAST
; FAST: "no-nans-fp-math"="true"
; FAST: %z = fadd nnan contract float
define amdgpu_kernel void @k(ptr addrspace(1) %out, float %a, float %b) {
  %x = call float @llvm.fmuladd.f32(float %a, float %b, float 1.0)
  %y = fmul contract float %x, %a
  %z = fadd float %y, %b
  store float %z, ptr addrspace(1) %out
  ret void
}
