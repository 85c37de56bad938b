//! What every target needs done to generic MIR before it can be selected.

pub(crate) mod expand;
pub(crate) mod legality;
pub(crate) mod legalize;
pub(crate) mod maths;
pub(crate) mod switch;

pub(crate) mod structure;
pub(crate) mod structurize;
pub(crate) mod uniformity;
