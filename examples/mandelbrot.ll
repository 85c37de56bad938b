; For points along a row of the complex plane, the rounds after which z = z * z + c escapes.
; Lanes leave its loop at different times, which makes it one to look at.
;
;   lanec inspect examples/mandelbrot.ll -mcpu=gfx1100 --explain

define amdgpu_kernel void @mandelbrot(ptr addrspace(1) %out, float %row, i32 %limit) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %column = uitofp i32 %id to float
  %real = call float @llvm.fma.f32(float %column, float 0.078125, float -2.0)
  br label %test

test:
  %round = phi i32 [ 0, %entry ], [ %next, %step ]
  %x = phi float [ %real, %entry ], [ %new.x, %step ]
  %y = phi float [ %row, %entry ], [ %new.y, %step ]
  %xx = fmul float %x, %x
  %yy = fmul float %y, %y
  %norm = fadd float %xx, %yy
  %escapes = fcmp ogt float %norm, 4.0
  br i1 %escapes, label %outside, label %step

step:
  %square = fsub float %xx, %yy
  %new.x = fadd float %square, %real
  %twice = fadd float %x, %x
  %new.y = call float @llvm.fma.f32(float %twice, float %y, float %row)
  %next = add i32 %round, 1
  %gives.up = icmp uge i32 %next, %limit
  br i1 %gives.up, label %done, label %test

outside:
  %before = load i32, ptr addrspace(1) %slot
  %sum = add i32 %before, %round
  store i32 %sum, ptr addrspace(1) %slot
  br label %done

done:
  ret void
}
