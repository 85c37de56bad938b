//! Writes an image as ELF: relocatable for a linker, or already linked.

use object::write::StringId;
use object::write::elf::{FileHeader, ProgramHeader, Rel, SectionHeader, SectionIndex, Sym, Writer};
use object::{Endianness, elf};

use super::image::{Definition, Image, Section, SectionKind};
use super::{Linkage, Program};

type Result<T> = object::write::Result<T>;

/// `R_AMDGPU_*`, where S is the symbol, A the addend, P the place and B the load address.
pub(crate) mod relocation {
    use object::elf::RelocationType;

    /// S + A
    pub(crate) const ABS64: RelocationType = RelocationType(3);
    pub(crate) const ABS32: RelocationType = RelocationType(6);
    /// S + A - P, and its halves
    pub(crate) const REL64: RelocationType = RelocationType(5);
    pub(crate) const REL32_LO: RelocationType = RelocationType(10);
    pub(crate) const REL32_HI: RelocationType = RelocationType(11);
    /// B + A
    pub(crate) const RELATIVE64: RelocationType = RelocationType(13);
}

const PAGE: u64 = 0x1000;

pub(super) fn relocatable(program: &Program, image: &Image) -> Result<Vec<u8>> {
    let rela_names: Vec<String> =
        image.sections.iter().map(|it| format!(".rela{}", it.kind.name())).collect();
    let mut out = Vec::new();
    let mut w = Writer::new(Endianness::Little, true, &mut out);

    w.reserve_file_header();
    w.reserve_null_section_index();
    let placed: Vec<Placed> =
        image.sections.iter().map(|section| Placed::reserve(&mut w, section, 1)).collect();
    let mut relas = Vec::new();
    for section in image.sections.iter().filter(|section| !section.relocations.is_empty()) {
        w.reserve_section_index();
        let name = w.add_section_name(rela_names[section.kind.index()].as_bytes());
        relas.push((section, name, w.reserve_relocations(section.relocations.len(), true)));
    }
    let symbols =
        SymbolTable::reserve(&mut w, &image.definitions, &placed, |it| it.linkage == Linkage::Local)?;

    w.write_file_header(&file_header(program, elf::ET_REL))?;
    image.sections.iter().for_each(|section| write_contents(&mut w, section, &placed));
    for (section, ..) in &relas {
        w.write_align_relocation();
        for it in &section.relocations {
            let r_sym = symbols.indices[it.symbol];
            w.write_relocation(
                true,
                &Rel { r_offset: it.offset, r_sym, r_type: it.kind, r_addend: it.addend },
            );
        }
    }
    symbols.write(&mut w, &placed);

    w.write_null_section_header();
    image.sections.iter().for_each(|section| write_header(&mut w, section, &placed));
    let symtab = w.symtab_index();
    for (section, name, offset) in relas {
        let target = placed[section.kind.index()].index;
        w.write_relocation_section_header(name, target, symtab, offset, section.relocations.len(), true);
    }
    symbols.write_headers(&mut w);
    Ok(out)
}

/// Every address equals its file offset. The segments are read-only, executable and writable, in that order.
///
/// The last holds the dynamic table and the variables, and nothing else: ROCm's OpenCL runs a program's
/// launches one at a time if its writable bytes are not just those of the table.
pub(super) fn loadable(program: &Program, mut image: Image) -> Result<Vec<u8>> {
    use SectionKind::*;
    let definitions = std::mem::take(&mut image.definitions);
    let is_exported = |it: &&Definition| matches!(it.linkage, Linkage::Exported { .. });
    let exported: Vec<&Definition> = definitions.iter().filter(is_exported).collect();
    let dynamic_symbols = exported.len() as u32 + 1;
    let pointers = [Relocated, Data].map(|kind| image.sections[kind.index()].relocations.len()).iter().sum();
    let mut out = Vec::new();
    let mut w = Writer::new(Endianness::Little, true, &mut out);

    w.reserve_file_header();
    w.reserve_program_headers(5);
    w.reserve_null_section_index();
    let dynsym_index = w.reserve_dynsym_section_index();
    w.reserve_hash_section_index();
    w.reserve_dynstr_section_index();
    w.reserve_section_index();
    let rela_name = w.add_section_name(b".rela.dyn");
    w.require_dynstr();
    w.reserve_null_dynamic_symbol_index();
    let mut names = Vec::new();
    for definition in &exported {
        w.reserve_dynamic_symbol_index();
        names.push(w.add_dynamic_string(definition.name.as_bytes()));
    }
    let dynsym = w.reserve_dynsym();
    let hash = w.reserve_hash(dynamic_symbols, dynamic_symbols);
    let dynstr = w.reserve_dynstr()?;
    let rela = w.reserve_relocations(pointers, true);
    let tags = [
        (elf::DT_SYMTAB, dynsym),
        (elf::DT_SYMENT, size_of::<elf::Sym64<Endianness>>() as u64),
        (elf::DT_HASH, hash),
        (elf::DT_STRTAB, dynstr),
        (elf::DT_STRSZ, w.dynstr_len().into()),
        (elf::DT_RELA, rela),
        (elf::DT_RELASZ, w.reserved_len() - rela),
        (elf::DT_RELAENT, size_of::<elf::Rela64<Endianness>>() as u64),
        (elf::DT_NULL, 0),
    ];
    let mut dynamic = 0..0;
    let place = |section: &Section| {
        if section.kind == Relocated {
            w.reserve_dynamic_section_index();
            w.reserve(0, PAGE);
            dynamic = w.reserve_dynamic(tags.len())..w.reserved_len();
        }
        let placed = Placed::reserve(&mut w, section, if section.kind == Text { PAGE } else { 1 });
        Placed { address: if section.kind.is_loaded() { placed.offset } else { 0 }, ..placed }
    };
    let placed: Vec<Placed> = image.sections.iter().map(place).collect();
    let symbols = SymbolTable::reserve(&mut w, &definitions, &placed, |it| !is_exported(&it))?;

    let start = |kind: SectionKind| placed[kind.index()].address;
    let end = |kind: SectionKind| start(kind) + image.sections[kind.index()].size;
    let page = image.sections.iter().map(|section| section.align).fold(PAGE, u64::max);
    let segments = [
        segment(elf::PT_LOAD, elf::PF_R, 0, end(ReadOnly), page),
        segment(elf::PT_LOAD, elf::PF_R | elf::PF_X, start(Text), end(Text), page),
        ProgramHeader {
            p_memsz: end(Zeros) - dynamic.start,
            ..segment(elf::PT_LOAD, elf::PF_R | elf::PF_W, dynamic.start, end(Data), page)
        },
        segment(elf::PT_DYNAMIC, elf::PF_R | elf::PF_W, dynamic.start, dynamic.end, 8),
        segment(elf::PT_NOTE, elf::PF_R, start(Note), end(Note), 4),
    ];

    w.write_file_header(&file_header(program, elf::ET_DYN))?;
    w.write_align_program_headers();
    segments.iter().for_each(|segment| w.write_program_header(segment));
    w.write_null_dynamic_symbol();
    for (definition, name) in exported.iter().zip(names) {
        w.write_dynamic_symbol(&symbol(definition, w.dynamic_string_offset(Some(name)), false, &placed));
    }
    w.write_hash(dynamic_symbols, dynamic_symbols, |index| {
        Some(elf::hash(exported[index.checked_sub(1)? as usize].name.as_bytes()))
    });
    w.write_dynstr();
    w.write_align_relocation();
    for section in &mut image.sections {
        link(section, &definitions, &placed, |for_loader| w.write_relocation(true, &for_loader));
    }
    let (constant, writable) = image.sections.split_at(Relocated.index());
    constant.iter().for_each(|section| write_contents(&mut w, section, &placed));
    w.pad_until(dynamic.start);
    tags.into_iter().try_for_each(|(tag, value)| w.write_dynamic(tag, value))?;
    writable.iter().for_each(|section| write_contents(&mut w, section, &placed));
    symbols.write(&mut w, &placed);

    w.write_null_section_header();
    w.write_dynsym_section_header(dynsym, 1);
    w.write_hash_section_header(hash);
    w.write_dynstr_section_header(dynstr);
    w.write_section_header(&SectionHeader {
        sh_name: w.section_name_offset(Some(rela_name)),
        sh_type: elf::SHT_RELA,
        sh_flags: elf::SHF_ALLOC,
        sh_addr: rela,
        sh_offset: rela,
        sh_size: (pointers * size_of::<elf::Rela64<Endianness>>()) as u64,
        sh_link: dynsym_index.0,
        sh_info: 0,
        sh_addralign: 8,
        sh_entsize: size_of::<elf::Rela64<Endianness>>() as u64,
    });
    constant.iter().for_each(|section| write_header(&mut w, section, &placed));
    w.write_dynamic_section_header(dynamic.start);
    writable.iter().for_each(|section| write_header(&mut w, section, &placed));
    symbols.write_headers(&mut w);
    Ok(out)
}

/// Applies the relative relocations, and turns the absolute ones of loaded sections into relocations for the loader.
fn link(
    section: &mut Section,
    definitions: &[Definition],
    placed: &[Placed],
    mut for_loader: impl FnMut(Rel),
) {
    for it in &section.relocations {
        let target = address(&definitions[it.symbol], placed).wrapping_add_signed(it.addend);
        let place = placed[section.kind.index()].address + it.offset;
        let (absolute, distance) = (target.to_le_bytes(), target.wrapping_sub(place).to_le_bytes());
        let bytes = match it.kind {
            relocation::REL32_LO => &distance[..4],
            relocation::REL32_HI => &distance[4..],
            relocation::REL64 => &distance,
            relocation::ABS32 => &absolute[..4],
            _ if !section.kind.is_loaded() => &absolute,
            _ => {
                for_loader(Rel {
                    r_offset: place,
                    r_sym: 0,
                    r_type: relocation::RELATIVE64,
                    r_addend: target.cast_signed(),
                });
                continue;
            }
        };
        section.bytes[it.offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }
}

fn file_header(program: &Program, e_type: elf::FileType) -> FileHeader {
    FileHeader {
        os_abi: super::OS_ABI_HSA,
        abi_version: program.version as u8 - 2,
        e_type,
        e_machine: elf::EM_AMDGPU,
        e_entry: 0,
        e_flags: elf::FileFlags(program.subtarget.elf_flags()),
    }
}

fn segment(
    p_type: elf::ProgramType,
    p_flags: elf::ProgramFlags,
    start: u64,
    end: u64,
    p_align: u64,
) -> ProgramHeader {
    let size = end - start;
    ProgramHeader {
        p_type,
        p_flags,
        p_offset: start,
        p_vaddr: start,
        p_paddr: start,
        p_filesz: size,
        p_memsz: size,
        p_align,
    }
}

/// Where a section is in the file and, once linked, in memory.
#[derive(Clone, Copy)]
struct Placed {
    index: SectionIndex,
    name: StringId,
    offset: u64,
    address: u64,
}

impl Placed {
    fn reserve(w: &mut Writer<'_>, section: &Section, least_align: u64) -> Self {
        Self {
            index: w.reserve_section_index(),
            name: w.add_section_name(section.kind.name().as_bytes()),
            offset: w.reserve(section.bytes.len() as u64, section.align.max(least_align)),
            address: 0,
        }
    }
}

fn write_contents(w: &mut Writer<'_>, section: &Section, placed: &[Placed]) {
    w.pad_until(placed[section.kind.index()].offset);
    w.write(&section.bytes);
}

fn write_header(w: &mut Writer<'_>, section: &Section, placed: &[Placed]) {
    let (sh_type, sh_flags) = match section.kind {
        SectionKind::Note => (elf::SHT_NOTE, elf::SHF_ALLOC),
        SectionKind::ReadOnly => (elf::SHT_PROGBITS, elf::SHF_ALLOC),
        SectionKind::Text => (elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_EXECINSTR),
        SectionKind::Relocated | SectionKind::Data => (elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_WRITE),
        SectionKind::Zeros => (elf::SHT_NOBITS, elf::SHF_ALLOC | elf::SHF_WRITE),
        SectionKind::Debug(_) => (elf::SHT_PROGBITS, elf::SectionFlags::default()),
    };
    let Placed { name, offset, address, .. } = placed[section.kind.index()];
    w.write_section_header(&SectionHeader {
        sh_name: w.section_name_offset(Some(name)),
        sh_type,
        sh_flags,
        sh_addr: address,
        sh_offset: offset,
        sh_size: section.size,
        sh_link: 0,
        sh_info: 0,
        sh_addralign: section.align,
        sh_entsize: 0,
    });
}

fn address(definition: &Definition, placed: &[Placed]) -> u64 {
    definition.section.map_or(0, |section| placed[section.index()].address + definition.offset)
}

fn symbol(definition: &Definition, st_name: u32, is_local: bool, placed: &[Placed]) -> Sym {
    let (visibility, weak) = match definition.linkage {
        Linkage::Local => (elf::STV_DEFAULT, false),
        Linkage::Hidden { weak } => (elf::STV_HIDDEN, weak),
        Linkage::Exported { weak } => (elf::STV_PROTECTED, weak),
    };
    let binding = match (is_local, weak) {
        (true, _) => elf::STB_LOCAL,
        (false, true) => elf::STB_WEAK,
        (false, false) => elf::STB_GLOBAL,
    };
    let kind = match definition.section {
        _ if definition.name.is_empty() => elf::STT_SECTION,
        Some(SectionKind::Text) => elf::STT_FUNC,
        Some(_) => elf::STT_OBJECT,
        None => elf::STT_NOTYPE,
    };
    Sym {
        section: definition.section.map(|section| placed[section.index()].index.0),
        st_name,
        st_info: elf::SymbolInfo::new(binding, kind),
        st_other: elf::SymbolOther::default().with_visibility(visibility),
        st_shndx: elf::SHN_UNDEF,
        st_value: address(definition, placed),
        st_size: definition.size,
    }
}

/// `.symtab` and the string tables, which end both kinds of file.
struct SymbolTable<'a> {
    /// The local symbols come first.
    symbols: Vec<(&'a Definition, StringId)>,
    locals: usize,
    /// Each definition's symbol index.
    indices: Vec<u32>,
}

impl<'a> SymbolTable<'a> {
    fn reserve(
        w: &mut Writer<'a>,
        definitions: &'a [Definition],
        placed: &[Placed],
        is_local: impl Fn(&Definition) -> bool,
    ) -> Result<Self> {
        let (locals, others): (Vec<_>, Vec<_>) =
            definitions.iter().enumerate().partition(|it| is_local(it.1));
        let mut table =
            Self { symbols: Vec::new(), locals: locals.len(), indices: vec![0; definitions.len()] };
        w.reserve_null_symbol_index();
        for (index, definition) in locals.into_iter().chain(others) {
            table.indices[index] =
                w.reserve_symbol_index(definition.section.map(|section| placed[section.index()].index)).0;
            table.symbols.push((definition, w.add_string(definition.name.as_bytes())));
        }
        w.reserve_symtab_section_index();
        w.reserve_strtab_section_index();
        w.reserve_shstrtab_section_index();
        w.reserve_symtab();
        w.reserve_strtab()?;
        w.reserve_shstrtab()?;
        w.reserve_section_headers();
        Ok(table)
    }

    fn write(&self, w: &mut Writer<'_>, placed: &[Placed]) {
        w.write_null_symbol();
        for (index, &(definition, name)) in self.symbols.iter().enumerate() {
            w.write_symbol(&symbol(definition, w.string_offset(Some(name)), index < self.locals, placed));
        }
        w.write_strtab();
        w.write_shstrtab();
    }

    fn write_headers(&self, w: &mut Writer<'_>) {
        w.write_symtab_section_header(1 + self.locals as u32);
        w.write_strtab_section_header();
        w.write_shstrtab_section_header();
    }
}
