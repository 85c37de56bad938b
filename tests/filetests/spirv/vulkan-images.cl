// Each flavour, at -O0 too, where images and samplers pass through memory.
// RUN: for flags in '1.3 -O2' '1.3 -O0' '1.1 -O2'; do set -- $flags; \
// RUN:   lanec %s -cl-std=CL2.0 -mtriple=spirv-unknown-vulkan$1 $2 -verify-machineinstrs -o %t.spv && spirv-val --target-env vulkan$1 %t.spv && \
// RUN:   bash %S/inputs/vulkan-images.sh %t.spv | FileCheck %s || exit; done

// RUN: VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation bash %S/inputs/vulkan-images.sh %t.spv 2>&1 | not grep -i validation

// Half a texel to the right of each of four, which hold 0 to 3: on the edge, with a border, repeated and mirrored.
// CHECK: 1.0 2.0 3.0 3.0
// CHECK: 0.5 1.5 2.5 3.0
// CHECK: 0.5 1.5 2.5 1.5
// CHECK: 1.0 2.0 3.0 0.0
// CHECK: 0.5 1.5 2.5 1.5
// CHECK: 0.5 1.5 2.5 3.0
kernel void shift(read_only image2d_t in, sampler_t sampler, float scale, write_only image2d_t out) {
  int x = get_global_id(0);
  write_imagef(out, (int2)(x, 0), read_imagef(in, sampler, (float2)((x + 1) * scale, 0.5f)));
}

// A literal sampler, signed channels, and the opaque border of a format without alpha.
// CHECK: 0 0 0 1 -5 0 0 1 -5 0 0 1 0 0 0 1
constant sampler_t bordered = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST | CLK_NORMALIZED_COORDS_FALSE;
kernel void border(read_only image1d_t in, global int4 *out) {
  int x = get_global_id(0);
  out[x] = read_imagei(in, bordered, x - 1);
}

// CHECK: 4 3 2 4273 4318
kernel void query(read_only image3d_t in, global int *out) {
  vstore4(get_image_dim(in), 0, out);
  out[3] = get_image_channel_order(in) - 1;
  out[4] = get_image_channel_data_type(in);
}

// The middle of a cube whose corners hold 0 to 7; and a layer, which is rounded and clamped but not blended.
// CHECK: 3.5 5.5 2.0
kernel void blend(read_only image3d_t cube, read_only image2d_array_t layers, global float *out) {
  const sampler_t linear = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR | CLK_NORMALIZED_COORDS_TRUE;
  out[0] = read_imagef(cube, linear, (float4)0.5f).x;
  out[1] = read_imagef(layers, linear, (float4)(0.5f, 0.5f, 9, 0)).x;
  out[2] = get_image_array_size(layers);
}

// CHECK: 0 2 2 6
uint first(read_only image1d_buffer_t image, int x) { return read_imageui(image, x).x; }
kernel void choose(read_only image1d_buffer_t odd, read_only image1d_buffer_t even, read_write image1d_t out) {
  int x = get_global_id(0);
  write_imageui(out, x, read_imageui(out, x) + (x & 1 ? first(odd, x) : first(even, x)));
}
