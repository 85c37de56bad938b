; An image is a buffer with a shape. Each work-item samples half a texel to the right of its own.

; RUN: for chip in gfx900 gfx1030 gfx1100 gfx1201; do llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=$chip -filetype=obj %s -o %t.o; \
; RUN:   for sampler in edge edge,linear border,linear; do \
; RUN:     lanec run %t.o --grid 4,2 --group 4,2 iota:f32:2x4x1 sampler:$sampler zeros:f16:2x4x1; done | FileCheck %s; done
; CHECK:      f16[2, 4, 1]
; CHECK-NEXT: 1.0 2.0 3.0 3.0 5.0 6.0 7.0 7.0
; CHECK:      0.5 1.5 2.5 3.0 4.5 5.5 6.5 7.0
; CHECK:      0.5 1.5 2.5 1.5 4.5 5.5 6.5 3.5

; RUN: not lanec run %t.o --grid 1 iota:f32:8 sampler:edge null 2>&1 | FileCheck %s --check-prefix=WRONG
; WRONG: an image has a shape

define amdgpu_kernel void @shift(ptr addrspace(4) %in, ptr addrspace(4) %sampler, ptr addrspace(4) %out) !kernel_arg_base_type !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %left = uitofp i32 %x to float
  %top = uitofp i32 %y to float
  %u = fadd float %left, 1.0
  %v = fadd float %top, 0.5
  %source = load <8 x i32>, ptr addrspace(4) %in
  %filter = load <4 x i32>, ptr addrspace(4) %sampler
  %target = load <8 x i32>, ptr addrspace(4) %out
  %value = call float @llvm.amdgcn.image.sample.lz.2d(i32 1, float %u, float %v, <8 x i32> %source, <4 x i32> %filter, i1 false, i32 0, i32 0)
  call void @llvm.amdgcn.image.store.2d(float %value, i32 1, i32 %x, i32 %y, <8 x i32> %target, i32 0, i32 0)
  ret void
}

!0 = !{!"image2d_t", !"sampler_t", !"image2d_t"}
