; The calls and variables that SYCL, Julia and chipStar write, and the `llvm.spv` intrinsics.

; RUN: lanec -mtriple=spirv64 %s -o - | FileCheck %s --implicit-check-not=LinkageAttributes
; CHECK: OpExecutionMode %[[#]] LocalSize 4 1 1
; CHECK-DAG: BuiltIn GlobalInvocationId
; CHECK-DAG: SpecId 7
; CHECK-DAG: SaturatedConversion
; CHECK-DAG: FPFastMathMode NotNaN

; RUN: for device in opencl vulkan; do lanec run %s --device $device --grid 4 zeros:i32:5 | FileCheck %s --check-prefix=RAN || exit 1; done
; RAN: 44 55 65 75 6

@__spirv_BuiltInGlobalInvocationId = external addrspace(1) constant <3 x i64>

define spir_kernel void @k(ptr addrspace(1) %out) !reqd_work_group_size !0 {
  %id = load i64, ptr addrspace(4) addrspacecast (ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId to ptr addrspace(4))
  %size = call spir_func i64 @_Z28__spirv_BuiltInWorkgroupSizei(i32 0)
  %local = call i64 @llvm.spv.thread.id.in.group.i64(i32 0)
  %count = getelementptr i32, ptr addrspace(1) %out, i64 %size
  %narrow = trunc i64 %local to i32
  call spir_func i32 @_Z18__spirv_AtomicIAddPU3AS1iiii(ptr addrspace(1) %count, i32 1, i32 0, i32 %narrow)
  call spir_func void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 784)
  %real = uitofp i64 %id to float
  %tens = fmul nnan float %real, 10.0
  %more = call spir_func float @_Z16__spirv_ocl_fmaxff(float %tens, float -1.0)
  %late = call spir_func float @_Z16__spirv_ocl_stepff(float 1.0, float %real)
  %half = fmul float %late, 0.5
  %sum = fadd float %more, %half
  %up = call spir_func i32 @_Z32__spirv_ConvertFToS_Rint_sat_rtpf(float %sum)
  %default = call spir_func i32 @_Z20__spirv_SpecConstantii(i32 7, i32 44)
  %result = add i32 %up, %default
  %at = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 %result, ptr addrspace(1) %at
  ret void
}

declare spir_func i64 @_Z28__spirv_BuiltInWorkgroupSizei(i32)
declare i64 @llvm.spv.thread.id.in.group.i64(i32)
declare spir_func i32 @_Z18__spirv_AtomicIAddPU3AS1iiii(ptr addrspace(1), i32, i32, i32)
declare spir_func void @_Z22__spirv_ControlBarrieriii(i32, i32, i32)
declare spir_func float @_Z16__spirv_ocl_fmaxff(float, float)
declare spir_func float @_Z16__spirv_ocl_stepff(float, float)
declare spir_func i32 @_Z32__spirv_ConvertFToS_Rint_sat_rtpf(float)
declare spir_func i32 @_Z20__spirv_SpecConstantii(i32, i32)

!0 = !{i32 4, i32 1, i32 1}
