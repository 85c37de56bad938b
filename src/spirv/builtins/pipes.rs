//! Pipes. clang has already added the size and the alignment of a packet to each call, as SPIR-V wants them.

use rspirv::spirv::{Op as Spv, Scope};

use super::Call;
use crate::mir::{FnAttrs, Type, Value};

/// Each function with its [`Call::fits`] pattern.
const FUNCTIONS: [(&str, Spv, &str); 12] = [
    ("read_pipe_2", Spv::ReadPipe, "sopss"),
    ("write_pipe_2", Spv::WritePipe, "sopss"),
    ("read_pipe_4", Spv::ReservedReadPipe, "soospss"),
    ("write_pipe_4", Spv::ReservedWritePipe, "soospss"),
    ("reserve_read_pipe", Spv::ReserveReadPipePackets, "oosss"),
    ("reserve_write_pipe", Spv::ReserveWritePipePackets, "oosss"),
    ("commit_read_pipe", Spv::CommitReadPipe, "vooss"),
    ("commit_write_pipe", Spv::CommitWritePipe, "vooss"),
    ("get_pipe_num_packets_ro", Spv::GetNumPipePackets, "soss"),
    ("get_pipe_num_packets_wo", Spv::GetNumPipePackets, "soss"),
    ("get_pipe_max_packets_ro", Spv::GetMaxPipePackets, "soss"),
    ("get_pipe_max_packets_wo", Spv::GetMaxPipePackets, "soss"),
];

pub(super) fn lower(call: &mut Call) -> Option<Value> {
    if call.name == "is_valid_reserve_id" {
        let [reservation] = call.args[..].try_into().ok().filter(|_| call.ty == Type::I1)?;
        return matches!(call.type_of(reservation), Type::Opaque(_))
            .then(|| call.core(Spv::IsValidReserveId, Type::I1, &[reservation]));
    }
    let name = call.name.strip_prefix("__")?;
    let (scope, name) = match name.split_once("_group_") {
        Some(("work", name)) => (Some(Scope::Workgroup), name),
        Some(("sub", name)) => (Some(Scope::Subgroup), name),
        _ => (None, name),
    };
    let &(_, op, _) = FUNCTIONS.iter().find(|row| row.0 == name && call.fits(row.2))?;
    let mut args = call.args.clone();
    let Some(scope) = scope else { return Some(call.core(op, call.ty, &args)) };
    let op = match op {
        Spv::ReserveReadPipePackets => Spv::GroupReserveReadPipePackets,
        Spv::ReserveWritePipePackets => Spv::GroupReserveWritePipePackets,
        Spv::CommitReadPipe => Spv::GroupCommitReadPipe,
        Spv::CommitWritePipe => Spv::GroupCommitWritePipe,
        _ => return None,
    };
    args.insert(0, call.word(scope as u32));
    call.attrs |= FnAttrs::CONVERGENT;
    Some(call.core(op, call.ty, &args))
}
