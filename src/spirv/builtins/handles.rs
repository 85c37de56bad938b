//! Gives images, samplers and events their own types. Before version 17, clang writes them as
//! pointers, and only a builtin's mangled name or a kernel's metadata tells what they are.
//!
//! What those say spreads to every value that holds the same handle: through calls, returns, phis,
//! selects, and the stack slots of unoptimised code.

use cranelift_entity::SecondaryMap;
use rspirv::spirv::{AccessQualifier, Dim};
use rustc_hash::FxHashMap;

use crate::mir::generic::CallSite;
use crate::mir::{
    Const, Context, Function, Inst, Module, Op, Opaque, Param, SignatureId, Symbol, SymbolKind, Type, Value,
};

/// A value of a function, or with no value, what the function returns.
type Holder = (Symbol, Option<Value>);

pub(super) fn retype(module: &mut Module) {
    let Module { context: cx, functions } = module;
    let mut pending: Vec<(Holder, Type)> = functions.iter().flat_map(|f| seeds(cx, f)).collect();
    if pending.is_empty() {
        return;
    }
    let mut links = links(functions);
    let mut types = FxHashMap::default();
    while let Some((holder, ty)) = pending.pop() {
        if types.insert(holder, ty).is_none() {
            pending.extend(links.remove(&holder).into_iter().flatten().map(|other| (other, ty)));
        }
    }
    functions.iter_mut().for_each(|f| apply(cx, f, &types));
}

pub(super) fn simple(name: &str) -> Opaque {
    Opaque { name: name.into(), types: [].into(), ints: [].into() }
}

/// The type of an image whose name starts with `image`, as in `image2d_array_t`.
fn image(name: &str, access: AccessQualifier) -> Option<Opaque> {
    let dims = [
        ("image1d_buffer", Dim::DimBuffer),
        ("image1d", Dim::Dim1D),
        ("image2d", Dim::Dim2D),
        ("image3d", Dim::Dim3D),
    ];
    let (_, dim) = dims.into_iter().find(|(start, _)| name.starts_with(start))?;
    let [depth, arrayed, multisampled] = ["_depth", "_array", "_msaa"].map(|word| name.contains(word).into());
    let ints = [dim as u32, depth, arrayed, multisampled, 0, 0, access as u32].into();
    Some(Opaque { name: "spirv.Image".into(), types: [Type::Void].into(), ints })
}

fn access(is_named: impl Fn(&str, &str) -> bool) -> AccessQualifier {
    let names = [
        ("_wo", "write_only", AccessQualifier::WriteOnly),
        ("_rw", "read_write", AccessQualifier::ReadWrite),
    ];
    names
        .into_iter()
        .find(|(suffix, word, _)| is_named(suffix, word))
        .map_or(AccessQualifier::ReadOnly, |row| row.2)
}

/// The pointers of `f` that are known to be handles.
fn seeds(cx: &mut Context, f: &Function) -> Vec<(Holder, Type)> {
    let mut found: Vec<(Option<&Value>, Option<Opaque>)> = Vec::new();
    let is_pointer = |value: &&Value| matches!(f.ty(**value), Type::Ptr(_));
    for (param, info) in
        f.params().iter().zip(&cx.decl(f.symbol).kernel_args).filter(|(param, _)| is_pointer(param))
    {
        let name = info.base_type_name.as_str();
        let image = || image(name, access(|_, word| word == info.access)).filter(|_| info.access != "none");
        found.push((Some(param), if name == "sampler_t" { Some(simple("spirv.Sampler")) } else { image() }));
    }
    let has_pointer = |inst| f.defs(inst).iter().chain(&f.args(inst)[1..]).any(|value| is_pointer(&value));
    for inst in f.find_notable(|inst| f.callee(inst).is_some() && has_pointer(inst)) {
        let Some(callee) = f.callee(inst) else { continue };
        let (name, args, result) =
            (cx.symbols[callee].name.as_str(), &f.args(inst)[1..], f.defs(inst).first());
        if name == "__translate_sampler_initializer" {
            found.push((result, Some(simple("spirv.Sampler"))));
        } else if name.contains("async_work_group_") && name.ends_with("9ocl_event") {
            found.extend([result, args.last()].map(|event| (event, Some(simple("spirv.Event")))));
        } else if name.contains("__spirv_SampledImage") {
            let written = name
                .split_once("ocl_")
                .and_then(|(_, types)| image(types, access(|suffix, _| types.contains(suffix))));
            let picture = match args.first().map(|&picture| f.ty(picture)) {
                Some(Type::Opaque(id)) => Some(cx.types[id].clone()),
                _ => written,
            };
            found.push((
                result,
                picture.clone().map(|picture| Opaque { name: "spirv.SampledImage".into(), ..picture }),
            ));
            found.extend([(args.first(), picture), (args.get(1), Some(simple("spirv.Sampler")))]);
        } else if let Some((builtin, types)) = name.split_once("ocl_")
            && ["read_image", "write_image", "get_image_"].iter().any(|start| builtin.contains(start))
        {
            found.push((args.first(), image(types, access(|suffix, _| types.contains(suffix)))));
            found.push((args.get(1), types.contains("11ocl_sampler").then(|| simple("spirv.Sampler"))));
        }
    }
    let found = found.into_iter().filter_map(|(value, handle)| Some((*value.filter(is_pointer)?, handle?)));
    found.map(|(value, handle)| ((f.symbol, Some(value)), cx.types.intern_opaque(handle))).collect()
}

/// The alloca that `inst` loads a pointer from or stores one to, and that pointer.
fn slot(f: &Function, inst: Inst) -> Option<(Value, Value)> {
    let (slot, content) = match (f.op(inst), f.args(inst)) {
        (Op::Load(_), &[slot]) => (slot, f.result(inst)),
        (Op::Store(_), &[content, slot]) => (slot, content),
        _ => return None,
    };
    matches!(f.def_op(slot), Some((Op::Alloca { ty: Type::Ptr(_) | Type::Opaque(_), .. }, _)))
        .then_some((slot, content))
}

/// For each holder of a pointer, those that hold the same. An alloca stands for its contents.
fn links(functions: &[Function]) -> FxHashMap<Holder, Vec<Holder>> {
    let mut bodies = SecondaryMap::<Symbol, Option<&Function>>::new();
    functions.iter().for_each(|f| bodies[f.symbol] = Some(f));
    let mut links = FxHashMap::<Holder, Vec<Holder>>::default();
    for f in functions {
        let mut link = |value: Value, other: Holder| {
            if matches!(f.ty(value), Type::Ptr(_)) && !f.is_const(value) {
                links.entry((f.symbol, Some(value))).or_default().push(other);
                links.entry(other).or_default().push((f.symbol, Some(value)));
            }
        };
        for inst in f.all_insts() {
            match (f.op(inst), f.args(inst), f.callee(inst).and_then(|callee| bodies[callee])) {
                (Op::Phi | Op::Select, args, _) => {
                    args.iter().for_each(|&arg| link(arg, (f.symbol, Some(f.result(inst)))))
                }
                (Op::Ret, &[result], _) => link(result, (f.symbol, None)),
                (_, args, Some(callee)) => {
                    args[1..]
                        .iter()
                        .zip(callee.params())
                        .for_each(|(&arg, &param)| link(arg, (callee.symbol, Some(param))));
                    f.defs(inst).iter().for_each(|&result| link(result, (callee.symbol, None)));
                }
                _ => slot(f, inst)
                    .into_iter()
                    .for_each(|(slot, content)| link(content, (f.symbol, Some(slot)))),
            }
        }
    }
    links
}

fn apply(cx: &mut Context, f: &mut Function, types: &FxHashMap<Holder, Type>) {
    let (symbol, insts) = (f.symbol, f.list_insts());
    let type_of = |value| types.get(&(symbol, value)).copied();
    let values: Vec<Value> =
        f.params().iter().chain(insts.iter().flat_map(|&inst| f.defs(inst))).copied().collect();
    for (value, handle) in values.into_iter().filter_map(|value| Some((value, type_of(Some(value))?))) {
        match f.def_inst(value).map(|inst| (inst, f.op(inst))) {
            Some((alloca, Op::Alloca { align, .. })) => f.set_op(alloca, Op::Alloca { ty: handle, align }),
            _ => f.set_type(value, handle),
        }
    }
    for inst in insts {
        // A null pointer is shared with other uses, so it is replaced where a handle is wanted.
        let result = f.defs(inst).first().map(|&result| f.ty(result));
        let (wanted, operands) = match (f.op(inst), f.args(inst).len()) {
            (Op::Phi | Op::Select, count) => (result, 0..count),
            // The event that an asynchronous copy joins.
            (Op::Call(_), count @ 5..) => (result, count - 1..count),
            (Op::Store(_), _) => (slot(f, inst).and_then(|(slot, _)| type_of(Some(slot))), 0..1),
            (Op::Ret, count) => (type_of(None), 0..count),
            _ => (None, 0..0),
        };
        for index in operands {
            let arg = f.args(inst)[index];
            if let (Some(handle @ Type::Opaque(_)), Type::Ptr(_), Some(_)) =
                (wanted, f.ty(arg), f.as_const(arg))
            {
                f.args_mut(inst)[index] = f.constant(handle, Const::Zero);
            }
        }
        if let Op::Call(site) = f.op(inst) {
            let signature =
                retyped(cx, site.signature, result, f.args(inst)[1..].iter().map(|&arg| f.ty(arg)));
            f.set_op(inst, Op::Call(CallSite { signature, ..site }));
        }
    }
    let signature =
        retyped(cx, cx.decl(symbol).signature, type_of(None), f.params().iter().map(|&param| f.ty(param)));
    if let SymbolKind::Function(decl) = &mut cx.symbols[symbol].kind {
        decl.signature = signature;
    }
}

fn retyped(
    cx: &mut Context,
    id: SignatureId,
    result: Option<Type>,
    params: impl Iterator<Item = Type>,
) -> SignatureId {
    let mut signature = cx.signature(id).clone();
    let result = result.map(|ty| (&mut signature.result, ty));
    for (param, ty) in
        signature.params.iter_mut().zip(params).chain(result).filter(|(param, ty)| param.ty != *ty)
    {
        *param = Param::from(ty);
    }
    cx.intern_signature(signature)
}
