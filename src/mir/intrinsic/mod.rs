//! The intrinsics that no generic opcode stands for. One row of [`table`] holds every fact about each.
//!
//! A reader resolves a name once. From then on there is only an [`Intrinsic`], and no declaration.

mod signature;
pub(crate) mod table;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub(crate) use self::signature::Role;
use self::signature::Slot;
use self::signature::slots::*;
pub(crate) use self::table::table;
use super::{Align, Builder, Flags, FnAttrs, Inst, Op, Value};

/// The number of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Intrinsic(u16);

pub(crate) struct Row {
    /// Without `llvm.`, and without the types that follow an overloaded name.
    pub(crate) name: &'static str,
    params: &'static [Slot],
    results: &'static [Slot],
    pub(crate) behaviour: Behaviour,
}

/// Whether results can differ between the lanes that compute them together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Divergence {
    Divergent,
    Uniform,
    /// Divergent if an operand is.
    AsOperands,
}

#[derive(Clone, Copy)]
pub(crate) struct Behaviour {
    pub(crate) attrs: FnAttrs,
    pub(crate) divergence: Divergence,
    /// Whether it counts as a write only so that it keeps its place among the accesses.
    pub(crate) only_keeps_order: bool,
    /// Whether LLVM gives it two more operands: the rounding mode and the exception behaviour to assume.
    pub(crate) is_constrained: bool,
    /// Whether it is inline assembly. Its first operand then indexes [`Context::assemblies`](super::Context::assemblies),
    /// which has the say on its other operands and its results.
    pub(crate) is_assembly: bool,
    /// Of a pointer that it gives.
    pub(crate) align: Align,
}

impl Behaviour {
    const fn with(self, attrs: FnAttrs) -> Self {
        Self { attrs: self.attrs.union(attrs), ..self }
    }

    const fn giving(self, divergence: Divergence) -> Self {
        Self { divergence, ..self }
    }
}

const ANY_ACCESS: Behaviour = Behaviour {
    attrs: FnAttrs::NO_UNWIND.union(FnAttrs::WILL_RETURN),
    divergence: Divergence::AsOperands,
    only_keeps_order: false,
    is_constrained: false,
    is_assembly: false,
    align: Align::BYTE,
};

const READS: Behaviour = ANY_ACCESS.with(FnAttrs::NO_WRITE);
const WRITES: Behaviour = ANY_ACCESS.with(FnAttrs::NO_READ);
const UPDATES: Behaviour = ANY_ACCESS.giving(Divergence::Divergent);
const READS_ARGUMENT: Behaviour = READS.with(FnAttrs::ARG_MEMORY_ONLY);
const WRITES_ARGUMENT: Behaviour = WRITES.with(FnAttrs::ARG_MEMORY_ONLY);
const UPDATES_ARGUMENT: Behaviour = UPDATES.with(FnAttrs::ARG_MEMORY_ONLY);
/// A sample whose level of detail comes from neighbouring lanes.
const READS_TOGETHER: Behaviour = READS.with(FnAttrs::CONVERGENT);
/// A load that hands each lane's data to others.
const READS_ACROSS: Behaviour = READS_ARGUMENT.with(FnAttrs::CONVERGENT).giving(Divergence::Divergent);
const UPDATES_TOGETHER: Behaviour = UPDATES.with(FnAttrs::CONVERGENT);
/// Reads only what never changes, but may fault.
const READS_CONSTANTS: Behaviour = READS.with(FnAttrs::NO_READ);

const PURE: Behaviour = READS_CONSTANTS.with(FnAttrs::SPECULATABLE);
const PURE_PER_LANE: Behaviour = PURE.giving(Divergence::Divergent);
const PURE_ALIGNED: Behaviour = Behaviour { align: Align::DWORD, ..PURE };
/// Each lane gets something from other lanes.
const EXCHANGES: Behaviour = READS_CONSTANTS.with(FnAttrs::CONVERGENT).giving(Divergence::Divergent);
/// All lanes get the same.
const BROADCASTS: Behaviour = EXCHANGES.giving(Divergence::Uniform);

const ORDERED: Behaviour = Behaviour { only_keeps_order: true, ..ANY_ACCESS };
const ORDERED_TOGETHER: Behaviour = ORDERED.with(FnAttrs::CONVERGENT);
const ENDS: Behaviour = Behaviour { attrs: FnAttrs::NO_UNWIND.union(FnAttrs::CONVERGENT), ..ORDERED };
const CONSTRAINED: Behaviour = Behaviour { is_constrained: true, ..ORDERED };

const PURE_ASSEMBLY: Behaviour = Behaviour { is_assembly: true, ..EXCHANGES };
const ANY_ASSEMBLY: Behaviour =
    Behaviour { attrs: FnAttrs::NO_UNWIND.union(FnAttrs::CONVERGENT), ..PURE_ASSEMBLY };

macro_rules! rows {
    ($($target:ident { $($params:tt -> $results:tt, $behaviour:ident { $($name:literal => $how:expr),* $(,)? })* })*) => {
        [$($($(Row { name: $name, params: &$params, results: &$results, behaviour: $behaviour },)*)*)*]
    };
}

static ROWS: &[Row] = &table!(rows);

static BY_NAME: LazyLock<FxHashMap<&[u8], Intrinsic>> = LazyLock::new(|| {
    Intrinsic::all().map(|intrinsic| (intrinsic.row().name.as_bytes(), intrinsic)).collect()
});

impl Intrinsic {
    /// For constants: a name that has no row fails the build.
    pub(crate) const fn of(name: &str) -> Self {
        const fn is_same(a: &[u8], b: &[u8]) -> bool {
            match (a, b) {
                ([x, a @ ..], [y, b @ ..]) => *x == *y && is_same(a, b),
                _ => a.len() == b.len(),
            }
        }
        let mut index = 0;
        while !is_same(ROWS[index].name.as_bytes(), name.as_bytes()) {
            index += 1;
        }
        Self(index as u16)
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..ROWS.len() as u16).map(Self)
    }

    /// What LLVM IR calls `name`: a row's name, and at most one type for each that the row leaves open.
    pub(crate) fn named(name: &[u8]) -> Option<Self> {
        let (intrinsic, types) =
            stems(name).zip(0..).find_map(|(stem, types)| Some((Self::with_stem(stem)?, types)))?;
        let row = intrinsic.row();
        (types <= row.overload_count() && !row.behaviour.is_assembly).then_some(intrinsic)
    }

    pub(super) fn with_stem(stem: &[u8]) -> Option<Self> {
        BY_NAME.get(stem).copied()
    }

    pub(crate) fn row(self) -> &'static Row {
        &ROWS[self.index()]
    }

    /// The rows of each target follow one another, in the order of the table.
    pub(crate) const fn index(self) -> usize {
        self.0 as usize
    }
}

/// `name` after its `llvm.`, and then without one more of its last parts each time, while those spell types.
/// Which types does not count, as the call itself has them.
pub(crate) fn stems(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::successors(name.strip_prefix(b"llvm."), |stem| {
        let mut dots = memchr::memchr_iter(b'.', stem);
        if let Some(dot) = dots.clone().find(|&dot| names_a_struct(&stem[dot + 1..])) {
            return Some(&stem[..dot]);
        }
        let dot = dots.next_back()?;
        is_type(&stem[dot + 1..]).then(|| &stem[..dot])
    })
}

/// As `s_struct.A` and `p1s_struct.A` do. The name has dots of its own.
fn names_a_struct(suffixes: &[u8]) -> bool {
    let pointers = suffixes.iter().take_while(|byte| matches!(byte, b'p' | b'0'..=b'9')).count();
    matches!(suffixes[pointers..], [b's', b'_', ..] | [b's', b'l', b'_', ..])
}

/// In LLVM's spelling or in tinygrad's.
fn is_type(part: &[u8]) -> bool {
    matches!(
        part,
        [b'i' | b'f' | b'v' | b'p', b'0'..=b'9', ..] | b"bf16" | b"half" | b"bfloat" | b"float" | b"double"
    )
}

impl Builder<'_> {
    /// A call as LLVM IR has it, where one bit of a cache policy makes an access volatile.
    pub(crate) fn intrinsic(&mut self, intrinsic: Intrinsic, defs: &[Value], args: &[Value]) -> Inst {
        const VOLATILE: u64 = 1 << 31;
        let policy =
            intrinsic.row().operands(Role::CachePolicy).find_map(|at| self.f.as_bits(*args.get(at)?));
        let mut flags = self.flags;
        flags.set(Flags::VOLATILE, policy.is_some_and(|bits| bits & VOLATILE != 0));
        self.with(flags).inst(Op::Intrinsic(intrinsic), defs, args)
    }
}

#[cfg(test)]
mod tests;
