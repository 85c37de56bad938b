//! Reads the text of inline assembly, once its operands have their registers.
//!
//! What it makes are items like any others, so they get their waits and are kept clear of hazards. Labels are local
//! to one piece of assembly. Nothing may count on an address, since later passes add instructions.

use rustc_hash::FxHashMap;

use super::isa::Opcode::*;
use super::isa::{
    Decoded, Flags, Format, Instruction, Opcode, Scanner, Subtarget, SyntaxError, decode, describe_unknown,
};
use super::object::{Item, Label, shortened};

/// `operands` has the spelling of each by its number. The labels count on from `next_label`.
pub(super) fn assemble(
    text: &str,
    operands: &FxHashMap<u16, String>,
    subtarget: Subtarget,
    next_label: &mut u32,
) -> Result<Vec<Item>, String> {
    let mut assembler = Assembler {
        subtarget,
        next_label,
        items: Vec::new(),
        data: Vec::new(),
        labels: FxHashMap::default(),
        line: 0,
    };
    let clean = without_block_comments(text);
    let lines: Vec<&str> = clean.split('\n').collect();
    let report = |line: usize, SyntaxError { at, message }| {
        let column = lines[line].char_indices().take_while(|&(index, _)| index < at).count() + 1;
        let quote = shortened(lines[line].trim().to_owned());
        format!("in line {}, column {column} of this inline assembly, `{quote}`: {message}", line + 1)
    };
    for (number, line) in lines.iter().enumerate() {
        let code = &line[..[";", "//", "${:comment}"]
            .iter()
            .filter_map(|start| line.find(start))
            .min()
            .unwrap_or(line.len())];
        let (filled, origins) = fill(code, operands).map_err(|error| report(number, error))?;
        assembler.line = number;
        let statement = assembler.statement(Scanner::new(&filled));
        statement.map_err(|error| report(number, SyntaxError { at: origins[error.at], ..error }))?;
    }
    assembler.finish().map_err(|(line, message)| {
        report(line, SyntaxError { at: lines[line].len() - lines[line].trim_start().len(), message })
    })
}

/// Blanks take their place, so that the rest keeps its lines and columns.
fn without_block_comments(mut text: &str) -> String {
    let mut clean = String::new();
    while let Some((before, rest)) = text.split_once("/*")
        && let Some((comment, after)) = rest.split_once("*/")
    {
        clean.push_str(before);
        clean.extend(format!("/*{comment}*/").chars().map(|it| if it == '\n' { it } else { ' ' }));
        text = after;
    }
    clean + text
}

/// `line` with its operands filled in, and where in `line` each byte of that comes from.
fn fill(line: &str, operands: &FxHashMap<u16, String>) -> Result<(String, Vec<usize>), SyntaxError> {
    let (mut filled, mut origins, mut at) = (String::new(), Vec::new(), 0);
    while let Some(distance) = line[at..].find('$') {
        filled.push_str(&line[at..at + distance]);
        origins.extend(at..at + distance);
        at += distance;
        let rest = &line[at + 1..];
        let (name, length) = match rest.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
            Some((name, _)) => (name, name.len() + 2),
            None if rest.starts_with('$') => ("$", 1),
            None => rest
                .split(|it: char| !it.is_ascii_digit())
                .next()
                .map_or(("", 0), |digits| (digits, digits.len())),
        };
        let (number, modifier) = name.split_once(':').unwrap_or((name, ""));
        match (number, modifier, number.parse().ok().and_then(|number| operands.get(&number))) {
            ("$", ..) => filled.push('$'),
            ("", "uid", _) => filled.push('0'),
            ("", "private", _) => filled.push_str(".L"),
            (_, "" | "r" | "c", Some(operand)) => filled.push_str(operand),
            (_, "n", Some(operand)) => filled.extend(["-", operand]),
            _ => {
                return Err(SyntaxError { at, message: format!("it has no operand `${}`", &rest[..length]) });
            }
        }
        origins.resize(filled.len(), at);
        at += 1 + length;
    }
    origins.extend(at..=line.len());
    Ok((filled + &line[at..], origins))
}

struct Assembler<'a> {
    subtarget: Subtarget,
    next_label: &'a mut u32,
    items: Vec<Item>,
    /// What `.long` has given of the next instruction.
    data: Vec<u8>,
    /// Each label, and until it is defined the line that first names it. `1f` and `1b` are names too.
    labels: FxHashMap<String, (Label, Option<usize>)>,
    line: usize,
}

impl Assembler<'_> {
    fn statement(&mut self, mut s: Scanner) -> Result<(), SyntaxError> {
        while let mut after = s
            && let name = after.word()
            && !name.is_empty()
            && after.eat(":")
        {
            self.define(name).map_err(|message| s.error(message))?;
            s = after;
        }
        let (start, word) = (s, s.peek_word().to_ascii_lowercase());
        let branch = Opcode::spelled(&word, self.subtarget.chip)
            .filter(|&it| it == S_BRANCH || it.opposite_branch().is_some());
        match &word[..] {
            _ if s.rest().is_empty() || s.rest().starts_with('#') => return Ok(()),
            ".long" | ".int" | ".4byte" => return self.dwords(s),
            _ if !self.data.is_empty() => return Err(s.error(self.undecoded())),
            // Alignment and these hints only concern speed. lanec writes its own.
            ".align" | ".p2align" | "s_delay_alu" | "s_clause" => return Ok(()),
            _ if word.starts_with('.') => return Err(s.error(format!("lanec does not support `{word}`"))),
            _ => {}
        }
        let Some(opcode) = branch else {
            let inst = Instruction::parse(&mut s, self.subtarget)?;
            return self.push(inst).map_err(|message| start.error(message));
        };
        s.word();
        let (error, name) = (s.error("expected a label"), s.word());
        if name.bytes().all(|it| it.is_ascii_digit()) || !s.rest().is_empty() {
            return Err(error);
        }
        let label = self.label(name);
        self.items.push(Item::Branch(opcode, label));
        Ok(())
    }

    fn push(&mut self, inst: Instruction) -> Result<(), String> {
        let info = inst.opcode.info();
        if info.is(Flags::BRANCH) && inst.opcode != S_ENDPGM {
            let what =
                if info.format == Format::Sopp { "a branch without a label" } else { "a jump out of it" };
            return Err(format!("lanec does not support {what}"));
        }
        self.items
            .extend((!matches!(inst.opcode, S_DELAY_ALU | S_CLAUSE)).then_some(Item::Instruction(inst)));
        Ok(())
    }

    fn dwords(&mut self, mut s: Scanner) -> Result<(), SyntaxError> {
        let (start, subtarget) = (s, self.subtarget);
        let is_taken = |it: &Decoded| it.dual.is_none() && it.instruction.is_legal(subtarget);
        s.word();
        loop {
            self.data.extend((s.expression()? as u32).to_le_bytes());
            match decode(&self.data, self.subtarget).filter(is_taken) {
                Some(decoded) => self
                    .push(decoded.instruction)
                    .map(|()| self.data.clear())
                    .map_err(|it| start.error(it))?,
                None if self.data.len() >= 16 => return Err(start.error(self.undecoded())),
                None => {}
            }
            if s.rest().is_empty() {
                return Ok(());
            }
            s.expect(",")?;
        }
    }

    fn undecoded(&self) -> String {
        format!("lanec cannot decode {}", describe_unknown(&self.data, self.subtarget.chip))
    }

    fn label(&mut self, name: &str) -> Label {
        let fresh = || {
            *self.next_label += 1;
            (Label(*self.next_label - 1), Some(self.line))
        };
        self.labels.entry(name.to_owned()).or_insert_with(fresh).0
    }

    fn define(&mut self, name: &str) -> Result<(), String> {
        let is_number = name.bytes().all(|it| it.is_ascii_digit());
        let [ahead, behind] =
            ["f", "b"].map(|way| if is_number { format!("{name}{way}") } else { name.to_owned() });
        let label = self.label(&ahead);
        let is_awaited = |entry: Option<(Label, Option<usize>)>| entry.is_some_and(|it| it.1.is_some());
        if !is_awaited(self.labels.remove(&ahead)) {
            return Err(format!("`{name}` is defined twice"));
        }
        if is_awaited(self.labels.insert(behind, (label, None))) {
            return Err(format!("`{name}b` is used before this"));
        }
        self.items.push(Item::Label(label));
        Ok(())
    }

    /// Or a line, and what is wrong with it.
    fn finish(self) -> Result<Vec<Item>, (usize, String)> {
        match self.labels.iter().filter_map(|(name, &(_, line))| Some((line?, name))).min() {
            Some((line, name)) => Err((line, format!("this piece of assembly has no label `{name}`"))),
            None if !self.data.is_empty() => Err((self.line, self.undecoded())),
            None => Ok(self.items),
        }
    }
}
