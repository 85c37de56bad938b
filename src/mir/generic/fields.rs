//! The immediate fields of generic opcodes.

use crate::mir::{Align, FnAttrs, SignatureId};

/// Declares an enum whose variants have the given spellings in LLVM IR and in MIR text.
macro_rules! keywords {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) enum $name { $($(#[$variant_meta])* $variant,)* }

        impl $name {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant,)*];

            pub(crate) fn keyword(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            pub(crate) fn from_keyword(text: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|variant| variant.keyword() == text)
            }
        }
    };
}

keywords! {
    IntCond {
        Eq = "eq", Ne = "ne",
        Ult = "ult", Ule = "ule", Ugt = "ugt", Uge = "uge",
        Slt = "slt", Sle = "sle", Sgt = "sgt", Sge = "sge",
    }
}

impl IntCond {
    /// The condition that holds exactly when this one does not.
    pub(crate) fn inverted(self) -> Self {
        use IntCond::*;
        [Ne, Eq, Uge, Ugt, Ule, Ult, Sge, Sgt, Sle, Slt][self as usize]
    }

    /// The same condition for exchanged operands.
    pub(crate) fn swapped(self) -> Self {
        use IntCond::*;
        [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle][self as usize]
    }

    pub(crate) fn is_signed(self) -> bool {
        self >= Self::Slt
    }
}

keywords! {
    /// The discriminant has a bit for each outcome that satisfies the condition: 1 for equal,
    /// 2 for greater, 4 for less and 8 for unordered.
    FloatCond {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole", One = "one", Ord = "ord",
        Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Une = "une", True = "true",
    }
}

impl FloatCond {
    /// The condition that holds exactly when this one does not.
    pub(crate) fn inverted(self) -> Self {
        Self::ALL[self as usize ^ 15]
    }

    /// The same condition for exchanged operands.
    pub(crate) fn swapped(self) -> Self {
        let outcomes = self as usize;
        Self::ALL[outcomes & 9 | (outcomes & 2) << 1 | (outcomes & 4) >> 1]
    }
}

keywords! {
    Ordering {
        NotAtomic = "notatomic", Unordered = "unordered", Monotonic = "monotonic",
        Acquire = "acquire", Release = "release", AcqRel = "acq_rel", SeqCst = "seq_cst",
    }
}

impl Ordering {
    pub(crate) fn acquires(self) -> bool {
        matches!(self, Self::Acquire | Self::AcqRel | Self::SeqCst)
    }

    pub(crate) fn releases(self) -> bool {
        matches!(self, Self::Release | Self::AcqRel | Self::SeqCst)
    }
}

keywords! {
    /// Which threads an atomic operation synchronises with, from the fewest to the most.
    Scope {
        Thread = "singlethread", Subgroup = "wavefront", Workgroup = "workgroup", Device = "agent", System = "",
    }
}

keywords! {
    RmwOp {
        Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor",
        Max = "max", Min = "min", UMax = "umax", UMin = "umin",
        FAdd = "fadd", FSub = "fsub", FMax = "fmax", FMin = "fmin", FMaximum = "fmaximum", FMinimum = "fminimum",
        FMaximumNum = "fmaximumnum", FMinimumNum = "fminimumnum",
        UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap", USubCond = "usub_cond", USubSat = "usub_sat",
    }
}

/// How memory is accessed. Volatility is an instruction flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    pub(crate) align: Align,
    pub(crate) ordering: Ordering,
    pub(crate) scope: Scope,
}

impl Access {
    pub(crate) const fn plain(align: Align) -> Self {
        Self { align, ordering: Ordering::NotAtomic, scope: Scope::System }
    }

    pub(crate) fn is_atomic(self) -> bool {
        self.ordering != Ordering::NotAtomic
    }
}

/// What a call says about itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CallSite {
    pub(crate) signature: SignatureId,
    pub(crate) attrs: FnAttrs,
    /// Whether the last operand is the token of a `funclet` bundle, and no argument.
    pub(crate) in_funclet: bool,
}
