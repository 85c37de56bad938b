//! The hazards between two instructions.
//!
//! A *cause* opens a window on some of its registers. While it is open, a *victim* must not touch them.

use rustc_hash::FxHashMap;

use super::{Hazard, Remedy, Rigour, drains_valu, leaves_function, wait_states};
use crate::amdgpu::dataflow::{State, unite};
use crate::amdgpu::isa::OperandType::{V2B16, V2BF16, V2F16, V2F32};
use crate::amdgpu::isa::{
    DepCtr, Element, Extension, Features, Flags, Footprint, Format, Generation, Halves, Instruction,
    Modifiers, Opcode, Reg, Slot, Span, Subtarget, WaveSize,
};
use crate::amdgpu::object::Item;
use crate::ids::set_bits;

struct Rule {
    name: &'static str,
    chips: Features,
    cause: (Test, Part),
    /// Its test asks only for the opcode, and whether there is DPP.
    victim: (Test, Part),
    length: Length,
}

type Test = fn(&Instruction) -> bool;

/// Some of an instruction's registers.
#[derive(Clone, Copy)]
enum Part {
    Reads,
    Writes,
    Touched,
    ScalarWrites,
    VectorWrites,
    /// The sources that assembly names.
    Sources,
    /// The sources of a product but what it adds to.
    Factors,
    Operand(Slot),
    Fixed(Reg),
    /// Stands for the hardware register that `s_getreg` or `s_setreg` names.
    HardwareRegister,
}

/// How long a window stays open, which also decides the remedy.
#[derive(Clone, Copy)]
enum Length {
    WaitStates(u8),
    /// Until a VALU instruction; for [`Remedy::Move`], one other than `v_nop`.
    UntilValu(Remedy),
    /// Six VALU instructions or two transcendentals, unless the VALU is drained first.
    Transcendental,
}

const fn rule(
    name: &'static str,
    chips: Features,
    cause: (Test, Part),
    victim: (Test, Part),
    length: Length,
) -> Rule {
    Rule { name, chips, cause, victim, length }
}

#[rustfmt::skip]
const RULES: &[Rule] = {
    use {Features as F, Length::*, Part::*};
    &[
        rule("a memory instruction reads an SGPR that a VALU wrote", F::MANUAL_WAIT_STATES,
            (is_valu, ScalarWrites), (is_vmem, Reads), WaitStates(5)),
        rule("a lane is chosen by an SGPR that a VALU wrote", F::MANUAL_WAIT_STATES,
            (is_valu, ScalarWrites), (names_lane, Operand(Slot::Src1)), WaitStates(4)),
        rule("`v_div_fmas` reads VCC after a VALU wrote it", F::MANUAL_WAIT_STATES,
            (is_valu, ScalarWrites), (is_div_fmas, Fixed(Reg::VCC_LO)), WaitStates(4)),
        rule("a VALU overwrites the data of a wide store", F::MANUAL_WAIT_STATES,
            (is_wide_store, Operand(Slot::Data0)), (is_valu, Writes), WaitStates(1)),
        rule("M0 is used right after a scalar write", F::MANUAL_WAIT_STATES,
            (is_salu, Writes), (needs_settled_m0, Fixed(Reg::M0)), WaitStates(1)),
        rule("a hardware register is used right after `s_setreg`", F::MANUAL_WAIT_STATES,
            (is_setreg, HardwareRegister), (names_hardware_register, HardwareRegister), WaitStates(2)),
        rule("DPP uses a VGPR right after a write", F::MANUAL_WAIT_STATES,
            (|_| true, VectorWrites), (Instruction::is_dpp, Touched), WaitStates(2)),
        rule("DPP follows a VALU that wrote EXEC", F::MANUAL_WAIT_STATES,
            (is_valu, ScalarWrites), (Instruction::is_dpp, Fixed(Reg::EXEC_LO)), WaitStates(5)),

        rule("a matrix product reads a VGPR that a VALU wrote", F::CDNA2,
            (|it| is_valu(it) && !is_matrix(it), VectorWrites), (is_matrix, Sources), WaitStates(2)),
        rule("a matrix product follows a VALU that wrote EXEC", F::MATRIX_CORES,
            (is_valu, ScalarWrites), (is_matrix, Fixed(Reg::EXEC_LO)), WaitStates(4)),

        rule("the matrix unit reads a VGPR that a VALU wrote", F::AGPR_MOVE_HAZARDS,
            (|it| is_valu(it) && !writes_agprs(it), VectorWrites), (writes_agprs, Sources), WaitStates(2)),
        rule("an AGPR is written after a VALU wrote EXEC", F::AGPR_MOVE_HAZARDS,
            (is_valu, ScalarWrites), (moves_to_agpr, Fixed(Reg::EXEC_LO)), WaitStates(4)),
        rule("a product adds to an AGPR that a move wrote", F::AGPR_MOVE_HAZARDS,
            (moves_to_agpr, Writes), (is_matrix, Sources), WaitStates(1)),
        rule("an AGPR that a move wrote is multiplied or read", F::AGPR_MOVE_HAZARDS,
            (moves_to_agpr, Writes), (is_valu, Factors), WaitStates(3)),
        rule("a memory instruction reads what came from an AGPR", F::AGPR_MOVE_HAZARDS,
            (|it| it.opcode == Opcode::V_ACCVGPR_READ_B32, Writes), (|it| !is_valu(it), Sources), WaitStates(2)),

        rule("a VALU overwrites the data of a wide store", F::VALU_COEXECUTION,
            (is_wide_store, Operand(Slot::Data0)), (is_valu, Writes), WaitStates(2)),
        rule("a VALU reads an SGPR that a VALU wrote", F::VALU_COEXECUTION,
            (is_valu, ScalarWrites), (is_valu, Sources), WaitStates(2)),
        rule("a lane is read from a VGPR that a VALU wrote", F::VALU_COEXECUTION,
            (is_valu, VectorWrites), (reads_lane, Operand(Slot::Src0)), WaitStates(1)),
        rule("a lane is read or written after a VALU wrote EXEC", F::VALU_COEXECUTION,
            (is_valu, ScalarWrites), (|it| reads_lane(it) || names_lane(it), Fixed(Reg::EXEC_LO)), WaitStates(4)),
        rule("a VALU reads a transcendental's result", F::VALU_COEXECUTION,
            (is_transcendental, Writes), (|it| is_valu(it) && !is_transcendental(it), Sources), WaitStates(1)),
        rule("a VALU uses a register that a VALU wrote a part of", F::VALU_COEXECUTION,
            (writes_part, VectorWrites), (is_valu, Touched), WaitStates(1)),

        rule("lanes are swapped in a VGPR that a VALU wrote", F::CDNA4,
            (is_valu, VectorWrites), (is_permlane, Sources), WaitStates(2)),
        rule("a permlane follows `v_cmpx`", F::CDNA4,
            (is_cmpx, Fixed(Reg::EXEC_LO)), (is_permlane, Fixed(Reg::EXEC_LO)), WaitStates(4)),

        rule("a VALU reads a transcendental's result", F::TRANS_USE_HAZARD,
            (is_transcendental, VectorWrites), (is_valu, Sources), Transcendental),
        rule("a permlane follows `v_cmpx`", F::CMPX_PERMLANE_HAZARD,
            (is_cmpx, Fixed(Reg::EXEC_LO)), (is_permlane, Fixed(Reg::EXEC_LO)), UntilValu(Remedy::Move)),
        rule("a matrix product multiplies the result of the last", F::WMMA,
            (is_matrix, Writes), (is_matrix, Factors), UntilValu(Remedy::VectorNop)),
    ]
};

/// How many items a window that counts wait states can last. No chip with such a rule has pairs, whose halves share a wait state.
const FURTHEST: usize = 5;

/// A bit for each rule whose windows may last longer.
const LASTING: u64 = {
    let (mut rules, mut index) = (0, 0);
    while index < RULES.len() {
        let is_short = matches!(RULES[index].length, Length::WaitStates(count) if count as usize <= FURTHEST);
        rules |= (!is_short as u64) << index;
        index += 1;
    }
    rules
};

/// A bit for each rule whose cause is about the scalar, or about the vector registers that it writes.
const fn rules_caused_by(writes: Part) -> u64 {
    let (mut rules, mut index) = (0, 0);
    while index < RULES.len() {
        let cause = (RULES[index].cause.1, writes);
        let agrees = matches!(
            cause,
            (Part::ScalarWrites, Part::ScalarWrites) | (Part::VectorWrites, Part::VectorWrites)
        );
        rules |= (agrees as u64) << index;
        index += 1;
    }
    rules
}

fn is_valu(inst: &Instruction) -> bool {
    inst.opcode.info().format.is_valu()
}

fn is_salu(inst: &Instruction) -> bool {
    inst.opcode.info().format.is_salu()
}

fn is_vmem(inst: &Instruction) -> bool {
    inst.opcode.info().format.is_vmem()
}

fn is_transcendental(inst: &Instruction) -> bool {
    inst.opcode.info().is(Flags::TRANSCENDENTAL)
}

fn is_matrix(inst: &Instruction) -> bool {
    inst.opcode.info().is(Flags::MATRIX)
}

fn is_cmpx(inst: &Instruction) -> bool {
    inst.opcode.info().is_cmpx()
}

fn writes_agprs(inst: &Instruction) -> bool {
    inst.defs[0].first_reg().is_some_and(Reg::is_agpr)
}

fn moves_to_agpr(inst: &Instruction) -> bool {
    inst.opcode == Opcode::V_ACCVGPR_WRITE_B32
}

fn is_div_fmas(inst: &Instruction) -> bool {
    is_valu(inst) && inst.opcode.info().is(Flags::READS_VCC)
}

fn is_permlane(inst: &Instruction) -> bool {
    inst.opcode.info().is(Flags::OPSEL_OPTIONS) || inst.opcode == Opcode::V_PERMLANE64_B32
}

fn names_lane(inst: &Instruction) -> bool {
    matches!(inst.opcode, Opcode::V_READLANE_B32 | Opcode::V_WRITELANE_B32)
}

fn reads_lane(inst: &Instruction) -> bool {
    matches!(inst.opcode, Opcode::V_READLANE_B32 | Opcode::V_READFIRSTLANE_B32)
}

fn is_setreg(inst: &Instruction) -> bool {
    matches!(inst.opcode, Opcode::S_SETREG_B32 | Opcode::S_SETREG_IMM32_B32)
}

fn names_hardware_register(inst: &Instruction) -> bool {
    is_setreg(inst) || inst.opcode == Opcode::S_GETREG_B32
}

fn needs_settled_m0(inst: &Instruction) -> bool {
    let info = inst.opcode.info();
    inst.opcode == Opcode::S_SENDMSG
        || info.flags.intersects(Flags::WAVE_SYNC | Flags::TO_LDS)
        || is_salu(inst) && info.is(Flags::READS_M0)
}

/// Over 64 bits. Images, and buffers with a scalar offset, take long enough to be safe.
fn is_wide_store(inst: &Instruction) -> bool {
    let is_wide = || inst.operand(Slot::Data0).regs().count() > 2;
    match inst.opcode.info().format {
        Format::Flat | Format::Global | Format::Scratch => is_wide(),
        Format::Mubuf => is_wide() && inst.operand(Slot::Extra).first_reg().is_none(),
        _ => false,
    }
}

/// In llc, the bit for a result's high half is also the first source's `op_sel_hi`. So it counts packed
/// arithmetic and dot products of pairs too, and a mixed `fma` whose first source is a half.
fn writes_part(inst: &Instruction) -> bool {
    let info = inst.opcode.info();
    if let Some(conversion) = info.conversion() {
        return conversion.writes_part() && (inst.mods.opsel & 0b1100 != 0 || conversion.to == Element::Fp4);
    }
    let is_packed =
        info.format == Format::Vop3p && matches!(info.srcs()[0].ty, V2B16 | V2F16 | V2BF16 | V2F32);
    let is_mixed = matches!(inst.opcode, Opcode::V_FMA_MIX_F32 | Opcode::V_FMA_MIXLO_F16);
    inst.opcode == Opcode::V_FMA_MIXHI_F16
        || is_mixed && inst.mods.opsel_hi & 1 == 1
        || is_packed && inst.mods.opsel_hi & 1 == 0
        || inst.mods.opsel & Modifiers::OPSEL_DST != 0 && !is_matrix(inst)
        || matches!(inst.mods.extension(), Some(Extension::Sdwa(sdwa)) if sdwa.result.width < 32)
}

impl Part {
    fn of(self, inst: &Instruction, wave: WaveSize) -> Footprint {
        let exec = Span::new(Reg::EXEC_LO, 2);
        match self {
            Self::Reads => inst.reads(wave),
            Self::Writes => inst.writes(wave),
            Self::Touched => {
                let mut all = inst.reads(wave);
                inst.writes(wave).for_each(|regs| all.add(Some(regs)));
                all
            }
            Self::ScalarWrites | Self::VectorWrites => {
                let (mut some, wants_vectors) = (Footprint::NONE, matches!(self, Self::VectorWrites));
                inst.for_each_write(wave, |regs| {
                    some.add((regs.is_vector() == wants_vectors).then_some(regs))
                });
                some
            }
            Self::Sources => {
                let named = inst.srcs.iter().filter_map(|src| src.span()).filter(|regs| regs.overlaps(exec));
                inst.reads(wave).filter(|regs| !regs.overlaps(exec)).chain(named).collect()
            }
            Self::Factors => {
                let factors =
                    inst.srcs.iter().enumerate().filter(|it| Some(it.0) != inst.opcode.info().tied());
                factors.filter_map(|(_, src)| src.span()).collect()
            }
            Self::Operand(slot) => inst.operand(slot).span().into_iter().collect(),
            Self::Fixed(reg) => [Span::new(reg, if reg == Reg::M0 { 1 } else { 2 })].into_iter().collect(),
            Self::HardwareRegister => {
                [Span::new(Reg::from_number(inst.immediate() as u16 & 63), 1)].into_iter().collect()
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Window {
    rule: u8,
    regs: Span,
    halves: Halves,
    /// It closes when either count reaches zero.
    steps: u8,
    transcendentals: u8,
}

/// The windows that may be open.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Windows {
    /// A bit for each rule of the chip.
    rules: u64,
    /// Whether the halves of a VGPR count apart, as they do for llc where assembly names them.
    tells_halves: bool,
    /// Sorted.
    open: Vec<Window>,
}

impl Windows {
    pub(super) fn new(subtarget: Subtarget, rigour: Rigour) -> Self {
        let rules =
            RULES.iter().enumerate().map(|(index, rule)| u64::from(subtarget.has(rule.chips)) << index);
        let tells_halves = rigour == Rigour::Proven && subtarget.chip.generation == Generation::Gfx11;
        Self { rules: rules.sum(), tells_halves, open: Vec::new() }
    }

    /// For each item, the rules that have a victim which a window opened there could meet. No others need a window.
    pub(super) fn relevant_rules(&self, items: &[Item]) -> Vec<u64> {
        let mut by_opcode = FxHashMap::default();
        let victim_of = |inst: &Instruction| -> u64 {
            set_bits(self.rules).filter(|&rule| RULES[rule].victim.0(inst)).map(|rule| 1 << rule).sum()
        };
        let mut victims: Vec<u64> = (items.iter())
            .map(|item| match item {
                Item::Instruction(inst) if leaves_function(inst) => self.rules,
                Item::Instruction(inst) if inst.is_dpp() => victim_of(inst),
                Item::Instruction(inst) => *by_opcode.entry(inst.opcode).or_insert_with(|| victim_of(inst)),
                Item::Label(_) | Item::Branch(..) | Item::Address(..) => 0,
            })
            .collect();
        let anywhere = victims.iter().fold(0, |all, rules| all | rules);
        let mut next = [anywhere; FURTHEST];
        for (item, rules) in items.iter().zip(&mut victims).rev() {
            let own =
                std::mem::replace(rules, next.iter().fold(anywhere & LASTING, |all, rules| all | rules));
            match item {
                Item::Instruction(_) | Item::Address(..) => {
                    next = std::array::from_fn(|at| if at == 0 { own } else { next[at - 1] })
                }
                Item::Branch(..) => (*rules, next) = (anywhere, [anywhere; FURTHEST]),
                Item::Label(_) => {}
            }
        }
        victims
    }

    pub(super) fn restrict_to(&mut self, rules: u64) {
        self.rules = rules;
    }

    fn halves(&self, inst: &Instruction, regs: Span) -> Halves {
        if self.tells_halves && regs.end - regs.start == 1 {
            inst.halves_of(Reg::from_number(regs.start), Generation::Gfx11)
        } else {
            Halves::all()
        }
    }

    #[inline]
    pub(super) fn find(&self, inst: &Instruction, wave: WaveSize) -> Option<Hazard> {
        self.open.iter().find(|window| self.is_hit(window, inst, wave)).map(Window::hazard)
    }

    fn is_hit(&self, window: &Window, inst: &Instruction, wave: WaveSize) -> bool {
        let (is_victim, part) = RULES[usize::from(window.rule)].victim;
        let meets =
            |regs: Span| regs.overlaps(window.regs) && self.halves(inst, regs).intersects(window.halves);
        let is_implied = matches!(part, Part::Fixed(_) | Part::HardwareRegister);
        is_victim(inst)
            && (is_implied || inst.touches(wave, |regs| regs.overlaps(window.regs)))
            && part.of(inst, wave).any(meets)
    }

    /// The hazard that some instruction would meet. A move needs the operand of the instruction after it.
    pub(super) fn any(&self) -> Option<Hazard> {
        self.open.iter().map(Window::hazard).find(|hazard| !matches!(hazard.remedy, Remedy::Move))
    }

    pub(super) fn advance(&mut self, inst: &Instruction, wave: WaveSize) {
        if !self.open.is_empty() {
            self.open.retain_mut(|window| window.stays_open_after(inst));
        }
        if self.rules == 0 {
            return;
        }
        // Most rules are about what few instructions do.
        let mut possible =
            const { !(rules_caused_by(Part::ScalarWrites) | rules_caused_by(Part::VectorWrites)) };
        inst.for_each_write(wave, |regs| {
            possible |= match regs.is_vector() {
                true => const { rules_caused_by(Part::VectorWrites) },
                false => const { rules_caused_by(Part::ScalarWrites) },
            }
        });
        for rule in set_bits(self.rules & possible) {
            let Rule { cause: (is_cause, part), length, .. } = RULES[rule];
            if !is_cause(inst) {
                continue;
            }
            let steps = match length {
                Length::WaitStates(count) => count,
                Length::UntilValu(_) => 1,
                Length::Transcendental => 6,
            };
            for regs in part.of(inst, wave) {
                let window = Window {
                    rule: rule as u8,
                    regs,
                    halves: self.halves(inst, regs),
                    steps,
                    transcendentals: 2,
                };
                if let Err(place) = self.open.binary_search(&window) {
                    self.open.insert(place, window);
                }
            }
        }
    }
}

impl Window {
    fn hazard(&self) -> Hazard {
        let Rule { name, length, .. } = RULES[usize::from(self.rule)];
        let remedy = match length {
            Length::WaitStates(_) => Remedy::Nop,
            Length::UntilValu(remedy) => remedy,
            Length::Transcendental => Remedy::Await(DepCtr::VALU_RESULTS),
        };
        Hazard { name, remedy }
    }

    #[inline]
    fn stays_open_after(&mut self, inst: &Instruction) -> bool {
        let steps = match RULES[usize::from(self.rule)].length {
            Length::WaitStates(_) => wait_states(inst),
            Length::UntilValu(Remedy::Move) if inst.opcode == Opcode::V_NOP => 0,
            Length::UntilValu(_) => is_valu(inst).into(),
            Length::Transcendental if drains_valu(inst) => return false,
            Length::Transcendental => {
                self.transcendentals -= u8::from(is_transcendental(inst));
                is_valu(inst).into()
            }
        };
        self.steps = self.steps.saturating_sub(steps);
        self.steps > 0 && self.transcendentals > 0
    }
}

impl State for Windows {
    fn merge(&mut self, other: &Self) -> bool {
        unite(&mut self.open, &other.open)
    }
}
