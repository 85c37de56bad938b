; Legal IR that clang does not write for OpenCL C.

; RUN: for level in 0 2; do \
; RUN:   lanec -O$level -verify-machineinstrs -mtriple=spirv64 %s -o %t.spv && spirv-val %t.spv && \
; RUN:   lanec -O$level -verify-machineinstrs -mtriple=spirv-unknown-vulkan1.3-compute %s -o %t.spv && \
; RUN:   spirv-val --target-env vulkan1.3 %t.spv && \
; RUN:   for device in opencl vulkan; do \
; RUN:     lanec run -O$level %s --device $device --kernel outer --grid 1 zeros:i32:4 2 | FileCheck %s || exit 1; \
; RUN:   done || exit 1; done
; CHECK: 30 1 16256 7

@private = private constant [3 x i32] [i32 10, i32 20, i32 30]
@cells = internal addrspace(1) global [2 x i32] [i32 6, i32 7]

define spir_func i32 @look_up(i32 %index) noinline {
  %at = getelementptr i32, ptr @private, i32 %index
  %value = load i32, ptr %at
  ret i32 %value
}

define spir_func { i1, ptr addrspace(1), [0 x i8] } @second_cell(i128 %unused) noinline {
  ret { i1, ptr addrspace(1), [0 x i8] } { i1 true, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @cells, i64 4), [0 x i8] undef }
}

define spir_kernel void @inner(ptr addrspace(1) %out, i32 %two) {
  %looked = call spir_func i32 @look_up(i32 %two)
  %real = sitofp i32 %two to bfloat
  %always = fcmp true bfloat %real, 1.0
  %one = zext i1 %always to i32
  %log = call bfloat @llvm.log2.bf16(bfloat %real)
  %root = call bfloat @llvm.sqrt.bf16(bfloat %log)
  %bits = bitcast bfloat %root to i16
  %wide = zext i16 %bits to i32
  %pair = call spir_func { i1, ptr addrspace(1), [0 x i8] } @second_cell(i128 1)
  %cell = extractvalue { i1, ptr addrspace(1), [0 x i8] } %pair, 1
  %seven = load volatile i32, ptr addrspace(1) %cell
  %v0 = insertelement <4 x i32> poison, i32 %looked, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %one, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %wide, i32 %two
  %v3 = insertelement <4 x i32> %v2, i32 %seven, i32 3
  store <4 x i32> %v3, ptr addrspace(1) %out, align 1
  ret void
}

define spir_kernel void @outer(ptr addrspace(1) %out, i32 %two) {
  call spir_kernel void @inner(ptr addrspace(1) %out, i32 %two)
  ret void
}
