; Atomics that need a compare-and-swap loop, with every lane contending: on floats, and on bytes of one word.

declare i32 @LANE_ID()

define KERNEL_CC void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %lane = call i32 @LANE_ID()
  %float = uitofp i32 %lane to float
  %a = atomicrmw fadd ptr addrspace(1) %out, float %float monotonic
  %at1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  %b = atomicrmw fmax ptr addrspace(1) %at1, float %float monotonic
  %at2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  %double = uitofp i32 %lane to double
  %c = atomicrmw fsub ptr addrspace(1) %at2, double %double monotonic
  %byte = urem i32 %lane, 7
  %offset = add i32 %byte, 16
  %at4 = getelementptr i8, ptr addrspace(1) %out, i32 %offset
  %small = trunc i32 %lane to i8
  %d = atomicrmw add ptr addrspace(1) %at4, i8 %small seq_cst
  %at6 = getelementptr i8, ptr addrspace(1) %out, i32 26
  %e = atomicrmw fadd ptr addrspace(1) %at6, bfloat 2.0 monotonic
  %own = add i32 %lane, 64
  %mine = getelementptr i16, ptr addrspace(1) %out, i32 %own
  %short = trunc i32 %own to i16
  store atomic i16 %short, ptr addrspace(1) %mine release, align 2
  ret void
}
