//! The intrinsics for dot products and matrix products: `a × b + c`.

use super::Selector;
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::isa::{Flags, ModifierFlags, Modifiers};
use crate::amdgpu::machine::{Bank, Src, Word, Words};
use crate::mir::Value;

/// What an intrinsic has besides the three operands.
#[derive(Clone, Copy)]
enum Options {
    None,
    /// Whether to saturate, last.
    Clamp,
    /// The same, for signed factors. Chips that can mix signs say so with modifiers.
    SignedClamp,
    /// Whether each factor is signed, before it; and whether to saturate.
    Signs,
    /// Whether 16-bit sums are in the high halves. Unless it `keeps` them, the other halves are undefined.
    Half {
        keeps: bool,
    },
    /// Three ways to broadcast between blocks, of which lanec has none.
    Broadcasts,
}

/// An intrinsic's name, and its opcodes, of which a chip has at most one.
#[rustfmt::skip]
const PRODUCTS: &[(&str, Options, &[Opcode])] = &[
    ("fdot2", Options::Clamp, &[V_DOT2_F32_F16]),
    ("udot2", Options::Clamp, &[V_DOT2_U32_U16]),
    ("sdot2", Options::Clamp, &[V_DOT2_I32_I16]),
    ("udot4", Options::Clamp, &[V_DOT4_U32_U8]),
    ("udot8", Options::Clamp, &[V_DOT8_U32_U4]),
    ("sdot4", Options::SignedClamp, &[V_DOT4_I32_I8, V_DOT4_I32_IU8]),
    ("sdot8", Options::SignedClamp, &[V_DOT8_I32_I4, V_DOT8_I32_IU4]),
    ("sudot4", Options::Signs, &[V_DOT4_I32_IU8]),
    ("sudot8", Options::Signs, &[V_DOT8_I32_IU4]),

    ("wmma.f32.16x16x16.f16", Options::None, &[V_WMMA_F32_16X16X16_F16, V_WMMA_F32_16X16X16_F16_GFX12]),
    ("wmma.f32.16x16x16.bf16", Options::None, &[V_WMMA_F32_16X16X16_BF16, V_WMMA_F32_16X16X16_BF16_GFX12]),
    ("wmma.f16.16x16x16.f16", Options::Half { keeps: false }, &[V_WMMA_F16_16X16X16_F16, V_WMMA_F16_16X16X16_F16_GFX12]),
    ("wmma.f16.16x16x16.f16.tied", Options::Half { keeps: true }, &[V_WMMA_F16_16X16X16_F16]),
    ("wmma.bf16.16x16x16.bf16", Options::Half { keeps: false }, &[V_WMMA_BF16_16X16X16_BF16, V_WMMA_BF16_16X16X16_BF16_GFX12]),
    ("wmma.bf16.16x16x16.bf16.tied", Options::Half { keeps: true }, &[V_WMMA_BF16_16X16X16_BF16]),
    ("wmma.i32.16x16x16.iu8", Options::Signs, &[V_WMMA_I32_16X16X16_IU8, V_WMMA_I32_16X16X16_IU8_GFX12]),
    ("wmma.i32.16x16x16.iu4", Options::Signs, &[V_WMMA_I32_16X16X16_IU4]),

    ("mfma.f32.16x16x4f32", Options::Broadcasts, &[V_MFMA_F32_16X16X4_F32]),
    ("mfma.f32.32x32x2f32", Options::Broadcasts, &[V_MFMA_F32_32X32X2_F32]),
    ("mfma.f32.16x16x16f16", Options::Broadcasts, &[V_MFMA_F32_16X16X16_F16]),
    ("mfma.f32.32x32x8f16", Options::Broadcasts, &[V_MFMA_F32_32X32X8_F16]),
    ("mfma.f32.16x16x16bf16.1k", Options::Broadcasts, &[V_MFMA_F32_16X16X16_BF16, V_MFMA_F32_16X16X16_BF16_1K]),
    ("mfma.f32.32x32x8bf16.1k", Options::Broadcasts, &[V_MFMA_F32_32X32X8_BF16, V_MFMA_F32_32X32X8_BF16_1K]),
    ("mfma.i32.16x16x16i8", Options::Broadcasts, &[V_MFMA_I32_16X16X16_I8]),
    ("mfma.i32.32x32x8i8", Options::Broadcasts, &[V_MFMA_I32_32X32X8_I8]),
    ("mfma.i32.16x16x32.i8", Options::Broadcasts, &[V_MFMA_I32_16X16X32_I8]),
    ("mfma.i32.32x32x16.i8", Options::Broadcasts, &[V_MFMA_I32_32X32X16_I8]),
    ("mfma.f64.16x16x4f64", Options::Broadcasts, &[V_MFMA_F64_16X16X4_F64]),
];

#[derive(Clone, Copy)]
pub(super) struct Product {
    options: Options,
    opcodes: &'static [Opcode],
}

impl Product {
    pub(super) fn named(name: &str) -> Option<Self> {
        PRODUCTS.iter().find(|row| row.0 == name).map(|&(_, options, opcodes)| Self { options, opcodes })
    }

    /// Whether each lane has its own part of the result.
    pub(super) fn is_matrix(self) -> bool {
        self.opcodes[0].info().is(Flags::MATRIX)
    }
}

impl Selector<'_> {
    pub(super) fn product(&mut self, Product { options, opcodes }: Product, args: &[Value]) -> Option<Words> {
        let (f, subtarget) = (self.f, self.e.subtarget);
        let opcode = opcodes.iter().copied().find(|opcode| opcode.exists_on(subtarget.chip))?;
        let (info, bit) = (opcode.info(), |value| f.as_bits(value).map(|bits| bits as u8 & 1));
        let (operands, neg, opsel, clamp) = match (options, args) {
            (Options::None, &[a, b, c]) => ([a, b, c], 0, 0, 0),
            (Options::SignedClamp, &[a, b, c, clamp]) if info.is(Flags::SIGN_MODIFIERS) => {
                ([a, b, c], 3, 0, bit(clamp)?)
            }
            (Options::Clamp | Options::SignedClamp, &[a, b, c, clamp]) => ([a, b, c], 0, 0, bit(clamp)?),
            (Options::Signs, &[a_signed, a, b_signed, b, c, clamp]) => {
                ([a, b, c], bit(a_signed)? | bit(b_signed)? << 1, 0, bit(clamp)?)
            }
            // gfx12 packs such sums, so it has no halves to choose from.
            (Options::Half { .. }, &[a, b, c, high]) if opcode == opcodes[0] || bit(high)? == 0 => {
                ([a, b, c], 0, bit(high)? << 2, 0)
            }
            (Options::Broadcasts, &[a, b, c, x, y, z])
                if [x, y, z].map(|it| f.as_bits(it)) == [Some(0); 3] =>
            {
                ([a, b, c], 0, 0, 0)
            }
            _ => return None,
        };
        let [a, b, mut c] = operands.map(|operand| self.words(operand));
        if ![&a, &b, &c]
            .iter()
            .zip(info.srcs())
            .all(|(words, src)| src.ty.dwords(subtarget.wave) == Some(words.len() as u8))
        {
            return None;
        }
        if info.is(Flags::MATRIX) {
            if c.iter().all(|word| word.constant() == Some(0))
                && !matches!(options, Options::Half { keeps: true })
            {
                c = [Word::ZERO][..].into();
            } else {
                // The result overwrites the sum, but must not overwrite a factor. Equal constants share a register.
                for word in c.iter_mut().filter(|word| a.contains(word) || b.contains(word)) {
                    let shared = Word::Value(self.e.in_bank(*word, Bank::Vector));
                    *word = self.e.word(V_MOV_B32, &[shared.into()]);
                }
            }
        }
        let flags = if clamp == 1 { ModifierFlags::CLAMP } else { ModifierFlags::empty() };
        Some(self.e.op_with(
            opcode,
            Modifiers { neg, opsel, flags, ..Modifiers::default() },
            &[a, b, c].map(Src::from),
        ))
    }
}
