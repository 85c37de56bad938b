; y = a * x + y for an AMD GPU, in work-groups of 64.
;
;   lanec examples/saxpy.ll -mcpu=gfx1100 -o saxpy.hsaco
;   lanec run examples/saxpy.ll --grid 64 2.5 iota:f32:8 fill:f32:8:1 8

define amdgpu_kernel void @saxpy(float %a, ptr addrspace(1) noalias %x, ptr addrspace(1) noalias %y, i32 %length)
    !reqd_work_group_size !0 {
entry:
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %first = mul i32 %group, 64
  %i = add i32 %first, %item
  %is_inside = icmp ult i32 %i, %length
  br i1 %is_inside, label %update, label %done

update:
  %index = zext i32 %i to i64
  %x_address = getelementptr inbounds float, ptr addrspace(1) %x, i64 %index
  %y_address = getelementptr inbounds float, ptr addrspace(1) %y, i64 %index
  %x_value = load float, ptr addrspace(1) %x_address
  %y_value = load float, ptr addrspace(1) %y_address
  %sum = call float @llvm.fmuladd.f32(float %a, float %x_value, float %y_value)
  store float %sum, ptr addrspace(1) %y_address
  br label %done

done:
  ret void
}

!0 = !{i32 64, i32 1, i32 1}
