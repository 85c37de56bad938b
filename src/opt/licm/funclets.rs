//! Block colours: in which funclet each block runs. A call in a funclet names it in a bundle.

use cranelift_entity::SecondaryMap;

use crate::mir::generic::CallSite;
use crate::mir::{Block, Context, Function, Inst, Op, Value};

/// The exception pad that opens `block`.
pub(super) fn pad_of(f: &Function, block: Block) -> Option<Inst> {
    f.insts(block).find(|&inst| !f.is_phi(inst)).filter(|&inst| f.op(inst).is_eh_pad())
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Colour {
    #[default]
    Unreached,
    /// The token of the funclet's pad; none for the function's own body.
    Only(Option<Value>),
    Several,
}

/// Empty for a function without a personality.
pub(super) struct Colours(SecondaryMap<Block, Colour>);

impl Colours {
    pub(super) fn new(cx: &Context, f: &Function) -> Self {
        let mut colours = SecondaryMap::new();
        let mut pending =
            Vec::from_iter(cx.decl(f.symbol).personality.map(|_| (f.entry(), Colour::Only(None))));
        while let Some((block, incoming)) = pending.pop() {
            let opened = pad_of(f, block).filter(|&pad| !matches!(f.op(pad), Op::LandingPad { .. }));
            let colour = match (opened, colours[block]) {
                (Some(pad), _) => Colour::Only(Some(f.result(pad))),
                (None, old) if old == Colour::Unreached || old == incoming => incoming,
                (None, _) => Colour::Several,
            };
            if std::mem::replace(&mut colours[block], colour) != colour {
                let outgoing = returned_to(f, block).unwrap_or(colour);
                pending.extend(f.successors(block).map(|succ| (succ, outgoing)));
            }
        }
        Self(colours)
    }

    pub(super) fn is_ambiguous(&self, block: Block) -> bool {
        self.0[block] == Colour::Several
    }

    /// Gives a call the bundle of the funclet that it now stands in, and no other.
    pub(super) fn set_bundle(&self, f: &mut Function, inst: Inst) {
        let (Op::Call(site), Colour::Only(token)) = (f.op(inst), self.0[f.block_of(inst)]) else { return };
        let mut args = f.args(inst).to_vec();
        args.truncate(args.len() - usize::from(site.in_funclet));
        args.extend(token);
        f.rewrite(inst, Op::Call(CallSite { in_funclet: token.is_some(), ..site }), &args);
    }
}

/// The colour around the `catchswitch` that a block leaves by `catchret`.
fn returned_to(f: &Function, block: Block) -> Option<Colour> {
    let leave = f.last_inst(block).filter(|&last| f.op(last) == Op::CatchRet)?;
    let parent_of = |token| f.def_op(token).map(|(_, args)| args[0]);
    let parent = parent_of(parent_of(f.args(leave)[0])?)?;
    Some(Colour::Only(f.def_inst(parent).map(|_| parent)))
}
