//! Joins two accesses to LDS that differ only in their offsets.
//!
//! Needs: SSA form. Guarantees: the same. A load joins an earlier one, and a store a later one, past nothing that
//! could tell.
//!
//! ```text
//! %a = DS_LOAD_B32 %p
//! %b = DS_LOAD_B32 %p offset:512    →    %a, %b = DS_LOAD_2ADDR_B32 %p offset1:128
//! ```

use smallvec::SmallVec;

use super::dce::has_effect;
use super::isa::Opcode::{self, *};
use super::isa::{Flags, Format, Modifiers};
use super::machine::{Function, Native, Op};
use crate::mir::{self, Inst, Value};

/// An access, its bytes, and its twins whose offsets count one element and 64.
const PAIRS: [(Opcode, i32, [Opcode; 2]); 4] = [
    (DS_LOAD_B32, 4, [DS_LOAD_2ADDR_B32, DS_LOAD_2ADDR_STRIDE64_B32]),
    (DS_LOAD_B64, 8, [DS_LOAD_2ADDR_B64, DS_LOAD_2ADDR_STRIDE64_B64]),
    (DS_STORE_B32, 4, [DS_STORE_2ADDR_B32, DS_STORE_2ADDR_STRIDE64_B32]),
    (DS_STORE_B64, 8, [DS_STORE_2ADDR_B64, DS_STORE_2ADDR_STRIDE64_B64]),
];

/// How far apart the two may be. The data of one holds its registers for that much longer.
const REACH: usize = 24;

pub(crate) fn run(f: &mut Function) {
    if !f.has_notable(|inst| row(f, inst).is_some()) {
        return;
    }
    // The accesses without a partner that could still move to here, and where each stood.
    let mut singles = Vec::<(Inst, usize)>::new();
    for (position, inst) in f.list_insts().into_iter().enumerate() {
        if singles.is_empty() {
            if row(f, inst).is_some() {
                singles.push((inst, position));
            }
            continue;
        }
        let block = f.block_of(inst);
        singles.retain(|&(single, at)| position - at <= REACH && f.block_of(single) == block);
        let pair = singles.iter().find_map(|&(single, _)| Some((single, joined(f, single, inst)?)));
        let partner = pair.map(|(single, _)| single);
        singles.retain(|&(single, _)| Some(single) != partner && may_cross(f, single, inst));
        if let Some((single, both)) = pair {
            join(f, single, inst, both);
        } else if row(f, inst).is_some() {
            singles.push((inst, position));
        }
    }
}

fn row(f: &Function, inst: Inst) -> Option<(Native, i32, [Opcode; 2])> {
    let native = f.op(inst).native().filter(|_| !f.flags(inst).contains(mir::Flags::VOLATILE))?;
    PAIRS.iter().find(|row| row.0 == native.opcode).map(|&(_, bytes, twins)| (native, bytes, twins))
}

fn stores(f: &Function, inst: Inst) -> bool {
    f.op(inst).flags().contains(Flags::STORE)
}

/// Whether the access `single`, or a partner of it, may change places with `other`.
fn may_cross(f: &Function, single: Inst, other: Inst) -> bool {
    let format = f.op(other).opcode().map(|opcode| opcode.info().format);
    if let (Some((own, own_bytes, _)), Some((theirs, bytes, _))) = (row(f, single), row(f, other))
        && stores(f, single)
        && stores(f, other)
    {
        let distance = theirs.mods.offset - own.mods.offset;
        return f.args(single)[0] == f.args(other)[0] && (distance >= own_bytes || distance <= -bytes);
    }
    let could_read_it = stores(f, single) && matches!(format, Some(Format::Ds | Format::Flat) | None);
    !could_read_it && !has_effect(f, other)
}

/// The instruction that does both.
fn joined(f: &Function, first: Inst, second: Inst) -> Option<Native> {
    let ((mut native, bytes, twins), (other, ..)) = (row(f, first)?, row(f, second)?);
    let offsets = [native.mods.offset, other.mods.offset];
    (native.opcode == other.opcode && f.args(first)[0] == f.args(second)[0] && offsets[0] != offsets[1])
        .then_some(())?;
    let fits =
        |&(_, unit): &(Opcode, i32)| offsets.iter().all(|offset| offset % unit == 0 && offset / unit < 256);
    let (opcode, unit) = twins.into_iter().zip([bytes, 64 * bytes]).find(fits)?;
    (native.opcode, native.mods) =
        (opcode, Modifiers::offset((offsets[0] / unit) | (offsets[1] / unit) << 8));
    native.widths.defs[0] *= 2;
    native.widths.srcs[2] = native.widths.srcs[1];
    Some(native)
}

fn join(f: &mut Function, first: Inst, second: Inst, both: Native) {
    let defs: SmallVec<[Value; 4]> = f.defs(first).iter().chain(f.defs(second)).copied().collect();
    let args: SmallVec<[Value; 5]> = f.args(first).iter().chain(&f.args(second)[1..]).copied().collect();
    let (kept, dropped) = if stores(f, first) { (second, first) } else { (first, second) };
    f.info.survey = None;
    f.absorb_loc(kept, dropped);
    f.remove_inst(dropped);
    f.set_op(kept, Op::Native(both));
    f.set_operands(kept, &defs, &args);
}
