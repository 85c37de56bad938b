//! Why each divergent branch is: the shortest chain from its condition back to a value that differs
//! between lanes for a reason of its own. The causes are those that the selector's analysis found.

use cranelift_entity::SecondaryMap;

use super::report::{Branch, BranchKind, Link, Place, Reason};
use crate::amdgpu::select;
use crate::llvm::{Line, Lines};
use crate::lower::structure::{self, Structure};
use crate::lower::uniformity::Uniformity;
use crate::mir::{Context, FnAttrs, Function, Op, Users, Value};

/// After so many instructions, a chain leaves out plain arithmetic.
const LINKS_IN_FULL: usize = 8;
/// After so many, it goes straight to its end.
const MOST_LINKS: usize = 16;

/// For a function that is ready for selection.
pub(super) fn analyse(cx: &Context, f: &Function) -> Option<(Structure, Uniformity)> {
    let structure = Structure::of(f).ok()?;
    let uniformity = select::uniformity(cx, f, &structure, &Users::new(f));
    Some((structure, uniformity))
}

pub(super) fn explain(
    f: &Function,
    (structure, uniformity): &(Structure, Uniformity),
    lines: &Lines,
) -> Vec<Branch> {
    let ancestry = Ancestry::of(f, uniformity);
    let explain = |block| {
        let is_loop = matches!(structure.branch(block), structure::Branch::Latch { .. });
        Some(Branch {
            kind: if is_loop { BranchKind::Loop } else { BranchKind::If },
            block: f.block_name(block).map(str::to_owned),
            place: Place::at(lines, f.last_loc(block)),
            offset: None,
            chain: ancestry.chain(f, f.branch(block)?.condition, lines),
        })
    };
    f.blocks().filter(|&block| uniformity.is_divergent_branch(block)).filter_map(explain).collect()
}

/// A divergent value, and shortcuts along its chain.
#[derive(Clone, Copy)]
struct Descent {
    reason: Reason,
    cause: Option<Value>,
    /// The number of causes before it.
    distance: u32,
    /// The nearest value, from this one on, whose reason is more than an operand.
    notable: Value,
    origin: Value,
}

struct Ancestry(SecondaryMap<Value, Option<Descent>>);

impl Ancestry {
    fn of(f: &Function, uniformity: &Uniformity) -> Self {
        let mut descents = SecondaryMap::<Value, Option<Descent>>::new();
        for &(value, cause) in uniformity.causes() {
            let (reason, parent) = (reason(f, value, cause), cause.and_then(|cause| descents[cause]));
            descents[value] = Some(Descent {
                reason,
                cause,
                distance: parent.map_or(0, |parent| parent.distance + 1),
                notable: parent.filter(|_| reason == Reason::Operand).map_or(value, |parent| parent.notable),
                origin: parent.map_or(value, |parent| parent.origin),
            });
        }
        Self(descents)
    }

    fn chain(&self, f: &Function, condition: Value, lines: &Lines) -> Vec<Link> {
        let (mut chain, mut next) = (Vec::<Link>::new(), Some(condition));
        let mut previous: Option<(Option<Line>, Descent)> = None;
        for count in 1.. {
            let Some((value, descent)) = next.and_then(|value| Some((value, self.0[value]?))) else { break };
            let inst = f.def_inst(value);
            let line = inst.and_then(|inst| lines.at(f.loc(inst)));
            let mut skipped = previous.map_or(0, |(_, before)| before.distance - descent.distance - 1);
            // What one line was expanded to is one link.
            if line.is_some() && previous.is_some_and(|(before, _)| before == line) {
                skipped =
                    chain.pop_if(|last| last.reason == Reason::Operand).map_or(skipped, |last| last.skipped);
            }
            chain.push(Link {
                skipped,
                opcode: inst.map_or("parameter", |inst| f.op(inst).info().name),
                place: line.map(|line| Place::new(lines, line)),
                reason: descent.reason,
                description: descent.reason.description(),
            });
            previous = Some((line, descent));
            next = descent.cause.map(|cause| match count {
                ..LINKS_IN_FULL => cause,
                LINKS_IN_FULL..MOST_LINKS => self.0[cause].map_or(cause, |parent| parent.notable),
                _ => descent.origin,
            });
        }
        chain
    }
}

fn reason(f: &Function, value: Value, cause: Option<Value>) -> Reason {
    let Some(inst) = f.def_inst(value) else { return Reason::Parameter };
    match (f.op(inst), cause) {
        (Op::Phi, Some(cause)) if !f.args(inst).contains(&cause) => {
            if f.args(inst).len() == 1 {
                Reason::LoopExit
            } else {
                Reason::Join
            }
        }
        (Op::Load(_), Some(_)) => Reason::Address,
        (_, Some(_)) => Reason::Operand,
        (Op::Load(_), None) => Reason::PrivateLoad,
        (Op::AtomicRmw(..) | Op::CmpXchg { .. }, None) => Reason::Atomic,
        // What needs neither memory nor other lanes, and still differs, comes from the lane's own number.
        (Op::Intrinsic(it), None) if it.row().behaviour.attrs.contains(FnAttrs::SPECULATABLE) => {
            Reason::LaneId
        }
        _ => Reason::Call,
    }
}
