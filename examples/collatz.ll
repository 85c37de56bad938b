; For each number from 1 up, the steps that Collatz's rule takes to reach 1. An OpenCL kernel.
;
;   lanec examples/collatz.ll -o collatz.spv

target triple = "spirv64"

define spir_kernel void @collatz(ptr addrspace(1) %steps) {
entry:
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %start = add i64 %i, 1
  br label %test

test:
  %n = phi i64 [ %start, %entry ], [ %next, %step ]
  %count = phi i32 [ 0, %entry ], [ %counted, %step ]
  %is_one = icmp eq i64 %n, 1
  br i1 %is_one, label %done, label %step

step:
  %is_odd = trunc i64 %n to i1
  %half = lshr i64 %n, 1
  %triple = mul i64 %n, 3
  %raised = add i64 %triple, 1
  %next = select i1 %is_odd, i64 %raised, i64 %half
  %counted = add i32 %count, 1
  br label %test

done:
  %address = getelementptr inbounds i32, ptr addrspace(1) %steps, i64 %i
  store i32 %count, ptr addrspace(1) %address
  ret void
}

declare spir_func i64 @_Z13get_global_idj(i32) nounwind willreturn memory(none)
