; Vectors of booleans and of odd integers are packed in memory and by bitcasts.

declare i32 @LANE_ID()

define KERNEL_CC void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %lane = call i32 @LANE_ID()
  %src = getelementptr i32, ptr addrspace(1) %in, i32 %lane
  %dst = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %lane
  %byte = load i8, ptr addrspace(1) %src
  %flags = bitcast i8 %byte to <8 x i1>
  %mirrored = shufflevector <8 x i1> %flags, <8 x i1> poison, <8 x i32> <i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  store <8 x i1> %mirrored, ptr addrspace(1) %dst
  %fives = load <16 x i5>, ptr addrspace(1) %src, align 4
  %halved = ashr <16 x i5> %fives, splat (i5 1)
  %dst1 = getelementptr i8, ptr addrspace(1) %dst, i32 1
  store <16 x i5> %halved, ptr addrspace(1) %dst1, align 1
  %long = load i40, ptr addrspace(1) %src, align 4
  %bytes = bitcast i40 %long to <5 x i8>
  %doubled = add <5 x i8> %bytes, %bytes
  %dst11 = getelementptr i8, ptr addrspace(1) %dst, i32 11
  store <5 x i8> %doubled, ptr addrspace(1) %dst11, align 1
  ret void
}
