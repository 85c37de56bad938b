//! The text form, which `spirv-as` turns back into the same instructions.

use rspirv::binary::{Consumer, Disassemble, ParseAction, ParseState};
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use rspirv::grammar::{GLSL_STD_450_INSTRUCTION_TABLE, OPENCL_STD_100_INSTRUCTION_TABLE};
use rspirv::spirv::Op;
use rustc_hash::FxHashSet;

use super::Binary;
use crate::mir::{Fault, FloatKind, Loc};

/// The instructions of a module, in order. rspirv's own loader refuses `OpExecutionModeId`.
pub(crate) fn instructions(binary: &[u8]) -> Result<Vec<Instruction>, ParseState> {
    struct List(Vec<Instruction>);
    impl Consumer for List {
        fn initialize(&mut self) -> ParseAction {
            ParseAction::Continue
        }

        fn finalize(&mut self) -> ParseAction {
            ParseAction::Continue
        }

        fn consume_header(&mut self, _: ModuleHeader) -> ParseAction {
            ParseAction::Continue
        }

        fn consume_instruction(&mut self, inst: Instruction) -> ParseAction {
            self.0.push(inst);
            ParseAction::Continue
        }
    }
    let mut list = List(Vec::new());
    rspirv::binary::parse_bytes(binary, &mut list).map(|()| list.0)
}

impl Binary {
    pub(crate) fn to_text(&self) -> Result<String, Fault> {
        let module =
            instructions(&self.to_bytes()).map_err(|error| Fault::internal(error, Loc::default()))?;
        let extended =
            if self.is_vulkan { &GLSL_STD_450_INSTRUCTION_TABLE } else { &OPENCL_STD_100_INSTRUCTION_TABLE };
        let float_types = |bits: u16| -> FxHashSet<u32> {
            let is_wanted = |ty: &&Instruction| {
                ty.class.opcode == Op::TypeFloat && ty.operands[0] == Operand::LiteralBit32(bits.into())
            };
            module.iter().filter(is_wanted).filter_map(|ty| ty.result_id).collect()
        };
        let floats = [FloatKind::Half, FloatKind::Single, FloatKind::Double]
            .map(|kind| (kind, float_types(kind.bits())));

        let mut text =
            format!("; SPIR-V\n; Version: 1.{}\n; Bound: {}\n", self.words[1] >> 8 & 0xff, self.words[3]);
        for inst in &module {
            let is_constant = matches!(inst.class.opcode, Op::Constant | Op::SpecConstant);
            let float = floats
                .iter()
                .find(|(_, ids)| is_constant && inst.result_type.is_some_and(|ty| ids.contains(&ty)));
            let operands = inst.operands.iter().map(|operand| match (operand, float) {
                (&Operand::LiteralBit32(bits), Some(&(kind, _))) => float_literal(kind, bits.into()),
                (&Operand::LiteralBit64(bits), Some(&(kind, _))) => float_literal(kind, bits),
                (Operand::LiteralString(text), _) => {
                    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
                }
                (&Operand::LiteralExtInstInteger(number), _)
                    if let Some(row) = extended.lookup_opcode(number) =>
                {
                    row.opname.to_owned()
                }
                _ => operand.disassemble(),
            });
            let result = inst.result_id.map(|id| format!("%{id} = ")).unwrap_or_default();
            let words: Vec<String> = inst
                .result_type
                .map(|ty| format!(" %{ty}"))
                .into_iter()
                .chain(operands.map(|word| format!(" {word}")))
                .collect();
            text += &format!("{result:>12}Op{}{}\n", inst.class.opname, words.concat());
        }
        Ok(text)
    }
}

/// A decimal number where that is exact enough to read back, and else a hexadecimal float.
fn float_literal(kind: FloatKind, bits: u64) -> String {
    let value = kind.decode(bits);
    let (fraction_bits, bias): (u32, i64) = match kind {
        FloatKind::Double => (52, 1023),
        FloatKind::Half => (10, 15),
        _ => (23, 127),
    };
    let exponent = (bits >> fraction_bits) as i64 & (2 * bias + 1);
    match kind {
        FloatKind::Single if value == 0.0 || (value as f32).is_normal() => format!("{:?}", value as f32),
        FloatKind::Double if value == 0.0 || value.is_normal() => format!("{value:?}"),
        FloatKind::Half if value.is_finite() => format!("{value:?}"),
        _ => {
            let digits = fraction_bits.div_ceil(4);
            let fraction = (bits & ((1 << fraction_bits) - 1)) << (4 * digits - fraction_bits);
            let sign = if value.is_sign_negative() { "-" } else { "" };
            let (lead, power) = (u8::from(exponent > 0), exponent.max(1) - bias);
            format!("{sign}0x{lead}.{fraction:0width$x}p{power:+}", width = digits as usize)
        }
    }
}
