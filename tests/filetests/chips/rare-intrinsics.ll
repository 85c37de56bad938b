; The emulator does not run these, so they are held against LLVM's assembler.
; RUN: for chip in gfx900 gfx1030 gfx1100; do \
; RUN:   lanec %s -mcpu=$chip -verify-machineinstrs -o %t.s && FileCheck %s < %t.s && lanec %s -mcpu=$chip -o %t.o && \
; RUN:   llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=$chip -filetype=obj %t.s -o %t.mc.o && \
; RUN:   cmp <(llvm-objcopy -O binary -j .text %t.o -) <(llvm-objcopy -O binary -j .text %t.mc.o -) || exit; done

; CHECK-LABEL: grid_barrier:
; CHECK:       s_mov_b32 [[COUNTER:s[0-9]+]], 0x30000
; CHECK:       s_mov_b32 m0, [[COUNTER]]
; CHECK:       ds_gws_barrier v{{[0-9]+}} gds
; CHECK-NEXT:  s_waitcnt
define amdgpu_kernel void @grid_barrier(i32 %waves) {
  call void @llvm.amdgcn.ds.gws.barrier(i32 %waves, i32 3)
  ret void
}

; CHECK-LABEL: gather:
; CHECK:       image_gather4_lz v[{{.*}} dmask:0x2
; CHECK:       image_sample_d v[{{.*}} dmask:0xf
define amdgpu_kernel void @gather(ptr addrspace(1) %out, <8 x i32> %image, <4 x i32> %sampler, float %x, float %y) {
  %green = call <4 x float> @llvm.amdgcn.image.gather4.lz.2d.v4f32.f32(i32 2, float %x, float %y, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  store volatile <4 x float> %green, ptr addrspace(1) %out
  %texel = call <4 x float> @llvm.amdgcn.image.sample.d.1d.v4f32.f32.f32(i32 15, float %y, float %y, float %x, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  store volatile <4 x float> %texel, ptr addrspace(1) %out
  ret void
}
