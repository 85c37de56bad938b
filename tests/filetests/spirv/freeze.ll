; A driver that sees these operands finds poison in each frozen value. None may reach the sum.
; RUN: for target in spirv64 spirv-unknown-vulkan; do for level in 0 2; do \
; RUN:   lanec run %s -mtriple=$target -O$level -verify-machineinstrs --grid 1 zeros:u32:1 | grep -qx ' *9' || exit; done; done

define internal spir_func i32 @cleared(i32 %any, i32 %mask) noinline {
  %frozen = freeze i32 %any
  %nothing = and i32 %frozen, %mask
  ret i32 %nothing
}

define internal spir_func i32 @sum(i32 %far, float %huge, i32 %mask) noinline {
  %unset = alloca i32
  %shifted = lshr i32 -1, %far
  %whole = fptosi float %huge to i32
  %lane = extractelement <2 x i32> <i32 1, i32 2>, i32 %far
  %wrapped = add nsw i32 %far, 2147483647
  %loaded = load i32, ptr %unset
  %a = xor i32 %shifted, %whole
  %b = xor i32 %lane, %wrapped
  %c = xor i32 %a, %b
  %d = xor i32 %c, %loaded
  %frozen = freeze i32 %d
  %here = and i32 %frozen, %mask
  %passed = shl i32 1, %far
  %there = call spir_func i32 @cleared(i32 %passed, i32 %mask)
  %both = or i32 %here, %there
  ret i32 %both
}

define spir_kernel void @k(ptr addrspace(1) %out) {
  %zero = call spir_func i32 @sum(i32 50, float 0x4450000000000000, i32 0)
  %nine = add i32 %zero, 9
  store i32 %nine, ptr addrspace(1) %out
  ret void
}
