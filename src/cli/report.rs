//! All that goes to standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::api::Error;
use crate::job::PassTime;

/// Why the command exits with status 1.
pub(super) enum Failure {
    Compile(Error),
    Message(String),
    /// There is nothing more to say, or nobody to say it to.
    Silent,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Compile(error)
    }
}

impl Failure {
    pub(super) fn report(self) {
        let has_colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        let renderer = if has_colour { Renderer::styled() } else { Renderer::plain() };
        match &self {
            Self::Compile(first) => [first]
                .into_iter()
                .chain(first.others())
                .for_each(|error| note(renderer.render(&[describe(error)]))),
            Self::Message(message) => {
                note(renderer.render(&[Group::with_title(Level::ERROR.primary_title(message))]))
            }
            Self::Silent => {}
        }
    }
}

fn describe(error: &Error) -> Group<'_> {
    let title = Level::ERROR.primary_title(error.message());
    let function = error.function().map(|name| format!("in function `{name}`"));
    let report = match (error.file(), error.position()) {
        (Some(file), Some(position)) => {
            let line = position.source_line.as_str();
            let start =
                line.char_indices().nth(position.column as usize - 1).map_or(line.len(), |(index, _)| index);
            let end = line[start..].find([' ', ',', '(', ')']).map_or(line.len(), |length| start + length);
            let mark = AnnotationKind::Primary.span(start..end).label(function);
            title
                .element(Snippet::source(line).path(file).line_start(position.line as usize).annotation(mark))
        }
        (file, _) => Group::with_title(title)
            .elements(file.map(Origin::path))
            .elements(function.map(|function| Level::NOTE.message(function))),
    };
    report.elements(error.origin().map(|origin| Level::NOTE.message(format!("from {origin}"))))
}

/// Writes a line. If standard error is closed, it is lost.
pub(super) fn note(line: impl Display) {
    _ = writeln!(io::stderr().lock(), "{line}");
}

pub(super) fn times(passes: &[PassTime]) {
    let total: Duration = passes.iter().map(|pass| pass.time).sum();
    let row = |name: &str, time: Duration| {
        format!("{:9.3} ms {:5.1}%  {name}", time.as_secs_f64() * 1e3, 100.0 * time.div_duration_f64(total))
    };
    let rows: Vec<String> = passes.iter().map(|pass| row(&pass.name, pass.time)).collect();
    note(format_args!("{}\n{}", rows.join("\n"), row("total", total)));
}
