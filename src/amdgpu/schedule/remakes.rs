//! Where the registers do not suffice, computes cheap values again in the blocks that read them.
//!
//! An optimiser hoists the many addresses of a tile out of their loop, though each is one step from a common base.
//!
//! ```text
//!        %a = V_XOR_B32 %base, 16             loop:  %a = V_XOR_B32 %base, 16
//! loop:  %x = DS_LOAD_B128 %a           →            %x = DS_LOAD_B128 %a
//! ```

use cranelift_entity::SecondaryMap;

use super::VECTOR;
use super::order::is_arithmetic;
use super::survey::Survey;
use crate::amdgpu::isa::{Subtarget, Unit};
use crate::amdgpu::liveness::Point;
use crate::amdgpu::machine::{Bank, Builder, Function, Op};
use crate::mir::{Inst, Position, Users, Value};

/// So many values must share an operand for it to be worth a register in their place.
const FEWEST_SHARERS: u32 = 3;

/// Returns whether anything changed.
pub(super) fn run(f: &mut Function, survey: &Survey, subtarget: Subtarget, limit: i32) -> bool {
    let pressures = survey.pressure.iter().map(|counts| counts[VECTOR]).zip(0..);
    let Some((peak, crest)) =
        pressures.max().filter(|&(peak, _)| peak > limit && f.info.whole_wave_vgprs == 0)
    else {
        return false;
    };
    let (users, preheaders) = (Users::new(f), f.preheaders());
    let is_live = |value: Value, point: Point| {
        (survey.spans.values[value].start..survey.spans.values[value].end).contains(&point)
    };
    // After a loop, a scalar operand may have changed since a lane left it.
    let is_cheap = |&inst: &Inst| {
        matches!(*f.defs(inst), [def] if f.ty(def) == Bank::Vector && is_live(def, crest))
            && preheaders[f.block_of(inst)].is_none()
            && is_arithmetic(f, inst, subtarget)
            && f.op(inst)
                .opcode()
                .is_some_and(|it| it.info().unit() == Unit::Valu && it.info().tied().is_none())
            && users
                .of(f.result(inst))
                .iter()
                .all(|&user| f.block_of(user) != f.block_of(inst) && reads_own_lane(f, user))
    };
    let mut cheap: Vec<Inst> = f.all_insts().filter(is_cheap).collect();
    let mut sharers = SecondaryMap::<Value, u32>::new();
    cheap.iter().flat_map(|&inst| f.args(inst)).for_each(|&arg| sharers[arg] += 1);
    let is_free =
        |&arg: &Value| f.def_inst(arg).is_none() || is_live(arg, crest) || sharers[arg] >= FEWEST_SHARERS;
    cheap.retain(|&inst| sharers[f.result(inst)] == 0 && f.args(inst).iter().all(is_free));

    let runs = |&user: &Inst| if preheaders[f.block_of(user)].is_some() { 8 } else { 1 };
    cheap.sort_by_cached_key(|&inst| users.of(f.result(inst)).iter().map(runs).max());
    cheap.truncate((peak - limit) as usize);
    cheap.iter().for_each(|&inst| remake(f, inst, &users));
    !cheap.is_empty()
}

fn reads_own_lane(f: &Function, inst: Inst) -> bool {
    matches!(f.op(inst), Op::Native(native) if !native.reads_other_lanes())
}

fn remake(f: &mut Function, inst: Inst, users: &Users) {
    let (op, old, args) = (f.op(inst), f.result(inst), f.args(inst).to_vec());
    let blocks: Vec<_> = users.of(old).iter().map(|&user| (f.block_of(user), user)).collect();
    for readers in blocks.chunk_by(|a, b| a.0 == b.0) {
        let (position, loc) = (Position::Before(readers[0].1), f.loc(inst));
        let new = Builder::new(f, position, loc).value(op, Bank::Vector, &args);
        for &(_, user) in readers {
            f.equal_args_mut(user).iter_mut().filter(|arg| **arg == old).for_each(|arg| *arg = new);
        }
    }
    f.remove_inst(inst);
}
