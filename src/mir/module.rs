//! A module: function bodies, and the symbols and types that they refer to.

use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::{
    AddrSpace, Aggregate, Align, DataLayout, Fault, FnAttrs, Function, Generic, InstSet, Loc, Platform,
    Settings, Signature, SignatureId, SourceLines, Symbol, Type, Types,
};

/// The bodies stand apart from the context, so that passes edit them in parallel while reading it.
#[derive(Clone, Debug)]
pub(crate) struct Module<I: InstSet = Generic> {
    pub(crate) context: Context,
    /// The defined functions, in the order of the input.
    pub(crate) functions: Vec<Function<I>>,
}

impl Default for Module {
    fn default() -> Self {
        Self { context: Context::default(), functions: Vec::new() }
    }
}

/// Everything in a module but its function bodies.
#[derive(Clone, Debug, Default)]
pub(crate) struct Context {
    pub(crate) triple: Option<String>,
    /// Set before the first aggregate is interned, and never after.
    pub(crate) layout: DataLayout,
    /// The pipeline sets it before the first pass.
    pub(crate) platform: Platform,
    pub(crate) types: Types,
    pub(crate) symbols: PrimaryMap<Symbol, SymbolData>,
    /// The module flags whose value is an integer, such as `amdhsa_code_object_version`.
    pub(crate) flags: Vec<(String, u64)>,
    /// The major and minor number in `!opencl.ocl.version`.
    pub(crate) opencl_version: Option<[u32; 2]>,
    /// `!llvm.printf.fmts`: the formats that clang has taken out of AMDGPU code, for the runtime.
    pub(crate) printf_formats: Vec<String>,
    pub(crate) assemblies: Vec<Assembly>,
    /// Empty unless the output is to show them.
    pub(crate) source_lines: SourceLines,
    signatures: PrimaryMap<SignatureId, Signature>,
    signature_ids: FxHashMap<Signature, SignatureId>,
}

/// A piece of inline assembly, as LLVM IR spells it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Assembly {
    pub(crate) text: String,
    pub(crate) constraints: String,
}

impl Context {
    pub(crate) fn intern_aggregate(&mut self, aggregate: Aggregate) -> Type {
        let id = self.types.intern_aggregate(aggregate);
        self.layout.lay_out(id, &self.types[id]);
        Type::Aggregate(id)
    }

    pub(crate) fn intern_signature(&mut self, signature: Signature) -> SignatureId {
        *self.signature_ids.entry(signature).or_insert_with_key(|key| self.signatures.push(key.clone()))
    }

    /// Grows with each symbol, signature, type and piece of assembly.
    pub(crate) fn entity_count(&self) -> usize {
        self.symbols.len() + self.signatures.len() + self.types.count() + self.assemblies.len()
    }

    pub(crate) fn signatures(&self) -> impl Iterator<Item = &Signature> {
        self.signatures.values()
    }

    pub(crate) fn signature(&self, id: SignatureId) -> &Signature {
        &self.signatures[id]
    }

    /// The declaration of a function that has a body.
    pub(crate) fn decl(&self, function: Symbol) -> &FunctionDecl {
        self.symbols[function].as_function().expect("a body belongs to a function symbol")
    }

    pub(crate) fn is_kernel(&self, symbol: Symbol) -> bool {
        self.symbols[symbol].as_function().is_some_and(|decl| self.signature(decl.signature).conv.is_kernel())
    }

    pub(crate) fn flag(&self, name: &str) -> Option<u64> {
        self.flags.iter().find_map(|(key, value)| (key == name).then_some(*value))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Linkage {
    #[default]
    External,
    Internal,
    Private,
    AvailableExternally,
    LinkOnce,
    LinkOnceOdr,
    Weak,
    WeakOdr,
    Common,
    Appending,
    ExternWeak,
}

impl Linkage {
    /// Whether no other module can name the symbol.
    pub(crate) fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Visibility {
    #[default]
    Default,
    Hidden,
    Protected,
}

#[derive(Clone, Debug)]
pub(crate) struct SymbolData {
    pub(crate) name: String,
    pub(crate) linkage: Linkage,
    pub(crate) visibility: Visibility,
    /// The address space of a pointer to the symbol.
    pub(crate) space: AddrSpace,
    pub(crate) loc: Loc,
    pub(crate) kind: SymbolKind,
}

impl SymbolData {
    /// Whether the name is one of LLVM's own. Such a function is an intrinsic that has no row.
    pub(crate) fn is_reserved(&self) -> bool {
        self.name.starts_with("llvm.")
    }

    pub(crate) fn as_function(&self) -> Option<&FunctionDecl> {
        if let SymbolKind::Function(decl) = &self.kind { Some(decl) } else { None }
    }

    pub(crate) fn as_variable(&self) -> Option<&Variable> {
        if let SymbolKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum SymbolKind {
    Function(FunctionDecl),
    Variable(Variable),
    /// A symbol that nothing refers to any more. Ids are dense, so it keeps its place.
    Removed,
}

#[derive(Clone, Debug)]
pub(crate) struct FunctionDecl {
    pub(crate) signature: SignatureId,
    pub(crate) attrs: FnAttrs,
    pub(crate) settings: Arc<Settings>,
    pub(crate) personality: Option<Symbol>,
    pub(crate) reqd_work_group_size: Option<[u32; 3]>,
    pub(crate) work_group_size_hint: Option<[u32; 3]>,
    pub(crate) reqd_sub_group_size: Option<u32>,
    pub(crate) modes: Vec<ExecutionMode>,
    /// One entry for each parameter of an OpenCL kernel; otherwise empty.
    pub(crate) kernel_args: Vec<KernelArgInfo>,
}

impl FunctionDecl {
    pub(crate) fn new(signature: SignatureId) -> Self {
        Self {
            signature,
            attrs: FnAttrs::empty(),
            settings: Arc::default(),
            personality: None,
            reqd_work_group_size: None,
            work_group_size_hint: None,
            reqd_sub_group_size: None,
            modes: Vec::new(),
            kernel_args: Vec::new(),
        }
    }
}

/// A request to an OpenCL driver about a kernel, as SPIR-V numbers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ExecutionMode {
    pub(crate) number: u32,
    pub(crate) operand: Option<u32>,
}

impl Context {
    /// For a target without an OpenCL driver.
    pub(crate) fn refuse_execution_modes(&self) -> Result<(), Fault> {
        // The flags of each instruction already say whether it may be fused.
        const CONTRACTION_OFF: u32 = 31;
        for data in self.symbols.values() {
            let mut modes = data.as_function().into_iter().flat_map(|decl| &decl.modes);
            if let Some(mode) = modes.find(|mode| mode.number != CONTRACTION_OFF) {
                let construct = format_args!("on this target, SPIR-V's execution mode {}", mode.number);
                return Err(Fault::unsupported(construct, data.loc));
            }
        }
        Ok(())
    }
}

/// What the `!kernel_arg_*` metadata says of one parameter. A missing string is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct KernelArgInfo {
    pub(crate) name: String,
    pub(crate) type_name: String,
    pub(crate) base_type_name: String,
    pub(crate) access: String,
    pub(crate) qualifiers: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub(crate) ty: Type,
    pub(crate) align: Align,
    /// Whether the memory never changes.
    pub(crate) is_constant: bool,
    pub(crate) is_externally_initialized: bool,
    /// None for a declaration.
    pub(crate) initializer: Option<Initializer>,
}

impl Variable {
    /// The addresses in its initializer.
    pub(crate) fn relocations(&self) -> &[Relocation] {
        if let Some(Initializer::Bytes { relocations, .. }) = &self.initializer { relocations } else { &[] }
    }
}

/// A variable's first contents, as memory holds them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Initializer {
    Undef,
    Zero,
    /// All the variable's bytes, with zeros for padding, for undefined parts and under each
    /// relocation. Relocations are sorted by position.
    Bytes {
        bytes: Vec<u8>,
        relocations: Vec<Relocation>,
    },
}

/// A pointer within an initializer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Relocation {
    pub(crate) position: u64,
    /// The address space of the stored pointer, which differs from the symbol's after a cast.
    pub(crate) space: AddrSpace,
    pub(crate) symbol: Symbol,
    pub(crate) offset: i64,
}
