//! Accesses that run only under a condition, or several times.
//!
//! A reader cannot split the block that it is in, since phis that it has yet to read name that block. So it
//! builds the plain access, and a guard puts the branches round it once the function is verified.
//!
//! ```text
//!                             G_BRCOND %on, arm   G_BR tail
//! %x = G_LOAD %p     =>   arm:    %loaded = G_LOAD %p   G_BR tail
//!                         tail:   %x = G_PHI %loaded, %otherwise
//! ```

use crate::mir::generic::{Branch, IntCond};
use crate::mir::{Block, Builder, Function, Inst, Op, Position, Value};

pub(in crate::llvm) struct Guard {
    pub(super) access: Inst,
    pub(super) condition: Value,
    pub(super) kind: Guarded,
}

pub(super) enum Guarded {
    Load {
        otherwise: Value,
    },
    Store,
    /// A store to every `stride`th byte below `length`, which has the width of an address.
    Fill {
        length: Value,
        stride: u64,
    },
}

/// `guards` are in the order of their accesses.
pub(in crate::llvm) fn add_branches(f: &mut Function, guards: &[Guard]) {
    // From the back, each split moves only what lies before the next access.
    guards.iter().rev().for_each(|guard| guard.add_branches(f));
    if !guards.is_empty() {
        f.resolve_aliases();
    }
}

impl Guard {
    fn add_branches(&self, f: &mut Function) {
        let (head, loc) = (f.block_of(self.access), f.loc(self.access));
        let tail = f.split_at(f.next_inst(self.access).expect("a verified block has a terminator"));
        let arm = f.split_at(self.access);
        end_with(f, head, Branch { condition: self.condition, if_true: arm, if_false: tail });
        match self.kind {
            Guarded::Store => {}
            Guarded::Load { otherwise } => {
                let (result, start) = (f.result(self.access), f.start_of(tail));
                let loaded = f.new_value(f.ty(result));
                let address = f.first_args::<1>(self.access);
                f.set_operands(self.access, &[loaded], &address);
                let phi = Builder::new(f, start, loc).inst(Op::Phi, &[result], &[]);
                f.add_phi_input(phi, head, otherwise);
                f.add_phi_input(phi, arm, loaded);
            }
            Guarded::Fill { length, stride } => {
                let ([_, base], ty) = (f.first_args(self.access), f.ty(length));
                let (zero, mut b) = (f.zero(ty), Builder::before(f, self.access));
                let offset = b.phi(ty, &[(head, zero)]);
                let (address, next) = (b.binary(Op::PtrAdd, base, offset), b.add(offset, stride as i64));
                let condition = b.icmp(IntCond::Ult, next, length);
                f.args_mut(self.access)[1] = address;
                f.add_phi_input(f.def_inst(offset).expect("a phi"), arm, next);
                end_with(f, arm, Branch { condition, if_true: arm, if_false: tail });
            }
        }
    }
}

/// Replaces the jump that a split left.
fn end_with(f: &mut Function, block: Block, branch: Branch) {
    let jump = f.last_inst(block).expect("a split leaves a jump");
    let loc = f.loc(jump);
    f.remove_inst(jump);
    Builder::new(f, Position::End(block), loc).branch_on(branch);
}
