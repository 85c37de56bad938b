//! The instruction set of AMDGPU code, from selection to emission.
//!
//! Every value is one dword in one [`Bank`]. An operand of several dwords is as many values in a row,
//! so splitting and joining wide values costs no instruction, and it is the allocator's job to make
//! such values neighbours. SCC is no value: it is written and read within one block.
//!
//! There are two graphs over the blocks. The wave follows the *linear* one, which the terminators
//! spell out, and scalar values with it. One lane follows the *logical* one, and vector values with it.
//! They differ only around the `else` of a divergent branch:
//!
//! ```text
//!  linear:  if → then → SI_ELSE → else → end      logical:  if → then ──────────→ end
//!            └───────────↗   └───────────↗                   └→ SI_ELSE → else ───↗
//! ```

mod build;
mod demands;
mod operands;
mod text;
mod verify;

pub(crate) use build::{Emitter, Src, Word, Words};
pub(crate) use demands::{Assembly, Demand, Demands};
pub(crate) use operands::{Widths, fits};
pub(crate) use verify::{WIDEST, verify};

use std::hash::{Hash, Hasher};

use cranelift_entity::SecondaryMap;

use super::calls;
use super::isa::{self, Flags, Format, Modifiers, Opcode, Reg, Subtarget, WaveSize};
use super::nesting::Nesting;
use super::object::{Arrival, Inputs};
use super::schedule::Survey;
use crate::ids::IdSet;
use crate::mir::settings::Services;
use crate::mir::{self, Block, Cfg, Flow, Inst, InstSet, RegSet, Symbol, Value};

pub(crate) type Function = mir::Function<Machine>;
pub(crate) type Builder<'f> = mir::Builder<'f, Machine>;

#[derive(Clone, Debug)]
pub(crate) enum Machine {}

/// The type of a value: the register file that holds it. Constants are scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Bank {
    Scalar,
    Vector,
    /// AGPRs, which hold the sums of matrix products where the VGPRs do not suffice.
    Accumulator,
}

impl Bank {
    pub(crate) const ALL: [Self; 3] = [Self::Scalar, Self::Vector, Self::Accumulator];
    /// The banks that have a graph and spill slots of their own.
    pub(crate) const MAIN: [Self; 2] = [Self::Scalar, Self::Vector];

    pub(crate) fn of(reg: Reg) -> Self {
        Self::ALL[usize::from(reg.is_vgpr()) + usize::from(reg.is_agpr())]
    }

    /// Its place in [`Self::MAIN`]. Accumulators share that of vectors.
    pub(crate) fn main(self) -> usize {
        (self != Self::Scalar).into()
    }

    /// The instruction that copies a value of `source` into this bank.
    pub(crate) fn move_from(self, source: Self) -> Opcode {
        match (self, source) {
            (Self::Scalar, Self::Scalar) => Opcode::S_MOV_B32,
            (Self::Scalar, _) => Opcode::V_READFIRSTLANE_B32,
            (Self::Vector, Self::Accumulator) => Opcode::V_ACCVGPR_READ_B32,
            (Self::Vector, _) => Opcode::V_MOV_B32,
            (Self::Accumulator, Self::Accumulator) => Opcode::V_ACCVGPR_MOV_B32,
            (Self::Accumulator, _) => Opcode::V_ACCVGPR_WRITE_B32,
        }
    }

    /// The instruction that copies a constant into this bank.
    pub(crate) fn move_opcode(self) -> Opcode {
        self.move_from(Self::Scalar)
    }
}

/// An instruction of the hardware. One that reads VCC without naming it has that mask as a last source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Native {
    pub(crate) opcode: Opcode,
    pub(crate) mods: Modifiers,
    pub(crate) widths: Widths,
}

/// In two steps, where the derived way takes twenty.
impl Hash for Native {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Modifiers { offset, flags, neg, abs, opsel, opsel_hi, dmask, dim } = self.mods;
        let masks = u64::from_le_bytes([neg, abs, opsel, opsel_hi, dmask, dim as u8, self.widths.defs[0], 0]);
        state.write_u64(
            (self.opcode as u64) << 48 | u64::from(flags.bits()) << 32 | u64::from(offset.cast_unsigned()),
        );
        state.write_u64(masks);
    }
}

impl Native {
    /// Without modifiers, and with operands of so many dwords.
    pub(crate) fn new(opcode: Opcode, defs: &[u8], srcs: &[u8]) -> Self {
        Self { opcode, mods: Modifiers::default(), widths: Widths::new(defs, srcs) }
    }

    pub(crate) fn reads_other_lanes(self) -> bool {
        self.opcode.info().flags.intersects(Flags::CROSS_LANE | Flags::MATRIX)
            || self.mods.extension().is_some()
    }
}

/// A row's comment lists operands and results. Each mask is as many values as the wave size needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub(crate) enum Op {
    Phi,
    Native(Native),
    /// A write of exec that ends its block: what follows runs under another mask.
    Terminator(Native),
    Jump,
    /// One of the `s_cbranch_*`.
    Branch(Opcode),
    EndProgram,
    /// `callee's address, s4 to s14, v31, arguments…` → `results…`. Names the callee of a direct call.
    /// `s15` may follow the last argument register.
    Call(Option<Symbol>),
    /// `return address, results…`
    Return,
    /// → what this register holds when the function starts
    Input(Reg),
    /// → the two halves of a global's address
    Address {
        symbol: Symbol,
        offset: i32,
    },
    /// `registers…`, stored in the slots of their bank from this one on
    Spill(u32),
    /// → what those slots hold
    Reload(u32),
    /// Nothing, but no memory access may be moved across it.
    Boundary,
    /// Nothing, but only the kinds of instruction in this mask of `llvm.amdgcn.sched.barrier` may be moved across it.
    Divider {
        passes: u16,
    },
    /// Nothing, but so many of the earlier instructions of the kinds in this mask should come next, as a group.
    Group {
        kinds: u16,
        size: u16,
    },
    /// Inline assembly, which [`Info::assemblies`] has.
    Assembly {
        index: u32,
        has_effect: bool,
    },

    /// `condition` → the old exec mask. Keeps the lanes in `condition`; if none is left, goes to its target.
    If,
    /// `the mask of SI_IF`. Turns to the other lanes of that mask; if there are none, goes to its target.
    Else,
    /// `leaving, left` → their union. `leaving` has no inactive lane.
    IfBreak,
    /// `left`. Drops those lanes; if any other remains, goes to its target.
    Loop,
    /// `mask`. Brings those lanes back. Only scalar code may precede it in its block.
    EndCf,
}

impl Op {
    /// The move of one dword.
    pub(crate) fn copy(to: Bank, from: Bank) -> Self {
        Self::Native(Native::new(to.move_from(from), &[1], &[1]))
    }

    pub(crate) fn native(self) -> Option<Native> {
        if let Self::Native(native) | Self::Terminator(native) = self { Some(native) } else { None }
    }

    pub(crate) fn opcode(self) -> Option<Opcode> {
        self.native().map(|native| native.opcode)
    }

    /// The register that the calling convention demands for an operand of a call or a return.
    pub(crate) fn fixed_source(self, index: usize) -> Option<Reg> {
        const IDS: u16 = 2 + calls::FORWARDED_SGPRS;
        Some(match (self, u16::try_from(index).ok()?) {
            (Self::Call(_), half @ ..2) => calls::CALLEE.offset(half),
            (Self::Call(_), index @ ..IDS) => calls::FIRST_FORWARDED.offset(index - 2),
            (Self::Call(_), IDS) => calls::ITEM_IDS,
            (Self::Call(_), index) if usize::from(index - IDS) <= calls::ARGUMENT_REGISTERS => {
                Reg::vgpr(index - IDS - 1)
            }
            (Self::Call(_), index) if usize::from(index - IDS) == calls::ARGUMENT_REGISTERS + 1 => {
                calls::LDS_ROW
            }
            (Self::Return, half @ ..2) => calls::RETURN_ADDRESS.offset(half),
            (Self::Return, index) if usize::from(index - 2) < calls::RESULT_REGISTERS => Reg::vgpr(index - 2),
            _ => return None,
        })
    }

    /// What the instruction does besides reading its operands and writing its results.
    pub(crate) fn flags(self) -> Flags {
        let narrows = Flags::READS_EXEC | Flags::WRITES_EXEC | Flags::WRITES_SCC;
        match self {
            Self::Native(Native { opcode, .. })
            | Self::Terminator(Native { opcode, .. })
            | Self::Branch(opcode) => opcode.info().flags,
            Self::Phi | Self::Input(_) => Flags::empty(),
            Self::Jump | Self::EndProgram => Flags::BRANCH,
            Self::Address { .. } | Self::IfBreak => Flags::WRITES_SCC,
            Self::Call(_) | Self::Assembly { has_effect: true, .. } => {
                Flags::SIDE_EFFECTS | Flags::READS_EXEC | Flags::WRITES_SCC
            }
            Self::Return => Flags::BRANCH | Flags::READS_EXEC,
            Self::Boundary | Self::Divider { .. } | Self::Group { .. } => Flags::SIDE_EFFECTS,
            Self::Assembly { has_effect: false, .. } => Flags::READS_EXEC | Flags::WRITES_SCC,
            Self::Spill(_) => Flags::STORE,
            Self::Reload(_) => Flags::LOAD,
            Self::If | Self::Else | Self::Loop => narrows | Flags::BRANCH,
            Self::EndCf => narrows,
        }
    }
}

/// What a function needs besides its code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Info {
    pub(crate) wave: WaveSize,
    /// As [`Subtarget::spreads_groups`]. MIR text may leave it to the flags.
    pub(crate) spreads_groups: Option<bool>,
    /// Whether it is called by other code, and is no kernel.
    pub(crate) is_callee: bool,
    /// Whether it needs the stack pointer: for calls, or because it `grows_stack` by an amount not known before.
    pub(crate) uses_stack: bool,
    pub(crate) grows_stack: bool,
    /// Whether code of another object may call it, or a function that counts on it to keep all SGPRs.
    pub(crate) is_exposed: bool,
    pub(crate) callees_keep_sgprs: bool,
    /// Whether it may share a wave with inline assembly, or code of another object, that uses AGPRs.
    pub(crate) leaves_agprs: bool,
    pub(crate) inputs: Inputs,
    /// The dwords of a kernel's first arguments that arrive in SGPRs.
    pub(crate) preloaded: u16,
    pub(crate) reads_hidden_arguments: bool,
    /// Of a kernel: the services whose hidden arguments are known not to be read.
    pub(crate) unused_services: Services,
    pub(crate) lds_bytes: u32,
    /// The private memory of one lane, without spills.
    pub(crate) frame_bytes: u32,
    /// For each bank, the registers that the allocator has given to values.
    pub(crate) registers: [u16; 3],
    /// For each main bank, the number of spill slots.
    pub(crate) slots: [u32; 2],
    /// How many VGPRs its code in whole-wave mode takes.
    pub(crate) whole_wave_vgprs: u16,
    pub(crate) assemblies: Vec<Assembly>,
    pub(super) nesting: Nesting,
    /// What `relieve-pressure` found, for `machine-scheduler`. A pass between the two drops it if it changes anything.
    pub(super) survey: Option<Box<Survey>>,
}

impl Info {
    /// What the function runs on, given what holds for the whole code object.
    pub(crate) fn subtarget(&self, common: Subtarget) -> Subtarget {
        Subtarget {
            wave: self.wave,
            spreads_groups: self.spreads_groups.unwrap_or(common.spreads_groups),
            ..common
        }
    }

    /// How a kernel's inputs arrive.
    pub(crate) fn arrival(&self, subtarget: Subtarget) -> Arrival {
        Arrival { inputs: self.inputs, preloaded: self.preloaded, subtarget }
    }

    /// The register that points to the function's private memory. A kernel's starts at zero.
    pub(crate) fn frame_base(&self) -> Option<Reg> {
        self.is_callee.then_some(if self.uses_stack { calls::FRAME_POINTER } else { calls::STACK_POINTER })
    }
}

impl Default for Info {
    fn default() -> Self {
        Self {
            wave: WaveSize::Wave32,
            spreads_groups: None,
            is_callee: false,
            uses_stack: false,
            grows_stack: false,
            is_exposed: false,
            callees_keep_sgprs: false,
            leaves_agprs: false,
            inputs: Inputs::empty(),
            preloaded: 0,
            reads_hidden_arguments: false,
            unused_services: Services::empty(),
            lds_bytes: 0,
            frame_bytes: 0,
            registers: [0; 3],
            slots: [0; 2],
            whole_wave_vgprs: 0,
            assemblies: Vec::new(),
            nesting: Nesting::default(),
            survey: None,
        }
    }
}

/// The registers that hold a lane mask, from its first.
pub(crate) fn mask_regs(first: Reg, wave: WaveSize) -> impl Iterator<Item = Reg> {
    (0..wave.mask_dwords().into()).map(move |index| first.offset(index))
}

/// An operation on lane masks, as its opcodes for 32 and for 64 lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MaskOp([Opcode; 2]);

impl MaskOp {
    pub(crate) const AND: Self = Self([Opcode::S_AND_B32, Opcode::S_AND_B64]);
    pub(crate) const OR: Self = Self([Opcode::S_OR_B32, Opcode::S_OR_B64]);
    pub(crate) const XOR: Self = Self([Opcode::S_XOR_B32, Opcode::S_XOR_B64]);
    pub(crate) const AND_NOT: Self = Self([Opcode::S_AND_NOT1_B32, Opcode::S_AND_NOT1_B64]);
    pub(crate) const OR_NOT: Self = Self([Opcode::S_OR_NOT1_B32, Opcode::S_OR_NOT1_B64]);
    pub(crate) const SELECT: Self = Self([Opcode::S_CSELECT_B32, Opcode::S_CSELECT_B64]);
    pub(crate) const MOVE: Self = Self([Opcode::S_MOV_B32, Opcode::S_MOV_B64]);
    pub(crate) const OR_SAVEEXEC: Self = Self([Opcode::S_OR_SAVEEXEC_B32, Opcode::S_OR_SAVEEXEC_B64]);
    pub(crate) const AND_SAVEEXEC: Self = Self([Opcode::S_AND_SAVEEXEC_B32, Opcode::S_AND_SAVEEXEC_B64]);

    pub(crate) fn opcode(self, wave: WaveSize) -> Opcode {
        self.0[usize::from(wave.mask_dwords() - 1)]
    }
}

impl From<Reg> for mir::Reg {
    fn from(reg: Reg) -> Self {
        Self(reg.number())
    }
}

impl Function {
    /// The value that stands for a hardware register.
    pub(crate) fn physical(&mut self, reg: Reg) -> Value {
        self.reg(Bank::of(reg), reg.into())
    }

    pub(crate) fn as_physical(&self, value: Value) -> Option<Reg> {
        self.as_reg(value).map(|reg| isa::Reg::from_number(reg.0))
    }

    pub(crate) fn immediate(&mut self, bits: u32) -> Value {
        self.constant(Bank::Scalar, mir::Const::Bits(bits.into()))
    }

    /// The bits of an operand whose dwords are all constants.
    pub(crate) fn constant_operand(&self, dwords: &[Value]) -> Option<u64> {
        dwords.iter().rev().try_fold(0, |bits, &dword| Some(bits << 32 | self.as_bits(dword)?))
    }

    /// Whether `inst` writes exec, as a result or by its nature.
    pub(crate) fn writes_exec(&self, inst: Inst) -> bool {
        let is_exec = |&def: &Value| matches!(self.as_physical(def), Some(Reg::EXEC_LO | Reg::EXEC_HI));
        self.op(inst).flags().contains(Flags::WRITES_EXEC) || self.defs(inst).iter().any(is_exec)
    }

    /// The constant that `value` is a plain copy of.
    pub(crate) fn moved_constant(&self, value: Value) -> Option<Value> {
        let inst = self.def_inst(value)?;
        let is_move = self.op(inst).opcode() == Some(self.ty(value).move_opcode());
        is_move.then(|| self.args(inst)[0]).filter(|&source| self.as_bits(source).is_some())
    }

    /// For each block in a loop, the block that leads into the outermost one around it.
    pub(crate) fn preheaders(&self) -> SecondaryMap<Block, Option<Block>> {
        let (cfg, mut preheaders, mut is_later) = (self.cfg(), self.block_table(), IdSet::new());
        let mut open: Option<(Block, Option<Block>)> = None;
        for block in self.blocks().rev() {
            if open.is_none()
                && let Some(&header) = cfg.succs(block).iter().find(|&&succ| !is_later.contains(succ))
            {
                open = Some((header, cfg.preds(header).iter().copied().find(|&pred| pred != block)));
            }
            preheaders[block] = open.and_then(|(_, preheader)| preheader);
            open.take_if(|(header, _)| *header == block);
            is_later.insert(block);
        }
        preheaders
    }

    /// The graph along which the values of `bank` flow.
    pub(crate) fn graph_of(&self, bank: Bank) -> Cfg {
        let mut cfg = self.cfg();
        if bank != Bank::Scalar {
            for block in self.blocks() {
                if let Some(turn) = self.last_inst(block).filter(|&last| self.op(last) == Op::Else)
                    && let Some(then_end) = self.prev_block(block)
                {
                    cfg.set_succs(then_end, self.targets(turn).iter().copied());
                    cfg.set_succs(block, self.next_block(block));
                }
            }
        }
        cfg
    }
}

impl InstSet for Machine {
    type Op = Op;
    type Type = Bank;
    type Info = Info;

    const PHI: Op = Op::Phi;
    const JUMP: Op = Op::Jump;
    const FALLS_THROUGH: bool = true;

    fn flow(op: Op) -> Flow {
        match op {
            Op::Phi => Flow::Phi,
            Op::Terminator(_) | Op::Branch(_) | Op::If | Op::Else | Op::Loop => Flow::Conditional,
            Op::Jump | Op::EndProgram | Op::Return => Flow::Final,
            _ => Flow::Plain,
        }
    }

    #[inline]
    fn is_notable(op: Op) -> bool {
        match op {
            Op::Native(Native { opcode, .. }) => {
                matches!(opcode.info().format, Format::Ds | Format::Mubuf) || opcode.info().is(Flags::MATRIX)
            }
            _ => matches!(op, Op::Call(_) | Op::Group { .. }),
        }
    }

    /// Tracks SGPRs, VCC, M0 and SCC. Exec is live everywhere, so it is left out.
    #[inline(always)]
    fn step_back<const N: usize>(f: &Function, inst: Inst, sets: &mut [RegSet; N]) {
        let flags = f.op(inst).flags();
        let tracked = |value: Value| match f.ty(value) {
            Bank::Scalar => f.as_physical(value).filter(|&reg| reg <= Reg::VCC_HI || reg == Reg::M0),
            Bank::Vector | Bank::Accumulator => None,
        };
        let mut written = |reg: Reg| sets.iter_mut().for_each(|live| live.remove(reg.into()));
        f.defs(inst).iter().filter_map(|&def| tracked(def)).for_each(&mut written);
        if flags.contains(Flags::WRITES_SCC) {
            written(Reg::SCC);
        }
        let mut read = |reg: Reg| sets.iter_mut().for_each(|live| live.insert(reg.into()));
        f.args(inst).iter().filter_map(|&arg| tracked(arg)).for_each(&mut read);
        if flags.contains(Flags::READS_SCC) {
            read(Reg::SCC);
        }
        if flags.contains(Flags::READS_M0) {
            read(Reg::M0);
        }
    }

    fn logical_cfg(f: &Function) -> Option<Cfg> {
        Some(f.graph_of(Bank::Vector))
    }

    fn is_logical(f: &Function, value: Value) -> bool {
        f.ty(value) != Bank::Scalar
    }
}
