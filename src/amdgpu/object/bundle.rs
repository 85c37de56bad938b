//! clang's offload bundles, which hold a code object for each of several chips.
//!
//! The magic and a count are followed by each entry's offset, size, length of id, and id. Numbers have 64 bits.

use crate::amdgpu::disassembly::CodeObject;

const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_MAGIC: &[u8] = b"CCOB";
/// Every bundle has an entry for the host. For HIP it is empty, and the runtime skips it.
const HOST: &str = "host-x86_64-unknown-linux-gnu-";
const DEVICE: &str = "amdgcn-amd-amdhsa--";
/// The runtime maps code objects where they lie.
const ALIGN: usize = 4096;

/// A code object, and its chip with settings such as `:xnack-`.
struct Entry<'a> {
    target: &'a str,
    code_object: &'a [u8],
}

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

pub(crate) fn is_bundle(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(COMPRESSED_MAGIC)
}

/// The code objects for `chip`, or else for any AMD GPU. There is at least one.
pub(crate) fn choose<'a>(bundle: &'a [u8], chip: Option<&str>) -> Result<Vec<&'a [u8]>, String> {
    if bundle.starts_with(COMPRESSED_MAGIC) {
        return Err("the bundle is compressed; build it with --no-offload-compress".to_owned());
    }
    let entries = read(bundle).ok_or("the bundle is damaged")?;
    let is_chosen = |&&Entry { target, .. }: &&Entry| {
        chip.is_none_or(|chip| target == chip || target.split(':').next() == Some(chip))
    };
    let chosen: Vec<&[u8]> = entries.iter().filter(is_chosen).map(|entry| entry.code_object).collect();
    if chosen.is_empty() {
        let others: String = entries.iter().map(|entry| format!("\n  it has {}", entry.target)).collect();
        return Err(format!("the bundle has no code for {}{others}", chip.unwrap_or("an AMD GPU")));
    }
    Ok(chosen)
}

/// The entries for AMD GPUs, unless the bundle is damaged.
fn read(bundle: &[u8]) -> Option<Vec<Entry<'_>>> {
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
