//! The spelling of generic opcodes and constants. An opcode's fields follow it in parentheses.

use super::plain::integer;
use super::{Reader, Syntax, Text, Writer, record, words};
use crate::mir::generic::{Access, CallSite, FloatCond, IntCond, Ordering, RmwOp, Scope};
use crate::mir::{Const, Context, Fault, Function, Generic, Intrinsic, Op, Type};

impl Syntax for Generic {
    const NAME: &str = "generic";

    fn write_bits(ty: Type, bits: u64, w: &mut Writer) {
        match ty {
            Type::Int(width @ 2..=64) => w.put((bits << (64 - width)) as i64 >> (64 - width)),
            Type::Float(kind) if kind.decode(bits).is_finite() => {
                w.put(format_args!("{:?}", kind.decode(bits)))
            }
            Type::Float(_) => w.put(format_args!("{bits:#x}")),
            _ => w.put(bits),
        };
    }

    fn read_bits(ty: Type, r: &mut Reader) -> Result<u64, Fault> {
        let width = r.cx.layout.bits_of(ty).clamp(1, 64);
        r.word_as("a constant that fits its type", |word| match ty {
            Type::Float(kind) if !word.starts_with("0x") => Some(kind.encode(word.parse().ok()?)),
            _ => integer(word)
                .filter(|value| (-1 << (width - 1)..1 << width).contains(value))
                .map(|value| value as u64 & u64::MAX >> (64 - width)),
        })
    }

    fn upgrade(cx: &Context, f: &mut Function) {
        super::upgrade::resolve_intrinsics(cx, f);
    }

    fn admits(cx: &Context, f: &Function, ty: Type, constant: &Const) -> bool {
        let are = |parts: &[_], count: u64, field: &dyn Fn(u64) -> Option<Type>| {
            parts.len() as u64 == count
                && (0..).zip(parts).all(|(index, &part)| field(index) == Some(f.ty(part)))
        };
        match (constant, ty) {
            (Const::Undef, _)
            | (Const::Zero, Type::Aggregate(_) | Type::Opaque(_) | Type::Token)
            | (Const::Bits(_), Type::Int(..=64) | Type::Float(_) | Type::Ptr(_))
            | (Const::BlockAddress(_), Type::Ptr(_)) => true,
            (Const::Address { symbol, .. }, Type::Ptr(space)) => cx.symbols[*symbol].space == space,
            (Const::Composite(limbs), Type::Int(bits @ 65..)) => {
                are(limbs, bits.div_ceil(64).into(), &|_| Some(Type::I64))
                    && limbs.iter().all(|&limb| f.as_bits(limb).is_some())
            }
            (Const::Composite(lanes), Type::Vector(lane, count)) => {
                are(lanes, count.into(), &|_| Some(lane.into()))
            }
            (Const::Composite(fields), Type::Aggregate(id)) => {
                are(fields, cx.types[id].field_count(), &|index| cx.types[id].field(index))
            }
            _ => false,
        }
    }
}

/// Spells the opcodes that have fields. A row is the name, the fields in order, and the opcode.
macro_rules! opcode_fields {
    ($($name:literal: $fields:tt <=> $variant:ident $shape:tt;)*) => {
        impl Text for Op {
            fn write(&self, w: &mut Writer) {
                w.put(self.info().name);
                match *self {
                    $(Self::$variant $shape => _ = w.put("(").write(&$fields).put(")"),)*
                    _ => {}
                }
            }

            fn read(r: &mut Reader) -> Result<Self, Fault> {
                $(if r.eat_word($name) {
                    return r.parenthesized().map(|$fields| Self::$variant $shape);
                })*
                r.word_as("an opcode", |word| Self::BARE.iter().copied().find(|op| op.info().name == word))
            }
        }
    };
}

opcode_fields! {
    "G_ICMP": cond <=> ICmp(cond);
    "G_FCMP": cond <=> FCmp(cond);
    "G_IS_FPCLASS": mask <=> IsFpClass(mask);
    "G_EXTRACT_VALUE": index <=> ExtractValue(index);
    "G_INSERT_VALUE": index <=> InsertValue(index);
    "G_ALLOCA": (ty, align) <=> Alloca { ty, align };
    "G_LOAD": access <=> Load(access);
    "G_STORE": access <=> Store(access);
    "G_ATOMICRMW": (op, access) <=> AtomicRmw(op, access);
    "G_ATOMIC_CMPXCHG": (access, on_failure) <=> CmpXchg { access, on_failure };
    "G_FENCE": (ordering, scope) <=> Fence(ordering, scope);
    "G_MEMCPY": (dst, src) <=> MemCpy { dst, src };
    "G_MEMMOVE": (dst, src) <=> MemMove { dst, src };
    "G_MEMSET": dst <=> MemSet { dst };
    "G_INTRINSIC": intrinsic <=> Intrinsic(intrinsic);
    "G_CALL": site <=> Call(site);
    "G_INVOKE": site <=> Invoke(site);
    "G_LANDINGPAD": cleanup <=> LandingPad { cleanup };
    "G_CATCHSWITCH": unwinds <=> CatchSwitch { unwinds };
}

macro_rules! keywords {
    ($($name:ty: $what:literal),*) => {$(
        impl Text for $name {
            fn write(&self, w: &mut Writer) {
                w.put(self.keyword());
            }

            fn read(r: &mut Reader) -> Result<Self, Fault> {
                r.word_as($what, Self::from_keyword)
            }
        }
    )*};
}
keywords!(IntCond: "a condition", FloatCond: "a condition", Ordering: "an ordering", RmwOp: "an atomic operation");

words!(Scope, "a scope":
    Thread = "thread", Subgroup = "subgroup", Workgroup = "workgroup", Device = "device", System = "system");
record!(CallSite: signature; attrs, in_funclet);

impl Text for Intrinsic {
    fn write(&self, w: &mut Writer) {
        w.put(self.row().name);
    }

    fn read(r: &mut Reader) -> Result<Self, Fault> {
        r.word_as("an intrinsic", |word| Self::with_stem(word.as_bytes()))
    }
}

/// The alignment and, if the access is atomic, its ordering and scope.
impl Text for Access {
    fn write(&self, w: &mut Writer) {
        w.write(&self.align);
        if *self != Self::plain(self.align) {
            w.put(" ").write(&self.ordering).put(" ").write(&self.scope);
        }
    }

    fn read(r: &mut Reader) -> Result<Self, Fault> {
        let align = r.read()?;
        Ok(if r.peek_word().is_empty() {
            Self::plain(align)
        } else {
            Self { align, ordering: r.read()?, scope: r.read()? }
        })
    }
}
