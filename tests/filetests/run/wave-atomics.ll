; One lane makes a wave's update, and each lane still gets its own ticket.
; RUN: lanec %s -mcpu=gfx1100 -verify-machineinstrs -o - | FileCheck %s --check-prefix=CODE
; RUN: lanec run %s -mcpu=gfx1100 --grid 8 fill:i32:1:100 zeros:i32:8 | FileCheck %s
; RUN: lanec run %s -mcpu=gfx942 --grid 8 fill:i32:1:100 zeros:i32:8 | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

; CODE: v_mbcnt_lo
; CODE: global_atomic_add
; CODE: v_readfirstlane

; CHECK: 112
; CHECK: 0{{,? +}}100{{,? +}}0{{,? +}}103{{,? +}}0{{,? +}}106{{,? +}}0{{,? +}}109
define amdgpu_kernel void @odd_lanes(ptr addrspace(1) %counter, ptr addrspace(1) %tickets) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %is_odd = trunc i32 %lane to i1
  br i1 %is_odd, label %then, label %end
then:
  %ticket = atomicrmw add ptr addrspace(1) %counter, i32 3 syncscope("agent") monotonic
  %mine = getelementptr i32, ptr addrspace(1) %tickets, i32 %lane
  store i32 %ticket, ptr addrspace(1) %mine
  br label %end
end:
  ret void
}
