// OpenCL C goes through clang, with its macros and headers.
// RUN: mkdir 'a b' && echo '#define TENS 40' > 'a b/tens.h'
// RUN: lanec run %s -I 'a b' -DONES=2 --grid 1 zeros:i32:1 | grep -q ' 42$'
// RUN: lanec %s -I 'a b' -DONES=2 -mtriple=spirv32 -o %t.spv && spirv-val %t.spv
// RUN: not lanec %s -mtriple=spirv64 2>&1 | grep -q "'tens.h' file not found"
// RUN: lanec=$(command -v lanec); PATH=/nowhere "$lanec" %s -mtriple=spirv64 2> log; grep -q 'needs clang 15 or later' log

// An error points into the source, whether the debug information comes as bitcode or as text.
// RUN: not lanec %s -I 'a b' -DONES=2 -DBAD -mcpu=gfx1100 2>&1 | FileCheck %s
// RUN: clang -target amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -g -S -emit-llvm -I 'a b' -DONES=2 -DBAD %s -o - \
// RUN:   | not lanec 2>&1 | FileCheck %s
#include "tens.h"

kernel void answer(global int *out) {
  *out = TENS + ONES;
#ifdef BAD
  // CHECK: error: {{.*}} `s_rest` is no instruction
  // CHECK: from {{.*}}opencl.cl:[[@LINE+1]]:3
  __asm__ volatile("s_rest 0");
#endif
}
