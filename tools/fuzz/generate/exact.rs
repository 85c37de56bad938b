//! The integer operations of LLVM IR on numbers of up to 64 bits, and when their flags hold.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Op {
    Add,
    Sub,
    Mul,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
    UDiv,
    SDiv,
    URem,
    SRem,
    UMin,
    UMax,
    SMin,
    SMax,
}

/// A flag that makes the result poison unless the operands keep its promise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flag {
    Nuw,
    Nsw,
    Exact,
    Disjoint,
}

/// The name of an operation or a flag in the IR.
pub(super) fn keyword(it: impl std::fmt::Debug) -> String {
    format!("{it:?}").to_lowercase()
}

pub(super) fn mask(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

pub(super) fn signed(x: u64, bits: u32) -> i64 {
    x.cast_signed() << (64 - bits) >> (64 - bits)
}

impl Op {
    pub(super) fn flags(self) -> &'static [Flag] {
        match self {
            Self::Add | Self::Sub | Self::Mul | Self::Shl => &[Flag::Nuw, Flag::Nsw],
            Self::LShr | Self::AShr | Self::UDiv | Self::SDiv => &[Flag::Exact],
            Self::Or => &[Flag::Disjoint],
            _ => &[],
        }
    }

    pub(super) fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::LShr | Self::AShr)
    }

    pub(super) fn is_division(self) -> bool {
        matches!(self, Self::UDiv | Self::SDiv | Self::URem | Self::SRem)
    }

    pub(super) fn is_intrinsic(self) -> bool {
        matches!(self, Self::UMin | Self::UMax | Self::SMin | Self::SMax)
    }

    /// Whether `b` is a defined second operand, whatever the first.
    pub(super) fn accepts(self, b: u64, bits: u32) -> bool {
        if self.is_shift() { b < bits.into() } else { !self.is_division() || b != 0 && b != mask(bits) }
    }

    pub(super) fn apply(self, a: u64, b: u64, bits: u32) -> u64 {
        let (signed_a, signed_b) = (signed(a, bits), signed(b, bits));
        let result = match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::Shl => a << b,
            Self::LShr => a >> b,
            Self::AShr => (signed_a >> b).cast_unsigned(),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::UDiv => a / b,
            Self::SDiv => (signed_a / signed_b).cast_unsigned(),
            Self::URem => a % b,
            Self::SRem => (signed_a % signed_b).cast_unsigned(),
            Self::UMin => a.min(b),
            Self::UMax => a.max(b),
            Self::SMin => signed_a.min(signed_b).cast_unsigned(),
            Self::SMax => signed_a.max(signed_b).cast_unsigned(),
        };
        result & mask(bits)
    }

    pub(super) fn keeps(self, flag: Flag, a: u64, b: u64, bits: u32) -> bool {
        let read = |x: u64| if flag == Flag::Nsw { i128::from(signed(x, bits)) } else { x.into() };
        let result = self.apply(a, b, bits);
        match self {
            Self::Add => read(a) + read(b) == read(result),
            Self::Sub => read(a) - read(b) == read(result),
            Self::Mul => read(a).checked_mul(read(b)) == Some(read(result)),
            Self::Shl => read(a).checked_mul(1 << b) == Some(read(result)),
            Self::LShr | Self::AShr => u64::from(a.trailing_zeros()) >= b,
            Self::UDiv | Self::SDiv => Self::Mul.apply(result, b, bits) == a,
            _ => a & b == 0,
        }
    }
}

/// The outcome of `icmp` with a predicate such as `sle`.
pub(super) fn compare(predicate: &str, a: u64, b: u64, bits: u32) -> bool {
    let order = if predicate.starts_with('s') { signed(a, bits).cmp(&signed(b, bits)) } else { a.cmp(&b) };
    match predicate.trim_start_matches(['s', 'u']) {
        "eq" => order.is_eq(),
        "ne" => order.is_ne(),
        "lt" => order.is_lt(),
        "le" => order.is_le(),
        "gt" => order.is_gt(),
        _ => order.is_ge(),
    }
}
