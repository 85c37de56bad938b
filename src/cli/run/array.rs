//! Arrays of numbers as bytes: from text and `.npy` files, and back.

use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Read};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};

use crate::mir::FloatKind;
use crate::run::{Channel, ImageLayout};

/// The type of an array's numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Element {
    Signed(usize),
    Unsigned(usize),
    Float(FloatKind),
}

/// Each type's name on the command line, and in OpenCL C.
const ELEMENTS: [(Element, &str, &str); 12] = [
    (Element::Signed(1), "i8", "char"),
    (Element::Signed(2), "i16", "short"),
    (Element::Signed(4), "i32", "int"),
    (Element::Signed(8), "i64", "long"),
    (Element::Unsigned(1), "u8", "uchar"),
    (Element::Unsigned(2), "u16", "ushort"),
    (Element::Unsigned(4), "u32", "uint"),
    (Element::Unsigned(8), "u64", "ulong"),
    (Element::Float(FloatKind::Half), "f16", "half"),
    (Element::Float(FloatKind::BFloat), "bf16", "bfloat"),
    (Element::Float(FloatKind::Single), "f32", "float"),
    (Element::Float(FloatKind::Double), "f64", "double"),
];

impl Element {
    pub(super) fn named(name: &str) -> Result<Self, String> {
        let names = || ELEMENTS.map(|element| element.1).join(", ");
        let element = ELEMENTS.iter().find(|element| element.1 == name);
        element.map(|element| element.0).ok_or_else(|| format!("`{name}` is not one of {}", names()))
    }

    /// The numbers that a parameter of type `float`, `uint4` or `short2*` holds.
    pub(super) fn of_parameter(type_name: &str) -> Option<Self> {
        let scalar = type_name.trim_end_matches('*').trim_end_matches(|it: char| it.is_ascii_digit());
        ELEMENTS.iter().find(|element| element.2 == scalar).map(|element| element.0)
    }

    pub(super) fn size(self) -> usize {
        match self {
            Self::Signed(size) | Self::Unsigned(size) => size,
            Self::Float(kind) => usize::from(kind.bits() / 8),
        }
    }

    /// Whether they differ in no more than the sign, which LLVM IR does not record.
    pub(super) fn is_like(self, other: Self) -> bool {
        match (self, other) {
            (Self::Float(_), _) | (_, Self::Float(_)) => self == other,
            _ => self.size() == other.size(),
        }
    }

    /// An integer may be in the signed or the unsigned range.
    pub(super) fn parse(self, text: &str) -> Result<u64, String> {
        let bits = if let Self::Float(kind) = self {
            text.parse().ok().map(|value| kind.encode(value))
        } else {
            let value =
                text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| i128::from_str_radix(hex, 16));
            let values = 1 << (8 * self.size());
            value.ok().filter(|value| (-values / 2..values).contains(value)).map(|value| value as u64)
        };
        bits.ok_or_else(|| format!("`{text}` is not a value of type {self}"))
    }

    /// The bits of a whole number, wrapped or rounded.
    pub(super) fn count(self, number: usize) -> u64 {
        if let Self::Float(kind) = self { kind.encode(number as f64) } else { number as u64 }
    }

    fn show(self, bytes: &[u8]) -> String {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        match self {
            Self::Signed(size) => ((bits << (64 - 8 * size)).cast_signed() >> (64 - 8 * size)).to_string(),
            Self::Unsigned(_) => bits.to_string(),
            Self::Float(FloatKind::Double) => format!("{:?}", f64::from_bits(bits)),
            Self::Float(kind) => format!("{:?}", kind.decode(bits) as f32),
        }
    }

    fn numpy_kind(self) -> TypeChar {
        match self {
            Self::Signed(_) => TypeChar::Int,
            // NumPy has no bfloat, so its bits are saved.
            Self::Unsigned(_) | Self::Float(FloatKind::BFloat) => TypeChar::Uint,
            Self::Float(_) => TypeChar::Float,
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ELEMENTS.iter().filter(|element| element.0 == *self).try_for_each(|element| f.write_str(element.1))
    }
}

#[derive(Clone)]
pub(in crate::cli) struct Array {
    pub(super) element: Element,
    pub(super) shape: Vec<u64>,
    pub(super) bytes: Vec<u8>,
}

impl Array {
    pub(super) fn new(element: Element, numbers: impl IntoIterator<Item = u64>) -> Self {
        let bytes: Vec<u8> =
            numbers.into_iter().flat_map(|it| it.to_le_bytes().into_iter().take(element.size())).collect();
        Self { element, shape: vec![(bytes.len() / element.size()) as u64], bytes }
    }

    /// As [`Self::new`], for so many numbers that there may be no room.
    pub(super) fn generate(
        element: Element,
        shape: Vec<u64>,
        number: impl Fn(usize) -> u64,
    ) -> io::Result<Self> {
        let (length, mut bytes) =
            (shape.iter().fold(1, |all: u64, &size| all.saturating_mul(size)) as usize, Vec::new());
        bytes.try_reserve_exact(length * element.size())?;
        (0..length).for_each(|index| bytes.extend_from_slice(&number(index).to_le_bytes()[..element.size()]));
        Ok(Self { element, shape, bytes })
    }

    /// Tells whether a launch has changed it, without a copy.
    pub(super) fn digest(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(&self.bytes)
    }

    /// The last axis is the channels, and the one before it the width.
    pub(super) fn image_layout(&self) -> Option<ImageLayout> {
        let channel = match self.element {
            Element::Signed(size) => *[Channel::I8, Channel::I16, Channel::I32].get(size / 2)?,
            Element::Unsigned(size) => *[Channel::U8, Channel::U16, Channel::U32].get(size / 2)?,
            Element::Float(FloatKind::Half) => Channel::F16,
            Element::Float(FloatKind::Single) => Channel::F32,
            Element::Float(_) => return None,
        };
        let sizes =
            self.shape.iter().rev().map(|&size| size.try_into().ok()).collect::<Option<Vec<u32>>>()?;
        ImageLayout::new(sizes.get(1..)?, sizes[0] as usize, channel)
    }

    pub(super) fn from_npy(mut file: impl Read) -> io::Result<Self> {
        let header = NpyHeader::from_reader(&mut file)?;
        let unsupported =
            || io::Error::other(format!("its type {} is not an integer or a float", header.dtype().descr()));
        let DType::Plain(ty) = header.dtype() else { return Err(unsupported()) };
        let kind = if ty.type_char() == TypeChar::Bool { TypeChar::Uint } else { ty.type_char() };
        let matches = |it: &Element| it.numpy_kind() == kind && it.size() as u64 == ty.size_field();
        let element = ELEMENTS.iter().map(|element| element.0).find(matches).ok_or_else(unsupported)?;
        if header.order() == Order::Fortran && header.shape().len() > 1 {
            return Err(io::Error::other("it is in Fortran order; save `numpy.ascontiguousarray` of it"));
        }
        let (size, mut bytes) = (header.len().saturating_mul(element.size() as u64), Vec::new());
        if (file.take(size).read_to_end(&mut bytes)? as u64) < size {
            return Err(io::Error::other("it is shorter than its header says"));
        }
        if ty.endianness() == Endianness::Big {
            bytes.chunks_mut(element.size()).for_each(<[u8]>::reverse);
        }
        Ok(Self { element, shape: header.shape().to_vec(), bytes })
    }

    pub(super) fn to_npy(&self) -> io::Result<Vec<u8>> {
        let ty = format!("<{}{}", self.element.numpy_kind().to_str(), self.element.size());
        let options =
            WriteOptions::new_header_only().dtype(DType::Plain(ty.parse().map_err(io::Error::other)?));
        let mut file = options.shape(&self.shape).writer(Vec::new()).write_header_only()?;
        file.try_reserve_exact(self.bytes.len())?;
        file.extend_from_slice(&self.bytes);
        Ok(file)
    }
}

/// Eight numbers a line, in aligned columns.
impl fmt::Display for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const COLUMNS: usize = 8;
        let size = self.element.size();
        let width = self.bytes.chunks(size).map(|it| self.element.show(it).len()).max().unwrap_or(0);
        write!(f, "{}{:?}", self.element, self.shape)?;
        for line in self.bytes.chunks(COLUMNS * size) {
            f.write_str("\n ")?;
            line.chunks(size).try_for_each(|it| write!(f, " {:>width$}", self.element.show(it)))?;
        }
        Ok(())
    }
}
