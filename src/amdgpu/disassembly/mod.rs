//! Reads a code object back, whoever made it.
//!
//! | Part | Finds |
//! |---|---|
//! | This file | The chip, the functions and the metadata. |
//! | [`lines`] | The line of each instruction, from DWARF. |
//! | [`listing`], [`flow`] | A function's instructions, blocks and loops. |
//! | [`calls`], [`masks`], [`registers`] | What it calls, its divergent `if`s and loops, and its live registers. |
//! | [`comments`] | The assembly, with what lanec would say of its own code. |
//!
//! The sections of an object file all start at zero. Here each gets a range of its own, so an *address* is unique.

mod calls;
mod comments;
mod flow;
mod lines;
mod listing;
mod masks;
mod registers;

use std::collections::BTreeMap;

use object::read::elf::{ElfFile64, ElfSection64, ElfSymbol64, FileHeader, SectionHeader};
use object::{
    LittleEndian as LE, Object, ObjectKind, ObjectSection, ObjectSymbol, RelocationTarget, SectionKind,
    SymbolKind,
};

pub(crate) use self::calls::Calls;
pub(crate) use self::comments::Commentary;
pub(crate) use self::flow::Flow;
pub(crate) use self::lines::LineTable;
pub(crate) use self::listing::Listing;
pub(crate) use self::masks::Masks;
pub(crate) use self::registers::LiveRegisters;
use super::isa::{Subtarget, WaveSize};
use super::object::descriptor::Descriptor;
use super::object::{NOTE_METADATA, NOTE_OWNER};

#[derive(Debug, thiserror::Error)]
pub(crate) enum ReadError {
    #[error("it is not an ELF file, or not a whole one: {0}")]
    Elf(#[from] object::Error),
    #[error("it is not for an AMD GPU")]
    Machine,
    #[error("its processor, number {0:#x}, is not supported")]
    Chip(u8),
    #[error("the function `{0}` lies outside its section")]
    Outside(String),
}

pub(crate) struct CodeObject<'a> {
    pub(crate) file: ElfFile64<'a, LE>,
    /// Each kernel has a wave size and a way to place work-groups of its own.
    pub(crate) subtarget: Subtarget,
}

/// A kernel or a function that is called.
pub(crate) struct Routine<'a> {
    /// The first, if it has several.
    pub(crate) name: String,
    pub(crate) address: u64,
    pub(crate) bytes: &'a [u8],
    pub(crate) subtarget: Subtarget,
    pub(crate) is_kernel: bool,
}

type Symbol<'a, 'file> = ElfSymbol64<'a, 'file, LE>;

impl<'a> CodeObject<'a> {
    pub(crate) fn read(bytes: &'a [u8]) -> Result<Self, ReadError> {
        let file = ElfFile64::<LE>::parse(bytes)?;
        if file.elf_header().e_machine(LE) != object::elf::EM_AMDGPU {
            return Err(ReadError::Machine);
        }
        let flags = file.elf_header().e_flags(LE).0;
        let subtarget =
            Subtarget::from_elf_flags(flags, WaveSize::Wave64).ok_or(ReadError::Chip(flags as u8))?;
        Ok(Self { file, subtarget })
    }

    /// The MessagePack of each metadata note. A linked object has one for each of its inputs.
    pub(crate) fn notes(&self) -> Result<Vec<&'a [u8]>, ReadError> {
        let mut found = Vec::new();
        for section in self.file.sections() {
            for note in section.elf_section_header().notes(LE, self.file.data())?.into_iter().flatten() {
                let note = note?;
                if note.name() == NOTE_OWNER && note.n_type(LE).0 == NOTE_METADATA {
                    found.push(note.desc());
                }
            }
        }
        Ok(found)
    }

    pub(crate) fn address_of(&self, section: &ElfSection64<'a, '_, LE>) -> u64 {
        match self.file.kind() {
            ObjectKind::Relocatable => (section.index().0 as u64) << 32,
            _ => section.address(),
        }
    }

    /// Its section, and its offset there.
    fn place_of(&self, symbol: &Symbol<'a, '_>) -> Option<(ElfSection64<'a, '_, LE>, u64)> {
        let section = self.file.section_by_index(symbol.section_index()?).ok()?;
        let offset = symbol.address().checked_sub(section.address())?;
        Some((section, offset))
    }

    fn address_of_symbol(&self, symbol: &Symbol<'a, '_>) -> Option<u64> {
        let (section, offset) = self.place_of(symbol)?;
        self.address_of(&section).checked_add(offset)
    }

    /// The symbol and the addend of each relocation of a section, by its offset.
    fn relocations<'s>(
        &'s self,
        section: &ElfSection64<'a, 's, LE>,
    ) -> impl Iterator<Item = (u64, Symbol<'a, 's>, object::Relocation)> + use<'a, 's> {
        section.relocations().filter_map(|(offset, relocation)| {
            let RelocationTarget::Symbol(index) = relocation.target() else { return None };
            Some((offset, self.file.symbol_by_index(index).ok()?, relocation))
        })
    }

    fn symbols(&self) -> impl Iterator<Item = Symbol<'a, '_>> {
        if self.file.symbol_table().is_some() { self.file.symbols() } else { self.file.dynamic_symbols() }
    }

    /// In ascending order of address.
    pub(crate) fn routines(&self) -> Result<Vec<Routine<'a>>, ReadError> {
        let descriptor = |symbol: Symbol<'a, '_>| {
            let (kernel, (section, offset)) =
                (symbol.name().ok()?.strip_suffix(".kd")?, self.place_of(&symbol)?);
            let bytes = section.data().ok()?.get(offset as usize..)?.first_chunk()?;
            Some((kernel, Descriptor::from_bytes(bytes).subtarget(self.subtarget)))
        };
        let kernels: BTreeMap<&str, Subtarget> = self.symbols().filter_map(descriptor).collect();
        // A function that is called runs in the waves of its kernels.
        let usual = Subtarget { wave: self.subtarget.chip.usual_wave(), ..self.subtarget };
        let of_callees = kernels.values().next().copied().unwrap_or(usual);

        let mut symbols = Vec::new();
        for symbol in self.symbols().filter(|it| it.kind() == SymbolKind::Text && it.is_definition()) {
            let name = symbol.name()?;
            let address =
                self.address_of_symbol(&symbol).ok_or_else(|| ReadError::Outside(name.to_owned()))?;
            symbols.push((address, name, symbol));
        }
        symbols.sort_by_key(|&(address, name, _)| (address, !kernels.contains_key(name)));
        symbols.dedup_by_key(|&mut (address, ..)| address);

        let mut routines = Vec::new();
        for (index, &(address, name, ref symbol)) in symbols.iter().enumerate() {
            let rest = self
                .place_of(symbol)
                .and_then(|(section, offset)| section.data().ok()?.get(offset as usize..));
            let rest = rest.filter(|rest| rest.len() as u64 >= symbol.size());
            let rest = rest.ok_or_else(|| ReadError::Outside(name.to_owned()))?;
            // Assembly that people write often states no size.
            let stated = if symbol.size() == 0 { rest.len() as u64 } else { symbol.size() };
            let size = symbols.get(index + 1).map_or(stated, |next| stated.min(next.0 - address));
            routines.push(Routine {
                name: name.to_owned(),
                address,
                bytes: &rest[..size as usize / 4 * 4],
                subtarget: kernels.get(name).copied().unwrap_or(of_callees),
                is_kernel: kernels.contains_key(name),
            });
        }
        Ok(routines)
    }

    /// What the literals of an object file will refer to, by their addresses: a name, and an address if it is defined.
    pub(crate) fn references(&self) -> BTreeMap<u64, (&'a str, Option<u64>)> {
        let mut references = BTreeMap::new();
        for section in self.file.sections().filter(|section| section.kind() == SectionKind::Text) {
            for (offset, symbol, relocation) in self.relocations(&section) {
                let target =
                    self.address_of_symbol(&symbol).map(|it| it.wrapping_add_signed(relocation.addend()));
                let literal = self.address_of(&section).wrapping_add(offset);
                references.insert(literal, (symbol.name().unwrap_or_default(), target));
            }
        }
        references
    }
}
