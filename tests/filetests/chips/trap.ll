; gfx1100 to gfx1103 skip `s_trap`, so the code aborts the queue and halts by itself.

; RUN: for chip in gfx1100 gfx1101 gfx1102 gfx1103; do lanec %s -mcpu=$chip -o - | FileCheck %s || exit 1; done
; CHECK:      s_trap 0x2
; CHECK-NEXT: s_sendmsg_rtn_b32 [[ID:s[0-9]+]], 0x80
; CHECK-NEXT: s_waitcnt lgkmcnt(0)
; CHECK-NEXT: s_and_b32 [[ID]], [[ID]], 0x3ff
; CHECK-NEXT: s_or_b32 m0, [[ID]], 0x400
; CHECK-NEXT: s_sendmsg 0x1
; CHECK-NEXT: [[HALT:.LBB.*]]:
; CHECK-NEXT: s_sethalt 0x5
; CHECK-NEXT: s_branch [[HALT]]

; RUN: for chip in gfx942 gfx1030 gfx1150 gfx1201; do lanec %s -mcpu=$chip -o - | FileCheck %s --check-prefix=PLAIN || exit 1; done
; PLAIN:     s_trap 0x2
; PLAIN-NOT: s_sethalt

; Only a lane that reaches the trap stops the launch, in llc's code too.
; RUN: for cc in lanec "llc -filetype=obj"; do $cc %s -mcpu=gfx1100 -o %t.o && lanec check %t.o && \
; RUN:   lanec run %t.o --grid 4 zeros:i32:4 i32:4 | FileCheck %s --check-prefix=PASSES && \
; RUN:   not lanec run %t.o --grid 4 zeros:i32:4 i32:3 2>&1 | FileCheck %s --check-prefix=TRAPS || exit 1; done
; PASSES: 0 1 2 3
; TRAPS: the kernel trapped

; RUN: lanec %s -mcpu=gfx1100 -o - | grep -v s_sendmsg | llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj -o %t.o
; RUN: not lanec check %t.o 2>&1 | FileCheck %s --check-prefix=BARE
; BARE: `s_trap 0x2` is skipped by this chip

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %length) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %is.inside = icmp ult i32 %id, %length
  br i1 %is.inside, label %inside, label %outside

outside:
  call void @llvm.trap()
  unreachable

inside:
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(1) %p
  ret void
}
