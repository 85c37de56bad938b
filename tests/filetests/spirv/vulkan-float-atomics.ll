; RUN: lanec %s -o - | not grep OpAtomicFAddEXT
; RUN: lanec %s --vulkan-profile %S/inputs/profile.json -o %t.spv --reflect - | grep VK_EXT_shader_atomic_float
; RUN: spirv-val --target-env vulkan1.3 %t.spv && spirv-dis %t.spv | grep OpAtomicFAddEXT
; RUN: lanec run %t.spv --grid 64 zeros:f32:1 | grep 32.0
target triple = "spirv-unknown-vulkan1.3-compute"

define spir_kernel void @sum(ptr addrspace(1) %p) {
  %old = atomicrmw fadd ptr addrspace(1) %p, float 0.5 monotonic
  ret void
}
