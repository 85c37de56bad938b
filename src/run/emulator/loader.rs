//! Places a code object's sections in memory and applies its relocations, as a linker and the runtime would.

use std::sync::Arc;

use object::elf::{self, RelocationType};
use object::read::elf::{ElfFile64, ElfSymbol64, SectionHeader};
use object::{LittleEndian as LE, Object, ObjectKind, ObjectSection, ObjectSymbol, ObjectSymbolTable};
use object::{Relocation, RelocationFlags, RelocationTarget, SymbolSection};

use super::Result;
use super::memory::{LARGEST_REGION, region_start};
use crate::amdgpu::disassembly::{CodeObject, LineTable};
use crate::amdgpu::isa::Subtarget;
use crate::amdgpu::object::relocation;
use crate::run::{Error, ErrorKind};

const BASE: u64 = region_start(0);

pub(super) struct Section {
    pub(super) name: String,
    pub(super) start: u64,
    /// Where [`CodeObject`] says that it starts.
    pub(super) start_in_file: u64,
    pub(super) bytes: Vec<u8>,
    pub(super) is_writable: bool,
    pub(super) is_code: bool,
}

#[derive(Clone)]
pub(super) struct Symbol {
    pub(super) name: String,
    pub(super) address: u64,
}

pub(super) struct Image {
    /// Each kernel has a wave size of its own.
    pub(super) subtarget: Subtarget,
    /// Both are in ascending order of address.
    pub(super) sections: Vec<Section>,
    pub(super) symbols: Vec<Symbol>,
    /// The MessagePack of each metadata note. A linked object has one for each of its inputs.
    pub(super) notes: Vec<Vec<u8>>,
    pub(super) lines: Arc<LineTable>,
}

pub(super) fn malformed(problem: impl std::fmt::Display) -> Error {
    ErrorKind::Load.because(format!("cannot load the code object: {problem}"))
}

impl Image {
    pub(super) fn load(bytes: &[u8]) -> Result<Self> {
        let object = CodeObject::read(bytes).map_err(malformed)?;
        let image = Self {
            subtarget: object.subtarget,
            sections: Vec::new(),
            symbols: Vec::new(),
            notes: object.notes().map_err(malformed)?.into_iter().map(<[u8]>::to_vec).collect(),
            lines: LineTable::of(&object).into(),
        };
        let mut linker = Linker { file: &object.file, image, shifts: Vec::new(), end: BASE };
        linker.place_sections(&object)?;
        linker.relocate()?;
        linker.finish()
    }

    pub(super) fn bytes<const N: usize>(&self, address: u64) -> Option<&[u8; N]> {
        let section = self.sections.iter().rfind(|section| section.start <= address)?;
        section.bytes.get((address - section.start) as usize..)?.first_chunk()
    }
}

struct Linker<'a> {
    file: &'a ElfFile64<'a, LE>,
    image: Image,
    /// What the addresses that the file gives in each section gain, if the section is loaded.
    shifts: Vec<Option<u64>>,
    end: u64,
}

impl<'f> Linker<'f> {
    fn place_sections(&mut self, object: &CodeObject<'f>) -> Result {
        self.shifts = vec![None; self.file.elf_section_table().len()];
        for section in self.file.sections() {
            let flags = section.elf_section_header().sh_flags(LE);
            if !flags.contains(elf::SHF_ALLOC) {
                continue;
            }
            if [section.address(), section.align(), section.size(), self.end - BASE]
                .into_iter()
                .fold(0, u64::saturating_add)
                > LARGEST_REGION
            {
                return Err(malformed("it needs more than 8 GiB"));
            }
            let start = match self.file.kind() {
                // The gap makes a read past the end of one section miss the next.
                ObjectKind::Relocatable => (self.end + 256).next_multiple_of(section.align().max(1)),
                _ => BASE + section.address(),
            };
            let mut bytes = vec![0; section.size() as usize];
            let data = section.data().map_err(malformed)?;
            bytes[..data.len()].copy_from_slice(data);
            self.shifts[section.index().0] = Some(start.wrapping_sub(section.address()));
            self.end = self.end.max(start + section.size());
            self.image.sections.push(Section {
                name: section.name().map_err(malformed)?.to_owned(),
                start,
                start_in_file: object.address_of(&section),
                bytes,
                is_writable: flags.contains(elf::SHF_WRITE),
                is_code: flags.contains(elf::SHF_EXECINSTR),
            });
        }
        self.image.sections.retain(|section| !section.bytes.is_empty());
        self.image.sections.sort_by_key(|section| section.start);
        Ok(())
    }

    fn relocate(&mut self) -> Result {
        let start = (self.end + 256).next_multiple_of(8);
        let mut got = Section {
            name: ".got".into(),
            start,
            start_in_file: 0,
            bytes: vec![],
            is_writable: false,
            is_code: false,
        };
        let file = self.file;
        if file.kind() == ObjectKind::Relocatable {
            for section in file.sections() {
                let Some(shift) = self.shifts[section.index().0] else { continue };
                for (offset, it) in section.relocations() {
                    self.apply(shift.wrapping_add(offset), &it, file.symbol_table(), &mut got)?;
                }
            }
        } else {
            for (offset, it) in file.dynamic_relocations().into_iter().flatten() {
                self.apply(BASE.wrapping_add(offset), &it, file.dynamic_symbol_table(), &mut got)?;
            }
        }
        self.image.sections.push(got);
        Ok(())
    }

    fn apply<'a>(
        &mut self,
        place: u64,
        it: &Relocation,
        symbols: Option<impl ObjectSymbolTable<'a, Symbol = ElfSymbol64<'a, 'a, LE>>>,
        got: &mut Section,
    ) -> Result {
        const ABS32_LO: RelocationType = RelocationType(1);
        const ABS32_HI: RelocationType = RelocationType(2);
        const REL32: RelocationType = RelocationType(4);
        const GOTPCREL32_LO: RelocationType = RelocationType(8);
        const GOTPCREL32_HI: RelocationType = RelocationType(9);

        let RelocationFlags::Elf { r_type } = it.flags() else { unreachable!("the file is ELF") };
        let mut target = BASE;
        if let (RelocationTarget::Symbol(index), Some(symbols)) = (it.target(), symbols) {
            let symbol = symbols.symbol_by_index(index).map_err(malformed)?;
            target = self.address(&symbol).or(symbol.is_weak().then_some(0)).ok_or_else(|| {
                malformed(format!("`{}` is not defined in it", symbol.name().unwrap_or_default()))
            })?;
        }
        if let GOTPCREL32_LO | GOTPCREL32_HI = r_type {
            got.bytes.extend(target.to_le_bytes());
            target = got.start + got.bytes.len() as u64 - 8;
        }
        let absolute = target.wrapping_add_signed(it.addend());
        let relative = absolute.wrapping_sub(place);
        let (value, size) = match r_type {
            relocation::ABS64 | relocation::RELATIVE64 => (absolute, 8),
            relocation::ABS32 | ABS32_LO => (absolute, 4),
            ABS32_HI => (absolute >> 32, 4),
            relocation::REL64 => (relative, 8),
            REL32 | relocation::REL32_LO | GOTPCREL32_LO => (relative, 4),
            relocation::REL32_HI | GOTPCREL32_HI => (relative >> 32, 4),
            RelocationType(other) => return Err(malformed(format!("it has a relocation of type {other}"))),
        };
        let section = self.image.sections.iter_mut().rfind(|section| section.start <= place);
        let field = section.and_then(|it| it.bytes.get_mut((place - it.start) as usize..)?.get_mut(..size));
        field
            .ok_or_else(|| malformed("a relocation is outside it"))?
            .copy_from_slice(&value.to_le_bytes()[..size]);
        Ok(())
    }

    fn address(&self, symbol: &ElfSymbol64<'_, '_, LE>) -> Option<u64> {
        match symbol.section() {
            SymbolSection::Section(index) => {
                Some((*self.shifts.get(index.0)?)?.wrapping_add(symbol.address()))
            }
            SymbolSection::Absolute => Some(symbol.address()),
            _ => None,
        }
    }

    fn finish(mut self) -> Result<Image> {
        for symbol in self.file.symbols().chain(self.file.dynamic_symbols()) {
            let name = symbol.name().map_err(malformed)?;
            if let Some(address) = self.address(&symbol).filter(|_| !name.is_empty()) {
                self.image.symbols.push(Symbol { name: name.to_owned(), address });
            }
        }
        self.image.symbols.sort_by_key(|symbol| symbol.address);
        Ok(self.image)
    }
}
