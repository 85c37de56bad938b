; RUN: lanec inspect %s > %t && FileCheck %s < %t
; RUN: lanec %s -o %t.spv && grep ": $(wc -c < %t.spv) bytes, $(lanec %s -o - | grep -c ' Op\|^Op') instructions" %t
; RUN: lanec inspect --json --kernel second %s | FileCheck %s --check-prefix=JSON
; RUN: not lanec inspect --explain %s 2>&1 | grep 'SPIR-V leaves lanes and registers to the driver'

; CHECK:      capabilities: {{.*}}Float64
; CHECK:      entry point model functions blocks
; CHECK:      first Kernel 2 2
; CHECK-NEXT: second Kernel 1 1

; JSON:     "kind": "spirv"
; JSON-NOT: first
; JSON:     "name": "second"

target triple = "spirv64"

define internal spir_func void @helper(ptr addrspace(1) %out, double %x) noinline {
  store volatile double %x, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @first(ptr addrspace(1) %out, double %x) {
  call spir_func void @helper(ptr addrspace(1) %out, double %x)
  call spir_func void @helper(ptr addrspace(1) %out, double 1.0)
  ret void
}

define spir_kernel void @second() {
  ret void
}
