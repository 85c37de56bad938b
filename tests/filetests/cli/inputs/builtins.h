// Enough of OpenCL's builtins to compile a kernel for an AMD GPU without the device libraries.
#define get_local_id(axis) (axis ? __builtin_amdgcn_workitem_id_y() : __builtin_amdgcn_workitem_id_x())
#define get_group_id(axis) (axis ? __builtin_amdgcn_workgroup_id_y() : __builtin_amdgcn_workgroup_id_x())
#define get_global_id(axis) (get_group_id(axis) * TILE + get_local_id(axis))
#define barrier(fences) __builtin_amdgcn_s_barrier()
