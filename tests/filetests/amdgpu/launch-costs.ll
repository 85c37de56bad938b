; A code object asks the runtime for nothing that it does not need.

; A call whose callee has no frame takes no scratch.
; RUN: for chip in gfx900 gfx90a gfx942 gfx1030 gfx1100 gfx1201; do \
; RUN:   lanec %s -mcpu=$chip -o - | FileCheck %s && lanec %s -mcpu=$chip -o %t.hsaco && \
; RUN:   lanec run %t.hsaco --grid 1 zeros:i32:1 i32:7 | FileCheck %s --check-prefix=VALUE || exit 1; done
; CHECK: s_swappc_b64
; CHECK: .amdhsa_{{enable_private_segment|system_sgpr_private_segment_wavefront_offset}} 0
; VALUE: 49

; Without variables, the writable segment is the dynamic table alone, as ROCm's OpenCL expects.
; RUN: llvm-readelf --segments %t.hsaco | FileCheck %s --check-prefix=SEGMENTS
; SEGMENTS:      LOAD [[PLACE:0x.*]] RW 0x1000
; SEGMENTS-NEXT: DYNAMIC [[PLACE]] RW 0x8

target triple = "amdgcn-amd-amdhsa"

define internal i32 @square(i32 %x) noinline {
  %square = mul i32 %x, %x
  ret i32 %square
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %x) {
  %square = call i32 @square(i32 %x)
  store i32 %square, ptr addrspace(1) %out
  ret void
}
