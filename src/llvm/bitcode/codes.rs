//! The numbers that bitcode gives to blocks, records and operations.

use crate::mir::generic::{FloatCond, IntCond, Ordering, RmwOp};
use crate::mir::{Flags, Linkage, Op, Type};

macro_rules! numbers {
    ($($group:ident { $($name:ident = $number:literal),* $(,)? })*) => {$(
        pub(super) mod $group {
            $(pub(in crate::llvm::bitcode) const $name: u64 = $number;)*
        }
    )*};
}

numbers! {
    block {
        INFO = 0, MODULE = 8, ATTRIBUTE_LISTS = 9, ATTRIBUTE_GROUPS = 10, CONSTANTS = 11, FUNCTION = 12,
        NAMES = 14, METADATA = 15, ATTACHMENTS = 16, TYPES = 17, METADATA_KINDS = 22, STRINGS = 23, SCOPES = 26,
    }
    module {
        VERSION = 1, TRIPLE = 2, DATA_LAYOUT = 3, ASM = 4, VARIABLE = 7, FUNCTION = 8, ALIAS = 14, IFUNC = 15,
    }
    types {
        COUNT = 1, VOID = 2, FLOAT = 3, DOUBLE = 4, OPAQUE = 6, INTEGER = 7, TYPED_POINTER = 8, HALF = 10,
        ARRAY = 11, VECTOR = 12, FP80 = 13, FP128 = 14, METADATA = 16, STRUCT = 18, NAME = 19, NAMED_STRUCT = 20,
        FUNCTION = 21, TOKEN = 22, BFLOAT = 23, POINTER = 25, TARGET = 26, BYTE = 27,
    }
    constant {
        SET_TYPE = 1, NULL = 2, UNDEF = 3, INTEGER = 4, WIDE_INTEGER = 5, FLOAT = 6, AGGREGATE = 7, STRING = 8,
        C_STRING = 9, BINARY = 10, CAST = 11, OLD_GEP = 12, SELECT = 13, EXTRACT_ELEMENT = 14,
        INSERT_ELEMENT = 15, SHUFFLE = 16, COMPARE = 17, RESIZING_SHUFFLE = 19, OLD_INBOUNDS_GEP = 20,
        BLOCK_ADDRESS = 21, DATA = 22, OLD_RANGED_GEP = 24, POISON = 26, DSO_LOCAL = 27, NO_CFI = 29, ASM = 30,
        RANGED_GEP = 31, GEP = 32, BYTE = 35, WIDE_BYTE = 36,
    }
    metadata {
        VALUE = 2, NODE = 3, NAME = 4, DISTINCT_NODE = 5, KIND = 6, NAMED_NODE = 10, FILE = 16, SUBPROGRAM = 21,
        LEXICAL_BLOCK = 22, LEXICAL_BLOCK_FILE = 23, STRINGS = 35, GLOBAL_ATTACHMENT = 36, INDEX_OFFSET = 38,
        INDEX = 39,
    }
    inst {
        DECLARE_BLOCKS = 1, BINARY = 2, CAST = 3, EXTRACT_ELEMENT = 6, INSERT_ELEMENT = 7, SHUFFLE = 8, RET = 10,
        BR = 11, SWITCH = 12, INVOKE = 13, UNREACHABLE = 15, PHI = 16, ALLOCA = 19, LOAD = 20, VA_ARG = 23,
        EXTRACT_VALUE = 26, INSERT_VALUE = 27, COMPARE = 28, SELECT = 29, INDIRECT_BR = 31, SAME_DEBUG_LOC = 33,
        CALL = 34, DEBUG_LOC = 35, FENCE = 36, RESUME = 39, ATOMIC_LOAD = 41, GEP = 43, STORE = 44,
        ATOMIC_STORE = 45, CMPXCHG = 46, LANDING_PAD = 47, CLEANUP_RET = 48, CATCH_RET = 49, CATCH_PAD = 50,
        CLEANUP_PAD = 51, CATCH_SWITCH = 52, OPERAND_BUNDLE = 55, NEGATE = 56, CALL_BR = 57, FREEZE = 58,
        ATOMIC_RMW = 59, BLOCK_ADDRESS_USERS = 60, FIRST_DEBUG_RECORD = 61, LAST_DEBUG_RECORD = 66,
    }
    attribute { ALIGN = 1, MEMORY = 86, CAPTURES = 102, DENORMALS = 106, LAST = 109 }
    name { VALUE = 1, BLOCK = 2 }
}

fn nth<T: Copy>(table: &[T], number: u64) -> Option<T> {
    table.get(usize::try_from(number).ok()?).copied()
}

/// The keyword of an attribute that MIR keeps, or that is refused.
pub(super) fn attribute_keyword(number: u64) -> &'static [u8] {
    match number {
        2 => b"alwaysinline",
        3 => b"byval",
        5 => b"inreg",
        7 => b"naked",
        9 => b"noalias",
        11 => b"nocapture",
        12 => b"noduplicate",
        14 => b"noinline",
        17 => b"noreturn",
        18 => b"nounwind",
        20 => b"readnone",
        21 => b"readonly",
        23 => b"returns_twice",
        24 => b"signext",
        29 => b"sret",
        34 => b"zeroext",
        37 => b"optnone",
        38 => b"inalloca",
        43 => b"convergent",
        45 => b"argmemonly",
        47 => b"swifterror",
        52 => b"writeonly",
        53 => b"speculatable",
        61 => b"willreturn",
        65 => b"preallocated",
        69 => b"byref",
        83 => b"presplitcoroutine",
        _ => b"",
    }
}

pub(super) fn linkage(number: u64) -> Linkage {
    match number {
        2 => Linkage::Appending,
        3 => Linkage::Internal,
        7 => Linkage::ExternWeak,
        8 => Linkage::Common,
        9 => Linkage::Private,
        12 => Linkage::AvailableExternally,
        16 => Linkage::Weak,
        17 => Linkage::WeakOdr,
        18 => Linkage::LinkOnce,
        19 => Linkage::LinkOnceOdr,
        _ => Linkage::External,
    }
}

pub(super) fn binary(number: u64, ty: Type) -> Option<Op> {
    use Op::*;
    match (ty.float_kind(), number) {
        (None, _) => nth(&[Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor], number),
        (_, 4) => Some(FDiv),
        (_, 6) => Some(FRem),
        _ => nth(&[FAdd, FSub, FMul], number),
    }
}

pub(super) fn cast(number: u64) -> Option<Op> {
    use Op::*;
    let numeric = [Trunc, ZExt, SExt, FpToUi, FpToSi, UiToFp, SiToFp, FpTrunc, FpExt];
    nth(&numeric, number).or_else(|| nth(&[PtrToInt, IntToPtr, Bitcast, AddrSpaceCast, PtrToInt], number - 9))
}

pub(super) fn compare(predicate: u64) -> Option<Op> {
    use IntCond::*;
    match predicate.checked_sub(32) {
        Some(number) => nth(&[Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle], number).map(Op::ICmp),
        None => nth(FloatCond::ALL, predicate).map(Op::FCmp),
    }
}

pub(super) fn update(number: u64) -> Option<RmwOp> {
    use RmwOp::*;
    let first = [Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin, FAdd, FSub, FMax, FMin];
    nth(&first, number).or_else(|| {
        nth(
            &[UIncWrap, UDecWrap, USubCond, USubSat, FMaximum, FMinimum, FMaximumNum, FMinimumNum],
            number - 15,
        )
    })
}

pub(super) fn ordering(number: u64) -> Option<Ordering> {
    nth(Ordering::ALL, number)
}

/// The flags of an operation. What each bit means depends on the operation.
pub(super) fn flags(op: Op, bits: u64) -> Flags {
    use Flags as F;
    let meanings: &[Flags] = match op {
        Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Trunc => &[F::NUW, F::NSW],
        Op::UDiv | Op::SDiv | Op::LShr | Op::AShr => &[F::EXACT],
        Op::Or => &[F::DISJOINT],
        Op::ZExt | Op::UiToFp => &[F::NNEG],
        Op::PtrAdd => &[F::INBOUNDS, F::NSW, F::NUW],
        Op::ICmp(_) => &[],
        _ => return fast_math(bits),
    };
    chosen(meanings, bits)
}

pub(super) fn fast_math(bits: u64) -> Flags {
    use Flags as F;
    chosen(&[F::FAST_MATH, F::NNAN, F::NINF, F::NSZ, F::ARCP, F::CONTRACT, F::AFN, F::REASSOC], bits)
}

fn chosen(meanings: &[Flags], bits: u64) -> Flags {
    meanings.iter().zip(0..).filter(|(_, bit)| bits >> bit & 1 == 1).map(|(&flag, _)| flag).collect()
}
