//! Turns a kernel's steps into generic MIR for one target.

use rustc_hash::FxHashMap;

use super::{Axis, Id, Kernel, Query, Step};
use crate::mir::generic::{Branch, CallSite, Ordering, Scope};
use crate::mir::platform::Launch;
use crate::mir::{
    AddrSpace, Aggregate, Align, Block, Builder, CallConv, Const, Context, Fault, FnAttrs, Function,
    FunctionDecl, Initializer, Intrinsic, KernelArgInfo, Linkage, Loc, Module, Op, Param, Position,
    Signature, Symbol, SymbolData, SymbolKind, Type, Value, Variable, Visibility, verify_generic,
};

/// Both targets give these address spaces the same numbers.
const GLOBAL: AddrSpace = AddrSpace(1);
const LOCAL: AddrSpace = AddrSpace(3);

/// `cx` describes the target, and has no symbol yet.
pub(crate) fn module(kernel: &Kernel, mut cx: Context) -> Result<Module, Fault> {
    let launch = cx.platform.launch;
    let conv = if launch.is_some() { CallConv::AmdgpuKernel } else { CallConv::SpirKernel };
    let decl = declaration(&mut cx, kernel, conv);
    let mut f = Function::new(add_symbol(&mut cx, &kernel.name, SymbolKind::Function(decl)));
    let block = f.append_block();

    let (values, blocks, callees) = Default::default();
    let mut replay = Replay { cx, f, block, launch, values, blocks, callees };
    for (id, step) in kernel.steps.iter().enumerate() {
        if let Some(value) = replay.step(id, step)? {
            replay.values.insert(id, value);
        }
    }
    replay.builder().inst(Op::Ret, &[], &[]);
    verify_generic(&replay.cx, &replay.f)?;
    Ok(Module { context: replay.cx, functions: vec![replay.f] })
}

fn declaration(cx: &mut Context, kernel: &Kernel, conv: CallConv) -> FunctionDecl {
    let params = kernel.steps.iter().filter_map(|step| {
        let Step::Param { name, kind, is_buffer } = step else { return None };
        let (ty, star) = if *is_buffer { (Type::Ptr(GLOBAL), "*") } else { (kind.ty, "") };
        let type_name = format!("{}{star}", kind.name);
        Some((Param::from(ty), KernelArgInfo { name: name.clone(), type_name, ..KernelArgInfo::default() }))
    });
    let (params, kernel_args): (Vec<_>, _) = params.unzip();
    let signature = Signature { conv, result: Type::Void.into(), params: params.into(), variadic: false };
    FunctionDecl { kernel_args, ..FunctionDecl::new(cx.intern_signature(signature)) }
}

fn add_symbol(cx: &mut Context, name: &str, kind: SymbolKind) -> Symbol {
    let (linkage, space) = match kind {
        SymbolKind::Variable(_) => (Linkage::Internal, LOCAL),
        _ => (Linkage::External, AddrSpace(0)),
    };
    let (name, visibility, loc) = (name.to_owned(), Visibility::Default, Loc::default());
    cx.symbols.push(SymbolData { name, linkage, visibility, space, loc, kind })
}

struct Replay {
    cx: Context,
    f: Function,
    block: Block,
    /// For AMDGPU. SPIR-V asks OpenCL's builtins instead.
    launch: Option<Launch>,
    values: FxHashMap<Id, Value>,
    blocks: FxHashMap<Id, Block>,
    callees: FxHashMap<String, Symbol>,
}

impl Replay {
    fn builder(&mut self) -> Builder<'_> {
        Builder::new(&mut self.f, Position::End(self.block), Loc::default())
    }

    fn value(&self, id: Id) -> Result<Value, Fault> {
        let stranger = || Fault::invalid("a value of another kernel is used", Loc::default());
        self.values.get(&id).copied().ok_or_else(stranger)
    }

    fn address(&mut self, symbol: Symbol) -> Value {
        self.f.constant(Type::Ptr(self.cx.symbols[symbol].space), Const::Address { symbol, offset: 0 })
    }

    /// Returns the step's result, if it has one.
    fn step(&mut self, id: Id, step: &Step) -> Result<Option<Value>, Fault> {
        Ok(Some(match *step {
            Step::Param { kind, is_buffer, .. } => {
                self.f.add_param(if is_buffer { Type::Ptr(GLOBAL) } else { kind.ty })
            }
            Step::Constant(ty, bits) => self.f.constant(ty, Const::Bits(bits)),
            Step::LocalArray { element, length } => self.local_array(id, element, length),
            Step::Slot(ty) => {
                let (align, pointer) =
                    (self.cx.layout.align_of(ty), Type::Ptr(self.cx.layout.alloca_space()));
                let (one, start) = (self.f.int(Type::I32, 1), self.f.start_of(self.f.entry()));
                Builder::new(&mut self.f, start, Loc::default()).value(
                    Op::Alloca { ty, align },
                    pointer,
                    &[one],
                )
            }
            Step::Compute(op, ty, ref args) => {
                let args = args.iter().map(|&arg| self.value(arg)).collect::<Result<Vec<_>, _>>()?;
                self.builder().value(op, ty, &args)
            }
            Step::Query(query, axis) if let Some(launch) = self.launch => {
                self.amdgpu_query(launch, query, axis)
            }
            Step::Query(query, axis) => self.opencl_query(query, axis),
            Step::Element { array, index, element } => {
                let (array, index, size) =
                    (self.value(array)?, self.value(index)?, self.cx.layout.size_of(element));
                let offsets = self.cx.layout.offset_type(self.f.ty(array).addr_space().unwrap_or_default());
                let mut builder = self.builder();
                let index = builder.resize(Op::ZExt, offsets, index);
                let bytes = builder.binary_imm(Op::Shl, index, size.ilog2().into());
                builder.binary(Op::PtrAdd, array, bytes)
            }
            Step::Load(ty, address) => {
                let (address, align) = (self.value(address)?, self.cx.layout.align_of(ty));
                self.builder().load(ty, address, align)
            }
            _ => return self.statement(id, step).map(|()| None),
        }))
    }

    fn statement(&mut self, id: Id, step: &Step) -> Result<(), Fault> {
        match *step {
            Step::Store { value, address } => {
                let (value, address) = (self.value(value)?, self.value(address)?);
                let align = self.cx.layout.align_of(self.f.ty(value));
                self.builder().store(value, address, align);
            }
            Step::NewBlock => _ = self.blocks.insert(id, self.f.new_block()),
            Step::Enter(block) => {
                self.block = self.blocks[&block];
                self.f.place_block(self.block, None);
            }
            Step::Jump(block) => {
                let target = self.blocks[&block];
                self.builder().jump(target);
            }
            Step::Branch { condition, if_true, if_false } => {
                let (if_true, if_false) = (self.blocks[&if_true], self.blocks[&if_false]);
                let branch = Branch { condition: self.value(condition)?, if_true, if_false };
                self.builder().branch_on(branch);
            }
            _ => self.barrier(),
        }
        Ok(())
    }

    fn local_array(&mut self, id: Id, element: Type, length: u32) -> Value {
        let ty = self.cx.intern_aggregate(Aggregate::Array { element, length: length.into() });
        let (align, initializer) = (self.cx.layout.align_of(ty), Some(Initializer::Undef));
        let variable =
            Variable { ty, align, is_constant: false, is_externally_initialized: false, initializer };
        let name = format!("{}.local.{id}", self.cx.symbols[self.f.symbol].name);
        let symbol = add_symbol(&mut self.cx, &name, SymbolKind::Variable(variable));
        self.address(symbol)
    }

    /// Calls an OpenCL builtin, whose result is `undef` if it has none.
    fn call(&mut self, name: &str, result: Type, args: &[i64], attrs: FnAttrs) -> Value {
        let params = args.iter().map(|_| Type::I32.into()).collect();
        let signature = self.cx.intern_signature(Signature {
            conv: CallConv::SpirFunc,
            result: result.into(),
            params,
            variadic: false,
        });
        let callee = *self.callees.entry(name.to_owned()).or_insert_with(|| {
            let decl = FunctionDecl { attrs, ..FunctionDecl::new(signature) };
            add_symbol(&mut self.cx, name, SymbolKind::Function(decl))
        });
        let mut operands = vec![self.address(callee)];
        operands.extend(args.iter().map(|&arg| self.f.int(Type::I32, arg)));
        let op = Op::Call(CallSite { signature, attrs: FnAttrs::empty(), in_funclet: false });
        if result == Type::Void {
            self.builder().inst(op, &[], &operands);
            return self.f.undef(Type::I32);
        }
        self.builder().value(op, result, &operands)
    }

    fn barrier(&mut self) {
        const LOCAL_AND_GLOBAL_FENCE: i64 = 3;
        let attrs = FnAttrs::CONVERGENT | FnAttrs::NO_UNWIND;
        if self.launch.is_some() {
            self.builder().inst(Op::Fence(Ordering::Release, Scope::Workgroup), &[], &[]);
            self.builder().inst(Op::Intrinsic(const { Intrinsic::of("amdgcn.s.barrier") }), &[], &[]);
            self.builder().inst(Op::Fence(Ordering::Acquire, Scope::Workgroup), &[], &[]);
        } else {
            self.call("_Z7barrierj", Type::Void, &[LOCAL_AND_GLOBAL_FENCE], attrs);
        }
    }

    fn opencl_query(&mut self, query: Query, axis: Axis) -> Value {
        let name = match query {
            Query::GlobalId => "_Z13get_global_idj",
            Query::LocalId => "_Z12get_local_idj",
            Query::GroupId => "_Z12get_group_idj",
            Query::GroupSize => "_Z14get_local_sizej",
        };
        let attrs = FnAttrs::NO_READ | FnAttrs::NO_WRITE | FnAttrs::NO_UNWIND | FnAttrs::WILL_RETURN;
        let size = self.call(name, self.cx.layout.offset_type(GLOBAL), &[axis as i64], attrs);
        self.builder().resize(Op::ZExt, Type::I32, size)
    }

    fn amdgpu_query(&mut self, launch: Launch, query: Query, axis: Axis) -> Value {
        /// Offsets among the hidden arguments.
        const GROUP_SIZES: i64 = 12;
        const GLOBAL_OFFSETS: i64 = 40;
        match query {
            Query::LocalId => {
                self.builder().value(Op::Intrinsic(launch.item_ids[axis as usize]), Type::I32, &[])
            }
            Query::GroupId => {
                self.builder().value(Op::Intrinsic(launch.group_ids[axis as usize]), Type::I32, &[])
            }
            Query::GroupSize => self.hidden_argument(launch, Type::I16, GROUP_SIZES + 2 * axis as i64),
            Query::GlobalId => {
                let parts = [Query::GroupId, Query::GroupSize, Query::LocalId];
                let [group, size, local] = parts.map(|part| self.amdgpu_query(launch, part, axis));
                let offset = self.hidden_argument(launch, Type::I32, GLOBAL_OFFSETS + 8 * axis as i64);
                let mut builder = self.builder();
                let start = builder.binary(Op::Mul, group, size);
                let start = builder.binary(Op::Add, start, offset);
                builder.binary(Op::Add, start, local)
            }
        }
    }

    fn hidden_argument(&mut self, launch: Launch, ty: Type, offset: i64) -> Value {
        let record = Op::Intrinsic(launch.record);
        let base = self.builder().value(record, Type::Ptr(AddrSpace(4)), &[]);
        let (align, offset) = (Align::DWORD.at_offset(offset as u64), self.f.int(Type::I64, offset));
        let mut builder = self.builder();
        let address = builder.binary(Op::PtrAdd, base, offset);
        let value = builder.load(ty, address, align);
        builder.resize(Op::ZExt, Type::I32, value)
    }
}
