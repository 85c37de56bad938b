//! LLVM's attributes, and what MIR keeps of them.

use std::sync::Arc;

use crate::mir::{
    Align, CallConv, Fault, FnAttrs, Linkage, Loc, Param, ParamAttrs, Settings, Type, Visibility,
};
use crate::vocabulary::{Verdict, Vocabulary, harmless, honoured, refused};

pub(in crate::llvm) const LINKAGES: &[(&str, Linkage)] = &[
    ("external", Linkage::External),
    ("internal", Linkage::Internal),
    ("private", Linkage::Private),
    ("available_externally", Linkage::AvailableExternally),
    ("linkonce", Linkage::LinkOnce),
    ("linkonce_odr", Linkage::LinkOnceOdr),
    ("weak", Linkage::Weak),
    ("weak_odr", Linkage::WeakOdr),
    ("common", Linkage::Common),
    ("appending", Linkage::Appending),
    ("extern_weak", Linkage::ExternWeak),
];

/// In the order of their numbers in bitcode.
pub(in crate::llvm) const VISIBILITIES: &[(&str, Visibility)] =
    &[("default", Visibility::Default), ("hidden", Visibility::Hidden), ("protected", Visibility::Protected)];

/// Each convention's keyword and number.
pub(in crate::llvm) const CONVENTIONS: &[(&str, u64, CallConv)] = &[
    ("ccc", 0, CallConv::C),
    ("fastcc", 8, CallConv::Fast),
    ("coldcc", 9, CallConv::Cold),
    ("spir_func", 75, CallConv::SpirFunc),
    ("spir_kernel", 76, CallConv::SpirKernel),
    ("amdgpu_kernel", 91, CallConv::AmdgpuKernel),
];

/// Each mode's word in `denormal_fpenv` and in `"denormal-fp-math"`, in the order of their numbers in bitcode.
pub(in crate::llvm) const DENORMAL_MODES: [(&str, &str); 4] = [
    ("ieee", "ieee"),
    ("preservesign", "preserve-sign"),
    ("positivezero", "positive-zero"),
    ("dynamic", "dynamic"),
];

/// What a keyword means on a function and on a parameter.
type Meaning = (FnAttrs, ParamAttrs);

const fn on_function(attrs: FnAttrs) -> Meaning {
    (attrs, ParamAttrs::empty())
}

const fn on_param(attrs: ParamAttrs) -> Meaning {
    (FnAttrs::empty(), attrs)
}

/// The meaning is in the attribute's argument, or in what it does to another.
const INDIRECT: Meaning = on_function(FnAttrs::empty());
const NO_READ: Meaning = (FnAttrs::NO_READ, ParamAttrs::NO_READ);
const NO_WRITE: Meaning = (FnAttrs::NO_WRITE, ParamAttrs::NO_WRITE);

const EFFECTS: &str = "Says which calls and accesses may move or go.";
const COPYING: &str =
    "Governs inlining and copying. `optnone` cancels the `noinline` that clang's `-O0` adds with it.";
const PASSING: &str = "Says how a value is passed.";

/// The attributes of LLVM 15 to 24 that are keywords.
pub(crate) static ATTRIBUTES: Vocabulary<Meaning> = Vocabulary::new(&[
    honoured("zeroext", on_param(ParamAttrs::ZERO_EXT), PASSING),
    honoured("signext", on_param(ParamAttrs::SIGN_EXT), PASSING),
    honoured("inreg", on_param(ParamAttrs::IN_REG), PASSING),
    honoured("byval", on_param(ParamAttrs::BY_VAL), PASSING),
    honoured("byref", on_param(ParamAttrs::BY_REF), PASSING),
    honoured("sret", on_param(ParamAttrs::STRUCT_RET), PASSING),
    honoured("align", INDIRECT, PASSING),
    honoured("alwaysinline", on_function(FnAttrs::ALWAYS_INLINE), COPYING),
    honoured("convergent", on_function(FnAttrs::CONVERGENT), COPYING),
    honoured("noduplicate", on_function(FnAttrs::NO_DUPLICATE), COPYING),
    honoured("noinline", on_function(FnAttrs::NO_INLINE), COPYING),
    honoured("optnone", INDIRECT, COPYING),
    honoured("noalias", on_param(ParamAttrs::NO_ALIAS), EFFECTS),
    honoured("nocapture", on_param(ParamAttrs::NO_CAPTURE), EFFECTS),
    honoured("readnone", (NO_READ.0.union(NO_WRITE.0), NO_READ.1.union(NO_WRITE.1)), EFFECTS),
    honoured("readonly", NO_WRITE, EFFECTS),
    honoured("writeonly", NO_READ, EFFECTS),
    honoured("argmemonly", on_function(FnAttrs::ARG_MEMORY_ONLY), EFFECTS),
    honoured("noreturn", on_function(FnAttrs::NO_RETURN), EFFECTS),
    honoured("nounwind", on_function(FnAttrs::NO_UNWIND), EFFECTS),
    honoured("speculatable", on_function(FnAttrs::SPECULATABLE), EFFECTS),
    honoured("willreturn", on_function(FnAttrs::WILL_RETURN), EFFECTS),
    honoured("memory captures", INDIRECT, EFFECTS),
    honoured("denormal_fpenv", INDIRECT, "Stands for `\"denormal-fp-math\"` and `\"denormal-fp-math-f32\"`."),
    harmless(
        "allocalign allockind allocptr allocsize dead_on_return dead_on_unwind dereferenceable \
         dereferenceable_or_null inaccessiblemem_or_argmemonly inaccessiblememonly initializes mustprogress nocallback \
         nocreateundeforpoison nodivergencesource noext nofpclass nofree nonnull norecurse nosync noundef range \
         returned vscale_range writable",
        "A promise that is not used.",
    ),
    harmless(
        "alignstack cold flatten hot inlinehint jumptable minsize noipa nomerge nooutline optdebug optforfuzzing optsize",
        "Only tunes the code.",
    ),
    harmless(
        "builtin nobuiltin noimplicitfloat null_pointer_is_valid",
        "Concerns what no pass does: replace a library call, add floats, or take an access to show that a pointer is not null.",
    ),
    harmless("elementtype immarg strictfp", "The intrinsic that is called says the same."),
    harmless(
        "disable_sanitizer_instrumentation nosanitize_bounds nosanitize_coverage noprofile skipprofile sanitize_address \
         sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_numerical_stability \
         sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type coro_elide_safe \
         coro_only_destroy_when_complete",
        "Speaks to a pass that the front end runs.",
    ),
    harmless(
        "fn_ret_thunk_extern hybrid_patchable nest nocf_check nonlazybind noredzone safestack shadowcallstack \
         speculative_load_hardening ssp sspreq sspstrong swiftasync swiftself uwtable",
        "Concerns CPUs.",
    ),
    refused("inalloca preallocated swifterror", "Passes a value in a way that no GPU's convention has."),
    refused(
        "naked presplitcoroutine returns_twice",
        "Control enters or leaves in a way that lanec cannot follow.",
    ),
]);

/// The attributes in one place: on a function, a call, a result or a parameter.
#[derive(Clone, Default)]
pub(in crate::llvm) struct Attributes {
    function: FnAttrs,
    param: ParamAttrs,
    is_optnone: bool,
    pub(in crate::llvm) align: Option<Align>,
    pub(in crate::llvm) pointee: Option<Type>,
    pub(in crate::llvm) settings: Option<Arc<Settings>>,
}

impl Attributes {
    /// Adds an attribute, and returns whether `keyword` is one.
    pub(in crate::llvm) fn add(&mut self, keyword: &[u8], loc: Loc) -> Result<bool, Fault> {
        match ATTRIBUTES.exactly(keyword) {
            None => return Ok(false),
            Some(Verdict::Harmless) => {}
            Some(Verdict::Refused) => {
                return Err(Fault::unsupported(
                    format_args!("the attribute `{}`", keyword.escape_ascii()),
                    loc,
                ));
            }
            Some(Verdict::Honoured((function, param))) => {
                self.function |= function;
                self.param |= param;
                self.is_optnone |= keyword == b"optnone";
            }
        }
        Ok(true)
    }

    /// Adds `captures(none)`.
    pub(in crate::llvm) fn add_no_capture(&mut self) {
        self.param |= ParamAttrs::NO_CAPTURE;
    }

    /// Adds `memory(…)`. Each access has 1 for reads and 2 for writes.
    pub(in crate::llvm) fn add_memory(&mut self, to_arguments: u64, to_the_rest: u64) {
        let any = to_arguments | to_the_rest;
        self.function.set(FnAttrs::NO_READ, any & 1 == 0);
        self.function.set(FnAttrs::NO_WRITE, any & 2 == 0);
        self.function.set(FnAttrs::ARG_MEMORY_ONLY, any != 0 && to_the_rest == 0);
    }

    /// Adds `denormal_fpenv(…)`. Each pair numbers the modes of results and of operands.
    pub(in crate::llvm) fn add_denormals(
        &mut self,
        default: [usize; 2],
        for_float: [usize; 2],
        loc: Loc,
    ) -> Result<(), Fault> {
        let quoted =
            |key: &str, modes: [usize; 2]| (key.to_owned(), modes.map(|it| DENORMAL_MODES[it].1).join(","));
        self.add_strings(
            &[quoted("denormal-fp-math", default), quoted("denormal-fp-math-f32", for_float)],
            loc,
        )
    }

    pub(in crate::llvm) fn add_strings(
        &mut self,
        strings: &[(String, String)],
        loc: Loc,
    ) -> Result<(), Fault> {
        if !strings.is_empty() {
            let known = self.settings.as_deref().map_or(&[][..], Settings::written);
            self.settings = Some(Settings::parse([known, strings].concat(), loc)?.into());
        }
        Ok(())
    }

    pub(in crate::llvm) fn merge(&mut self, other: &Self, loc: Loc) -> Result<(), Fault> {
        self.function |= other.function;
        self.param |= other.param;
        self.is_optnone |= other.is_optnone;
        self.align = self.align.or(other.align);
        self.pointee = self.pointee.or(other.pointee);
        match (&self.settings, &other.settings) {
            (Some(_), Some(more)) => self.add_strings(more.written(), loc)?,
            (None, shared) => self.settings = shared.clone(),
            (_, None) => {}
        }
        Ok(())
    }

    /// clang puts `optnone noinline` on all its `-O0` output, where neither is the author's wish.
    pub(in crate::llvm) fn of_function(&self) -> FnAttrs {
        if self.is_optnone { self.function - FnAttrs::NO_INLINE } else { self.function }
    }

    pub(in crate::llvm) fn of_param(&self, ty: Type) -> Param {
        Param { ty, attrs: self.param, align: self.align, pointee: self.pointee }
    }
}
