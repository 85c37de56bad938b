; What metadata says of kernels survives both readers and the printer.
; RUN: lanec opt %s | FileCheck %s
; RUN: llvm-as %s -o - | lanec opt | opt -S | lanec opt | FileCheck %s
; RUN: lanec %s -o %t.spv && spirv-val %t.spv && spirv-dis %t.spv | grep -q 'SubgroupSize 16'
target triple = "spirv64"

; CHECK: define spir_kernel void @k(ptr addrspace(1) nocapture readonly %p, i32 %n) convergent memory(argmem: readwrite)
; CHECK-SAME: !kernel_arg_type !{!"float*", !"uint"} !kernel_arg_name !{!"p", !"n"}
; CHECK-SAME: !reqd_work_group_size !{i32 16, i32 2, i32 1} !intel_reqd_sub_group_size !{i32 16} {
define spir_kernel void @k(ptr addrspace(1) noundef readonly captures(none) %p, i32 range(i32 0, 9) %n) #0
    !kernel_arg_name !0 !kernel_arg_type !1 !reqd_work_group_size !2 !intel_reqd_sub_group_size !3 !unknown !{} {
  ret void
}

attributes #0 = { convergent noinline optnone memory(argmem: readwrite) }

; CHECK: !{i32 1, !"wchar_size", i32 4}
; CHECK: !{i32 1, i32 2}
!llvm.module.flags = !{!4}
!opencl.ocl.version = !{!5}
!0 = !{!"p", !"n"}
!1 = !{!"float*", !"uint"}
!2 = !{i32 16, i32 2, i32 1}
!3 = !{i32 16}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 1, i32 2}
