target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @nest(ptr addrspace(1) %data, i32 %mode) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %skips = icmp eq i32 %mode, 0
  br i1 %skips, label %done, label %start

start:
  %low = icmp ult i32 %id, 8
  br i1 %low, label %walk, label %other

walk:
  %at = phi ptr addrspace(1) [ %slot, %start ], [ %next, %walk ]
  %link = load volatile i32, ptr addrspace(1) %at, align 4
  %next = getelementptr i32, ptr addrspace(1) %at, i32 %link
  %ends = icmp eq i32 %link, 0
  br i1 %ends, label %found, label %walk

found:
  store volatile i32 7, ptr addrspace(1) %at, align 4
  br label %join

other:
  %x = uitofp i32 %id to float
  %root = call float @llvm.amdgcn.sqrt.f32(float %x)
  %sum = fadd float %root, %x
  store volatile float %sum, ptr addrspace(1) %slot, align 4
  br label %join

join:
  %last = getelementptr i32, ptr addrspace(1) %slot, i32 32
  store volatile i32 %mode, ptr addrspace(1) %last, align 4
  br label %done

done:
  ret void
}
