//! The type rules of generic opcodes.

use std::fmt::Display;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::mir::generic::{Access, CallSite, Ordering, RmwOp, Shape};
use crate::mir::intrinsic::Role;
use crate::mir::{Const, Context, Fault, Function, Inst, Intrinsic, Op, Scalar, Type};

/// Needs a function in SSA form.
pub(super) fn check(cx: &Context, f: &Function) -> Result<(), Fault> {
    let symbol = &cx.symbols[f.symbol];
    let Some(signature) = symbol.as_function().map(|decl| cx.signature(decl.signature)) else {
        return Err(Fault::invalid(
            format_args!("`@{}` has a body but is no function", symbol.name),
            symbol.loc,
        ));
    };
    if !f.params().iter().map(|&param| f.ty(param)).eq(signature.params.iter().map(|param| param.ty)) {
        return Err(Fault::invalid("the parameters differ from the function's signature", symbol.loc));
    }
    let mut types = Vec::with_capacity(16);
    for inst in f.all_insts().filter(|&inst| !is_plain_arithmetic(f, inst)) {
        types.clear();
        f.operands(inst).iter().for_each(|&value| types.push(f.ty(value)));
        let (results, args) = types.split_at(f.defs(inst).len());
        let site = Site { cx, f, inst, op: f.op(inst), results, args };
        site.check_types(signature.result.ty).map_err(|rule| site.fault(rule))?;
        site.check_place().map_err(|message| Fault::invalid(message, f.loc(inst)))?;
    }
    Ok(())
}

/// Whether `inst` computes an integer or a float from so many of that type as its opcode takes. Half of all instructions do.
#[inline(always)]
fn is_uniform(f: &Function, inst: Inst) -> bool {
    let &[result] = f.defs(inst) else { return false };
    let (ty, args) = (f.ty(result), f.args(inst));
    let count = match f.op(inst).info().shape {
        Shape::Int(count) if is_int(ty) => count,
        Shape::Float(count) if is_float(ty) => count,
        _ => return false,
    };
    args.len() == usize::from(count) && args.iter().all(|&arg| f.ty(arg) == ty)
}

/// Whether that is all that there is to check.
fn is_plain_arithmetic(f: &Function, inst: Inst) -> bool {
    is_uniform(f, inst) && !matches!(f.op(inst), Op::BSwap) && f.targets(inst).is_empty()
}

/// On failure, the broken rule, worded to follow the opcode's name.
type Verdict = Result<(), &'static str>;

fn require(holds: bool, rule: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(rule) }
}

fn is_int(ty: Type) -> bool {
    ty.int_bits().is_some()
}

fn is_float(ty: Type) -> bool {
    ty.float_kind().is_some()
}

fn is_pointer(ty: Type) -> bool {
    ty.addr_space().is_some()
}

fn is_sized(ty: Type) -> bool {
    !matches!(ty, Type::Void | Type::Token)
}

fn booleans_like(ty: Type) -> Type {
    ty.with_lane(Scalar::Int(1))
}

fn same_shape(a: Type, b: Type) -> bool {
    booleans_like(a) == booleans_like(b)
}

/// An instruction, with the types of its results and operands.
struct Site<'a> {
    cx: &'a Context,
    f: &'a Function,
    inst: Inst,
    op: Op,
    results: &'a [Type],
    args: &'a [Type],
}

impl Site<'_> {
    fn fault(&self, rule: &str) -> Fault {
        let name = self.op.llvm_name();
        let (args, results) = (self.list(self.args), self.list(self.results));
        Fault::invalid(
            format_args!("`{name}` {rule}; here it takes {args} and gives {results}"),
            self.f.loc(self.inst),
        )
    }

    fn list(&self, types: &[Type]) -> impl Display {
        const SHOWN: usize = 8;
        let mut names: SmallVec<[String; SHOWN]> =
            types.iter().take(SHOWN).map(|&ty| self.cx.types.display(ty).to_string()).collect();
        names.extend((types.len() > SHOWN).then(|| "…".to_owned()));
        if names.is_empty() { "nothing".to_owned() } else { format!("`{}`", names.join(", ")) }
    }

    fn check_types(&self, returned: Type) -> Verdict {
        require(
            !self.results.iter().chain(self.args).any(|ty| matches!(ty, Type::Void)),
            "cannot use `void`",
        )?;
        match self.op.info().shape {
            Shape::Int(_) => {
                require(is_uniform(self.f, self.inst), "needs integers of one type")?;
                let has_whole_pairs = self.args[0].int_bits().is_some_and(|bits| bits % 16 == 0);
                require(self.op != Op::BSwap || has_whole_pairs, "needs an even number of bytes")
            }
            Shape::Float(_) => require(is_uniform(self.f, self.inst), "needs floats of one type"),
            Shape::Overflow => require(
                matches!(*self.args, [a, b] if is_int(a) && a == b && self.results == [a, booleans_like(a)]),
                "needs two integers of one type, and gives that type and a boolean",
            ),
            Shape::Convert => match (self.args, self.results) {
                (&[from], &[to]) if same_shape(from, to) => self.check_conversion(from, to),
                _ => Err("needs one operand with as many lanes as its result"),
            },
            Shape::LaneWise => self.check_lane_wise(),
            Shape::Special => self.check_special(returned),
        }
    }

    fn check_conversion(&self, from: Type, to: Type) -> Verdict {
        let (from_bits, to_bits) = (self.cx.layout.bits_of(from), self.cx.layout.bits_of(to));
        let (ints, floats) = (is_int(from) && is_int(to), is_float(from) && is_float(to));
        match self.op {
            Op::Trunc => require(ints && to_bits < from_bits, "makes an integer narrower"),
            Op::ZExt | Op::SExt => require(ints && to_bits > from_bits, "makes an integer wider"),
            Op::FpTrunc => require(floats && to_bits < from_bits, "makes a float narrower"),
            Op::FpExt => require(floats && to_bits > from_bits, "makes a float wider"),
            Op::UiToFp | Op::SiToFp => require(is_int(from) && is_float(to), "turns an integer into a float"),
            Op::PtrToInt => require(is_pointer(from) && is_int(to), "turns a pointer into an integer"),
            Op::IntToPtr => require(is_int(from) && is_pointer(to), "turns an integer into a pointer"),
            Op::AddrSpaceCast => require(
                is_pointer(from) && is_pointer(to) && from != to,
                "takes a pointer to another address space",
            ),
            _ => require(is_float(from) && is_int(to), "turns a float into an integer"),
        }
    }

    fn check_lane_wise(&self) -> Verdict {
        let (args, results) = (self.args, self.results);
        let compares = |is_kind: fn(Type) -> bool| matches!(*args, [a, b] if is_kind(a) && a == b && results == [booleans_like(a)]);
        match self.op {
            Op::ICmp(_) => {
                require(compares(is_int) || compares(is_pointer), "compares integers or pointers of one type")
            }
            Op::FCmp(_) => require(compares(is_float), "compares floats of one type"),
            Op::IsFpClass(_) => {
                require(matches!(*args, [x] if is_float(x) && results == [booleans_like(x)]), "tests a float")
            }
            Op::UCmp | Op::SCmp => require(
                matches!((args, results), (&[a, b], &[r])
                    if is_int(a) && a == b && same_shape(a, r) && r.int_bits() > Some(1)),
                "compares integers of one type, and gives an integer of at least two bits",
            ),
            Op::FPowI => require(
                matches!(*args, [x, Type::Int(_)] if is_float(x) && results == [x]),
                "needs a float and a scalar integer",
            ),
            Op::FLdexp => require(
                matches!(*args, [x, e] if is_float(x) && is_int(e) && same_shape(x, e) && results == [x]),
                "needs a float and an integer",
            ),
            Op::FFrexp => require(
                matches!(*results, [x, e] if is_float(x) && is_int(e) && same_shape(x, e) && args == [x]),
                "splits a float into a float and an integer",
            ),
            Op::PtrAdd | Op::PtrMask => {
                let offsets = |pointer: Type| {
                    Some(pointer.with_lane(Scalar::Int(self.cx.layout.offset_bits(pointer.addr_space()?))))
                };
                require(
                    matches!(*args, [pointer, offset] if offsets(pointer) == Some(offset) && results == [pointer]),
                    "needs a pointer and an integer of its width",
                )
            }
            Op::Select => require(
                matches!(*args, [c, a, b] if (c == Type::I1 || c == booleans_like(a)) && a == b && results == [a]),
                "needs a boolean and two values of one type",
            ),
            _ => require(args.len() == 1 && args == results, "keeps its operand's type"),
        }
    }

    fn check_special(&self, returned: Type) -> Verdict {
        let (args, results) = (self.args, self.results);
        let is_statement = results.is_empty();
        match self.op {
            Op::Phi => require(args.iter().all(|&arg| arg == results[0]), "needs inputs of its own type"),
            Op::Bitcast => require(
                matches!((args, results), (&[from], &[to]) if self.can_bitcast(from, to)),
                "needs types of one size that are both pointers of one address space or both numbers",
            ),
            Op::BuildVector
            | Op::ExtractElement
            | Op::InsertElement
            | Op::ShuffleVector
            | Op::ExtractValue(_)
            | Op::InsertValue(_) => self.check_composite(),
            Op::Intrinsic(intrinsic) => self.check_intrinsic(intrinsic),
            Op::Call(site) | Op::Invoke(site) => self.check_call(site),
            Op::Switch | Op::SwitchMarker => self.check_cases(),
            Op::BrCond => require(is_statement && args == [Type::I1], "needs an `i1` condition"),
            Op::Ret => require(
                is_statement && if returned == Type::Void { args.is_empty() } else { args == [returned] },
                "must return the function's result type",
            ),
            Op::Br | Op::Unreachable | Op::Trap | Op::Fence(..) => {
                require(is_statement && args.is_empty(), "has no operand and no result")
            }
            Op::VaArg => require(
                matches!((args, results), ([Type::Ptr(_)], &[ty]) if is_sized(ty)),
                "needs a pointer, and gives a value",
            ),
            Op::VaCopy => {
                require(is_statement && matches!(args, [Type::Ptr(_), Type::Ptr(_)]), "needs two pointers")
            }
            Op::IndirectBr | Op::VaStart | Op::VaEnd => {
                require(is_statement && matches!(args, [Type::Ptr(_)]), "needs a pointer")
            }
            Op::Resume => require(is_statement && args.len() == 1, "needs one operand"),
            Op::LandingPad { .. } => require(results.len() == 1, "has one result"),
            Op::CatchRet | Op::CleanupRet => require(is_statement && args == [Type::Token], "needs a token"),
            Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad => require(
                args.first() == Some(&Type::Token) && results == [Type::Token],
                "takes and gives a token",
            ),
            _ => self.check_memory(),
        }
    }

    fn can_bitcast(&self, from: Type, to: Type) -> bool {
        from.scalar().is_some()
            && to.scalar().is_some()
            && from.addr_space() == to.addr_space()
            && self.cx.layout.bits_of(from) == self.cx.layout.bits_of(to)
    }

    fn check_composite(&self) -> Verdict {
        let field = |aggregate: Type, index: u32| match aggregate {
            Type::Aggregate(id) => self.cx.types[id].field(index.into()),
            _ => None,
        };
        let &[result] = self.results else { return Err("has one result") };
        match (self.op, self.args) {
            (Op::BuildVector, lanes) => require(
                result.is_vector()
                    && lanes.len() == usize::from(result.lanes())
                    && lanes.iter().all(|&lane| lane == result.lane()),
                "needs one operand for each lane",
            ),
            (Op::ExtractElement, args) => require(
                matches!(*args, [Type::Vector(lane, _), Type::Int(_)] if result == lane.into()),
                "needs a vector and an integer index",
            ),
            (Op::InsertElement, args) => require(
                matches!(*args, [vector @ Type::Vector(..), lane, Type::Int(_)]
                    if result == vector && lane == vector.lane()),
                "needs a vector, a value of its lanes' type and an integer index",
            ),
            (Op::ShuffleVector, &[a @ Type::Vector(lane, _), b, Type::Vector(Scalar::Int(32), lanes)])
                if a == b && result == Type::Vector(lane, lanes) =>
            {
                require(
                    self.has_mask_below(2 * u64::from(a.lanes())),
                    "needs a constant mask that names existing lanes",
                )
            }
            (Op::ShuffleVector, _) => Err("needs two vectors of one type and a mask of `i32`"),
            (Op::ExtractValue(index), &[aggregate]) => {
                require(field(aggregate, index) == Some(result), "must name a field of its result's type")
            }
            (Op::InsertValue(index), &[aggregate, value]) => require(
                result == aggregate && field(aggregate, index) == Some(value),
                "must name a field of its operand's type",
            ),
            _ => Err("needs an aggregate"),
        }
    }

    fn has_mask_below(&self, limit: u64) -> bool {
        let f = self.f;
        match f.as_const(f.args(self.inst)[2]) {
            Some(Const::Composite(mask)) => {
                mask.iter().all(|&lane| f.is_undef(lane) || f.as_bits(lane).is_some_and(|lane| lane < limit))
            }
            constant => constant == Some(&Const::Undef),
        }
    }

    fn check_call(&self, site: CallSite) -> Verdict {
        let signature = self.cx.signature(site.signature);
        let [Type::Ptr(_), args @ ..] = self.args else { return Err("needs a pointer to call") };
        let args = if site.in_funclet {
            args.strip_suffix(&[Type::Token]).ok_or("needs a funclet token")?
        } else {
            args
        };
        let fixed = signature.params.len();
        require(
            (args.len() == fixed || signature.variadic && args.len() > fixed)
                && signature.params.iter().zip(args).all(|(param, &arg)| param.ty == arg),
            "needs arguments that match its function type",
        )?;
        let result = signature.result.ty;
        require(
            if result == Type::Void { self.results.is_empty() } else { self.results == [result] },
            "gives what its function type returns",
        )
    }

    fn check_intrinsic(&self, intrinsic: Intrinsic) -> Verdict {
        let row = intrinsic.row();
        require(row.admits(self.results, self.args), "has another signature")?;
        if row.behaviour.is_assembly {
            let number = self.f.as_bits(self.f.args(self.inst)[0]);
            return require(
                number.is_some_and(|it| it < self.cx.assemblies.len() as u64),
                "names no assembly",
            );
        }
        let mut settings = row.operands(Role::Immediate).chain(row.operands(Role::CachePolicy));
        require(
            settings.all(|at| self.f.as_bits(self.f.args(self.inst)[at]).is_some()),
            "needs constants for its settings",
        )
    }

    fn check_cases(&self) -> Verdict {
        let ([selector @ Type::Int(_), cases @ ..], []) = (self.args, self.results) else {
            return Err("needs an integer selector");
        };
        require(cases.iter().all(|case| case == selector), "needs cases of its selector's type")?;
        let mut seen = FxHashSet::default();
        self.f.args(self.inst)[1..].iter().try_for_each(|&case| {
            require(
                matches!(self.f.as_const(case), Some(Const::Bits(_) | Const::Composite(_))),
                "needs constant cases",
            )?;
            require(seen.insert(case), "has the same case twice")
        })
    }

    fn check_memory(&self) -> Verdict {
        use Type::{Int, Ptr};
        match (self.op, self.args, self.results) {
            (Op::Alloca { ty, .. }, [Int(_)], [Ptr(_)]) => require(is_sized(ty), "needs a type with a size"),
            (Op::Alloca { .. }, ..) => Err("needs an integer count"),
            (Op::Load(access), [Ptr(_)], &[ty]) => {
                require(!matches!(access.ordering, Ordering::Release | Ordering::AcqRel), "cannot release")?;
                self.check_access(access, ty)
            }
            (Op::Store(access), &[ty, Ptr(_)], []) => {
                require(!matches!(access.ordering, Ordering::Acquire | Ordering::AcqRel), "cannot acquire")?;
                self.check_access(access, ty)
            }
            (Op::Load(_) | Op::Store(_), ..) => Err("needs a pointer"),
            (Op::AtomicRmw(op, access), &[Ptr(_), ty], results) if results == [ty] => {
                match op {
                    RmwOp::Xchg => {}
                    RmwOp::FAdd
                    | RmwOp::FSub
                    | RmwOp::FMax
                    | RmwOp::FMin
                    | RmwOp::FMaximum
                    | RmwOp::FMinimum
                    | RmwOp::FMaximumNum
                    | RmwOp::FMinimumNum => {
                        require(is_float(ty), "needs a float for this operation")?;
                    }
                    _ => require(matches!(ty, Int(_)), "needs an integer for this operation")?,
                }
                self.check_update(access, ty)
            }
            (Op::AtomicRmw(..), ..) => Err("needs a pointer and a value, and gives that value's type"),
            (Op::CmpXchg { access, .. }, &[Ptr(_), ty @ (Int(_) | Ptr(_)), new], results)
                if new == ty && results == [ty, Type::I1] =>
            {
                self.check_update(access, ty)
            }
            (Op::CmpXchg { .. }, ..) => Err("needs a pointer and two integers or pointers of one type"),
            (Op::MemCpy { .. } | Op::MemMove { .. }, [Ptr(_), Ptr(_), Int(_)], [])
            | (Op::MemSet { .. }, [Ptr(_), Int(8), Int(_)], []) => Ok(()),
            (Op::MemSet { .. }, ..) => Err("needs a pointer, a byte and a length"),
            _ => Err("needs two pointers and a length"),
        }
    }

    fn check_update(&self, access: Access, ty: Type) -> Verdict {
        require(access.ordering > Ordering::Unordered, "must be at least monotonic")?;
        self.check_access(access, ty)
    }

    fn check_access(&self, access: Access, ty: Type) -> Verdict {
        require(is_sized(ty), "needs a type with a size")?;
        let bits = self.cx.layout.bits_of(ty);
        require(
            !access.is_atomic() || ty.scalar().is_some() && bits >= 8 && bits.is_power_of_two(),
            "can be atomic only on a number or a pointer whose size is a power of two bytes",
        )
    }

    /// The blocks that the instruction names, and its place among its neighbours.
    fn check_place(&self) -> Verdict {
        let (f, inst) = (self.f, self.inst);
        let count = f.targets(inst).len();
        let has_its_targets = match self.op {
            Op::Phi | Op::IndirectBr => true,
            Op::Br | Op::BrCond | Op::CatchRet => count == 1,
            Op::Switch => count == self.args.len(),
            Op::Invoke(_) => count == 2,
            Op::CleanupRet => count <= 1,
            Op::CatchSwitch { unwinds } => count > unwinds.into(),
            _ => count == 0,
        };
        require(has_its_targets, "this instruction names the wrong number of blocks")?;
        require(
            self.op != Op::BrCond || f.next_inst(inst).is_some_and(|next| f.op(next) == Op::Br),
            "`G_BR` must follow `G_BRCOND`",
        )?;
        require(
            !self.op.is_eh_pad() || f.prev_inst(inst).is_none_or(|prev| f.is_phi(prev)),
            "an exception pad must be the first instruction after its block's phis",
        )
    }
}
