//! Reads inputs, and writes outputs whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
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

pub(super) fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let result = if is_standard_stream(path) {
        let mut out = io::stdout().lock();
        out.write_all(bytes).and_then(|()| out.flush())
    } else {
        replace(path, bytes)
    };
    result.map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::Silent,
        _ if is_standard_stream(path) => Failure::Message(format!("cannot write the output: {error}")),
        _ => Failure::Message(format!("cannot write {}: {error}", path.display())),
    })
}

/// Writes beside the file and then renames. A device or a pipe cannot be replaced, and is written to.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => fs::canonicalize(path)?,
        Ok(_) => return fs::write(path, bytes),
        Err(_) => std::path::absolute(path)?,
    };
    let folder = path.parent().unwrap_or(&path);
    let mut file =
        tempfile::Builder::new().prefix(".lanec").make_in(folder, |path| File::create_new(path))?;
    file.as_file_mut().write_all(bytes)?;
    file.persist(&path)?;
    Ok(())
}
