target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, float %x) local_unnamed_addr "amdgpu-flat-work-group-size"="1,64" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %pair = call {float, i1} @llvm.amdgcn.div.scale.f32(float %x, float 2.0, i1 true)
  %scaled = extractvalue {float, i1} %pair, 0
  %lane = uitofp i32 %id to float
  %sum = fadd float %scaled, %lane
  %slot = getelementptr float, ptr addrspace(1) %out, i32 %id
  store float %sum, ptr addrspace(1) %slot
  ret void
}
