; RUN: lanec opt -passes=merge-accesses,instcombine -mtriple=amdgcn-amd-amdhsa --verify-machineinstrs %s | opt -S | FileCheck %s

; CHECK-LABEL: @copies(
; CHECK-NEXT: [[V:%.*]] = load <2 x float>, ptr %in, align 8
; CHECK-NEXT: store <2 x float> [[V]], ptr %out, align 4
; CHECK-NEXT: ret
define void @copies(ptr %in, ptr noalias %out) {
  %in1 = getelementptr float, ptr %in, i64 1
  %out1 = getelementptr float, ptr %out, i64 1
  %y = load float, ptr %in1
  store float %y, ptr %out1
  %x = load float, ptr %in, align 8
  store float %x, ptr %out
  ret void
}

; CHECK-LABEL: @may_overlap(
; CHECK-NOT: <2 x
; CHECK: ret
define void @may_overlap(ptr %in, ptr %out) {
  %in1 = getelementptr float, ptr %in, i64 1
  %out1 = getelementptr float, ptr %out, i64 1
  %x = load float, ptr %in
  store float %x, ptr %out
  %y = load float, ptr %in1
  store float %y, ptr %out1
  ret void
}

; The second load may read the first store, so only one of the two pairs can merge.
; CHECK-LABEL: @pairs_do_not_cross(
; CHECK: store i32 1, ptr %p
; CHECK: load <2 x i32>
; CHECK: store i32 {{.*}}, ptr %p1
define i32 @pairs_do_not_cross(ptr %p) {
  %before = getelementptr i32, ptr %p, i64 -1
  %p1 = getelementptr i32, ptr %p, i64 1
  store i32 1, ptr %p
  %x = load i32, ptr %before
  store i32 %x, ptr %p1
  %y = load i32, ptr %p
  ret i32 %y
}

; CHECK-LABEL: @widens_constant_memory(
; CHECK: [[DWORD:%.*]] = load i32, ptr addrspace(4) %p, align 4
; CHECK-NEXT: lshr i32 [[DWORD]], 16
define i16 @widens_constant_memory(ptr addrspace(4) align 4 %p) {
  %high = getelementptr i16, ptr addrspace(4) %p, i64 1
  %r = load i16, ptr addrspace(4) %high
  ret i16 %r
}

; CHECK-LABEL: @stay_apart(
; CHECK-NOT: <{{.}} x
; CHECK: ret
define void @stay_apart(ptr %p) {
  %p1 = getelementptr i32, ptr %p, i64 1
  %p2 = getelementptr i32, ptr %p, i64 2
  %p4 = getelementptr i32, ptr %p, i64 4
  store volatile i32 0, ptr %p
  store i32 1, ptr %p1
  fence release
  store i32 2, ptr %p2
  store i32 4, ptr %p4
  ret void
}

; Global memory takes any address, so narrow accesses merge there whatever their alignment.
; CHECK-LABEL: @halves(
; CHECK: load i32, ptr addrspace(1) %in, align 2
; CHECK: store <2 x i16> {{.*}}, ptr addrspace(1) %out, align 2
; CHECK-COUNT-2: store i16 {{.*}}, ptr addrspace(3)
define void @halves(ptr addrspace(1) %in, ptr addrspace(1) noalias %out, ptr addrspace(3) %tile) {
  %in1 = getelementptr i16, ptr addrspace(1) %in, i64 1
  %out1 = getelementptr i16, ptr addrspace(1) %out, i64 1
  %tile1 = getelementptr i16, ptr addrspace(3) %tile, i32 1
  %x = load i16, ptr addrspace(1) %in
  %y = load i16, ptr addrspace(1) %in1
  store i16 %y, ptr addrspace(1) %out
  store i16 %x, ptr addrspace(1) %out1
  store i16 %y, ptr addrspace(3) %tile
  store i16 %x, ptr addrspace(3) %tile1
  ret void
}

; The `i16` would not be a lane of the merged value.
; CHECK-LABEL: @straddles(
; CHECK: load i16
define i16 @straddles(ptr addrspace(1) %p) {
  %p1 = getelementptr i8, ptr addrspace(1) %p, i64 1
  %p3 = getelementptr i8, ptr addrspace(1) %p, i64 3
  %a = load i8, ptr addrspace(1) %p
  %b = load i16, ptr addrspace(1) %p1, align 2
  %c = load i8, ptr addrspace(1) %p3
  %sum = add i8 %a, %c
  %wide = zext i8 %sum to i16
  %all = add i16 %wide, %b
  ret i16 %all
}
