// Each kernel asks for what it uses, and maths on floats uses no double.
// RUN: lanec %s -cl-std=CL2.0 -mtriple=spirv-unknown-vulkan -o %t.spv --reflect - | FileCheck %s --check-prefix=PLAIN
// PLAIN: "shaderFloat64"
// PLAIN: "name": "singles"
// PLAIN-NOT: {{Float64|Fma}}
// PLAIN: "name": "doubles"
// PLAIN: "shaderFloat64"

// Bytes in local memory take no atomics.
// RUN: spirv-dis %t.spv | not grep -E 'OpAtomic(And|Or) '

// RUN: lanec %s -cl-std=CL2.0 -mtriple=spirv-unknown-vulkan --vulkan-profile %S/inputs/profile.json -o %t.spv --reflect - | FileCheck %s --check-prefix=TUNED
// RUN: spirv-val --target-env vulkan1.3 %t.spv && spirv-dis %t.spv | grep OpFmaKHR
// TUNED: "VK_KHR_shader_fma"
// TUNED: "shaderFmaFloat32"
// TUNED-NOT: shaderFmaFloat64

// RUN: not lanec %s -mtriple=spirv-unknown-vulkan -cl-std=CL2.0 --vulkan-profile %s -o %t.spv 2>&1 | grep 'cannot read the Vulkan profile'

// `lanec run` goes by the device. The first result is the error of a product.
// RUN: lanec run %s -cl-std=CL2.0 --device vulkan --kernel singles --grid 1 list:f32:4097,-16785408,-2,3 | FileCheck %s --check-prefix=EXACT
// EXACT: 1.0 {{.*}} -8.0

// Relaxed maths takes the device's own.
// RUN: lanec %s -cl-std=CL2.0 -mtriple=spirv-unknown-vulkan --clang-arg -cl-fast-relaxed-math -o - | not grep -E 'lanec.(fma|pow)'

kernel void singles(global float *p) {
  float x = p[0], y = p[1];
  p[0] = fma(x, x, y);
  p[1] = erf(x) + tgamma(x) + cbrt(x) + asinh(x);
  p[2] = pow(p[2], p[3]);
}

kernel void doubles(global double *p) { *p += 1; }

kernel void bytes(global uchar *p) {
  local uchar shared[64];
  shared[get_local_id(0)] = p[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  p[1] = shared[p[2]];
}
