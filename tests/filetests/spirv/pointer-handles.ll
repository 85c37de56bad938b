; Images, samplers and events as clang 15 and 16 write them: as pointers. Also a kernel's attributes.

; RUN: for level in 0 2; do lanec -O$level -verify-machineinstrs -mtriple=spirv64 %s -o %t.spv && spirv-val %t.spv || exit 1; done
; RUN: lanec -O0 -mtriple=spirv64 %s -o - | FileCheck %s
; CHECK-DAG: LocalSizeHint 8 1 1
; CHECK-DAG: SubgroupSize 16
; CHECK-DAG: %[[#IN:]] = OpTypeImage %[[#]] 2D 0 1 0 0 Unknown ReadOnly
; CHECK-DAG: %[[#UNUSED:]] = OpTypeImage %[[#]] 3D 0 0 0 0 Unknown WriteOnly
; CHECK: OpFunctionParameter %[[#IN]]
; CHECK: OpImageSampleExplicitLod
; CHECK: OpFunctionParameter %[[#IN]]
; CHECK-NEXT: OpFunctionParameter %[[#UNUSED]]
; CHECK: OpGroupAsyncCopy

define internal spir_func <4 x float> @fetch(ptr addrspace(1) %image, ptr addrspace(2) %sampler) {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %image, ptr %slot
  %again = load ptr addrspace(1), ptr %slot
  %texel = call spir_func <4 x float> @_Z11read_imagef20ocl_image2d_array_ro11ocl_samplerDv4_i(ptr addrspace(1) %again, ptr addrspace(2) %sampler, <4 x i32> zeroinitializer)
  ret <4 x float> %texel
}

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %unused, ptr addrspace(1) %out, ptr addrspace(3) %tile)
    !kernel_arg_base_type !0 !kernel_arg_access_qual !1 !work_group_size_hint !2 !intel_reqd_sub_group_size !3 {
  %sampler = call spir_func ptr addrspace(2) @__translate_sampler_initializer(i32 16)
  %texel = call spir_func <4 x float> @fetch(ptr addrspace(1) %in, ptr addrspace(2) %sampler)
  store <4 x float> %texel, ptr addrspace(3) %tile
  %event = call spir_func ptr @_Z21async_work_group_copyPU3AS1fPU3AS3Kfm9ocl_event(ptr addrspace(1) %out, ptr addrspace(3) %tile, i64 4, ptr null)
  ret void
}

declare spir_func <4 x float> @_Z11read_imagef20ocl_image2d_array_ro11ocl_samplerDv4_i(ptr addrspace(1), ptr addrspace(2), <4 x i32>)
declare spir_func ptr addrspace(2) @__translate_sampler_initializer(i32)
declare spir_func ptr @_Z21async_work_group_copyPU3AS1fPU3AS3Kfm9ocl_event(ptr addrspace(1), ptr addrspace(3), i64, ptr)

!0 = !{!"image2d_array_t", !"image3d_t", !"float*", !"float*"}
!1 = !{!"read_only", !"write_only", !"none", !"none"}
!2 = !{i32 8, i32 1, i32 1}
!3 = !{i32 16}
