//! The text form of MIR, which reads back to the same module. `docs/mir.md` has the grammar.
//!
//! ```text
//! lanec-mir 2 generic
//! @clamp = function i32 (i32)
//!
//! body @clamp(%x: i32) {
//! bb.entry:
//!   %0: i32 = G_SMAX %x, i32 0
//!   G_RET %0
//! }
//! ```
//!
//! Whatever has a spelling implements [`Text`], which keeps writing and reading side by side. An
//! instruction set gets a text form by implementing it for its opcodes, types and function facts,
//! and adding [`Syntax`].

mod body;
mod context;
mod generic;
mod plain;
mod reader;
mod upgrade;
mod writer;

pub(crate) use plain::{record, words};
pub(crate) use reader::Reader;
pub(crate) use writer::Writer;

use super::{Const, Context, Fault, Function, InstSet, Loc, Reg, verify};
use crate::ids::IdSet;

pub(crate) const MAGIC: &str = "lanec-mir";
const VERSION: u32 = 2;

/// Something that MIR text can hold. It fits on one line.
pub(crate) trait Text: Sized {
    fn write(&self, w: &mut Writer);
    fn read(r: &mut Reader) -> Result<Self, Fault>;
}

/// An instruction set that has a text form.
pub(crate) trait Syntax: InstSet<Op: Text, Type: Text, Info: Text> {
    /// The word that names the set on a file's first line.
    const NAME: &str;

    /// A register's name, without the `$`: letters, digits, `_` and `.`.
    fn reg_name(reg: Reg) -> String {
        reg.0.to_string()
    }

    fn reg_named(_name: &str) -> Option<(Reg, Self::Type)> {
        None
    }

    fn write_bits(_ty: Self::Type, bits: u64, w: &mut Writer) {
        bits.write(w);
    }

    fn read_bits(_ty: Self::Type, r: &mut Reader) -> Result<u64, Fault> {
        r.read()
    }

    /// Makes a body of version 1 mean what it meant then.
    fn upgrade(_cx: &Context, _f: &mut Function<Self>) {}

    /// Whether `constant` is a well-formed constant of type `ty`.
    fn admits(_cx: &Context, _f: &Function<Self>, _ty: Self::Type, _constant: &Const) -> bool {
        true
    }
}

/// A whole file.
pub(crate) fn print<I: Syntax>(cx: &Context, functions: &[Function<I>]) -> String {
    let mut w = Writer::new(cx);
    w.put(format_args!("{MAGIC} {VERSION} {}\n", I::NAME));
    context::write(&mut w);
    for f in functions {
        w.put("\n");
        body::write(f, &mut w);
    }
    w.finish()
}

/// One body, for people to read.
pub(crate) fn print_function<I: Syntax>(cx: &Context, f: &Function<I>) -> String {
    let mut w = Writer::new(cx);
    body::write(f, &mut w);
    w.finish()
}

/// As [`print_function`], but values keep their numbers from one pass to the next, and blocks have their titles.
pub(crate) fn print_function_by_id<I: Syntax>(cx: &Context, f: &Function<I>) -> String {
    let mut w = Writer::new(cx);
    w.numbers_by_id = true;
    body::write(f, &mut w);
    w.finish()
}

/// The [`Syntax::NAME`] of a file's instruction set, or `None` if `source` is not MIR text.
pub(crate) fn instruction_set(source: &str) -> Option<&str> {
    let mut r = Reader::new(source);
    r.eat_word(MAGIC).then(|| r.word().and_then(|_| r.word()).unwrap_or_default())
}

/// Reads a whole file and checks the structure of its bodies. Locations are offsets in `source`.
pub(crate) fn parse<I: Syntax>(source: &str) -> Result<(Context, Vec<Function<I>>), Fault> {
    if u32::try_from(source.len()).is_err() {
        return Err(Fault::limit("the size of the input in bytes", u32::MAX.into(), Loc::default()));
    }
    let mut r = Reader::new(source);
    r.expect_word(MAGIC)?;
    let loc = r.loc();
    let version: u32 = r.read()?;
    if !(1..=VERSION).contains(&version) {
        return Err(Fault::unsupported(format_args!("version {version} of MIR text"), loc));
    }
    r.expect_word(I::NAME)?;
    r.end_line()?;
    context::read(&mut r)?;

    let mut functions = Vec::new();
    let mut defined = IdSet::new();
    while !r.is_done() {
        let loc = r.loc();
        let mut f: Function<I> = body::read(&mut r)?;
        if r.cx.symbols[f.symbol].as_function().is_none() || !defined.insert(f.symbol) {
            return Err(Fault::invalid("a body must belong to a function that has no other", loc));
        }
        verify(&f)?;
        if version < VERSION {
            I::upgrade(&r.cx, &mut f);
        }
        functions.push(f);
    }
    Ok((r.cx, functions))
}

#[cfg(test)]
mod tests;
