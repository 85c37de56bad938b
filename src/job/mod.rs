//! What a compilation is given and what it gives. The pipeline and the back ends use these, and `api` exports them.

mod float_settings;
pub mod kernel;
mod options;
mod output;
mod source;

pub(crate) use float_settings::FloatSettings;
pub(crate) use options::{Boundary, Trace};
pub use options::{Contraction, Denormals, FileType, Liberty, OptLevel, Options};
pub(crate) use output::PassTime;
pub use output::{KernelStats, Output};
pub use source::Source;
