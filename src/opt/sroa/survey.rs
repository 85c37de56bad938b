//! Finds every access to an alloca, or that it has to stay in memory.

use super::Indexed;
use crate::mir::{Align, Context, Flags, Function, Inst, Op, Type, Users, Value};

/// The most bytes that a copy or an aggregate access may have and be split.
const LARGEST_SPLIT: u64 = 1024;
/// The most elements that a variable index may choose among.
const MOST_CHOICES: u64 = 16;
/// The most selects that one array may cost. Stack traffic is shorter than many more.
const MOST_SELECTS: u64 = 160;

/// An alloca that can become values.
pub(super) struct Slot {
    pub(super) alloca: Value,
    pub(super) ty: Type,
    pub(super) size: u64,
    pub(super) align: Align,
    pub(super) uses: Vec<Use>,
}

/// An instruction that reads or writes a slot.
#[derive(Clone, Copy)]
pub(super) struct Use {
    pub(super) inst: Inst,
    pub(super) offset: Offset,
    pub(super) size: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Offset {
    Constant(i64),
    /// `phase` plus a multiple of `stride`, which is a power of two.
    Variable {
        phase: i64,
        stride: u64,
    },
}

impl Offset {
    fn plus(self, f: &Function, step: Value) -> Self {
        match (self, f.as_signed(step)) {
            (Self::Constant(offset), Some(step)) => Self::Constant(offset.saturating_add(step)),
            (Self::Variable { phase, stride }, Some(step)) => {
                Self::Variable { phase: phase.wrapping_add(step), stride }
            }
            (Self::Constant(phase), None) => Self::Variable { phase, stride: stride_of(f, step) },
            (Self::Variable { phase, stride }, None) => {
                Self::Variable { phase, stride: stride.min(stride_of(f, step)) }
            }
        }
    }
}

/// A power of two that visibly divides `step`.
fn stride_of(f: &Function, step: Value) -> u64 {
    let zeros = match f.def_op(step) {
        Some((Op::Shl, &[_, amount])) => f.as_bits(amount),
        Some((Op::Mul, &[_, factor])) => f.as_bits(factor).map(|factor| factor.trailing_zeros().into()),
        _ => None,
    };
    1 << zeros.unwrap_or(0).min(16)
}

impl Slot {
    pub(super) fn survey(
        cx: &Context,
        f: &Function,
        users: &Users,
        alloca: Inst,
        indexed: Indexed,
    ) -> Option<Self> {
        let Op::Alloca { ty, align } = f.op(alloca) else { return None };
        let size = cx
            .layout
            .size_of(ty)
            .checked_mul(f.as_bits(f.args(alloca)[0])?)
            .filter(|&size| size < 1 << 31)?;
        let mut slot = Self { alloca: f.result(alloca), ty, size, align, uses: Vec::new() };
        let mut pointers = vec![(slot.alloca, Offset::Constant(0))];
        while let Some((pointer, offset)) = pointers.pop() {
            for &inst in users.of(pointer) {
                match f.op(inst) {
                    Op::PtrAdd => pointers.push((f.result(inst), offset.plus(f, f.args(inst)[1]))),
                    Op::AddrSpaceCast => pointers.push((f.result(inst), offset)),
                    _ => slot.uses.push(Use {
                        inst,
                        offset,
                        size: accessed_size(cx, f, inst, pointer, offset)?,
                    }),
                }
            }
        }
        let mut selects = 0;
        for &access in slot.uses.iter().filter(|access| matches!(access.offset, Offset::Variable { .. })) {
            let choices = slot.choices(f, access).take(MOST_CHOICES as usize + 1).count() as u64;
            selects += choices * access.size.div_ceil(4);
            if indexed == Indexed::Keep || choices > MOST_CHOICES || selects > MOST_SELECTS {
                return None;
            }
        }
        Some(slot)
    }

    /// The offsets at which a load or a store with a variable index can stay within the slot.
    pub(super) fn choices(&self, f: &Function, access: Use) -> impl Iterator<Item = u64> + use<> {
        let (first, step) = match (access.offset, f.op(access.inst)) {
            (Offset::Variable { phase, stride }, Op::Load(how) | Op::Store(how)) => {
                let aligned = how.align.min(self.align).bytes();
                if aligned > stride { (0, aligned) } else { (phase as u64 % stride, stride) }
            }
            _ => (0, 1),
        };
        (first..(self.size + 1).saturating_sub(access.size)).step_by(step as usize)
    }
}

/// How many bytes `inst` accesses at `pointer`, if that is all it does and it can do without memory.
fn accessed_size(cx: &Context, f: &Function, inst: Inst, pointer: Value, offset: Offset) -> Option<u64> {
    let (args, is_constant) = (f.args(inst), matches!(offset, Offset::Constant(_)));
    let ty = match f.op(inst) {
        _ if f.flags(inst).contains(Flags::VOLATILE) => return None,
        Op::Load(access) if !access.is_atomic() => f.ty(f.result(inst)),
        Op::Store(access) if !access.is_atomic() && args[0] != pointer => f.ty(args[0]),
        Op::MemCpy { .. } | Op::MemMove { .. } | Op::MemSet { .. } => {
            return f.as_bits(args[2]).filter(|&length| is_constant && length <= LARGEST_SPLIT);
        }
        _ => return None,
    };
    let size = cx.layout.store_size(ty);
    let is_splittable = match ty {
        Type::Aggregate(_) => is_constant && size <= LARGEST_SPLIT,
        _ => is_constant || ty.scalar().is_some(),
    };
    is_splittable.then_some(size)
}
