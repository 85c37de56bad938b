//! Metadata tuples, attachments and the lines of debug information.

use std::rc::Rc;

use super::Decoder;
use super::body::Slot;
use super::codes::{block, constant, inst, metadata, types};
use super::index::Index;
use super::stream::{Bits, Entry, Record, Span, Stream, Table, malformed, signed, text};
use crate::llvm::translate::metadata::{self as meaning, Holder, Meaning, Operand};
use crate::mir::{Fault, FloatKind, Loc, SourceLines, Type};

/// The metadata of a module, or that of a function, whose numbers continue the module's.
#[derive(Default)]
pub(super) struct Metadata<'s> {
    /// A string is a row of [`metadata::STRINGS`] whose operand indexes `strings`.
    rows: Table,
    strings: Vec<&'s [u8]>,
    named: Vec<(String, Vec<u64>)>,
    /// The kinds and nodes that are attached to variables and declarations.
    on_globals: Vec<u64>,
}

impl<'s> Metadata<'s> {
    pub(super) fn read(stream: &Stream<'s>, spans: &[Span]) -> Result<Self, Fault> {
        let mut this = Self::default();
        spans.iter().try_for_each(|span| stream.for_each(span, |record| this.add(record)))?;
        Ok(this)
    }

    fn add(&mut self, record: &Record<'s>) -> Result<(), Fault> {
        let operands = record.operands.iter().copied();
        match (record.code, self.named.last_mut()) {
            (metadata::NAME, _) => self.named.push((text(&record.operands), Vec::new())),
            (metadata::NAMED_NODE, Some((_, nodes))) => nodes.extend(operands),
            (metadata::GLOBAL_ATTACHMENT, _) => self.on_globals.extend(operands.skip(1)),
            (metadata::KIND | metadata::INDEX_OFFSET | metadata::INDEX, _) => {}
            (metadata::STRINGS, _) => self.add_strings(record)?,
            (metadata::VALUE | metadata::NODE | metadata::DISTINCT_NODE, _) => {
                self.rows.push(record.code, operands, record.loc)?;
            }
            // Of a debug node, only the file matters, which is among its first operands.
            _ => self.rows.push(record.code, operands.take(5), record.loc)?,
        }
        Ok(())
    }

    /// The blob holds the lengths, and from the given offset on the strings.
    fn add_strings(&mut self, record: &Record<'s>) -> Result<(), Fault> {
        let damaged = || malformed("the metadata strings do not fit their record", record.loc);
        let &[count, offset] = &record.operands[..] else { return Err(damaged()) };
        let parts =
            record.blob.split_at_checked(offset as usize).filter(|_| count <= offset.saturating_mul(2));
        let (lengths, mut bytes) = parts.ok_or_else(damaged)?;
        let mut lengths = Bits { bytes: lengths, position: 0 };
        for _ in 0..count {
            self.rows.push(metadata::STRINGS, [self.strings.len() as u64], record.loc)?;
            self.strings.push(bytes.split_off(..lengths.variable(6) as usize).ok_or_else(damaged)?);
        }
        Ok(())
    }
}

/// All the metadata that a function can name.
#[derive(Clone, Copy)]
struct Visible<'m> {
    of_module: &'m Metadata<'m>,
    own: &'m Metadata<'m>,
}

impl<'m> Visible<'m> {
    fn home(self, id: u64) -> (&'m Metadata<'m>, u64) {
        id.checked_sub(self.of_module.rows.len()).map_or((self.of_module, id), |row| (self.own, row))
    }

    fn row(self, id: u64) -> Option<(u64, &'m [u64])> {
        let (home, row) = self.home(id);
        home.rows.get(row)
    }

    fn string(self, id: u64) -> Option<&'m [u8]> {
        let (metadata::STRINGS, &[index]) = self.row(id)? else { return None };
        self.home(id).0.strings.get(index as usize).copied()
    }

    /// The name of the file that a debug scope is in. Nodes refer to others by their id plus one.
    fn file_of(self, scope: u64) -> Option<[&'m [u8]; 2]> {
        let file = match self.row(scope.checked_sub(1)?)? {
            (metadata::SUBPROGRAM, &[_, _, _, _, file]) => file,
            (metadata::LEXICAL_BLOCK | metadata::LEXICAL_BLOCK_FILE, &[_, _, file, ..]) => file,
            _ => return None,
        };
        let (metadata::FILE, &[_, name, folder, ..]) = self.row(file.checked_sub(1)?)? else { return None };
        let string = |id: u64| self.string(id.checked_sub(1)?);
        Some([string(folder).unwrap_or_default(), string(name)?])
    }
}

impl<'d, 's> Decoder<'d, 's> {
    fn metadata_of_module(&self) -> Result<&'d Metadata<'s>, Fault> {
        let read = || Metadata::read(&self.index.stream, &self.index.metadata);
        self.metadata.get_or_init(read).as_ref().map_err(Fault::clone)
    }

    /// The operands of a tuple. Any other node has none.
    fn node(&self, own: &Metadata, id: u64) -> Result<Vec<Operand>, Fault> {
        let visible = Visible { of_module: self.metadata_of_module()?, own };
        let Some((metadata::NODE | metadata::DISTINCT_NODE, operands)) = visible.row(id) else {
            return Ok(Vec::new());
        };
        let operand = |id: u64| match visible.row(id)? {
            (metadata::VALUE, &[_, value]) => self.metadata_value(value),
            (metadata::NODE | metadata::DISTINCT_NODE, _) => Some(Operand::Node(id)),
            _ => visible.string(id).map(|text| Operand::String(String::from_utf8_lossy(text).into_owned())),
        };
        Ok(operands.iter().map(|id| id.checked_sub(1).and_then(operand).unwrap_or(Operand::Other)).collect())
    }

    /// Takes an argument that is a node. Its id is written as if it were a value's.
    pub(super) fn node_argument(&mut self, operands: &mut &[u64]) -> Result<Vec<Operand>, Fault> {
        let id = self.relative(self.take::<1>(operands)?[0], Type::Void).id;
        let own = self.own_metadata()?;
        self.node(&own, id)
    }

    /// That of the function, which is read only once something needs it.
    pub(super) fn own_metadata(&mut self) -> Result<Rc<Metadata<'s>>, Fault> {
        if !self.locals.unread_metadata.is_empty() {
            let spans = std::mem::take(&mut self.locals.unread_metadata);
            self.locals.metadata = Some(Metadata::read(&self.index.stream, &spans)?.into());
        }
        Ok(self.locals.metadata.get_or_insert_default().clone())
    }

    fn metadata_value(&self, id: u64) -> Option<Operand> {
        let own = self.own_constants();
        let (code, ty, operands) = match self.slot(id, &own) {
            Slot::Global(global) => return Some(Operand::Global(self.index.symbol_name(global))),
            Slot::Constant(code, &[ty, ref operands @ ..]) => (code, ty, operands),
            _ => return None,
        };
        match (code, operands, self.index.types.get(ty)?) {
            (constant::NULL, _, (types::INTEGER, _)) => Some(Operand::Int(0)),
            (constant::INTEGER, &[int], (types::INTEGER, &[bits @ 1..=64])) => {
                Some(Operand::Int(signed(int) as u64 & u64::MAX >> (64 - bits)))
            }
            (constant::FLOAT, &[bits], (types::FLOAT, _)) => {
                Some(Operand::Float(FloatKind::Single.decode(bits)))
            }
            _ => None,
        }
    }

    pub(super) fn module_metadata(&mut self) -> Result<(), Fault> {
        let metadata = self.metadata_of_module()?;
        self.attach_all(&Metadata::default(), Holder::Other, metadata.on_globals.as_chunks().0)?;
        for (name, nodes) in &metadata.named {
            let Some(describe) = meaning::named(name.as_bytes(), self.out.loc)? else { continue };
            for &id in nodes {
                let node = self.node(&Metadata::default(), id)?;
                describe(&mut self.out, &node)?;
            }
        }
        Ok(())
    }

    fn kind(&self, number: u64) -> Result<Option<Meaning>, Fault> {
        meaning::kind(self.index.metadata_kinds.get(&number).map_or(&[][..], String::as_bytes), self.out.loc)
    }

    /// `operands` are pairs of a kind and a node, after an instruction's number unless they are the function's.
    pub(super) fn attach(&mut self, own: &Metadata, operands: &[u64]) -> Result<(), Fault> {
        let (inst, pairs) = operands.as_rchunks();
        let holder = match inst.first().map(|&inst| self.locals.insts.get(inst as usize)) {
            None => Holder::Function(self.out.f.symbol),
            Some(Some(&Some(inst))) => Holder::Instruction(inst),
            Some(_) => Holder::Other,
        };
        self.attach_all(own, holder, pairs)
    }

    fn attach_all(&mut self, own: &Metadata, holder: Holder, pairs: &[[u64; 2]]) -> Result<(), Fault> {
        for &[kind, id] in pairs {
            let Some(meaning) = self.kind(kind)? else { continue };
            let mut node = if meaning.reads_node() { self.node(own, id)? } else { Vec::new() };
            meaning.look_up_inner_nodes(&mut node, |id| self.node(own, id))?;
            self.out.attach(holder, meaning, node)?;
        }
        Ok(())
    }
}

pub(super) fn source_lines(index: &Index) -> Result<SourceLines, Fault> {
    let (stream, mut lines) = (&index.stream, SourceLines::default());
    let of_module = Metadata::read(stream, &index.metadata)?;
    for body in index.globals.iter().filter_map(|global| global.body.as_ref()) {
        let (mut cursor, mut record, mut own) = (stream.open(body), Record::default(), Metadata::default());
        // A location follows the instruction that it is for.
        let (mut instruction, mut place) = (Loc::default(), None);
        while let Some(entry) = cursor.next(&mut record)? {
            match (entry, record.code, &record.operands[..]) {
                (Entry::Block(span), ..) if span.id == block::METADATA => {
                    own = Metadata::read(stream, &[span])?
                }
                (Entry::Block(_), ..) => {}
                (_, inst::DEBUG_LOC | inst::SAME_DEBUG_LOC, operands) => {
                    place = operands.first_chunk().copied().or(place);
                    if let Some([line, column, scope]) = place
                        && let Some(file) = (Visible { of_module: &of_module, own: &own }).file_of(scope)
                    {
                        lines.add(instruction..Loc(instruction.0 + 1), file, line, column);
                    }
                }
                _ => instruction = record.loc,
            }
        }
    }
    Ok(lines)
}
