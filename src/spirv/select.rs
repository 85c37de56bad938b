//! Which SPIR-V instruction a generic operation is. The legalizer and the emitter both ask here,
//! so whatever the one leaves, the other can write.

use rspirv::spirv::{GlslStd450Op as Glsl, Op as Spv, OpenclStd100Op as Ocl};

use smallvec::smallvec;

use super::target::{Flavor, GLOBAL, Target};
use crate::lower::expand::Results;
use crate::lower::legality::{Legality, Operation, Support};
use crate::lower::maths::Primitives;
use crate::mir::generic::{FloatCond, IntCond, RmwOp, Shape};
use crate::mir::{Builder, Flags, FloatKind, Inst, Op, Scalar, Type};

/// The masks of `G_IS_FPCLASS` that have an instruction.
pub(super) const NAN: u16 = 0b00_0000_0011;
pub(super) const INFINITE: u16 = 0b10_0000_0100;
pub(super) const NORMAL: u16 = 0b01_0000_1000;
pub(super) const FINITE: u16 = 0b01_1111_1000;

#[derive(Clone, Copy, Debug)]
pub(super) enum Selected {
    /// A core instruction with the operation's operands.
    Core(Spv),
    /// The same in the flavour's extended instruction set.
    Extended(u32),
    /// The emitter has a rule of its own.
    Custom,
}

impl Target {
    pub(super) fn select(&self, operation: Operation) -> Option<Selected> {
        let Operation { op, ty, source, .. } = operation;
        if source.int_bits() == Some(1) && op.info().shape != Shape::Special {
            return boolean(op);
        }
        let is_opencl = self.flavor == Flavor::OpenCl;
        Some(match op {
            Op::Trunc if ty.int_bits() == Some(1) => Selected::Custom,
            Op::FpToUi | Op::FpToSi | Op::FpToUiSat | Op::FpToSiSat | Op::PtrToInt
                if ty.int_bits() == Some(1) =>
            {
                return None;
            }
            Op::FDiv | Op::FSqrt if !self.is_accurate_enough(operation) => return None,
            Op::Switch if source == Type::I1 => return None,
            Op::ICmp(_) if source.addr_space().is_some() => Selected::Custom,
            Op::FCmp(FloatCond::Ord | FloatCond::Uno) if !is_opencl => return None,
            // lavapipe goes through `float`, and so rounds twice.
            Op::FpTrunc if !is_opencl && (source.lane(), ty.lane()) == (Type::F64, Type::F16) => return None,
            // RADV goes through `double` to a `float`, and through 32 bits to a `half`.
            Op::UiToFp | Op::SiToFp if !is_opencl && source.lane() == Type::I64 && ty.lane() != Type::F64 => {
                return None;
            }
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(RmwOp::Xchg, _) => {
                return matches!(ty, Type::I32 | Type::I64).then_some(Selected::Custom);
            }
            Op::CmpXchg { .. } => return matches!(ty, Type::I32 | Type::I64).then_some(Selected::Custom),
            Op::AtomicRmw(op, _) => return self.atomic(op, ty, source).map(|_| Selected::Custom),
            Op::Fma if self.has_fma(ty) => Selected::Core(Spv::FmaKHR),
            Op::UMulH | Op::SMulH if ty == Type::I32 && !self.has_integers(64) => Selected::Custom,
            Op::FpToUiSat | Op::FpToSiSat | Op::FLdexp | Op::FFrexp | Op::FPowI if is_opencl => {
                Selected::Custom
            }
            Op::FShl if is_opencl && operation.repeats_operand => Selected::Custom,
            Op::Ctlz | Op::Cttz if !is_opencl && ty.int_bits() == Some(32) => Selected::Custom,
            Op::Select | Op::Freeze | Op::PtrAdd | Op::PtrToInt | Op::IntToPtr | Op::AddrSpaceCast => {
                Selected::Custom
            }
            Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => Selected::Custom,
            Op::ExtractValue(_) | Op::InsertValue(_) => Selected::Custom,
            Op::Fence(..) | Op::Switch | Op::SwitchMarker => Selected::Custom,
            _ => {
                let particular = if is_opencl { opencl(op) } else { vulkan(operation) };
                return core(op).map(Selected::Core).or(particular);
            }
        })
    }

    /// Whether every device's own quotient or root is as good as the operation asks.
    fn is_accurate_enough(&self, Operation { op, ty, flags, .. }: Operation) -> bool {
        let is_approximate =
            flags.intersects(if op == Op::FDiv { Flags::AFN | Flags::ARCP } else { Flags::AFN });
        let is_loose = flags.contains(Flags::ULP_2_5);
        match (self.flavor, ty.lane()) {
            (Flavor::OpenCl, Type::F64) => true,
            (Flavor::OpenCl, _) => is_approximate || is_loose,
            // It need be no better than `float`'s, and the maths library gives `afn` to quotients that it counts on.
            (Flavor::Vulkan, Type::F64) if op == Op::FDiv => flags.contains(Flags::AFN | Flags::ARCP),
            (Flavor::Vulkan, Type::F32) if op == Op::FDiv => is_approximate || is_loose,
            (Flavor::Vulkan, _) => is_approximate,
        }
    }

    /// The instruction for an atomic update of a `ty` through a `pointer`.
    pub(super) fn atomic(&self, op: RmwOp, ty: Type, pointer: Type) -> Option<Spv> {
        let has = |extension| match self.flavor {
            _ if !matches!(ty, Type::F32 | Type::F64) => false,
            Flavor::OpenCl => self.allows(extension),
            // Only a buffer with an address can be seen as floats.
            Flavor::Vulkan => {
                pointer == Type::Ptr(GLOBAL)
                    && !self.is_portable()
                    && self.profile.has(float_atomic_feature(op, ty))
            }
        };
        Some(match op {
            RmwOp::FAdd if has("SPV_EXT_shader_atomic_float_add") => Spv::AtomicFAddEXT,
            RmwOp::FMin if has("SPV_EXT_shader_atomic_float_min_max") => Spv::AtomicFMinEXT,
            RmwOp::FMax if has("SPV_EXT_shader_atomic_float_min_max") => Spv::AtomicFMaxEXT,
            _ if !matches!(ty, Type::I32 | Type::I64) => return None,
            RmwOp::Xchg => Spv::AtomicExchange,
            RmwOp::Add => Spv::AtomicIAdd,
            RmwOp::Sub => Spv::AtomicISub,
            RmwOp::And => Spv::AtomicAnd,
            RmwOp::Or => Spv::AtomicOr,
            RmwOp::Xor => Spv::AtomicXor,
            RmwOp::Max => Spv::AtomicSMax,
            RmwOp::Min => Spv::AtomicSMin,
            RmwOp::UMax => Spv::AtomicUMax,
            RmwOp::UMin => Spv::AtomicUMin,
            _ => return None,
        })
    }
}

pub(super) fn fma_feature(ty: Type) -> &'static str {
    match ty.lane() {
        Type::F16 => "shaderFmaFloat16",
        Type::F32 => "shaderFmaFloat32",
        _ => "shaderFmaFloat64",
    }
}

pub(super) fn float_atomic_feature(op: RmwOp, ty: Type) -> &'static str {
    match (op, ty) {
        (RmwOp::FAdd, Type::F32) => "shaderBufferFloat32AtomicAdd",
        (RmwOp::FAdd, _) => "shaderBufferFloat64AtomicAdd",
        (_, Type::F32) => "shaderBufferFloat32AtomicMinMax",
        _ => "shaderBufferFloat64AtomicMinMax",
    }
}

impl Legality for Target {
    fn has_integers(&self, bits: u16) -> bool {
        !self.avoided_integers.contains(&bits)
    }

    fn vector(&self, lane: Scalar, lanes: u16) -> Support {
        match (lane, lanes, self.flavor) {
            (Scalar::Ptr(_), ..) => Support::Split,
            (_, 2..=4, _) | (_, 8 | 16, Flavor::OpenCl) => Support::Computed,
            _ => Support::Split,
        }
    }

    fn takes(&self, operation: Operation) -> bool {
        self.select(operation).is_some()
    }

    fn primitives(&self) -> Primitives {
        match self.flavor {
            Flavor::OpenCl => Primitives::FMA | Primitives::EXPONENTS,
            Flavor::Vulkan => Primitives::empty(),
        }
    }

    fn expand(&self, b: &mut Builder, inst: Inst) -> Option<Results> {
        let (each, both) = match b.f.op(inst) {
            Op::FCmp(FloatCond::Ord) => (FloatCond::Oeq, Op::And),
            Op::FCmp(FloatCond::Uno) => (FloatCond::Une, Op::Or),
            Op::FCmp(cond @ (FloatCond::False | FloatCond::True)) => {
                return Some(smallvec![b.f.bool(cond == FloatCond::True)]);
            }
            _ => return super::vulkan::expand(b, inst),
        };
        let [x, y] = b.f.first_args(inst).map(|operand| b.fcmp(each, operand, operand));
        Some(smallvec![b.binary(both, x, y)])
    }
}

/// Operations whose first operand is made of booleans, which are no numbers in SPIR-V.
fn boolean(op: Op) -> Option<Selected> {
    Some(match op {
        Op::And => Selected::Core(Spv::LogicalAnd),
        Op::Or => Selected::Core(Spv::LogicalOr),
        Op::Xor | Op::ICmp(IntCond::Ne) => Selected::Core(Spv::LogicalNotEqual),
        Op::ICmp(IntCond::Eq) => Selected::Core(Spv::LogicalEqual),
        Op::ZExt | Op::SExt | Op::Select | Op::Freeze => Selected::Custom,
        _ => return None,
    })
}

fn core(op: Op) -> Option<Spv> {
    Some(match op {
        Op::Add => Spv::IAdd,
        Op::Sub => Spv::ISub,
        Op::Mul => Spv::IMul,
        Op::UDiv => Spv::UDiv,
        Op::SDiv => Spv::SDiv,
        Op::URem => Spv::UMod,
        Op::And => Spv::BitwiseAnd,
        Op::Or => Spv::BitwiseOr,
        Op::Xor => Spv::BitwiseXor,
        Op::Shl => Spv::ShiftLeftLogical,
        Op::LShr => Spv::ShiftRightLogical,
        Op::AShr => Spv::ShiftRightArithmetic,
        Op::FAdd => Spv::FAdd,
        Op::FSub => Spv::FSub,
        Op::FMul => Spv::FMul,
        Op::FDiv => Spv::FDiv,
        Op::FNeg => Spv::FNegate,
        Op::Trunc | Op::ZExt => Spv::UConvert,
        Op::SExt => Spv::SConvert,
        Op::FpTrunc | Op::FpExt => Spv::FConvert,
        Op::FpToUi => Spv::ConvertFToU,
        Op::FpToSi => Spv::ConvertFToS,
        Op::UiToFp => Spv::ConvertUToF,
        Op::SiToFp => Spv::ConvertSToF,
        Op::IsFpClass(NAN) => Spv::IsNan,
        Op::IsFpClass(INFINITE) => Spv::IsInf,
        Op::ICmp(cond) => int_compare(cond),
        Op::FCmp(cond) => return float_compare(cond),
        _ => return None,
    })
}

/// The lane-wise opcode that a core instruction computes. Conversions are left out, as several share one.
pub(super) fn generic_for_core(wanted: Spv) -> Option<Op> {
    let compares =
        IntCond::ALL.iter().copied().map(Op::ICmp).chain(FloatCond::ALL.iter().copied().map(Op::FCmp));
    let arithmetic = Op::BARE.iter().copied().filter(|op| op.info().shape != Shape::Convert);
    let computes = |op: Op| {
        core(op) == Some(wanted)
            || [boolean(op), opencl(op)]
                .iter()
                .any(|it| matches!(it, Some(Selected::Core(it)) if *it == wanted))
    };
    arithmetic.chain(compares).find(|&op| computes(op))
}

pub(super) fn int_compare(cond: IntCond) -> Spv {
    match cond {
        IntCond::Eq => Spv::IEqual,
        IntCond::Ne => Spv::INotEqual,
        IntCond::Ult => Spv::ULessThan,
        IntCond::Ule => Spv::ULessThanEqual,
        IntCond::Ugt => Spv::UGreaterThan,
        IntCond::Uge => Spv::UGreaterThanEqual,
        IntCond::Slt => Spv::SLessThan,
        IntCond::Sle => Spv::SLessThanEqual,
        IntCond::Sgt => Spv::SGreaterThan,
        IntCond::Sge => Spv::SGreaterThanEqual,
    }
}

fn float_compare(cond: FloatCond) -> Option<Spv> {
    Some(match cond {
        FloatCond::False | FloatCond::True => return None,
        FloatCond::Oeq => Spv::FOrdEqual,
        FloatCond::Ogt => Spv::FOrdGreaterThan,
        FloatCond::Oge => Spv::FOrdGreaterThanEqual,
        FloatCond::Olt => Spv::FOrdLessThan,
        FloatCond::Ole => Spv::FOrdLessThanEqual,
        FloatCond::One => Spv::FOrdNotEqual,
        FloatCond::Ord => Spv::Ordered,
        FloatCond::Uno => Spv::Unordered,
        FloatCond::Ueq => Spv::FUnordEqual,
        FloatCond::Ugt => Spv::FUnordGreaterThan,
        FloatCond::Uge => Spv::FUnordGreaterThanEqual,
        FloatCond::Ult => Spv::FUnordLessThan,
        FloatCond::Ule => Spv::FUnordLessThanEqual,
        FloatCond::Une => Spv::FUnordNotEqual,
    })
}

/// Pairs each generic opcode with the instruction of `OpenCL.std` that means the same.
macro_rules! equivalents {
    ($($generic:ident = $extended:ident,)*) => {
        pub(super) fn opencl_equivalent(op: Op) -> Option<Ocl> {
            match op { $(Op::$generic => Some(Ocl::$extended),)* _ => None }
        }

        pub(super) fn generic_equivalent(op: Ocl) -> Option<Op> {
            match op { $(Ocl::$extended => Some(Op::$generic),)* _ => None }
        }
    };
}

equivalents! {
    UMulH = u_mul_hi, SMulH = s_mul_hi, UMin = u_min, UMax = u_max,
    SMin = s_min, SMax = s_max, UAddSat = u_add_sat, SAddSat = s_add_sat,
    USubSat = u_sub_sat, SSubSat = s_sub_sat, Abs = s_abs, Ctlz = clz,
    Cttz = ctz, Ctpop = popcount, FRem = fmod, FAbs = fabs,
    FCopySign = copysign, Fma = fma, FMulAdd = mad, FMinNum = fmin,
    FMaxNum = fmax, FFloor = floor, FCeil = ceil, FTrunc = trunc,
    FRint = rint, FRound = round, FSqrt = sqrt, FExp = exp,
    FExp2 = exp2, FExp10 = exp10, FLog = log, FLog2 = log2,
    FLog10 = log10, FPow = pow, FSin = sin, FCos = cos,
    FTan = tan, FAsin = asin, FAcos = acos, FAtan = atan,
    FAtan2 = atan2, FSinh = sinh, FCosh = cosh, FTanh = tanh,
}

fn opencl(op: Op) -> Option<Selected> {
    Some(match op {
        Op::SRem => Selected::Core(Spv::SRem),
        Op::IsFpClass(NORMAL) => Selected::Core(Spv::IsNormal),
        Op::IsFpClass(FINITE) => Selected::Core(Spv::IsFinite),
        _ => Selected::Extended(opencl_equivalent(op)? as u32),
    })
}

/// `G_SREM` is missing: Vulkan leaves `OpSRem` of a negative operand undefined.
fn vulkan(Operation { op, ty, flags, .. }: Operation) -> Option<Selected> {
    let is_word = ty.int_bits() == Some(32);
    let is_double = ty.float_kind() == Some(FloatKind::Double);
    let is_approximate = flags.contains(Flags::AFN) && !is_double;
    // `SignedZeroInfNanPreserve` does not bind the extended instructions.
    let is_plain = flags.contains(Flags::NNAN | Flags::NINF | Flags::NSZ);
    let extended = match op {
        Op::FAbs | Op::FMinNum | Op::FMaxNum | Op::FFloor | Op::FCeil | Op::FTrunc | Op::FRint
            if !is_plain =>
        {
            return None;
        }
        Op::Ctpop if is_word => return Some(Selected::Core(Spv::BitCount)),
        Op::BitReverse if is_word => return Some(Selected::Core(Spv::BitReverse)),
        Op::UMin => Glsl::UMin,
        Op::UMax => Glsl::UMax,
        Op::SMin => Glsl::SMin,
        Op::SMax => Glsl::SMax,
        Op::Abs => Glsl::SAbs,
        Op::FAbs => Glsl::FAbs,
        Op::FMulAdd => Glsl::Fma,
        Op::Fma if flags.contains(Flags::AFN) => Glsl::Fma,
        Op::FMinNum => Glsl::NMin,
        Op::FMaxNum => Glsl::NMax,
        Op::FFloor => Glsl::Floor,
        Op::FCeil => Glsl::Ceil,
        // Mesa 22's lavapipe returns large `double`s unchanged from these two.
        Op::FTrunc if !is_double => Glsl::Trunc,
        Op::FRint if !is_double => Glsl::RoundEven,
        Op::FSqrt => Glsl::Sqrt,
        Op::FExp if is_approximate => Glsl::Exp,
        Op::FExp2 if is_approximate => Glsl::Exp2,
        Op::FLog if is_approximate => Glsl::Log,
        Op::FLog2 if is_approximate => Glsl::Log2,
        Op::FSin if is_approximate => Glsl::Sin,
        Op::FCos if is_approximate => Glsl::Cos,
        Op::FTan if is_approximate => Glsl::Tan,
        _ => return None,
    };
    Some(Selected::Extended(extended as u32))
}
