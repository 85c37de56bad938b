; The inner `if` ends where the outer one does, so si-lower-control-flow drops its restore and erases
; the block that held it.

; RUN: lanec %s -mcpu=gfx1100 -stop-before=si-lower-control-flow -o - | FileCheck %s --check-prefix=BEFORE
; BEFORE:      SI_IF {{.*}}, [[OUTER:bb\.[^ ]+]]
; BEFORE:      SI_IF {{.*}}, [[INNER:bb\.[^ ]+]]
; BEFORE:      [[INNER]]{{.*}}:
; BEFORE-NEXT:   SI_END_CF
; BEFORE-NEXT: [[OUTER]]{{.*}}:

; RUN: lanec %s -mcpu=gfx1100 -verify-machineinstrs -stop-after=si-lower-control-flow -o - | FileCheck %s
; CHECK:      [[MASK:\$s[0-9]+]] = S_AND_SAVEEXEC_B32_term
; CHECK-NEXT: S_CBRANCH_EXECZ [[JOIN:bb\.[^ ]+]]
; CHECK:      $exec_lo = S_AND_B32_term $exec_lo
; CHECK-NEXT: S_CBRANCH_EXECZ [[JOIN]]
; CHECK:      GLOBAL_STORE_B32
; CHECK-NEXT: [[JOIN]]{{.*}}:
; CHECK-NEXT: $exec_lo = S_OR_B32 $exec_lo, [[MASK]]

; RUN: lanec run %s --grid 6 zeros:u32:6 zeros:u32:6 zeros:u32:6 | FileCheck %s --check-prefix=VALUES
; VALUES: 1 1 1 1 0 0
; VALUES: 0 2 0 2 0 0
; VALUES: 3 3 3 3 3 3

define amdgpu_kernel void @nested(ptr addrspace(1) %outer, ptr addrspace(1) %inner, ptr addrspace(1) %after) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %is.low = icmp ult i32 %id, 4
  br i1 %is.low, label %low, label %join

low:
  %p = getelementptr i32, ptr addrspace(1) %outer, i32 %id
  store i32 1, ptr addrspace(1) %p
  %is.odd = trunc i32 %id to i1
  br i1 %is.odd, label %odd, label %join

odd:
  %q = getelementptr i32, ptr addrspace(1) %inner, i32 %id
  store i32 2, ptr addrspace(1) %q
  br label %join

join:
  %r = getelementptr i32, ptr addrspace(1) %after, i32 %id
  store i32 3, ptr addrspace(1) %r
  ret void
}
