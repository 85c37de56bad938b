; Initializers are laid out as bytes, so printing them shows that the layout is right.
; RUN: lanec opt -mtriple=amdgcn-amd-amdhsa %s | opt -S | FileCheck %s

; CHECK: @text = constant [5 x i8] c"a\22\\\FF\00"
@text = constant [5 x i8] c"a\22\\\ff\00"
; CHECK: @wide = global [2 x i128] [i128 -2, i128 18446744073709551617]
@wide = global [2 x i128] [i128 -2, i128 18446744073709551617]
; CHECK: @odd = global { i24, i1, i65 } { i24 -3, i1 true, i65 -1 }
@odd = global { i24, i1, i65 } { i24 16777213, i1 true, i65 -1 }
; CHECK: @bits = global <3 x i3> <i3 1, i3 -2, i3 3>
@bits = global <3 x i3> <i3 1, i3 6, i3 3>
; CHECK: @packed = global <{ i8, i32 }> <{ i8 1, i32 255 }>, align 2
@packed = global <{ i8, i32 }> <{ i8 1, i32 u0xFF }>, section "s", align 2
; CHECK: @floats = global { half, bfloat, float, float, double } { half 0xH3E00, bfloat 0xR7FC1, float 0x7FF0000020000000, float -0.000000e+00, double 1.000000e+300 }
@floats = global { half, bfloat, float, float, double } { half 1.5, bfloat 0xR7FC1, float 0x7FF0000020000000, float -0.0, double 1.0e+300 }
; CHECK: @lanes = global <2 x i16> splat (i16 7)
@lanes = global <2 x i16> splat (i16 7)
; CHECK: @shared = internal addrspace(3) global [8 x i32] undef
@shared = internal addrspace(3) global [8 x i32] poison
; CHECK: @pointers = global { ptr, ptr, i64, ptr } { ptr getelementptr (i8, ptr @wide, i64 16), ptr addrspacecast (ptr addrspace(1) @later to ptr), i64 ptrtoint (ptr @text to i64), ptr inttoptr (i64 8 to ptr) }
@pointers = global { ptr, ptr, i64, ptr } { ptr @second, ptr addrspacecast (ptr addrspace(1) @later to ptr), i64 ptrtoint (ptr @text to i64), ptr inttoptr (i32 8 to ptr) }
@second = alias i128, getelementptr (i128, ptr @wide, i32 1)
; CHECK: @later = addrspace(1) global i32 0
@later = addrspace(1) global i32 0
; CHECK: @"with space\22" = global i8 1
@"with space\22" = global i8 1
; CHECK-NOT: llvm.used
@llvm.used = appending global [1 x ptr] [ptr @text], section "llvm.metadata"
