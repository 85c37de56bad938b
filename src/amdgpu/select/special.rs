//! The arithmetic intrinsics that are more than one instruction on their operands.

use smallvec::SmallVec;

use super::Selector;
use super::wide::constant_pair;
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::isa::{Modifiers, Setting};
use crate::amdgpu::machine::{Bank, Src, Word, Words};
use crate::mir::{Type, Value};

impl Selector<'_> {
    /// The operands are those of the instruction, and then which part of the source and of the result it uses, if
    /// it has a choice. The old result comes first, unless a byte's conversion has no scale.
    pub(super) fn convert(&mut self, opcode: Opcode, args: &[Value]) -> Option<Words> {
        let (info, chip) = (opcode.info(), self.e.subtarget.chip);
        let conversion = info.conversion().filter(|_| opcode.exists_on(chip))?;
        let (operands, choices) = args.split_at(info.srcs().len());
        let mut srcs: SmallVec<[Src; 4]> =
            operands.iter().map(|&operand| self.words(operand).into()).collect();
        if conversion.writes_part() && (conversion.is_scaled || conversion.to.bits() == 16) {
            srcs.rotate_left(1);
        }
        let mut choices = choices.iter().map(|&choice| self.f.as_bits(choice));
        let mut part_of = |bits: u32, has_choice: bool| match has_choice {
            true => choices.next()?.filter(|&part| part < u64::from(32 / bits)).map(|part| part as u8),
            false => Some(0),
        };
        let source =
            part_of(conversion.source_bits(), conversion.from.bits() <= 8 && conversion.source_bits() < 32)?;
        let result = part_of(conversion.result_bits(), conversion.writes_part())?;
        if source != 0 {
            // Only a VGPR has parts.
            srcs[0] = Word::Value(self.e.in_bank(srcs[0].words[0], Bank::Vector)).into();
        }
        Some(self.e.op_with(opcode, conversion.choosing(source, result, chip), &srcs))
    }

    pub(super) fn truth_table(&mut self, operands: [Value; 3], table: Value) -> Option<Words> {
        let opcode = match self.f.ty(operands[0]) {
            _ if !V_BITOP3_B32.exists_on(self.e.subtarget.chip) => return None,
            Type::I16 => V_BITOP3_B16,
            Type::I32 => V_BITOP3_B32,
            _ => return None,
        };
        let mods = Setting::TruthTable.set(Modifiers::default(), self.f.as_bits(table)? as u8);
        let srcs = operands.map(|operand| Src::from(self.word(operand)));
        Some(self.e.op_with(opcode, mods, &srcs))
    }

    /// A huge divisor is scaled down first, or its reciprocal would be flushed.
    pub(super) fn fast_division(&mut self, dividend: Value, divisor: Value) -> Words {
        let [huge, down, one] = [96, -32, 0].map(|exponent| Src::from(2f32.powi(exponent).to_bits()));
        let (dividend, divisor) = (self.float_src(dividend), self.float_src(divisor));
        let is_huge = self.e.op(V_CMP_GT_F32, &[Src { abs: true, neg: false, ..divisor.clone() }, huge]);
        let scale = self.e.word(V_CNDMASK_B32, &[one, down, is_huge.into()]);
        let scaled = self.e.word(V_MUL_F32, &[divisor, scale.into()]);
        let reciprocal = self.e.word(V_RCP_F32, &[scaled.into()]);
        let quotient = self.e.word(V_MUL_F32, &[dividend, reciprocal.into()]);
        self.e.op(V_MUL_F32, &[scale.into(), quotient.into()])
    }

    /// The largest finite number takes an infinity's place.
    pub(super) fn clamped_rsq(&mut self, x: Value) -> Option<Words> {
        let ([rsq, min, max], largest) = match self.f.ty(x) {
            Type::F32 => ([V_RSQ_F32, V_MIN_F32, V_MAX_F32], Src::from(f32::MAX.to_bits())),
            Type::F64 => ([V_RSQ_F64, V_MIN_F64, V_MAX_F64], constant_pair(f64::MAX.to_bits()).into()),
            _ => return None,
        };
        let root = self.direct(rsq, &[x])?;
        let capped = self.e.op(min, &[largest.clone(), root.into()]);
        Some(self.e.op(max, &[largest.negated(), capped.into()]))
    }
}
