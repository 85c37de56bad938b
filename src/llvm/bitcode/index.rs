//! One pass over a module's block, which notes where everything is and enters no function.

use rustc_hash::FxHashMap;

use super::codes::{block, constant, module, types};
use super::stream::{Cursor, Entry, Record, Span, Stream, Table, malformed, text};
use crate::limits;
use crate::llvm::link::Header;
use crate::mir::{Fault, Loc};

/// A variable, function or alias. A library has thousands, so the rest of its record is read on demand.
pub(super) struct Global<'s> {
    pub(super) name: &'s [u8],
    pub(super) loc: Loc,
    pub(super) body: Option<Span>,
    pub(super) kind: u8,
    has_body: bool,
    position: u32,
}

pub(super) struct Index<'s> {
    pub(super) stream: Stream<'s>,
    pub(super) header: Header,
    pub(super) globals: Vec<Global<'s>>,
    /// At the end of the module's block.
    cursor: Cursor<'s>,
    /// A target type's operands start with the length and the bytes of its name.
    pub(super) types: Table,
    /// Each constant's operands start with its type.
    pub(super) constants: Table,
    pub(super) attribute_lists: Table,
    pub(super) attribute_groups: Table,
    /// The row of each attribute group's id.
    pub(super) group_rows: FxHashMap<u64, u64>,
    pub(super) metadata: Vec<Span>,
    pub(super) metadata_kinds: FxHashMap<u64, String>,
    pub(super) scopes: Vec<String>,
}

/// Few names are shorter, so room for the globals can be made at once.
const BYTES_PER_NAME: usize = 16;

impl<'s> Index<'s> {
    pub(super) fn new(bytes: &'s [u8], base: Loc) -> Result<Self, Fault> {
        let stream = Stream::new(bytes, base);
        let (module, names) = find_module(&stream, base)?;
        let mut index = Self {
            cursor: stream.open(&module),
            stream,
            header: Header::default(),
            globals: Vec::with_capacity((names.len() / BYTES_PER_NAME).min(limits::GLOBALS as usize)),
            types: Table::default(),
            constants: Table::default(),
            attribute_lists: Table::default(),
            attribute_groups: Table::default(),
            group_rows: FxHashMap::default(),
            metadata: Vec::new(),
            metadata_kinds: FxHashMap::default(),
            scopes: Vec::new(),
        };
        // Most of a library's block is records of functions, whose fifth operand tells if they have a body.
        let mut record = Record { abridged: Some((module::FUNCTION, 5)), ..Record::default() };
        // Bodies come in the order of the functions that have one.
        let mut served = 0;
        while let Some(entry) = index.cursor.next(&mut record)? {
            match entry {
                Entry::Record => index.add_record(&record, names)?,
                Entry::Block(span) if span.id == block::FUNCTION => {
                    served += index.globals[served..].iter().take_while(|global| !global.has_body).count();
                    let function = index.globals.get_mut(served);
                    function.ok_or_else(|| malformed("a body has no function", record.loc))?.body =
                        Some(span);
                    served += 1;
                }
                Entry::Block(span) => index.add_block(span)?,
            }
        }
        match index.globals[served..].iter().find(|global| global.has_body) {
            Some(function) => Err(malformed("a body is missing", function.loc)),
            None => Ok(index),
        }
    }

    /// An operand of a global's record, counting from after its name. What is missing is zero.
    pub(super) fn field(&self, global: usize, place: usize) -> u64 {
        let record = self.globals.get(global).map(|global| self.cursor.record_at(global.position));
        record.and_then(|record| record.operands.get(2 + place).copied()).unwrap_or(0)
    }

    fn add_record(&mut self, record: &Record, names: &'s [u8]) -> Result<(), Fault> {
        let loc = record.loc;
        match (record.code, &record.operands[..]) {
            (module::VERSION, [2]) | (module::ASM, []) => {}
            (module::VERSION, _) => return Err(Fault::unsupported("this version of bitcode", loc)),
            (module::ASM, _) => return Err(Fault::unsupported("module-level inline assembly", loc)),
            (module::IFUNC, _) => return Err(Fault::unsupported("`ifunc`", loc)),
            (module::TRIPLE, triple) => {
                self.header.triple = Some(text(triple)).filter(|text| !text.is_empty())
            }
            (module::DATA_LAYOUT, layout) => {
                (self.header.layout, self.header.layout_loc) = (text(layout), loc)
            }
            (module::VARIABLE | module::FUNCTION | module::ALIAS, &[start, length, ref rest @ ..]) => {
                let name = names.get(start as usize..).and_then(|rest| rest.get(..length as usize));
                let name = name.ok_or_else(|| malformed("a name lies outside the string table", loc))?;
                if self.globals.len() as u64 == limits::GLOBALS {
                    return Err(Fault::limit("the number of globals in this bitcode", limits::GLOBALS, loc));
                }
                let (kind, has_body) =
                    (record.code as u8, matches!((record.code, rest), (module::FUNCTION, [_, _, 0, ..])));
                self.globals.push(Global {
                    name,
                    loc,
                    body: None,
                    kind,
                    has_body,
                    position: record.position,
                });
            }
            _ => {}
        }
        Ok(())
    }

    fn add_block(&mut self, span: Span) -> Result<(), Fault> {
        let keep =
            |table: &mut Table, record: &Record| table.push(record.code, record.operands.clone(), record.loc);
        let mut type_name = Vec::new();
        match span.id {
            block::INFO => self.stream.read_block_info(&span),
            block::CONSTANTS => read_constants(&self.stream, &span, &mut self.constants),
            block::ATTRIBUTE_LISTS => {
                self.stream.for_each(&span, |record| keep(&mut self.attribute_lists, record))
            }
            block::ATTRIBUTE_GROUPS => self.stream.for_each(&span, |record| {
                self.group_rows.extend(record.operands.first().map(|&id| (id, self.attribute_groups.len())));
                keep(&mut self.attribute_groups, record)
            }),
            block::TYPES => self.stream.for_each(&span, |record| match record.code {
                types::COUNT => Ok(()),
                types::NAME => {
                    type_name.clone_from(&record.operands);
                    Ok(())
                }
                types::TARGET => {
                    let name = [type_name.len() as u64].into_iter().chain(type_name.drain(..));
                    self.types.push(record.code, name.chain(record.operands.iter().copied()), record.loc)
                }
                _ => keep(&mut self.types, record),
            }),
            block::METADATA_KINDS => self.stream.for_each(&span, |record| {
                self.metadata_kinds.extend(record.operands.split_first().map(|(&id, name)| (id, text(name))));
                Ok(())
            }),
            block::SCOPES => self.stream.for_each(&span, |record| {
                self.scopes.push(text(&record.operands));
                Ok(())
            }),
            block::METADATA => {
                self.metadata.push(span);
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

/// The first module, and the string table that follows it.
fn find_module<'s>(stream: &Stream<'s>, base: Loc) -> Result<(Span, &'s [u8]), Fault> {
    let (mut cursor, mut record, mut module) = (stream.open(&stream.top_level()), Record::default(), None);
    while let Some(Entry::Block(span)) = cursor.next(&mut record)? {
        match (span.id, &module) {
            (block::MODULE, None) => module = Some(span),
            (block::MODULE, Some(_)) => {
                return Err(Fault::unsupported("bitcode with several modules", record.loc));
            }
            (block::STRINGS, Some(module)) => {
                let mut names = &[][..];
                stream.for_each(&span, |record| {
                    names = record.blob;
                    Ok(())
                })?;
                return Ok((module.clone(), names));
            }
            _ => {}
        }
    }
    Err(malformed("it has no module with a string table", base))
}

pub(super) fn read_constants(stream: &Stream, span: &Span, table: &mut Table) -> Result<(), Fault> {
    let mut ty = u64::MAX;
    stream.for_each(span, |record| match (record.code, &record.operands[..]) {
        (constant::SET_TYPE, &[next]) => {
            ty = next;
            Ok(())
        }
        (code, operands) => table.push(code, [ty].into_iter().chain(operands.iter().copied()), record.loc),
    })
}
