; Initializers with offsets from null, differences of addresses and bitcasts.
; https://github.com/llvm/llvm-project/issues/96614

@data.subint = internal addrspace(1) constant [8 x i32] [i32 11, i32 22, i32 33, i32 44, i32 55, i32 66, i32 77, i32 88], align 4
@si = internal addrspace(1) constant [2 x i64] [i64 sub (i64 ptrtoint (ptr addrspace(1) getelementptr inbounds (i8, ptr addrspace(1) @data.subint, i64 12) to i64), i64 4), i64 ptrtoint (ptr addrspace(1) @data.subint to i64)]
@data.tagged = internal addrspace(1) constant [8 x i32] [i32 11, i32 22, i32 33, i32 44, i32 55, i32 66, i32 77, i32 88], align 4
@tg = internal addrspace(1) constant [2 x ptr addrspace(1)] [ptr addrspace(1) inttoptr (i64 add (i64 ptrtoint (ptr addrspace(1) @data.tagged to i64), i64 8) to ptr addrspace(1)), ptr addrspace(1) @data.tagged]
@data.diff = internal addrspace(1) constant [8 x i32] [i32 11, i32 22, i32 33, i32 44, i32 55, i32 66, i32 77, i32 88], align 4
@df = internal addrspace(1) constant [2 x i64] [i64 sub (i64 ptrtoint (ptr addrspace(1) getelementptr inbounds (i8, ptr addrspace(1) @data.diff, i64 20) to i64), i64 ptrtoint (ptr addrspace(1) @data.diff to i64)), i64 1]
@data.sizeof = internal addrspace(1) constant [8 x i32] [i32 11, i32 22, i32 33, i32 44, i32 55, i32 66, i32 77, i32 88], align 4
@so = internal addrspace(1) constant [2 x i64] [i64 ptrtoint (ptr addrspace(1) getelementptr ({ i8, i32 }, ptr addrspace(1) null, i32 1) to i64), i64 ptrtoint (ptr addrspace(1) getelementptr ({ i8, i32 }, ptr addrspace(1) null, i32 0, i32 1) to i64)]
@data.gepnull = internal addrspace(1) constant [8 x i32] [i32 11, i32 22, i32 33, i32 44, i32 55, i32 66, i32 77, i32 88], align 4
@gn = internal addrspace(1) constant [2 x ptr addrspace(1)] [ptr addrspace(1) getelementptr (i8, ptr addrspace(1) null, i64 8), ptr addrspace(1) null]
@data.bitcast = internal addrspace(1) constant [8 x i32] [i32 11, i32 22, i32 33, i32 44, i32 55, i32 66, i32 77, i32 88], align 4
@bc = internal addrspace(1) constant [2 x i32] [i32 bitcast (<2 x i16> <i16 1, i16 2> to i32), i32 bitcast (float 1.0 to i32)]

declare i32 @LANE_ID()

define KERNEL_CC void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %lane = call i32 @LANE_ID()
  %dst = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %lane
  ; subint
  %p0.t1 = and i32 %lane, 1
  %p0.t2 = getelementptr inbounds i64, ptr addrspace(1) @si, i32 %p0.t1
  %p0.t3 = load i64, ptr addrspace(1) %p0.t2
  %p0.t4 = inttoptr i64 %p0.t3 to ptr addrspace(1)
  %p0.t5 = load i32, ptr addrspace(1) %p0.t4
  ; tagged
  %p1.t1 = and i32 %lane, 1
  %p1.t2 = getelementptr inbounds ptr addrspace(1), ptr addrspace(1) @tg, i32 %p1.t1
  %p1.t3 = load ptr addrspace(1), ptr addrspace(1) %p1.t2
  %p1.t4 = load i32, ptr addrspace(1) %p1.t3
  ; diff
  %p2.t1 = and i32 %lane, 1
  %p2.t2 = getelementptr inbounds i64, ptr addrspace(1) @df, i32 %p2.t1
  %p2.t3 = load i64, ptr addrspace(1) %p2.t2
  %p2.t4 = trunc i64 %p2.t3 to i32
  %p2.t5 = mul i32 %p2.t4, 1000003
  %p2.t6 = lshr i64 %p2.t3, 32
  %p2.t7 = trunc i64 %p2.t6 to i32
  %p2.t8 = add i32 %p2.t5, %p2.t7
  ; sizeof
  %p3.t1 = and i32 %lane, 1
  %p3.t2 = getelementptr inbounds i64, ptr addrspace(1) @so, i32 %p3.t1
  %p3.t3 = load i64, ptr addrspace(1) %p3.t2
  %p3.t4 = trunc i64 %p3.t3 to i32
  %p3.t5 = mul i32 %p3.t4, 1000003
  %p3.t6 = lshr i64 %p3.t3, 32
  %p3.t7 = trunc i64 %p3.t6 to i32
  %p3.t8 = add i32 %p3.t5, %p3.t7
  ; gepnull
  %p4.t1 = and i32 %lane, 1
  %p4.t2 = getelementptr inbounds ptr addrspace(1), ptr addrspace(1) @gn, i32 %p4.t1
  %p4.t3 = load ptr addrspace(1), ptr addrspace(1) %p4.t2
  %p4.t4 = ptrtoint ptr addrspace(1) %p4.t3 to i64
  %p4.t5 = trunc i64 %p4.t4 to i32
  %p4.t6 = mul i32 %p4.t5, 1000003
  %p4.t7 = lshr i64 %p4.t4, 32
  %p4.t8 = trunc i64 %p4.t7 to i32
  %p4.t9 = add i32 %p4.t6, %p4.t8
  %p4.t10 = mul i32 %p0.t5, 16777619
  %p4.t11 = add i32 %p4.t10, %p4.t9
  ; bitcast
  %p5.t1 = and i32 %lane, 1
  %p5.t2 = getelementptr inbounds i32, ptr addrspace(1) @bc, i32 %p5.t1
  %p5.t3 = load i32, ptr addrspace(1) %p5.t2
  %p5.t4 = mul i32 %p1.t4, 16777619
  %p5.t5 = add i32 %p5.t4, %p5.t3
  %dst0 = getelementptr inbounds i32, ptr addrspace(1) %dst, i32 0
  store i32 %p4.t11, ptr addrspace(1) %dst0, align 4
  %dst1 = getelementptr inbounds i32, ptr addrspace(1) %dst, i32 64
  store i32 %p5.t5, ptr addrspace(1) %dst1, align 4
  %dst2 = getelementptr inbounds i32, ptr addrspace(1) %dst, i32 128
  store i32 %p2.t8, ptr addrspace(1) %dst2, align 4
  %dst3 = getelementptr inbounds i32, ptr addrspace(1) %dst, i32 192
  store i32 %p3.t8, ptr addrspace(1) %dst3, align 4
  ret void
}
