//! Decodes each instruction when it is first reached, into a form that is quick to run again.

use std::fmt;
use std::sync::Arc;

use smallvec::SmallVec;

use super::Result;
use super::access::Access;
use super::alu::{Operation, has_floats};
use super::barriers;
use super::counts::Counts;
use super::loader::{Image, Symbol};
use super::races::{CacheCommand, Role};
use super::scoreboard::Event;
use crate::amdgpu::disassembly::LineTable;
use crate::amdgpu::isa::Opcode::*;
use crate::amdgpu::isa::{
    Conversion, Decoded, Flags, Format, Halves, Instruction, Matrix, Opcode, Operand, Reg, Slot, Subtarget,
    Wait, decode, describe_unknown,
};
use crate::amdgpu::object::{LineRow, one_line};
use crate::run::{Error, ErrorKind};

/// The trap that only a debugger takes notice of.
const DEBUG_TRAP: u64 = 3;

#[rustfmt::skip]
const HINTS: &[Opcode] = &[
    S_NOP, S_CLAUSE, S_DELAY_ALU, S_SETPRIO, S_SENDMSG, S_WAITCNT_DEPCTR, S_WAITCNT_EXPCNT,
    S_WAIT_EXPCNT, S_WAIT_BVHCNT, S_SET_INST_PREFETCH_DISTANCE, S_ICACHE_INV, S_WAKEUP, S_SLEEP_VAR, S_WAIT_EVENT,
    S_INCPERFLEVEL, S_DECPERFLEVEL, S_TTRACEDATA, S_TTRACEDATA_IMM, S_PREFETCH_DATA, S_BUFFER_PREFETCH_DATA,
];

/// Which part of the emulator runs an instruction.
pub(super) enum Action {
    Scalar,
    /// Two operations for a dual-issue pair and for packed arithmetic. Both read before either writes.
    Alu(Vec<Operation>),
    Matrix(Matrix),
    Conversion(Conversion),
    FourDistances,
    CrossLane,
    /// A move whose registers are M0 places further on than its operands say.
    Indexed,
    Access(Access, Role),
    Cache(CacheCommand),
    /// `ds_append` and `ds_consume`
    Count,
    Image,
    Wait(Wait),
    Barrier,
    Sleep,
    End,
    /// A hint, or something that only pipelines would notice.
    Nothing,
}

pub(super) struct Op {
    pub(super) inst: Instruction,
    pub(super) size: u64,
    pub(super) action: Action,
    pub(super) is_vector: bool,
    /// Whether it touches no VGPR in an inactive lane.
    pub(super) stays_in_lane: bool,
    pub(super) reads: SmallVec<[(Reg, Halves); 8]>,
    pub(super) writes: SmallVec<[(Reg, Halves); 8]>,
    pub(super) counts: Counts,
    pub(super) events: SmallVec<[Event; 1]>,
}

impl Op {
    fn new(decoded: Decoded, is_atomic: bool, subtarget: Subtarget) -> Result<Self> {
        let inst = decoded.instruction;
        let halves = || std::iter::once(inst).chain(decoded.dual);
        let action = Self::action(&decoded, is_atomic, subtarget)?;
        let (mut reads, mut writes) = (SmallVec::new(), SmallVec::new());
        for half in halves() {
            let info = half.opcode.info();
            // A load into half a register does not look at the other half.
            let is_read = |slot| slot != Slot::Tied || !info.is(Flags::LOAD);
            let sources = info.srcs().iter().zip(half.srcs).filter(|(src, _)| is_read(src.slot));
            let with_halves = |reg| (reg, half.halves_of(reg, subtarget.chip.generation));
            reads.extend(sources.flat_map(|(_, src)| src.regs()).map(with_halves));
            reads.extend(half.address_regs().filter(|_| info.format == Format::Mimg).map(with_halves));
            if info.is(Flags::READS_VCC) {
                reads.extend(
                    Operand::tuple(Reg::VCC_LO, subtarget.wave.mask_dwords()).regs().map(with_halves),
                );
            }
            writes.extend(half.defs.iter().flat_map(|def| def.regs()).map(with_halves));
        }
        let named =
            reads.iter().chain(&writes).map(|&(reg, _)| reg).chain(inst.counted_result(subtarget).regs());
        let counts = Counts::covering(named, 0, subtarget);
        if matches!(action, Action::Indexed) {
            // The step checks the registers that it really uses.
            (reads, writes) = Default::default();
        }
        let is_vector = inst.opcode.info().format.is_vector();
        Ok(Self {
            inst,
            size: decoded.size as u64,
            action,
            is_vector,
            stays_in_lane: is_vector && !inst.opcode.info().is(Flags::CROSS_LANE) && !inst.is_dpp(),
            reads,
            writes,
            counts,
            events: Event::of(&inst, subtarget),
        })
    }

    /// `is_atomic` is what the line table says.
    fn action(decoded: &Decoded, is_atomic: bool, subtarget: Subtarget) -> Result<Action> {
        let inst = &decoded.instruction;
        let info = inst.opcode.info();
        if let Some(wait) = inst.wait(subtarget.chip.generation) {
            return Ok(Action::Wait(wait));
        }
        Ok(match inst.opcode {
            S_ENDPGM => Action::End,
            S_SLEEP => Action::Sleep,
            _ if barriers::OPCODES.contains(&inst.opcode) => Action::Barrier,
            DS_APPEND | DS_CONSUME => Action::Count,
            V_MQSAD_U32_U8 => Action::FourDistances,
            _ if info.is(Flags::WAVE_SYNC) => return Err(unsupported()),
            S_TRAP if inst.immediate() == DEBUG_TRAP => Action::Nothing,
            S_TRAP | S_SETHALT => return Err(ErrorKind::Trap.because("the kernel trapped")),
            S_CODE_END => return Err(ErrorKind::Memory.because("the wave ran past the end of its code")),
            _ if HINTS.contains(&inst.opcode) => Action::Nothing,
            // The others that have no operands look after caches.
            _ if info.srcs().is_empty() && info.defs().is_empty() && info.format != Format::Sopp => {
                Action::Cache(CacheCommand::of(inst))
            }
            _ if info.format == Format::Mimg => Action::Image,
            _ if let Some(matrix) = info.matrix() => Action::Matrix(matrix),
            _ if let Some(conversion) = info.conversion() => Action::Conversion(conversion),
            _ if info.is(Flags::INDEXED) => Action::Indexed,
            _ if info.flags.intersects(Flags::ATOMIC) => Action::Access(
                Access::of(inst, subtarget).ok_or_else(unsupported)?,
                Role::of(inst, is_atomic, subtarget),
            ),
            V_MBCNT_LO_U32_B32 | V_MBCNT_HI_U32_B32 => Action::Alu(Operation::of(inst, subtarget)),
            _ if info.is(Flags::CROSS_LANE) => Action::CrossLane,
            _ if info.format.is_valu() || has_floats(inst.opcode) => {
                let halves = std::iter::once(inst).chain(&decoded.dual);
                Action::Alu(halves.flat_map(|half| Operation::of(half, subtarget)).collect())
            }
            _ => Action::Scalar,
        })
    }
}

pub(super) fn unsupported() -> Error {
    ErrorKind::Unsupported.because("the emulator cannot run this instruction")
}

/// One section of code.
struct Text {
    start: u64,
    start_in_file: u64,
    bytes: Vec<u8>,
    /// For each dword, one more than the index of the op that starts there, or zero.
    ops: Vec<u32>,
}

pub(super) struct Code {
    subtarget: Subtarget,
    texts: Vec<Text>,
    symbols: Vec<Symbol>,
    lines: Arc<LineTable>,
    ops: Vec<Op>,
}

impl Code {
    pub(super) fn new(image: &Image, subtarget: Subtarget) -> Self {
        let texts = (image.sections.iter().filter(|section| section.is_code))
            .map(|it| Text {
                start: it.start,
                start_in_file: it.start_in_file,
                bytes: it.bytes.clone(),
                ops: vec![0; it.bytes.len() / 4],
            })
            .collect();
        Self { subtarget, texts, symbols: image.symbols.clone(), lines: image.lines.clone(), ops: Vec::new() }
    }

    /// The index of the text that holds an address, and the dword there.
    #[inline]
    fn locate(&self, address: u64) -> Option<(usize, usize)> {
        self.texts.iter().enumerate().find_map(|(index, text)| {
            let dword = address.wrapping_sub(text.start).rotate_right(2) as usize;
            (dword < text.ops.len()).then_some((index, dword))
        })
    }

    pub(super) fn decode(&self, address: u64) -> Result<Decoded> {
        let outside = || ErrorKind::Memory.because(format!("a jump to {address:#x}, which is not code"));
        let (text, dword) = self.locate(address).ok_or_else(outside)?;
        let bytes = &self.texts[text].bytes[4 * dword..];
        decode(bytes, self.subtarget).ok_or_else(|| {
            let what = describe_unknown(bytes, self.subtarget.chip);
            ErrorKind::Unsupported.because(format!("the emulator cannot decode {what}"))
        })
    }

    #[inline]
    pub(super) fn op(&mut self, address: u64) -> Result<&Op> {
        match self.locate(address).map(|(text, dword)| self.texts[text].ops[dword]) {
            Some(number @ 1..) => Ok(&self.ops[number as usize - 1]),
            _ => self.add_op(address),
        }
    }

    #[cold]
    fn add_op(&mut self, address: u64) -> Result<&Op> {
        let is_atomic = self.row(address).is_some_and(|row| row.is_atomic);
        self.ops.push(Op::new(self.decode(address)?, is_atomic, self.subtarget)?);
        let (text, dword) = self.locate(address).expect("it was decoded");
        self.texts[text].ops[dword] = self.ops.len() as u32;
        Ok(&self.ops[self.ops.len() - 1])
    }

    pub(super) fn assembly(&self, address: u64) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let text = self.decode(address).map(|decoded| decoded.assembly(self.subtarget));
            f.write_str(text.as_deref().unwrap_or("?"))
        })
    }

    pub(super) fn address_in_file(&self, address: u64) -> Option<u64> {
        let (text, dword) = self.locate(address)?;
        Some(self.texts[text].start_in_file + 4 * dword as u64)
    }

    fn row(&self, address: u64) -> Option<&LineRow> {
        self.lines.at(self.address_in_file(address)?)
    }

    /// An instruction with its place and, if that is known, its line.
    pub(super) fn describe(&self, address: u64) -> String {
        let line = self.row(address).and_then(|row| row.line.as_ref());
        let line = line.map(|it| format!(", {}:{}", one_line(&it.file), it.line)).unwrap_or_default();
        format!("`{}` ({}{line})", self.assembly(address), self.place(address))
    }

    /// An address as `symbol+0x1c`.
    pub(super) fn place(&self, address: u64) -> impl fmt::Display {
        let symbol = self.symbols[..self.symbols.partition_point(|it| it.address <= address)].last();
        fmt::from_fn(move |f| match symbol.filter(|_| self.locate(address).is_some()) {
            Some(symbol) => write!(f, "{}+{:#05x}", symbol.name, address - symbol.address),
            None => write!(f, "{address:#x}"),
        })
    }
}
