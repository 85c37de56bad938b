//! A kernel's arguments as the command line spells them.

use std::fs::File;
use std::io::BufReader;

use super::array::{Array, Element};
use crate::run::{Addressing, Argument, ImageLayout, Parameter, ParameterKind, Sampler};

const LARGEST_BUFFER: u64 = 1 << 32;

pub(in crate::cli) enum Given {
    Value(Array),
    Buffer {
        array: Array,
        /// The digest of what it held before the launch, unless it is meant for results.
        input: Option<u64>,
        /// Set if the kernel takes it as an image.
        layout: Option<ImageLayout>,
    },
    Sampler(Sampler),
    Local(u32),
    Null,
}

impl Given {
    pub(super) fn parse(text: &str, parameter: &Parameter) -> Result<Self, String> {
        let expected = parameter.type_name().and_then(Element::of_parameter);
        let input = |array: Array| Self::Buffer { input: Some(array.digest()), array, layout: None };
        let mut given = match text.split(':').collect::<Vec<_>>()[..] {
            _ if names_file(text) => {
                let array = File::open(text).and_then(|file| Array::from_npy(BufReader::new(file)));
                let array = array.map_err(|error| format!("cannot read it: {error}"))?;
                if let ParameterKind::Value(_) = parameter.kind() { Self::Value(array) } else { input(array) }
            }
            ["sampler", words] => Self::Sampler(sampler(words)?),
            ["null"] => Self::Null,
            ["local", bytes] => Self::Local(bytes.parse().map_err(|_| format!("`{bytes}` is not a size"))?),
            ["zeros", ty, length] => {
                Self::Buffer { array: generate(ty, length, |_, _| 0)?, input: None, layout: None }
            }
            ["iota", ty, length] => input(generate(ty, length, Element::count)?),
            ["fill", ty, length, number] => {
                let bits = Element::named(ty)?.parse(number)?;
                input(generate(ty, length, |_, _| bits)?)
            }
            ["list", ty, numbers] => input(list(Element::named(ty)?, numbers)?),
            [ty, numbers] if !["zeros", "iota", "fill", "list"].contains(&ty) => {
                value(Element::named(ty)?, numbers)?
            }
            [numbers] => match (parameter.kind(), expected) {
                (ParameterKind::Value(_), Some(element)) => value(element, numbers)?,
                (ParameterKind::Value(_), None) => {
                    return Err(format!("give its type, as in `i32:{numbers}`"));
                }
                (kind, _) => return Err(format!("the kernel takes {kind} there; see `lanec run --help`")),
            },
            _ => return Err("that is no form of argument; see `lanec run --help`".to_owned()),
        };
        if let (Self::Buffer { array, layout, .. }, ParameterKind::Image) = (&mut given, parameter.kind()) {
            *layout = Some(array.image_layout().ok_or(
                "an image has a shape such as HEIGHTxWIDTHxCHANNELS, and 1, 2 or 4 channels of up to 32 bits",
            )?);
        }
        let element = match (&given, parameter.kind()) {
            (Self::Value(array), ParameterKind::Value(_))
            | (Self::Buffer { array, .. }, ParameterKind::Buffer) => array.element,
            _ => return Ok(given),
        };
        // A pointer to bytes can be given anything.
        match expected.filter(|it| !it.is_like(element) && (it.size() > 1 || matches!(given, Self::Value(_))))
        {
            Some(expected) => Err(format!("it holds {element}, not {expected}")),
            None => Ok(given),
        }
    }

    pub(super) fn argument(&mut self) -> Argument<'_> {
        match self {
            Self::Value(array) => Argument::Value(&array.bytes),
            Self::Buffer { array, layout: None, .. } => Argument::Buffer(&mut array.bytes),
            Self::Buffer { array, layout: Some(layout), .. } => Argument::Image(&mut array.bytes, *layout),
            Self::Sampler(sampler) => Argument::Sampler(*sampler),
            Self::Local(bytes) => Argument::Local(*bytes),
            Self::Null => Argument::Null,
        }
    }

    /// The buffer, if the kernel changed it or it is meant for results.
    pub(super) fn result(&self) -> Option<&Array> {
        match self {
            Self::Buffer { array, input, .. } if input.is_none_or(|input| input != array.digest()) => {
                Some(array)
            }
            _ => None,
        }
    }
}

pub(super) fn names_file(argument: &str) -> bool {
    argument.ends_with(".npy")
}

fn generate(ty: &str, shape: &str, number: impl Fn(Element, usize) -> u64) -> Result<Array, String> {
    let element = Element::named(ty)?;
    let sizes: Result<Vec<u64>, _> = shape.split('x').map(str::parse).collect();
    let shape = sizes.map_err(|_| format!("`{shape}` is neither a length nor a shape such as 4x8"))?;
    let length = shape.iter().fold(1, |length: u64, &size| length.saturating_mul(size));
    if length > LARGEST_BUFFER / element.size() as u64 {
        return Err("it would be larger than 4 GiB".to_owned());
    }
    Array::generate(element, shape, |index| number(element, index)).map_err(|error| error.to_string())
}

fn sampler(words: &str) -> Result<Sampler, String> {
    let mut words = words.split(',');
    let addressing = match words.next() {
        Some("edge") => Addressing::Edge,
        Some("border") => Addressing::Border,
        Some("repeat") => Addressing::Repeat,
        Some("mirror") => Addressing::Mirror,
        _ => return Err("a sampler starts with edge, border, repeat or mirror".to_owned()),
    };
    words.try_fold(Sampler::new(addressing), |sampler, word| match word {
        "linear" => Ok(sampler.linear(true)),
        "normalised" | "normalized" => Ok(sampler.normalised(true)),
        _ => Err(format!("`{word}` is neither linear nor normalised")),
    })
}

fn list(element: Element, numbers: &str) -> Result<Array, String> {
    let numbers: Result<Vec<u64>, _> =
        numbers.split(',').map(|number| element.parse(number.trim())).collect();
    Ok(Array::new(element, numbers?))
}

fn value(element: Element, numbers: &str) -> Result<Given, String> {
    // A vector of three has room for four.
    let padding = if numbers.split(',').count() == 3 { ",0" } else { "" };
    list(element, &format!("{numbers}{padding}")).map(Given::Value)
}
