; Each line of the functions here is printed as it is written.
; RUN: lanec opt %s -o %t && opt -disable-output %t
; RUN: diff <(grep -E '^(define| )' %s) <(grep -E '^(define| )' %t)

declare i32 @print(ptr, ...)
declare i32 @personality(...)
declare void @may_throw()

define internal fastcc signext i8 @arithmetic(i32 %a, <2 x float> %v, ptr byval({ i8, i32 }) align 4 %p) nounwind memory(argmem: read) {
entry:
  %sum = add nuw nsw i32 %a, -1
  %half = lshr exact i32 %sum, 1
  %both = or disjoint i32 %half, 4
  %wide = zext nneg i32 %both to i128
  %byte = trunc nuw i128 %wide to i8
  %scaled = fmul fast <2 x float> %v, <float 0.5, float undef>
  %negated = fneg nnan nsz <2 x float> %scaled
  %less = fcmp ult <2 x float> %negated, %v
  %least = select <2 x i1> %less, <2 x float> %v, <2 x float> %negated
  %three = shufflevector <2 x float> %least, <2 x float> undef, <3 x i32> <i32 1, i32 undef, i32 0>
  %set = insertelement <3 x float> %three, float 0x3FB99999A0000000, i8 %byte
  %frozen = freeze <3 x float> %set
  %bits = bitcast <3 x float> %frozen to i96
  %pair = insertvalue { i96, ptr } zeroinitializer, i96 %bits, 0
  %count = call i32 (ptr, ...) @print(ptr %p, { i96, ptr } %pair)
  ret i8 %byte
}

define void @memory(ptr %p, i32 %n) {
entry:
  %slots = alloca i64, i32 %n, align 16
  %a = load volatile i32, ptr %p, align 2, !nontemporal !{i32 1}
  %b = load atomic i32, ptr %p syncscope("workgroup") acquire, align 4
  %c = load i32, ptr %p, align 4, !invariant.load !{}, !amdgpu.noclobber !{}
  store atomic volatile i32 %a, ptr %slots seq_cst, align 4
  %old = atomicrmw uinc_wrap ptr %p, i32 %b syncscope("agent") monotonic, align 4
  fence syncscope("singlethread") acq_rel
  ret void
}

define i32 @control(i8 %x, i1 %c) {
entry:
  switch i8 %x, label %join [
    i8 -1, label %computed
    i8 2, label %join
  ]
computed:
  %to = select i1 %c, ptr blockaddress(@control, %join), ptr blockaddress(@control, %never)
  indirectbr ptr %to, [label %join, label %never]
join:
  %r = phi i32 [ 1, %entry ], [ 1, %entry ], [ 2, %computed ]
  ret i32 %r
never:
  unreachable
}

define void @landing() personality ptr @personality {
entry:
  invoke void @may_throw() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup catch ptr null filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %exception
done:
  ret void
}

define void @funclets() personality ptr @personality {
entry:
  invoke void @may_throw() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  call void @may_throw() [ "funclet"(token %catch) ]
  catchret from %catch to label %done
cleanup:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller
done:
  ret void
}
