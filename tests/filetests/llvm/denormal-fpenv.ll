; RUN: lanec -mcpu=gfx942 %s -o - | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: .amdhsa_kernel dynamic
; CHECK: .amdhsa_float_denorm_mode_32 3
define amdgpu_kernel void @dynamic() #0 {
  ret void
}

; CHECK-LABEL: .amdhsa_kernel only_float
; CHECK: .amdhsa_float_denorm_mode_32 0
; CHECK: .amdhsa_float_denorm_mode_16_64 3
define amdgpu_kernel void @only_float() denormal_fpenv(float: preservesign) {
  ret void
}

; CHECK-LABEL: .amdhsa_kernel all_but_float
; CHECK: .amdhsa_float_denorm_mode_32 3
; CHECK: .amdhsa_float_denorm_mode_16_64 0
define amdgpu_kernel void @all_but_float() #1 {
  ret void
}

attributes #0 = { nounwind denormal_fpenv(dynamic) }
attributes #1 = { denormal_fpenv(preservesign|positivezero, float: ieee) "target-cpu"="gfx942" }
