//! The DWARF line table, with the one unit that tools need to find it.

use gimli::write::{
    self, AttributeValue, DwarfUnit, EndianVec, LineProgram, LineString, RelocateWriter, Sections,
};
use gimli::{Encoding, Format, LineEncoding, LittleEndian, SectionId};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Program;
use crate::mir::SourceLine;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct LineRow {
    pub(crate) line: Option<SourceLine>,
    /// Many atomic and volatile accesses have the bytes of plain ones. For the race detector, their discriminator is 1.
    pub(crate) is_atomic: bool,
}

/// The folder and the name of each file that a program's rows name.
pub(super) struct Files<'a>(IndexSet<[&'a str; 2], FxBuildHasher>);

impl<'a> Files<'a> {
    pub(super) fn of(program: &'a Program) -> Self {
        let rows = program.functions().flat_map(|f| &f.code.lines);
        Self(rows.filter_map(|(_, row)| row.line.as_ref()).map(path).collect())
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = [&'a str; 2]> {
        self.0.iter().copied()
    }

    /// The index of its file, its line and its column, if there is any file. Line 0 stands for none.
    pub(super) fn locate(&self, row: &'a LineRow) -> Option<(usize, u32, u32)> {
        match &row.line {
            Some(line) => Some((self.0.get_index_of(&path(line))?, line.line, line.column)),
            None => self.0.first().map(|_| (0, 0, 0)),
        }
    }
}

/// DWARF's strings end at a zero byte, and its lists at an empty string.
fn path(line: &SourceLine) -> [&str; 2] {
    [&line.folder, &line.file]
        .map(|name| name.split('\0').next().filter(|name| !name.is_empty()).unwrap_or("."))
}

/// The symbol of a relocation is an index into [`Program::functions`].
#[derive(Clone)]
pub(super) struct Section {
    pub(super) bytes: EndianVec<LittleEndian>,
    pub(super) relocations: Vec<write::Relocation>,
}

impl RelocateWriter for Section {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: write::Relocation) {
        self.relocations.push(relocation);
    }
}

/// In the order in which [`sections`] gives them.
pub(super) const SECTIONS: [SectionId; 4] =
    [SectionId::DebugAbbrev, SectionId::DebugInfo, SectionId::DebugLine, SectionId::DebugRanges];

/// None, if the program has no lines.
pub(super) fn sections(program: &Program) -> write::Result<Vec<Section>> {
    const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };
    let files = Files::of(program);
    let Some([folder, file]) = files.iter().next() else { return Ok(Vec::new()) };
    let string = |text: &str| LineString::String(text.into());
    let steps = LineEncoding { minimum_instruction_length: 4, ..LineEncoding::default() };
    let mut table = LineProgram::new(ENCODING, steps, string(folder), None, string(file), None);
    let mut ids = Vec::new();
    for [folder, file] in files.iter() {
        let folder = table.add_directory(string(folder));
        ids.push(table.add_file(string(file), folder, None));
    }

    let mut dwarf = DwarfUnit::new(ENCODING);
    let (unit, mut ranges) = (&mut dwarf.unit, Vec::new());
    let (root, text) = (unit.root(), |text: &str| AttributeValue::String(text.into()));
    for (symbol, f) in program.functions().enumerate() {
        let (begin, length) = (write::Address::Symbol { symbol, addend: 0 }, f.code.size() as u64);
        table.begin_sequence(Some(begin));
        for (offset, source) in &f.code.lines {
            let (file, line, column) = files.locate(source).unwrap_or_default();
            let row = table.row();
            (row.address_offset, row.discriminator) = (*offset as u64, source.is_atomic.into());
            (row.file, row.line, row.column) = (ids[file], line.into(), column.into());
            table.generate_row();
        }
        table.end_sequence(length);
        ranges.push(write::Range::StartLength { begin, length });

        let entry = unit.add(root, gimli::DW_TAG_subprogram);
        let entry = unit.get_mut(entry);
        entry.set(gimli::DW_AT_name, text(f.name));
        entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(begin));
        entry.set(gimli::DW_AT_high_pc, AttributeValue::Udata(length));
    }
    unit.line_program = table;
    let ranges = unit.ranges.add(write::RangeList(ranges));
    let root = unit.get_mut(root);
    root.set(gimli::DW_AT_producer, text("lanec"));
    root.set(gimli::DW_AT_name, text(file));
    root.set(gimli::DW_AT_comp_dir, text(folder));
    root.set(gimli::DW_AT_ranges, AttributeValue::RangeListRef(ranges));

    let mut sections =
        Sections::new(Section { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() });
    dwarf.write(&mut sections)?;
    Ok(SECTIONS.iter().filter_map(|&id| sections.get(id).cloned()).collect())
}
