//! Each generic opcode as one or more LLVM instructions.

use super::function::BodyPrinter;
use super::names::quoted;
use super::{address_space, commas, convention, function_attributes, when};
use crate::llvm::translate::metadata::{METADATA_KINDS, Meaning};
use crate::mir::generic::{Access, CallSite, Scope, Shape, Spelling};
use crate::mir::{Align, Assembly, Flags, FloatKind, FnAttrs, Inst, Intrinsic, Op, Scalar, Type, Value};

impl BodyPrinter<'_> {
    pub(super) fn instruction(&mut self, inst: Inst) {
        let (f, op) = (self.f, self.f.op(inst));
        let text = match (op, op.info().spelling) {
            (Op::SwitchMarker | Op::BrCond, _) => return,
            (Op::BuildVector, _) => self.build_vector(inst),
            (Op::UMulH, _) => self.high_product(inst, "zext"),
            (Op::SMulH, _) => self.high_product(inst, "sext"),
            (Op::Intrinsic(intrinsic), _) => self.row(inst, intrinsic),
            (_, Spelling::Intrinsic(name)) => self.intrinsic(inst, name),
            (_, Spelling::Keyword(keyword)) => {
                format!("{keyword}{}{}", self.flags(inst), self.operands(inst))
            }
            (_, Spelling::Expanded) => unreachable!("each expanded opcode has its arm above"),
        } + &self.attachments(inst);
        match *f.defs(inst) {
            [first, second] => {
                let (ty, pair) = (self.result_type(inst), self.temporary(&text));
                self.line(Some(first), &format!("extractvalue {ty} {pair}, 0"));
                self.line(Some(second), &format!("extractvalue {ty} {pair}, 1"));
            }
            ref defs => self.line(defs.first().copied(), &text),
        }
    }

    fn result_type(&self, inst: Inst) -> String {
        match *self.f.defs(inst) {
            [] => "void".to_owned(),
            [result] => self.type_of(result),
            ref results => format!("{{ {} }}", commas(results.iter().map(|&result| self.type_of(result)))),
        }
    }

    fn gives_float(&self, inst: Inst) -> bool {
        matches!(*self.f.defs(inst), [result] if self.f.ty(result).float_kind().is_some())
    }

    /// The flags that LLVM allows on this instruction.
    fn flags(&self, inst: Inst) -> String {
        let (op, flags) = (self.f.op(inst), self.f.flags(inst));
        let allowed = match op {
            Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Trunc => Flags::NUW | Flags::NSW,
            Op::UDiv | Op::SDiv | Op::LShr | Op::AShr => Flags::EXACT,
            Op::Or => Flags::DISJOINT,
            Op::ZExt | Op::UiToFp => Flags::NNEG,
            Op::PtrAdd => Flags::INBOUNDS | Flags::NUW,
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. } => Flags::VOLATILE,

            Op::Select | Op::Phi | Op::Call(_) | Op::Intrinsic(_) if self.gives_float(inst) => {
                Flags::FAST_MATH
            }
            _ if op.takes_fast_math() => Flags::FAST_MATH,
            _ => Flags::empty(),
        };
        let is_atomic = matches!(op, Op::Load(access) | Op::Store(access) if access.is_atomic());
        let words = match flags & allowed {
            Flags::FAST_MATH => " fast".to_owned(),
            shown => shown.iter_names().map(|(name, _)| format!(" {}", name.to_lowercase())).collect(),
        };
        format!("{}{words}", when(is_atomic, " atomic"))
    }

    fn attachments(&self, inst: Inst) -> String {
        let (op, flags) = (self.f.op(inst), self.f.flags(inst));
        let mut text = String::new();
        if flags.contains(Flags::ULP_1) && self.gives_float(inst) {
            text += &format!(
                ", !fpmath !{{float {}}}",
                if flags.contains(Flags::ULP_2_5) { "2.5" } else { "1.0" }
            );
        }
        if !matches!(op, Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. }) {
            return text;
        }
        if flags.contains(Flags::NOT_PRIVATE) {
            let private = u32::from(self.module.cx.layout.alloca_space().0);
            text += &format!(", !noalias.addrspace !{{i32 {private}, i32 {}}}", private + 1);
        }
        for (kind, meaning) in METADATA_KINDS.meanings() {
            if let Meaning::Marker(flag) = meaning
                && flags.contains(flag)
            {
                text += &format!(", !{kind} !{{{}}}", when(flag == Flags::NONTEMPORAL, "i32 1"));
            }
        }
        text
    }

    /// What follows the keyword and the flags.
    fn operands(&self, inst: Inst) -> String {
        let (f, op, args) = (self.f, self.f.op(inst), self.f.args(inst));
        let (all, result) = (self.typed_list(args), self.result_type(inst));
        let binary = || format!("{}, {}", self.typed(args[0]), self.value(args[1]));
        match op {
            Op::ICmp(cond) => format!(" {} {}", cond.keyword(), binary()),
            Op::FCmp(cond) => format!(" {} {}", cond.keyword(), binary()),
            _ if matches!(op.info().shape, Shape::Int(2) | Shape::Float(2)) => format!(" {}", binary()),
            _ if op == Op::Bitcast || op.info().shape == Shape::Convert => format!(" {all} to {result}"),
            Op::PtrAdd => format!(" i8, {all}"),
            Op::VaArg => format!(" {all}, {result}"),
            Op::ExtractValue(index) | Op::InsertValue(index) => format!(" {all}, {index}"),
            Op::Phi => {
                let inputs = f.phi_inputs(inst).flat_map(|(pred, value)| {
                    let edges = self.edges.get(&(pred, f.block_of(inst))).copied().unwrap_or(1);
                    std::iter::repeat_n(format!("[ {}, {} ]", self.value(value), self.block(pred)), edges)
                });
                format!(" {result} {}", commas(inputs))
            }
            Op::Alloca { ty, align } => {
                let count = if f.as_bits(args[0]) == Some(1) { String::new() } else { format!(", {all}") };
                let space = address_space(f.ty(f.result(inst)).addr_space().unwrap_or_default());
                let comma = when(!space.is_empty(), ",");
                format!(" {}{count}, align {}{comma}{space}", self.module.ty(ty), align.bytes())
            }
            Op::Load(access) => format!(" {result}, {all}{}", self.access(access, "")),
            Op::Store(access) => format!(" {all}{}", self.access(access, "")),
            Op::AtomicRmw(update, access) => {
                format!(" {} {all}{}", update.keyword(), self.access(access, ""))
            }
            Op::CmpXchg { access, on_failure } => {
                format!(" {all}{}", self.access(access, &format!(" {}", on_failure.keyword())))
            }
            Op::Fence(ordering, scope) => format!("{} {}", self.scope(scope), ordering.keyword()),
            Op::Call(site) => self.call(inst, site),
            _ if f.is_terminator(inst) || op.is_eh_pad() => self.control_operands(inst),
            _ => format!(" {all}"),
        }
    }

    fn control_operands(&self, inst: Inst) -> String {
        let (f, args, targets) = (self.f, self.f.args(inst), self.f.targets(inst));
        let labels = |blocks: &[_]| commas(blocks.iter().map(|&block| self.label(block)));
        let unwind = |to: &[_]| {
            if to.is_empty() { "unwind to caller".to_owned() } else { format!("unwind {}", labels(to)) }
        };
        match f.op(inst) {
            Op::Br => match f.branch(f.block_of(inst)) {
                Some(branch) => {
                    format!(
                        " {}, {}",
                        self.typed(branch.condition),
                        labels(&[branch.if_true, branch.if_false])
                    )
                }
                None => format!(" {}", labels(targets)),
            },
            Op::Switch => {
                let cases = args.iter().zip(targets).skip(1);
                let cases: String = cases
                    .map(|(&case, &to)| format!("    {}, {}\n", self.typed(case), self.label(to)))
                    .collect();
                format!(" {}, {} [\n{cases}  ]", self.typed(args[0]), self.label(targets[0]))
            }
            Op::Ret if args.is_empty() => " void".to_owned(),
            Op::Unreachable => String::new(),
            Op::IndirectBr => format!(" {}, [{}]", self.typed(args[0]), labels(targets)),
            Op::Invoke(site) => {
                format!("{} to {} {}", self.call(inst, site), labels(&targets[..1]), unwind(&targets[1..]))
            }
            Op::LandingPad { cleanup } => {
                let kind = |clause: Value| {
                    if matches!(f.ty(clause), Type::Aggregate(_)) { "filter" } else { "catch" }
                };
                let clauses: String =
                    args.iter().map(|&arg| format!(" {} {}", kind(arg), self.typed(arg))).collect();
                format!(" {}{}{clauses}", self.result_type(inst), when(cleanup, " cleanup"))
            }
            Op::CatchSwitch { unwinds } => {
                let (handlers, rest) = targets.split_at(targets.len() - usize::from(unwinds));
                format!(" within {} [{}] {}", self.value(args[0]), labels(handlers), unwind(rest))
            }
            Op::CatchPad | Op::CleanupPad => {
                format!(" within {} [{}]", self.value(args[0]), self.typed_list(&args[1..]))
            }
            Op::CatchRet => format!(" from {} to {}", self.value(args[0]), labels(targets)),
            Op::CleanupRet => format!(" from {} {}", self.value(args[0]), unwind(targets)),
            _ => format!(" {}", self.typed_list(args)),
        }
    }

    fn scope(&self, scope: Scope) -> String {
        let is_spirv = self.module.cx.triple.as_ref().is_some_and(|triple| triple.starts_with("spir"));
        let name = match scope {
            Scope::System => return String::new(),
            Scope::Subgroup if is_spirv => "subgroup",
            Scope::Device if is_spirv => "device",
            _ => scope.keyword(),
        };
        format!(" syncscope(\"{name}\")")
    }

    fn access(&self, access: Access, on_failure: &str) -> String {
        let atomic = format!("{} {}{on_failure}", self.scope(access.scope), access.ordering.keyword());
        format!("{}, align {}", when(access.is_atomic(), &atomic), access.align.bytes())
    }

    fn call(&self, inst: Inst, site: CallSite) -> String {
        let (module, signature) = (self.module, self.module.cx.signature(site.signature));
        let (callee, args) = (self.f.args(inst)[0], &self.f.args(inst)[1..]);
        let (args, funclet) = args.split_at(args.len() - usize::from(site.in_funclet));
        let args = args.iter().enumerate().map(|(index, &arg)| {
            let attributes = signature.params.get(index).map(|param| module.param_attributes(param));
            format!("{}{} {}", self.type_of(arg), attributes.unwrap_or_default(), self.value(arg))
        });
        let param_types = signature.params.iter().map(|param| module.ty(param.ty)).chain(["...".to_owned()]);
        format!(
            "{}{}{} {}{} {}({}){}{}",
            convention(signature.conv),
            module.param_attributes(&signature.result),
            address_space(self.f.ty(callee).addr_space().unwrap_or_default()),
            module.ty(signature.result.ty),
            when(signature.variadic, &format!(" ({})", commas(param_types))),
            self.value(callee),
            commas(args),
            function_attributes(site.attrs),
            when(site.in_funclet, &format!(" [ \"funclet\"({}) ]", self.typed_list(funclet))),
        )
    }

    fn intrinsic(&self, inst: Inst, name: &str) -> String {
        let (f, op) = (self.f, self.f.op(inst));
        let (args, defs) = (f.args(inst), f.defs(inst));
        let overloaded: &[Value] = match op {
            Op::Trap => &[],
            Op::UCmp | Op::SCmp | Op::FpToUiSat | Op::FpToSiSat => &[defs[0], args[0]],
            Op::FFrexp => defs,
            Op::FPowI | Op::FLdexp | Op::PtrMask | Op::MemCpy { .. } | Op::MemMove { .. } => args,
            Op::MemSet { .. } => &[args[0], args[2]],
            _ => &args[..1],
        };
        let has = |flag| ("i1", f.flags(inst).contains(flag).to_string());
        let (aligns, setting): (&[Align], _) = match op {
            Op::Abs | Op::Ctlz | Op::Cttz => (&[], Some(has(Flags::EDGE_POISON))),
            Op::IsFpClass(mask) => (&[], Some(("i32", mask.to_string()))),
            Op::MemCpy { dst, src } | Op::MemMove { dst, src } => (&[dst, src], Some(has(Flags::VOLATILE))),
            Op::MemSet { dst } => (&[dst], Some(has(Flags::VOLATILE))),
            _ => (&[], None),
        };

        let args = args.iter().enumerate().map(|(index, &arg)| {
            let align = aligns.get(index).map(|align| format!("align {} ", align.bytes()));
            (self.type_of(arg), align.unwrap_or_default() + &self.value(arg))
        });
        let setting = setting.map(|(ty, value)| (ty.to_owned(), value));
        let overloads: Vec<Type> = overloaded.iter().map(|&value| f.ty(value)).collect();
        self.declared_call(inst, name, &overloads, args.chain(setting).collect())
    }

    fn row(&self, inst: Inst, intrinsic: Intrinsic) -> String {
        let (f, row) = (self.f, intrinsic.row());
        if row.behaviour.is_assembly {
            return self.assembly(inst, row.behaviour.attrs.contains(FnAttrs::NO_WRITE));
        }
        let [results, types] = [f.defs(inst), f.args(inst)]
            .map(|values| values.iter().map(|&value| f.ty(value)).collect::<Vec<_>>());
        let mut args: Vec<_> = f.args(inst).iter().map(|&arg| (self.type_of(arg), self.value(arg))).collect();
        if row.behaviour.is_constrained {
            args.extend(
                ["round.dynamic", "fpexcept.strict"]
                    .map(|word| ("metadata".to_owned(), format!("!{word:?}"))),
            );
        }
        self.declared_call(inst, row.name, &row.overloads(&results, &types), args)
    }

    fn assembly(&self, inst: Inst, is_pure: bool) -> String {
        let (&number, args) = self.f.args(inst).split_first().expect("assembly has its number");
        let Assembly { text, constraints } =
            &self.module.cx.assemblies[self.f.as_bits(number).unwrap_or(0) as usize];
        let (effects, memory) = if is_pure { ("", " memory(none)") } else { (" sideeffect", "") };
        let (ty, args) = (self.result_type(inst), commas(args.iter().map(|&arg| self.typed(arg))));
        format!("call {ty} asm{effects} {}, {}({args}) convergent{memory}", quoted(text), quoted(constraints))
    }

    /// A call of an intrinsic. Each argument is its type and what follows that.
    fn declared_call(
        &self,
        inst: Inst,
        name: &str,
        overloads: &[Type],
        args: Vec<(String, String)>,
    ) -> String {
        let suffix: String = overloads.iter().map(|&ty| format!(".{}", mangled(ty))).collect();
        let callee = format!("{} @llvm.{name}{suffix}", self.result_type(inst));
        let types = commas(args.iter().map(|(ty, _)| ty.clone()));
        self.module.intrinsics.borrow_mut().insert(format!("declare {callee}({types})\n"));
        let args = commas(args.iter().map(|(ty, value)| format!("{ty} {value}")));
        format!("call{} {callee}({args})", self.flags(inst))
    }

    fn build_vector(&mut self, inst: Inst) -> String {
        let (ty, mut text) = (self.result_type(inst), String::new());
        for (index, &lane) in self.f.args(inst).iter().enumerate() {
            let vector = if index == 0 { "undef".to_owned() } else { self.temporary(&text) };
            text = format!("insertelement {ty} {vector}, {}, i32 {index}", self.typed(lane));
        }
        text
    }

    fn high_product(&mut self, inst: Inst, extend: &str) -> String {
        let ty = self.f.ty(self.f.result(inst));
        let bits = ty.int_bits().expect("the operands are integers");
        let wide = self.module.ty(ty.with_lane(Scalar::Int(2 * bits)));
        let [a, b] =
            self.f.first_args(inst).map(|x| self.temporary(&format!("{extend} {} to {wide}", self.typed(x))));
        let product = self.temporary(&format!("mul {wide} {a}, {b}"));
        let amount = if ty.is_vector() { format!("splat (i{} {bits})", 2 * bits) } else { bits.to_string() };
        let high = self.temporary(&format!("lshr {wide} {product}, {amount}"));
        format!("trunc {wide} {high} to {}", self.module.ty(ty))
    }
}

/// A scalar or vector type as the name of an intrinsic spells it.
fn mangled(ty: Type) -> String {
    match ty {
        Type::Vector(lane, lanes) => format!("v{lanes}{}", mangled(lane.into())),
        Type::Int(bits) => format!("i{bits}"),
        Type::Float(FloatKind::BFloat) => "bf16".to_owned(),
        Type::Float(kind) => format!("f{}", kind.bits()),
        _ => format!("p{}", ty.addr_space().unwrap_or_default().0),
    }
}
