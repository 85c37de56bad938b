//! Reads inputs.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::report::Failure;
use crate::api::Source;
use crate::limits;

pub(super) fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Stops just past the limit on input, so that the library refuses an endless file.
pub(super) fn read(path: &Path) -> Result<Source, Failure> {
    let mut bytes = Vec::new();
    let (name, result) = if is_standard_stream(path) {
        ("<stdin>".to_owned(), io::stdin().take(limits::INPUT_BYTES).read_to_end(&mut bytes))
    } else {
        let read = File::open(path).and_then(|file| {
            bytes.reserve_exact(file.metadata()?.len().min(limits::INPUT_BYTES) as usize);
            file.take(limits::INPUT_BYTES).read_to_end(&mut bytes)
        });
        (path.display().to_string(), read)
    };
    result.map_err(|error| Failure::Message(format!("cannot read {name}: {error}")))?;
    Ok(Source::new(name, bytes))
}
