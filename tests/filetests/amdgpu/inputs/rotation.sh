#!/usr/bin/env bash
# rotation.sh COUNT SEED [ATTRIBUTE] prints a kernel whose loop rotates COUNT values; lane 0's SEED is 0.
# rotation.sh COUNT sum prints what that lane computes in five iterations.
count=$1
if [ "$2" = sum ]; then
  for ((i = 0, sum = 0; i < count; i++)); do ((sum = (3 * sum + (i + 4) % count + 1) % 2 ** 32)); done
  echo "$sum"
  exit
fi
echo "define internal i32 @rotate(i32 %id, i32 %any) ${3:-} {"
echo 'entry:'
echo '  %n = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %any)'
for ((i = 0; i < count; i++)); do echo "  %first$i = add i32 $2, $((i + 1))"; done
echo '  br label %loop'
echo 'loop:'
echo '  %step = phi i32 [ 1, %entry ], [ %next, %loop ]'
for ((i = 0; i < count; i++)); do echo "  %x$i = phi i32 [ %first$i, %entry ], [ %x$(((i + 1) % count)), %loop ]"; done
echo '  %next = add i32 %step, 1'
echo '  %again = icmp ult i32 %step, %n'
echo '  br i1 %again, label %loop, label %exit'
echo 'exit:'
echo '  %sum0 = add i32 0, 0'
for ((i = 0; i < count; i++)); do echo "  %m$i = mul i32 %sum$i, 3"$'\n'"  %sum$((i + 1)) = add i32 %m$i, %x$i"; done
cat <<END
  ret i32 %sum$count
}
define amdgpu_kernel void @main(i32 %n, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %sum = call i32 @rotate(i32 %id, i32 %n)
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %slot
  ret void
}
END
