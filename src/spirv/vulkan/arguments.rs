//! `vulkan-arguments`: makes kernels take nothing.
//!
//! Needs a module in which only kernels touch memory. Arguments are laid out as the fields of an OpenCL C struct and
//! loaded from the push constants, or from a buffer if they do not fit. A local argument becomes a
//! variable whose size is a specialisation constant. A shader's variables have no device address,
//! so the global and constant ones move into one buffer that the host makes. Images are descriptors,
//! and in the portable flavour all buffers are.
//!
//! ```text
//! @k(%p: ptr addrspace(1), %n: i32)         @k()
//!                                             %p = G_LOAD @k.push
//!                                             %n = G_LOAD @k.push + 8
//!                                             %d = G_LOAD @k.push + 16
//!   %x = G_LOAD @table + 4                    %x = G_LOAD (G_PTR_ADD %d, 4)
//! ```

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::descriptors::{BufferDescriptor, BufferUse};
use super::layout::{self, copied_type};
use super::reflection::{Kernel, ModuleData, Passing, PrintfBuffer, Reflection, VulkanVersion};
use super::specialization::SpecArray;
use super::{declare_variable, images, printf};
use crate::ids::IdSet;
use crate::mir::{
    Aggregate, Align, Builder, Const, Context, Fault, Flags, Function, Initializer, Module, Op, ParamAttrs,
    Signature, Symbol, SymbolKind, Type, Value,
};
use crate::opt::{dce, fold};
use crate::spirv::native::{Native, Natives};
use crate::spirv::target::{GLOBAL, LOCAL, PRIVATE, PUSH_CONSTANT, STORAGE_BUFFER, Target};

/// What OpenCL's largest type needs, and so what a local argument gets.
const WIDEST_ALIGNMENT: u64 = 128;

pub(crate) fn run(module: &mut Module, target: &Target, reflection: &mut Reflection) -> Result<(), Fault> {
    let known = Native::by_symbol(module);
    let Module { context: cx, functions } = module;
    if functions.is_empty() {
        return Err(Fault::unsupported("on Vulkan, a module without a kernel", Default::default()));
    }
    let (data, places) = lay_out_variables(cx)?;
    let printed = cx
        .symbols
        .iter()
        .filter(|(_, data)| data.name == printf::BUFFER)
        .find_map(|(symbol, _)| places[symbol]);
    let natives = &mut Natives::new(cx, &known);
    for f in functions {
        if natives.cx.is_kernel(f.symbol) {
            let uses_data = !moved_addresses(f, &places).is_empty();
            let kernel = layout::describe(natives.cx, f.symbol, uses_data, target.is_portable())?;
            let has_images = images::lower(natives, &known, f, &kernel)?;
            lower_kernel(natives.cx, f, &kernel, &places);
            if has_images {
                fold::run(natives.cx, f);
                dce::run(natives.cx, f);
            }
            reflection.kernels.push(kernel);
        }
    }
    reflection.vulkan_version =
        if target.is_portable() { VulkanVersion::Portable } else { VulkanVersion::WithAddresses };
    reflection.printf = printed.map(|offset| PrintfBuffer { offset, size: printf::BUFFER_BYTES });
    reflection.module_data = Some(data).filter(|data| data.size > 0);
    Ok(())
}

/// The module's data, and each variable's offset in it.
fn lay_out_variables(cx: &Context) -> Result<(ModuleData, SecondaryMap<Symbol, Option<u64>>), Fault> {
    let mut variables: Vec<_> = (cx.symbols.iter())
        .filter(|(_, data)| data.space != LOCAL && !data.is_reserved())
        .filter_map(|(symbol, data)| Some((symbol, data, data.as_variable()?)))
        .collect();
    // Zeros go last, where they need not be written out.
    variables.sort_by_key(|(.., variable)| !matches!(variable.initializer, Some(Initializer::Bytes { .. })));
    let (mut data, mut places) = (ModuleData { alignment: 8, ..Default::default() }, SecondaryMap::new());
    for &(symbol, about, variable) in &variables {
        let refuse =
            |what| Err(Fault::unsupported(format_args!("on Vulkan, {what} `@{}`", about.name), about.loc));
        if variable.initializer.is_none() {
            return refuse("the external variable");
        } else if about.space == PRIVATE && !variable.is_constant {
            return refuse("the private variable");
        }
        let start = variable.align.round_up(data.size);
        places[symbol] = Some(start);
        data.size = start.saturating_add(cx.layout.size_of(variable.ty).max(1));
        data.alignment = data.alignment.max(variable.align.bytes());
        if data.size > u32::MAX.into() {
            return Err(Fault::limit("the size of all variables in bytes", u32::MAX.into(), about.loc));
        }
    }
    for (symbol, about, variable) in variables {
        let (Some(start), Some(Initializer::Bytes { bytes, relocations })) =
            (places[symbol], &variable.initializer)
        else {
            continue;
        };
        data.bytes.resize(start as usize, 0);
        data.bytes.extend(bytes);
        for pointer in relocations {
            let target = places[pointer.symbol]
                .filter(|_| cx.symbols[pointer.symbol].space != PRIVATE)
                .ok_or_else(|| {
                    let construct = format_args!(
                        "on Vulkan, a pointer to `@{}` in an initializer",
                        cx.symbols[pointer.symbol].name
                    );
                    Fault::unsupported(construct, about.loc)
                })?;
            let position = start + pointer.position;
            data.bytes[position as usize..][..8]
                .copy_from_slice(&target.wrapping_add_signed(pointer.offset).to_le_bytes());
            data.relocations.push(position);
        }
    }
    Ok((data, places))
}

fn lower_kernel(
    cx: &mut Context,
    f: &mut Function,
    kernel: &Kernel,
    places: &SecondaryMap<Symbol, Option<u64>>,
) {
    let named = moved_addresses(f, places);
    let signature = cx.signature(cx.decl(f.symbol).signature).clone();
    let words = cx.intern_aggregate(Aggregate::Array {
        element: Type::I32,
        length: (kernel.push_constant_size / 4).into(),
    });
    let push = declare_variable(cx, f, "push", PUSH_CONSTANT, words, Align::DWORD);
    let (position, loc) = (f.start_of(f.entry()), cx.symbols[f.symbol].loc);
    let b = &mut Builder::new(f, position, loc);
    let address = Type::Ptr(GLOBAL);

    // One of the buffers that lanec adds, if the kernel has it.
    let locate = |cx: &mut Context, b: &mut Builder, offset: Option<u32>, binding: Option<u32>| {
        let bound = binding.map(|binding| bind(cx, b, address, binding, BufferUse::empty()));
        bound.or_else(|| Some(load(b, address, push, offset?)))
    };

    let block =
        kernel.argument_buffer.and_then(|it| locate(cx, b, it.address_offset, it.binding)).unwrap_or(push);
    let params = b.f.take_params();
    for ((param, declared), argument) in params.into_iter().zip(&signature.params).zip(&kernel.arguments) {
        let value = match (argument.passing, copied_type(declared)) {
            (Passing::Local { size_spec_id }, _) => {
                let ty =
                    SpecArray { element: Type::I32, fixed_bytes: 0, size_ids: vec![size_spec_id] }.intern(cx);
                declare_variable(cx, b.f, "argument", LOCAL, ty, Align::covering(WIDEST_ALIGNMENT))
            }
            (Passing::Value { offset, .. }, Some(ty)) => {
                let source = displace(b, block, offset.into());
                private_copy(cx, b, ty, declared.align.unwrap_or_default(), source, alignment_at(offset))
            }
            (Passing::Value { offset, .. } | Passing::Buffer { offset }, _) => {
                load(b, declared.ty, block, offset)
            }
            (Passing::Image { offset, .. } | Passing::Sampler { offset }, _) => {
                load(b, Type::I32, block, offset)
            }
            (Passing::StorageBuffer { binding }, _) => {
                let is_unique = declared.attrs.contains(ParamAttrs::NO_ALIAS);
                bind(
                    cx,
                    b,
                    declared.ty,
                    binding,
                    if is_unique { BufferUse::empty() } else { BufferUse::ALIASED },
                )
            }
        };
        b.f.replace_value(param, value);
    }
    if let Some(data) = locate(cx, b, kernel.module_data_offset, kernel.module_data_binding) {
        relocate(cx, b, data, places, named);
    }
    f.resolve_aliases();

    let signature = cx.intern_signature(Signature { params: [].into(), ..signature });
    if let SymbolKind::Function(decl) = &mut cx.symbols[f.symbol].kind {
        (decl.signature, decl.kernel_args) = (signature, Vec::new());
    }
}

/// A pointer of type `ty` to the start of a storage buffer.
fn bind(cx: &mut Context, b: &mut Builder, ty: Type, binding: u32, uses: BufferUse) -> Value {
    let descriptor = BufferDescriptor { binding, word: Type::I32, uses }.intern(cx);
    let start =
        declare_variable(cx, b.f, &format!("buffer{binding}"), STORAGE_BUFFER, descriptor, Align::DWORD);
    b.cast(Op::AddrSpaceCast, ty, start)
}

/// The argument buffer must be aligned for this much.
fn alignment_at(offset: u32) -> Align {
    Align::covering(16).at_offset(offset.into())
}

fn displace(b: &mut Builder, base: Value, offset: i64) -> Value {
    let offset = b.f.int(Type::I64, offset);
    b.binary(Op::PtrAdd, base, offset)
}

fn load(b: &mut Builder, ty: Type, block: Value, offset: u32) -> Value {
    let address = displace(b, block, offset.into());
    b.with(Flags::INVARIANT).load(ty, address, alignment_at(offset))
}

fn private_copy(
    cx: &Context,
    b: &mut Builder,
    ty: Type,
    align: Align,
    source: Value,
    source_align: Align,
) -> Value {
    let align = align.max(cx.layout.align_of(ty));
    let (one, size) = (b.f.int(Type::I32, 1), b.f.int(Type::I64, cx.layout.size_of(ty) as i64));
    let copy = b.value(Op::Alloca { ty, align }, Type::Ptr(PRIVATE), &[one]);
    b.inst(Op::MemCpy { dst: align, src: source_align }, &[], &[copy, source, size]);
    copy
}

/// The constant operands of `f` that are or hold the address of a variable that has moved, each
/// after its parts.
fn moved_addresses(f: &Function, places: &SecondaryMap<Symbol, Option<u64>>) -> Vec<Value> {
    use cranelift_entity::EntityRef;
    // A constant's parts are older than it.
    let values = || (0..f.value_count()).map(Value::new);
    let (uses, mut used) = (f.use_counts(), IdSet::new());
    for value in values().rev() {
        if uses[value] > 0 || used.contains(value) {
            used.insert(value);
            if let Some(Const::Composite(parts)) = f.as_const(value) {
                used.extend(parts.iter().copied());
            }
        }
    }
    let mut moved = IdSet::new();
    for value in values().filter(|&value| used.contains(value)) {
        match f.as_const(value) {
            Some(&Const::Address { symbol, .. }) if places[symbol].is_some() => _ = moved.insert(value),
            Some(Const::Composite(parts)) if parts.iter().any(|&part| moved.contains(part)) => {
                _ = moved.insert(value)
            }
            _ => {}
        }
    }
    moved.iter().collect()
}

/// Computes the constants `named` from the address of the module's data.
fn relocate(
    cx: &Context,
    b: &mut Builder,
    data: Value,
    places: &SecondaryMap<Symbol, Option<u64>>,
    named: Vec<Value>,
) {
    let (mut starts, mut computed) = (FxHashMap::default(), FxHashMap::<Value, Value>::default());
    for constant in named {
        let ty = b.f.ty(constant);
        let value = match b.f.as_const(constant).cloned() {
            Some(Const::Address { symbol, offset }) => {
                let start = *starts.entry(symbol).or_insert_with(|| {
                    let start = displace(b, data, places[symbol].unwrap_or_default() as i64);
                    match (cx.symbols[symbol].space, cx.symbols[symbol].as_variable()) {
                        (PRIVATE, Some(it)) => private_copy(cx, b, it.ty, it.align, start, it.align),
                        _ => b.cast(Op::AddrSpaceCast, ty, start),
                    }
                });
                displace(b, start, offset)
            }
            Some(Const::Composite(parts)) => {
                let parts: Vec<Value> =
                    parts.iter().map(|part| *computed.get(part).unwrap_or(part)).collect();
                crate::lower::legalize::assemble(b, ty, &parts)
            }
            _ => constant,
        };
        computed.insert(constant, value);
    }
    for inst in b.f.list_insts() {
        b.f.equal_args_mut(inst).iter_mut().for_each(|arg| *arg = *computed.get(arg).unwrap_or(arg));
    }
}
