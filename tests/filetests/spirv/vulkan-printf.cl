// RUN: for flags in '1.3 -O2' '1.3 -O0' '1.1 -O2'; do set -- $flags; \
// RUN:   lanec %s -mtriple=spirv-unknown-vulkan$1 $2 -verify-machineinstrs -o %t.spv --reflect %t.json && spirv-val --target-env vulkan$1 %t.spv && \
// RUN:   lanec run %t.spv --grid 2 1.5 | sort | FileCheck %s || exit; done
// CHECK: even -1 4294967296 1.50 0.25 x 100% 1,2,3 1.5,-1.5
// CHECK: odd 0 4294967297 1.50 0.25 x 100% 1,2,3 1.5,-1.5

// Printing a float takes no double.
// RUN: not grep Float64 %t.json

kernel void greet(float x) {
  int i = get_global_id(0);
  printf("%s %d %ld %.2f %.2f %c 100%% %v3hhd %.1v2hlf\n", i ? "odd" : "even", i - 1, (1l << 32) + i, x, 0.25, 'x',
         (char3)(1, 2, 3), (float2)(x, -x));
}
