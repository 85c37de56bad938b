//! The line of each instruction, from a code object's DWARF.

use std::path::Path;
use std::sync::Arc;

use gimli::{Dwarf, DwarfSections, EndianSlice, FileEntry, LineProgramHeader, LittleEndian, SectionId, Unit};
use object::{Object, ObjectSection, ObjectSymbol, RelocationFlags};
use rustc_hash::FxHashMap;

use super::CodeObject;
use crate::amdgpu::object::{LineRow, relocation};
use crate::mir::SourceLine;

type Reader<'a> = EndianSlice<'a, LittleEndian>;

/// In ascending order of address. Each row holds until the next.
#[derive(Default)]
pub(crate) struct LineTable(pub(crate) Vec<(u64, LineRow)>);

impl LineTable {
    /// DWARF that is damaged or compressed gives the rows that came before the trouble.
    pub(crate) fn of(object: &CodeObject) -> Self {
        let Ok(sections) = DwarfSections::load(|id| Ok::<_, std::convert::Infallible>(relocated(object, id)));
        let dwarf = sections.borrow(|bytes| Reader::new(bytes, LittleEndian));
        let (mut table, mut headers) = (Self::default(), dwarf.units());
        while let Ok(Some(header)) = headers.next() {
            if dwarf.unit(header).and_then(|unit| table.add_unit(&dwarf, &unit)).is_err() {
                break;
            }
        }
        // Where one sequence ends and another starts, the start holds.
        table.0.sort_by_key(|(address, row)| (*address, row.line.is_some()));
        table
    }

    fn add_unit(&mut self, dwarf: &Dwarf<Reader>, unit: &Unit<Reader>) -> gimli::Result<()> {
        let Some(mut rows) = unit.line_program.clone().map(|program| program.rows()) else { return Ok(()) };
        let mut paths = FxHashMap::default();
        while let Some((header, row)) = rows.next_row()? {
            let path =
                paths.entry(row.file_index()).or_insert_with(|| path(dwarf, unit, header, row.file(header)?));
            let column = match row.column() {
                gimli::ColumnType::LeftEdge => 0,
                gimli::ColumnType::Column(column) => column.get() as u32,
            };
            let number = row.line().and_then(|line| u32::try_from(line.get()).ok()).filter(|&line| line > 0);
            let line = number.zip(path.clone()).filter(|_| !row.end_sequence());
            let line = line.map(|(line, [folder, file])| SourceLine { folder, file, line, column });
            self.0.push((row.address(), LineRow { line, is_atomic: row.discriminator() == 1 }));
        }
        Ok(())
    }

    pub(crate) fn index_at(&self, address: u64) -> Option<usize> {
        self.0.partition_point(|row| row.0 <= address).checked_sub(1)
    }

    pub(crate) fn at(&self, address: u64) -> Option<&LineRow> {
        Some(&self.0[self.index_at(address)?].1)
    }
}

/// A file's folder and its name.
fn path(
    dwarf: &Dwarf<Reader>,
    unit: &Unit<Reader>,
    header: &LineProgramHeader<Reader>,
    file: &FileEntry<Reader>,
) -> Option<[Arc<str>; 2]> {
    let string = |value| Some(dwarf.attr_string(unit, value).ok()?.to_string_lossy().into_owned());
    let (folder, name) =
        (file.directory(header).and_then(string).unwrap_or_default(), string(file.path_name())?);
    let start = unit.comp_dir.map(|folder| folder.to_string_lossy()).unwrap_or_default();
    Some([Path::new(&*start).join(folder).to_string_lossy().into(), name.into()])
}

/// The bytes of a section, with the addresses and offsets that an object file leaves to the linker.
fn relocated(object: &CodeObject, id: SectionId) -> Vec<u8> {
    let Some(section) = object.file.section_by_name(id.name()) else { return Vec::new() };
    let mut bytes = section.data().unwrap_or_default().to_vec();
    for (offset, symbol, it) in object.relocations(&section) {
        let (value, size) = match it.flags() {
            RelocationFlags::Elf { r_type: relocation::ABS64 } => {
                (object.address_of_symbol(&symbol).unwrap_or(0), 8)
            }
            _ => (symbol.address(), 4),
        };
        if let Some(field) = bytes.get_mut(offset as usize..).and_then(|rest| rest.get_mut(..size)) {
            field.copy_from_slice(&value.wrapping_add_signed(it.addend()).to_le_bytes()[..size]);
        }
    }
    bytes
}
