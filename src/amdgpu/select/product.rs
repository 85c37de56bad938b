//! The intrinsics for dot products and matrix products: `a × b + c`.

use super::Selector;
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::isa::{Flags, ModifierFlags, Modifiers};
use crate::amdgpu::machine::{Bank, Src, Word, Words};
use crate::mir::Value;

/// What an intrinsic has besides the three operands.
#[derive(Clone, Copy)]
pub(super) enum Options {
    Plain,
    /// Whether to saturate, last.
    Clamp,
    /// The same, for signed factors. Chips that can mix signs say so with modifiers.
    SignedClamp,
    /// Whether each factor is signed, before it; and whether to saturate.
    Signs,
    /// Whether 16-bit sums are in the high halves. The other halves are undefined.
    Half,
    /// The same, but the other halves are kept.
    TiedHalf,
    /// Three ways to broadcast between blocks, of which lanec has none.
    Broadcasts,
}

impl Selector<'_> {
    pub(super) fn product(&mut self, options: Options, opcodes: &[Opcode], args: &[Value]) -> Option<Words> {
        let (f, subtarget) = (self.f, self.e.subtarget);
        let opcode = opcodes.iter().copied().find(|opcode| opcode.exists_on(subtarget.chip))?;
        let (info, bit) = (opcode.info(), |value| f.as_bits(value).map(|bits| bits as u8 & 1));
        let (operands, neg, opsel, clamp) = match (options, args) {
            (Options::Plain, &[a, b, c]) => ([a, b, c], 0, 0, 0),
            (Options::SignedClamp, &[a, b, c, clamp]) if info.is(Flags::SIGN_MODIFIERS) => {
                ([a, b, c], 3, 0, bit(clamp)?)
            }
            (Options::Clamp | Options::SignedClamp, &[a, b, c, clamp]) => ([a, b, c], 0, 0, bit(clamp)?),
            (Options::Signs, &[a_signed, a, b_signed, b, c, clamp]) => {
                ([a, b, c], bit(a_signed)? | bit(b_signed)? << 1, 0, bit(clamp)?)
            }
            // gfx12 packs such sums, so it has no halves to choose from.
            (Options::Half | Options::TiedHalf, &[a, b, c, high])
                if opcode == opcodes[0] || bit(high)? == 0 =>
            {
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
            if c.iter().all(|word| word.constant() == Some(0)) && !matches!(options, Options::TiedHalf) {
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
