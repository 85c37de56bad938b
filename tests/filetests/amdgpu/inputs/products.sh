#!/usr/bin/env bash
# products.sh COUNT [ATTRIBUTE] prints a kernel that loads the factors of COUNT products before it makes the first.
echo "define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(3) %tile) ${2:-} {"
echo '  %id = call i32 @llvm.amdgcn.workitem.id.x()'
echo '  %sum0 = load <8 x float>, ptr addrspace(1) %out'
for ((i = 0; i < $1; i++)); do
  echo "  %p$i = getelementptr [8 x <16 x half>], ptr addrspace(3) %tile, i32 %id, i32 $i"
  echo "  %a$i = load <16 x half>, ptr addrspace(3) %p$i"
done
for ((i = 0; i < $1; i++)); do
  echo "  %sum$((i + 1)) = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %a$i, <16 x half> %a$i, <8 x float> %sum$i)"
done
echo "  store <8 x float> %sum$1, ptr addrspace(1) %out"
echo '  ret void'
echo '}'
