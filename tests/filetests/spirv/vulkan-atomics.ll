; One local object takes atomics of both widths.
; RUN: lanec run %s --device vulkan --grid 8 zeros:u32:4 | FileCheck %s
; CHECK: 8 80 7 3
target triple = "spirv64"
@shared = internal addrspace(3) global [2 x i64] undef, align 8

define spir_kernel void @k(ptr addrspace(1) %out) {
  %high = getelementptr i32, ptr addrspace(3) @shared, i32 1
  %third = getelementptr i32, ptr addrspace(3) @shared, i32 2
  %fourth = getelementptr i32, ptr addrspace(3) @shared, i32 3
  store atomic i64 0, ptr addrspace(3) @shared monotonic, align 8
  store atomic i32 5, ptr addrspace(3) %third monotonic, align 4
  store atomic i32 3, ptr addrspace(3) %fourth monotonic, align 4
  call spir_func void @_Z7barrierj(i32 1)
  atomicrmw add ptr addrspace(3) @shared, i64 1 monotonic
  atomicrmw add ptr addrspace(3) %high, i32 10 monotonic
  cmpxchg ptr addrspace(3) %third, i32 5, i32 7 monotonic monotonic
  cmpxchg ptr addrspace(3) %fourth, i32 5, i32 9 monotonic monotonic
  call spir_func void @_Z7barrierj(i32 1)
  %first = load <3 x i32>, ptr addrspace(3) @shared, align 8
  %last = load atomic i32, ptr addrspace(3) %fourth monotonic, align 4
  store <3 x i32> %first, ptr addrspace(1) %out, align 4
  %end = getelementptr i32, ptr addrspace(1) %out, i32 3
  store i32 %last, ptr addrspace(1) %end
  ret void
}

declare spir_func void @_Z7barrierj(i32) convergent
