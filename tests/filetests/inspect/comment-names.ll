; A block has the name or the number that the input gave it, and no name can end its comment.

; RUN: lanec -mcpu=gfx1100 %s -o %t.s && FileCheck %s < %t.s
; RUN: llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj %t.s -o %t.o

; CHECK:     {{^}}; entry
; CHECK:     {{^}}; %4
; CHECK:     {{^}}; %a\n.error "ran"\r/*
; CHECK-NOT: !nontemporal
; CHECK:     %"x;y" = load volatile i32, ptr addrspace(1) %0{{$}}

define amdgpu_kernel void @k(ptr addrspace(1) %0, i32 %1) {
  %3 = icmp eq i32 %1, 0
  br i1 %3, label %4, label %"a\0A.error \22ran\22\0D/*"

4:
  store volatile i32 1, ptr addrspace(1) %0
  br label %"a\0A.error \22ran\22\0D/*"

"a\0A.error \22ran\22\0D/*":
  %"x;y" = load volatile i32, ptr addrspace(1) %0, !nontemporal !0 ; a remark
  ret void
}

!0 = !{i32 1}
