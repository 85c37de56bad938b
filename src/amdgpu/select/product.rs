//! The intrinsics for dot products and matrix products: `a × b + c`.

use smallvec::{SmallVec, smallvec};

use super::Selector;
use crate::amdgpu::isa::{
    Flags, Instruction, ModifierFlags, Modifiers, Opcode, OperandType, Setting, Spreading,
};
use crate::amdgpu::machine::{Bank, Src, Word, Words};
use crate::mir::Value;

/// What an intrinsic has besides the three operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Options {
    Plain,
    /// Whether to saturate, last.
    Clamp,
    /// The same, for signed factors. Chips that can mix signs say so with modifiers.
    SignedClamp,
    /// Whether each factor is signed, before it; the indices if it is sparse; and whether to saturate.
    Signs,
    /// Whether 16-bit sums are in the high halves. The other halves are undefined.
    Half,
    /// The same, but the other halves are kept.
    TiedHalf,
    /// The instruction's settings.
    Broadcasts,
    /// The indices, and for MFMA the settings.
    Sparse,
    /// The two formats, and for each factor a byte's number and the scales. Its opcodes are without and with those.
    Scaled,
}

/// The operands of a product, in the order of its instruction.
type Operands = SmallVec<[Value; 5]>;

impl Selector<'_> {
    pub(super) fn product(&mut self, options: Options, opcodes: &[Opcode], args: &[Value]) -> Option<Words> {
        let subtarget = self.e.subtarget;
        // Two scales of zero mean none.
        let has_scales =
            options == Options::Scaled && [6, 8].iter().any(|&at| self.f.as_bits(args[at]) != Some(0));
        let opcode =
            opcodes[has_scales.into()..].iter().copied().find(|opcode| opcode.exists_on(subtarget.chip))?;
        let (operands, mods) = self.read_options(options, opcode, args)?;
        let (info, shape) = (opcode.info(), Instruction::new(opcode, &[], &[]).with(mods));
        let mut srcs = SmallVec::<[Src; 5]>::new();
        for (index, (operand, wanted)) in operands.into_iter().zip(info.srcs()).enumerate() {
            let (mut words, width) = (self.words(operand), shape.dwords(wanted.ty, subtarget.wave).into());
            if matches!(wanted.ty, OperandType::Factor(_)) {
                words.truncate(width);
            }
            (words.len() == width).then_some(())?;
            if let Some(matrix) = info.matrix() {
                let may_be_zero = index == 2 && !matrix.is_sparse && options != Options::TiedHalf;
                if may_be_zero && words.iter().all(|word| word.constant() == Some(0)) {
                    words = smallvec![Word::ZERO];
                } else if Src::from(&words).constant().is_some() {
                    words
                        .iter_mut()
                        .for_each(|word| *word = Word::Value(self.e.in_bank(*word, Bank::Vector)));
                }
            }
            srcs.push(words.into());
        }
        Some(self.e.op_with(opcode, mods, &srcs))
    }

    fn read_options(
        &self,
        options: Options,
        opcode: Opcode,
        args: &[Value],
    ) -> Option<(Operands, Modifiers)> {
        let (f, info, subtarget) = (self.f, opcode.info(), self.e.subtarget);
        let number = |value| u8::try_from(f.as_bits(value)?).ok();
        let clamping = |clamp| {
            let flags = if number(clamp)? == 1 { ModifierFlags::CLAMP } else { ModifierFlags::empty() };
            Some(Modifiers { flags, ..Modifiers::default() })
        };
        let with = |settings: &[Setting], values: &[Value]| {
            settings.iter().zip(values).try_fold(Modifiers::default(), |mods, (setting, &value)| {
                Some(
                    setting.set(mods, number(value).filter(|&value| value <= setting.most(info, subtarget))?),
                )
            })
        };
        let settings = info.settings(subtarget.chip);
        Some(match (options, args) {
            (Options::Plain, _) => (args.into(), Modifiers::default()),
            (Options::SignedClamp, &[a, b, c, clamp]) if info.is(Flags::SIGN_MODIFIERS) => {
                (smallvec![a, b, c], Modifiers { neg: 3, ..clamping(clamp)? })
            }
            (Options::Clamp | Options::SignedClamp, &[a, b, c, clamp]) => {
                (smallvec![a, b, c], clamping(clamp)?)
            }
            (Options::Signs, &[a_signed, a, b_signed, b, c, ref indices @ .., clamp]) => {
                let operands = [a, b].into_iter().chain(indices.iter().copied()).chain([c]);
                (
                    operands.collect(),
                    Modifiers { neg: number(a_signed)? | number(b_signed)? << 1, ..clamping(clamp)? },
                )
            }
            // gfx12 packs such sums, so it has no halves to choose from.
            (Options::Half | Options::TiedHalf, &[a, b, c, high])
                if info.matrix()?.spreading == Spreading::Rdna3 || number(high)? == 0 =>
            {
                (smallvec![a, b, c], Modifiers { opsel: number(high)? << 2, ..Modifiers::default() })
            }
            (Options::Broadcasts, &[a, b, c, ref values @ ..]) => {
                (smallvec![a, b, c], with(settings, values)?)
            }
            (Options::Sparse, &[a, b, c, indices, ref values @ ..]) => {
                (smallvec![a, b, indices, c], with(settings, values)?)
            }
            (Options::Scaled, &[a, b, c, a_format, b_format, a_byte, a_scales, b_byte, b_scales]) => {
                let mut mods = with(&[Setting::BlockGroup, Setting::LanePattern], &[a_format, b_format])?;
                if info.matrix()?.is_scaled {
                    let [first, second] = [number(a_byte)?, number(b_byte)?];
                    mods = Setting::ScaleLow.set(mods, first & 1 | (second & 1) << 1);
                    mods = Setting::ScaleHigh.set(mods, first >> 1 & 1 | second & 2);
                }
                (smallvec![a, b, c, a_scales, b_scales], mods)
            }
            _ => return None,
        })
    }
}
