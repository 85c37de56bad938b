//! Questions about generic instructions.

use super::{Op, Ordering, Shape};
use crate::mir::{Block, Const, Context, Flags, FnAttrs, Function, Inst, Intrinsic, Symbol, Type, Value};

/// A two-way branch: `G_BRCOND` and the `G_BR` after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Branch {
    pub(crate) condition: Value,
    pub(crate) if_true: Block,
    pub(crate) if_false: Block,
}

bitflags::bitflags! {
    /// What an instruction may do besides computing its results.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Effects: u8 {
        const READS = 1 << 0;
        /// Writes memory, or orders other accesses as volatile and atomic ones do.
        const WRITES = 1 << 1;
        /// Branches, unwinds, traps or never returns.
        const CONTROL = 1 << 2;
        const CONVERGENT = 1 << 3;
    }
}

impl Function {
    /// The address and the type of what a load, a store or an atomic operation accesses.
    pub(crate) fn access(&self, inst: Inst) -> Option<(Value, Type)> {
        // It is the result, or else the first argument.
        Some((self.address(inst)?, self.ty(self.operands(inst)[0])))
    }

    pub(crate) fn address(&self, inst: Inst) -> Option<Value> {
        Some(self.args(inst)[self.op(inst).address_position()?])
    }

    /// The two-way branch that ends `block`, if one does.
    pub(crate) fn branch(&self, block: Block) -> Option<Branch> {
        let jump = self.last_inst(block)?;
        let test = self.prev_inst(jump).filter(|&test| matches!(self.op(test), Op::BrCond))?;
        Some(Branch {
            condition: self.args(test)[0],
            if_true: self.targets(test)[0],
            if_false: self.targets(jump)[0],
        })
    }

    /// The opcode and operands of the instruction that defines `value`.
    pub(crate) fn def_op(&self, value: Value) -> Option<(Op, &[Value])> {
        self.def_inst(value).map(|inst| (self.op(inst), self.args(inst)))
    }

    /// The bits of a scalar constant, or of every lane of a vector constant whose lanes are equal.
    pub(crate) fn as_splat(&self, value: Value) -> Option<u64> {
        match self.as_const(value)? {
            Const::Composite(lanes)
                if self.ty(value).is_vector() && lanes.iter().all(|&lane| lane == lanes[0]) =>
            {
                self.as_bits(lanes[0])
            }
            _ => self.as_bits(value),
        }
    }

    /// An integer constant of at most 64 bits, or a splat of one, read as signed.
    pub(crate) fn as_signed(&self, value: Value) -> Option<i64> {
        let bits = self.as_splat(value)?;
        let unused = 64 - self.ty(value).int_bits()?;
        Some((bits << unused) as i64 >> unused)
    }

    /// The symbol that a direct call or invoke names.
    pub(crate) fn callee(&self, inst: Inst) -> Option<Symbol> {
        let (Op::Call(_) | Op::Invoke(_)) = self.op(inst) else { return None };
        match self.as_const(self.args(inst)[0]) {
            Some(&Const::Address { symbol, offset: 0 }) => Some(symbol),
            _ => None,
        }
    }

    /// The intrinsic that gives `value`.
    pub(crate) fn def_intrinsic(&self, value: Value) -> Option<Intrinsic> {
        if let (Op::Intrinsic(intrinsic), _) = self.def_op(value)? { Some(intrinsic) } else { None }
    }

    /// The attributes of an intrinsic, or of a call or invoke with those of its callee.
    pub(crate) fn call_attrs(&self, cx: &Context, inst: Inst) -> FnAttrs {
        let site = match self.op(inst) {
            Op::Call(site) | Op::Invoke(site) => site,
            Op::Intrinsic(intrinsic) => return intrinsic.row().behaviour.attrs,
            _ => return FnAttrs::empty(),
        };
        let callee = self.callee(inst).and_then(|callee| cx.symbols[callee].as_function());
        site.attrs | callee.map_or(FnAttrs::empty(), |decl| decl.attrs)
    }

    #[inline(always)]
    pub(crate) fn effects(&self, cx: &Context, inst: Inst) -> Effects {
        match self.op(inst) {
            Op::Phi | Op::Bitcast | Op::BuildVector | Op::ExtractElement => Effects::empty(),
            Op::Br | Op::BrCond => Effects::CONTROL,
            op if matches!(op.info().shape, Shape::Special) => self.special_effects(cx, inst),
            _ => Effects::empty(),
        }
    }

    #[inline(never)]
    fn special_effects(&self, cx: &Context, inst: Inst) -> Effects {
        let memory = Effects::READS | Effects::WRITES;
        match self.op(inst) {
            Op::Load(access) if access.ordering > Ordering::Unordered => memory,
            Op::Load(_) | Op::Intrinsic(_) if self.flags(inst).contains(Flags::VOLATILE) => memory,
            Op::Load(_) => Effects::READS,
            Op::Store(access) if access.ordering > Ordering::Unordered => memory,
            Op::Store(_) | Op::MemSet { .. } => Effects::WRITES,
            Op::AtomicRmw(..)
            | Op::CmpXchg { .. }
            | Op::Fence(..)
            | Op::MemCpy { .. }
            | Op::MemMove { .. } => memory,
            Op::VaStart | Op::VaCopy | Op::VaArg | Op::VaEnd => memory,
            Op::Call(_) | Op::Intrinsic(_) => {
                let attrs = self.call_attrs(cx, inst);
                let mut effects = Effects::empty();
                effects.set(Effects::READS, !attrs.contains(FnAttrs::NO_READ));
                effects.set(Effects::WRITES, !attrs.contains(FnAttrs::NO_WRITE));
                effects.set(Effects::CONTROL, !attrs.contains(FnAttrs::NO_UNWIND | FnAttrs::WILL_RETURN));
                effects.set(Effects::CONVERGENT, attrs.contains(FnAttrs::CONVERGENT));
                effects
            }
            Op::Invoke(_) => Effects::all(),
            Op::Trap | Op::SwitchMarker => Effects::CONTROL,
            op if op.is_eh_pad() => memory | Effects::CONTROL,
            _ if self.is_terminator(inst) => Effects::CONTROL,
            _ => Effects::empty(),
        }
    }

    /// Whether `inst` must stay even if nothing uses its results.
    #[inline]
    pub(crate) fn has_side_effects(&self, cx: &Context, inst: Inst) -> bool {
        self.effects(cx, inst).intersects(Effects::WRITES | Effects::CONTROL)
    }
}
