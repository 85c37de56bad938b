//! Work-group and sub-group functions.

use rspirv::spirv::{self, GroupOperation, Op as Spv};

use super::Call;
use crate::mir::generic::IntCond;
use crate::mir::{FnAttrs, Op, Type, Value};
use crate::spirv::native::core_instruction;

/// The sub-group functions that are one instruction. Each has a [`Call::fits`] pattern, in which `b`
/// marks an `int` that SPIR-V has as a boolean.
const SUB_GROUP: [(&str, Spv, &str); 17] = [
    ("elect", Spv::GroupNonUniformElect, "b"),
    ("non_uniform_all", Spv::GroupNonUniformAll, "bb"),
    ("non_uniform_any", Spv::GroupNonUniformAny, "bb"),
    ("non_uniform_all_equal", Spv::GroupNonUniformAllEqual, "bn"),
    ("non_uniform_broadcast", Spv::GroupNonUniformBroadcast, "nns"),
    ("broadcast_first", Spv::GroupNonUniformBroadcastFirst, "nn"),
    ("ballot", Spv::GroupNonUniformBallot, "wb"),
    ("inverse_ballot", Spv::GroupNonUniformInverseBallot, "bw"),
    ("ballot_bit_extract", Spv::GroupNonUniformBallotBitExtract, "bws"),
    ("ballot_find_lsb", Spv::GroupNonUniformBallotFindLSB, "sw"),
    ("ballot_find_msb", Spv::GroupNonUniformBallotFindMSB, "sw"),
    ("shuffle", Spv::GroupNonUniformShuffle, "nns"),
    ("shuffle_xor", Spv::GroupNonUniformShuffleXor, "nns"),
    ("shuffle_up", Spv::GroupNonUniformShuffleUp, "nns"),
    ("shuffle_down", Spv::GroupNonUniformShuffleDown, "nns"),
    ("rotate", Spv::GroupNonUniformRotateKHR, "nns"),
    ("clustered_rotate", Spv::GroupNonUniformRotateKHR, "nnss"),
];

/// How the names of reductions and scans start.
const OPERATIONS: [(&str, GroupOperation); 7] = [
    ("reduce_", GroupOperation::Reduce),
    ("scan_inclusive_", GroupOperation::InclusiveScan),
    ("scan_exclusive_", GroupOperation::ExclusiveScan),
    ("clustered_reduce_", GroupOperation::ClusteredReduce),
    ("ballot_bit_count", GroupOperation::Reduce),
    ("ballot_inclusive_scan", GroupOperation::InclusiveScan),
    ("ballot_exclusive_scan", GroupOperation::ExclusiveScan),
];

pub(super) fn lower(call: &mut Call) -> Option<Value> {
    let (scope, name) = match call.name.split_once("_group_")? {
        ("work", name) => (spirv::Scope::Workgroup, name),
        ("sub", name) => (spirv::Scope::Subgroup, name),
        _ => return None,
    };
    let is_sub_group = scope == spirv::Scope::Subgroup;
    if let Some(&(_, op, pattern)) = SUB_GROUP.iter().find(|row| row.0 == name && is_sub_group) {
        return build(call, op, &[scope as u32], pattern);
    }
    // Vulkan has only the forms that allow inactive work-items, which do for the others too.
    let non_uniform = name.strip_prefix("non_uniform_");
    let is_non_uniform =
        non_uniform.is_some() || name.starts_with("clustered") || is_sub_group && call.target.is_vulkan();
    let instruction = |name: &str| match is_non_uniform {
        true => core_instruction(&format!("GroupNonUniform{name}")),
        false => {
            core_instruction(&format!("Group{name}")).or_else(|| core_instruction(&format!("Group{name}KHR")))
        }
    };
    match non_uniform.unwrap_or(name) {
        "all" => build(call, instruction("All")?, &[scope as u32], "bb"),
        "any" => build(call, instruction("Any")?, &[scope as u32], "bb"),
        "broadcast" => {
            if call.fits("nnii") || call.fits("nniii") {
                let id = call.build_vector(&call.args.clone()[1..]);
                call.args = vec![call.args[0], id];
            }
            build(call, instruction("Broadcast")?, &[scope as u32], "nn_")
        }
        name => {
            let (combine, operation) = OPERATIONS
                .iter()
                .find_map(|&(start, operation)| Some((name.strip_prefix(start)?, operation)))?;
            let (op, pattern) = match combine {
                "" => (Spv::GroupNonUniformBallotBitCount, "sw"),
                _ if combine.starts_with("logical_") => (instruction(&combiner(call, combine)?)?, "bb"),
                _ => (instruction(&combiner(call, combine)?)?, "nn"),
            };
            let cluster = if operation == GroupOperation::ClusteredReduce { "s" } else { "" };
            build(call, op, &[scope as u32, operation as u32], &[pattern, cluster].concat())
        }
    }
}

/// How SPIR-V names the operator of a reduction.
fn combiner(call: &Call, name: &str) -> Option<String> {
    let (ring, order) = match (call.ty.float_kind(), call.is_signed()) {
        (Some(_), _) => ("F", "F"),
        (None, true) => ("I", "S"),
        (None, false) => ("I", "U"),
    };
    let (kind, name) = name.strip_prefix("logical_").map_or(("Bitwise", name), |name| ("Logical", name));
    let parts = match name {
        "add" => [ring, "Add"],
        "mul" => [ring, "Mul"],
        "min" => [order, "Min"],
        "max" => [order, "Max"],
        "and" => [kind, "And"],
        "or" => [kind, "Or"],
        "xor" => [kind, "Xor"],
        _ => return None,
    };
    Some(parts.concat())
}

fn build(call: &mut Call, op: Spv, leading: &[u32], pattern: &str) -> Option<Value> {
    call.fits(&pattern.replace('b', "s")).then_some(())?;
    let mut operands: Vec<Value> = leading.iter().map(|&word| call.word(word)).collect();
    for (&arg, letter) in call.args.iter().zip(pattern.chars().skip(1)) {
        operands.push(if letter == 'b' { call.b.icmp(IntCond::Ne, arg, 0) } else { arg });
    }
    call.attrs |= FnAttrs::CONVERGENT;
    if !pattern.starts_with('b') {
        return Some(call.core(op, call.ty, &operands));
    }
    let holds = call.core(op, Type::I1, &operands);
    Some(call.b.cast(Op::ZExt, call.ty, holds))
}
