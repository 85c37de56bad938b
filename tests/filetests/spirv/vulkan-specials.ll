; Zeros, infinities and NaNs pass the operations that Vulkan's own instructions may mistreat.
; RUN: lanec run %s -mtriple=spirv-unknown-vulkan --grid 1 zeros:f32:8 list:f32:0,-0,nan,-inf,-0.25 | xargs | FileCheck %s
; CHECK: -0.0 -0.0 0.0 0.0 -inf inf -inf -0.0

define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %all = load <5 x float>, ptr addrspace(1) %in, align 4
  %zeros = shufflevector <5 x float> %all, <5 x float> poison, <2 x i32> <i32 0, i32 1>
  %swapped = shufflevector <5 x float> %all, <5 x float> poison, <2 x i32> <i32 1, i32 0>
  %nan = extractelement <5 x float> %all, i32 2
  %least = extractelement <5 x float> %all, i32 3
  %small = extractelement <5 x float> %all, i32 4
  %minima = call <2 x float> @llvm.minnum(<2 x float> %zeros, <2 x float> %swapped)
  %maxima = call <2 x float> @llvm.maxnum(<2 x float> %zeros, <2 x float> %swapped)
  %number = call float @llvm.maxnum(float %nan, float %least)
  %size = call float @llvm.fabs(float %least)
  %floor = call float @llvm.floor(float %least)
  %ceiling = call float @llvm.ceil(float %small)
  %first = shufflevector <2 x float> %minima, <2 x float> %maxima, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 0, i32 0, i32 0, i32 0>
  %fifth = insertelement <8 x float> %first, float %number, i32 4
  %sixth = insertelement <8 x float> %fifth, float %size, i32 5
  %seventh = insertelement <8 x float> %sixth, float %floor, i32 6
  %results = insertelement <8 x float> %seventh, float %ceiling, i32 7
  store <8 x float> %results, ptr addrspace(1) %out
  ret void
}
