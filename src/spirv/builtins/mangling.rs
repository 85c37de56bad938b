//! Just enough of Itanium name mangling to read a builtin's name and its leading parameters.
//!
//! LLVM types carry neither signedness nor what a pointer points to. For every builtin, the first
//! parameter that has either tells it, so substitutions never need to be followed.

use crate::mir::{FloatKind, Scalar, Type};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Demangled {
    pub(super) name: String,
    /// The parameters up to the first that is not a number or a pointer to one.
    pub(super) params: Vec<Number>,
}

/// A number or a vector, or what a pointer points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Number {
    pub(super) ty: Type,
    pub(super) is_signed: bool,
}

pub(super) fn demangle(symbol: &str) -> Option<Demangled> {
    let mut rest = symbol.strip_prefix("_Z")?;
    let name = identifier(&mut rest)?.to_owned();
    Some(Demangled { name, params: std::iter::from_fn(|| number(&mut rest)).collect() })
}

fn count(rest: &mut &str) -> Option<usize> {
    let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    *rest = after;
    digits.parse().ok()
}

fn identifier<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let length = count(rest)?;
    let (name, after) = rest.split_at_checked(length)?;
    *rest = after;
    Some(name)
}

fn number(rest: &mut &str) -> Option<Number> {
    const SCALARS: [(&str, Scalar, bool); 16] = [
        ("b", Scalar::Int(1), false),
        ("c", Scalar::Int(8), true),
        ("a", Scalar::Int(8), true),
        ("h", Scalar::Int(8), false),
        ("s", Scalar::Int(16), true),
        ("t", Scalar::Int(16), false),
        ("i", Scalar::Int(32), true),
        ("j", Scalar::Int(32), false),
        ("l", Scalar::Int(64), true),
        ("m", Scalar::Int(64), false),
        ("x", Scalar::Int(64), true),
        ("y", Scalar::Int(64), false),
        ("Dh", Scalar::Float(FloatKind::Half), true),
        ("DF16_", Scalar::Float(FloatKind::Half), true),
        ("f", Scalar::Float(FloatKind::Single), true),
        ("d", Scalar::Float(FloatKind::Double), true),
    ];
    // Pointers, qualifiers, and vendor qualifiers such as `AS1` and `_Atomic`.
    *rest = rest.trim_start_matches(['P', 'K', 'V', 'r']);
    while let Some(after) = rest.strip_prefix('U') {
        *rest = after;
        identifier(rest)?;
        *rest = rest.trim_start_matches(['K', 'V', 'r']);
    }
    let mut lanes = None;
    if let Some(after) = rest.strip_prefix("Dv") {
        *rest = after;
        lanes = Some(count(rest)?.try_into().ok().filter(|&lanes| lanes > 0)?);
        *rest = rest.strip_prefix('_')?;
    }
    let &(code, lane, is_signed) = SCALARS.iter().find(|(code, ..)| rest.starts_with(code))?;
    *rest = &rest[code.len()..];
    Some(Number { ty: lanes.map_or(lane.into(), |lanes| Type::Vector(lane, lanes)), is_signed })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_parameter_is_read_through_pointers_and_qualifiers() {
        let first =
            |symbol| demangle(symbol).map(|it| (it.name, it.params.first().map(|n| (n.ty, n.is_signed))));
        let uchar4 = Type::Vector(Scalar::Int(8), 4);
        assert_eq!(first("_Z3maxDv4_hS_"), Some(("max".into(), Some((uchar4, false)))));
        assert_eq!(first("_Z8atom_minPU3AS1Vll"), Some(("atom_min".into(), Some((Type::I64, true)))));
        assert_eq!(first("_Z1fPU3AS4VU7_Atomicj"), Some(("f".into(), Some((Type::I32, false)))));
        assert_eq!(first("_Z1f14ocl_image2d_ro"), Some(("f".into(), None)));
        assert_eq!(first("_Z99f"), None);
        assert_eq!(first("printf"), None);
    }
}
