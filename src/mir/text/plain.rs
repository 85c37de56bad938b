//! The spelling of numbers, strings and containers, and macros for plain enums and structs.

use super::writer::quoted;
use super::{Reader, Text, Writer};
use crate::mir::Fault;

/// Spells each variant of an enum as one word.
macro_rules! words {
    ($name:ty, $what:literal: $($variant:ident = $word:literal),* $(,)?) => {
        impl $crate::mir::text::Text for $name {
            fn write(&self, w: &mut $crate::mir::text::Writer) {
                w.put(match self { $(Self::$variant => $word,)* });
            }

            fn read(r: &mut $crate::mir::text::Reader) -> Result<Self, $crate::mir::Fault> {
                r.word_as($what, |word| match word { $($word => Some(Self::$variant),)* _ => None })
            }
        }
    };
}
pub(crate) use words;

/// Spells a struct as the fields before the `;`, then each other field that is not at its
/// default as `field(value)`. Fields after a second `;` are not written.
macro_rules! record {
    ($name:ty: $first:ident $(, $more:ident)*; $($property:ident),* $(,)? $(; $($unwritten:ident),+)?) => {
        impl $crate::mir::text::Text for $name {
            fn write(&self, w: &mut $crate::mir::text::Writer) {
                w.write(&self.$first)$(.put(" ").write(&self.$more))*
                    $(.property(stringify!($property), &self.$property))*;
            }

            fn read(r: &mut $crate::mir::text::Reader) -> Result<Self, $crate::mir::Fault> {
                Ok(Self {
                    $first: r.read()?,
                    $($more: r.read()?,)*
                    $($property: r.property(stringify!($property))?,)*
                    $($($unwritten: Default::default(),)+)?
                })
            }
        }
    };
}
pub(crate) use record;

/// A decimal or `0x` number.
pub(super) fn integer(word: &str) -> Option<i128> {
    word.strip_prefix("0x").map_or_else(|| word.parse(), |digits| i128::from_str_radix(digits, 16)).ok()
}

macro_rules! integers {
    ($($name:ty),*) => {$(
        impl Text for $name {
            fn write(&self, w: &mut Writer) {
                w.put(self);
            }

            fn read(r: &mut Reader) -> Result<Self, Fault> {
                r.word_as(concat!("a number that fits `", stringify!($name), "`"), |word| integer(word)?.try_into().ok())
            }
        }
    )*};
}
integers!(u8, u16, u32, u64, i8, i16, i32, i64);

impl Text for bool {
    fn write(&self, w: &mut Writer) {
        w.put(self);
    }

    fn read(r: &mut Reader) -> Result<Self, Fault> {
        r.word_as("`true` or `false`", |word| word.parse().ok())
    }
}

impl Text for () {
    fn write(&self, _: &mut Writer) {}

    fn read(_: &mut Reader) -> Result<Self, Fault> {
        Ok(())
    }
}

impl Text for String {
    fn write(&self, w: &mut Writer) {
        w.put(quoted(self.as_bytes()));
    }

    fn read(r: &mut Reader) -> Result<Self, Fault> {
        let loc = r.loc();
        Self::from_utf8(r.quoted()?).map_err(|_| Fault::invalid("this string is not UTF-8", loc))
    }
}

impl<T: Text> Text for Option<T> {
    fn write(&self, w: &mut Writer) {
        match self {
            Some(item) => w.write(item),
            None => w.put("none"),
        };
    }

    fn read(r: &mut Reader) -> Result<Self, Fault> {
        if r.eat_word("none") { Ok(None) } else { r.read().map(Some) }
    }
}

impl<A: Text, B: Text> Text for (A, B) {
    fn write(&self, w: &mut Writer) {
        w.write(&self.0).put(", ").write(&self.1);
    }

    fn read(r: &mut Reader) -> Result<Self, Fault> {
        Ok((r.read()?, r.expect(",")?.read()?))
    }
}

macro_rules! sequences {
    ($($name:ty $(where const $length:ident)?),*) => {$(
        impl<T: Text $(, const $length: usize)?> Text for $name {
            fn write(&self, w: &mut Writer) {
                w.put("[").list(self.iter(), |w, item| item.write(w)).put("]");
            }

            fn read(r: &mut Reader) -> Result<Self, Fault> {
                let loc = r.loc();
                let items: Vec<T> = r.expect("[")?.list("]", Reader::read)?;
                Self::try_from(items).map_err(|_| Fault::invalid("this list has the wrong length", loc))
            }
        }
    )*};
}
sequences!(Vec<T>, Box<[T]>, [T; N] where const N);
