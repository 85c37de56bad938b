//! The table of generic opcodes.

use super::{Access, CallSite, FloatCond, IntCond, Ordering, RmwOp, Scope};
use crate::mir::{self, Align, Type};

/// The type rule of an opcode. All but `Special` also take vectors, and work lane by lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// This many integers of one type give that type.
    Int(u8),
    /// This many floats of one type give that type.
    Float(u8),
    /// Two integers of one type give that type and a boolean that tells of overflow.
    Overflow,
    /// One operand gives as many lanes of another type.
    Convert,
    /// A lane-wise rule of the opcode's own.
    LaneWise,
    /// A rule of the opcode's own.
    Special,
}

/// How LLVM IR writes an opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spelling {
    Keyword(&'static str),
    /// A call to `llvm.` and this name.
    Intrinsic(&'static str),
    /// As several instructions.
    Expanded,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct OpInfo {
    /// The name in MIR text.
    pub(crate) name: &'static str,
    pub(crate) spelling: Spelling,
    pub(crate) shape: Shape,
}

macro_rules! opcodes {
    (
        bare { $($(#[$bare_meta:meta])* $bare:ident = $bare_row:tt;)* }
        with_fields { $($(#[$meta:meta])* $variant:ident $fields:tt = $row:tt;)* }
    ) => {
        /// A generic opcode with its immediate fields. A row's comment lists operands and results.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub(crate) enum Op {
            $($(#[$bare_meta])* $bare,)*
            $($(#[$meta])* $variant $fields,)*
        }

        impl Op {
            /// The opcodes that have no fields.
            pub(crate) const BARE: &[Self] = &[$(Self::$bare,)*];

            #[inline(always)]
            pub(crate) fn info(self) -> OpInfo {
                use {Shape::*, Spelling::*};
                let (name, spelling, shape) = match self {
                    $(Self::$bare => $bare_row,)*
                    $(Self::$variant { .. } => $row,)*
                };
                OpInfo { name, spelling, shape }
            }
        }
    };
}

opcodes! {
    bare {
        Add = ("G_ADD", Keyword("add"), Int(2));
        Sub = ("G_SUB", Keyword("sub"), Int(2));
        Mul = ("G_MUL", Keyword("mul"), Int(2));
        UDiv = ("G_UDIV", Keyword("udiv"), Int(2));
        SDiv = ("G_SDIV", Keyword("sdiv"), Int(2));
        URem = ("G_UREM", Keyword("urem"), Int(2));
        SRem = ("G_SREM", Keyword("srem"), Int(2));
        And = ("G_AND", Keyword("and"), Int(2));
        Or = ("G_OR", Keyword("or"), Int(2));
        Xor = ("G_XOR", Keyword("xor"), Int(2));
        Shl = ("G_SHL", Keyword("shl"), Int(2));
        LShr = ("G_LSHR", Keyword("lshr"), Int(2));
        AShr = ("G_ASHR", Keyword("ashr"), Int(2));
        /// The high half of the product.
        UMulH = ("G_UMULH", Expanded, Int(2));
        SMulH = ("G_SMULH", Expanded, Int(2));
        UMin = ("G_UMIN", Intrinsic("umin"), Int(2));
        UMax = ("G_UMAX", Intrinsic("umax"), Int(2));
        SMin = ("G_SMIN", Intrinsic("smin"), Int(2));
        SMax = ("G_SMAX", Intrinsic("smax"), Int(2));
        UAddSat = ("G_UADDSAT", Intrinsic("uadd.sat"), Int(2));
        SAddSat = ("G_SADDSAT", Intrinsic("sadd.sat"), Int(2));
        USubSat = ("G_USUBSAT", Intrinsic("usub.sat"), Int(2));
        SSubSat = ("G_SSUBSAT", Intrinsic("ssub.sat"), Int(2));
        UShlSat = ("G_USHLSAT", Intrinsic("ushl.sat"), Int(2));
        SShlSat = ("G_SSHLSAT", Intrinsic("sshl.sat"), Int(2));
        /// `high, low, amount`
        FShl = ("G_FSHL", Intrinsic("fshl"), Int(3));
        FShr = ("G_FSHR", Intrinsic("fshr"), Int(3));
        /// LLVM's second operand of these three is the flag `EDGE_POISON`.
        Abs = ("G_ABS", Intrinsic("abs"), Int(1));
        Ctlz = ("G_CTLZ", Intrinsic("ctlz"), Int(1));
        Cttz = ("G_CTTZ", Intrinsic("cttz"), Int(1));
        Ctpop = ("G_CTPOP", Intrinsic("ctpop"), Int(1));
        BSwap = ("G_BSWAP", Intrinsic("bswap"), Int(1));
        BitReverse = ("G_BITREVERSE", Intrinsic("bitreverse"), Int(1));
        UAddO = ("G_UADDO", Intrinsic("uadd.with.overflow"), Overflow);
        SAddO = ("G_SADDO", Intrinsic("sadd.with.overflow"), Overflow);
        USubO = ("G_USUBO", Intrinsic("usub.with.overflow"), Overflow);
        SSubO = ("G_SSUBO", Intrinsic("ssub.with.overflow"), Overflow);
        UMulO = ("G_UMULO", Intrinsic("umul.with.overflow"), Overflow);
        SMulO = ("G_SMULO", Intrinsic("smul.with.overflow"), Overflow);
        /// `a, b` → -1, 0 or 1, in an integer of any width from 2
        UCmp = ("G_UCMP", Intrinsic("ucmp"), LaneWise);
        SCmp = ("G_SCMP", Intrinsic("scmp"), LaneWise);

        FAdd = ("G_FADD", Keyword("fadd"), Float(2));
        FSub = ("G_FSUB", Keyword("fsub"), Float(2));
        FMul = ("G_FMUL", Keyword("fmul"), Float(2));
        FDiv = ("G_FDIV", Keyword("fdiv"), Float(2));
        FRem = ("G_FREM", Keyword("frem"), Float(2));
        FNeg = ("G_FNEG", Keyword("fneg"), Float(1));
        FAbs = ("G_FABS", Intrinsic("fabs"), Float(1));
        FCopySign = ("G_FCOPYSIGN", Intrinsic("copysign"), Float(2));
        FCanonicalize = ("G_FCANONICALIZE", Intrinsic("canonicalize"), Float(1));
        Fma = ("G_FMA", Intrinsic("fma"), Float(3));
        /// Fused or not, as the target likes.
        FMulAdd = ("G_FMULADD", Intrinsic("fmuladd"), Float(3));
        FMinNum = ("G_FMINNUM", Intrinsic("minnum"), Float(2));
        FMaxNum = ("G_FMAXNUM", Intrinsic("maxnum"), Float(2));
        FMinimum = ("G_FMINIMUM", Intrinsic("minimum"), Float(2));
        FMaximum = ("G_FMAXIMUM", Intrinsic("maximum"), Float(2));
        FMinimumNum = ("G_FMINIMUMNUM", Intrinsic("minimumnum"), Float(2));
        FMaximumNum = ("G_FMAXIMUMNUM", Intrinsic("maximumnum"), Float(2));
        FFloor = ("G_FFLOOR", Intrinsic("floor"), Float(1));
        FCeil = ("G_FCEIL", Intrinsic("ceil"), Float(1));
        FTrunc = ("G_FTRUNC", Intrinsic("trunc"), Float(1));
        /// Ties go to even. `llvm.nearbyint` and `llvm.roundeven` are read as this too.
        FRint = ("G_FRINT", Intrinsic("rint"), Float(1));
        /// Ties go away from zero.
        FRound = ("G_FROUND", Intrinsic("round"), Float(1));
        FSqrt = ("G_FSQRT", Intrinsic("sqrt"), Float(1));
        FExp = ("G_FEXP", Intrinsic("exp"), Float(1));
        FExp2 = ("G_FEXP2", Intrinsic("exp2"), Float(1));
        FExp10 = ("G_FEXP10", Intrinsic("exp10"), Float(1));
        FLog = ("G_FLOG", Intrinsic("log"), Float(1));
        FLog2 = ("G_FLOG2", Intrinsic("log2"), Float(1));
        FLog10 = ("G_FLOG10", Intrinsic("log10"), Float(1));
        FPow = ("G_FPOW", Intrinsic("pow"), Float(2));
        FSin = ("G_FSIN", Intrinsic("sin"), Float(1));
        FCos = ("G_FCOS", Intrinsic("cos"), Float(1));
        FTan = ("G_FTAN", Intrinsic("tan"), Float(1));
        FAsin = ("G_FASIN", Intrinsic("asin"), Float(1));
        FAcos = ("G_FACOS", Intrinsic("acos"), Float(1));
        FAtan = ("G_FATAN", Intrinsic("atan"), Float(1));
        FAtan2 = ("G_FATAN2", Intrinsic("atan2"), Float(2));
        FSinh = ("G_FSINH", Intrinsic("sinh"), Float(1));
        FCosh = ("G_FCOSH", Intrinsic("cosh"), Float(1));
        FTanh = ("G_FTANH", Intrinsic("tanh"), Float(1));
        /// `float, scalar integer`
        FPowI = ("G_FPOWI", Intrinsic("powi"), LaneWise);
        /// `float, integer`
        FLdexp = ("G_FLDEXP", Intrinsic("ldexp"), LaneWise);
        /// `float` → `fraction, exponent`
        FFrexp = ("G_FFREXP", Intrinsic("frexp"), LaneWise);

        Trunc = ("G_TRUNC", Keyword("trunc"), Convert);
        ZExt = ("G_ZEXT", Keyword("zext"), Convert);
        SExt = ("G_SEXT", Keyword("sext"), Convert);
        FpTrunc = ("G_FPTRUNC", Keyword("fptrunc"), Convert);
        FpExt = ("G_FPEXT", Keyword("fpext"), Convert);
        FpToUi = ("G_FPTOUI", Keyword("fptoui"), Convert);
        FpToSi = ("G_FPTOSI", Keyword("fptosi"), Convert);
        FpToUiSat = ("G_FPTOUI_SAT", Intrinsic("fptoui.sat"), Convert);
        FpToSiSat = ("G_FPTOSI_SAT", Intrinsic("fptosi.sat"), Convert);
        UiToFp = ("G_UITOFP", Keyword("uitofp"), Convert);
        SiToFp = ("G_SITOFP", Keyword("sitofp"), Convert);
        PtrToInt = ("G_PTRTOINT", Keyword("ptrtoint"), Convert);
        IntToPtr = ("G_INTTOPTR", Keyword("inttoptr"), Convert);
        AddrSpaceCast = ("G_ADDRSPACE_CAST", Keyword("addrspacecast"), Convert);
        Bitcast = ("G_BITCAST", Keyword("bitcast"), Special);

        /// `pointer, byte offset`. The offset has the pointer's shape, and the width of offsets in its space.
        PtrAdd = ("G_PTR_ADD", Keyword("getelementptr"), LaneWise);
        /// `pointer, mask`
        PtrMask = ("G_PTRMASK", Intrinsic("ptrmask"), LaneWise);
        /// `condition, if true, if false`, of any type. A scalar condition may choose between vectors.
        Select = ("G_SELECT", Keyword("select"), LaneWise);
        Freeze = ("G_FREEZE", Keyword("freeze"), LaneWise);
        /// Its operand. Nothing is fused or reassociated across it.
        ArithmeticFence = ("G_ARITHMETIC_FENCE", Intrinsic("arithmetic.fence"), LaneWise);
        Phi = ("G_PHI", Keyword("phi"), Special);

        /// `lanes…`
        BuildVector = ("G_BUILD_VECTOR", Expanded, Special);
        /// `vector, index`
        ExtractElement = ("G_EXTRACT_VECTOR_ELT", Keyword("extractelement"), Special);
        /// `vector, lane, index`
        InsertElement = ("G_INSERT_VECTOR_ELT", Keyword("insertelement"), Special);
        /// `a, b, mask`, the mask being a constant vector of `i32`
        ShuffleVector = ("G_SHUFFLE_VECTOR", Keyword("shufflevector"), Special);

        /// `list`. These four leave the form of a list to the target.
        VaStart = ("G_VASTART", Intrinsic("va_start"), Special);
        /// `destination, source`
        VaCopy = ("G_VACOPY", Intrinsic("va_copy"), Special);
        /// `list` → the next argument
        VaArg = ("G_VAARG", Keyword("va_arg"), Special);
        VaEnd = ("G_VAEND", Intrinsic("va_end"), Special);

        Trap = ("G_TRAP", Intrinsic("trap"), Special);
        /// `selector, case values…`: announces that the compares after it were a switch.
        SwitchMarker = ("G_SWITCH_MARKER", Expanded, Special);

        Br = ("G_BR", Keyword("br"), Special);
        /// `condition`: goes to its target if that is true, else on to the `G_BR` that follows.
        BrCond = ("G_BRCOND", Keyword("br"), Special);
        /// `selector, case values…`. The targets are the default and then one for each case.
        Switch = ("G_SWITCH", Keyword("switch"), Special);
        /// `value`, unless the function returns nothing
        Ret = ("G_RET", Keyword("ret"), Special);
        Unreachable = ("G_UNREACHABLE", Keyword("unreachable"), Special);
        /// `address`
        IndirectBr = ("G_BRINDIRECT", Keyword("indirectbr"), Special);
        /// `exception`
        Resume = ("G_RESUME", Keyword("resume"), Special);
        /// `catchswitch token, arguments…` → token
        CatchPad = ("G_CATCHPAD", Keyword("catchpad"), Special);
        /// `parent token, arguments…` → token
        CleanupPad = ("G_CLEANUPPAD", Keyword("cleanuppad"), Special);
        /// `catchpad token`
        CatchRet = ("G_CATCHRET", Keyword("catchret"), Special);
        /// `cleanuppad token`. Without a target it unwinds to the caller.
        CleanupRet = ("G_CLEANUPRET", Keyword("cleanupret"), Special);
    }
    with_fields {
        /// Compares integers or pointers.
        ICmp(IntCond) = ("G_ICMP", Keyword("icmp"), LaneWise);
        FCmp(FloatCond) = ("G_FCMP", Keyword("fcmp"), LaneWise);
        /// Tests a float against LLVM's ten-bit mask of classes.
        IsFpClass(u16) = ("G_IS_FPCLASS", Intrinsic("is.fpclass"), LaneWise);

        /// `aggregate`. One level deep; a nested field takes a chain.
        ExtractValue(u32) = ("G_EXTRACT_VALUE", Keyword("extractvalue"), Special);
        /// `aggregate, field`
        InsertValue(u32) = ("G_INSERT_VALUE", Keyword("insertvalue"), Special);

        /// `count`
        Alloca { ty: Type, align: Align } = ("G_ALLOCA", Keyword("alloca"), Special);
        /// `address`
        Load(Access) = ("G_LOAD", Keyword("load"), Special);
        /// `value, address`
        Store(Access) = ("G_STORE", Keyword("store"), Special);
        /// `address, operand` → the old value
        AtomicRmw(RmwOp, Access) = ("G_ATOMICRMW", Keyword("atomicrmw"), Special);
        /// `address, expected, new` → `old value, success`. Always strong.
        CmpXchg { access: Access, on_failure: Ordering } = ("G_ATOMIC_CMPXCHG", Keyword("cmpxchg"), Special);
        Fence(Ordering, Scope) = ("G_FENCE", Keyword("fence"), Special);
        /// `destination, source, length`
        MemCpy { dst: Align, src: Align } = ("G_MEMCPY", Intrinsic("memcpy"), Special);
        MemMove { dst: Align, src: Align } = ("G_MEMMOVE", Intrinsic("memmove"), Special);
        /// `destination, byte, length`
        MemSet { dst: Align } = ("G_MEMSET", Intrinsic("memset"), Special);

        /// As its row has them.
        Intrinsic(mir::Intrinsic) = ("G_INTRINSIC", Keyword("call"), Special);
        /// `callee, arguments…`
        Call(CallSite) = ("G_CALL", Keyword("call"), Special);
        /// As a call. The targets are the normal and the unwind destination.
        Invoke(CallSite) = ("G_INVOKE", Keyword("invoke"), Special);
        /// `clauses…`: a pointer is a `catch`, an array a `filter`.
        LandingPad { cleanup: bool } = ("G_LANDINGPAD", Keyword("landingpad"), Special);
        /// `parent token` → token. The targets are the handlers and, if it `unwinds`, then where to.
        CatchSwitch { unwinds: bool } = ("G_CATCHSWITCH", Keyword("catchswitch"), Special);
    }
}

impl Op {
    /// What the user knows the opcode as.
    pub(crate) fn llvm_name(self) -> String {
        match (self, self.info().spelling) {
            (Op::Intrinsic(intrinsic), _) => format!("llvm.{}", intrinsic.row().name),
            (_, Spelling::Intrinsic(name)) => format!("llvm.{name}"),
            (_, Spelling::Keyword(keyword)) => keyword.to_owned(),
            (_, Spelling::Expanded) => self.info().name.to_owned(),
        }
    }

    /// Which operand a load, a store or an atomic operation takes its address from.
    pub(crate) fn address_position(self) -> Option<usize> {
        match self {
            Op::Load(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. } => Some(0),
            Op::Store(_) => Some(1),
            _ => None,
        }
    }

    /// Whether the first two operands can be exchanged.
    pub(crate) fn is_commutative(self) -> bool {
        use Op::*;
        matches!(self, Add | Mul | And | Or | Xor | UMulH | SMulH | UMin | UMax | SMin | SMax)
            || matches!(self, UAddSat | SAddSat | UAddO | SAddO | UMulO | SMulO)
            || matches!(self, FAdd | FMul | Fma | FMulAdd | FMinNum | FMaxNum | FMinimum | FMaximum)
    }

    /// The opcode that gives the same once the first two operands are exchanged.
    pub(crate) fn with_operands_swapped(self) -> Option<Self> {
        match self {
            Op::ICmp(cond) => Some(Op::ICmp(cond.swapped())),
            Op::FCmp(cond) => Some(Op::FCmp(cond.swapped())),
            _ => self.is_commutative().then_some(self),
        }
    }

    /// Whether fast-math flags can mean something on the opcode, whatever its type.
    pub(crate) fn takes_fast_math(self) -> bool {
        matches!(self.info().shape, Shape::Float(_))
            || matches!(self, Op::FCmp(_) | Op::FpExt | Op::FpTrunc | Op::FPowI | Op::FLdexp)
    }

    /// Whether the opcode must open its block, which only unwinding reaches.
    pub(crate) fn is_eh_pad(self) -> bool {
        matches!(self, Op::LandingPad { .. } | Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad)
    }
}
