//! Arguments for a kernel that is known only by its signature, and recipes for those that need more.

use anyhow::{Context, Result};
use fastrand::Rng;
use lanec::run::{Channel, ImageLayout, ParameterKind, Signature};

const BUFFER_BYTES: usize = 256 << 10;

/// Lines of a pattern for kernel names and then settings, `NAME=NUMBER,…`. The name is `grid`; or a
/// parameter's position, whose words the numbers fill in turn; or `floats`, for the positions of buffers of
/// floats where the code does not tell. Later lines override earlier ones.
#[derive(Default)]
pub(crate) struct Recipes(Vec<(glob::Pattern, String, Vec<u32>)>);

impl Recipes {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let mut settings = Vec::new();
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            let mut words = line.split_whitespace();
            let Some(pattern) = words.next() else { continue };
            for setting in words {
                let read = || {
                    let (name, numbers) = setting.split_once('=')?;
                    let number = |text: &str| match text.strip_prefix("0x") {
                        Some(digits) => u32::from_str_radix(digits, 16).ok(),
                        None => text.parse().ok(),
                    };
                    Some((name.to_owned(), numbers.split(',').map(number).collect::<Option<_>>()?))
                };
                let (name, numbers) = read().with_context(|| format!("cannot read `{setting}`"))?;
                settings.push((pattern.parse()?, name, numbers));
            }
        }
        Ok(Self(settings))
    }

    pub(crate) fn get(&self, kernel: &str, name: &str) -> Option<&[u32]> {
        self.0
            .iter()
            .rfind(|setting| setting.0.matches(kernel) && setting.1 == name)
            .map(|setting| &setting.2[..])
    }

    pub(crate) fn holds_floats(&self, kernel: &Signature, position: usize) -> bool {
        let parameter = &kernel.parameters()[position];
        parameter.kind() == ParameterKind::Image
            || parameter.type_name().is_some_and(|name| name.starts_with("float"))
            || self.get(kernel.name(), "floats").is_some_and(|floats| floats.contains(&(position as u32)))
    }
}

pub(crate) fn image_layout() -> ImageLayout {
    ImageLayout::new(&[32, 32], 4, Channel::F32).expect("it is small")
}

/// The bytes of a value or of a buffer. Every integer value is `size`, which must do for widths and counts;
/// those in buffers are small enough to be indices.
pub(crate) fn contents(kernel: &Signature, position: usize, size: u32, recipes: &Recipes) -> Vec<u8> {
    let (parameter, recipe) =
        (&kernel.parameters()[position], recipes.get(kernel.name(), &position.to_string()));
    let holds_floats = recipes.holds_floats(kernel, position);
    let mut rng = Rng::with_seed(position as u64);
    let name = parameter.type_name().unwrap_or_default();
    let (length, is_buffer) = match parameter.kind() {
        ParameterKind::Value(length) => (length, false),
        ParameterKind::Buffer => (BUFFER_BYTES, true),
        ParameterKind::Image => (image_layout().bytes(), true),
        _ => return Vec::new(),
    };
    let word = |at: usize| match recipe {
        Some(words) => words[at % words.len()],
        None if holds_floats => (rng.f32() * 4.0 + if is_buffer { -1.0 } else { 0.25 }).to_bits(),
        None if name.starts_with("double") && at % 2 == 1 => ((rng.f64() * 4.0).to_bits() >> 32) as u32,
        None if name.contains("long") && at % 2 == 1 => 0,
        None if is_buffer => rng.u32(..16),
        None => size,
    };
    (0..).map(word).flat_map(u32::to_le_bytes).take(length).collect()
}
