//! Makes the allocator's moves, spills and reloads wide, and its reloads early.
//!
//! Needs: allocated code. Guarantees: the same results. Nothing crosses a change of exec.
//!
//! ```text
//! $v2 = V_MUL_F32 $v0, $v1          $v4, $v5 = RELOAD 8
//! $v4 = RELOAD 8               →    $v2 = V_MUL_F32 $v0, $v1
//! $v5 = RELOAD 9
//! ```

use smallvec::SmallVec;

use super::frame::{Budget, Frame};
use super::isa::Opcode::{self, *};
use super::isa::{Flags, Modifiers, Reg, Subtarget, Unit};
use super::machine::{Bank, Function, Native, Op};
use crate::mir::{Context, Inst, Position, Value};

/// How many instructions a reload may overtake.
const REACH: usize = 96;

pub(crate) fn run(cx: &Context, f: &mut Function, subtarget: Subtarget) {
    let mut reloads = Vec::new();
    for block in f.blocks().collect::<Vec<_>>() {
        let mut cursor = f.first_inst(block);
        while let Some(inst) = cursor {
            cursor = match f.op(inst) {
                Op::Spill(_) | Op::Reload(_) => join_transfers(f, inst, &mut reloads),
                _ => {
                    join_moves(f, inst, subtarget);
                    f.next_inst(inst)
                }
            };
        }
    }
    if !reloads.is_empty() {
        let frame = Budget::new(cx.decl(f.symbol), subtarget).frame(&f.info);
        reloads.into_iter().for_each(|reload| hoist(f, reload, &frame));
    }
}

/// A spill or a reload of vector registers.
#[derive(Clone, Copy)]
struct Transfer {
    inst: Inst,
    is_spill: bool,
    slot: u32,
    first: Reg,
    count: u32,
}

impl Transfer {
    fn of(f: &Function, inst: Inst) -> Option<Self> {
        let (is_spill, slot, regs) = match f.op(inst) {
            Op::Spill(slot) => (true, slot, f.args(inst)),
            Op::Reload(slot) => (false, slot, f.defs(inst)),
            _ => return None,
        };
        let first = f.as_physical(regs[0]).filter(|reg| reg.is_vgpr())?;
        Some(Self { inst, is_spill, slot, first, count: regs.len() as u32 })
    }

    /// For two of one dword.
    fn commutes_with(&self, other: &Self) -> bool {
        self.is_spill == other.is_spill && self.slot != other.slot && self.first != other.first
    }

    fn is_followed_by(&self, next: &Self) -> bool {
        (self.is_spill, self.slot + self.count, self.first.offset(self.count as u16))
            == (next.is_spill, next.slot, next.first)
            && self.first.is_agpr() == next.first.is_agpr()
    }
}

/// Joins the spills, or the reloads, that follow each other from `inst` on. Returns the instruction after them.
fn join_transfers(f: &mut Function, inst: Inst, reloads: &mut Vec<Transfer>) -> Option<Inst> {
    const WIDEST: usize = 4;
    let (mut run, mut after) = (Vec::<Transfer>::new(), Some(inst));
    while let Some(next) = after.and_then(|it| Transfer::of(f, it))
        && run.iter().all(|earlier| earlier.commutes_with(&next))
    {
        run.push(next);
        after = f.next_inst(next.inst);
    }
    if run.is_empty() {
        return f.next_inst(inst);
    }
    // Each group stands where its first member stood, so that what is needed first still comes first.
    let mut order: Vec<usize> = (0..run.len()).collect();
    order.sort_by_key(|&index| run[index].slot);
    let mut kept = vec![None; run.len()];
    for group in order.chunk_by(|&a, &b| run[a].is_followed_by(&run[b])).flat_map(|row| row.chunks(WIDEST)) {
        let earliest = group.iter().copied().min().unwrap_or_default();
        let members: SmallVec<[Inst; 4]> = group.iter().map(|&index| run[index].inst).collect();
        let (joined, op) = (run[earliest].inst, f.op(members[0]));
        join(f, joined, op, &members);
        kept[earliest] = Transfer::of(f, joined).filter(|it| !it.is_spill);
    }
    reloads.extend(kept.into_iter().flatten());
    after
}

/// Makes `kept` an `op` with the operands of all `members`, and removes the others.
fn join(f: &mut Function, kept: Inst, op: Op, members: &[Inst]) {
    let defs: SmallVec<[Value; 4]> = members.iter().flat_map(|&inst| f.defs(inst)).copied().collect();
    let args: SmallVec<[Value; 4]> = members.iter().flat_map(|&inst| f.args(inst)).copied().collect();
    for &inst in members.iter().filter(|&&inst| inst != kept) {
        f.absorb_loc(kept, inst);
        f.remove_inst(inst);
    }
    f.set_op(kept, op);
    f.set_operands(kept, &defs, &args);
}

/// Its opcode for two dwords, its destination, and its source unless that is zero.
fn plain_move(f: &Function, inst: Inst) -> Option<(Opcode, u16, Option<u16>)> {
    let Op::Native(Native { opcode: opcode @ (S_MOV_B32 | V_MOV_B32), mods, .. }) = f.op(inst) else {
        return None;
    };
    let number = |value| {
        let reg = f.as_physical(value)?;
        if opcode == S_MOV_B32 { reg.sgpr_index() } else { reg.vector_index() }
    };
    let source = f.args(inst)[0];
    let source = if f.as_bits(source) == Some(0) { None } else { Some(number(source)?) };
    let wide = if opcode == S_MOV_B32 { S_MOV_B64 } else { V_MOV_B64 };
    (mods == Modifiers::default()).then_some((wide, number(f.result(inst))?, source))
}

fn join_moves(f: &mut Function, inst: Inst, subtarget: Subtarget) -> Option<()> {
    let (wide, to, from) = plain_move(f, inst).filter(|it| it.0.exists_on(subtarget.chip))?;
    let next = f.next_inst(inst)?;
    let is_other_half = plain_move(f, next)? == (wide, to ^ 1, from.map(|from| from ^ 1));
    (is_other_half && from.is_none_or(|from| from % 2 == to % 2)).then_some(())?;
    let members = if to % 2 == 0 { [inst, next] } else { [next, inst] };
    join(f, inst, Op::Native(Native::new(wide, &[2], &[2])), &members);
    Some(())
}

/// An evicted value leaves no trace, so its register has often been idle for long.
fn hoist(f: &mut Function, reload: Transfer, frame: &Frame) {
    let regs = reload.first..reload.first.offset(reload.count as u16);
    // Code that is not there yet writes the temporaries.
    if !frame.is_in_memory(reload.slot)
        || frame.temporaries(Bank::Vector).iter().any(|reg| regs.contains(reg))
    {
        return;
    }
    let may_pass = |&inst: &Inst| {
        let is_independent = match (f.op(inst), Transfer::of(f, inst)) {
            (Op::Native(native), _) => {
                let info = native.opcode.info();
                info.unit() != Unit::Control && !info.is(Flags::SIDE_EFFECTS) && !f.writes_exec(inst)
            }
            // Reloads keep their order, since they arrive in it.
            (_, Some(other)) if other.is_spill || !frame.is_in_memory(other.slot) => {
                other.slot + other.count <= reload.slot || reload.slot + reload.count <= other.slot
            }
            _ => false,
        };
        let mut operands = f.operands(inst).iter().filter_map(|&value| f.as_physical(value));
        is_independent && !operands.any(|reg| regs.contains(&reg))
    };
    let earlier = std::iter::successors(f.prev_inst(reload.inst), |&inst| f.prev_inst(inst));
    if let Some(first) = earlier.take(REACH).take_while(may_pass).last() {
        f.place(reload.inst, Position::Before(first));
    }
}
