//! clang's offload bundles, which hold a code object for each of several chips.
//!
//! The magic and a count are followed by each entry's offset, size, length of id, and id. Numbers have 64 bits.

use object::LittleEndian as LE;
use object::elf::{EM_AMDGPU, FileHeader64};
use object::read::elf::FileHeader;

use crate::amdgpu::isa::{Subtarget, WaveSize};

const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
/// Every bundle has an entry for the host. For HIP it is empty, and the runtime skips it.
const HOST: &str = "host-x86_64-unknown-linux-gnu-";
const DEVICE: &str = "amdgcn-amd-amdhsa--";
/// The runtime maps code objects where they lie.
const ALIGN: usize = 4096;

/// A code object, and its chip with settings such as `:xnack-`.
pub(crate) struct Entry<'a> {
    pub(crate) target: &'a str,
    pub(crate) code_object: &'a [u8],
}

pub(crate) fn write(code_objects: &[&[u8]]) -> Result<Vec<u8>, String> {
    let mut entries = vec![(HOST.to_owned(), &[][..])];
    for &code_object in code_objects {
        let target = target_of(code_object).ok_or("a bundle can hold only code objects for known chips")?;
        let id = format!("hipv4-{DEVICE}{target}");
        if entries.iter().any(|entry| entry.0 == id) {
            return Err(format!("a bundle cannot hold two code objects for {target}"));
        }
        entries.push((id, code_object));
    }
    let number = |number: usize| (number as u64).to_le_bytes();
    let mut header = [MAGIC, &number(entries.len())].concat();
    let mut bundle = vec![0; header.len() + entries.iter().map(|(id, _)| 24 + id.len()).sum::<usize>()];
    for (id, bytes) in entries {
        bundle.resize(bundle.len().next_multiple_of(ALIGN), 0);
        header.extend([bundle.len(), bytes.len(), id.len()].into_iter().flat_map(number).chain(id.bytes()));
        bundle.extend(bytes);
    }
    bundle[..header.len()].copy_from_slice(&header);
    Ok(bundle)
}

fn target_of(code_object: &[u8]) -> Option<String> {
    let header = FileHeader64::<LE>::parse(code_object).ok().filter(|it| it.e_machine(LE) == EM_AMDGPU)?;
    Some(Subtarget::from_elf_flags(header.e_flags(LE).0, WaveSize::Wave64)?.target_id().to_string())
}

pub(crate) fn is_bundle(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// The entries for AMD GPUs, unless the bundle is damaged.
pub(crate) fn read(bundle: &[u8]) -> Option<Vec<Entry<'_>>> {
    fn number(header: &mut &[u8]) -> Option<usize> {
        u64::from_le_bytes(header.split_off(..8)?.try_into().ok()?).try_into().ok()
    }
    let (mut header, mut entries) = (bundle.strip_prefix(MAGIC)?, Vec::new());
    for _ in 0..number(&mut header)? {
        let (offset, size, length) = (number(&mut header)?, number(&mut header)?, number(&mut header)?);
        if let Some((_, target)) = str::from_utf8(header.split_off(..length)?).ok()?.split_once(DEVICE) {
            entries.push(Entry { target, code_object: bundle.get(offset..)?.get(..size)? });
        }
    }
    Some(entries)
}
