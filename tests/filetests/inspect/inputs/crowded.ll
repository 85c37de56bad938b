target triple = "amdgcn-amd-amdhsa"

; 256 values for each lane and 128 for the wave are live across the fence.
define amdgpu_kernel void @crowded(ptr addrspace(1) %data, ptr addrspace(4) %table) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr <256 x i32>, ptr addrspace(1) %data, i32 %id
  %own = load volatile <256 x i32>, ptr addrspace(1) %slot
  %shared = load <128 x i32>, ptr addrspace(4) %table
  store volatile <128 x i32> %shared, ptr addrspace(1) %data
  fence seq_cst
  store volatile <256 x i32> %own, ptr addrspace(1) %slot
  store volatile <128 x i32> %shared, ptr addrspace(1) %data
  ret void
}
