//! Takes code objects out of offload bundles, and out of host programs that hold such bundles.
//!
//! A program has a bundle for each source file, padded with zeros. A compressed one starts with its magic, 16 bits each of
//! version and method, its own size, the size that it unpacks to, and a hash.

use std::io::Read;

use flate2::read::ZlibDecoder;
use object::{Object, ObjectSection, ObjectSymbol};
use ruzstd::decoding::StreamingDecoder;

use super::report::Failure;
use crate::amdgpu::object::bundle::{DEVICE, MAGIC};
use crate::inspect::names::is_chosen;
use crate::limits;

const COMPRESSED_MAGIC: &[u8] = b"CCOB";
const SECTION: &str = ".hip_fatbin";

/// A code object, and its chip with settings such as `:xnack-`.
struct Entry {
    target: String,
    code_object: Vec<u8>,
}

/// The bundles in a file, if it has any.
pub(super) fn find(file: &[u8]) -> Option<&[u8]> {
    if file.starts_with(MAGIC) || file.starts_with(COMPRESSED_MAGIC) {
        return Some(file);
    }
    object::File::parse(file).ok()?.section_by_name(SECTION)?.data().ok()
}

/// The code objects for `chip`, or else for any AMD GPU, and of those the ones that have `kernel`. There is at least one.
pub(super) fn choose(
    bundles: &[u8],
    chip: Option<&str>,
    kernel: Option<&str>,
) -> Result<Vec<Vec<u8>>, Failure> {
    // Bytes are unpacked, and then copied.
    let entries = Reader { room: 2 * limits::INPUT_BYTES as usize, entries: Vec::new() }.read_all(bundles)?;
    let is_for_chip = |Entry { target, .. }: &Entry| {
        chip.is_none_or(|chip| target == chip || target.split(':').next() == Some(chip))
    };
    let (mut chosen, others): (Vec<Entry>, Vec<Entry>) = entries.into_iter().partition(is_for_chip);
    if chosen.is_empty() {
        let others: String = others.iter().map(|entry| format!("\n  it has {}", entry.target)).collect();
        let chip = chip.unwrap_or("an AMD GPU");
        return Err(Failure::Message(format!("the bundle has no code for {chip}{others}")));
    }
    let has_kernel = |entry: &Entry| {
        let Ok(file) = object::File::parse(&entry.code_object[..]) else { return false };
        file.symbols().filter_map(|symbol| symbol.name().ok()).any(|name| is_chosen(kernel, name))
    };
    if kernel.is_some() {
        let (with, without): (Vec<Entry>, _) = chosen.into_iter().partition(has_kernel);
        chosen = if with.is_empty() { without } else { with };
    }
    Ok(chosen.into_iter().map(|entry| entry.code_object).collect())
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error("the bundle is damaged")]
    Damaged,
    #[error("the bundle is compressed in an unknown way; build it with --no-offload-compress")]
    Compression,
    #[error("the bundle unpacks to more than {} MiB", limits::INPUT_BYTES >> 20)]
    TooLarge,
}

struct Reader {
    /// How many more bytes may be unpacked or copied.
    room: usize,
    entries: Vec<Entry>,
}

impl Reader {
    fn read_all(mut self, mut rest: &[u8]) -> Result<Vec<Entry>, Failure> {
        while let Some(start) = rest.iter().position(|&byte| byte != 0) {
            let bundle = &rest[start..];
            let size = match bundle.strip_prefix(COMPRESSED_MAGIC) {
                Some(header) => self.read_compressed(bundle, header),
                None => self.read_plain(bundle),
            };
            rest = &bundle[size.map_err(|problem| Failure::Message(problem.to_string()))?..];
        }
        Ok(self.entries)
    }

    /// Returns the size of the bundle.
    fn read_compressed(&mut self, bundle: &[u8], mut header: &[u8]) -> Result<usize, Problem> {
        let width = match number(&mut header, 2)? {
            2 => 4,
            3 => 8,
            _ => return Err(Problem::Compression),
        };
        let method = number(&mut header, 2)?;
        let (size, unpacked_size) = (number(&mut header, width)?, number(&mut header, width)?);
        let packed = bundle.get(bundle.len() - header.len() + 8..size).ok_or(Problem::Damaged)?;
        let mut decoder: Box<dyn Read> = match method {
            0 => Box::new(ZlibDecoder::new(packed)),
            1 => Box::new(StreamingDecoder::new(packed).or(Err(Problem::Damaged))?),
            _ => return Err(Problem::Compression),
        };
        self.spend(unpacked_size)?;
        let mut plain = vec![0; unpacked_size];
        decoder.read_exact(&mut plain).or(Err(Problem::Damaged))?;
        self.read_plain(&plain)?;
        Ok(size)
    }

    /// Returns the size of the bundle.
    fn read_plain(&mut self, bundle: &[u8]) -> Result<usize, Problem> {
        let (mut header, mut end) = (bundle.strip_prefix(MAGIC).ok_or(Problem::Damaged)?, 0);
        for _ in 0..number(&mut header, 8)? {
            let (offset, size) = (number(&mut header, 8)?, number(&mut header, 8)?);
            let length = number(&mut header, 8)?;
            let id = String::from_utf8_lossy(header.split_off(..length).ok_or(Problem::Damaged)?);
            let bytes = bundle.get(offset..).and_then(|rest| rest.get(..size)).ok_or(Problem::Damaged)?;
            end = end.max(offset + size);
            if let Some((_, target)) = id.split_once(DEVICE) {
                self.spend(size)?;
                self.entries.push(Entry { target: target.to_owned(), code_object: bytes.to_vec() });
            }
        }
        Ok(end.max(bundle.len() - header.len()))
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Problem> {
        self.room = self.room.checked_sub(bytes).ok_or(Problem::TooLarge)?;
        Ok(())
    }
}

/// Takes a little-endian number of `width` bytes off the front.
fn number(bytes: &mut &[u8], width: usize) -> Result<usize, Problem> {
    let mut padded = [0; 8];
    padded[..width].copy_from_slice(bytes.split_off(..width).ok_or(Problem::Damaged)?);
    u64::from_le_bytes(padded).try_into().or(Err(Problem::Damaged))
}
