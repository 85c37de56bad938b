//! Lays a program out in sections, with symbols and relocations.

use gimli::write::RelocationTarget;
use object::elf;
use rustc_hash::FxHashSet;

use super::descriptor::Descriptor;
use super::elf::relocation;
use super::{
    Address, Callee, Code, Contents, Global, Kernel, Linkage, Mark, ObjectError, Program, Symbol, lines,
    metadata,
};
use crate::amdgpu::isa::{Features, Generation, Subtarget};

/// In the order of their addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SectionKind {
    Note,
    ReadOnly,
    Text,
    /// Constant, once the loader has filled in its pointers.
    Relocated,
    Data,
    Zeros,
    /// One of [`lines::SECTIONS`], by its index. It is not loaded, and only there with a line table.
    Debug(usize),
}

impl SectionKind {
    const LOADED: [Self; 6] =
        [Self::Note, Self::ReadOnly, Self::Text, Self::Relocated, Self::Data, Self::Zeros];

    /// Into [`Image::sections`].
    pub(super) const fn index(self) -> usize {
        match self {
            Self::Note => 0,
            Self::ReadOnly => 1,
            Self::Text => 2,
            Self::Relocated => 3,
            Self::Data => 4,
            Self::Zeros => 5,
            Self::Debug(index) => Self::LOADED.len() + index,
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Debug(index) => lines::SECTIONS[index].name(),
            _ => [".note", ".rodata", ".text", ".data.rel.ro", ".data", ".bss"][self.index()],
        }
    }

    pub(super) const fn is_loaded(self) -> bool {
        !matches!(self, Self::Debug(_))
    }

    pub(super) fn of(global: &Global) -> Self {
        match &global.contents {
            Contents::Zeros(_) => Self::Zeros,
            Contents::Bytes { .. } if !global.is_constant => Self::Data,
            Contents::Bytes { pointers, .. } if pointers.is_empty() => Self::ReadOnly,
            Contents::Bytes { .. } => Self::Relocated,
        }
    }
}

/// What fills the gaps between kernels: `s_nop 0`.
const NOP: u32 = 0xbf80_0000;
/// What follows the last kernel, for the instruction prefetcher to read.
pub(super) struct Padding {
    pub(super) align: u64,
    pub(super) size: u64,
    pub(super) dword: u32,
}

impl Padding {
    pub(super) fn of(subtarget: Subtarget) -> Option<Self> {
        const S_CODE_END: u32 = 0xbf9f_0000;
        let (align, lines, dword) = match subtarget.chip.generation {
            Generation::Gfx9 if subtarget.has(Features::CDNA2) => (64, 16, NOP),
            Generation::Gfx9 => return None,
            Generation::Gfx10 => (64, 3, S_CODE_END),
            Generation::Gfx11 | Generation::Gfx12 => (128, 3, S_CODE_END),
        };
        Some(Self { align, size: lines * align, dword })
    }
}

pub(super) struct Section {
    pub(super) kind: SectionKind,
    /// Empty for [`SectionKind::Zeros`].
    pub(super) bytes: Vec<u8>,
    pub(super) size: u64,
    pub(super) align: u64,
    pub(super) relocations: Vec<Relocation>,
}

impl Section {
    fn new(kind: SectionKind) -> Self {
        Self { kind, bytes: Vec::new(), size: 0, align: 1, relocations: Vec::new() }
    }

    /// Makes room for `size` bytes, and returns their offset.
    fn allocate(&mut self, size: u64, align: u64) -> u64 {
        let offset = self.size.next_multiple_of(align);
        (self.size, self.align) = (offset + size, self.align.max(align));
        offset
    }

    fn append(&mut self, bytes: &[u8], align: u64) -> u64 {
        let offset = self.allocate(bytes.len() as u64, align);
        self.bytes.resize(offset as usize, 0);
        self.bytes.extend_from_slice(bytes);
        offset
    }

    fn fill_until(&mut self, end: u64, dword: u32) {
        while self.size < end {
            self.append(&dword.to_le_bytes(), 4);
        }
    }
}

pub(super) struct Relocation {
    pub(super) offset: u64,
    pub(super) kind: elf::RelocationType,
    /// An index into [`Image::definitions`].
    pub(super) symbol: usize,
    pub(super) addend: i64,
}

pub(super) struct Definition {
    /// Empty for the symbol that stands for a section.
    pub(super) name: String,
    pub(super) linkage: Linkage,
    /// None for a symbol of another object.
    pub(super) section: Option<SectionKind>,
    pub(super) offset: u64,
    pub(super) size: u64,
}

pub(super) struct Image {
    pub(super) sections: Vec<Section>,
    /// Each kernel and its descriptor, and then the callees, the globals, the external symbols,
    /// the plain names of callees, and the sections that a line table refers to.
    pub(super) definitions: Vec<Definition>,
    /// Where the callees, the globals and the external symbols start.
    starts: [usize; 3],
}

/// Refuses what no output can express.
pub(super) fn check(program: &Program) -> Result<(), ObjectError> {
    if let Some(global) =
        program.globals.iter().find(|global| global.size() > 1 << 32 || global.align > 1 << 16)
    {
        return Err(ObjectError::TooLarge(global.name.clone()));
    }
    let mut seen = FxHashSet::default();
    for name in program.names().cloned().chain(program.kernels.iter().map(Kernel::descriptor_name)) {
        if name.is_empty() || name.contains('\0') {
            return Err(ObjectError::BadName(name));
        }
        if let Some(name) = seen.replace(name) {
            return Err(ObjectError::DuplicateSymbol(name));
        }
    }
    Ok(())
}

impl Image {
    pub(super) fn new(program: &Program) -> Result<Self, ObjectError> {
        check(program)?;
        let callees = 2 * program.kernels.len();
        let globals = callees + program.callees.len();
        let mut image = Self {
            sections: SectionKind::LOADED.map(Section::new).into(),
            definitions: Vec::new(),
            starts: [callees, globals, globals + program.globals.len()],
        };
        image.add_note(program);
        for (index, kernel) in program.kernels.iter().enumerate() {
            image.add_code(&kernel.name, Linkage::EXPORTED, &kernel.code, Descriptor::ENTRY_ALIGN);
            let descriptor = Descriptor::new(kernel).to_bytes();
            image.add_descriptor(kernel, index, descriptor.as_flattened());
        }
        program.callees.iter().for_each(|it| image.add_code(&it.name, it.linkage, &it.code, Callee::ALIGN));
        if let Some(Padding { align, size, dword }) = Padding::of(program.subtarget) {
            let text = image.section(SectionKind::Text);
            text.fill_until(text.size.next_multiple_of(align) + size, dword);
        }
        program.globals.iter().for_each(|global| image.add_global(global));
        let external = |name: &String, linkage| Definition {
            name: name.clone(),
            linkage,
            section: None,
            offset: 0,
            size: 0,
        };
        image.definitions.extend(program.externals.iter().map(|name| external(name, Linkage::EXPORTED)));
        for (callee, index) in program.callees.iter().zip(callees..) {
            let alias =
                callee.alias().map(|name| Definition { name: name.clone(), ..image.definitions[index] });
            let withheld = callee.withheld_name().map(|name| external(name, Linkage::Hidden { weak: false }));
            image.definitions.extend(alias.or(withheld));
        }
        image.add_line_table(program)?;
        Ok(image)
    }

    /// It refers to sections and not to functions, since a linker may take another object's function of the same name.
    fn add_line_table(&mut self, program: &Program) -> Result<(), ObjectError> {
        let sections = lines::sections(program)?;
        if sections.is_empty() {
            return Ok(());
        }
        let is_code = |it: &&Definition| it.section == Some(SectionKind::Text);
        let entries: Vec<u64> = self.definitions.iter().filter(is_code).map(|it| it.offset).collect();
        let text = self.definitions.len();
        for kind in [SectionKind::Text].into_iter().chain((0..sections.len()).map(SectionKind::Debug)) {
            let (name, linkage) = (String::new(), Linkage::Local);
            self.definitions.push(Definition { name, linkage, section: Some(kind), offset: 0, size: 0 });
        }
        for (index, written) in sections.into_iter().enumerate() {
            let mut section = Section::new(SectionKind::Debug(index));
            section.append(written.bytes.slice(), 1);
            for it in written.relocations {
                let (symbol, offset) = match it.target {
                    RelocationTarget::Symbol(function) => (text, entries[function]),
                    RelocationTarget::Section(id) => {
                        let index = lines::SECTIONS.iter().position(|&known| known == id);
                        (text + 1 + index.expect("no other section is written"), 0)
                    }
                };
                let kind = if it.size == 8 { relocation::ABS64 } else { relocation::ABS32 };
                let addend = it.addend + offset.cast_signed();
                section.relocations.push(Relocation { offset: it.offset as u64, kind, symbol, addend });
            }
            self.sections.push(section);
        }
        Ok(())
    }

    fn section(&mut self, kind: SectionKind) -> &mut Section {
        &mut self.sections[kind.index()]
    }

    fn relocate(&mut self, section: SectionKind, offset: u64, kind: elf::RelocationType, to: Address) {
        let symbol = match to.symbol {
            Symbol::Kernel(index) => 2 * index,
            Symbol::Callee(index) => self.starts[0] + index,
            Symbol::Global(index) => self.starts[1] + index,
            Symbol::External(index) => self.starts[2] + index,
        };
        self.section(section).relocations.push(Relocation { offset, kind, symbol, addend: to.offset });
    }

    fn define(
        &mut self,
        name: String,
        linkage: Linkage,
        section: SectionKind,
        bytes: &[u8],
        align: u64,
    ) -> u64 {
        let offset = self.section(section).append(bytes, align);
        self.definitions.push(Definition {
            name,
            linkage,
            section: Some(section),
            offset,
            size: bytes.len() as u64,
        });
        offset
    }

    fn add_note(&mut self, program: &Program) {
        let mut contents = rmp::encode::ByteBuf::new();
        metadata::metadata(program).encode(&mut contents);
        let contents = contents.into_vec();
        let owner = [super::NOTE_OWNER, b"\0"].concat();
        let header = [owner.len() as u32, contents.len() as u32, super::NOTE_METADATA].map(u32::to_le_bytes);
        for part in [header.as_flattened(), &owner, &contents, &[]] {
            self.section(SectionKind::Note).append(part, 4);
        }
    }

    fn add_code(&mut self, name: &str, linkage: Linkage, code: &Code, align: u64) {
        let text = self.section(SectionKind::Text);
        text.fill_until(text.size.next_multiple_of(align), NOP);
        let entry = self.define(name.to_owned(), linkage, SectionKind::Text, &code.bytes, align);
        for &(offset, mark) in &code.marks {
            let literal = entry + offset as u64 + 4;
            match mark {
                Mark::Low(to) => self.relocate(SectionKind::Text, literal, relocation::REL32_LO, to),
                Mark::High(to) => self.relocate(SectionKind::Text, literal, relocation::REL32_HI, to),
                Mark::Label(_) | Mark::Branch(_) | Mark::JumpDistance(..) | Mark::Verbatim => {}
            }
        }
    }

    fn add_descriptor(&mut self, kernel: &Kernel, index: usize, bytes: &[u8]) {
        let start = self.define(
            kernel.descriptor_name(),
            Linkage::EXPORTED,
            SectionKind::ReadOnly,
            bytes,
            Descriptor::SIZE,
        );
        let entry = Address { symbol: Symbol::Kernel(index), offset: Descriptor::ENTRY_FIELD.cast_signed() };
        self.relocate(SectionKind::ReadOnly, start + Descriptor::ENTRY_FIELD, relocation::REL64, entry);
    }

    fn add_global(&mut self, global: &Global) {
        let section = SectionKind::of(global);
        let offset = match &global.contents {
            Contents::Zeros(size) => self.section(section).allocate(*size, global.align),
            Contents::Bytes { bytes, pointers } => {
                let start = self.section(section).append(bytes, global.align);
                for &(offset, to) in pointers {
                    self.section(section).bytes[(start + offset) as usize..][..8].fill(0);
                    self.relocate(section, start + offset, relocation::ABS64, to);
                }
                start
            }
        };
        let (name, size) = (global.name.clone(), global.size());
        self.definitions.push(Definition {
            name,
            linkage: global.linkage,
            section: Some(section),
            offset,
            size,
        });
    }
}
