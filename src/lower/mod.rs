//! What every target needs done to generic MIR before it can be selected.

pub(crate) mod legality;
pub(crate) mod legalize;
pub(crate) mod switch;
