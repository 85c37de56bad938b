"""Prints a kernel that reaches a chain of calls, or a tree of a given depth."""

import sys

print('target triple = "spirv-unknown-vulkan1.3-compute"')
if sys.argv[1] == "chain":
    print("define internal void @f0(ptr addrspace(1) %p) { ret void }")
    for n in range(2000):
        print(f"""define internal void @f{n + 1}(ptr addrspace(1) %p) {{
          %old = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
          call void @f{n}(ptr addrspace(1) %p)
          ret void }}""")
    print("define spir_kernel void @k(ptr addrspace(1) %p) { call void @f2000(ptr addrspace(1) %p) ret void }")
else:
    depth = int(sys.argv[2]) if sys.argv[2:] else 24
    print("""define internal i32 @f0(i32 %x) {
      %square = mul i32 %x, %x
      %mixed = xor i32 %square, 5
      %low = and i32 %mixed, 2147483647
      ret i32 %low }""")
    for n in range(depth):
        print(f"""define internal i32 @f{n + 1}(i32 %x) {{
          %y = call i32 @f{n}(i32 %x)
          %z = call i32 @f{n}(i32 %y)
          ret i32 %z }}""")
    print(f"""define spir_kernel void @k(ptr addrspace(1) %p) {{
      %x = load i32, ptr addrspace(1) %p
      %y = call i32 @f{depth}(i32 %x)
      store i32 %y, ptr addrspace(1) %p
      ret void }}""")
