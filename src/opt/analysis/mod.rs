//! What passes ask about a function.

mod alias;
mod bits;
mod known_bits;

pub(super) use alias::{Aliases, Base, Footprint, Location, Object, split_address, underlying};
pub(crate) use bits::Bits;
pub(super) use bits::{mask, signed};
pub(crate) use known_bits::KnownBits;
pub(super) use known_bits::narrow_width;
