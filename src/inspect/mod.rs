//! Reports for people: what a module's kernels take of a chip, and why.
//!
//! Every figure is read off a code object. IR is first compiled to one, with a watcher that sees the code between
//! the passes and so can explain more than the bytes do.
//!
//! | Part | Job |
//! |---|---|
//! | [`compiled`], [`foreign`] | Comment on lanec's own code, and on anyone's. |
//! | [`divergence`], [`pressure`] | Explain branches and registers. |
//! | [`function`], [`kernels`], [`spirv`], [`names`] | Find the figures. |
//! | [`report`], [`comparison`] | The facts, as `--json` writes them, and two such side by side. |
//! | [`text`], [`page`] | Show them in a terminal, and in a browser. |

pub(crate) mod comparison;
mod compiled;
mod divergence;
mod foreign;
mod function;
mod kernels;
pub(crate) mod names;
pub(crate) mod page;
mod pressure;
pub(crate) mod report;
mod spirv;
pub(crate) mod text;

use std::fmt::Display;

use rayon::prelude::*;

use self::function::{Function, Notes};
use self::kernels::Entry;
use self::report::{Chip, SpirvModule, Target};
use crate::amdgpu::disassembly::{Calls, CodeObject, Flow, LineTable, Listing};
use crate::amdgpu::isa::Subtarget;
use crate::api::{self, Error, ErrorKind, FileType, Options, Source};
use crate::job::PassTime;
use crate::llvm::Lines;
use crate::run::profile::Profile;

/// How much to find out. Each level includes the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Depth {
    Figures,
    Explanations,
    Page,
}

#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    /// The one kernel to report on.
    pub(crate) only: Option<&'a str>,
    pub(crate) depth: Depth,
    pub(crate) has_launch: bool,
    /// What a launch adds to each work-group's LDS.
    pub(crate) dynamic_lds: u32,
    /// The texts of files that a code object's line table names.
    pub(crate) sources: &'a [Source],
}

pub(crate) enum Inspection<'a> {
    Amdgpu(Box<Subject<'a>>),
    Spirv(SpirvModule),
}

/// The chosen kernels of a code object, and the functions that they call.
pub(crate) struct Subject<'a> {
    pub(crate) code_object: Vec<u8>,
    /// That of a launch of its only kernel.
    pub(crate) profile: Option<Profile>,
    subtarget: Subtarget,
    lines: Lines<'a>,
    /// First one for each of `kernels`, and then the callees.
    functions: Vec<Function>,
    kernels: Vec<Entry>,
}

pub(crate) fn is_code_object(bytes: &[u8]) -> bool {
    bytes.starts_with(&object::elf::ELFMAG)
}

/// `source` is IR or a code object. Also gives the times of the passes.
pub(crate) fn inspect<'a>(
    source: &'a Source,
    options: &'a Options,
    request: Request<'a>,
) -> Result<(Inspection<'a>, Vec<PassTime>), Error> {
    let refuse = |message: &dyn Display| Error::new(ErrorKind::Usage, message).in_file(source);
    let unreadable = |problem: String| refuse(&problem);
    if is_code_object(source.bytes()) {
        let subject = Subject::new(source.bytes().to_vec(), None, request).map_err(unreadable)?;
        return Ok((Inspection::Amdgpu(subject.into()), Vec::new()));
    }
    if source.as_mir().is_some() {
        return Err(refuse(&"MIR text may lack the stages that a report is made from; inspect the LLVM IR"));
    }
    let lines = api::lines(source, options)?;
    let mut watcher = compiled::Watcher::new(request, &lines);
    let options = &options.clone().file_type(FileType::Object).line_info(request.has_launch);
    let output = api::compile_watched(source, options, &mut |pass, stage| watcher.see(pass, stage))?;
    let inspection = match watcher.notes {
        Some(notes) => {
            let subject = Subject::new(output.bytes, Some((notes, lines)), request).map_err(unreadable)?;
            Inspection::Amdgpu(subject.into())
        }
        None if request.depth > Depth::Figures || request.has_launch => {
            return Err(refuse(&"SPIR-V leaves lanes and registers to the driver; name a chip with -mcpu"));
        }
        None => {
            let names: Vec<&str> = output.kernels().iter().map(|kernel| kernel.name.as_str()).collect();
            names::check_choice(request.only, &names).map_err(unreadable)?;
            let module = spirv::describe(output.bytes(), request.only);
            Inspection::Spirv(module.map_err(|error| Error::new(ErrorKind::Internal, error))?)
        }
    };
    Ok((inspection, output.times))
}

impl<'a> Subject<'a> {
    /// If lanec has just compiled it, `own` has notes for each function, and the lines that they refer to.
    fn new(
        code_object: Vec<u8>,
        own: Option<(Vec<Notes>, Lines<'a>)>,
        request: Request<'a>,
    ) -> Result<Self, String> {
        let unreadable = |problem: &dyn Display| format!("cannot read the code object: {problem}");
        let object = CodeObject::read(&code_object).map_err(|error| unreadable(&error))?;
        let (routines, references) =
            (object.routines().map_err(|error| unreadable(&error))?, object.references());
        let mut kernels =
            kernels::read(&object, &routines, request.dynamic_lds).map_err(|error| unreadable(&error))?;
        let names: Vec<&str> = kernels.iter().map(|kernel| routines[kernel.routine].name.as_str()).collect();
        names::check_choice(request.only, &names)?;
        kernels.retain(|kernel| names::is_chosen(request.only, &routines[kernel.routine].name));

        let listings: Vec<Listing> =
            routines.par_iter().map(|it| Listing::new(it.bytes, it.subtarget)).collect();
        let calls: Vec<Calls> = listings
            .iter()
            .zip(&routines)
            .map(|(listing, own)| Calls::of(listing, own, &routines, &references))
            .collect();
        let order = kernels::add_callees(&mut kernels, &routines, &calls);

        let table = if own.is_some() { LineTable::default() } else { LineTable::of(&object) };
        let (notes, lines) = own.unwrap_or_else(|| (Vec::new(), foreign::lines(&table, request.sources)));
        let mut notes = notes.into_iter();
        let mut parts: Vec<_> = listings.into_iter().map(|listing| Some((listing, notes.next()))).collect();
        let chosen: Vec<_> = order.iter().filter_map(|&index| Some((index, parts[index].take()?))).collect();
        let analyse = |(index, (listing, notes)): (usize, (Listing, Option<Notes>))| {
            let (routine, flow) = (&routines[index], Flow::of(&listing));
            let notes = notes.unwrap_or_else(|| {
                let code = foreign::Code { routine, listing: &listing, flow: &flow, calls: &calls[index] };
                code.notes(index, &table, &lines, request.depth)
            });
            Function::new(routine, listing, flow, notes)
        };
        let functions = chosen.into_par_iter().map(analyse).collect();
        let subtarget = object.subtarget;
        Ok(Self { code_object, profile: None, subtarget, lines, functions, kernels })
    }

    /// The name of the kernel, if there is just one.
    pub(crate) fn only_kernel(&self) -> Option<&str> {
        (self.kernels.len() == 1).then(|| self.functions[0].name.as_str())
    }

    fn chip(&self) -> Chip {
        let describe = |f: &Function| f.report(&self.lines, self.profile.as_ref());
        let mut own: Vec<_> = self.functions.iter().map(describe).collect();
        names::tell_apart(own.iter_mut().map(|function| &mut function.title));
        let functions = own.split_off(self.kernels.len());
        let kernels =
            self.kernels.iter().zip(own).map(|(entry, own)| entry.report(own, &functions)).collect();
        let wave =
            self.functions.first().map_or(self.subtarget.chip.usual_wave(), |f| f.listing.subtarget.wave);
        Chip { cpu: self.subtarget.target_id().to_string(), wave_size: wave.lanes(), kernels, functions }
    }
}

impl Inspection<'_> {
    pub(crate) fn target(&self) -> Target {
        match self {
            Self::Amdgpu(subject) => Target::Amdgpu(subject.chip()),
            Self::Spirv(module) => Target::Spirv(module.clone()),
        }
    }
}
