//! `vulkan-arguments`: makes kernels take nothing.
//!
//! Needs a module of kernels alone. Arguments are laid out as the fields of an OpenCL C struct and
//! loaded from the push constants, or from a buffer if they do not fit. A local argument becomes a
//! variable whose size is a specialisation constant. A shader's variables have no device address,
//! so the global and constant ones move into one buffer that the host makes.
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

use super::declare_variable;
use super::reflection::{Argument, ArgumentBuffer, Kernel, ModuleData, Passing, Reflection};
use super::specialization::{SpecArray, local_size_id};
use crate::mir::{
    Aggregate, Align, Builder, Const, Context, Fault, Flags, Function, Initializer, Module, Op, Param,
    ParamAttrs, Signature, Symbol, SymbolKind, Type, Value,
};
use crate::spirv::target::{GLOBAL, LOCAL, PRIVATE, PUSH_CONSTANT};

/// What every device has room for.
const PUSH_CONSTANT_BYTES: u64 = 128;
/// OpenCL's least `CL_DEVICE_MAX_PARAMETER_SIZE` is 1024; CUDA's limit is this.
const ARGUMENT_BYTES: u64 = 32 << 10;
/// What OpenCL's largest type needs, and so what a local argument gets.
const WIDEST_ALIGNMENT: u64 = 128;

pub(crate) fn run(module: &mut Module, reflection: &mut Reflection) -> Result<(), Fault> {
    let Module { context: cx, functions } = module;
    if functions.is_empty() {
        return Err(Fault::unsupported("on Vulkan, a module without a kernel", Default::default()));
    }
    let (data, places) = lay_out_variables(cx)?;
    for f in functions {
        let kernel = lower_kernel(cx, f, &places)?;
        reflection.kernels.push(kernel);
    }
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
    places: &SecondaryMap<Symbol, Option<u64>>,
) -> Result<Kernel, Fault> {
    let named = moved_addresses(f, places);
    let kernel = describe(cx, f.symbol, !named.is_empty())?;
    let signature = cx.signature(cx.decl(f.symbol).signature).clone();
    let words = cx.intern_aggregate(Aggregate::Array {
        element: Type::I32,
        length: (kernel.push_constant_size / 4).into(),
    });
    let push = declare_variable(cx, f, "push", PUSH_CONSTANT, words, Align::DWORD);
    let (position, loc) = (f.start_of(f.entry()), cx.symbols[f.symbol].loc);
    let b = &mut Builder::new(f, position, loc);
    let address = Type::Ptr(GLOBAL);

    let block = kernel.argument_buffer.map_or(push, |buffer| load(b, address, push, buffer.address_offset));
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
        };
        b.f.replace_value(param, value);
    }
    if let Some(offset) = kernel.module_data_offset {
        let data = load(b, address, push, offset);
        relocate(cx, b, data, places, named);
    }
    f.resolve_aliases();

    let signature = cx.intern_signature(Signature { params: [].into(), ..signature });
    if let SymbolKind::Function(decl) = &mut cx.symbols[f.symbol].kind {
        (decl.signature, decl.kernel_args) = (signature, Vec::new());
    }
    Ok(kernel)
}

/// The type of an argument that the kernel gets a pointer to a copy of.
fn copied_type(param: &Param) -> Option<Type> {
    param.pointee.filter(|_| param.attrs.contains(ParamAttrs::BY_VAL) && param.ty == Type::Ptr(PRIVATE))
}

/// Lays out a kernel's arguments.
fn describe(cx: &Context, symbol: Symbol, uses_data: bool) -> Result<Kernel, Fault> {
    let (about, decl) = (&cx.symbols[symbol], cx.decl(symbol));
    let signature = cx.signature(decl.signature);
    if signature.result.ty != Type::Void || signature.variadic {
        return Err(Fault::invalid(
            "a kernel takes a fixed number of arguments and returns nothing",
            about.loc,
        ));
    }
    let mut end = 0;
    let place = |end: &mut u64, ty: Type| {
        let offset = cx.layout.align_of(ty).round_up(*end);
        *end = offset.saturating_add(cx.layout.size_of(ty));
        offset as u32
    };
    let mut arguments = Vec::new();
    for (index, param) in signature.params.iter().enumerate() {
        let passing = match copied_type(param).unwrap_or(param.ty) {
            Type::Ptr(LOCAL) => Passing::Local { size_spec_id: local_size_id(index) },
            ty @ (Type::Opaque(_) | Type::Ptr(PRIVATE)) => {
                let construct =
                    format_args!("on Vulkan, a kernel parameter of type `{}`", cx.types.display(ty));
                return Err(Fault::unsupported(construct, about.loc));
            }
            ty @ Type::Ptr(_) => Passing::Buffer { offset: place(&mut end, ty) },
            ty => Passing::Value { offset: place(&mut end, ty), size: cx.layout.size_of(ty) as u32 },
        };
        let info = decl.kernel_args.get(index).cloned().unwrap_or_default();
        let [name, type_name] =
            [info.name, info.base_type_name].map(|text| Some(text).filter(|text| !text.is_empty()));
        arguments.push(Argument { name, type_name, passing });
    }
    if end > ARGUMENT_BYTES {
        return Err(Fault::limit("the size of a kernel's arguments in bytes", ARGUMENT_BYTES, about.loc));
    }
    let fits = end.next_multiple_of(8) + 8 * u64::from(uses_data) <= PUSH_CONSTANT_BYTES;
    let argument_buffer =
        (!fits).then(|| ArgumentBuffer { size: std::mem::replace(&mut end, 8) as u32, address_offset: 0 });
    Ok(Kernel {
        name: about.name.clone(),
        required_workgroup_size: decl.reqd_work_group_size,
        module_data_offset: uses_data.then(|| place(&mut end, Type::Ptr(GLOBAL))),
        push_constant_size: end.next_multiple_of(4) as u32,
        argument_buffer,
        local_memory_size: 0,
        arguments,
    })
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
    use cranelift_entity::{EntityRef, EntitySet};
    // A constant's parts are older than it.
    let values = || (0..f.value_count()).map(Value::new);
    let (uses, mut used) = (f.use_counts(), EntitySet::new());
    for value in values().rev() {
        if uses[value] > 0 || used.contains(value) {
            used.insert(value);
            if let Some(Const::Composite(parts)) = f.as_const(value) {
                used.extend(parts.iter().copied());
            }
        }
    }
    let mut moved = EntitySet::new();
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
    for inst in b.f.all_insts().collect::<Vec<_>>() {
        b.f.equal_args_mut(inst).iter_mut().for_each(|arg| *arg = *computed.get(arg).unwrap_or(arg));
    }
}
