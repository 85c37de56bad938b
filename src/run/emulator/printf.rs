//! OpenCL's `printf`, as AMD's runtime serves it.
//!
//! The kernel appends records to a buffer: a format's id, and then the arguments. The metadata has each
//! format as `ID:COUNT:SIZE:…:TEXT`, with a size for each argument.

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
    let (mut text, mut rest) = (String::new(), format.as_str());
    while let Some((plain, after)) = rest.split_once('%') {
        let (options, after) = after.split_at(after.find(|it| "%cdiouxXfFeEgGaAsp".contains(it))?);
        let conversion = after.chars().next()?;
        text += plain;
        text += &if conversion == '%' {
            "%".to_owned()
        } else {
            convert(options, conversion, arguments.next()??)?
        };
        rest = &after[1..];
    }
    arguments.try_for_each(|unused| unused.map(drop))?;
    Some(text + rest)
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
