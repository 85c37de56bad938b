; RUN: lanec opt -passes=sink --verify-machineinstrs %s | opt -S | FileCheck %s

; CHECK-LABEL: @sinks(
; CHECK: {{^}}rare:
; CHECK-NEXT: %wide = zext
; CHECK-NEXT: %scaled = shl
define void @sinks(ptr %p, i1 %c) {
  %x = load i32, ptr %p
  %wide = zext i32 %x to i64
  %scaled = shl i64 %wide, 3
  br i1 %c, label %rare, label %done
rare:
  store i64 %scaled, ptr %p
  br label %done
done:
  ret void
}

; A sum frees a register, a load may be overwritten, and a loop would repeat the work.
; CHECK-LABEL: @stays(
; CHECK: %sum = add
; CHECK-NEXT: %early = load
; CHECK-NEXT: %invariant = xor
; CHECK-NEXT: br label %loop
define void @stays(ptr %p, ptr %q, i1 %c) {
  %x = load i32, ptr %p
  %y = load i32, ptr %q
  %sum = add i32 %x, %y
  %early = load i32, ptr %p
  %invariant = xor i32 %x, 1
  br label %loop
loop:
  store i32 %invariant, ptr %p
  br i1 %c, label %loop, label %done
done:
  store i32 %sum, ptr %p
  store i32 %early, ptr %q
  ret void
}
