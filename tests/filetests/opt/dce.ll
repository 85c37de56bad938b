; RUN: lanec opt -passes=dce,globaldce --verify-machineinstrs %s | opt -S | FileCheck %s --implicit-check-not=unused

@unused = internal global ptr @unused_function
; CHECK: @exported = global ptr @named_by_variable
@exported = global ptr @named_by_variable

define internal void @unused_function() {
  call void @unused_function()
  ret void
}

; CHECK: define internal void @named_by_variable
define internal void @named_by_variable() {
  ret void
}

declare i32 @unused_pure() nounwind willreturn memory(none)
declare i32 @may_hang() nounwind memory(none)

; CHECK-LABEL: @keeps_effects(
; CHECK: load volatile
; CHECK-NEXT: load atomic
; CHECK-NEXT: call i32 @may_hang
define void @keeps_effects(ptr %p, i1 %more) {
entry:
  br label %loop
loop:
  %unused.i = phi i32 [ 0, %entry ], [ %unused.next, %loop ]
  %unused.next = add i32 %unused.i, 1
  %unused.load = load i32, ptr %p
  %unused.call = call i32 @unused_pure()
  %a = load volatile i32, ptr %p
  %b = load atomic i32, ptr %p acquire, align 4
  %c = call i32 @may_hang()
  br i1 %more, label %loop, label %done
done:
  ret void
}
