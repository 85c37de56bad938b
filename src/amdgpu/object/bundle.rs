//! clang's offload bundles, which hold a code object for each of several chips.
//!
//! The magic and a count are followed by each entry's offset, size, length of id, and id. Numbers have 64 bits.

use crate::amdgpu::disassembly::CodeObject;

pub(crate) const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
/// Every bundle has an entry for the host. For HIP it is empty, and the runtime skips it.
const HOST: &str = "host-x86_64-unknown-linux-gnu-";
pub(crate) const DEVICE: &str = "amdgcn-amd-amdhsa--";
/// The runtime maps code objects where they lie.
const ALIGN: usize = 4096;

pub(crate) fn write(code_objects: &[&[u8]]) -> Result<Vec<u8>, String> {
    let mut entries = vec![(HOST.to_owned(), &[][..])];
    for &code_object in code_objects {
        let object =
            CodeObject::read(code_object).or(Err("a bundle can hold only code objects for known chips"))?;
        let target = object.subtarget.target_id();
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
