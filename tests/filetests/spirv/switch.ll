; A switch is lowered to a marker and sequences, and written as one OpSwitch. At -O0 its blocks
; keep their order, except that a block follows its dominator.

; RUN: lanec -O0 -mtriple=spirv32 -stop-before=spirv-prelegalizer %s -o %t.mir
; RUN: FileCheck %s --check-prefix=MIR < %t.mir
; MIR:      G_SWITCH_MARKER %x, i64 1, i64 5, i64 4
; MIR-NEXT: G_ICMP(eq) %x, i64 1
; MIR:      [[DISTANCE:%[0-9]+]]: i64 = G_SUB %x, i64 4
; MIR-NEXT: G_ICMP(ule) [[DISTANCE]], i64 1

; RUN: lanec -O0 -start-before=spirv-prelegalizer %t.mir -o %t.spv
; RUN: lanec -O0 -mtriple=spirv32 -filetype=obj %s -o - | cmp - %t.spv
; RUN: spirv-val %t.spv
; RUN: lanec -O0 -mtriple=spirv32 %s -o - | FileCheck %s --implicit-check-not=OpIEqual --implicit-check-not=OpISub
; CHECK: OpCapability Linkage
; CHECK: OpMemoryModel Physical32 OpenCL
; CHECK: OpSwitch %[[#]] %[[#DEFAULT:]] 1 %[[#ONE:]] 5 [[RANGE:%[0-9]+]] 4 [[RANGE]]
; CHECK: [[RANGE]] = OpLabel
; CHECK: %[[#ONE]] = OpLabel
; CHECK-NEXT: OpBranch %[[#LATE:]]
; CHECK-NEXT: %[[#LATE]] = OpLabel
; CHECK: %[[#DEFAULT]] = OpLabel

define void @choose(i64 %x, ptr addrspace(1) %out) {
entry:
  switch i64 %x, label %default [
    i64 1, label %one
    i64 5, label %range
    i64 4, label %range
  ]
late:
  store i32 1, ptr addrspace(1) %out
  ret void
range:
  store i32 2, ptr addrspace(1) %out
  ret void
one:
  br label %late
default:
  ret void
}
