; Stands in for the device library's function, and never finds the buffer full.
define ptr addrspace(1) @__printf_alloc(i32 %size) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %field = getelementptr i8, ptr addrspace(4) %hidden, i32 72
  %buffer = load ptr addrspace(1), ptr addrspace(4) %field
  %used = atomicrmw add ptr addrspace(1) %buffer, i32 %size monotonic
  %offset = add i32 %used, 8
  %record = getelementptr i8, ptr addrspace(1) %buffer, i32 %offset
  ret ptr addrspace(1) %record
}
