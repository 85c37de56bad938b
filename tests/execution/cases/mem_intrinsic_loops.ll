; Memory intrinsics too long to stand in line: with a tail, unaligned, and overlapping either way.

declare i32 @LANE_ID()

define KERNEL_CC void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %lane = call i32 @LANE_ID()
  %buffer = alloca [700 x i8], align 16, addrspace(PRIVATE_AS)
  %fill = trunc i32 %lane to i8
  call void @llvm.memset.pPRIVATE_AS.i64(ptr addrspace(PRIVATE_AS) align 16 %buffer, i8 %fill, i64 700, i1 false)
  %source = getelementptr i8, ptr addrspace(1) %in, i32 %lane
  %odd = getelementptr i8, ptr addrspace(PRIVATE_AS) %buffer, i32 3
  call void @llvm.memcpy.pPRIVATE_AS.p1.i64(ptr addrspace(PRIVATE_AS) %odd, ptr addrspace(1) %source, i64 611, i1 false)
  %step = and i32 %lane, 24
  %from = getelementptr i8, ptr addrspace(PRIVATE_AS) %buffer, i32 %step
  %to = getelementptr i8, ptr addrspace(PRIVATE_AS) %buffer, i32 8
  call void @llvm.memmove.pPRIVATE_AS.pPRIVATE_AS.i32(ptr addrspace(PRIVATE_AS) align 8 %to, ptr addrspace(PRIVATE_AS) align 8 %from, i32 604, i1 false)
  br label %sum

sum:
  %at = phi i32 [ 0, %entry ], [ %next, %sum ]
  %hash = phi i32 [ 0, %entry ], [ %mixed, %sum ]
  %address = getelementptr i32, ptr addrspace(PRIVATE_AS) %buffer, i32 %at
  %word = load i32, ptr addrspace(PRIVATE_AS) %address
  %spread = mul i32 %hash, 31
  %mixed = add i32 %spread, %word
  %next = add i32 %at, 1
  %done = icmp eq i32 %next, 175
  br i1 %done, label %end, label %sum

end:
  %dst = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %mixed, ptr addrspace(1) %dst
  ret void
}
