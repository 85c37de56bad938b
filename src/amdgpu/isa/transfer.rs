//! What loads, stores and atomics move.
//!
//! Mnemonics spell that out, as `ds_load_u8_d16_hi` and `global_atomic_min_i64` do. They are read here, once.

use std::sync::{LazyLock, OnceLock};

use super::{Chip, Flags, Format, Opcode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Transfer {
    /// For each lane, and for each of two addresses.
    pub(crate) bytes: u8,
    pub(crate) number: Number,
    pub(crate) update: Option<Update>,
    /// Whether it is the high half of the register, if only a half is moved.
    pub(crate) half: Option<bool>,
    /// The bytes between the elements that two offsets count.
    pub(crate) stride: Option<u32>,
    /// The bits of the elements that lanes exchange after the load, so that each gets a column.
    pub(crate) transposed: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Number {
    /// Also plain bits.
    Unsigned,
    Signed,
    Float,
    /// Two in a dword.
    Halves,
    BFloats,
}

/// What an atomic leaves in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Update {
    Swap,
    CompareSwap,
    Add,
    /// Adds only if a ticket in the low half matches.
    OrderedAdd,
    Subtract,
    SubtractFrom,
    /// Down to zero.
    SubtractClamped,
    /// Unless the result would be negative.
    SubtractIfAble,
    Min,
    Max,
    Increment,
    Decrement,
    And,
    Or,
    Xor,
    /// Clears the bits of one operand and sets those of the other.
    MaskOr,
}

/// A word that is part of another comes after it.
#[rustfmt::skip]
const UPDATES: [(&str, Update); 19] = {
    use Update::*;
    [
        ("cmpswap", CompareSwap), ("cmpstore", CompareSwap), ("swap", Swap), ("storexchg", Swap),
        ("ordered_add", OrderedAdd), ("add", Add), ("cond_sub", SubtractIfAble), ("sub_clamp", SubtractClamped),
        ("csub", SubtractClamped), ("rsub", SubtractFrom), ("sub", Subtract), ("min", Min), ("max", Max),
        ("inc", Increment), ("dec", Decrement), ("and", And), ("mskor", MaskOr), ("xor", Xor), ("or", Or),
    ]
};

impl Transfer {
    fn spelled(name: &str, is_atomic: bool) -> Option<Self> {
        let has = |word: &str| name.split('_').any(|it| it == word);
        let mut types = name.split('_').filter_map(|word| {
            let (letters, bits) = word.split_at(word.find(|it: char| it.is_ascii_digit())?);
            Some((letters, bits.parse::<u16>().ok()?))
                .filter(|_| ["b", "u", "i", "f", "bf"].contains(&letters))
        });
        let (number, bytes) = match types.next()? {
            ("bf", _) => (Number::BFloats, 4),
            ("f", 16) => (Number::Halves, 4),
            ("f", bits) => (Number::Float, bits / 8),
            ("i", bits) => (Number::Signed, bits / 8),
            (_, bits) => (Number::Unsigned, bits / 8),
        };
        // gfx12 names only the size, and has one size for each kind of element.
        let element_bits = types.next().map_or(bytes, |(_, bits)| bits);
        Some(Self {
            bytes: bytes as u8,
            number,
            update: UPDATES.iter().find(|update| is_atomic && name.contains(update.0)).map(|update| update.1),
            half: has("d16").then(|| has("hi")),
            stride: has("2addr").then(|| u32::from(bytes) * if has("stride64") { 64 } else { 1 }),
            transposed: has("tr").then_some(element_bits as u8),
        })
    }
}

impl Opcode {
    /// None for an image, and for a buffer whose descriptor gives the format.
    pub(crate) fn transfer(self) -> Option<Transfer> {
        static TRANSFERS: [OnceLock<Option<Transfer>>; Opcode::ALL.len()] = [const { OnceLock::new() }; _];
        let info = self.info();
        let spelled = || Transfer::spelled(info.name, info.is(Flags::ATOMIC));
        info.flags.intersects(Flags::ATOMIC).then(|| *TRANSFERS[self as usize].get_or_init(spelled))?
    }

    /// The atomics of `chip` in `format` that make `update` to a `number` of so many bytes. LDS has two: one that
    /// returns nothing, and one that returns the old value.
    pub(crate) fn atomics(
        chip: &Chip,
        format: Format,
        (update, number): (Update, Number),
        bytes: u32,
    ) -> impl Iterator<Item = Self> {
        static ATOMICS: LazyLock<Vec<Opcode>> =
            LazyLock::new(|| Opcode::ALL.iter().copied().filter(|it| it.info().is(Flags::ATOMIC)).collect());
        ATOMICS.iter().copied().filter(move |opcode| {
            let does_it =
                |it: Transfer| (it.update, it.number, it.bytes.into()) == (Some(update), number, bytes);
            opcode.info().format == format && opcode.transfer().is_some_and(does_it) && opcode.exists_on(chip)
        })
    }
}
