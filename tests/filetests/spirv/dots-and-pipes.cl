// RUN: for target in spirv64 spirv-unknown-vulkan; do \
// RUN:   lanec run %s -cl-std=CL2.0 -mtriple=$target --grid 1 zeros:i32:5 u32:255 | xargs | FileCheck %s || exit; done
// CHECK: 510 -2 -2 2147483647 65025

// RUN: lanec %s -cl-std=CL2.0 -DPIPES -mtriple=spirv64 -o %t.spv && spirv-val %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s --check-prefix=PIPES
// PIPES: OpTypePipe ReadOnly
// PIPES: OpReadPipe
// PIPES: OpGroupReserveWritePipePackets
// PIPES: OpIsValidReserveId
// PIPES: OpGetNumPipePackets
// PIPES: OpReservedWritePipe
// PIPES: OpGroupCommitWritePipe

#define OVERLOADED __attribute__((overloadable, const))
uint OVERLOADED dot_4x8packed_uu_uint(uint, uint);
int OVERLOADED dot_4x8packed_su_int(uint, uint);
int OVERLOADED dot(uchar4, char4);
int OVERLOADED dot_acc_sat(char4, char4, int);
uint OVERLOADED dot_acc_sat(uchar4, uchar4, uint);

kernel void dots(global int *out, uint ones) {
  out[0] = dot_4x8packed_uu_uint(ones, 2);
  out[1] = dot_4x8packed_su_int(ones, 2);
  out[2] = dot((uchar4)(2, 0, 0, 0), as_char4(ones));
  out[3] = dot_acc_sat(as_char4(ones), as_char4(ones), INT_MAX);
  out[4] = dot_acc_sat(as_uchar4(ones), as_uchar4(ones), 0u);
}

#ifdef PIPES
kernel void relay(read_only pipe int from, write_only pipe int to) {
  int packet;
  read_pipe(from, &packet);
  reserve_id_t room = work_group_reserve_write_pipe(to, 64);
  if (is_valid_reserve_id(room)) {
    write_pipe(to, room, get_pipe_num_packets(from), &packet);
    work_group_commit_write_pipe(to, room);
  }
}
#endif
