// A wave that dies away. Its maths comes from the driver, or on an AMD GPU from ROCm's device library.
//
//   lanec examples/waves.cl -mtriple=spirv64 -o waves.spv
//   lanec run examples/waves.cl --rocm-device-lib-path /opt/rocm/amdgcn/bitcode --grid 8 zeros:f32:8 0.5

kernel void waves(global float *out, float decay) {
  size_t i = get_global_id(0);
  out[i] = sin((float)i) * pow(decay, (float)i);
}
