//! `printf`, as AMD's runtime serves it.
//!
//! An OpenCL kernel appends records to a buffer: a format's id, and then the arguments. The metadata has each
//! format as `ID:COUNT:SIZE:…:TEXT`, with a size for each argument. HIP sends a [`message`] instead.

use std::io::Write;

use sprintf::{Printf, vsprintf};

use super::scalar::sign_extend;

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

/// `convert` gets the options and the letter of each conversion.
fn expand(format: &str, mut convert: impl FnMut(&str, char) -> Option<String>) -> Option<String> {
    let (mut text, mut rest) = (String::new(), format);
    while let Some((plain, after)) = rest.split_once('%') {
        let (options, after) = after.split_at(after.find(|it| "%cdiouxXfFeEgGaAsp".contains(it))?);
        let conversion = after.chars().next()?;
        text += plain;
        text += &if conversion == '%' { "%".to_owned() } else { convert(options, conversion)? };
        rest = &after[1..];
    }
    Some(text + rest)
}

/// As with a driver, nobody hears of it if the stream is closed.
pub(super) fn write(mut stream: impl Write, text: &str) {
    _ = stream.write_all(text.as_bytes()).and_then(|()| stream.flush());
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

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// `options` are the flags, the width and the precision, and then perhaps `v4` and a length such as `hh`.
fn convert(options: &str, conversion: char, bytes: &[u8]) -> Option<String> {
    let (options, length) = options.split_at(options.find(['h', 'l']).unwrap_or(options.len()));
    let (options, lanes) = options
        .split_once('v')
        .map_or(Some((options, 1)), |(options, lanes)| Some((options, lanes.parse::<u8>().ok()?)))?;
    let print = |conversion, value: &dyn Printf| vsprintf(&format!("%{options}{conversion}"), &[value]).ok();
    if conversion == 's' {
        return print('s', &String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next()?).into_owned());
    }
    let size =
        Some(bytes.len() / usize::from(lanes).next_power_of_two()).filter(|size| (1..=8).contains(size))?;
    let width = [("hh", 8), ("h", 16)]
        .iter()
        .find(|short| short.0 == length)
        .map_or(8 * size as u64, |short| short.1);
    let lane = |bytes: &[u8]| match (conversion, number(bytes)) {
        ('c', bits) => print('c', &char::from(bits as u8)),
        ('d' | 'i', bits) => print('d', &sign_extend(bits, width).cast_signed()),
        ('o' | 'u' | 'x' | 'X', bits) => print(conversion, &(bits << (64 - width) >> (64 - width))),
        ('p', bits) => Some(format!("{bits:#x}")),
        (_, bits) if size == 2 => print(conversion, &half::f16::from_bits(bits as u16).to_f64()),
        (_, bits) if size == 4 => print(conversion, &f64::from(f32::from_bits(bits as u32))),
        (_, bits) => print(conversion, &f64::from_bits(bits)),
    };
    let lanes = bytes
        .chunks(size)
        .take(lanes.into())
        .map(|bytes| lane(bytes).unwrap_or_else(|| format!("%{options}{conversion}")));
    Some(lanes.collect::<Vec<_>>().join(","))
}
