//! What holds for machine code beyond SSA form: the shape of operands, and the life of SCC.

use super::{Assembly, Bank, Demand, Function, Info, Op};
use crate::amdgpu::calls::RESULT_REGISTERS;
use crate::amdgpu::frame::MOST_WHOLE_WAVE_VGPRS;
use crate::amdgpu::isa::{Banks, Flags, MOST_SOURCES, OperandInfo, Reg, Slot};
use crate::amdgpu::object::MOST_USER_SGPRS;
use crate::mir::{self, Fault, Inst, Loc, Value};

/// No instruction has a wider operand.
pub(crate) const WIDEST: usize = 32;
/// Far more than private memory holds, and few enough to add up without overflow.
const MOST_SLOTS: u32 = 1 << 28;

pub(crate) fn verify(f: &Function) -> Result<(), Fault> {
    mir::verify(f)?;
    let Info { registers: [sgprs, vgprs, agprs], slots, .. } = f.info;
    if sgprs > Reg::VCC_LO.number()
        || vgprs.max(agprs) > Reg::VGPRS
        || f.info.whole_wave_vgprs > MOST_WHOLE_WAVE_VGPRS
        || f.info.preloaded > MOST_USER_SGPRS
        || slots.iter().any(|&count| count > MOST_SLOTS)
    {
        return Err(Fault::invalid(
            "this function has more registers or slots than any chip",
            Loc::default(),
        ));
    }
    for block in f.blocks() {
        let (mut has_scc, mut has_vector_code) = (f.live_ins[block].contains(Reg::SCC.into()), false);
        for inst in f.insts(block) {
            let flags = f.op(inst).flags();
            let rule = match f.op(inst) {
                _ if !has_shape(f, inst) => "has the wrong operands",
                _ if flags.contains(Flags::READS_SCC) && !has_scc => "reads SCC, which nothing has written",
                Op::EndCf | Op::Else if has_vector_code => "may only follow scalar code",
                _ => {
                    has_scc |= flags.contains(Flags::WRITES_SCC);
                    let mut values = f.operands(inst).iter();
                    has_vector_code |= !f.is_phi(inst) && values.any(|&value| f.ty(value) != Bank::Scalar);
                    continue;
                }
            };
            return Err(Fault::invalid(format_args!("this instruction {rule}"), f.loc(inst)));
        }
    }
    Ok(())
}

fn has_shape(f: &Function, inst: Inst) -> bool {
    let (defs, args, mask) = (f.defs(inst), f.args(inst), usize::from(f.info.wave.mask_dwords()));
    let counts = (defs.len(), args.len(), f.targets(inst).len());
    let are_registers = |values: &[Value], bank| values.iter().all(|&it| f.ty(it) == bank && !f.is_const(it));
    let is_scalar = are_registers(defs, Bank::Scalar) && are_registers(args, Bank::Scalar);
    match f.op(inst) {
        Op::Phi => args.iter().all(|&arg| f.is_const(arg) || are_registers(&[arg], f.ty(defs[0]))),
        Op::Native(native) | Op::Terminator(native) => {
            let (info, def_ranges, src_ranges) =
                (native.opcode.info(), native.widths.def_ranges(), native.widths.src_ranges());
            let suits = |values: &[Value], wanted: Option<&OperandInfo>| match wanted {
                Some(wanted) => is_operand(f, values, wanted),
                None => {
                    values.is_empty()
                        || info.is(Flags::READS_VCC)
                            && values.len() == mask
                            && are_registers(values, Bank::Scalar)
                }
            };
            counts == (def_ranges[1].end, src_ranges[MOST_SOURCES - 1].end, 0)
                && def_ranges
                    .into_iter()
                    .enumerate()
                    .all(|(index, range)| suits(&defs[range], info.defs().get(index)))
                && src_ranges
                    .into_iter()
                    .enumerate()
                    .all(|(index, range)| suits(&args[range], info.srcs().get(index)))
        }
        op @ (Op::Call(_) | Op::Return) => {
            let suits =
                |(index, &arg): (usize, &Value)| op.fixed_source(index).map(Bank::of) == Some(f.ty(arg));
            let is_allowed =
                if op == Op::Return { f.info.is_callee && defs.is_empty() } else { f.info.uses_stack };
            let has_results = defs.len() <= RESULT_REGISTERS && are_registers(defs, Bank::Vector);
            is_allowed && has_results && args.len() >= 2 && args.iter().enumerate().all(suits)
        }
        Op::Assembly { index, .. } => {
            counts.2 == 0 && f.info.assemblies.get(index as usize).is_some_and(|it| meets(f, it, defs, args))
        }
        Op::Jump => counts == (0, 0, 1),
        Op::Branch(opcode) => counts == (0, 0, 1) && opcode.opposite_branch().is_some(),
        Op::EndProgram | Op::Boundary | Op::Divider { .. } | Op::Group { .. } => counts == (0, 0, 0),
        Op::Input(reg) => {
            counts == (1, 0, 0)
                && f.ty(defs[0]) == Bank::of(reg)
                && Banks::of(reg).intersects(Banks::SGPR | Banks::VGPR)
        }
        Op::Address { .. } => counts == (2, 0, 0) && is_scalar,
        Op::Spill(slot) => defs.is_empty() && counts.2 == 0 && fills_slots(f, args, slot),
        Op::Reload(slot) => args.is_empty() && counts.2 == 0 && fills_slots(f, defs, slot),
        Op::If => counts == (mask, mask, 1) && is_scalar,
        Op::Else | Op::Loop => counts == (0, mask, 1) && is_scalar,
        Op::IfBreak => counts == (mask, 2 * mask, 0) && is_scalar,
        Op::EndCf => counts == (0, mask, 0) && is_scalar,
    }
}

/// Whether `values` are one value or a hardware tuple, and have slots from `first` on.
fn fills_slots(f: &Function, values: &[Value], first: u32) -> bool {
    let are_neighbours = |pair: &[Value]| {
        f.ty(pair[0]) == f.ty(pair[1])
            && f.as_physical(pair[0]).is_some_and(|reg| f.as_physical(pair[1]) == Some(reg.offset(1)))
    };
    let slots = |&value: &Value| f.info.slots[f.ty(value).main()].saturating_sub(first) as usize;
    values.first().is_some_and(|value| values.len() <= slots(value)) && values.windows(2).all(are_neighbours)
}

/// Whether the demands of `assembly` divide its operands into tuples, and can be met.
fn meets(f: &Function, assembly: &Assembly, defs: &[Value], args: &[Value]) -> bool {
    let divide = |demands: &[Demand], values: &[Value]| {
        let follow = |end: usize, demand: &Demand| {
            let tuple = values.get(demand.range()).filter(|_| usize::from(demand.start) == end)?;
            let bank = f.ty(*tuple.first()?);
            let is_placeable =
                demand.fixed.is_none_or(|reg| Bank::of(reg) == bank && reg.starts_tuple(demand.width));
            let is_tuple =
                tuple.len() <= WIDEST && tuple.iter().all(|&it| f.ty(it) == bank && f.as_bits(it).is_none());
            (is_placeable && is_tuple).then_some(demand.range().end)
        };
        demands.iter().try_fold(0, follow) == Some(values.len())
    };
    let suits_result = |src: &Demand| {
        let is_alike = |def: &Demand| {
            (def.width, def.fixed, f.ty(defs[def.range().start]))
                == (src.width, src.fixed, f.ty(args[src.range().start]))
        };
        src.tie.is_none_or(|def| assembly.defs.get(usize::from(def)).is_some_and(is_alike))
    };
    divide(&assembly.defs, defs) && divide(&assembly.srcs, args) && assembly.srcs.iter().all(suits_result)
}

/// Whether `values` are all constants, all virtual registers of one bank that suits, or a hardware tuple.
fn is_operand(f: &Function, values: &[Value], wanted: &OperandInfo) -> bool {
    let Some(&first) = values.first() else {
        return wanted.banks.contains(Banks::OFF) || wanted.slot == Slot::Tied;
    };
    if let Some(reg) = f.as_physical(first) {
        // An aperture has one name for both halves.
        let step = u16::from(Banks::of(reg) != Banks::STATUS);
        return values
            .iter()
            .zip(0..)
            .all(|(&value, index)| f.as_physical(value) == Some(reg.offset(step * index)));
    }
    let bank = [Banks::SGPR, Banks::VGPR, Banks::AGPR][f.ty(first) as usize];
    let is_virtual =
        |&value: &Value| f.ty(value) == f.ty(first) && (f.def_inst(value).is_some() || f.is_undef(value));
    values.iter().all(|&value| f.as_bits(value).is_some())
        || wanted.banks.contains(bank) && values.len() <= WIDEST && values.iter().all(is_virtual)
}
