//! Names the instructions that the table leaves out. `left_out.txt` lists them, with the reasons.

use super::decode::find_opcode;
use super::layout::{Layout, vop3_numbers};
use super::{Chip, Format, Generation};

/// The first format and number that stand for an opcode. A short VALU form counts as the long one.
pub(super) fn key(format: Format, number: u16, generation: Generation) -> String {
    let (format, number) = match format {
        Format::Vop1 | Format::Vop2 | Format::Vopc => {
            (Format::Vop3, vop3_numbers(format, generation).start + number)
        }
        _ => (format, number),
    };
    format!("{generation:?}:{format:?}:{number}").to_ascii_lowercase()
}

/// The names and keys of the opcodes that are left out.
pub(super) fn rows() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = include_str!("left_out.txt").lines().filter(|line| !line.starts_with('#'));
    lines
        .filter_map(|line| line.split_once(' '))
        .flat_map(|(name, keys)| keys.split(' ').map(move |key| (name, key)))
}

/// What the instruction at the start of `code` is, given that it does not decode.
pub(crate) fn describe_unknown(code: &[u8], chip: &Chip) -> String {
    let name = Layout::identify(code, chip).and_then(|(format, number)| {
        let key = key(format, number, chip.generation);
        let known =
            find_opcode(chip, format, number).map(|it| format!("this form of `{}`", it.mnemonic(chip)));
        known.or_else(|| rows().find(|row| row.1 == key).map(|row| format!("`{}`", row.0)))
    });
    let kind = match (code.get(3).map(|top| top >> 2), chip.generation) {
        (Some(0x3a), _) => "a typed buffer access",
        (Some(0x31), Generation::Gfx9) | (Some(0x3e), _) => "an export",
        _ => "an instruction",
    };
    let bytes = &code[..code.len().min(8)];
    name.unwrap_or_else(|| format!("{kind} with the bytes {bytes:02x?}"))
}
