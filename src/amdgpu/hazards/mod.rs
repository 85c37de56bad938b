//! Keeps apart the instructions that the hardware gets wrong when they come too close.
//!
//! Needs the finished code of a function, with its waits for memory. Guarantees that no path through
//! it breaks a rule of the chip. Each remedy stands as late as it can: before the second instruction.
//!
//! ```text
//! v_rcp_f32 v0, v1             v_rcp_f32 v0, v1
//! v_mul_f32 v2, v0, v3    →    s_waitcnt_depctr va_vdst(0)
//!                              v_mul_f32 v2, v0, v3
//! ```
//!
//! Hazards between two instructions are rows in [`rules`]. Those that take more have a file each.

mod clause;
mod forwarding;
mod matrix;
mod rules;
mod sgprs;

use self::clause::Clause;
use self::forwarding::Forwarding;
use self::matrix::Products;
use self::rules::Windows;
use self::sgprs::SgprWrites;
use super::dataflow::{self, State};
use super::isa::{DepCtr, Features, Flags, Instruction, Opcode, Operand, Subtarget};
use super::object::Item;
use super::pairing::partner;

pub(crate) fn insert(items: &mut Vec<Item>, subtarget: Subtarget, is_callee: bool) {
    let mut initial = Hazards::new(subtarget, Rigour::Cautious);
    initial.sgprs.iter_mut().filter(|_| is_callee).for_each(SgprWrites::watch_all);
    let relevant = initial.windows.relevant_rules(items);
    let remedies = dataflow::solve(items, initial, |hazards, index, inst, remedies| {
        hazards.windows.restrict_to(relevant[index]);
        // Other code may do anything next, and may have read any SGPR when it comes back.
        let leaves = leaves_function(inst);
        let mut protect = |half: &Instruction| {
            while let Some(remedy) = hazards.next_remedy(half, leaves) {
                if !remedies.last_mut().is_some_and(|(at, last)| *at == index && absorb(last, &remedy)) {
                    remedies.push((index, remedy));
                }
            }
        };
        protect(inst);
        if let Some(second) = partner(items, index) {
            protect(second);
        }
        hazards.advance(inst);
        hazards.sgprs.iter_mut().filter(|_| leaves).for_each(SgprWrites::watch_all);
    });
    dataflow::insert_all(items, &remedies);
}

fn leaves_function(inst: &Instruction) -> bool {
    matches!(inst.opcode, Opcode::S_SWAPPC_B64 | Opcode::S_SETPC_B64)
}

/// Makes `first` do the work of `second` too, if one instruction can.
fn absorb(first: &mut Instruction, second: &Instruction) -> bool {
    let (a, b) = (first.immediate(), second.immediate());
    first.srcs[0] = Operand::Imm(match (first.opcode, second.opcode) {
        (Opcode::S_WAITCNT_DEPCTR, Opcode::S_WAITCNT_DEPCTR) => a & b,
        (Opcode::S_NOP, Opcode::S_NOP) if a + b + 1 < MOST_NOPS => a + b + 1,
        _ => return false,
    });
    true
}

/// The wait states that one `s_nop` gives on every chip.
const MOST_NOPS: u64 = 8;

#[derive(Clone, Copy, Debug)]
enum Remedy {
    /// One wait state.
    Nop,
    VectorNop,
    /// A VALU instruction that the hardware does not discard: the first source, moved to itself.
    Move,
    Await(DepCtr),
    /// `s_waitcnt` with every count at zero.
    Drain,
}

impl Remedy {
    fn instruction(self, before: &Instruction) -> Instruction {
        match self {
            Self::Nop => Instruction::new(Opcode::S_NOP, &[], &[Operand::Imm(0)]),
            Self::Drain => Instruction::new(Opcode::S_WAITCNT, &[], &[Operand::Imm(0)]),
            Self::VectorNop => Instruction::new(Opcode::V_NOP, &[], &[]),
            Self::Move => Instruction::new(Opcode::V_MOV_B32, &before.srcs[..1], &before.srcs[..1]),
            Self::Await(DepCtr(bits)) => {
                Instruction::new(Opcode::S_WAITCNT_DEPCTR, &[], &[Operand::Imm(bits.into())])
            }
        }
    }
}

struct Hazard {
    name: &'static str,
    remedy: Remedy,
}

/// How to read the rules that llc applies less widely than their descriptions suggest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Rigour {
    /// As described, for code that lanec writes.
    Cautious,
    /// As llc does, whose code is known to run. For judging code.
    Proven,
}

/// What recent instructions have left behind.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Hazards {
    subtarget: Subtarget,
    windows: Windows,
    sgprs: Option<SgprWrites>,
    forwarding: Option<Forwarding>,
    clause: Option<Clause>,
    products: Option<Products>,
    /// Whether the last instruction was anything but `s_nop`, on chips where that matters.
    lacks_pause: bool,
    /// Whether the last instruction worked on a counter of the grid.
    follows_wave_sync: bool,
}

impl Hazards {
    /// At the start of a kernel.
    pub(crate) fn new(subtarget: Subtarget, rigour: Rigour) -> Self {
        Self {
            subtarget,
            windows: Windows::new(subtarget, rigour),
            sgprs: SgprWrites::new(subtarget),
            forwarding: Forwarding::new(subtarget, rigour),
            clause: Clause::new(subtarget, rigour),
            products: Products::new(subtarget, rigour),
            lacks_pause: false,
            follows_wave_sync: false,
        }
    }

    /// The hazard that `inst` would meet if it came next.
    pub(crate) fn missed(&self, inst: &Instruction) -> Option<&'static str> {
        self.find(inst).map(|hazard| hazard.name)
    }

    /// An instruction that must come before `inst`, if one still must. It counts as issued. If `inst`
    /// `leaves` the function, any instruction must be safe after it.
    #[inline(always)]
    pub(super) fn next_remedy(&mut self, inst: &Instruction, leaves: bool) -> Option<Instruction> {
        let hazard = self.find(inst).or_else(|| leaves.then(|| self.any())?)?;
        let remedy = hazard.remedy.instruction(inst);
        self.advance(&remedy);
        Some(remedy)
    }

    fn find(&self, inst: &Instruction) -> Option<Hazard> {
        let wave = self.subtarget.wave;
        (self.find_missing_drain(inst))
            .or_else(|| self.windows.find(inst, wave))
            .or_else(|| self.sgprs.as_ref()?.find(inst, wave))
            .or_else(|| self.forwarding.as_ref()?.find(inst))
            .or_else(|| self.clause.as_ref()?.find(inst))
            .or_else(|| self.products.as_ref()?.find(inst))
            .or_else(|| self.find_early_release(inst))
    }

    fn any(&self) -> Option<Hazard> {
        (self.windows.any())
            .or_else(|| self.sgprs.as_ref()?.any())
            .or_else(|| self.forwarding.as_ref()?.any())
            .or_else(|| self.products.as_ref()?.any())
    }

    fn find_missing_drain(&self, inst: &Instruction) -> Option<Hazard> {
        let drains = inst.opcode == Opcode::S_WAITCNT && inst.immediate() == 0;
        (self.follows_wave_sync && !drains).then_some(Hazard {
            name: "a GWS instruction is not followed by `s_waitcnt 0`",
            remedy: Remedy::Drain,
        })
    }

    fn find_early_release(&self, inst: &Instruction) -> Option<Hazard> {
        const RELEASE_VGPRS: u64 = 3;
        (self.lacks_pause && inst.opcode == Opcode::S_SENDMSG && inst.immediate() == RELEASE_VGPRS)
            .then_some(Hazard { name: "VGPRs are given back without a pause", remedy: Remedy::Nop })
    }

    /// The first half of a dual-issue pair takes no time of its own.
    pub(crate) fn advance(&mut self, inst: &Instruction) {
        self.sgprs.iter_mut().for_each(|sgprs| sgprs.advance(inst, self.subtarget.wave));
        if inst.leads_pair {
            return;
        }
        self.windows.advance(inst, self.subtarget.wave);
        self.lacks_pause = inst.opcode != Opcode::S_NOP && self.subtarget.has(Features::PAUSE_BEFORE_RELEASE);
        self.follows_wave_sync = inst.opcode.info().is(Flags::WAVE_SYNC);
        self.forwarding.iter_mut().for_each(|forwarding| forwarding.advance(inst));
        self.clause.iter_mut().for_each(|clause| clause.advance(inst));
        self.products.iter_mut().for_each(|products| products.advance(inst));
    }
}

impl State for Hazards {
    fn merge(&mut self, other: &Self) -> bool {
        fn merge_part<S: State>(part: &mut Option<S>, other: &Option<S>) -> bool {
            part.as_mut().zip(other.as_ref()).is_some_and(|(part, other)| part.merge(other))
        }
        let loses_pause = other.lacks_pause && !std::mem::replace(&mut self.lacks_pause, true);
        let gains_sync = other.follows_wave_sync && !std::mem::replace(&mut self.follows_wave_sync, true);
        loses_pause
            | gains_sync
            | self.windows.merge(&other.windows)
            | merge_part(&mut self.sgprs, &other.sgprs)
            | merge_part(&mut self.forwarding, &other.forwarding)
            | merge_part(&mut self.clause, &other.clause)
            | merge_part(&mut self.products, &other.products)
    }
}

/// Whether all earlier VALU results are in their VGPRs once `inst` has issued.
fn drains_valu(inst: &Instruction) -> bool {
    let format = inst.opcode.info().format;
    format.is_vector() && !format.is_valu() || inst.awaits(DepCtr::VALU_RESULTS)
}

fn wait_states(inst: &Instruction) -> u8 {
    if inst.opcode == Opcode::S_NOP { (inst.immediate() as u8 & 15) + 1 } else { 1 }
}
