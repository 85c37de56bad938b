; RUN: lanec opt -passes=gvn -mtriple=amdgcn-amd-amdhsa --verify-machineinstrs %s | opt -S | FileCheck %s

declare void @use(...) nounwind willreturn memory(inaccessiblemem: write)
declare i32 @vote(i32) convergent nounwind willreturn memory(none)

; CHECK-LABEL: @commuted(
; CHECK-NEXT: %a = add i32 %x, %y
; CHECK-NEXT: %c = icmp slt i32 %x, %y
; CHECK-NEXT: @use(i32 %a, i32 %a, i1 %c, i1 %c)
define void @commuted(i32 %x, i32 %y) {
  %a = add nsw i32 %x, %y
  %b = add i32 %y, %x
  %c = icmp slt i32 %x, %y
  %d = icmp sgt i32 %y, %x
  call void (...) @use(i32 %a, i32 %b, i1 %c, i1 %d)
  ret void
}

; CHECK-LABEL: @siblings_and_conditions(
; CHECK: %a = mul
; CHECK-NEXT: br i1 %c
; CHECK: select i1 false, i32 1, i32 %a
define void @siblings_and_conditions(i1 %c, i32 %x) {
  %s = select i1 %c, i32 1, i32 2
  br i1 %c, label %yes, label %no
yes:
  %a = mul i32 %x, %x
  call void (...) @use(i32 %a, i32 %s)
  ret void
no:
  %b = mul i32 %x, %x
  %t = select i1 %c, i32 1, i32 %b
  call void (...) @use(i32 %t)
  ret void
}

declare void @may_exit() nounwind memory(none)

; CHECK-LABEL: @not_on_both_sides(
; CHECK-COUNT-2: udiv
define i32 @not_on_both_sides(i1 %c, i32 %x) {
  br i1 %c, label %yes, label %no
yes:
  %a = udiv i32 1, %x
  ret i32 %a
no:
  call void @may_exit()
  %b = udiv i32 1, %x
  ret i32 %b
}

; CHECK-LABEL: @load_across_a_loop(
; CHECK: %a = load
; CHECK-NOT: load
; CHECK: @use(i32 %a, i32 %a)
define void @load_across_a_loop(ptr addrspace(1) %p, ptr addrspace(1) noalias %q, ptr addrspace(3) %l, i1 %more) {
entry:
  %a = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %next = getelementptr i32, ptr addrspace(1) %p, i64 1
  store i32 0, ptr addrspace(1) %next
  store i32 0, ptr addrspace(1) %q
  store i32 0, ptr addrspace(3) %l
  br i1 %more, label %loop, label %done
done:
  %b = load i32, ptr addrspace(1) %p
  call void (...) @use(i32 %a, i32 %b)
  ret void
}

; CHECK-LABEL: @part_of_a_store(
; CHECK-NOT: load
; CHECK: extractelement <4 x float> %v, i32 2
define float @part_of_a_store(ptr %p, <4 x float> %v) {
  store <4 x float> %v, ptr %p
  %third = getelementptr float, ptr %p, i64 2
  %r = load float, ptr %third
  ret float %r
}

; CHECK-LABEL: @keeps_loads(
; CHECK: @use(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f)
define void @keeps_loads(ptr noalias %p, ptr %q, i64 %i, i1 %sometimes) {
  %a = load i32, ptr %p
  br i1 %sometimes, label %write, label %join
write:
  %somewhere = getelementptr i32, ptr %p, i64 %i
  store i32 0, ptr %somewhere
  br label %join
join:
  %b = load i32, ptr %p
  fence syncscope("workgroup") acquire
  %c = load i32, ptr %p
  %flag = load atomic i32, ptr %q acquire, align 4
  %d = load i32, ptr %p
  %e = load volatile i32, ptr %p
  %f = load volatile i32, ptr %p
  call void (...) @use(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f)
  ret void
}

; CHECK-LABEL: @written_later_in_the_loop(
; CHECK: %b = load
define void @written_later_in_the_loop(ptr %p, i1 %more) {
entry:
  store i32 0, ptr %p
  br label %loop
loop:
  %b = load i32, ptr %p
  %next = add i32 %b, 1
  store i32 %next, ptr %p
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @keeps_convergent_calls(
; CHECK: @use(i32 %a, i32 %b)
define void @keeps_convergent_calls(i1 %c) {
  %a = call i32 @vote(i32 1)
  br i1 %c, label %some, label %done
some:
  %b = call i32 @vote(i32 1)
  call void (...) @use(i32 %a, i32 %b)
  br label %done
done:
  ret void
}

@first = external addrspace(3) global [0 x i32]
@second = external addrspace(3) global [0 x i32]

; Both arrays are the kernel's dynamic local memory.
; CHECK-LABEL: @dynamic_local_memory(
; CHECK: load
define i32 @dynamic_local_memory() {
  store i32 1, ptr addrspace(3) @first
  store i32 2, ptr addrspace(3) @second
  %r = load i32, ptr addrspace(3) @first
  ret i32 %r
}
