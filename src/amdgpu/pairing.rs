//! Pairs VALU instructions for dual issue.
//!
//! Needs: finished code with its waits, before hazards are kept apart. Guarantees: the same results. An
//! instruction only moves up, by a few places, and past nothing that shares a register with it.
//!
//! ```text
//! v_mul_f32 v0, v4, v5          v_dual_mul_f32 v0, v4, v5 :: v_dual_add_f32 v1, v6, v7
//! v_rcp_f32 v2, v0         →    v_rcp_f32 v2, v0
//! v_add_f32 v1, v6, v7
//! ```

use smallvec::SmallVec;

use super::isa::{Flags, Half, Instruction, Reg, Span, Subtarget};
use super::object::Item;

/// How far an instruction may move. Further up, it would more often wait for its operands.
const REACH: usize = 12;

/// An instruction that has no partner yet.
struct Single {
    half: Half,
    /// Counting from 1, where it stood at first; and its index now.
    turn: usize,
    index: usize,
}

pub(crate) fn run(items: &mut [Item], subtarget: Subtarget) {
    if !subtarget.has_dual_issue() {
        return;
    }
    // For each register, the last turn at which it was written, and at which it was read or written.
    let (mut written, mut touched) = ([0; Reg::COUNT], [0; Reg::COUNT]);
    let mut singles = SmallVec::<[Single; REACH]>::new();
    for index in 0..items.len() {
        let (turn, inst) = match &items[index] {
            Item::Instruction(inst) if !is_barrier(inst) => (index + 1, inst),
            _ => {
                singles.clear();
                continue;
            }
        };
        let mut latest_conflict = 0;
        for regs in inst.writes(subtarget.wave) {
            numbers(regs).for_each(|reg| latest_conflict = latest_conflict.max(touched[reg] as usize));
        }
        for regs in inst.reads(subtarget.wave) {
            for reg in numbers(regs) {
                latest_conflict = latest_conflict.max(written[reg] as usize);
                touched[reg] = turn as u32;
            }
        }
        for regs in inst.writes(subtarget.wave) {
            numbers(regs).for_each(|reg| (written[reg], touched[reg]) = (turn as u32, turn as u32));
        }
        let Some(half) = Half::of(inst) else { continue };

        singles.retain(|single| single.turn + REACH > turn);
        let mut free = singles.iter().enumerate().rev().take_while(|(_, it)| it.turn > latest_conflict);
        let Some((at, second)) = free.find_map(|(at, it)| Some((at, arranged(inst, half, it.half)?))) else {
            singles.push(Single { half, turn, index });
            continue;
        };
        let first = singles.remove(at).index;
        singles[at..].iter_mut().for_each(|passed| passed.index += 1);
        items.copy_within(first + 1..index, first + 2);
        items[first + 1] = Item::Instruction(second);
        if let Item::Instruction(first) = &mut items[first] {
            first.leads_pair = true;
        }
    }
}

fn numbers(regs: Span) -> std::ops::Range<usize> {
    regs.start.into()..regs.end.into()
}

/// Whether it may depend on more than its operands, or change what other instructions do.
fn is_barrier(inst: &Instruction) -> bool {
    inst.opcode
        .info()
        .flags
        .intersects(Flags::SIDE_EFFECTS | Flags::BRANCH | Flags::WRITES_EXEC | Flags::READS_M0)
}

/// `inst`, with its sources in an order in which it goes with `partner`.
fn arranged(inst: &Instruction, half: Half, partner: Half) -> Option<Instruction> {
    if partner.goes_with(half) {
        return Some(*inst);
    }
    inst.swapped().filter(|swapped| Half::of(swapped).is_some_and(|half| partner.goes_with(half)))
}

/// The second half, if the item at `index` is the first.
pub(super) fn partner(items: &[Item], index: usize) -> Option<&Instruction> {
    match &items[index..] {
        [Item::Instruction(first), Item::Instruction(second), ..] if first.leads_pair => Some(second),
        _ => None,
    }
}
