//! Prints a program as assembly.

use std::fmt::{self, Display, Formatter, Write};

use super::descriptor::{self, Descriptor};
use super::image::{Padding, SectionKind};
use super::lines::Files;
use super::metadata::Node;
use super::{
    Address, Callee, Contents, Function, Global, Kernel, Label, Linkage, Program, Spelling, Statement,
    metadata,
};

pub(super) struct Assembly<'a> {
    program: &'a Program,
    /// Starts every label, and no symbol.
    label_prefix: String,
    files: Files<'a>,
}

/// For the function of this index.
impl Spelling for (&Assembly<'_>, usize) {
    fn label(&self, Label(number): Label) -> String {
        format!("{}{}_{number}", self.0.label_prefix, self.1)
    }

    fn address(&self, address: Address, variant: &str) -> String {
        self.0.address(address, variant).to_string()
    }
}

impl Display for Assembly<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let program = self.program;
        writeln!(f, "\t.amdgcn_target \"{}\"", program.target_id())?;
        writeln!(f, "\t.amdhsa_code_object_version {}", program.version as u8)?;
        for ([folder, file], number) in self.files.iter().zip(1..) {
            writeln!(f, "\t.file {number} {} {}", string(folder), string(file))?;
        }
        for (index, kernel) in program.kernels.iter().enumerate() {
            self.code(&[&kernel.name], Linkage::EXPORTED, Descriptor::ENTRY_ALIGN, index, f)?;
            program.summary(kernel).iter().try_for_each(|summary| summary.fmt(f))?;
            self.descriptor(kernel, f)?;
        }
        for (callee, index) in program.callees.iter().zip(program.kernels.len()..) {
            let names: Vec<&String> = std::iter::once(&callee.name).chain(callee.alias()).collect();
            self.code(&names, callee.linkage, Callee::ALIGN, index, f)?;
            callee.withheld_name().iter().try_for_each(|name| writeln!(f, "\t.hidden {}", Name(name)))?;
        }
        // Code reaches them without a GOT, so they must be bound within the linked object.
        program.externals.iter().try_for_each(|name| writeln!(f, "\t.protected {}", Name(name)))?;
        if let Some(Padding { align, size, dword }) = Padding::of(program.subtarget) {
            writeln!(
                f,
                "\n\t.text\n\t.p2alignl {}, {dword:#x}\n\t.fill {}, 4, {dword:#x}",
                align.ilog2(),
                size / 4
            )?;
        }
        program.globals.iter().try_for_each(|global| self.global(global, f))?;
        f.write_str("\n\t.amdgpu_metadata\n---")?;
        yaml(&metadata::metadata(program), 0, false, f)?;
        f.write_str("\n...\n\t.end_amdgpu_metadata\n")
    }
}

impl<'a> Assembly<'a> {
    pub(super) fn new(program: &'a Program) -> Self {
        let longest_clash =
            program.names().filter_map(|name| Some(name.strip_prefix(".LBB")?.len() + 1)).max();
        let label_prefix = format!(".LBB{}", "_".repeat(longest_clash.unwrap_or(0)));
        Self { program, label_prefix, files: Files::of(program) }
    }

    pub(super) fn statements(&self, index: usize) -> impl Iterator<Item = Statement<'a>> {
        let Function { code, annotations, .. } = self.program.function(index);
        code.statements(annotations.map_or(&[], |it| &it.comments), (self, index))
    }

    fn code(
        &self,
        names: &[&String],
        linkage: Linkage,
        align: u64,
        index: usize,
        f: &mut Formatter<'_>,
    ) -> fmt::Result {
        f.write_str("\n\t.text\n")?;
        names.iter().try_for_each(|name| define(name, linkage, "function", align, f))?;
        let mut rows = self.program.function(index).code.lines.iter().peekable();
        for statement in self.statements(index) {
            if let Some((_, row)) = rows.next_if(|(offset, _)| *offset <= statement.offset)
                && let Some((file, line, column)) = self.files.locate(row)
            {
                let discriminator = if row.is_atomic { " discriminator 1" } else { "" };
                writeln!(f, "\t.loc {} {line} {column}{discriminator}", file + 1)?;
            }
            statement.fmt(f)?;
        }
        names.iter().try_for_each(|name| writeln!(f, "\t.size {0}, .-{0}", Name(name)))
    }

    fn address(&self, Address { symbol, offset }: Address, variant: &str) -> impl Display {
        fmt::from_fn(move |f| write!(f, "{}{variant}{offset:+}", Name(self.program.name(symbol))))
    }

    /// For a name that needs escapes, which the `.amdhsa_kernel` directive does not understand.
    fn descriptor_as_data(&self, kernel: &Kernel, f: &mut Formatter<'_>) -> fmt::Result {
        let (name, entry) = (kernel.descriptor_name(), Descriptor::ENTRY_FIELD as usize);
        let bytes = Descriptor::new(kernel).to_bytes();
        define(&name, Linkage::EXPORTED, "object", Descriptor::SIZE, f)?;
        data(&bytes.as_flattened()[..entry], f)?;
        writeln!(f, "\t.quad {}@rel64+{entry}", Name(&kernel.name))?;
        data(&bytes.as_flattened()[entry + 8..], f)?;
        writeln!(f, "\t.size {}, {}", Name(&name), Descriptor::SIZE)
    }

    fn descriptor(&self, kernel: &Kernel, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("\t.section .rodata,\"a\",@progbits\n")?;
        if kernel.name.contains(['"', '\\']) {
            return self.descriptor_as_data(kernel, f);
        }
        writeln!(f, "\t.p2align {}\n\t.amdhsa_kernel {}", Descriptor::SIZE.ilog2(), Name(&kernel.name))?;
        for (field, value) in descriptor::settings(kernel) {
            writeln!(f, "\t\t.amdhsa_{} {value}", field.directive)?;
        }
        for (directive, value) in descriptor::register_directives(kernel) {
            writeln!(f, "\t\t.amdhsa_{directive} {value}")?;
        }
        f.write_str("\t.end_amdhsa_kernel\n")
    }

    fn global(&self, global: &Global, f: &mut Formatter<'_>) -> fmt::Result {
        let section = SectionKind::of(global);
        let attributes = match section {
            SectionKind::ReadOnly => "\"a\",@progbits",
            SectionKind::Zeros => "\"aw\",@nobits",
            _ => "\"aw\",@progbits",
        };
        writeln!(f, "\n\t.section {},{attributes}", section.name())?;
        define(&global.name, global.linkage, "object", global.align, f)?;
        match &global.contents {
            Contents::Zeros(size) => writeln!(f, "\t.zero {size}")?,
            Contents::Bytes { bytes, pointers } => {
                let mut printed = 0;
                for &(offset, to) in pointers {
                    data(&bytes[printed..offset as usize], f)?;
                    writeln!(f, "\t.quad {}", self.address(to, ""))?;
                    printed = offset as usize + 8;
                }
                data(&bytes[printed..], f)?;
            }
        }
        writeln!(f, "\t.size {}, {}", Name(&global.name), global.size())
    }
}

fn define(name: &str, linkage: Linkage, kind: &str, align: u64, f: &mut Formatter<'_>) -> fmt::Result {
    let name = Name(name);
    if let Linkage::Hidden { weak } | Linkage::Exported { weak } = linkage {
        let visibility = if matches!(linkage, Linkage::Hidden { .. }) { "hidden" } else { "protected" };
        writeln!(f, "\t.{visibility} {name}\n\t.{} {name}", if weak { "weak" } else { "globl" })?;
    }
    writeln!(f, "\t.type {name},@{kind}\n\t.p2align {}\n{name}:", align.ilog2())
}

fn data(bytes: &[u8], f: &mut Formatter<'_>) -> fmt::Result {
    for line in bytes.chunks(32) {
        write!(f, "\t.byte {}", line[0])?;
        line[1..].iter().try_for_each(|byte| write!(f, ",{byte}"))?;
        f.write_char('\n')?;
    }
    Ok(())
}

fn string(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_char('"')?;
        for byte in text.bytes() {
            match byte {
                b' '..=b'~' if !b"\"\\".contains(&byte) => f.write_char(byte.into()),
                _ => write!(f, "\\{byte:03o}"),
            }?;
        }
        f.write_char('"')
    })
}

/// A symbol's name, quoted unless it is an identifier.
pub(crate) struct Name<'a>(pub(crate) &'a str);

impl Display for Name<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if is_word(self.0) {
            return f.write_str(self.0);
        }
        f.write_char('"')?;
        for c in self.0.chars() {
            match c {
                '"' | '\\' => write!(f, "\\{c}"),
                _ => f.write_char(c),
            }?;
        }
        f.write_char('"')
    }
}

fn is_word(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte))
}

/// Writes what follows the `:` or `-` before a value.
fn yaml(value: &Node, indent: usize, in_list: bool, f: &mut Formatter<'_>) -> fmt::Result {
    match value {
        Node::List(items) if items.is_empty() => f.write_str(" []"),
        Node::List(items) => items.iter().try_for_each(|item| {
            write!(f, "\n{:indent$}-", "")?;
            yaml(item, indent + 2, true, f)
        }),
        Node::Map(entries) => entries.iter().enumerate().try_for_each(|(i, (key, value))| {
            if i == 0 && in_list { f.write_char(' ') } else { write!(f, "\n{:indent$}", "") }?;
            write!(f, "{key}:")?;
            yaml(value, indent + 2, false, f)
        }),
        Node::Text(text) => yaml_string(text, f),
        Node::Flag(flag) => write!(f, " {flag}"),
        Node::Number(number) => write!(f, " {number}"),
    }
}

/// The assembler reads the metadata as statements first, so only harmless characters stand for themselves.
fn yaml_string(text: &str, f: &mut Formatter<'_>) -> fmt::Result {
    const NOT_STRINGS: [&str; 12] =
        ["y", "n", "yes", "no", "on", "off", "true", "false", "null", "nan", "inf", "infinity"];
    if is_word(text) && !NOT_STRINGS.iter().any(|word| word.eq_ignore_ascii_case(text)) {
        return write!(f, " {text}");
    }
    f.write_str(" !str \"")?;
    for c in text.chars() {
        if c.is_ascii_alphanumeric() || " _.*-".contains(c) {
            f.write_char(c)
        } else {
            write!(f, "\\U{:08x}", u32::from(c))
        }?;
    }
    f.write_char('"')
}
