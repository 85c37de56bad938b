//! Makes the types of parameters and results legal, for targets on which calls stay calls.
//!
//! A value of a type that the target lacks travels in a *carrier*: an odd integer or a `bfloat` in
//! an integer that holds it, a wide integer or an illegal vector in an array, and an aggregate in
//! an aggregate of carriers. Conversions at both ends are left for [`super::run`] to dissolve.
//!
//! ```text
//! define i24 @f(<5 x i32> %v)    →    define i32 @f([5 x i32] %v)
//! ```

use rustc_hash::FxHashMap;

use super::parts;
use crate::lower::legality::{Legality, Support};
use crate::mir::generic::CallSite;
use crate::mir::{
    Aggregate, Builder, Context, Fault, Function, Loc, Module, Op, ParamAttrs, Scalar, SignatureId,
    SymbolKind, Type, Value,
};

pub(crate) fn run(module: &mut Module, target: &dyn Legality) -> Result<(), Fault> {
    let params = module.context.signatures().flat_map(|it| it.params.iter().chain([&it.result]));
    if params.map(|param| target.support(param.ty)).min() != Some(Support::Split) {
        return Ok(());
    }
    let mut carriers = Carriers { cx: &mut module.context, target, known: FxHashMap::default() };
    for symbol in carriers.cx.symbols.keys() {
        let data = &carriers.cx.symbols[symbol];
        let Some(old) = data.as_function().map(|decl| decl.signature) else { continue };
        let new = carriers.signature(old, data.loc)?;
        if let SymbolKind::Function(decl) = &mut carriers.cx.symbols[symbol].kind {
            decl.signature = new;
        }
    }
    module.functions.iter_mut().try_for_each(|f| carriers.convert_function(f))
}

struct Carriers<'a> {
    cx: &'a mut Context,
    target: &'a dyn Legality,
    known: FxHashMap<Type, Type>,
}

impl Carriers<'_> {
    fn of(&mut self, ty: Type) -> Type {
        if self.target.support(ty) > Support::Split {
            return ty;
        }
        if let Some(&carrier) = self.known.get(&ty) {
            return carrier;
        }
        let carrier = match ty {
            Type::Int(bits @ ..=64) => Type::Int(bits.next_power_of_two().max(8)),
            Type::Int(bits) => self.array(Type::I64, bits.div_ceil(64).into()),
            Type::Vector(lane, lanes) => self.array(lane.into(), lanes.into()),
            Type::Aggregate(id) => match self.cx.types[id].clone() {
                Aggregate::Array { element, length } => self.array(element, length),
                Aggregate::Struct { fields, packed } => {
                    let fields = fields.iter().map(|&field| self.of(field)).collect();
                    self.cx.intern_aggregate(Aggregate::Struct { fields, packed })
                }
            },
            _ => Type::I16,
        };
        self.known.insert(ty, carrier);
        carrier
    }

    fn array(&mut self, element: Type, length: u64) -> Type {
        let element = self.of(element);
        self.cx.intern_aggregate(Aggregate::Array { element, length })
    }

    fn signature(&mut self, id: SignatureId, loc: Loc) -> Result<SignatureId, Fault> {
        let mut signature = self.cx.signature(id).clone();
        for param in signature.params.iter_mut().chain([&mut signature.result]) {
            let carrier = self.of(param.ty);
            if carrier != param.ty {
                parts::check_size(self.cx, param.ty, loc)?;
                param.ty = carrier;
                param.attrs -= ParamAttrs::SIGN_EXT | ParamAttrs::ZERO_EXT;
            }
        }
        Ok(self.cx.intern_signature(signature))
    }

    fn convert_function(&mut self, f: &mut Function) -> Result<(), Fault> {
        let insts = f.list_insts();
        let mut received = FxHashMap::default();
        for param in f.params().to_vec() {
            received
                .extend(self.receive(&mut Builder::before(f, insts[0]), param).map(|value| (param, value)));
        }
        for &inst in &insts {
            let Op::Call(site) = f.op(inst) else { continue };
            f.set_op(
                inst,
                Op::Call(CallSite { signature: self.signature(site.signature, f.loc(inst))?, ..site }),
            );
            if let &[result] = f.defs(inst) {
                let b = &mut Builder::new(f, f.after(inst), f.loc(inst));
                received.extend(self.receive(b, result).map(|value| (result, value)));
            }
        }
        for inst in insts {
            for at in 0..f.args(inst).len() {
                let mut arg = f.args(inst)[at];
                arg = received.get(&arg).copied().unwrap_or(arg);
                if matches!(f.op(inst), Op::Call(_) | Op::Ret) {
                    let carrier = self.of(f.ty(arg));
                    arg = convert(self.cx, &mut Builder::before(f, inst), arg, carrier);
                }
                f.equal_args_mut(inst)[at] = arg;
            }
        }
        Ok(())
    }

    /// Gives `value` its carrier's type, if that differs, and returns what it carries.
    fn receive(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let ty = b.f.ty(value);
        let carrier = Some(self.of(ty)).filter(|&carrier| carrier != ty)?;
        b.f.set_type(value, carrier);
        Some(convert(self.cx, b, value, ty))
    }
}

/// Puts a value into its carrier, or takes it out.
fn convert(cx: &Context, b: &mut Builder, value: Value, to: Type) -> Value {
    let limbs =
        |bits: u16| (Type::Int(bits.next_multiple_of(64)), Type::Vector(Scalar::Int(64), bits.div_ceil(64)));
    match (b.f.ty(value), to) {
        (from, _) if from == to => value,
        (Type::Int(_), Type::Int(_)) => b.resize(Op::ZExt, to, value),
        (Type::Float(_), _) | (_, Type::Float(_)) => b.bitcast(to, value),
        (Type::Int(bits), _) => {
            let (whole, vector) = limbs(bits);
            let whole = b.cast(Op::ZExt, whole, value);
            let vector = b.bitcast(vector, whole);
            convert(cx, b, vector, to)
        }
        (_, Type::Int(bits)) => {
            let (whole, vector) = limbs(bits);
            let vector = convert(cx, b, value, vector);
            let whole = b.bitcast(whole, vector);
            b.cast(Op::Trunc, to, whole)
        }
        (from, _) => {
            let convert_part = |((from_part, to_part), at): ((Type, Type), u32)| {
                let part = match from {
                    Type::Vector(..) => b.extract_lane(value, at as u16),
                    _ => b.value(Op::ExtractValue(at), from_part, &[value]),
                };
                convert(cx, b, part, to_part)
            };
            let parts: Vec<Value> =
                parts::types(cx, from).zip(parts::types(cx, to)).zip(0..).map(convert_part).collect();
            super::boundary::assemble(b, to, &parts)
        }
    }
}
