export fn scale(data: [*]addrspace(.global) f32, factor: f32) callconv(.kernel) void {
    const i = @workGroupId(0) * @workGroupSize(0) + @workItemId(0);
    data[i] *= factor;
}
