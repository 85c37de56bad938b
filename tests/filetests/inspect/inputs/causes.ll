; Each kernel has one reason for its last branch to diverge, or not to.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @uniform(ptr addrspace(1) %out) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %goes = icmp eq i32 %group, 0
  br i1 %goes, label %then, label %end
then:
  store volatile i32 1, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

define amdgpu_kernel void @made_uniform(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
  %goes = icmp eq i32 %first, 0
  br i1 %goes, label %then, label %end
then:
  store volatile i32 1, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

define amdgpu_kernel void @lane_id(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %moved = xor i32 %id, %n
  %goes = icmp ult i32 %moved, 7
  br i1 %goes, label %then, label %end
then:
  store volatile i32 1, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

define amdgpu_kernel void @gather(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %loaded = load i32, ptr addrspace(1) %slot
  %goes = icmp eq i32 %loaded, 0
  br i1 %goes, label %then, label %end
then:
  store volatile i32 1, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

define amdgpu_kernel void @atomic(ptr addrspace(1) %out) {
  %ticket = atomicrmw xchg ptr addrspace(1) %out, i32 1 monotonic
  %goes = icmp eq i32 %ticket, 0
  br i1 %goes, label %then, label %end
then:
  store volatile i32 1, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

define amdgpu_kernel void @flat(ptr addrspace(1) %out, i64 %address) {
  %anywhere = inttoptr i64 %address to ptr
  %loaded = load i32, ptr %anywhere
  %goes = icmp eq i32 %loaded, 0
  br i1 %goes, label %then, label %end
then:
  store volatile i32 1, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

define amdgpu_kernel void @join(ptr addrspace(1) %out, i32 %a, i32 %b, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %id, 8
  br i1 %low, label %side, label %meet
side:
  store volatile i32 0, ptr addrspace(1) %out
  br label %meet
meet:
  %either = phi i32 [ %a, %entry ], [ %b, %side ]
  %goes = icmp eq i32 %either, %n
  br i1 %goes, label %then, label %end
then:
  store volatile i32 1, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

define amdgpu_kernel void @loop_exit(ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %round, ptr addrspace(1) %out
  %next = add i32 %round, %n
  %again = icmp ult i32 %next, %id
  br i1 %again, label %loop, label %after
after:
  %goes = icmp eq i32 %next, 5
  br i1 %goes, label %then, label %end
then:
  store volatile i32 1, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

; The first arm has the peak, and only the second needs %narrow.
define amdgpu_kernel void @arms(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %narrow = load volatile <4 x i32>, ptr addrspace(1) %slot
  %goes = icmp ult i32 %id, 8
  br i1 %goes, label %then, label %else
then:
  %wide = load volatile <16 x i32>, ptr addrspace(1) %slot
  store volatile <16 x i32> %wide, ptr addrspace(1) %slot
  br label %end
else:
  store volatile <4 x i32> %narrow, ptr addrspace(1) %slot
  br label %end
end:
  ret void
}
