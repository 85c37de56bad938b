//! LLVM's attributes, and what MIR keeps of them.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use crate::mir::{Align, CallConv, FnAttrs, Linkage, Param, ParamAttrs, Type, Visibility};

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

const NO_ACCESS: FnAttrs = FnAttrs::NO_READ.union(FnAttrs::NO_WRITE);

/// The attributes that MIR keeps of a function. Those about memory are the ones before LLVM 16.
pub(in crate::llvm) const FUNCTION_ATTRS: &[(&str, FnAttrs)] = &[
    ("readnone", NO_ACCESS),
    ("readonly", FnAttrs::NO_WRITE),
    ("writeonly", FnAttrs::NO_READ),
    ("argmemonly", FnAttrs::ARG_MEMORY_ONLY),
    ("alwaysinline", FnAttrs::ALWAYS_INLINE),
    ("convergent", FnAttrs::CONVERGENT),
    ("noduplicate", FnAttrs::NO_DUPLICATE),
    ("noinline", FnAttrs::NO_INLINE),
    ("noreturn", FnAttrs::NO_RETURN),
    ("nounwind", FnAttrs::NO_UNWIND),
    ("speculatable", FnAttrs::SPECULATABLE),
    ("willreturn", FnAttrs::WILL_RETURN),
];

pub(in crate::llvm) const PARAM_ATTRS: &[(&str, ParamAttrs)] = &[
    ("zeroext", ParamAttrs::ZERO_EXT),
    ("signext", ParamAttrs::SIGN_EXT),
    ("inreg", ParamAttrs::IN_REG),
    ("noalias", ParamAttrs::NO_ALIAS),
    ("nocapture", ParamAttrs::NO_CAPTURE),
    ("readnone", ParamAttrs::NO_READ.union(ParamAttrs::NO_WRITE)),
    ("readonly", ParamAttrs::NO_WRITE),
    ("writeonly", ParamAttrs::NO_READ),
    ("byval", ParamAttrs::BY_VAL),
    ("byref", ParamAttrs::BY_REF),
    ("sret", ParamAttrs::STRUCT_RET),
];

/// The other attributes of LLVM 15 to 22.
const OTHERS: &str = "align alignstack allocalign allockind allocptr allocsize builtin captures cold \
    coro_elide_safe coro_only_destroy_when_complete dead_on_return dead_on_unwind dereferenceable \
    dereferenceable_or_null disable_sanitizer_instrumentation elementtype fn_ret_thunk_extern hot \
    hybrid_patchable immarg inaccessiblemem_or_argmemonly inaccessiblememonly inalloca initializes inlinehint \
    jumptable memory minsize mustprogress naked nest nobuiltin nocallback nocf_check nocreateundeforpoison \
    nodivergencesource noext nofpclass nofree noimplicitfloat nomerge nonlazybind nonnull nooutline noprofile \
    norecurse noredzone nosanitize_bounds nosanitize_coverage nosync noundef null_pointer_is_valid optdebug \
    optforfuzzing optnone optsize preallocated presplitcoroutine range returned returns_twice safestack \
    sanitize_address sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag \
    sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type \
    shadowcallstack skipprofile speculative_load_hardening ssp sspreq sspstrong strictfp swiftasync swifterror \
    swiftself uwtable vscale_range writable";

/// What a keyword means on a function and on a parameter.
type Meaning = (FnAttrs, ParamAttrs);

static KEYWORDS: LazyLock<FxHashMap<&[u8], Meaning>> = LazyLock::new(|| {
    let mut keywords: FxHashMap<&[u8], Meaning> =
        OTHERS.split(' ').map(|keyword| (keyword.as_bytes(), Meaning::default())).collect();
    for &(keyword, attrs) in FUNCTION_ATTRS {
        keywords.entry(keyword.as_bytes()).or_default().0 = attrs;
    }
    for &(keyword, attrs) in PARAM_ATTRS {
        keywords.entry(keyword.as_bytes()).or_default().1 = attrs;
    }
    keywords
});

/// The attributes in one place: on a function, a call, a result or a parameter.
#[derive(Clone, Default)]
pub(in crate::llvm) struct Attributes {
    function: FnAttrs,
    param: ParamAttrs,
    is_optnone: bool,
    pub(in crate::llvm) align: Option<Align>,
    pub(in crate::llvm) pointee: Option<Type>,
    pub(in crate::llvm) strings: Option<Arc<[(String, String)]>>,
}

impl Attributes {
    /// Adds an attribute, and returns whether `keyword` is one.
    pub(in crate::llvm) fn add(&mut self, keyword: &[u8]) -> bool {
        let Some(&(function, param)) = KEYWORDS.get(keyword) else { return false };
        self.function |= function;
        self.param |= param;
        self.is_optnone |= keyword == b"optnone";
        true
    }

    /// Adds `memory(…)`. Each access has 1 for reads and 2 for writes.
    pub(in crate::llvm) fn add_memory(&mut self, to_arguments: u64, to_the_rest: u64) {
        let any = to_arguments | to_the_rest;
        self.function.set(FnAttrs::NO_READ, any & 1 == 0);
        self.function.set(FnAttrs::NO_WRITE, any & 2 == 0);
        self.function.set(FnAttrs::ARG_MEMORY_ONLY, any != 0 && to_the_rest == 0);
    }

    pub(in crate::llvm) fn add_strings(&mut self, strings: Arc<[(String, String)]>) {
        self.strings = Some(match &self.strings {
            Some(known) => known.iter().chain(&*strings).cloned().collect(),
            None => strings,
        });
    }

    pub(in crate::llvm) fn merge(&mut self, other: &Self) {
        self.function |= other.function;
        self.param |= other.param;
        self.is_optnone |= other.is_optnone;
        self.align = self.align.or(other.align);
        self.pointee = self.pointee.or(other.pointee);
        if let Some(strings) = &other.strings {
            self.add_strings(strings.clone());
        }
    }

    /// clang puts `optnone noinline` on all its `-O0` output, where neither is the author's wish.
    pub(in crate::llvm) fn of_function(&self) -> FnAttrs {
        if self.is_optnone { self.function - FnAttrs::NO_INLINE } else { self.function }
    }

    pub(in crate::llvm) fn of_param(&self, ty: Type) -> Param {
        Param { ty, attrs: self.param, align: self.align, pointee: self.pointee }
    }
}
