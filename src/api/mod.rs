//! The library's public face: from bytes to bytes.

#[cfg(feature = "amdgpu")]
mod chips;
#[cfg(feature = "amdgpu")]
mod device_libs;
mod error;
mod libraries;
mod outline;
mod settings;
mod sources;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[cfg(feature = "amdgpu")]
pub use chips::{Chip, offload_bundle};
pub use error::{Error, ErrorKind, Position};
pub(crate) use outline::{Outline, ParameterTypes, outline};

use self::libraries::{Shelf, Shelves};
use self::sources::Sources;
pub use crate::job::{
    Contraction, Denormals, FileType, KernelStats, Liberty, OptLevel, Options, Output, Source, kernel,
};
use crate::llvm;
use crate::mir::{Context, DataLayout, Fault, Module};
use crate::pipeline::target::{self, Architecture};
use crate::pipeline::{self, Halt, Runner, Watcher};

/// Compiles a module.
///
/// Functions are compiled in parallel on the current [rayon](https://docs.rs/rayon) pool. The
/// output does not depend on the number of threads.
///
/// # Errors
///
/// If the module is not legal IR, or holds something that lanec cannot compile for the target.
pub fn compile(source: &Source, options: &Options) -> Result<Output, Error> {
    compile_with(source, options, &Shelves::default())
}

/// Compiles any number of modules with one set of options. Threads can share it.
///
/// It reads device libraries and indexes bitcode libraries once, when a module first needs them.
pub struct Compiler {
    options: Options,
    shelves: Shelves,
}

impl Compiler {
    /// Opens no file yet.
    pub fn new(options: Options) -> Self {
        Self { options, shelves: Shelves::default() }
    }

    /// Its settings.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Gives what [`compile`] gives.
    pub fn compile(&self, source: &Source) -> Result<Output, Error> {
        compile_with(source, &self.options, &self.shelves)
    }
}

impl fmt::Debug for Compiler {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_tuple("Compiler").field(&self.options).finish()
    }
}

fn compile_with(source: &Source, options: &Options, shelves: &Shelves) -> Result<Output, Error> {
    drive(source, options, |run, sources| read_and_compile(run, sources, shelves, options.has_comments()))
}

/// Compiles a module with all that assembly would say about it, and shows `watcher` each stage.
pub(crate) fn compile_watched<'a>(
    source: &'a Source,
    options: &'a Options,
    watcher: Watcher<'a>,
) -> Result<Output, Error> {
    drive(source, options, |run, sources| {
        run.watcher = Some(watcher);
        read_and_compile(run, sources, &Shelves::default(), true)
    })
}

/// The text that the locations of a compilation refer to.
pub(crate) fn lines<'a>(source: &'a Source, options: &'a Options) -> Result<llvm::Lines<'a>, Error> {
    Ok(Sources::new(source, &options.libraries)?.lines())
}

fn read_and_compile<'a>(
    run: &mut Runner<'a>,
    sources: &Sources<'a>,
    shelves: &Shelves,
    annotates: bool,
) -> Result<Output, Halt> {
    let mut module = read(run, sources, shelves, |triple| Architecture::of(triple).map(Some))?;
    let architecture = Architecture::of(module.context.triple.as_deref())?;
    run.annotates = annotates;
    if architecture == Architecture::Amdgcn && (annotates || run.options.line_info) {
        let lines = run.lines.insert(sources.lines());
        if annotates {
            module.functions.iter_mut().for_each(|f| lines.name_blocks(f));
        }
    }
    pipeline::compile(run, module, architecture)
}

/// Runs the named passes on a module, and gives LLVM IR text. The module need not be for a GPU.
pub(crate) fn run_passes(source: &Source, options: &Options, passes: &[String]) -> Result<Output, Error> {
    drive(source, options, |run, sources| {
        let mut module = read(run, sources, &Shelves::default(), |triple| Ok(Architecture::of(triple).ok()))?;
        passes.iter().try_for_each(|name| pipeline::run_named(run, &mut module, name))?;
        run.finish("print", &module, |module| Ok(Output::new(llvm::print(module), "ll")))
    })
}

/// Does `work`, and turns every way in which it can end into a result.
fn drive<'a>(
    source: &'a Source,
    options: &'a Options,
    work: impl FnOnce(&mut Runner<'a>, &Sources<'a>) -> Result<Output, Halt>,
) -> Result<Output, Error> {
    let (sources, mut run) = (Sources::new(source, &options.libraries)?, Runner::new(options));
    let output = match catch_unwind(AssertUnwindSafe(|| work(&mut run, &sources))) {
        Ok(Ok(output)) => output,
        Ok(Err(Halt::Stop(text))) => Output::new(text, "mir"),
        Ok(Err(Halt::Fault(fault))) => return Err(sources.locate(&fault)),
        Ok(Err(Halt::Usage(message))) => return Err(Error::new(ErrorKind::Usage, message).in_file(source)),
        Err(panic) => {
            let message =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            let message = format_args!("internal error: {}", message.unwrap_or("a panic"));
            return Err(Error::new(ErrorKind::Internal, message).in_file(source));
        }
    };
    Ok(Output { times: run.times, ..output })
}

/// Reads the input, with the data layout of the architecture that `choose` finds for its triple.
fn read<'a>(
    run: &mut Runner<'a>,
    sources: &Sources<'a>,
    shelves: &Shelves,
    choose: impl FnOnce(Option<&str>) -> Result<Option<Architecture>, Halt>,
) -> Result<Module, Halt> {
    let options = run.options;
    if let Some(text) = sources.main().as_mir() {
        let mut module = run.load_mir(text)?;
        module.context.triple = target::triple(options, module.context.triple.as_deref()).map(str::to_owned);
        // Sizes and offsets were worked out with it, so it cannot be replaced as that of LLVM IR is.
        if let Ok(architecture) = Architecture::of(module.context.triple.as_deref())
            && !module.functions.is_empty()
            && !DataLayout::parse(architecture.data_layout())
                .is_ok_and(|it| it.has_pointers_of(&module.context.layout))
        {
            let wanted = architecture.data_layout();
            return Err(Halt::Usage(format!("for this target, generic MIR needs the layout \"{wanted}\"")));
        }
        return Ok(module);
    }
    if let Some(kernel) = sources.main().as_kernel() {
        let triple = target::triple(options, None);
        let mut cx = Context::default();
        cx.triple = triple.map(str::to_owned);
        cx.layout = DataLayout::parse(Architecture::of(triple)?.data_layout())
            .expect("a target's layout is well-formed");
        cx.platform = target::platform(&cx);
        let mut module = kernel::module(kernel, cx)?;
        apply_settings(&mut module, options)?;
        return Ok(module);
    }
    let mut unlinked = run.timed("read", || -> Result<_, Halt> {
        let input = sources.open_main()?;
        let triple = target::triple(options, input.triple()).map(str::to_owned);
        let architecture = choose(triple.as_deref())?;
        let has_lines = options.line_info && architecture != Some(Architecture::Amdgcn);
        let lines = has_lines.then(|| input.source_lines());
        let mut unlinked = input.read(architecture.map(Architecture::data_layout))?;
        let cx = &mut unlinked.module().context;
        (cx.triple, cx.source_lines) = (triple, lines.unwrap_or_default());
        Ok(unlinked)
    })?;
    apply_settings(unlinked.module(), options)?;
    run.timed("link", || {
        #[cfg(feature = "amdgpu")]
        let choice = device_libs::choose(&mut unlinked, options)?;
        #[cfg(not(feature = "amdgpu"))]
        let choice = Vec::new();
        let shelf = shelves.get_or_fill(&choice, || -> Result<_, Halt> {
            let libraries = options.libraries.clone();
            #[cfg(feature = "amdgpu")]
            let libraries = match &options.device_libs {
                Some(folder) => [libraries, device_libs::read(folder, &choice)?].concat(),
                None => libraries,
            };
            Ok(Shelf::of(&libraries)?)
        })?;
        let module = unlinked.link(sources.open_libraries(shelf)?)?;
        #[cfg(feature = "amdgpu")]
        let module = device_libs::approximate_native_sines(module);
        Ok(module)
    })
}

/// Writes into the module those options that it has a way of saying itself.
fn apply_settings(module: &mut Module, options: &Options) -> Result<(), Fault> {
    options.float.mark_functions(&mut module.context)?;
    options.float.mark_instructions(module);
    // The first flag of a name counts, so the module's own wins, as in llc.
    let version = options.code_object_version.map(|version| 100 * u64::from(version));
    module.context.flags.extend(version.map(|version| ("amdhsa_code_object_version".to_owned(), version)));
    Ok(())
}
