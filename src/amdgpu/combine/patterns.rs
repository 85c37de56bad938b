//! The patterns of instructions that one can replace.

use smallvec::SmallVec;

use super::{Combiner, both_orders, constant, is_literal, is_reversed, lanes};
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::isa::{Flags, ModifierFlags, OperandType, Setting};
use crate::amdgpu::machine::{Bank, Native, Op, Src, Word};
use crate::amdgpu::select::GROUP_ID_X;
use crate::mir::Value;

/// `outer(inner(a, b), c)` is `fused(a, b, c)`. A vector shift's operands count in their natural order.
const FUSIONS: [(Opcode, Opcode, Opcode); 23] = [
    (V_ADD_NC_U32, V_MUL_U32_U24, V_MAD_U32_U24),
    (V_ADD_NC_U32, V_MUL_I32_I24, V_MAD_I32_I24),
    (V_ADD_NC_U32, V_ADD_NC_U32, V_ADD3_U32),
    (V_ADD_NC_U32, V_LSHLREV_B32, V_LSHL_ADD_U32),
    (V_ADD_NC_U32, V_XOR_B32, V_XAD_U32),
    (V_LSHLREV_B32, V_ADD_NC_U32, V_ADD_LSHL_U32),
    (V_OR_B32, V_LSHLREV_B32, V_LSHL_OR_B32),
    (V_OR_B32, V_AND_B32, V_AND_OR_B32),
    (V_OR_B32, V_OR_B32, V_OR3_B32),
    (V_XOR_B32, V_XOR_B32, V_XOR3_B32),
    (V_MIN_I32, V_MIN_I32, V_MIN3_I32),
    (V_MIN_U32, V_MIN_U32, V_MIN3_U32),
    (V_MIN_F32, V_MIN_F32, V_MIN3_F32),
    (V_MAX_I32, V_MAX_I32, V_MAX3_I32),
    (V_MAX_U32, V_MAX_U32, V_MAX3_U32),
    (V_MAX_F32, V_MAX_F32, V_MAX3_F32),
    (V_MIN_I32, V_MAX_I32, V_MAXMIN_I32),
    (V_MIN_U32, V_MAX_U32, V_MAXMIN_U32),
    (V_MIN_F32, V_MAX_F32, V_MAXMIN_F32),
    (V_MAX_I32, V_MIN_I32, V_MINMAX_I32),
    (V_MAX_U32, V_MIN_U32, V_MINMAX_U32),
    (V_MAX_F32, V_MIN_F32, V_MINMAX_F32),
    (V_ADD_NC_U32, S_ADD_I32, V_ADD3_U32),
];

impl Combiner<'_> {
    pub(super) fn absorb(&mut self) -> Option<()> {
        let opcode = self.f.op(self.inst).opcode()?;
        if lanes::TAKE_DPP.contains(&opcode) && self.absorb_lane_move().is_some() {
            return Some(());
        }
        match opcode {
            V_MOV_B32_DPP => self.untie_lane_move(),
            V_CVT_F32_F16 => self.widen_high_half(),
            V_FMA_F32 => self.mix_halves(),
            V_LSHLREV_B32 => self.raise_half().or_else(|| self.fuse(opcode)),
            V_AND_B32 | S_AND_B32 => self
                .mask_field(opcode)
                .or_else(|| self.with_complement(opcode))
                .or_else(|| self.tabulate(opcode)),
            V_ASHRREV_I32 | S_ASHR_I32 | V_LSHRREV_B32 | S_LSHR_B32 => self.shifted_field(opcode),
            V_XOR_B32 => {
                self.blend_by_difference().or_else(|| self.fuse(opcode)).or_else(|| self.tabulate(opcode))
            }
            V_OR_B32 => self
                .blend()
                .or_else(|| self.join_halves())
                .or_else(|| self.with_complement(opcode))
                .or_else(|| self.fuse(opcode))
                .or_else(|| self.tabulate(opcode)),
            V_ADD_NC_U32 => {
                self.fuse(opcode).or_else(|| self.multiply_add()).or_else(|| self.add_boolean(opcode))
            }
            V_SUB_NC_U32 => self.add_boolean(opcode),
            V_MUL_I32_I24 | V_MUL_U32_U24 => self.skip_extension(opcode),
            V_MED3_F32 => self.clamp(self.srcs(self.inst)?),
            V_MIN_F32 => self.clamp_of_maximum().or_else(|| self.fuse(opcode)),
            V_MIN_I32 | V_MIN_U32 | V_MAX_I32 | V_MAX_U32 | V_MAX_F32 => self.fuse(opcode),
            V_CVT_F32_U32 | V_CVT_F32_I32 => self.convert_byte(),
            V_PERM_B32 => {
                self.narrow_pair().or_else(|| self.mix_into_high_half()).or_else(|| self.join_loaded_halves())
            }
            V_CVT_F16_F32 => self.mix_into_low_half(),
            S_ADD_I32 => self.scalar_shift_add(),
            S_MUL_I32 => self.multiply_group_id(),
            _ if opcode.info().is(Flags::STORE) => self.store_high_half(),
            _ => None,
        }
    }

    fn fuse(&mut self, outer: Opcode) -> Option<()> {
        self.is_fed_by(|inner| FUSIONS.iter().any(|row| (row.0, row.1) == (outer, inner))).then_some(())?;
        let [first, second] = &self.srcs(self.inst)?;
        let orders =
            &[[first, second], [second, first]][..if outer.info().is(Flags::COMMUTES) { 2 } else { 1 }];
        orders.iter().find_map(|&[x, c]| {
            let producer = self.sole_producer(x)?;
            let inner = self.f.op(producer).opcode()?;
            let fused = FUSIONS.iter().find(|row| (row.0, row.1) == (outer, inner))?.2;
            let [a, b] = self.srcs(producer)?;
            self.replace(fused, &[a, b, c.clone()])
        })
    }

    /// Any two logical operations are one, with a truth table.
    fn tabulate(&mut self, outer: Opcode) -> Option<()> {
        let apply = |opcode, a: u8, b: u8| match opcode {
            V_AND_B32 => Some(a & b),
            V_OR_B32 => Some(a | b),
            V_XOR_B32 => Some(a ^ b),
            _ => None,
        };
        V_BITOP3_B32.exists_on(self.subtarget.chip).then_some(())?;
        both_orders(self.srcs(self.inst)?).into_iter().find_map(|[x, c]| {
            let producer = self.sole_producer(&x)?;
            let table = apply(outer, apply(self.f.op(producer).opcode()?, 0xf0, 0xcc)?, 0xaa)?;
            let [a, b] = self.srcs(producer)?;
            let srcs = [a, b, c];
            (!srcs.iter().any(is_literal)).then(|| self.replace(V_BITOP3_B32, &srcs))??;
            let native = self.f.op(self.inst).native()?;
            self.rewrite(Native { mods: Setting::TruthTable.set(native.mods, table), ..native }, &[]);
            Some(())
        })
    }

    /// `a * b + c`, as the low half of the 64-bit multiply-add.
    fn multiply_add(&mut self) -> Option<()> {
        self.is_fed_by(|inner| inner == V_MUL_LO_U32).then_some(())?;
        both_orders(self.srcs(self.inst)?).into_iter().find_map(|[product, mut addend]| {
            let [a, b] = self.inner(&product, V_MUL_LO_U32)?;
            addend.words.push(Word::Undef);
            self.replace(V_MAD_U64_U32, &[a, b, addend])
        })
    }

    /// `x ± (condition ? 1 : 0)` takes the condition as its carry.
    fn add_boolean(&mut self, opcode: Opcode) -> Option<()> {
        let adds = opcode == V_ADD_NC_U32;
        both_orders(self.srcs(self.inst)?).into_iter().take(1 + usize::from(adds)).find_map(|[x, bit]| {
            let [zero, one, condition] = self.inner(&bit, V_CNDMASK_B32)?;
            let with_carry = match (constant(&zero)?, constant(&one)?, adds) {
                (0, 1, true) | (0, u32::MAX, false) => V_ADD_CO_CI_U32,
                (0, 1, false) | (0, u32::MAX, true) => V_SUB_CO_CI_U32,
                _ => return None,
            };
            self.replace(with_carry, &[x, zero, condition])
        })
    }

    /// A 24-bit multiply extends its operands by itself.
    fn skip_extension(&mut self, opcode: Opcode) -> Option<()> {
        let srcs: [Src; 2] = self.srcs(self.inst)?;
        let unextended = |src: &Src| match opcode {
            V_MUL_U32_U24 => (self.shared(src, V_AND_B32).or_else(|| self.shared(src, S_AND_B32)))
                .and_then(|[x, mask]| (constant(&mask)? == 0xff_ffff).then_some(x)),
            _ if let Some([x, field]) = self.shared(src, S_BFE_I32) => {
                (constant(&field)? == 24 << 16).then_some(x)
            }
            _ => self.shared(src, V_BFE_I32).and_then(|[x, start, width]| {
                ((constant(&start)?, constant(&width)?) == (0, 24)).then_some(x)
            }),
        };
        let [a, b] = srcs.each_ref().map(|src| unextended(src).unwrap_or_else(|| src.clone()));
        self.replace(opcode, &[a, b])
    }

    /// `width` bits of `x`, from bit `start`.
    fn extract(&mut self, is_signed: bool, x: Src, start: Src, width: u32) -> Option<()> {
        if self.f.ty(self.f.result(self.inst)) == Bank::Vector {
            self.replace(if is_signed { V_BFE_I32 } else { V_BFE_U32 }, &[x, start, width.into()])
        } else {
            let field = constant(&start).filter(|&start| start < 32)? | width << 16;
            self.replace(if is_signed { S_BFE_I32 } else { S_BFE_U32 }, &[x, field.into()])
        }
    }

    /// `x >> start & mask`
    fn mask_field(&mut self, opcode: Opcode) -> Option<()> {
        let [shifted, mask] = self.srcs(self.inst)?;
        let width = constant(&mask)?.checked_add(1).filter(|bound| bound.is_power_of_two())?.ilog2();
        let [x, start] =
            self.inner(&shifted, if opcode == V_AND_B32 { V_LSHRREV_B32 } else { S_LSHR_B32 })?;
        self.extract(false, x, start, width)
    }

    /// `x << up >> down`
    fn shifted_field(&mut self, opcode: Opcode) -> Option<()> {
        let [shifted, down] = self.srcs(self.inst)?;
        let [x, up] = self.inner(&shifted, if is_reversed(opcode) { V_LSHLREV_B32 } else { S_LSHL_B32 })?;
        let down = constant(&down).filter(|down| (1..32).contains(down))?;
        let start = down.checked_sub(constant(&up)?)?;
        self.extract(matches!(opcode, V_ASHRREV_I32 | S_ASHR_I32), x, start.into(), 32 - down)
    }

    /// `a & ~b` and `a | ~b`
    fn with_complement(&mut self, opcode: Opcode) -> Option<()> {
        both_orders(self.srcs(self.inst)?).into_iter().find_map(|[a, not_b]| {
            let b = self.sole_producer(&not_b).and_then(|_| self.complemented(&not_b))?;
            match opcode {
                S_AND_B32 => self.replace(S_AND_NOT1_B32, &[a, b]),
                V_AND_B32 => self.replace(V_BFI_B32, &[b, 0.into(), a]),
                _ => self.replace(V_BFI_B32, &[b, a, u32::MAX.into()]),
            }
        })
    }

    /// `(a ^ b) & mask ^ b` takes `a` where the mask is set and `b` elsewhere.
    fn blend_by_difference(&mut self) -> Option<()> {
        both_orders(self.srcs(self.inst)?).into_iter().find_map(|[masked, b]| {
            both_orders(self.inner(&masked, V_AND_B32)?).into_iter().find_map(|[difference, mask]| {
                let orders = both_orders(
                    self.shared(&difference, V_XOR_B32).or_else(|| self.shared(&difference, S_XOR_B32))?,
                );
                let [a, b] = orders.into_iter().find(|[_, other]| *other == b)?;
                self.replace(V_BFI_B32, &[mask, a, b])
            })
        })
    }

    /// `a & mask | b & ~mask`, and the majority `a & b | c & (a | b)`.
    fn blend(&mut self) -> Option<()> {
        both_orders(self.srcs(self.inst)?).into_iter().find_map(|[first, second]| {
            both_orders(self.inner(&first, V_AND_B32)?).into_iter().find_map(|[a, mask]| {
                if let Some([other, zero, b]) = self.inner(&second, V_BFI_B32) {
                    return (other == mask && constant(&zero) == Some(0))
                        .then(|| self.replace(V_BFI_B32, &[mask, a, b]))?;
                }
                let is_complement = |[_, other]: &[Src; 2]| {
                    constant(other).is_some_and(|bits| constant(&mask) == Some(!bits))
                        || self.complemented(other).as_ref() == Some(&mask)
                };
                let [b, _] = both_orders(self.inner(&second, V_AND_B32)?).into_iter().find(is_complement)?;
                self.replace(V_BFI_B32, &[mask, a, b])
            })
        })
    }

    fn clamp_of_maximum(&mut self) -> Option<()> {
        let [raised, high] = self.srcs(self.inst)?;
        let is_unit = |low: &Src| (constant(low), constant(&high)) == (Some(0), Some(1f32.to_bits()));
        if let Some([a, b, low]) = self.inner(&raised, V_MAX3_F32) {
            is_unit(&low).then(|| self.replace(V_MAX_F32, &[a, b]))??;
            let mut native = self.f.op(self.inst).native()?;
            native.mods.flags |= ModifierFlags::CLAMP;
            self.f.set_op(self.inst, Op::Native(native));
            return Some(());
        }
        let [x, low] = self.inner(&raised, V_MAX_F32)?;
        is_unit(&low).then(|| self.replace(V_MED3_F32, &[x, low, high]))??;
        self.clamp(self.srcs(self.inst)?).or(Some(()))
    }

    /// The median of `x`, 0 and 1 is a modifier of the instruction that makes `x`. Both turn NaN into 0.
    fn clamp(&mut self, [x, low, high]: [Src; 3]) -> Option<()> {
        let producer = self
            .sole_producer(&x)
            .filter(|_| (constant(&low), constant(&high)) == (Some(0), Some(1f32.to_bits())))?;
        let mut native = self.f.op(producer).native()?;
        let info = native.opcode.info();
        if !info.is(Flags::CLAMP)
            || info.defs()[0].ty != OperandType::F32
            || native.mods.extension().is_some()
        {
            return None;
        }
        native.mods.flags |= ModifierFlags::CLAMP;
        let (result, args) =
            (self.f.result(self.inst), SmallVec::<[Value; 4]>::from_slice(self.f.args(producer)));
        self.f.remove_inst(self.inst);
        self.f.set_op(producer, Op::Native(native));
        self.f.set_operands(producer, &[result], &args);
        Some(())
    }

    fn convert_byte(&mut self) -> Option<()> {
        let [byte] = self.srcs(self.inst)?;
        let (x, start) = if let Some([x, mask]) = self.shared(&byte, V_AND_B32) {
            (x, (constant(&mask)? == 0xff).then_some(0)?)
        } else if let Some([x, start, width]) = self.shared(&byte, V_BFE_U32) {
            (x, constant(&start).filter(|start| start % 8 == 0 && constant(&width) == Some(8))?)
        } else {
            self.shared(&byte, V_LSHRREV_B32)
                .and_then(|[x, start]| Some((x, constant(&start).filter(|&it| it == 24)?)))?
        };
        let opcodes = [V_CVT_F32_UBYTE0, V_CVT_F32_UBYTE1, V_CVT_F32_UBYTE2, V_CVT_F32_UBYTE3];
        self.replace(*opcodes.get(start as usize / 8)?, &[x])
    }

    /// Where a trap temporary holds the work-group's id, it needs no copy.
    fn multiply_group_id(&mut self) -> Option<()> {
        both_orders(self.srcs(self.inst)?).into_iter().find_map(|[copy, factor]| {
            let [id] = self.shared(&copy, S_MOV_B32)?;
            let is_id =
                matches!(id.words[0], Word::Value(value) if self.f.as_reg(value) == Some(GROUP_ID_X.into()));
            is_id.then(|| self.replace(S_MUL_I32, &[id, factor]))?
        })
    }

    fn scalar_shift_add(&mut self) -> Option<()> {
        both_orders(self.srcs(self.inst)?).into_iter().find_map(|[shifted, addend]| {
            let [x, amount] = self.inner(&shifted, S_LSHL_B32)?;
            let opcodes = [S_LSHL1_ADD_U32, S_LSHL2_ADD_U32, S_LSHL3_ADD_U32, S_LSHL4_ADD_U32];
            self.replace(*opcodes.get(constant(&amount)?.checked_sub(1)? as usize)?, &[x, addend])
        })
    }
}
