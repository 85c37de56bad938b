; `lanec run` on an OpenCL driver, with a struct and a vector by value.

; RUN: lanec run %s --grid 4 u8:1,0,0,0,2,0,0,0 10,20 local:4 iota:i32:4 | FileCheck %s
; CHECK: 22 23 24 25

; RUN: not lanec run %s --grid 4 i32:1 10,20 local:4 null 2>&1 | FileCheck %s --check-prefix=WRONG
; WRONG: argument 1 is a value of 4 bytes, not a value of 8 bytes

define spir_kernel void @add(ptr byval({ i8, i32 }) %pair, <2 x i32> %vector, ptr addrspace(3) %tile, ptr addrspace(1) %data) {
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %at = getelementptr i32, ptr addrspace(1) %data, i64 %id
  %field = getelementptr i8, ptr %pair, i32 4
  %first = load i32, ptr %field
  %second = extractelement <2 x i32> %vector, i32 1
  %old = load i32, ptr addrspace(1) %at
  %both = add i32 %first, %second
  %sum = add i32 %both, %old
  store i32 %sum, ptr addrspace(1) %at
  ret void
}

declare spir_func i64 @_Z13get_global_idj(i32)
