; `getelementptr` becomes byte offsets, added in the order of its indices.
; RUN: lanec opt -mtriple=amdgcn-amd-amdhsa %s | opt -S | FileCheck %s

%pixel = type { i8, [3 x float], <3 x i16> }
@table = addrspace(4) constant [4 x %pixel] zeroinitializer

; CHECK-LABEL: @fields(
; CHECK-NEXT: [[WIDE:%.*]] = sext i32 %i to i64
; CHECK-NEXT: [[BYTES:%.*]] = mul nsw i64 [[WIDE]], 24
; CHECK-NEXT: [[PIXEL:%.*]] = getelementptr inbounds i8, ptr addrspace(1) %p, i64 [[BYTES]]
; CHECK-NEXT: %a = getelementptr inbounds i8, ptr addrspace(1) [[PIXEL]], i64 12
define ptr addrspace(1) @fields(ptr addrspace(1) %p, i32 %i) {
  %a = getelementptr inbounds %pixel, ptr addrspace(1) %p, i32 %i, i32 1, i64 2
  ret ptr addrspace(1) %a
}

; CHECK-LABEL: @narrow_pointer(
; CHECK-NEXT: [[NARROW:%.*]] = trunc i64 %i to i32
; CHECK-NEXT: shl i32 [[NARROW]], 3
define ptr addrspace(3) @narrow_pointer(ptr addrspace(3) %p, i64 %i) {
  %a = getelementptr double, ptr addrspace(3) %p, i64 %i
  ret ptr addrspace(3) %a
}

; CHECK-LABEL: @constant(
; CHECK-NEXT: ret ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 64)
define ptr addrspace(4) @constant() {
  ret ptr addrspace(4) getelementptr ([4 x %pixel], ptr addrspace(4) @table, i64 0, i64 2, i32 2)
}

; CHECK-LABEL: @lanes(
; CHECK: shl <2 x i64> %i, splat (i64 2)
; CHECK-NEXT: getelementptr i8, <2 x ptr> %{{.*}}, <2 x i64>
define <2 x ptr> @lanes(ptr %p, <2 x i64> %i) {
  %a = getelementptr i32, ptr %p, <2 x i64> %i
  ret <2 x ptr> %a
}

; The cast cannot stand before the phi, and the switch's two edges share it.
; CHECK-LABEL: @expression_in_phi(
; CHECK: [[FLAT:%.*]] = addrspacecast ptr addrspace(4) @table to ptr
; CHECK: switch
; CHECK: phi ptr [ [[FLAT]], %entry ], [ [[FLAT]], %entry ]
define ptr @expression_in_phi(i32 %x) {
entry:
  switch i32 %x, label %join [ i32 1, label %join ]
join:
  %p = phi ptr [ addrspacecast (ptr addrspace(4) @table to ptr), %entry ], [ addrspacecast (ptr addrspace(4) @table to ptr), %entry ]
  ret ptr %p
}
