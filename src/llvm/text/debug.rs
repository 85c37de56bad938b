//! The lines of debug information, read only when somebody asks for them.

use rustc_hash::FxHashMap;

use super::Tokens;
use super::lexer::{Kind, decimal};
use super::outline::Outline;
use crate::mir::SourceLines;

/// An instruction is taken to be the line of text that has its `!dbg`.
pub(super) fn source_lines(source: &[u8], tokens: Tokens, outline: &Outline) -> SourceLines {
    // The value of a field of the node that `node` names, such as `!7 = !DIFile(filename: "a.cl")`.
    let field = |node: Tokens, name: &[u8]| {
        let mut tokens = tokens.at(*outline.metadata.get(&node.name_or_number())?);
        tokens.eat_word(b"distinct");
        tokens.advance();
        tokens.eat(b'(').then_some(())?;
        while (tokens.kind, tokens.text) != (Kind::Label, name) {
            tokens.skip().ok().filter(|()| !tokens.is(b')'))?;
        }
        tokens.advance();
        Some(tokens)
    };
    let number = |node, name| field(node, name).and_then(|value| decimal(value.text)).unwrap_or(0);

    let (mut lines, mut files, mut done) = (SourceLines::default(), FxHashMap::default(), 0);
    for start in memchr::memmem::find_iter(source, b"!dbg !") {
        let node = tokens.at(start + "!dbg".len());
        let Some(scope) = field(node, b"scope") else { continue };
        let path = files.entry(scope.text).or_insert_with(|| {
            let file = field(scope, b"file")?;
            let folder = field(file, b"directory").map(|folder| folder.unquoted());
            Some((folder.unwrap_or_default(), field(file, b"filename")?.unquoted()))
        });
        let line_start = memchr::memrchr(b'\n', &source[done..start]).map_or(done, |newline| done + newline);
        done = start;
        if let Some((folder, file)) = path {
            let locs = tokens.loc_of(line_start)..tokens.loc_of(start);
            lines.add(locs, [folder, file], number(node, b"line"), number(node, b"column"));
        }
    }
    lines
}
