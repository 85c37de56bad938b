//! The bitstream container: blocks, records and abbreviations.
//!
//! A block is never entered unasked. It is handed out as a [`Span`], which can be opened at any
//! later time; that is what lets a library of thousands of functions be linked without reading them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::limits;
use crate::mir::{Fault, Loc};

pub(super) fn malformed(what: impl std::fmt::Display, loc: Loc) -> Fault {
    Fault::invalid(format_args!("this bitcode is damaged: {what}"), loc)
}

/// A position in some bytes. Past their end, it reads zeros.
#[derive(Clone, Copy)]
pub(super) struct Bits<'s> {
    pub(super) bytes: &'s [u8],
    pub(super) position: usize,
}

impl Bits<'_> {
    /// The next 57 bits or more.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let rest = self.bytes.get(self.position / 8..).unwrap_or_default();
        let word = match rest.first_chunk() {
            Some(&chunk) => u64::from_le_bytes(chunk),
            None => rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        word >> (self.position % 8)
    }

    /// At most 32 bits.
    #[inline(always)]
    fn fixed(&mut self, width: u8) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += usize::from(width);
        value
    }

    /// Chunks of 2 to 32 bits, in each of which the top bit tells whether another follows.
    #[inline(always)]
    pub(super) fn variable(&mut self, width: u8) -> u64 {
        let (more, mut value, mut shift) = (1 << (width - 1), 0, 0_u32);
        loop {
            let chunk = self.fixed(width);
            value |= (chunk & !more).unbounded_shl(shift);
            if chunk & more == 0 {
                return value;
            }
            shift = shift.saturating_add(u32::from(width) - 1);
        }
    }

    /// Fills `numbers` from chunks of six bits, nine chunks a load.
    fn six_bit_variables(&mut self, mut numbers: &mut [u64]) {
        let (mut value, mut shift) = (0, 0_u32);
        while !numbers.is_empty() {
            let (mut word, mut chunks) = (self.peek(), 0);
            while chunks < 9 && !numbers.is_empty() {
                value |= (word & 31).unbounded_shl(shift);
                shift = shift.wrapping_add(5);
                if word & 32 == 0 {
                    (numbers[0], value, shift) = (value, 0, 0);
                    numbers = &mut numbers[1..];
                }
                (word, chunks) = (word >> 6, chunks + 1);
            }
            self.position += 6 * chunks;
        }
    }

    /// Moves past so many numbers in chunks of six bits, by counting the chunks that end one.
    fn skip_six_bit_variables(&mut self, mut count: u64) {
        const TOP_BITS: u64 = 0o40_40_40_40_40_40_40_40_40;
        while count > 9 {
            count -= u64::from((!self.peek() & TOP_BITS).count_ones());
            self.position += 6 * 9;
        }
        while count > 0 {
            count -= u64::from(self.fixed(6) < 32);
        }
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    fn remaining(&self) -> usize {
        (8 * self.bytes.len()).saturating_sub(self.position)
    }
}

#[derive(Clone, Copy)]
enum Encoding {
    Literal(u64),
    Fixed(u8),
    Variable(u8),
    Char6,
    /// Of elements in the next encoding.
    Array,
    Blob,
}

type Abbreviation = Box<[Encoding]>;

/// A block that has not been read.
#[derive(Clone)]
pub(super) struct Span {
    pub(super) id: u64,
    code_width: u8,
    bytes: Range<u32>,
}

/// A file, with the abbreviations that all blocks of an id share.
pub(super) struct Stream<'s> {
    bytes: &'s [u8],
    base: Loc,
    shared: FxHashMap<u64, Vec<Abbreviation>>,
}

impl<'s> Stream<'s> {
    pub(super) fn new(bytes: &'s [u8], base: Loc) -> Self {
        Self { bytes, base, shared: FxHashMap::default() }
    }

    /// All that follows the magic number.
    pub(super) fn top_level(&self) -> Span {
        Span { id: u64::MAX, code_width: 2, bytes: 4..self.bytes.len() as u32 }
    }

    pub(super) fn locs(&self, span: &Span) -> Range<Loc> {
        Loc(self.base.0 + span.bytes.start)..Loc(self.base.0 + span.bytes.end)
    }

    pub(super) fn open(&self, span: &Span) -> Cursor<'s> {
        Cursor {
            bits: Bits {
                bytes: &self.bytes[..span.bytes.end as usize],
                position: 8 * span.bytes.start as usize,
            },
            base: self.base,
            code_width: span.code_width,
            abbreviations: self.shared.get(&span.id).cloned().unwrap_or_default(),
            inherited: self.shared.get(&span.id).map_or(0, Vec::len),
        }
    }

    /// Calls `visit` on each record of a block, and ignores the blocks within it.
    pub(super) fn for_each(
        &self,
        span: &Span,
        mut visit: impl FnMut(&Record<'s>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let (mut cursor, mut record) = (self.open(span), Record::default());
        while let Some(entry) = cursor.next(&mut record)? {
            if let Entry::Record = entry {
                visit(&record)?;
            }
        }
        Ok(())
    }

    /// Reads a `BLOCKINFO` block, in which each abbreviation is for the block that a record last named.
    pub(super) fn read_block_info(&mut self, span: &Span) -> Result<(), Fault> {
        const SET_BLOCK_ID: u64 = 1;
        let (mut cursor, mut record, mut block) = (self.open(span), Record::default(), u64::MAX);
        loop {
            let entry = cursor.next(&mut record)?;
            let shared = self.shared.entry(block).or_default();
            shared.extend(cursor.abbreviations.drain(cursor.inherited..));
            match (entry, record.code, &record.operands[..]) {
                _ if shared.len() > MOST_ABBREVIATIONS => {
                    return Err(malformed("too many abbreviations", record.loc));
                }
                (None, ..) => return Ok(()),
                (Some(Entry::Record), SET_BLOCK_ID, &[id]) => block = id,
                _ => {}
            }
        }
    }
}

/// With these, no record or block costs much more to read than its size. LLVM stays below half of each.
const MOST_ABBREVIATIONS: usize = 64;
const MOST_ENCODINGS: u64 = 64;

#[derive(Default)]
pub(super) struct Record<'s> {
    pub(super) code: u64,
    pub(super) operands: Vec<u64>,
    pub(super) blob: &'s [u8],
    pub(super) loc: Loc,
    /// In bits, for [`Cursor::record_at`].
    pub(super) position: u32,
    /// A code, and how many operands are wanted of its records. They may come with more.
    pub(super) abridged: Option<(u64, u64)>,
}

pub(super) enum Entry {
    Record,
    Block(Span),
}

/// A position in an open block.
pub(super) struct Cursor<'s> {
    bits: Bits<'s>,
    base: Loc,
    code_width: u8,
    abbreviations: Vec<Abbreviation>,
    /// How many of the abbreviations are the stream's.
    inherited: usize,
}

impl<'s> Cursor<'s> {
    /// The next entry, or `None` at the end of the block. A record is read into `record`.
    pub(super) fn next(&mut self, record: &mut Record<'s>) -> Result<Option<Entry>, Fault> {
        const END_BLOCK: u64 = 0;
        const ENTER_BLOCK: u64 = 1;
        const DEFINE_ABBREVIATION: u64 = 2;
        loop {
            record.loc = Loc(self.base.0 + (self.bits.position / 8).min(self.bits.bytes.len()) as u32);
            record.position = self.bits.position as u32;
            let entry = match self.bits.fixed(self.code_width) {
                END_BLOCK => return Ok(None),
                ENTER_BLOCK => self.skip_block().map(Entry::Block),
                DEFINE_ABBREVIATION if self.define_abbreviation().is_some() => continue,
                DEFINE_ABBREVIATION => None,
                id => self.bits.record(&self.abbreviations, id, record).map(|()| Entry::Record),
            };
            let entry = entry.filter(|_| self.bits.position <= 8 * self.bits.bytes.len());
            return entry
                .map(Some)
                .ok_or_else(|| malformed("a record is cut short or has no valid form", record.loc));
        }
    }

    /// Reads again a record that it has passed.
    pub(super) fn record_at(&self, position: u32) -> Record<'s> {
        let (mut bits, mut record) = (Bits { position: position as usize, ..self.bits }, Record::default());
        let id = bits.fixed(self.code_width);
        bits.record(&self.abbreviations, id, &mut record).expect("it was read before");
        record
    }

    fn skip_block(&mut self) -> Option<Span> {
        let (id, code_width) = (self.bits.variable(8), self.bits.variable(4));
        self.bits.align();
        let length = 4 * self.bits.fixed(32);
        let bytes = self.bits.take_bytes(length).map(|bytes| bytes.start as u32..bytes.end as u32)?;
        (2..=32).contains(&code_width).then_some(Span { id, code_width: code_width as u8, bytes })
    }

    fn define_abbreviation(&mut self) -> Option<()> {
        let bits = &mut self.bits;
        let count = Some(bits.variable(5)).filter(|count| (1..=MOST_ENCODINGS).contains(count))?;
        let encodings = (0..count).map(|_| match bits.fixed(1) {
            1 => Some(Encoding::Literal(bits.variable(8))),
            _ => match bits.fixed(3) {
                kind @ (1 | 2) => match (kind, bits.variable(5)) {
                    (_, 0) => Some(Encoding::Literal(0)),
                    (1, width @ ..=32) => Some(Encoding::Fixed(width as u8)),
                    (2, width @ 2..=32) => Some(Encoding::Variable(width as u8)),
                    _ => None,
                },
                3 => Some(Encoding::Array),
                4 => Some(Encoding::Char6),
                5 => Some(Encoding::Blob),
                _ => None,
            },
        });
        self.abbreviations.push(encodings.collect::<Option<_>>()?);
        Some(())
    }
}

impl<'s> Bits<'s> {
    fn take_bytes(&mut self, length: u64) -> Option<Range<usize>> {
        let start = self.position / 8;
        let end = start.checked_add(length.try_into().ok()?).filter(|&end| end <= self.bytes.len())?;
        self.position = 8 * end;
        self.align();
        Some(start..end)
    }

    fn record(&mut self, abbreviations: &[Abbreviation], id: u64, record: &mut Record<'s>) -> Option<()> {
        const UNABBREVIATED: &[Encoding] = &[Encoding::Variable(6), Encoding::Array, Encoding::Variable(6)];
        let encodings = if id == 3 { UNABBREVIATED } else { abbreviations.get(id as usize - 4)? };
        let (&first, mut rest) = encodings.split_first()?;
        record.code = scalar(self, first)?;
        record.operands.clear();
        record.blob = &[];
        loop {
            match *rest {
                [] => return Some(()),
                [Encoding::Array, element] => {
                    let length = self.variable(6);
                    if length > limits::ELEMENTS.min(self.remaining() as u64) {
                        return None;
                    }
                    let start = record.operands.len();
                    if let Encoding::Variable(6) = element {
                        let abridged = record.abridged.filter(|&(code, _)| code == record.code);
                        let wanted = abridged.map_or(length, |(_, wanted)| wanted.min(length));
                        record.operands.resize(start + wanted as usize, 0);
                        self.six_bit_variables(&mut record.operands[start..]);
                        self.skip_six_bit_variables(length - wanted);
                    } else {
                        record.operands.resize(start + length as usize, 0);
                        for operand in &mut record.operands[start..] {
                            *operand = scalar(self, element)?;
                        }
                    }
                    // Elements that take no bits would make records cheaper to write than to read.
                    return (length <= MOST_ENCODINGS || !matches!(element, Encoding::Literal(_)))
                        .then_some(());
                }
                [Encoding::Blob] => {
                    let length = self.variable(6);
                    self.align();
                    record.blob = &self.bytes[self.take_bytes(length)?];
                    return Some(());
                }
                [encoding, ..] => record.operands.push(scalar(self, encoding)?),
            }
            rest = &rest[1..];
        }
    }
}

#[inline(always)]
fn scalar(bits: &mut Bits, encoding: Encoding) -> Option<u64> {
    const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    match encoding {
        Encoding::Literal(value) => Some(value),
        Encoding::Fixed(width) => Some(bits.fixed(width)),
        Encoding::Variable(width) => Some(bits.variable(width)),
        Encoding::Char6 => Some(CHAR6[bits.fixed(6) as usize].into()),
        Encoding::Array | Encoding::Blob => None,
    }
}

/// Records that are kept to be looked up by number.
#[derive(Default)]
pub(super) struct Table {
    /// Each record's code, and where its operands end.
    rows: Vec<(u32, u32)>,
    operands: Vec<u64>,
}

impl Table {
    pub(super) fn len(&self) -> u64 {
        self.rows.len() as u64
    }

    pub(super) fn push(
        &mut self,
        code: u64,
        operands: impl IntoIterator<Item = u64>,
        loc: Loc,
    ) -> Result<(), Fault> {
        self.operands.extend(operands);
        self.rows.push((code.try_into().unwrap_or(u32::MAX), self.operands.len() as u32));
        if (self.rows.len() + self.operands.len()) as u64 > limits::ELEMENTS {
            return Err(Fault::limit("the size of a table in this bitcode", limits::ELEMENTS, loc));
        }
        Ok(())
    }

    pub(super) fn get(&self, number: u64) -> Option<(u64, &[u64])> {
        let index = usize::try_from(number).ok()?;
        let &(code, end) = self.rows.get(index)?;
        let start = index.checked_sub(1).map_or(0, |previous| self.rows[previous].1);
        Some((code.into(), &self.operands[start as usize..end as usize]))
    }
}

/// Operands that are the bytes of a string.
pub(super) fn text(operands: &[u64]) -> String {
    String::from_utf8_lossy(&operands.iter().map(|&byte| byte as u8).collect::<Vec<_>>()).into_owned()
}

/// A number with its sign in the lowest bit. Minus zero stands for the least number.
pub(super) fn signed(operand: u64) -> i64 {
    match operand {
        1 => i64::MIN,
        _ if operand & 1 == 1 => -((operand >> 1) as i64),
        _ => (operand >> 1) as i64,
    }
}
