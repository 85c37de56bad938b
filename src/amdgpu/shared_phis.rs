//! Lets two values share a phi where structured control flow would carry them side by side.
//!
//! Needs: a structured function. Guarantees: the same, with fewer divergent values live at once.
//! Structuring gives a phi an undefined input for each way on which nothing reads it. That room can be used:
//!
//! ```text
//! loop:  %sum = phi 0, %carried                     loop:  %sum = phi 0, %carried
//!        if %more { %next = add %sum, %x }     →           if %more { %next = add %sum, %x }
//!        %carried = phi %next, undef                       %carried = phi %next, %sum
//!        br %more, loop, exit                              br %more, loop, exit
//! exit:  %total = phi %sum                          exit:  %total = phi %carried
//! ```

use rustc_hash::FxHashMap;

use super::select;
use crate::lower::structure::{Branch, Entry, Structure};
use crate::mir::{Block, Context, Fault, Function, Inst, Type, Users, Value};

/// Fewer do not pay for the analysis.
const FEWEST: usize = 4;

enum Sharing {
    /// The first phi has what the second has, on the only way where it is defined.
    Copy(Inst, Inst),
    /// A phi of the latch can take along what a phi of the exit reads.
    Exit { carrier: Inst, exit: Inst },
}

pub(crate) fn run(cx: &Context, f: &mut Function) -> Result<(), Fault> {
    let phis = f.blocks().flat_map(|block| f.phis(block));
    if phis.filter(|&phi| only_input(f, phi).is_some()).nth(FEWEST - 1).is_none() {
        return Ok(());
    }
    let (structure, mut sharings) = (Structure::of(f)?, Vec::new());
    for block in f.blocks() {
        if let Entry::Join { header } = structure.entry_kind(block) {
            find_copies(f, block, &mut sharings);
            find_exits(f, &structure, header, block, &mut sharings);
        }
    }
    if sharings.len() < FEWEST {
        return Ok(());
    }
    // A uniform value would become divergent.
    let uniformity = select::uniformity(cx, f, &structure, &Users::new(f));
    for sharing in sharings {
        let (Sharing::Copy(first, second) | Sharing::Exit { carrier: first, exit: second }) = sharing;
        let [value, other] = [first, second].map(|phi| f.result(phi));
        if !f.is_placed(first) || !uniformity.is_divergent(value) || !uniformity.is_divergent(other) {
            continue;
        }
        if let Sharing::Copy(..) = sharing {
            f.replace_value(value, other);
            f.remove_inst(first);
        } else {
            let leaving = std::mem::replace(&mut f.args_mut(second)[0], value);
            let unused = usize::from(f.is_undef(f.args(first)[1]));
            f.args_mut(first)[unused] = leaving;
        }
    }
    f.resolve_aliases();
    Ok(())
}

/// The defined input of a phi whose other one is not.
fn only_input(f: &Function, phi: Inst) -> Option<(Block, Value)> {
    let (&[a, b], false) = (f.args(phi), f.ty(f.result(phi)) == Type::I1) else { return None };
    f.phi_inputs(phi).find(|&(_, input)| !f.is_undef(input) && f.is_undef(a) != f.is_undef(b))
}

fn find_copies(f: &Function, join: Block, sharings: &mut Vec<Sharing>) {
    let mut partial: FxHashMap<_, _> =
        f.phis(join).filter_map(|phi| Some((only_input(f, phi)?, phi))).collect();
    for phi in f.phis(join).filter(|&phi| only_input(f, phi).is_none()) {
        sharings
            .extend(f.phi_inputs(phi).filter_map(|input| Some(Sharing::Copy(partial.remove(&input)?, phi))));
    }
}

/// For a `latch` that ends the `if` of `head`, and that exactly those lanes leave which have skipped its arm.
fn find_exits(
    f: &Function,
    structure: &Structure,
    head: Block,
    latch: Block,
    sharings: &mut Vec<Sharing>,
) -> Option<()> {
    let Branch::Latch { header, exit } = structure.branch(latch) else { return None };
    let (skip, repeat) = (f.branch(head)?, f.branch(latch)?);
    let way_out = if repeat.if_true == exit { skip.if_true } else { skip.if_false };
    (skip.condition == repeat.condition && way_out == latch).then_some(())?;

    let mut leaving: FxHashMap<Value, Inst> = f.phis(exit).map(|phi| (f.args(phi)[0], phi)).collect();
    leaving.retain(|&value, _| f.def_block(value) != Some(latch));
    let mut carriers: FxHashMap<Value, (Inst, Value)> = (f.phis(latch))
        .filter_map(|phi| {
            only_input(f, phi).filter(|it| it.0 != head).map(|(_, next)| (f.result(phi), (phi, next)))
        })
        .collect();
    for phi in f.phis(header) {
        let Some((carrier, next)) = carriers.remove(&f.phi_input(phi, latch)?) else { continue };
        let sources = f.def_op(next).map_or(&[][..], |(_, args)| args);
        let mut forerunners =
            [f.result(phi)].into_iter().chain(sources.iter().copied().filter(|&it| f.ty(it) == f.ty(next)));
        sharings
            .extend(forerunners.find_map(|it| Some(Sharing::Exit { carrier, exit: leaving.remove(&it)? })));
    }
    Some(())
}
