; Each lane of a masked access gets its own branch, also in a block that phis name.
; RUN: lanec opt %s | opt -S | FileCheck %s
; RUN: llvm-as %s -o %t.bc && lanec opt %t.bc | opt -S | FileCheck %s
; RUN: sed 's/i16/i4/g' %s | not lanec opt 2>&1 | FileCheck %s --check-prefix=PACKED
; PACKED: an access to single lanes of a `<2 x i4>`, which share bytes, is not supported

; CHECK: phi <2 x i16> [ zeroinitializer, %entry ], [ %next, %[[LAST:.*]] ]
; CHECK: br i1
; CHECK: load i16, ptr %p, align 8
; CHECK: br i1
; CHECK: load i16, {{.*}}, align 2
; CHECK: [[LAST]]:
define <2 x i16> @f(ptr %p, <2 x i1> %mask, i1 %again) {
entry:
  br label %loop
loop:
  %last = phi <2 x i16> [ zeroinitializer, %entry ], [ %next, %loop ]
  %next = call <2 x i16> @llvm.masked.load.v2i16.p0(ptr align 8 %p, <2 x i1> %mask, <2 x i16> %last)
  br i1 %again, label %loop, label %end
end:
  ret <2 x i16> %next
}
