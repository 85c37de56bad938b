//! Private memory. Most allocas get a place in the frame; the others move the stack pointer.

use smallvec::smallvec;

use super::Selector;
use super::integer::Alu;
use crate::amdgpu::calls::{STACK_ALIGN, STACK_POINTER};
use crate::amdgpu::frame::{LARGEST_PRIVATE_BYTES, check_private_bytes};
use crate::amdgpu::isa::Modifiers;
use crate::amdgpu::isa::Opcode::{S_CSELECT_B32, S_MOV_B32};
use crate::amdgpu::kernel::PRIVATE;
use crate::amdgpu::machine::{Word, Words};
use crate::ids::IdSet;
use crate::lower::structure::{Entry, Structure};
use crate::mir::generic::IntCond;
use crate::mir::{Align, Fault, Flags, Function, Inst, Op, Type};

/// The allocas whose size is not known, or that may run more than once.
pub(super) fn dynamic_allocas(f: &Function, structure: &Structure) -> IdSet<Inst> {
    let (mut dynamic, mut loops) = (IdSet::new(), 0);
    for block in f.blocks() {
        match structure.entry_kind(block) {
            Entry::LoopHeader { .. } => loops += 1,
            Entry::LoopExit { .. } => loops -= 1,
            Entry::Plain | Entry::Join { .. } => {}
        }
        let allocas = f.insts(block).filter(|&inst| matches!(f.op(inst), Op::Alloca { .. }));
        dynamic.extend(allocas.filter(|&inst| loops > 0 || f.as_bits(f.args(inst)[0]).is_none()));
    }
    dynamic
}

impl Selector<'_> {
    pub(super) fn alloca(&mut self, inst: Inst, ty: Type, align: Align) -> Result<Words, Fault> {
        if self.f.ty(self.f.result(inst)) != Type::Ptr(PRIVATE) {
            return Err(Fault::unsupported("an `alloca` outside address space 5", self.loc()));
        }
        let (count, size) = (self.f.args(inst)[0], self.cx.layout.size_of(ty));
        let address = match self.f.as_bits(count).filter(|_| !self.dynamic_allocas.contains(inst)) {
            Some(count) => self.place_in_frame(size.saturating_mul(count), align)?,
            None => {
                let size = check_private_bytes(size.max(align.bytes()), self.loc()).map(|_| size as u32)?;
                let count = self.resize(Op::ZExt, count, Type::I32).ok_or_else(|| self.unsupported(inst))?;
                let bytes = self.alu(Alu::Mul, count[0], size);
                self.push(bytes, align)
            }
        };
        Ok(smallvec![address])
    }

    fn place_in_frame(&mut self, bytes: u64, align: Align) -> Result<Word, Fault> {
        // The stack promises no more than its own alignment, so a callee rounds the address up itself.
        let base = self.e.f.info.frame_base();
        let slack = if base.is_some() && align.bytes() > STACK_ALIGN { align.bytes() - 1 } else { 0 };
        let offset = align.round_up(self.e.f.info.frame_bytes.into()).saturating_add(slack);
        self.e.f.info.frame_bytes = check_private_bytes(offset.saturating_add(bytes), self.loc())?;
        let address = self.stack_address(base, offset as u32);
        Ok(self.alu(Alu::And, address, !(slack as u32)))
    }

    /// The stack pointer as it is here.
    pub(super) fn stack_top(&mut self) -> Word {
        let pointer = Word::Value(self.e.f.physical(STACK_POINTER));
        let copy = self.e.sized(S_MOV_B32, Modifiers::default(), [1, 0], &[pointer.into()], Flags::VOLATILE);
        self.e.results(copy)[0]
    }

    /// The lanes share one stack pointer, so each gets what the greediest asks for.
    fn push(&mut self, bytes: Word, align: Align) -> Word {
        let (top, bytes) = (self.stack_top(), self.round_up(bytes, STACK_ALIGN));
        let start = if align.bytes() > STACK_ALIGN { self.round_up(top, align.bytes()) } else { top };
        let bytes = self.largest_size(bytes);
        let end = self.alu(Alu::Add, start, bytes);
        self.write_register(STACK_POINTER, end);
        start
    }

    fn round_up(&mut self, word: Word, unit: u64) -> Word {
        let raised = self.alu(Alu::Add, word, unit as u32 - 1);
        self.alu(Alu::And, raised, !(unit as u32 - 1))
    }

    /// The greatest of the active lanes' `bytes`, found bit by bit.
    fn largest_size(&mut self, bytes: Word) -> Word {
        if self.e.are_scalar(&[bytes]) {
            return bytes;
        }
        (STACK_ALIGN.ilog2()..=LARGEST_PRIVATE_BYTES.ilog2()).rev().fold(Word::ZERO, |reached, bit| {
            let more = self.alu(Alu::Or, reached, 1 << bit);
            let lanes = self.compare_words(IntCond::Uge, &[bytes], &[more]);
            self.test_any_lane(&lanes);
            self.e.word(S_CSELECT_B32, &[more.into(), reached.into()])
        })
    }
}
