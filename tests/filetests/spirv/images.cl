// Images, samplers and printf.

// RUN: for level in 0 2; do for target in spirv64 spirv32v1.0; do \
// RUN:   clang --target=${target%%v1*} -cl-std=CL2.0 -O$level -S -emit-llvm %s -o %t.ll && \
// RUN:   lanec -O$level -mtriple=$target %t.ll -o %t.spv && spirv-val %t.spv || exit 1; done; done
// RUN: lanec %t.ll -mtriple=spirv32v1.4 -o - | FileCheck %s

// CHECK-DAG: OpCapability ImageBasic
// CHECK-DAG: OpCapability ImageReadWrite
// CHECK-DAG: OpCapability LiteralSampler
// CHECK-DAG: OpCapability SampledBuffer
// CHECK: OpConstantSampler %[[#]] ClampToEdge 0 Linear
// CHECK: OpSampledImage
// CHECK: OpImageSampleExplicitLod {{.*}} Lod
// CHECK: OpImageRead {{.*}} ZeroExtend
// CHECK: OpImageWrite
// CHECK: OpImageQuerySizeLod
// CHECK: OpImageQueryOrder
// CHECK: OpExtInst {{.*}} printf

constant sampler_t smooth = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

kernel void blend(read_only image2d_array_t layers, read_only image1d_buffer_t line, read_write image3d_t volume,
                  read_only image2d_depth_t depth, sampler_t given) {
  float4 texel = read_imagef(layers, smooth, (float4)(0.5f));
  texel += convert_float4(read_imageui(line, 3));
  write_imagef(volume, (int4)(1), texel * read_imagef(depth, given, (int2)(2)));
  int4 size = get_image_dim(volume);
  printf("%v4hld %d %d\n", size, get_image_channel_order(layers), (int)get_image_array_size(layers) + get_image_width(line));
}
