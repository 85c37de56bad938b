// With -g, instructions say which line they come from, and nothing else changes.

// RUN: clang --target=spirv64 -O2 -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: for triple in spirv64 spirv-unknown-vulkan1.3-compute; do \
// RUN:   lanec -g -mtriple=$triple %t.ll -o %t.spv && spirv-val %t.spv && lanec -g -mtriple=$triple %t.ll -o - | FileCheck %s && \
// RUN:   lanec -mtriple=$triple %t.ll -o - | not grep OpLine || exit 1; done

// CHECK: %[[#FILE:]] = OpString "{{.*}}lines.cl"
kernel void sum(global int *data, int count) {
  for (int i = 1; i < count; i++)
    // CHECK: OpLine %[[#FILE]] [[#@LINE+1]] [[#]]
    data[i] += data[i - 1];
}
