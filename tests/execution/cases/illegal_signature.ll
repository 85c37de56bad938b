; A call that stays a call, with a wide integer, an odd vector and a struct of odd fields.

declare i32 @LANE_ID()

define internal { i24, bfloat, {} } @mix(i100 %wide, <5 x i7> %odd) noinline {
  %top = lshr i100 %wide, 70
  %low = trunc i100 %top to i24
  %last = extractelement <5 x i7> %odd, i32 4
  %extended = sext i7 %last to i24
  %sum = add i24 %low, %extended
  %float = sitofp i7 %last to bfloat
  %first = insertvalue { i24, bfloat, {} } zeroinitializer, i24 %sum, 0
  %both = insertvalue { i24, bfloat, {} } %first, bfloat %float, 1
  ret { i24, bfloat, {} } %both
}

define KERNEL_CC void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %lane = call i32 @LANE_ID()
  %src = getelementptr i32, ptr addrspace(1) %in, i32 %lane
  %dst = getelementptr [2 x i32], ptr addrspace(1) %out, i32 %lane
  %loaded = load i128, ptr addrspace(1) %src, align 4
  %wide = trunc i128 %loaded to i100
  %bits = trunc i128 %loaded to i35
  %odd = bitcast i35 %bits to <5 x i7>
  %result = call { i24, bfloat, {} } @mix(i100 %wide, <5 x i7> %odd)
  store { i24, bfloat, {} } %result, ptr addrspace(1) %dst, align 4
  ret void
}
