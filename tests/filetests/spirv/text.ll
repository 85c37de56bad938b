; The text form assembles to the binary's own instructions, with any float and any name.

; RUN: for triple in spirv64 spirv-unknown-vulkan1.3-compute; do \
; RUN:   lanec -O0 -mtriple=$triple %s -o %t.spvasm && lanec -O0 -mtriple=$triple %s -o %t.spv && \
; RUN:   spirv-as --preserve-numeric-ids %t.spvasm -o %t.again && cmp -i 20 %t.spv %t.again || exit 1; done

define spir_kernel void @"a \22name\22 \5C with\0Aeverything é"(ptr addrspace(1) %out, i8 %x) {
  store volatile <4 x float> <float 0x7FF8000020000000, float 0xFFF0000000000000, float 0x36A0000000000000, float 0x3FB99999A0000000>, ptr addrspace(1) %out
  store volatile <4 x double> <double 0x7FF0000000000001, double -0.0, double 0x1, double 1.0e300>, ptr addrspace(1) %out
  store volatile <4 x half> <half 0xH7E01, half 0xH0001, half 0xHFC00, half 0xH3555>, ptr addrspace(1) %out
  switch i8 %x, label %end [ i8 -1, label %one  i8 3, label %two ]
one:
  store volatile i64 -1, ptr addrspace(1) %out
  br label %end
two:
  store volatile i16 -2, ptr addrspace(1) %out
  br label %end
end:
  ret void
}
