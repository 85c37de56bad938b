; Reverse, extract, insert and interleave on vectors of fixed length.
; https://github.com/llvm/llvm-project/issues/139317

@edge.r.i32 = internal addrspace(1) constant [64 x i32] [i32 1378358860, i32 62181, i32 58187, i32 2370336190, i32 3281152341, i32 229, i32 3676159551, i32 63794, i32 22533, i32 59, i32 1689655075, i32 42284, i32 853508287, i32 10792, i32 78, i32 4430, i32 3642534195, i32 928407875, i32 87455251, i32 25961, i32 32315, i32 185, i32 1417791123, i32 98, i32 4216196210, i32 38179, i32 11058, i32 15205, i32 55594, i32 18, i32 151, i32 3579792560, i32 2296176080, i32 120, i32 161, i32 4127689376, i32 804341689, i32 213, i32 37263, i32 2654790164, i32 1600812392, i32 57117, i32 1116558113, i32 172464220, i32 60, i32 4218325023, i32 35916, i32 31593, i32 285244395, i32 26, i32 1352594795, i32 46, i32 57845, i32 33808, i32 2905960910, i32 202, i32 235, i32 1726342493, i32 24, i32 3630379349, i32 237, i32 2475323225, i32 141, i32 3402860310], align 4
@edge.s.i32 = internal addrspace(1) constant [64 x i32] [i32 59491, i32 99, i32 7598, i32 9, i32 1485127316, i32 50, i32 2026916029, i32 212, i32 261693991, i32 166, i32 30995, i32 727798038, i32 1681080058, i32 1336124996, i32 4073956859, i32 2185104084, i32 48242, i32 47831, i32 235, i32 1593881528, i32 1391335424, i32 2431370166, i32 26911, i32 3395152950, i32 1278058336, i32 3422414971, i32 147, i32 29965, i32 31177, i32 3626261092, i32 10544, i32 3866867448, i32 2840735352, i32 1191886181, i32 247, i32 94, i32 2180800047, i32 234, i32 54290, i32 139, i32 136, i32 18729, i32 2599000093, i32 125, i32 47874, i32 40, i32 99, i32 3042380241, i32 59241, i32 40917, i32 2162613371, i32 166, i32 762865077, i32 246, i32 10283, i32 13016, i32 17250, i32 123, i32 1294753378, i32 1942156089, i32 224, i32 732168545, i32 188241918, i32 4286291454], align 4

declare i32 @LANE_ID()
declare <4 x i32> @llvm.vector.reverse.v4i32(<4 x i32>)
declare <2 x i32> @llvm.vector.extract.v2i32.v4i32(<4 x i32>, i64)
declare <4 x i32> @llvm.vector.insert.v4i32.v2i32(<4 x i32>, <2 x i32>, i64)
declare <8 x i32> @llvm.vector.interleave2.v8i32(<4 x i32>, <4 x i32>)

define KERNEL_CC void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %lane = call i32 @LANE_ID()
  %dst = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %lane
  ; reverse
  %p0.t1 = getelementptr inbounds i32, ptr addrspace(1) @edge.r.i32, i32 %lane
  %p0.t2 = load i32, ptr addrspace(1) %p0.t1, align 4
  %p0.t3 = insertelement <4 x i32> poison, i32 %p0.t2, i32 0
  %p0.t4 = add i32 %lane, 11
  %p0.t5 = and i32 %p0.t4, 63
  %p0.t6 = getelementptr inbounds i32, ptr addrspace(1) @edge.r.i32, i32 %p0.t5
  %p0.t7 = load i32, ptr addrspace(1) %p0.t6, align 4
  %p0.t8 = insertelement <4 x i32> %p0.t3, i32 %p0.t7, i32 1
  %p0.t9 = add i32 %lane, 22
  %p0.t10 = and i32 %p0.t9, 63
  %p0.t11 = getelementptr inbounds i32, ptr addrspace(1) @edge.r.i32, i32 %p0.t10
  %p0.t12 = load i32, ptr addrspace(1) %p0.t11, align 4
  %p0.t13 = insertelement <4 x i32> %p0.t8, i32 %p0.t12, i32 2
  %p0.t14 = add i32 %lane, 33
  %p0.t15 = and i32 %p0.t14, 63
  %p0.t16 = getelementptr inbounds i32, ptr addrspace(1) @edge.r.i32, i32 %p0.t15
  %p0.t17 = load i32, ptr addrspace(1) %p0.t16, align 4
  %p0.t18 = insertelement <4 x i32> %p0.t13, i32 %p0.t17, i32 3
  %p0.t19 = call <4 x i32> @llvm.vector.reverse.v4i32(<4 x i32> %p0.t18)
  %p0.t20 = extractelement <4 x i32> %p0.t19, i32 0
  %p0.t21 = add i32 0, %p0.t20
  %p0.t22 = mul i32 %p0.t21, 1000003
  %p0.t23 = extractelement <4 x i32> %p0.t19, i32 1
  %p0.t24 = add i32 %p0.t22, %p0.t23
  %p0.t25 = mul i32 %p0.t24, 1000003
  %p0.t26 = extractelement <4 x i32> %p0.t19, i32 2
  %p0.t27 = add i32 %p0.t25, %p0.t26
  %p0.t28 = mul i32 %p0.t27, 1000003
  %p0.t29 = extractelement <4 x i32> %p0.t19, i32 3
  %p0.t30 = add i32 %p0.t28, %p0.t29
  ; vextract
  %p1.t1 = getelementptr inbounds i32, ptr addrspace(1) @edge.r.i32, i32 %lane
  %p1.t2 = load i32, ptr addrspace(1) %p1.t1, align 4
  %p1.t3 = insertelement <4 x i32> poison, i32 %p1.t2, i32 0
  %p1.t4 = add i32 %lane, 11
  %p1.t5 = and i32 %p1.t4, 63
  %p1.t6 = getelementptr inbounds i32, ptr addrspace(1) @edge.r.i32, i32 %p1.t5
  %p1.t7 = load i32, ptr addrspace(1) %p1.t6, align 4
  %p1.t8 = insertelement <4 x i32> %p1.t3, i32 %p1.t7, i32 1
  %p1.t9 = add i32 %lane, 22
  %p1.t10 = and i32 %p1.t9, 63
  %p1.t11 = getelementptr inbounds i32, ptr addrspace(1) @edge.r.i32, i32 %p1.t10
  %p1.t12 = load i32, ptr addrspace(1) %p1.t11, align 4
  %p1.t13 = insertelement <4 x i32> %p1.t8, i32 %p1.t12, i32 2
  %p1.t14 = add i32 %lane, 33
  %p1.t15 = and i32 %p1.t14, 63
  %p1.t16 = getelementptr inbounds i32, ptr addrspace(1) @edge.r.i32, i32 %p1.t15
  %p1.t17 = load i32, ptr addrspace(1) %p1.t16, align 4
  %p1.t18 = insertelement <4 x i32> %p1.t13, i32 %p1.t17, i32 3
  %p1.t19 = call <2 x i32> @llvm.vector.extract.v2i32.v4i32(<4 x i32> %p1.t18, i64 2)
  %p1.t20 = extractelement <2 x i32> %p1.t19, i32 0
  %p1.t21 = add i32 0, %p1.t20
  %p1.t22 = mul i32 %p1.t21, 1000003
  %p1.t23 = extractelement <2 x i32> %p1.t19, i32 1
  %p1.t24 = add i32 %p1.t22, %p1.t23
  ; vinsert
  %p2.t1 = getelementptr inbounds i32, ptr addrspace(1) @edge.r.i32, i32 %lane
  %p2.t2 = load i32, ptr addrspace(1) %p2.t1, align 4
  %p2.t3 = insertelement <4 x i32> poison, i32 %p2.t2, i32 0
  %p2.t4 = add i32 %lane, 11
  %p2.t5 = and i32 %p2.t4, 63
  %p2.t6 = getelementptr inbounds i32, ptr addrspace(1) @edge.r.i32, i32 %p2.t5
  %p2.t7 = load i32, ptr addrspace(1) %p2.t6, align 4
  %p2.t8 = insertelement <4 x i32> %p2.t3, i32 %p2.t7, i32 1
  %p2.t9 = add i32 %lane, 22
  %p2.t10 = and i32 %p2.t9, 63
  %p2.t11 = getelementptr inbounds i32, ptr addrspace(1) @edge.r.i32, i32 %p2.t10
  %p2.t12 = load i32, ptr addrspace(1) %p2.t11, align 4
  %p2.t13 = insertelement <4 x i32> %p2.t8, i32 %p2.t12, i32 2
  %p2.t14 = add i32 %lane, 33
  %p2.t15 = and i32 %p2.t14, 63
  %p2.t16 = getelementptr inbounds i32, ptr addrspace(1) @edge.r.i32, i32 %p2.t15
  %p2.t17 = load i32, ptr addrspace(1) %p2.t16, align 4
  %p2.t18 = insertelement <4 x i32> %p2.t13, i32 %p2.t17, i32 3
  %p2.t19 = call <4 x i32> @llvm.vector.insert.v4i32.v2i32(<4 x i32> %p2.t18, <2 x i32> <i32 1, i32 2>, i64 2)
  %p2.t20 = extractelement <4 x i32> %p2.t19, i32 0
  %p2.t21 = add i32 0, %p2.t20
  %p2.t22 = mul i32 %p2.t21, 1000003
  %p2.t23 = extractelement <4 x i32> %p2.t19, i32 1
  %p2.t24 = add i32 %p2.t22, %p2.t23
  %p2.t25 = mul i32 %p2.t24, 1000003
  %p2.t26 = extractelement <4 x i32> %p2.t19, i32 2
  %p2.t27 = add i32 %p2.t25, %p2.t26
  %p2.t28 = mul i32 %p2.t27, 1000003
  %p2.t29 = extractelement <4 x i32> %p2.t19, i32 3
  %p2.t30 = add i32 %p2.t28, %p2.t29
  ; interleave
  %p3.t1 = getelementptr inbounds i32, ptr addrspace(1) @edge.r.i32, i32 %lane
  %p3.t2 = load i32, ptr addrspace(1) %p3.t1, align 4
  %p3.t3 = insertelement <4 x i32> poison, i32 %p3.t2, i32 0
  %p3.t4 = add i32 %lane, 11
  %p3.t5 = and i32 %p3.t4, 63
  %p3.t6 = getelementptr inbounds i32, ptr addrspace(1) @edge.r.i32, i32 %p3.t5
  %p3.t7 = load i32, ptr addrspace(1) %p3.t6, align 4
  %p3.t8 = insertelement <4 x i32> %p3.t3, i32 %p3.t7, i32 1
  %p3.t9 = add i32 %lane, 22
  %p3.t10 = and i32 %p3.t9, 63
  %p3.t11 = getelementptr inbounds i32, ptr addrspace(1) @edge.r.i32, i32 %p3.t10
  %p3.t12 = load i32, ptr addrspace(1) %p3.t11, align 4
  %p3.t13 = insertelement <4 x i32> %p3.t8, i32 %p3.t12, i32 2
  %p3.t14 = add i32 %lane, 33
  %p3.t15 = and i32 %p3.t14, 63
  %p3.t16 = getelementptr inbounds i32, ptr addrspace(1) @edge.r.i32, i32 %p3.t15
  %p3.t17 = load i32, ptr addrspace(1) %p3.t16, align 4
  %p3.t18 = insertelement <4 x i32> %p3.t13, i32 %p3.t17, i32 3
  %p3.t19 = getelementptr inbounds i32, ptr addrspace(1) @edge.s.i32, i32 %lane
  %p3.t20 = load i32, ptr addrspace(1) %p3.t19, align 4
  %p3.t21 = insertelement <4 x i32> poison, i32 %p3.t20, i32 0
  %p3.t22 = add i32 %lane, 11
  %p3.t23 = and i32 %p3.t22, 63
  %p3.t24 = getelementptr inbounds i32, ptr addrspace(1) @edge.s.i32, i32 %p3.t23
  %p3.t25 = load i32, ptr addrspace(1) %p3.t24, align 4
  %p3.t26 = insertelement <4 x i32> %p3.t21, i32 %p3.t25, i32 1
  %p3.t27 = add i32 %lane, 22
  %p3.t28 = and i32 %p3.t27, 63
  %p3.t29 = getelementptr inbounds i32, ptr addrspace(1) @edge.s.i32, i32 %p3.t28
  %p3.t30 = load i32, ptr addrspace(1) %p3.t29, align 4
  %p3.t31 = insertelement <4 x i32> %p3.t26, i32 %p3.t30, i32 2
  %p3.t32 = add i32 %lane, 33
  %p3.t33 = and i32 %p3.t32, 63
  %p3.t34 = getelementptr inbounds i32, ptr addrspace(1) @edge.s.i32, i32 %p3.t33
  %p3.t35 = load i32, ptr addrspace(1) %p3.t34, align 4
  %p3.t36 = insertelement <4 x i32> %p3.t31, i32 %p3.t35, i32 3
  %p3.t37 = call <8 x i32> @llvm.vector.interleave2.v8i32(<4 x i32> %p3.t18, <4 x i32> %p3.t36)
  %p3.t38 = extractelement <8 x i32> %p3.t37, i32 0
  %p3.t39 = add i32 0, %p3.t38
  %p3.t40 = mul i32 %p3.t39, 1000003
  %p3.t41 = extractelement <8 x i32> %p3.t37, i32 1
  %p3.t42 = add i32 %p3.t40, %p3.t41
  %p3.t43 = mul i32 %p3.t42, 1000003
  %p3.t44 = extractelement <8 x i32> %p3.t37, i32 2
  %p3.t45 = add i32 %p3.t43, %p3.t44
  %p3.t46 = mul i32 %p3.t45, 1000003
  %p3.t47 = extractelement <8 x i32> %p3.t37, i32 3
  %p3.t48 = add i32 %p3.t46, %p3.t47
  %p3.t49 = mul i32 %p3.t48, 1000003
  %p3.t50 = extractelement <8 x i32> %p3.t37, i32 4
  %p3.t51 = add i32 %p3.t49, %p3.t50
  %p3.t52 = mul i32 %p3.t51, 1000003
  %p3.t53 = extractelement <8 x i32> %p3.t37, i32 5
  %p3.t54 = add i32 %p3.t52, %p3.t53
  %p3.t55 = mul i32 %p3.t54, 1000003
  %p3.t56 = extractelement <8 x i32> %p3.t37, i32 6
  %p3.t57 = add i32 %p3.t55, %p3.t56
  %p3.t58 = mul i32 %p3.t57, 1000003
  %p3.t59 = extractelement <8 x i32> %p3.t37, i32 7
  %p3.t60 = add i32 %p3.t58, %p3.t59
  %dst0 = getelementptr inbounds i32, ptr addrspace(1) %dst, i32 0
  store i32 %p0.t30, ptr addrspace(1) %dst0, align 4
  %dst1 = getelementptr inbounds i32, ptr addrspace(1) %dst, i32 64
  store i32 %p1.t24, ptr addrspace(1) %dst1, align 4
  %dst2 = getelementptr inbounds i32, ptr addrspace(1) %dst, i32 128
  store i32 %p2.t30, ptr addrspace(1) %dst2, align 4
  %dst3 = getelementptr inbounds i32, ptr addrspace(1) %dst, i32 192
  store i32 %p3.t60, ptr addrspace(1) %dst3, align 4
  ret void
}
