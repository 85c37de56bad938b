; Accesses beyond the reach of an offset field share one addition, whatever that reach is.

; RUN: for chip in gfx900 gfx1030 gfx1100; do \
; RUN:   lanec %s -mcpu=$chip -asm-verbose=false -o - | FileCheck %s && \
; RUN:   lanec run %s -mcpu=$chip --grid 1 iota:i32:5000 zeros:i32:1 | grep -qx ' *12288' || exit 1; \
; RUN: done
; CHECK:     0x4000
; CHECK-NOT: 0x{{3f|40}}
; CHECK:     global_store

define amdgpu_kernel void @k(ptr addrspace(1) %data, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %base = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %a.at = getelementptr i32, ptr addrspace(1) %base, i64 4080
  %b.at = getelementptr i32, ptr addrspace(1) %base, i64 4096
  %c.at = getelementptr i32, ptr addrspace(1) %base, i64 4112
  %a = load i32, ptr addrspace(1) %a.at
  %b = load i32, ptr addrspace(1) %b.at
  %c = load i32, ptr addrspace(1) %c.at
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
