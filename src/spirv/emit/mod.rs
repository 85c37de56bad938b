//! Writes a legal module as SPIR-V.
//!
//! Needs functions that hold only what [`Target::select`] takes, native calls and `G_SWITCH`. The
//! module declares exactly the capabilities, extensions, types and variables that it uses.

mod arithmetic;
mod assembler;
mod body;
mod calls;
mod descriptors;
mod entry_points;
mod memory;
mod pointers;
mod text;
mod types;
mod variables;

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use rspirv::dr::Operand::{self, IdRef, LiteralBit32};
use rspirv::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, FunctionControl, FunctionParameterAttribute,
    LinkageType, MemoryModel, Op, SourceLanguage,
};
use rustc_hash::FxHashMap;

pub(crate) use self::text::instructions;

use self::assembler::{Assembler, Id, Ids, Section, ids};
use super::native::Native;
use super::target::Target;
use super::vulkan::reflection::{Need, Reflection};
use crate::mir::{
    Align, Context, Fault, FnAttrs, FunctionDecl, Linkage, Module, Param, ParamAttrs, Symbol, Type,
};

/// A finished module.
pub(crate) struct Binary {
    words: Vec<u32>,
    is_vulkan: bool,
}

impl Binary {
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        self.words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened()
    }
}

/// For Vulkan, completes `reflection` with what the module asks of a device, and embeds it.
pub(crate) fn run(
    module: &Module,
    target: &Target,
    reflection: Option<&mut Reflection>,
) -> Result<Binary, Fault> {
    let mut emitter = Emitter::new(module, target);
    emitter.write_preamble();
    let common = emitter.take_device_needs();
    for f in &module.functions {
        emitter.functions[f.symbol] = Some(emitter.asm.id());
    }
    for f in &module.functions {
        body::write(&mut emitter, f);
        emitter.asm.check()?;
        emitter.needs[f.symbol].device = emitter.take_device_needs();
    }
    let kernels: Vec<Symbol> = module
        .functions
        .iter()
        .map(|f| f.symbol)
        .filter(|&symbol| module.context.is_kernel(symbol))
        .collect();
    if !target.is_vulkan() {
        emitter.export_variables();
    }
    let needs = kernels.iter().map(|&kernel| &emitter.write_entry_point(kernel) | &common).collect();
    if kernels.is_empty() {
        emitter.asm.require(Capability::Linkage);
    }
    if let Some(reflection) = reflection {
        emitter.embed(reflection, needs);
    }
    Ok(Binary { words: emitter.asm.finish(target)?, is_vulkan: target.is_vulkan() })
}

/// A pointer, with the type that it is declared to point to.
#[derive(Clone, Copy, Default)]
struct Pointer {
    id: Id,
    pointee: Id,
}

/// What a function's own code needs of the entry points that reach it.
#[derive(Clone, Default)]
struct Needs {
    /// The functions and variables that it names.
    symbols: BTreeSet<Symbol>,
    /// The variables that it uses and that have no symbol.
    interface: BTreeSet<Id>,
    device: BTreeSet<Need>,
    /// Whether some float operation must not be fused with another.
    exact_floats: bool,
    /// Whether a sub-group works together inside a branch or a loop. Outside, all of the work-group is there.
    reconvergence: bool,
}

struct Emitter<'m> {
    cx: &'m Context,
    target: &'m Target,
    asm: Assembler,
    natives: SecondaryMap<Symbol, Option<Native>>,
    extended_set: Option<Id>,
    types: FxHashMap<Type, Id>,
    functions: SecondaryMap<Symbol, Option<Id>>,
    variables: SecondaryMap<Symbol, Option<Pointer>>,
    built_ins: FxHashMap<(BuiltIn, Type), Id>,
    spec_constants: FxHashMap<(u32, Type), Id>,
    files: FxHashMap<&'m str, Id>,
    needs: SecondaryMap<Symbol, Needs>,
    /// The variable of each Vulkan image, by its type.
    images: FxHashMap<Type, Id>,
    /// What a Vulkan device must have besides the capabilities, for what was written last.
    device_needs: BTreeSet<Need>,
    /// In the portable flavour, whether the host chooses the size of every kernel's work-groups.
    has_workgroup_size: bool,
}

impl<'m> Emitter<'m> {
    fn new(module: &'m Module, target: &'m Target) -> Self {
        Self {
            cx: &module.context,
            target,
            asm: Assembler::new(),
            natives: Native::by_symbol(module),
            extended_set: None,
            types: FxHashMap::default(),
            functions: SecondaryMap::new(),
            variables: SecondaryMap::new(),
            built_ins: FxHashMap::default(),
            spec_constants: FxHashMap::default(),
            files: FxHashMap::default(),
            needs: SecondaryMap::new(),
            images: FxHashMap::default(),
            device_needs: BTreeSet::new(),
            has_workgroup_size: false,
        }
    }

    /// What a Vulkan device needs for all that was written since the last call.
    fn take_device_needs(&mut self) -> BTreeSet<Need> {
        let mut needs = std::mem::take(&mut self.device_needs);
        if self.target.is_vulkan() {
            needs.extend(self.asm.take_recent_capabilities().map(Need::Capability));
            // A type says what it needs when it is first asked for.
            let floats = self.types.drain().filter_map(|(ty, _)| ty.float_kind());
            needs.extend(floats.map(|kind| Need::FloatControls(kind.bits())));
        }
        needs
    }

    fn write_preamble(&mut self) {
        use Capability::{Addresses, Kernel, Shader, VulkanMemoryModel};
        let (capabilities, addressing, memory): (&[_], _, _) = match self.target.pointer_bits {
            _ if self.target.is_portable() => (&[Shader], AddressingModel::Logical, MemoryModel::GLSL450),
            _ if self.target.is_vulkan() => (
                &[Shader, VulkanMemoryModel, Capability::PhysicalStorageBufferAddresses],
                AddressingModel::PhysicalStorageBuffer64,
                MemoryModel::Vulkan,
            ),
            32 => (&[Addresses, Kernel], AddressingModel::Physical32, MemoryModel::OpenCL),
            _ => (&[Addresses, Kernel], AddressingModel::Physical64, MemoryModel::OpenCL),
        };
        capabilities.iter().for_each(|&capability| self.asm.require(capability));
        self.asm.push(Section::MemoryModel, Op::MemoryModel, [addressing.into(), memory.into()]);
        if let Some([major, minor]) = self.cx.opencl_version {
            let version = major.wrapping_mul(100).wrapping_add(minor).wrapping_mul(1000);
            self.asm.push(
                Section::Debug,
                Op::Source,
                [SourceLanguage::OpenCL_C.into(), LiteralBit32(version)],
            );
        }
    }

    /// `OpenCL.std` or `GLSL.std.450`.
    fn extended_set(&mut self) -> Id {
        *self.extended_set.get_or_insert_with(|| {
            let name = if self.target.is_vulkan() { "GLSL.std.450" } else { "OpenCL.std" };
            self.asm.define(Section::Imports, Op::ExtInstImport, None, [name.into()])
        })
    }

    /// Requires the first of the capabilities that enable something, unless one is there already.
    fn require_one_of(&mut self, capabilities: &[Capability]) {
        let foreign = if self.target.is_vulkan() { Capability::Kernel } else { Capability::Shader };
        let mut usable = capabilities.iter().copied().filter(|&capability| capability != foreign);
        let present = usable.clone().find(|&capability| self.asm.has(capability));
        let preferred = usable.clone().find(|&capability| capability == Capability::GroupNonUniformBallot);
        match present.or(preferred).or(usable.next()) {
            Some(capability) => self.asm.require(capability),
            None if capabilities.is_empty() => {}
            None => {
                _ = self.asm.refuse(format_args!("an instruction that needs the capability `{foreign:?}`"))
            }
        }
    }

    fn file(&mut self, path: &'m str) -> Id {
        *self.files.entry(path).or_insert_with(|| {
            let path = self.asm.string(path);
            self.asm.define(Section::Files, Op::String, None, [path])
        })
    }

    fn name(&mut self, id: Id, name: &str) {
        let operands = [IdRef(id), self.asm.string(name)];
        self.asm.push(Section::Debug, Op::Name, operands);
    }

    /// Imports or exports a symbol, unless it is local to the module.
    fn link(&mut self, id: Id, symbol: Symbol, is_defined: bool) {
        let data = &self.cx.symbols[symbol];
        let kind = match data.linkage {
            _ if !is_defined => LinkageType::Import,
            Linkage::Internal | Linkage::Private | Linkage::AvailableExternally => return,
            // Every module that uses such a symbol has its own equal copy.
            Linkage::LinkOnceOdr if data.as_function().is_some() => return,
            _ => LinkageType::Export,
        };
        self.asm.require(Capability::Linkage);
        let operands = [self.asm.string(&data.name), kind.into()];
        self.asm.decorate(id, Decoration::LinkageAttributes, operands);
    }

    /// The id of a function. One without a body is imported on first use.
    fn function(&mut self, symbol: Symbol, decl: &FunctionDecl) -> Id {
        self.functions[symbol].unwrap_or_else(|| {
            self.functions[symbol] = Some(self.asm.id());
            self.open_function(Section::Declarations, symbol, decl, |_| None);
            self.asm.push(Section::Declarations, Op::FunctionEnd, []);
            let id = self.function(symbol, decl);
            self.link(id, symbol, false);
            id
        })
    }

    /// What a pointer parameter is declared to point to, so that callers and callee agree.
    fn param_pointee(&mut self, param: &Param) -> Id {
        match param.pointee.filter(|_| param.attrs.contains(ParamAttrs::BY_VAL)) {
            Some(copied) => {
                let contents = self.storage_ty(self.integer_storage(copied, 8));
                self.asm.share(Op::TypeStruct, None, [IdRef(contents)])
            }
            None => self.ty(Type::I8),
        }
    }

    /// Writes `OpFunction` and the parameters, which are returned. `accessed` may choose what the
    /// pointer of each index points to.
    fn open_function(
        &mut self,
        section: Section,
        symbol: Symbol,
        decl: &FunctionDecl,
        accessed: impl Fn(usize) -> Option<Type>,
    ) -> Vec<Pointer> {
        const MOST_PARAMETERS: usize = 255;
        let signature = self.cx.signature(decl.signature);
        let name = &self.cx.symbols[symbol].name;
        if signature.variadic {
            self.asm.refuse(format_args!("the variadic function `@{name}`"));
        }
        if signature.params.len() > MOST_PARAMETERS {
            self.asm.fail(Fault::limit("the number of parameters", MOST_PARAMETERS as u64, self.asm.loc));
        }
        let (mut types, mut params) =
            (Ids::from_slice(&[self.ty(signature.result.ty)]), Vec::with_capacity(signature.params.len()));
        for (index, param) in signature.params.iter().enumerate() {
            let pointee = match (param.ty, accessed(index)) {
                (Type::Ptr(_), Some(ty)) if !param.attrs.contains(ParamAttrs::BY_VAL) => self.pointee_ty(ty),
                (Type::Ptr(_), _) => self.param_pointee(param),
                _ => 0,
            };
            types.push(if let Type::Ptr(space) = param.ty {
                self.pointer_ty(space, pointee)
            } else {
                self.ty(param.ty)
            });
            params.push(Pointer { id: self.asm.id(), pointee });
        }

        let mut control = FunctionControl::NONE;
        control.set(FunctionControl::INLINE, decl.attrs.contains(FnAttrs::ALWAYS_INLINE));
        control.set(
            FunctionControl::DONT_INLINE,
            decl.attrs.contains(FnAttrs::NO_INLINE) && !signature.conv.is_kernel(),
        );
        let (id, ty) = (self.function(symbol, decl), self.asm.share(Op::TypeFunction, None, ids(&types)));
        self.name(id, name);
        self.asm.define_as(section, id, Op::Function, Some(types[0]), [control.into(), IdRef(ty)]);
        for ((param, written), &ty) in signature.params.iter().zip(&params).zip(&types[1..]) {
            self.asm.define_as(section, written.id, Op::FunctionParameter, Some(ty), []);
            if !self.target.is_vulkan() {
                self.decorate_param(written.id, param);
            }
        }
        params
    }

    fn decorate_param(&mut self, id: Id, param: &Param) {
        use FunctionParameterAttribute::{ByVal, NoAlias, NoWrite, Sext, Zext};
        let attributes: &[_] = match param.ty {
            Type::Ptr(_) => &[
                (ParamAttrs::BY_VAL, ByVal),
                (ParamAttrs::NO_ALIAS, NoAlias),
                (ParamAttrs::NO_WRITE, NoWrite),
            ],
            Type::Int(2..) => &[(ParamAttrs::ZERO_EXT, Zext), (ParamAttrs::SIGN_EXT, Sext)],
            _ => &[],
        };
        for &(_, attribute) in attributes.iter().filter(|(attr, _)| param.attrs.contains(*attr)) {
            self.asm.decorate(id, Decoration::FuncParamAttr, [attribute.into()]);
        }
        if let (Type::Ptr(_), Some(align)) = (param.ty, param.align) {
            self.asm.decorate(id, Decoration::Alignment, [alignment(align)]);
        }
    }
}

/// An alignment as a literal, which has 32 bits.
fn alignment(align: Align) -> Operand {
    LiteralBit32(align.bytes().min(1 << 31) as u32)
}
