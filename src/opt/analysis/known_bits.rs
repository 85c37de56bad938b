//! The known bits of every integer in a function.
//!
//! One sweep visits definitions before their uses, so a query is a look-up. A phi's inputs from
//! later in a loop are judged by their shape: `i = phi [0, next]; next = i + 4`, taken while
//! `next < 64`, is a multiple of 4 below 64.

use cranelift_entity::SecondaryMap;

use super::bits::{Bits, mask};
use super::dispatch;
use crate::mir::generic::{IntCond, Shape};
use crate::mir::{Block, Const, Context, Flags, Function, Inst, Op, Scalar, Type, Value};

#[derive(Default)]
pub(crate) struct KnownBits {
    table: SecondaryMap<Value, Option<Bits>>,
}

/// The lane width of the types that [`Bits`] can describe.
pub(in crate::opt) fn narrow_width(ty: Type) -> Option<u32> {
    if let Type::Int(bits @ ..=64) | Type::Vector(Scalar::Int(bits @ ..=64), _) = ty {
        Some(bits.into())
    } else {
        None
    }
}

impl KnownBits {
    /// Knows nothing yet.
    pub(in crate::opt) fn new(f: &Function) -> Self {
        Self { table: f.value_table() }
    }

    pub(crate) fn of(cx: &Context, f: &Function) -> Self {
        let mut known = Self::new(f);
        for &block in f.cfg().reverse_post_order() {
            f.insts(block).for_each(|inst| known.learn(cx, f, inst));
        }
        known
    }

    /// What is known of `value`. Anything but an integer of at most 64 bits reads as 64 unknown bits.
    #[inline]
    pub(crate) fn get(&self, f: &Function, value: Value) -> Bits {
        self.table[value].unwrap_or_else(|| self.of_leaf(f, value))
    }

    fn of_leaf(&self, f: &Function, value: Value) -> Bits {
        match (narrow_width(f.ty(value)), f.as_const(value)) {
            (Some(width), Some(&Const::Bits(bits))) => Bits::constant(width, bits),
            (Some(width), Some(Const::Composite(lanes))) => self.any_of(f, width, lanes),
            (width, _) => Bits::unknown(width.unwrap_or(64)),
        }
    }

    /// Records what follows for the result of `inst` from what is known of its operands.
    #[inline]
    pub(in crate::opt) fn learn(&mut self, cx: &Context, f: &Function, inst: Inst) {
        if let [result] = *f.defs(inst)
            && let Some(width) = narrow_width(f.ty(result))
        {
            self.table[result] = Some(self.derive(cx, f, inst, width).unwrap_or(Bits::unknown(width)));
        }
    }

    fn any_of(&self, f: &Function, width: u32, values: &[Value]) -> Bits {
        values.iter().map(|&value| self.get(f, value)).reduce(Bits::either).unwrap_or(Bits::unknown(width))
    }

    #[inline(never)]
    fn derive(&self, cx: &Context, f: &Function, inst: Inst, width: u32) -> Option<Bits> {
        let args = f.args(inst);
        let arg = |index: usize| self.get(f, args[index]);
        let narrow_source = || narrow_width(f.ty(args[0])).map(|_| arg(0));
        Some(match f.op(inst) {
            Op::Phi => self.derive_phi(f, inst, width)?,
            Op::Select => arg(1).either(arg(2)),
            Op::ZExt => arg(0).zext(width),
            Op::SExt | Op::Trunc => narrow_source()?.resize(width),
            Op::ExtractElement => arg(0),
            Op::InsertElement | Op::ShuffleVector => arg(0).either(arg(1)),
            Op::BuildVector => self.any_of(f, width, args),
            Op::Ctlz | Op::Cttz | Op::Ctpop => Bits::at_most(width, width.into()),
            Op::Abs => Some(arg(0)).filter(|x| x.is_non_negative())?,
            Op::Intrinsic(it) if Some(it) == cx.platform.broadcast => arg(0),
            Op::Intrinsic(_) | Op::Load(_) => match dispatch::bounds(cx, f, f.result(inst))? {
                (least, greatest) if least == greatest => Bits::constant(width, least.into()),
                (_, greatest) => Bits::at_most(width, greatest.into()),
            },
            op if op.info().shape == Shape::Int(2) => binary(op, f.flags(inst), arg(0), arg(1))?,
            _ => return None,
        })
    }

    fn derive_phi(&self, f: &Function, phi: Inst, width: u32) -> Option<Bits> {
        let inputs = || f.phi_inputs(phi).map(|(pred, input)| (pred, f.resolve(input)));
        let is_seen =
            |&(_, input): &(Block, Value)| f.def_inst(input).is_none() || self.table[input].is_some();
        let start = inputs().filter(is_seen).map(|(_, input)| self.get(f, input)).reduce(Bits::either)?;
        let mut unseen = inputs().filter(|input| !is_seen(input));
        let Some((latch, next)) = unseen.next() else { return Some(start) };
        let (inst, step) = self.step(f, f.result(phi), next).filter(|_| unseen.next().is_none())?;

        let kept = kept_by_step(f, inst, start, step);
        let counts_by_one = f.op(inst) == Op::Add && step.as_constant() == Some(1);
        // While it stays below this, the next step cannot make it negative.
        let has_room = |limit: u64| {
            let next = start.max().max(limit.saturating_sub(1)).saturating_add(step.max());
            f.op(inst) == Op::Add && next <= mask(width - 1)
        };
        let limit = self.test_on_edge(f, latch, f.block_of(phi), next).and_then(|(cond, limit)| match cond {
            IntCond::Ult => Some(limit.max()),
            IntCond::Slt => Some(limit.range(true).1.max(0) as u64)
                .filter(|&limit| kept.is_non_negative() || has_room(limit)),
            IntCond::Ne if counts_by_one && limit.as_constant() > Some(start.max()) => Some(limit.max()),
            _ => None,
        });
        let greatest = limit.map_or(u64::MAX, |limit| limit.saturating_sub(1));
        Some(start.either(kept.both(Bits::at_most(width, greatest))))
    }

    /// The instruction that computes `next` from `current`, and its other operand.
    fn step(&self, f: &Function, current: Value, next: Value) -> Option<(Inst, Bits)> {
        let inst = f.def_inst(next)?;
        let &[first, second] = f.args(inst) else { return None };
        (f.resolve(first) == current).then(|| (inst, self.get(f, f.resolve(second))))
    }

    /// A comparison of `value` that is true whenever control goes from `pred` to `block`.
    fn test_on_edge(&self, f: &Function, pred: Block, block: Block, value: Value) -> Option<(IntCond, Bits)> {
        let branch = f.branch(pred).filter(|branch| branch.if_true != branch.if_false)?;
        let (Op::ICmp(cond), &[left, right]) = f.def_op(f.resolve(branch.condition))? else { return None };
        let cond = if branch.if_true == block { cond } else { cond.inverted() };
        (f.resolve(left) == value).then(|| (cond, self.get(f, f.resolve(right))))
    }
}

/// The facts about `start` that survive any number of runs of `inst`.
fn kept_by_step(f: &Function, inst: Inst, start: Bits, step: Bits) -> Bits {
    let width = start.width();
    let low_zeros = |count| Bits::multiple_of_power(width, count);
    let stays_positive =
        f.flags(inst).contains(Flags::NSW) && start.is_non_negative() && step.is_non_negative();
    let sign = Bits::at_most(width, mask(width - u32::from(stays_positive)));
    match f.op(inst) {
        Op::Add => low_zeros(start.trailing_zeros().min(step.trailing_zeros())).both(sign),
        Op::Sub => low_zeros(start.trailing_zeros().min(step.trailing_zeros())),
        Op::Mul | Op::Shl => low_zeros(start.trailing_zeros()).both(sign),
        Op::LShr | Op::UDiv | Op::And => Bits::at_most(width, start.max()),
        Op::AShr if start.is_non_negative() => Bits::at_most(width, start.max()),
        _ => Bits::unknown(width),
    }
}

fn binary(op: Op, flags: Flags, a: Bits, b: Bits) -> Option<Bits> {
    let width = a.width();
    let at_most = |max| Bits::at_most(width, max);
    let amount = b.as_constant().filter(|&amount| amount < width.into()).map(|amount| amount as u32);
    let least_amount = b.ones.min(u64::from(width) - 1) as u32;
    let are_positive = a.is_non_negative() && b.is_non_negative();
    let bits = match op {
        Op::And => a.and(b),
        Op::Or => a.or(b),
        Op::Xor => a.xor(b),
        Op::Add => a.add(b, false),
        Op::Sub if flags.contains(Flags::NUW) => a.add(b.not(), true).both(at_most(a.max())),
        Op::Sub => a.add(b.not(), true),
        Op::Mul => a.mul(b),
        Op::Shl => amount.map_or_else(
            || {
                let greatest = u128::from(a.max()) << b.max().min(64);
                Bits::multiple_of_power(width, a.trailing_zeros() + least_amount)
                    .both(at_most(greatest.try_into().unwrap_or(u64::MAX)))
            },
            |amount| a.shl(amount),
        ),
        Op::LShr => amount.map_or(at_most(a.max() >> least_amount), |amount| a.lshr(amount)),
        Op::AShr if amount.is_some() => a.ashr(amount?),
        Op::AShr if a.is_non_negative() => at_most(a.max() >> least_amount),
        Op::AShr | Op::SRem if !are_positive => Bits::unknown(width).with_sign_bits(a.sign_bits()),
        Op::UDiv => at_most(a.max() / b.ones.max(1)),
        Op::SDiv if are_positive => at_most(a.max() / b.ones.max(1)),
        Op::URem | Op::SRem => at_most(a.max().min(b.max().saturating_sub(1))),
        Op::UMulH => at_most(((u128::from(a.max()) * u128::from(b.max())) >> width) as u64),
        Op::UMin => a.either(b).both(at_most(a.max().min(b.max()))),
        Op::SMin if are_positive => a.either(b).both(at_most(a.max().min(b.max()))),
        Op::SMax if a.is_non_negative() || b.is_non_negative() => {
            a.either(b).both(at_most(a.range(true).1.max(b.range(true).1) as u64))
        }
        Op::UMax | Op::SMin | Op::SMax => a.either(b),
        Op::USubSat => at_most(a.max()),
        _ => return None,
    };
    let stays_positive = match op {
        Op::Add | Op::Mul => are_positive,
        Op::Shl => a.is_non_negative(),
        _ => false,
    };
    Some(if stays_positive && flags.contains(Flags::NSW) {
        bits.both(at_most(mask(width - 1)))
    } else {
        bits
    })
}
