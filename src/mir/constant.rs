//! Constants. Each function interns its own, so functions share nothing that passes write.

use super::{Block, Symbol, Value};

/// A constant, whose type is that of the value it defines.
///
/// Each has one spelling, so equal constants of one type are the same [`Value`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Const {
    /// Any bits. LLVM's `poison` is read as this too, which only makes a program more defined.
    Undef,
    /// A zeroed aggregate or opaque value, or the token `none`.
    Zero,
    /// An integer of at most 64 bits, a float or a pointer, with zeros above its width.
    Bits(u64),
    /// A vector's lanes, an aggregate's fields, or the `i64` limbs of a wider integer, least
    /// significant first. Each part is a constant.
    Composite(Box<[Value]>),
    /// A byte offset from a symbol, in the symbol's address space.
    Address { symbol: Symbol, offset: i64 },
    /// What `indirectbr` takes.
    BlockAddress(Block),
}
