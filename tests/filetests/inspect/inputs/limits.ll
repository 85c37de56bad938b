; Kernels whose waves are limited by LDS, or by nothing.

target triple = "amdgcn-amd-amdhsa"

@half = internal addrspace(3) global [32768 x i8] poison, align 4
@eighth = internal addrspace(3) global [8192 x i8] poison, align 4

define amdgpu_kernel void @small_groups(i32 %at) "amdgpu-flat-work-group-size"="64,64" {
  %slot = getelementptr i8, ptr addrspace(3) @eighth, i32 %at
  store volatile i8 0, ptr addrspace(3) %slot
  ret void
}

define amdgpu_kernel void @large_groups(i32 %at) "amdgpu-flat-work-group-size"="256,256" {
  %slot = getelementptr i8, ptr addrspace(3) @half, i32 %at
  store volatile i8 0, ptr addrspace(3) %slot
  ret void
}

define amdgpu_kernel void @free() "amdgpu-flat-work-group-size"="256,256" {
  ret void
}
