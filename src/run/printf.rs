//! The text of OpenCL C's `printf`, from a format and the bytes of its arguments.

use std::io::Write;

use sprintf::{Printf, vsprintf};

/// `convert` gets the options and the letter of each conversion.
pub(super) fn expand(format: &str, mut convert: impl FnMut(&str, char) -> Option<String>) -> Option<String> {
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

pub(super) fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// `options` are the flags, the width and the precision, and then perhaps `v4` and a length such as `hh`.
pub(super) fn convert(options: &str, conversion: char, bytes: &[u8]) -> Option<String> {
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
        ('d' | 'i', bits) => print('d', &((bits << (64 - width)).cast_signed() >> (64 - width))),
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
