; A code object that is loaded as it is names all that it lacks, each once and with a place that uses it.
; RUN: not lanec %s -mcpu=gfx1100 -o %t.hsaco 2>&1 | FileCheck %s --implicit-check-not=error:
; RUN: test ! -e %t.hsaco

; Of very many, the last share an error.
; RUN: (for n in {1..102}; do echo "declare void @f$n()"; done; echo 'define amdgpu_kernel void @k() {'; \
; RUN:   for n in {1..102}; do echo "call void @f$n()"; done; echo 'ret void }') > %t.ll
; RUN: not lanec %t.ll -mcpu=gfx1100 -o %t.hsaco 2>&1 | FileCheck %s --check-prefix=MANY
; MANY: `@f100` is used, but not defined
; MANY: also used, but not defined: `@f101`, `@f102`
target triple = "amdgcn-amd-amdhsa"

@counter = external addrspace(1) global i32
@handler = addrspace(1) global ptr @on_error

declare void @start()
declare void @on_error()
declare void @unused()

define amdgpu_kernel void @first() {
; CHECK: error: `@start` is used, but not defined; --link
; CHECK: undefined.ll:[[#@LINE+2]]:
; CHECK: in function `first`
  call void @start()
  ret void
}

define amdgpu_kernel void @second() {
  call void @start()
; CHECK: error: `@counter` is used, but not defined
; CHECK: undefined.ll:[[#@LINE+2]]:
; CHECK: in function `second`
  store i32 0, ptr addrspace(1) @counter
  ret void
}

; CHECK: error: `@on_error` is used, but not defined
; CHECK: @handler =
