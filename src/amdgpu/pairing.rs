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

use std::cell::LazyCell;

use super::isa::{Flags, Half, Instruction, Reg, Subtarget};
use super::object::Item;

/// How far an instruction may move. Further up, it would more often wait for its operands.
const REACH: u32 = 12;

/// An instruction that has no partner yet.
struct Single {
    half: Half,
    /// Counting from 1, where it stood at first; and its index now.
    turn: u32,
    index: usize,
}

/// When a register was last written, and when it was last read or written.
#[derive(Clone, Copy, Default)]
struct Turns {
    written: u32,
    touched: u32,
}

pub(crate) fn run(items: &mut [Item], subtarget: Subtarget) {
    if !subtarget.has_dual_issue() {
        return;
    }
    let mut turns = [Turns::default(); Reg::COUNT];
    let mut singles = Vec::<Single>::new();
    for index in 0..items.len() {
        let (turn, inst) = match &items[index] {
            Item::Instruction(inst) if !is_barrier(inst) => (index as u32 + 1, inst),
            _ => {
                singles.clear();
                continue;
            }
        };
        let (wave, mut latest_conflict) = (subtarget.wave, 0);
        inst.for_each_write(wave, |regs| {
            turns[regs.numbers()].iter().for_each(|reg| latest_conflict = latest_conflict.max(reg.touched));
        });
        inst.for_each_read(wave, |regs| {
            for reg in &mut turns[regs.numbers()] {
                latest_conflict = latest_conflict.max(reg.written);
                reg.touched = turn;
            }
        });
        inst.for_each_write(wave, |regs| turns[regs.numbers()].fill(Turns { written: turn, touched: turn }));
        let Some(half) = Half::of(inst) else { continue };

        let too_early = latest_conflict.max(turn.saturating_sub(REACH));
        let mut free = singles.iter().enumerate().rev().take_while(|(_, it)| it.turn > too_early);
        let swapped = LazyCell::new(|| inst.swapped().and_then(|it| Some((Half::of(&it)?, it))));
        let arranged = |partner: Half| match partner.goes_with(half) {
            true => Some(inst),
            false => swapped.as_ref().filter(|it| partner.goes_with(it.0)).map(|it| &it.1),
        };
        let Some((at, &second)) = free.find_map(|(at, it)| Some((at, arranged(it.half)?))) else {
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

/// Whether it may depend on more than its operands, or change what other instructions do.
fn is_barrier(inst: &Instruction) -> bool {
    inst.opcode
        .info()
        .flags
        .intersects(Flags::SIDE_EFFECTS | Flags::BRANCH | Flags::WRITES_EXEC | Flags::READS_M0)
}

/// The second half, if the item at `index` is the first.
pub(super) fn partner(items: &[Item], index: usize) -> Option<&Instruction> {
    match &items[index..] {
        [Item::Instruction(first), Item::Instruction(second), ..] if first.leads_pair => Some(second),
        _ => None,
    }
}
