; So many scalars are live in the `if` that its saved mask is spilled. The reload must precede the
; restore, so si-lower-control-flow splits the join.

; RUN: lanec %s -mcpu=gfx1100 -verify-machineinstrs -stop-after=si-lower-control-flow -o - | FileCheck %s
; CHECK:      SPILL([[SLOT:[0-9]+]]) $exec_lo
; CHECK:      S_AND_B32_term $exec_lo
; CHECK:      [[MASK:\$s[0-9]+]] = RELOAD([[SLOT]])
; CHECK-NEXT: $exec_lo = S_OR_B32_term $exec_lo, [[MASK]]
; CHECK-NEXT: bb.{{.*}}:
; CHECK:      GLOBAL_STORE_B32

; The sum of 0 to 127 is 8128, and the sum of each of them xor 8128 is 8064 * 128 + 8128.
; RUN: lanec run %s --grid 4 iota:u32:128 zeros:u32:4 | FileCheck %s --check-prefix=VALUES
; VALUES: 1040320 1040321 9 10

define amdgpu_kernel void @crowded(ptr addrspace(4) %in, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %is.low = icmp ult i32 %id, 2
  br i1 %is.low, label %then, label %join

then:
  %all = load <128 x i32>, ptr addrspace(4) %in, align 64
  %sum = call i32 @llvm.vector.reduce.add.v128i32(<128 x i32> %all)
  %first = insertelement <128 x i32> poison, i32 %sum, i32 0
  %sums = shufflevector <128 x i32> %first, <128 x i32> poison, <128 x i32> zeroinitializer
  %mixed = xor <128 x i32> %all, %sums
  %total = call i32 @llvm.vector.reduce.add.v128i32(<128 x i32> %mixed)
  br label %join

join:
  %base = phi i32 [ %total, %then ], [ 7, %entry ]
  %value = add i32 %base, %id
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %value, ptr addrspace(1) %slot
  ret void
}
