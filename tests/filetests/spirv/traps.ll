; A failed check stops the work-item, wherever the trap stands and whatever follows it.
; RUN: for target in spirv64 spirv-unknown-vulkan; do for level in 0 2; do \
; RUN:   lanec %s -mtriple=$target -O$level -verify-machineinstrs -o %t.spv && spirv-val %t.spv && \
; RUN:   for mode in 0 1 2; do lanec run %t.spv --grid 1 zeros:u32:3 u32:$mode | FileCheck %s --check-prefix=AT$mode || exit; done \
; RUN:   || exit; done; done
; AT0: {{^ *}}0 0 0
; AT1: {{^ *}}1 0 0
; AT2: {{^ *}}1 2 3

; Another module would carry on if the exported function came back.
; RUN: lanec %s -mtriple=spirv64 -o - | FileCheck %s
; CHECK: OpName [[CHECKED:%[0-9]+]] "checked"
; CHECK: [[CHECKED]] = OpFunction
; CHECK: OpBranchConditional
; CHECK: OpStore {{.*}} Volatile

define internal spir_func void @give_up() noinline noreturn {
  call void @llvm.ubsantrap(i8 7)
  unreachable
}

define spir_func i32 @checked(i32 %stage) noinline {
  %fails = icmp eq i32 %stage, 1
  br i1 %fails, label %fail, label %pass
fail:
  call spir_func void @give_up()
  unreachable
pass:
  ret i32 2
}

define spir_kernel void @k(ptr addrspace(1) %out, i32 %stage) {
  %fails = icmp eq i32 %stage, 0
  br i1 %fails, label %fail, label %pass
fail:
  call void @llvm.trap()
  br label %pass
pass:
  store i32 1, ptr addrspace(1) %out
  %two = call spir_func i32 @checked(i32 %stage)
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %two, ptr addrspace(1) %second
  %third = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 3, ptr addrspace(1) %third
  ret void
}
