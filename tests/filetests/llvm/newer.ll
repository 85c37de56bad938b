; What LLVM 23 added. `newer-23.bc` and `newer-24.bc` are this file as LLVM 23.1 and Triton 3.9's LLVM 24 write it.
; RUN: lanec opt %s -o %t.ll && FileCheck %s < %t.ll
; RUN: for version in 23 24; do lanec opt %S/newer-$version.bc | diff - %t.ll || exit; done
target triple = "amdgcn-amd-amdhsa"

; CHECK: @bytes = addrspace(1) global [2 x i16] [i16 1, i16 -2]
@bytes = addrspace(1) global [2 x b16] [b16 1, b16 -2]
; CHECK: @wide = addrspace(1) global i128 u0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFD
@wide = addrspace(1) global b128 -3

; CHECK: "denormal-fp-math"="preserve-sign,positive-zero" "denormal-fp-math-f32"="dynamic,ieee"
define void @hints(ptr dead_on_return(4) %p) flatten noipa denormal_fpenv(preservesign|positivezero, float: dynamic|ieee) prefalign(16) {
entry:
  ret void
}

; CHECK-LABEL: @casts
; CHECK: inttoptr i64 %x to ptr
; CHECK: store i8 7
; CHECK: uitofp nneg i32
; CHECK: sitofp i32
; CHECK: ptrtoint ptr %p to i64
; CHECK: bitcast i64 {{.*}} to <2 x i32>
define <2 x b32> @casts(ptr %p, b64 %x, i32 %i) {
entry:
  %q = bitcast b64 %x to ptr
  store b8 7, ptr %q
  %unsigned = uitofp nnan nneg i32 %i to float
  %signed = sitofp nsz i32 %i to float
  %y = bitcast ptr %p to <2 x b32>
  ret <2 x b32> %y
}

; CHECK-LABEL: @atomics
; CHECK: atomicrmw fmaximumnum
; CHECK: atomicrmw fminimumnum
; CHECK: atomicrmw volatile add {{.*}}, i32 {{.*}} monotonic, align 8
; CHECK: atomicrmw volatile add {{.*}}, i32 {{.*}} monotonic, align 4
; CHECK: atomicrmw fadd ptr %p, <2 x half>
define void @atomics(ptr %p, float %x, <2 x i32> %v, <2 x half> %h) {
entry:
  %greater = atomicrmw fmaximumnum ptr %p, float %x monotonic
  %less = atomicrmw fminimumnum ptr %p, float %x monotonic
  %sums = atomicrmw volatile elementwise add ptr %p, <2 x i32> %v monotonic
  %packed = atomicrmw elementwise fadd ptr %p, <2 x half> %h monotonic
  ret void
}
