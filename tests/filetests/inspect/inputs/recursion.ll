define internal i32 @f(ptr addrspace(1) %p, i32 %n) noinline {
entry:
  %c = icmp eq i32 %n, 0
  br i1 %c, label %end, label %rec
rec:
  %m = sub i32 %n, 1
  %r = call i32 @f(ptr addrspace(1) %p, i32 %m)
  store volatile i32 %r, ptr addrspace(1) %p
  br label %end
end:
  ret i32 %n
}

define amdgpu_kernel void @k(ptr addrspace(1) %p) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %r = call i32 @f(ptr addrspace(1) %p, i32 %id)
  %c = icmp eq i32 %r, 0
  br i1 %c, label %then, label %end
then:
  store volatile i32 %r, ptr addrspace(1) %p
  br label %end
end:
  ret void
}
