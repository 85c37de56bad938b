//! Code as lines of assembly. The instructions are decoded from its bytes, so the two cannot differ.

use std::borrow::Cow;
use std::fmt::{self, Display, Formatter};

use super::annotations::{bars, one_line};
use super::{Address, Code, Comment, Label, Mark};
use crate::amdgpu::isa::decode;

pub(crate) const COMMENT_COLUMN: usize = 44;

/// One instruction, with what stands before and beside it.
pub(crate) struct Statement<'a> {
    pub(crate) offset: usize,
    pub(crate) labels: Vec<String>,
    /// Empty after the last instruction, where labels may stand.
    pub(crate) text: String,
    /// The directive for its bytes, if an assembler would not make those of the text.
    verbatim: Option<String>,
    /// How many divergent `if`s and loops are around it.
    pub(crate) depth: u32,
    /// An item of several instructions has its comment at the first.
    pub(crate) comment: Option<Cow<'a, Comment>>,
}

impl Statement<'_> {
    pub(crate) fn into_owned(self) -> Statement<'static> {
        let Self { offset, labels, text, verbatim, depth, comment } = self;
        let comment = comment.map(|it| Cow::Owned(it.into_owned()));
        Statement { offset, labels, text, verbatim, depth, comment }
    }

    /// With `figures` at the start of the comment.
    pub(crate) fn write(&self, figures: &str, out: &mut impl fmt::Write) -> fmt::Result {
        let comment = self.comment.as_deref();
        self.labels.iter().try_for_each(|label| writeln!(out, "{label}:"))?;
        if let Some(heading) = comment.and_then(|comment| comment.heading.as_ref()) {
            writeln!(out, "; {heading}")?;
        }
        let remark = comment.and_then(|comment| comment.remark.as_ref()).map_or("", |remark| &remark.1);
        let text = match &self.verbatim {
            Some(dwords) => Cow::Owned(format!("/* {} */ {dwords}", self.text)),
            None => Cow::Borrowed(&self.text),
        };
        match format!("{figures}{}{}", bars(self.depth), one_line(remark)).trim_end() {
            "" => writeln!(out, "\t{text}"),
            comment => writeln!(out, "\t{text:COMMENT_COLUMN$} ; {comment}"),
        }
    }
}

impl Display for Statement<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write("", f)
    }
}

/// How assembly spells what code refers to.
pub(crate) trait Spelling {
    fn label(&self, label: Label) -> String;

    /// `variant` follows the symbol, as `@rel32@lo` does.
    fn address(&self, address: Address, variant: &str) -> String;
}

impl Code {
    pub(crate) fn statements<'a>(
        &self,
        comments: &'a [Comment],
        spelling: impl Spelling,
    ) -> impl Iterator<Item = Statement<'a>> {
        let (mut marks, mut comments) = (self.marks.iter().peekable(), comments.iter().peekable());
        let (mut next, mut depth) = (0, 0);
        std::iter::from_fn(move || {
            let (offset, mut labels, mut mark) = (next, Vec::new(), None);
            while let Some(&(_, found)) = marks.next_if(|mark| mark.0 == offset) {
                match found {
                    Mark::Label(label) => labels.push(spelling.label(label)),
                    _ => mark = Some(found),
                }
            }
            if offset == self.bytes.len() {
                let last = Statement {
                    offset,
                    labels,
                    text: String::new(),
                    verbatim: None,
                    depth: 0,
                    comment: None,
                };
                return Some(last).filter(|last| !last.labels.is_empty());
            }
            let (text, size, is_exact) = self.text_at(offset, mark, &spelling);
            let verbatim = (!is_exact).then(|| as_dwords(&self.bytes[offset..offset + size]));
            let comment = std::iter::from_fn(|| comments.next_if(|comment| comment.offset <= offset)).last();
            depth = comment.map_or(depth, |comment| comment.depth);
            next += size;
            Some(Statement { offset, labels, text, verbatim, depth, comment: comment.map(Cow::Borrowed) })
        })
    }

    /// The text, how many bytes it stands for, and whether it assembles to them.
    fn text_at(&self, offset: usize, mark: Option<Mark>, spelling: &impl Spelling) -> (String, usize, bool) {
        let (subtarget, bytes) = (self.subtarget, &self.bytes[offset..]);
        let Some(decoded) = decode(bytes, subtarget) else { return (as_dwords(&bytes[..4]), 4, true) };
        let instruction = decoded.instruction;
        let (name, reg) = (instruction.opcode.mnemonic(subtarget.chip), instruction.defs[0]);
        let has_no_syntax = instruction.needs_named_halves(subtarget.chip) && !subtarget.names_halves;
        let text = match mark {
            Some(Mark::Branch(to)) => format!("{name} {}", spelling.label(to)),
            Some(Mark::JumpDistance(to, since)) => {
                format!("{name} {reg}, {reg}, ({}-.+{since})&0xffffffff", spelling.label(to))
            }
            Some(Mark::Low(to)) => format!("{name} {reg}, {reg}, {}", spelling.address(to, "@rel32@lo")),
            Some(Mark::High(to)) => format!("{name} {reg}, {reg}, {}", spelling.address(to, "@rel32@hi")),
            Some(Mark::Label(_) | Mark::Verbatim) | None => decoded.assembly(subtarget),
        };
        (text, decoded.size, !has_no_syntax && !matches!(mark, Some(Mark::Verbatim)))
    }
}

fn as_dwords(bytes: &[u8]) -> String {
    let dwords: Vec<String> =
        bytes.as_chunks().0.iter().map(|&dword| format!("{:#010x}", u32::from_le_bytes(dword))).collect();
    format!(".long {}", dwords.join(", "))
}
