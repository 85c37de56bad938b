//! Register allocation.
//!
//! Needs: structured machine code in SSA form, laid out as the selector does it.
//!
//! Guarantees: every value is a register and no phi is left. The dwords of an operand are neighbours,
//! SCC is untouched, and every block knows its live-ins.
//!
//! ```text
//! %2 = V_ADD_NC_U32 %0, %1               $v2 = V_ADD_NC_U32 $v0, $v1
//! GLOBAL_STORE_B64 %0, [%2 %1], [%3 %4]  $v3 = V_MOV_B32 $v1
//!                                        GLOBAL_STORE_B64 $v0, [$v2 $v3], [$s0 $s1]
//! ```
//!
//! Each bank is coloured on its own graph, in one walk ([`colour`]) that knows what every register
//! holds. A value may move at any instruction, so the walk never has to go back: if an operand does not
//! fit, values step aside, and if the bank is full, the one that is needed last goes to memory
//! ([`evict`]). Moves stay rare because values follow their [`affinity`]. Vector registers are released
//! in steps, since each step costs a wave of occupancy.

mod affinity;
mod calls;
mod check;
mod colour;
mod edges;
mod edits;
mod evict;
mod file;
mod place;
mod reloads;
mod slots;

use cranelift_entity::SecondaryMap;

use self::affinity::Affinities;
use self::colour::{Colouring, Room};
use self::edits::Edits;
use super::frame::{Budget, whole_wave_vgprs};
use super::isa::{Features, Subtarget};
use super::liveness::Liveness;
use super::machine::{Bank, Function};
use crate::mir::{Cfg, Context, Fault, Inst, RegSet};

/// With `verify`, the result is checked against the input.
pub(crate) fn run(cx: &Context, f: &mut Function, subtarget: Subtarget, verify: bool) -> Result<(), Fault> {
    let budget = Budget::new(cx.decl(f.symbol), subtarget);
    let original = verify.then(|| f.clone());
    let graphs = Bank::MAIN.map(|bank| f.graph_of(bank));
    check_shape(f, &graphs)?;
    let mut liveness = Liveness::new(f, &graphs);
    let mut affinities = Affinities::new(f, &liveness, subtarget);
    let has_accumulators =
        subtarget.has(Features::MATRIX_CORES) && f.values().any(|value| f.ty(value) == Bank::Accumulator);
    let banks = if has_accumulators { &Bank::ALL[..] } else { &Bank::MAIN };
    let peak = liveness.pressure(f).iter().map(|counts| counts[Bank::Vector as usize]).max();
    // Scalars go first, since their slots are lanes of vector registers.
    let colour = |&bank: &Bank| {
        let (bounds, set_aside) = (budget.bounds(bank, &f.info), budget.set_aside(bank, &f.info).collect());
        // Steps that cannot suffice would only crowd the values on the way there.
        let too_low = bounds[..bounds.len() - 1].partition_point(|&bound| Some(bound.into()) < peak);
        let (bounds, graph) = (&bounds[too_low..], &graphs[bank.main()]);
        let must_spill = bank == Bank::Vector && Some(bounds[bounds.len() - 1].into()) < peak;
        let room = Room { bounds, set_aside, must_spill };
        let mut edits = Colouring::run(f, bank, graph, &mut liveness, &mut affinities, room)?;
        let has_whole_wave = bank == Bank::Vector && f.info.whole_wave_vgprs > 0;
        f.info.registers[bank as usize] =
            edits.registers.max(if has_whole_wave { whole_wave_vgprs(&f.info).end } else { 0 });
        f.info.slots[bank.main()] = edits.number_slots(f, f.info.slots[bank.main()]);
        Ok((bank, edits))
    };
    let edits: Vec<(Bank, Edits)> = banks.iter().map(colour).collect::<Result<_, Fault>>()?;

    let (frame, mut back_edges) = (budget.frame(&f.info), SecondaryMap::new());
    for (bank, edits) in &edits {
        edits.insert(f, *bank, frame.temporaries(*bank), &mut back_edges);
    }
    let phis: Vec<Inst> = f.blocks().flat_map(|block| f.phis(block)).collect();
    phis.into_iter().for_each(|phi| f.remove_inst(phi));
    f.update_live_ins(RegSet::ALL);

    let Some(original) = original else { return Ok(()) };
    edits.iter().try_for_each(|(bank, edits)| check::check(&original, f, *bank, edits))
}

/// Refuses hand-written code whose joins are not those of structured code.
fn check_shape(f: &Function, graphs: &[Cfg; 2]) -> Result<(), Fault> {
    for block in f.blocks().skip(1) {
        let is_structured = |graph: &Cfg| match *graph.preds(block) {
            [_] => f.phis(block).next().is_none() || graphs[0].preds(block).len() == 2,
            [_, _] => true,
            _ => false,
        };
        if !graphs.iter().all(is_structured) {
            return Err(Fault::unsupported("allocating registers in unstructured code", f.last_loc(block)));
        }
    }
    Ok(())
}
