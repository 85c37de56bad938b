//! What every target needs done to generic MIR before it can be selected.
