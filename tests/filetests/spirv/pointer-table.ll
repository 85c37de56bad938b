; An address is a specialization constant, so an array that holds one must be one too.

; RUN: lanec -O0 -mtriple=spirv64 %s -o %t.spv && spirv-val %t.spv
; RUN: lanec -O0 -mtriple=spirv64 %s -o - | FileCheck %s
; CHECK: OpConstantComposite
; CHECK: OpSpecConstantComposite

; RUN: lanec run %t.spv --grid 2 zeros:u32:2 | FileCheck %s --check-prefix=VALUES
; VALUES: 30 10

@numbers = internal addrspace(2) constant [3 x i32] [i32 10, i32 20, i32 30]
@table = internal addrspace(2) constant [2 x ptr addrspace(2)]
    [ptr addrspace(2) getelementptr (i8, ptr addrspace(2) @numbers, i64 8), ptr addrspace(2) @numbers]

declare spir_func i64 @_Z13get_global_idj(i32)

define spir_kernel void @k(ptr addrspace(1) %out) {
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %entry = getelementptr ptr addrspace(2), ptr addrspace(2) @table, i64 %id
  %pointer = load ptr addrspace(2), ptr addrspace(2) %entry
  %number = load i32, ptr addrspace(2) %pointer
  %own = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 %number, ptr addrspace(1) %own
  ret void
}
