//! Target-independent passes on generic MIR.
