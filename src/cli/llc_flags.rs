//! llc's way of spelling flags, its flags about floats, and its flags that mean nothing here.

use std::ffi::OsString;

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction, Args, Command, ValueEnum};

use crate::job::{Contraction, FloatSettings, Liberty};
use crate::mir::settings::Denormals;
use crate::vocabulary::{Vocabulary, harmless};

/// Accepted, and without effect. A name that ends in `=` takes a value.
pub(crate) static IGNORED_FLAGS: Vocabulary<()> = Vocabulary::new(&[
    harmless(
        "amdgpu-early-inline-all amdgpu-function-calls amdgpu-kernarg-preload-count= amdgpu-load-store-vectorizer \
         amdgpu-scalarize-global-loads amdgpu-sched-strategy= amdgpu-spill-sgpr-to-vgpr disable-promote-alloca-to-lds \
         disable-promote-alloca-to-vector enable-misched enable-post-misched fast-isel global-isel global-isel-abort= \
         inline-threshold= unroll-threshold= vectorize-loops vectorize-slp",
        "Chooses among LLVM's own algorithms.",
    ),
    harmless(
        "amdgpu-internalize-symbols data-sections function-sections",
        "Would only let unused symbols be dropped.",
    ),
    harmless("code-model= relocation-model=", "Code objects are always position-independent."),
    harmless("dwarf-version= frame-pointer= show-mc-encoding", "Concerns debuggers, or comments."),
    harmless(
        "disable-verify enable-no-trapping-fp-math opaque-pointers",
        "Input is always verified, floats never trap, and pointers are always opaque.",
    ),
]);

/// A flag that is true if it stands alone, and also takes `=0` or `=false`.
pub(super) fn switch(arg: Arg) -> Arg {
    let arg = arg.action(ArgAction::Set).value_parser(BoolishValueParser::new()).value_name("BOOL");
    arg.num_args(0..=1).require_equals(true).default_missing_value("true").required(false)
}

pub(super) fn with_ignored(command: Command) -> Command {
    let flag = |name: &'static str| Arg::new(name).long(name).hide(true);
    command.args(
        IGNORED_FLAGS
            .names()
            .map(|(name, _)| name.strip_suffix('=').map_or_else(|| switch(flag(name)), flag)),
    )
}

/// Gives a second dash to each long flag that has only one.
pub(super) fn respell(command: &Command, args: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let flags = command.get_subcommands().chain([command]).flat_map(Command::get_arguments);
    let names =
        flags.flat_map(|flag| flag.get_long().into_iter().chain(flag.get_all_aliases().unwrap_or_default()));
    let names: Vec<&str> = names.chain(["help", "version"]).collect();
    // `-oFILE` is no spelling of llc's, but clap would take a mistyped `-opaque` for it.
    let is_long = |name: &str| {
        names.contains(&name) || name.len() > 2 && name.starts_with(|c: char| c.is_lowercase() && c != 'j')
    };
    let respell = |arg: OsString| {
        let name = arg
            .as_encoded_bytes()
            .strip_prefix(b"-")
            .and_then(|rest| rest.split(|&byte| byte == b'=').next());
        match name.and_then(|name| str::from_utf8(name).ok()) {
            Some(name) if is_long(name) => ["-".as_ref(), arg.as_os_str()].into_iter().collect(),
            _ => arg,
        }
    };
    // What follows a flag that takes anything as its value is that value.
    let takes_anything = |flag: &OsString| {
        let mut flags = command.get_arguments().filter(|arg| arg.is_allow_hyphen_values_set());
        flags.any(|arg| arg.get_long().is_some_and(|long| flag.to_str() == Some(&format!("--{long}"))))
    };
    let (mut spelled, mut args) = (Vec::new(), args.into_iter());
    while let Some(arg) = args.next() {
        let arg = respell(arg);
        let ends_flags = arg == "--" || spelled.len() == 1 && arg == "wrap";
        let verbatim = if ends_flags { usize::MAX } else { takes_anything(&arg).into() };
        spelled.push(arg);
        spelled.extend(args.by_ref().take(verbatim));
    }
    spelled
}

#[derive(Clone, Copy, ValueEnum)]
enum ContractionName {
    /// Fuse wherever possible
    Fast,
    /// Fuse where the input allows it
    On,
    /// Fuse only `llvm.fma`
    Off,
}

#[derive(Clone, Copy, ValueEnum)]
enum DenormalName {
    Ieee,
    PreserveSign,
    PositiveZero,
    Dynamic,
}

#[derive(Args)]
#[command(next_help_heading = "Floats")]
pub(super) struct FloatArgs {
    /// When a product and a sum become one operation
    #[arg(long, value_name = "WHEN", default_value = "on", hide_possible_values = true)]
    fp_contract: ContractionName,
    /// What happens to denormal numbers in functions that do not say
    #[arg(long, value_name = "MODE")]
    denormal_fp_math: Option<DenormalName>,
    /// The same for `float` alone
    #[arg(long, value_name = "MODE")]
    denormal_fp_math_f32: Option<DenormalName>,
    /// Allow reassociation, reciprocals and approximations, and ignore the sign of zero
    #[arg(long)]
    enable_unsafe_fp_math: Option<bool>,
    /// Assume that there are no NaNs
    #[arg(long)]
    enable_no_nans_fp_math: Option<bool>,
    /// Assume that there are no infinities
    #[arg(long)]
    enable_no_infs_fp_math: Option<bool>,
    /// Ignore the sign of zero
    #[arg(long)]
    enable_no_signed_zeros_fp_math: Option<bool>,
    /// Allow approximations of functions
    #[arg(long)]
    enable_approx_func_fp_math: Option<bool>,
    /// Round OpenCL C's division and square root correctly
    #[arg(long)]
    cl_fp32_correctly_rounded_divide_sqrt: bool,
}

/// Makes each optional boolean of `command` and its subcommands a [`switch`].
pub(super) fn with_switches(command: Command) -> Command {
    let is_switch =
        |arg: &Arg| arg.get_long().is_some_and(|name| name.starts_with("enable-") || name == "asm-verbose");
    command.mut_args(|arg| if is_switch(&arg) { switch(arg) } else { arg }).mut_subcommands(with_switches)
}

impl FloatArgs {
    pub(super) fn settings(&self) -> FloatSettings {
        let liberties = [
            (self.enable_unsafe_fp_math, Liberty::UnsafeMath),
            (self.enable_no_nans_fp_math, Liberty::NoNans),
            (self.enable_no_infs_fp_math, Liberty::NoInfinities),
            (self.enable_no_signed_zeros_fp_math, Liberty::NoSignedZeros),
            (self.enable_approx_func_fp_math, Liberty::ApproximateFunctions),
        ];
        let denormals = |name| match name {
            DenormalName::Ieee => Denormals::Keep,
            DenormalName::Dynamic => Denormals::Dynamic,
            DenormalName::PreserveSign | DenormalName::PositiveZero => Denormals::Flush,
        };
        FloatSettings {
            liberties: liberties
                .iter()
                .filter(|(is_on, _)| *is_on == Some(true))
                .map(|(_, liberty)| liberty.flags())
                .collect(),
            contraction: match self.fp_contract {
                ContractionName::Fast => Contraction::Fast,
                ContractionName::On => Contraction::On,
                ContractionName::Off => Contraction::Off,
            },
            denormals: self.denormal_fp_math.map(denormals),
            denormals_f32: self.denormal_fp_math_f32.map(denormals),
            exact_sqrt: self.cl_fp32_correctly_rounded_divide_sqrt,
        }
    }
}
