//! What the targets for the three readers share.

use lanec::{ErrorKind, Options, Source};

/// Compiles `bytes` for each target. Anything may come of it but an internal error.
pub fn compile(bytes: &[u8]) {
    let source = Source::new("input", bytes);
    for options in [Options::new().cpu("gfx1100"), Options::new().triple("spirv64")] {
        if let Err(error) = lanec::compile(&source, &options.verify(true)) {
            assert_ne!(error.kind(), ErrorKind::Internal, "{error}");
        }
    }
}
