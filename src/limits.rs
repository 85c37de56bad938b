//! The sizes past which input is refused. Each is far above what real kernels need, and
//! `docs/compiling.md` lists them.

/// The bytes of a module, and those of all its libraries together.
pub(crate) const INPUT_BYTES: u64 = 256 << 20;
/// How deep types, constants and aliases nest.
pub(crate) const NESTING: u32 = 128;
pub(crate) const INTEGER_BITS: u64 = 4096;
pub(crate) const VECTOR_LANES: u64 = 1024;
pub(crate) const ARRAY_LENGTH: u64 = u32::MAX as u64;
pub(crate) const TYPE_BYTES: u64 = u32::MAX as u64;
/// The bytes of all initializers that are neither zero nor undefined.
pub(crate) const INITIALIZER_BYTES: u64 = 64 << 20;
/// The instructions of one function, as it is read.
pub(crate) const INSTRUCTIONS: u64 = 1 << 19;
/// The values and different constants of one function or initializer.
pub(crate) const VALUES: u64 = 4 << 20;
/// The elements of one constant; in bitcode, the operands of one record or of one table of records.
pub(crate) const ELEMENTS: u64 = 16 << 20;
/// The functions, variables and aliases of one file of bitcode.
pub(crate) const GLOBALS: u64 = 1 << 20;
/// The bytes of one aggregate or vector that is held as a value, and not in memory.
pub(crate) const VALUE_BYTES: u64 = 64 << 10;
/// The instructions, and the parts of values, that one function is legalized into.
pub(crate) const LEGALIZED_VALUES: u64 = 4 << 20;
