//! What passes ask about a function.

mod address;
mod alias;
mod bits;
pub(super) mod dispatch;
mod known_bits;
mod memory;
mod terms;

pub(super) use address::{Base, alignment_of, is_dereferenceable, split_address, underlying};
pub(super) use alias::{Aliases, Footprint, Location, Object};
pub(crate) use bits::Bits;
pub(super) use bits::{mask, signed};
pub(crate) use known_bits::KnownBits;
pub(super) use known_bits::narrow_width;
pub(super) use memory::{MemoryStates, State};
pub(super) use terms::{Form, Term};
