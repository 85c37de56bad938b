//! `spirv-builtins`: replaces calls to builtins with generic operations and native calls.
//!
//! Knows OpenCL C's builtins by their mangled names, `__spirv_*` calls and variables as SYCL, Julia
//! and chipStar write them, and `llvm.spv.*` intrinsics. Afterwards no name is mangled and no sign
//! is implicit. A declared function that is no builtin stays a call, and the module imports it.
//!
//! ```text
//! %m = G_CALL @_Z3maxjj, %a, %b            %m = G_UMAX %a, %b
//! %r = G_CALL @_Z4cbrtf, %x                %r = G_CALL @__spirv_ocl_cbrt, %x
//! ```

mod atomics;
mod by_name;
mod convert;
mod dot_products;
mod extended;
mod groups;
mod handles;
mod images;
mod intrinsics;
mod mangling;
mod pipes;
mod relational;
mod vector_data;
mod work_items;

use cranelift_entity::SecondaryMap;
use rspirv::spirv::Op as Spv;

use self::mangling::{Demangled, demangle};
use super::native::{Native, Natives, RETURNS};
use super::target::Target;
use crate::lower::legality::{Legality, Support};
use crate::mir::{Builder, Fault, Flags, FnAttrs, Inst, Module, Op, Symbol, Type, Value};
use crate::opt::dce;

/// The families of builtins. Each builds its own, or gives `None` before it builds anything.
const FAMILIES: [fn(&mut Call) -> Option<Value>; 11] = [
    work_items::lower,
    relational::lower,
    convert::lower,
    vector_data::lower,
    atomics::lower,
    images::lower,
    groups::lower,
    dot_products::lower,
    pipes::lower,
    extended::lower,
    by_name::lower,
];

/// How the names start that no other module could define, and so must not be imported.
const RESERVED: [&str; 19] = [
    "llvm.",
    "__spirv_",
    "read_image",
    "write_image",
    "get_image_",
    "__translate_sampler_initializer",
    "__enqueue_kernel",
    "__get_kernel_",
    "__read_pipe",
    "__write_pipe",
    "__get_pipe_",
    "__reserve_",
    "__commit_",
    "__work_group_",
    "__sub_group_",
    "enqueue_marker",
    "get_default_queue",
    "ndrange_",
    "create_user_event",
];

pub(crate) fn run(module: &mut Module, target: &Target) -> Result<(), Fault> {
    handles::retype(module);
    let mut names = SecondaryMap::<Symbol, Option<Demangled>>::new();
    for (symbol, data) in module.context.symbols.iter().filter(|(_, data)| data.as_function().is_some()) {
        let is_plain = data.name == "printf" || data.name.starts_with("__") || data.is_reserved();
        let plain = || is_plain.then(|| Demangled { name: data.name.clone(), params: Vec::new() });
        names[symbol] = demangle(&data.name).or_else(plain);
    }
    module.functions.iter().for_each(|f| names[f.symbol] = None);

    let has_variables = module.context.symbols.values().any(|data| data.as_variable().is_some());
    let known = Native::by_symbol(module);
    let natives = &mut Natives::new(&mut module.context, &known);
    let mut families = SecondaryMap::new();
    for f in &mut module.functions {
        let reads_variables = has_variables && work_items::lower_variables(natives, f);
        for inst in f.find_notable(|inst| matches!(f.op(inst), Op::Call(_) | Op::Intrinsic(_))) {
            if let op @ Op::Intrinsic(intrinsic) = f.op(inst) {
                if intrinsic.row().behaviour.is_assembly {
                    return Err(Fault::unsupported("in SPIR-V, inline assembly", f.loc(inst)));
                }
                let callee = Demangled { name: op.llvm_name(), params: Vec::new() };
                let mut call = Call::new(natives, Builder::before(f, inst), target, inst, &callee);
                let result = intrinsics::lower(&mut call, intrinsic);
                call.replace(inst, result)?;
            } else if let Some(symbol) = f.callee(inst)
                && let Some(callee) = &names[symbol]
            {
                let mut call = Call::new(natives, Builder::before(f, inst), target, inst, callee);
                let result = call.lower_builtin(&mut families[symbol]);
                call.replace(inst, result)?;
            }
        }
        f.resolve_aliases();
        if reads_variables {
            dce::run(natives.cx, f);
        }
    }
    Ok(())
}

/// One call to a builtin, and a builder for what replaces it.
struct Call<'a, 'm> {
    natives: &'a mut Natives<'m>,
    b: Builder<'a>,
    target: &'a Target,
    name: &'a str,
    mangled: &'a [mangling::Number],
    args: Vec<Value>,
    /// The result's.
    ty: Type,
    flags: Flags,
    attrs: FnAttrs,
}

impl<'a, 'm> Call<'a, 'm> {
    fn new(
        natives: &'a mut Natives<'m>,
        b: Builder<'a>,
        target: &'a Target,
        inst: Inst,
        callee: &'a Demangled,
    ) -> Self {
        let f = &*b.f;
        let first = usize::from(matches!(f.op(inst), Op::Call(_)));
        let args = f.args(inst)[first..].iter().map(|&arg| f.resolve(arg)).collect();
        let ty = f.defs(inst).first().map_or(Type::Void, |&result| f.ty(result));
        let (flags, attrs) = (f.flags(inst), f.call_attrs(natives.cx, inst) | RETURNS);
        Self { natives, b, target, name: &callee.name, mangled: &callee.params, args, ty, flags, attrs }
    }

    /// `family` is the one that last took this callee, which is asked first.
    fn lower_builtin(&mut self, family: &mut usize) -> Option<Value> {
        let mut order = [*family].into_iter().chain(0..FAMILIES.len());
        order.find_map(|next| FAMILIES[next](self).inspect(|_| *family = next))
    }

    /// Without a `result` the call stays, if another module could define its callee.
    fn replace(self, inst: Inst, result: Option<Value>) -> Result<(), Fault> {
        let Some(result) = result else {
            // No instruction's name starts with a small letter.
            let is_own = self
                .spirv_name()
                .is_some_and(|name| name.starts_with(char::is_lowercase) && !name.starts_with("ocl_"));
            let is_reserved = !is_own && RESERVED.iter().any(|start| self.name.starts_with(start));
            let types =
                self.args.iter().map(|&arg| self.natives.cx.types.display(self.type_of(arg)).to_string());
            let construct =
                format!("in SPIR-V, the builtin `{}({})`", self.name, types.collect::<Vec<_>>().join(", "));
            return if is_reserved { Err(Fault::unsupported(construct, self.b.loc)) } else { Ok(()) };
        };
        if let Some(&old) = self.b.f.defs(inst).first() {
            if self.type_of(result) != self.ty {
                return Err(Fault::invalid(format_args!("`{}` gives another type", self.name), self.b.loc));
            }
            self.b.f.replace_value(old, result);
        }
        self.b.f.remove_inst(inst);
        Ok(())
    }

    fn type_of(&self, value: Value) -> Type {
        self.b.f.ty(value)
    }

    /// The instruction that a `__spirv_*` call names, without the suffix that names its result type.
    fn spirv_name(&self) -> Option<&'a str> {
        let name = self.name.strip_prefix("__spirv_")?;
        Some(name.split_once("_R").map_or(name, |(name, _)| name))
    }

    /// The name of an OpenCL C builtin, or of an `OpenCL.std` instruction that is called directly.
    fn opencl_name(&self) -> &'a str {
        self.spirv_name().and_then(|name| name.strip_prefix("ocl_")).unwrap_or(self.name)
    }

    /// Whether the first parameter is, or points to, something signed.
    fn is_signed(&self) -> bool {
        self.mangled.first().is_some_and(|first| first.is_signed)
    }

    /// Whether the result and then the arguments fit `pattern`, which has a letter for each:
    ///
    /// | | |
    /// |---|---|
    /// | `f`, `i`, `n` | floats, integers, or either; one letter stands for one type |
    /// | `w` | `i32`s. These four have the same number of lanes |
    /// | `s`, `l` | a scalar integer, or a scalar of the lanes of `f` |
    /// | `p`, `o`, `v`, `_` | a pointer, an opaque value, nothing, or any number or vector |
    fn fits(&self, pattern: &str) -> bool {
        let types = || {
            [self.ty].into_iter().chain(self.args.iter().map(|&arg| self.type_of(arg))).zip(pattern.chars())
        };
        let first = |letters: &str| types().find(|&(_, letter)| letters.contains(letter)).map(|(ty, _)| ty);
        let is_number = |ty: Type| {
            matches!(ty.lanes(), 1..=4 | 8 | 16)
                && ty.addr_space().is_none()
                && ty.scalar().is_some()
                && self.target.support(ty.lane()) == Support::Computed
        };
        let fits = |(ty, letter): (Type, char)| match letter {
            'f' | 'i' | 'n' | 'w' | 's' if !is_number(ty) => false,
            'f' | 'i' | 'n' | 'w' if first("finw").map(Type::lanes) != Some(ty.lanes()) => false,
            'f' => ty.float_kind().is_some() && first("f") == Some(ty),
            'i' => ty.int_bits().is_some() && first("i") == Some(ty),
            'n' => first("n") == Some(ty),
            'w' => ty.int_bits() == Some(32),
            's' => matches!(ty, Type::Int(_)),
            'l' => first("f").map(Type::lane) == Some(ty),
            'p' => matches!(ty, Type::Ptr(_)),
            'o' => matches!(ty, Type::Opaque(_)),
            'v' => ty == Type::Void,
            _ => is_number(ty),
        };
        pattern.len() == 1 + self.args.len() && types().all(fits)
    }

    /// The arguments, if the call [`Self::fits`] `pattern`.
    fn operands<const N: usize>(&self, pattern: &str) -> Option<[Value; N]> {
        self.args.as_slice().try_into().ok().filter(|_| self.fits(pattern))
    }

    /// The bits of an argument that is present and constant.
    fn constant(&self, index: usize) -> Option<u64> {
        self.b.f.as_bits(*self.args.get(index)?)
    }

    fn word(&mut self, value: u32) -> Value {
        self.b.f.int(Type::I32, value.into())
    }

    /// What a builtin without a result gives.
    fn nothing(&mut self) -> Value {
        self.b.f.new_value(Type::Void)
    }

    /// A core instruction with the effects of the call.
    fn core(&mut self, op: Spv, ty: Type, args: &[Value]) -> Value {
        self.natives.call(&mut self.b, Native::Core(op), self.attrs, ty.into(), args, None)
    }

    fn build_vector(&mut self, lanes: &[Value]) -> Value {
        match self.type_of(lanes[0]).scalar() {
            Some(lane) if lanes.len() > 1 => {
                self.b.value(Op::BuildVector, Type::Vector(lane, lanes.len() as u16), lanes)
            }
            _ => lanes[0],
        }
    }
}
