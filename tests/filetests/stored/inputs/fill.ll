define spir_kernel void @k(ptr addrspace(1) %out, i32 %x) {
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %slot = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 %x, ptr addrspace(1) %slot
  ret void
}
declare spir_func i64 @_Z13get_global_idj(i32)
