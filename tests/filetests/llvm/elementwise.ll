; LLVM 24's atomic loads and stores of each element.
; RUN: lanec opt %s -o %t.ll && FileCheck %s < %t.ll

; CHECK-COUNT-2: load atomic i32, {{.*}} monotonic
; CHECK-COUNT-2: store atomic i32 {{.*}} monotonic
define void @copy(ptr %to, ptr %from) {
entry:
  %pair = load atomic elementwise <2 x i32>, ptr %from monotonic, align 8
  store atomic elementwise <2 x i32> %pair, ptr %to monotonic, align 8
  ret void
}
