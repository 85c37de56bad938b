; IR as tinygrad and LLVM 14 write it: typed pointers, no triple, stack slots in address space 0
; and intrinsics that are not declared.
; RUN: lanec opt -mcpu=gfx1100 %s -o %t && opt -disable-output %t && FileCheck %s < %t

%node = type { %node*, %hidden addrspace(1)*, i32 (%node*, ...)* }
%hidden = type opaque

; CHECK: target triple = "amdgcn-amd-amdhsa"
; CHECK: @k(ptr noalias align 32 %data, ptr addrspace(1) %nodes) nounwind "amdgpu-flat-work-group-size"="1,32"
; CHECK: [[SLOT:%.*]] = alloca [1 x float], align 4, addrspace(5)
; CHECK: %reg = addrspacecast ptr addrspace(5) [[SLOT]] to ptr
; CHECK: %x = load <4 x float>, ptr %data, align 16
; CHECK: %z = call float @llvm.exp2.f32(float %y)
; CHECK: %field = getelementptr i8, ptr addrspace(1) %nodes, i64 16
; CHECK-DAG: declare i32 @llvm.amdgcn.workitem.id.x()
; CHECK-DAG: declare void @llvm.amdgcn.s.barrier()
define amdgpu_kernel void @k(float* noalias align 32 %data, %node addrspace(1)* %nodes) #0
{
  %reg = alloca [1 x float]
  %id = tail call i32 @llvm.amdgcn.workitem.id.x();
  %vector = bitcast float* %data to <4 x float>*
  %x = load <4 x float>, <4 x float>* %vector
  %y = extractelement <4 x float> %x, i32 %id
  %z = call float @llvm.exp2.float(float %y)
  store float %z, float* %reg
  %field = getelementptr %node, %node addrspace(1)* %nodes, i32 0, i32 2
tail call void @llvm.amdgcn.s.barrier()
  ret void
}
attributes #0 = { nounwind "amdgpu-flat-work-group-size"="1,32" }
