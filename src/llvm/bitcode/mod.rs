//! Reads the bitcode that LLVM 15 to 24 write, lazily.
//!
//! Blocks and values are created in the order in which the text reader meets them. So a module
//! gives the same MIR, id for id, in either form.

mod attributes;
mod body;
mod calls;
mod codes;
mod constants;
mod control;
mod globals;
mod index;
mod instructions;
mod metadata;
mod stream;
mod types;

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use self::body::Locals;
use self::index::Index;
use self::metadata::Metadata;
use self::stream::malformed;
use super::link::{Header, Linker, Unit};
use super::translate::attributes::Attributes;
use super::translate::{Nested, Translator};
use crate::mir::{AddrSpace, DataLayout, Fault, Loc, SourceLines, Symbol, SymbolData, Type};

const MAGIC: &[u8] = b"BC\xc0\xde";
/// Starts a header whose third word is the offset of the bitcode.
const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";

pub(crate) fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(WRAPPER_MAGIC)
}

/// What all compilations that read a file can share.
pub(super) struct Bitcode<'s> {
    index: Index<'s>,
    /// The number of each global, if the file is a library.
    exports: FxHashMap<&'s [u8], usize>,
}

#[derive(Clone)]
pub(super) struct BitcodeUnit<'s> {
    file: Arc<Bitcode<'s>>,
    metadata: Arc<OnceLock<Result<Metadata<'s>, Fault>>>,
    known: Known,
}

/// The entities that have been read, by their numbers.
#[derive(Clone, Default)]
struct Known {
    types: Vec<Option<Type>>,
    /// Each group's attributes, after the place that they are for.
    attribute_groups: FxHashMap<u64, (u32, Attributes)>,
    /// The address that each global stands for. Only an alias has an offset.
    globals: FxHashMap<usize, (Symbol, i64)>,
    /// Where an `alloca` is unless it says otherwise.
    stack: AddrSpace,
}

impl<'s> Bitcode<'s> {
    pub(super) fn index(bytes: &'s [u8], base: Loc) -> Result<Self, Fault> {
        let offset = match bytes.strip_prefix(WRAPPER_MAGIC).and_then(|header| header.get(4..)?.first_chunk())
        {
            Some(&offset) => u32::from_le_bytes(offset),
            None => 0,
        };
        let bytes = bytes.get(offset as usize..).filter(|bytes| bytes.starts_with(MAGIC));
        let bytes = bytes.ok_or_else(|| malformed("its wrapper holds no bitcode", base))?;
        Ok(Self { index: Index::new(bytes, Loc(base.0 + offset))?, exports: FxHashMap::default() })
    }

    pub(super) fn into_library(self) -> Self {
        Self { exports: self.index.globals.iter().map(|global| global.name).zip(0..).collect(), ..self }
    }
}

impl<'s> BitcodeUnit<'s> {
    pub(super) fn new(file: Arc<Bitcode<'s>>) -> Self {
        let index = &file.index;
        let known = Known {
            types: vec![None; index.types.len() as usize],
            stack: DataLayout::parse(&index.header.layout).unwrap_or_default().alloca_space(),
            ..Known::default()
        };
        Self { file, metadata: Arc::default(), known }
    }

    fn decoder<'d>(&'d mut self, linker: &'d mut Linker) -> Decoder<'d, 's> {
        let mut out = Translator::new(linker);
        out.loc = self.file.index.header.layout_loc;
        Decoder {
            index: &self.file.index,
            metadata: &self.metadata,
            known: &mut self.known,
            out,
            locals: Locals::default(),
        }
    }
}

impl Unit for BitcodeUnit<'_> {
    fn copy(&self) -> Box<dyn Unit + '_> {
        Box::new(self.clone())
    }

    fn header(&self) -> &Header {
        &self.file.index.header
    }

    fn function_at(&self, loc: Loc) -> Option<String> {
        let holds = |global: &index::Global| {
            global
                .body
                .as_ref()
                .is_some_and(|body| global.loc == loc || self.file.index.stream.locs(body).contains(&loc))
        };
        self.file.index.globals.iter().position(holds).map(|number| self.file.index.symbol_name(number))
    }

    fn source_lines(&self) -> SourceLines {
        metadata::source_lines(&self.file.index).unwrap_or_default()
    }

    fn bind_all(&mut self, linker: &mut Linker) -> Result<(), Fault> {
        let mut decoder = self.decoder(linker);
        decoder.bind_definitions()?;
        decoder.module_metadata()
    }

    fn export(&mut self, linker: &mut Linker, name: &str) -> Result<Option<(usize, SymbolData)>, Fault> {
        match self.file.exports.get(name.as_bytes()) {
            Some(&global) => self.decoder(linker).export(global),
            None => Ok(None),
        }
    }

    fn define(&mut self, linker: &mut Linker, global: usize, symbol: Symbol) -> Result<(), Fault> {
        self.decoder(linker).define(global, symbol)
    }
}

/// Decodes one global, and other entities as it comes to need them.
struct Decoder<'d, 's> {
    index: &'d Index<'s>,
    metadata: &'d OnceLock<Result<Metadata<'s>, Fault>>,
    known: &'d mut Known,
    out: Translator<'d>,
    locals: Locals<'s>,
}

impl<'d> Nested<'d> for Decoder<'d, '_> {
    fn translator(&mut self) -> &mut Translator<'d> {
        &mut self.out
    }
}

impl Decoder<'_, '_> {
    #[cold]
    fn malformed(&self, what: &str) -> Fault {
        malformed(what, self.out.loc)
    }

    /// The value of something that a well-formed record has.
    fn require<T>(&self, found: Option<T>) -> Result<T, Fault> {
        found.ok_or_else(|| self.malformed("an operand is missing or out of range"))
    }

    /// Takes the first `N` of `operands`.
    fn take<const N: usize>(&self, operands: &mut &[u64]) -> Result<[u64; N], Fault> {
        let first;
        (first, *operands) = self.require(operands.split_first_chunk())?;
        Ok(*first)
    }

    /// Takes `count` of `operands`.
    fn take_many<'o>(&self, operands: &mut &'o [u64], count: u64) -> Result<&'o [u64], Fault> {
        self.require(operands.split_off(..count as usize))
    }

    /// Takes a count, and then that many of `operands`.
    fn take_counted<'o>(&self, operands: &mut &'o [u64]) -> Result<&'o [u64], Fault> {
        let [count] = self.take(operands)?;
        self.take_many(operands, count)
    }
}
