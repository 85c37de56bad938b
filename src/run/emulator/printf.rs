//! `printf`, as AMD's runtime serves it.
//!
//! An OpenCL kernel appends records to a buffer: a format's id, and then the arguments. The metadata has each
//! format as `ID:COUNT:SIZE:…:TEXT`, with a size for each argument. HIP sends a [`message`] instead.

use crate::run::printf::{convert, expand, number};

const CAPACITY: u32 = 1 << 20;
const HEADER_BYTES: usize = 8;

/// It starts with how much is used, and how much there is.
pub(super) fn empty_buffer() -> Vec<u8> {
    [&[0; 4][..], &CAPACITY.to_le_bytes(), &vec![0; CAPACITY as usize]].concat()
}

/// The text of the records, up to the first that is damaged.
pub(super) fn text(buffer: &[u8], formats: &[String]) -> String {
    let used = buffer.first_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes)) as usize;
    let mut records = buffer.get(HEADER_BYTES..HEADER_BYTES + used).unwrap_or_default();
    std::iter::from_fn(|| record(&mut records, formats)).collect()
}

fn record(records: &mut &[u8], formats: &[String]) -> Option<String> {
    let id = format!("{}:", number(records.split_off(..4)?));
    let (count, format) = formats.iter().find_map(|format| format.strip_prefix(&id))?.split_once(':')?;
    let mut fields = format.splitn(count.parse::<usize>().ok()?.checked_add(1)?, ':').collect::<Vec<_>>();
    let format = unescape(fields.pop()?);
    let mut arguments = fields.iter().map(|size| records.split_off(..size.parse::<usize>().ok()?));
    let text = expand(&format, |options, conversion| convert(options, conversion, arguments.next()??))?;
    arguments.try_for_each(|unused| unused.map(drop))?;
    Some(text)
}

/// The text of a format that its arguments follow. Each fills whole words of 8 bytes, and strings are copied in.
pub(super) fn message(mut bytes: &[u8]) -> Option<String> {
    let mut take = |is_string: bool| {
        let length = if is_string { memchr::memchr(0, bytes)? + 1 } else { 8 };
        bytes.split_off(..length.next_multiple_of(8)).map(|padded| &padded[..length - usize::from(is_string)])
    };
    let format = String::from_utf8_lossy(take(true)?);
    expand(&format, |options, conversion| {
        let mut options = options.replace(['j', 'z', 't'], "l");
        while options.contains('*') {
            options = options.replacen('*', &(number(take(false)?) as i32).to_string(), 1);
        }
        let argument = take(conversion == 's')?;
        let is_int = "diouxX".contains(conversion) && !options.contains('l');
        convert(&options, conversion, if is_int { &argument[..4] } else { argument })
    })
}

fn unescape(format: &str) -> String {
    let escapes = [
        ("\\72", ":"),
        ("\\n", "\n"),
        ("\\r", "\r"),
        ("\\a", "\x07"),
        ("\\b", "\x08"),
        ("\\f", "\x0c"),
        ("\\v", "\x0b"),
    ];
    escapes.iter().fold(format.to_owned(), |text, (escape, character)| text.replace(escape, character))
}
