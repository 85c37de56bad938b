; Three mixes of instructions. Each kernel takes a buffer with one element for each work-item, and a trip count.

; Integer arithmetic and rotations, as in a hash function.
define amdgpu_kernel void @hash(ptr addrspace(1) %data, i32 %trips) {
entry:
  %at = call ptr addrspace(1) @element(ptr addrspace(1) %data)
  %seed = load i32, ptr addrspace(1) %at
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = phi i32 [ %seed, %entry ], [ %b, %loop ]
  %b = phi i32 [ 1, %entry ], [ %mixed, %loop ]
  %left = call i32 @llvm.fshl.i32(i32 %b, i32 %b, i32 7)
  %right = call i32 @llvm.fshl.i32(i32 %b, i32 %b, i32 19)
  %spread = xor i32 %left, %right
  %sum = add i32 %spread, %a
  %product = mul i32 %sum, -1640531535
  %high = lshr i32 %product, 15
  %folded = xor i32 %product, %high
  %least = call i32 @llvm.umin.i32(i32 %folded, i32 %sum)
  %mixed = add i32 %least, %i
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %trips
  br i1 %more, label %loop, label %done
done:
  store i32 %mixed, ptr addrspace(1) %at
  ret void
}

; Float arithmetic with a division and a divergent branch.
define amdgpu_kernel void @orbit(ptr addrspace(1) %data, i32 %trips) {
entry:
  %at = call ptr addrspace(1) @element(ptr addrspace(1) %data)
  %seed = load i32, ptr addrspace(1) %at
  %start = uitofp i32 %seed to float
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %x = phi float [ %start, %entry ], [ %kept, %latch ]
  %square = call float @llvm.fma.f32(float %x, float %x, float 0.75)
  %far = fcmp ogt float %square, 40.0
  br i1 %far, label %shrink, label %latch
shrink:
  %divisor = fadd float %square, %start
  %quotient = fdiv float %x, %divisor
  br label %latch
latch:
  %kept = phi float [ %square, %loop ], [ %quotient, %shrink ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %trips
  br i1 %more, label %loop, label %done
done:
  store float %kept, ptr addrspace(1) %at
  ret void
}

@tile = addrspace(3) global [256 x i32] poison

; Global memory and LDS, with barriers.
define amdgpu_kernel void @exchange(ptr addrspace(1) %data, i32 %trips) {
entry:
  %at = call ptr addrspace(1) @element(ptr addrspace(1) %data)
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %item
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = load volatile i32, ptr addrspace(1) %at
  store i32 %value, ptr addrspace(3) %mine
  call void @barrier()
  %shifted = add i32 %item, %i
  %other = and i32 %shifted, 255
  %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %other
  %received = load i32, ptr addrspace(3) %theirs
  %sum = add i32 %received, %value
  store i32 %sum, ptr addrspace(1) %at
  call void @barrier()
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %trips
  br i1 %more, label %loop, label %done
done:
  ret void
}

define internal ptr addrspace(1) @element(ptr addrspace(1) %data) alwaysinline {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %first = shl i32 %group, 8
  %index = add i32 %first, %item
  %at = getelementptr i32, ptr addrspace(1) %data, i32 %index
  ret ptr addrspace(1) %at
}

define internal void @barrier() alwaysinline convergent {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}
