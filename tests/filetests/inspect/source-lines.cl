// With OpenCL C as the input, comments and explanations quote that.
// RUN: lanec -mcpu=gfx1100 %s -o - | FileCheck %s --check-prefix=QUOTED
// RUN: cp %s k.cl && lanec inspect -mcpu=gfx1100 --explain ./k.cl | FileCheck %s --check-prefix=EXPLAINED

// IR only names the source, which is never opened.
// RUN: clang -target amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -O2 -gline-tables-only -emit-llvm -c k.cl
// RUN: lanec k.bc -o - | FileCheck %s --check-prefix=BITCODE
// RUN: llvm-dis k.bc && lanec k.ll -o - | FileCheck %s --check-prefix=TEXT

kernel void clear(volatile global int *data) {
    unsigned id = __builtin_amdgcn_workitem_id_x();
    if (id < 5)
        data[id] = 0;
}

// QUOTED:    ; if (line 12)
// QUOTED:    ; | line 13: data[id] = 0;
// EXPLAINED: line 11 unsigned id = __builtin_amdgcn_workitem_id_x(); each lane has its own id
// BITCODE:   ; | k.cl:13{{$}}
// TEXT:      ; | line {{[0-9]+}} (k.cl:13:{{[0-9]+}}): store volatile
