//! The values of one argument of a piglit test, and how close a result must come to them.

use anyhow::{Context, Result, bail};
use half::f16;
use lanec::run::{Addressing, Channel, ImageLayout, Sampler};

/// A tolerance from here on means that the test does not check the value.
const ANYTHING: f64 = (1 << 24) as f64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Signed,
    Unsigned,
    Float,
}

/// How the kernel receives them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Value,
    Buffer,
    Null,
    Image(ImageLayout),
    Sampler(Sampler),
}

pub(crate) struct Values {
    class: Class,
    /// The size of one number.
    size: usize,
    /// The numbers in one vector. One of three has room for a fourth.
    width: usize,
    pub(crate) form: Form,
    pub(crate) bytes: Vec<u8>,
    tolerance: f64,
    in_ulps: bool,
}

impl Values {
    /// Reads `INDEX [buffer|image] TYPE[[LENGTH]] [repeat] NUMBERS|NULL [SETTINGS] [tolerance BOUND [ulp]]`,
    /// or `INDEX sampler SETTINGS`.
    pub(crate) fn parse(line: &str) -> Result<(usize, Self)> {
        let (line, tolerance) = line.split_once("tolerance").unwrap_or((line, "0"));
        let words: Vec<&str> =
            line.split_whitespace().filter(|word| !["buffer", "image", "repeat"].contains(word)).collect();
        let [index, ty, ref rest @ ..] = words[..] else { bail!("no type") };
        let (numbers, settings) =
            rest.split_at(rest.iter().position(|word| word.contains('_')).unwrap_or(rest.len()));
        let (ty, length) =
            ty.trim_end_matches(']').split_once('[').map_or((ty, None), |(ty, it)| (ty, Some(it)));
        let (scalar, width) = ty.split_at(ty.find(|it: char| it.is_ascii_digit()).unwrap_or(ty.len()));
        let (class, size) = scalar_type(if ty == "sampler" { "int" } else { scalar })?;
        let width: usize = if width.is_empty() { 1 } else { width.parse()? };
        let form = match numbers {
            [] if ty == "sampler" => Form::Sampler(sampler(settings)?),
            [] => bail!("no values"),
            ["NULL" | "null"] => Form::Null,
            _ if !settings.is_empty() => Form::Image(image_layout(settings, width)?),
            _ if length.is_some() => Form::Buffer,
            _ => Form::Value,
        };
        let bytes = match form {
            Form::Image(layout) => layout.bytes(),
            _ => length.map_or(Ok(1), str::parse)? * width.next_power_of_two() * size,
        };
        let (in_ulps, tolerance) =
            (tolerance.ends_with("ulp"), tolerance.trim_end_matches("ulp").trim().parse()?);
        let mut values = Self { class, size, width, form, bytes: vec![0; bytes], tolerance, in_ulps };
        let numbers = numbers.iter().filter(|_| form != Form::Null).map(|word| values.encode(word));
        for (at, bits) in values.offsets().zip(numbers.collect::<Result<Vec<_>>>()?.iter().cycle()) {
            values.bytes[at..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
        }
        Ok((index.parse()?, values))
    }

    /// Where each number is.
    fn offsets(&self) -> impl Iterator<Item = usize> + use<> {
        let &Self { size, width, .. } = self;
        let is_padding = move |index| index % width.next_power_of_two() >= width;
        (0..self.bytes.len() / size).filter(move |&index| !is_padding(index)).map(move |index| index * size)
    }

    fn encode(&self, word: &str) -> Result<u64> {
        let word = word.to_ascii_lowercase();
        let (is_negative, digits) = (word.starts_with('-'), word.trim_start_matches(['-', '+']));
        if self.class != Class::Float {
            let magnitude = match digits.strip_prefix("0x") {
                Some(digits) => u64::from_str_radix(digits, 16)?,
                None => u64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 })?,
            };
            return Ok(if is_negative { magnitude.wrapping_neg() } else { magnitude });
        }
        let magnitude = digits.strip_prefix("0x").map_or_else(|| Ok(digits.parse()?), hexadecimal_float)?;
        let value: f64 = if is_negative { -magnitude } else { magnitude };
        Ok(match self.size {
            2 => f16::from_f64_const(value).to_bits().into(),
            4 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        })
    }

    /// Describes the first number in `result` that is not as expected.
    pub(crate) fn mismatch(&self, result: &[u8], finite_only: bool) -> Option<String> {
        self.offsets().enumerate().find_map(|(index, at)| {
            let [got, wanted] = [result, &self.bytes].map(|bytes| {
                bytes[at..][..self.size].iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
            });
            if self.class == Class::Float {
                let (value, expected) = (self.float(got), self.float(wanted));
                let is_right = self.is_close(value, wanted) || finite_only && !expected.is_finite();
                (!is_right).then(|| format!("[{index}] is {value:e}, expected {expected:e}"))
            } else {
                let (value, expected) = (self.integer(got), self.integer(wanted));
                let is_right = value.abs_diff(expected) as f64 <= self.tolerance;
                (!is_right).then(|| format!("[{index}] is {value}, expected {expected}"))
            }
        })
    }

    fn is_close(&self, value: f64, wanted: u64) -> bool {
        let expected = self.float(wanted);
        let ulp = || {
            let [outer, inner] =
                [wanted + 1, wanted.wrapping_sub(1)].map(|it| (self.float(it) - expected).abs());
            if outer.is_finite() { outer } else { inner }
        };
        let bound = || self.tolerance * if self.in_ulps { ulp() } else { 1.0 };
        self.tolerance >= ANYTHING
            || value == expected
            || value.is_nan() && expected.is_nan()
            || expected.is_finite() && (value - expected).abs() <= bound()
    }

    fn float(&self, bits: u64) -> f64 {
        match self.size {
            2 => f16::from_bits(bits as u16).into(),
            4 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    fn integer(&self, bits: u64) -> i128 {
        let unused = 128 - 8 * self.size;
        if self.class == Class::Signed { i128::from(bits) << unused >> unused } else { bits.into() }
    }
}

/// The word after a key.
fn setting<'a>(settings: &[&'a str], key: &str) -> Result<&'a str> {
    settings.iter().skip_while(|&&word| word != key).nth(1).copied().with_context(|| format!("no {key}"))
}

fn sampler(settings: &[&str]) -> Result<Sampler> {
    let addressing = match setting(settings, "addressing_mode")? {
        "NONE" | "CLAMP_TO_EDGE" => Addressing::Edge,
        "CLAMP" => Addressing::Border,
        "REPEAT" => Addressing::Repeat,
        _ => Addressing::Mirror,
    };
    let sampler = Sampler::new(addressing).normalised(setting(settings, "normalized_coords")? == "1");
    Ok(sampler.linear(setting(settings, "filter_mode")? == "LINEAR"))
}

fn image_layout(settings: &[&str], channels: usize) -> Result<ImageLayout> {
    let channel = match setting(settings, "image_channel_data_type")? {
        "FLOAT" => Channel::F32,
        "SIGNED_INT8" => Channel::I8,
        "UNSIGNED_INT8" => Channel::U8,
        other => bail!("unknown channel type `{other}`"),
    };
    let size = [setting(settings, "image_width")?.parse()?, setting(settings, "image_height")?.parse()?];
    ImageLayout::new(&size, channels, channel).context("an impossible image")
}

fn scalar_type(name: &str) -> Result<(Class, usize)> {
    let (class, base) = name.strip_prefix('u').map_or((Class::Signed, name), |base| (Class::Unsigned, base));
    Ok(match base {
        "char" => (class, 1),
        "short" => (class, 2),
        "int" => (class, 4),
        "long" => (class, 8),
        "half" => (Class::Float, 2),
        "float" => (Class::Float, 4),
        "double" => (Class::Float, 8),
        _ => bail!("unknown type `{name}`"),
    })
}

/// What follows the `0x` of `0x1.8p-3`.
fn hexadecimal_float(text: &str) -> Result<f64> {
    let (digits, exponent) = text.split_once('p').unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let significand = u128::from_str_radix(&format!("{whole}{fraction}"), 16)?;
    Ok(libm::scalbn(significand as f64, exponent.parse::<i32>()? - 4 * fraction.len() as i32))
}
