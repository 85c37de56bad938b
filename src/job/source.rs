//! An input.

use std::sync::Arc;

use super::kernel::Kernel;
use crate::mir::text;

/// A module to compile or to link with: LLVM IR text, LLVM bitcode, or lanec's own MIR text.
/// A [`Kernel`] converts into one too. Clones share the contents.
#[derive(Clone)]
pub struct Source {
    name: String,
    bytes: Arc<Vec<u8>>,
    kernel: Option<Arc<Kernel>>,
    /// What the file called `name` holds, if a front end has turned that into `bytes`.
    pub(crate) made_from: Option<Arc<Vec<u8>>>,
}

impl From<Kernel> for Source {
    fn from(kernel: Kernel) -> Self {
        Self {
            name: kernel.name.clone(),
            bytes: Arc::default(),
            kernel: Some(kernel.into()),
            made_from: None,
        }
    }
}

impl Source {
    /// `name` only appears in errors. The bytes themselves tell which format they are in.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: Arc::new(bytes.into()), kernel: None, made_from: None }
    }

    /// The IR that a front end has made of this file.
    pub(crate) fn compiled_to(self, ir: Vec<u8>) -> Self {
        Self { bytes: Arc::new(ir), made_from: Some(self.bytes), ..self }
    }

    /// The name that errors give.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The contents. A source that was made from a [`Kernel`] has none.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn as_kernel(&self) -> Option<&Kernel> {
        self.kernel.as_deref()
    }

    pub(crate) fn as_mir(&self) -> Option<&str> {
        // Looking for the first word is cheaper than checking that all of a large file is UTF-8.
        let bytes = self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes);
        let mut lines = bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_start);
        lines.find(|line| !matches!(line, [] | [b';', ..]))?.strip_prefix(text::MAGIC.as_bytes())?;
        str::from_utf8(&self.bytes).ok().filter(|text| text::instruction_set(text).is_some())
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "Source({:?}, {} bytes)", self.name, self.bytes.len())
    }
}
