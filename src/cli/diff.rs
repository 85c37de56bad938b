//! `lanec diff`: sets two code objects, chips or sets of flags side by side.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Args;

use super::args::{Cli, Command};
use super::inspect::{Input, SubjectArgs, subjects};
use super::report::Failure;
use super::run::ARGUMENT_FORMS;
use super::{compile, files, outputs};
use crate::api::Source;
use crate::inspect::comparison::Comparison;
use crate::inspect::report::{Report, Target};
use crate::inspect::{Inspection, page};

#[derive(Args)]
#[command(args_override_self = true, after_help = ARGUMENT_FORMS)]
pub(super) struct DiffArgs {
    /// Anything that `lanec inspect` takes
    a: PathBuf,
    /// The same, and perhaps the same file
    b: PathBuf,
    /// More flags for A only, such as '-O1 -mcpu=gfx942'
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    a_flags: Option<String>,
    /// More flags for B only
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    b_flags: Option<String>,
    #[command(flatten)]
    subject: SubjectArgs,
}

struct Side {
    label: String,
    args: SubjectArgs,
    input: Input,
    sources: Vec<Source>,
}

impl Side {
    /// Its flags are those of the whole `command_line`, and then its own.
    fn new(command_line: &[OsString], shared: &DiffArgs, index: usize) -> Result<Self, Failure> {
        let (path, flags) = [(&shared.a, &shared.a_flags), (&shared.b, &shared.b_flags)][index];
        let flags = flags.as_deref().unwrap_or_default();
        let refuse = |problem: &str| Failure::Message(format!("in the flags `{flags}`: {problem}"));
        let words = shlex::split(flags).ok_or_else(|| refuse("a quote is not closed"))?;
        let end = command_line.iter().position(|word| word == "--").unwrap_or(command_line.len());
        let (before, after) = command_line.split_at(end);
        let all =
            before.iter().cloned().chain(words.into_iter().map(OsString::from)).chain(after.iter().cloned());
        let args = match Cli::from_llc_spelling(all).map(|cli| cli.command) {
            Ok(Some(Command::Diff(args))) => args.subject,
            Ok(_) => unreachable!("the command is the same"),
            Err(error) => {
                return Err(refuse(
                    error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: "),
                ));
            }
        };
        let chip = match (&shared.subject.common.mcpu[..], &args.common.mcpu[..]) {
            ([_, _, _, ..], _) => {
                return Err(Failure::Message("-mcpu takes one chip, or one for each side".to_owned()));
            }
            ([_, _], [a, b]) => Some([a, b][index]),
            (_, all) => all.last(),
        };
        let input = args.inputs(path, &files::read(path)?, chip)?.swap_remove(0);
        let label = format!("{} {flags}", path.display()).trim_end().to_owned();
        Ok(Self { label, sources: args.read_sources()?, args, input })
    }
}

pub(super) fn diff(args: &DiffArgs, command_line: &[OsString]) -> Result<(), Failure> {
    let sides = [Side::new(command_line, args, 0)?, Side::new(command_line, args, 1)?];
    let read = sides.iter().flat_map(|side| side.args.files().chain(side.args.common.link.iter().cloned()));
    let outputs = compile::outputs_of(read.chain([args.a.clone(), args.b.clone()]), &args.subject.common);
    outputs.claim(Path::new("-"))?;
    let html = args.subject.html.as_deref();
    let page_output = html.map(|path| outputs.claim(path)).transpose()?;

    let inspections: Vec<_> = sides
        .iter()
        .map(|side| side.args.inspect(&side.input, &side.sources, false))
        .collect::<Result<_, _>>()?;
    let (subjects, targets) =
        (subjects(&inspections)?, inspections.iter().map(Inspection::target).collect::<Vec<_>>());
    let [Target::Amdgpu(a), Target::Amdgpu(b)] = &targets[..] else { unreachable!("both are subjects") };
    let comparison = Comparison::new(sides.each_ref().map(|side| &*side.label), [a, b]);
    if let Some(output) = page_output {
        let report = Report::new(&format!("{} and {}", sides[0].label, sides[1].label), targets);
        outputs::write(&[(output, page::write(&report, &subjects, Some(&comparison)))])?;
    }
    if html.is_some_and(files::is_standard_stream) {
        return Ok(());
    }
    outputs::print(comparison.to_text().as_bytes())
}
