//! Turns `llvm.amdgcn.wave.reduce.*` into a loop over the active lanes, which the scalar unit steers.
//!
//! ```text
//!                                  loop:   %left = phi ballot(true), %rest
//! %sum = wave.reduce.add %x   →            %sum = add (phi 0, %sum), readlane(%x, cttz %left)
//!                                          %rest = and %left, %left - 1
//!                                          br %rest != 0, loop, exit
//! ```

use crate::amdgpu::isa::WaveSize;
use crate::amdgpu::platform::{BALLOT, READ_LANE};
use crate::amdgpu::select::reduction;
use crate::mir::generic::{Branch, IntCond};
use crate::mir::{Builder, Const, Function, Inst, Op, Position, Type, Value};

pub(super) fn run(f: &mut Function, wave: WaveSize) {
    let calls = f.find_notable(|inst| reduction(f.op(inst)).is_some());
    // From the end, so that each split moves only what the last one left behind.
    for &call in calls.iter().rev() {
        if let Some(combine) = reduction(f.op(call))
            && matches!(f.ty(f.result(call)), Type::I32 | Type::I64 | Type::F32 | Type::F64)
        {
            expand(f, call, combine, Type::Int(wave.lanes() as u16));
        }
    }
    if !calls.is_empty() {
        f.resolve_aliases();
    }
}

fn expand(f: &mut Function, call: Inst, combine: Op, mask: Type) {
    let ([x], result, loc, before) = (f.first_args(call), f.result(call), f.loc(call), f.block_of(call));
    let (ty, all) = (f.ty(x), f.bool(true));
    let active = Builder::before(f, call).value(BALLOT, mask, &[all]);
    let exit = f.split_at(f.next_inst(call).expect("a terminator follows"));
    let body = f.split_at(call);
    f.remove_inst(f.last_inst(body).expect("splitting leaves a jump"));
    f.remove_inst(call);

    let (start, zero, one) = (neutral(f, combine, ty), f.zero(mask), f.int(mask, 1));
    let b = &mut Builder::new(f, Position::End(body), loc);
    let (left, so_far) = (b.phi(mask, &[(before, active)]), b.phi(ty, &[(before, start)]));
    let lane = b.unary(Op::Cttz, left);
    let lane = b.resize(Op::ZExt, Type::I32, lane);
    let own = b.value(READ_LANE, ty, &[x, lane]);
    let combined = b.binary(combine, so_far, own);
    let below = b.binary(Op::Sub, left, one);
    let rest = b.binary(Op::And, left, below);
    let condition = b.icmp(IntCond::Ne, rest, zero);
    b.branch_on(Branch { condition, if_true: body, if_false: exit });
    for (phi, next) in [(left, rest), (so_far, combined)] {
        f.add_phi_input(f.def_inst(phi).expect("a phi"), body, next);
    }
    f.replace_value(result, combined);
}

/// What the reduction of no lanes would be.
fn neutral(f: &mut Function, combine: Op, ty: Type) -> Value {
    let sign = if matches!(ty, Type::I32 | Type::F32) { 1 << 31 } else { 1 << 63 };
    let bits = match combine {
        Op::And | Op::UMin => sign | (sign - 1),
        Op::SMin | Op::FMinNum | Op::FMaxNum => sign - 1,
        Op::SMax | Op::FAdd => sign,
        _ => 0,
    };
    f.constant(ty, Const::Bits(bits))
}
