; The Vulkan ABI as `--reflect` describes it, and a switch that stays one.

; RUN: lanec -O0 -mtriple=spirv-unknown-vulkan1.3-compute %s -o %t.spv --reflect %t.json
; RUN: spirv-val --target-env vulkan1.3 %t.spv
; RUN: tr -d ' \n' < %t.json | FileCheck %s
; CHECK: "version":1,"vulkan_version":"1.3","extensions":[],"features":[{{[^]]*}}"bufferDeviceAddress"
; CHECK: "module_data":{"size":8,"alignment":8,"bytes":"0a00000014000000","relocations":[]}
; CHECK: "name":"small","required_workgroup_size":null,"push_constant_size":24,"module_data_offset":16,"module_data_binding":null,"argument_buffer":null
; CHECK-SAME: "kind":"value","offset":0,"size":1}
; CHECK-SAME: "kind":"local","size_spec_id":1008}
; CHECK-SAME: "kind":"buffer","offset":8}
; CHECK: "name":"large",{{.*}}"push_constant_size":8,"module_data_offset":null,{{.*}}"argument_buffer":{"address_offset":0,"binding":null,"size":136}

; RUN: spirv-dis --raw-id %t.spv | FileCheck %s --check-prefix=SWITCH
; SWITCH: OpSelectionMerge
; SWITCH-NEXT: OpSwitch %[[#]] %[[#]] 1 [[LOW:%[0-9]+]] 2 [[LOW]] 9 %[[#]]

; RUN: lanec run %t.spv --kernel small --grid 1 i8:2 local:4 zeros:i32:1 | FileCheck %s --check-prefix=TWO
; TWO: {{ }}20
; RUN: lanec run %t.spv --kernel small --grid 1 i8:9 local:4 zeros:i32:1 | FileCheck %s --check-prefix=NINE
; NINE: {{ }}-9
; RUN: lanec run %t.spv --kernel large --grid 1 i64:0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,77 zeros:i64:1 | FileCheck %s --check-prefix=LARGE
; LARGE: {{ }}77

@table = internal addrspace(2) constant [2 x i32] [i32 10, i32 20]

define spir_kernel void @small(i8 %x, ptr addrspace(3) %tile, ptr addrspace(1) %out) {
entry:
  switch i8 %x, label %end [ i8 1, label %low  i8 2, label %low  i8 9, label %nine ]
low:
  %index = sub i8 %x, 1
  %at = getelementptr i32, ptr addrspace(2) @table, i8 %index
  %entry.value = load i32, ptr addrspace(2) %at
  br label %end
nine:
  store i32 -9, ptr addrspace(3) %tile
  %back = load i32, ptr addrspace(3) %tile
  br label %end
end:
  %result = phi i32 [5, %entry], [%entry.value, %low], [%back, %nine]
  store i32 %result, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @large(<16 x i64> %values, ptr addrspace(1) %out) {
  %last = extractelement <16 x i64> %values, i32 15
  store i64 %last, ptr addrspace(1) %out
  ret void
}
