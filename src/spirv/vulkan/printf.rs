//! `vulkan-printf`: makes `printf` append a record to a part of the module's data, which the host then prints.
//!
//! Needs inlined kernels, and comes before their variables are laid out. A string stays in the module's data, and the
//! record says how far from the start of the buffer.
//!
//! ```text
//! printf(@format, %x)     →     %at = G_ATOMICRMW(add) @lanec.printf, 16
//!                               if %at + 16 fits { store [16, @format - @lanec.printf, 4, %x] }
//! ```

use rspirv::spirv::OpenclStd100Op as Ocl;

use super::declare;
use crate::lower::expand::control;
use crate::mir::generic::{Access, IntCond, Ordering, RmwOp, Scope};
use crate::mir::{
    Aggregate, Align, Builder, Const, Context, Fault, FloatKind, Initializer, Inst, Module, Op, SymbolKind,
    Type, Value, Variable,
};
use crate::spirv::native::Native;
use crate::spirv::target::GLOBAL;

pub(super) const BUFFER: &str = "lanec.printf";
/// OpenCL's least size, for the count of bytes and the records after it.
pub(super) const BUFFER_BYTES: u64 = 1 << 20;

pub(crate) fn run(module: &mut Module) -> Result<(), Fault> {
    let natives = Native::by_symbol(module);
    let (Module { context: cx, functions }, mut buffer) = (module, None);
    for f in functions {
        let prints = |&inst: &Inst| {
            f.callee(inst).is_some_and(|callee| natives[callee] == Some(Native::OpenCl(Ocl::printf)))
        };
        for call in f.list_insts().into_iter().rev().filter(prints).collect::<Vec<_>>() {
            let b = &mut Builder::before(f, call);
            let symbol = *buffer.get_or_insert_with(|| {
                let ty =
                    cx.intern_aggregate(Aggregate::Array { element: Type::I32, length: BUFFER_BYTES / 4 });
                let initializer = Some(Initializer::Zero);
                let variable = Variable {
                    ty,
                    align: Align::DWORD,
                    is_constant: false,
                    is_externally_initialized: false,
                    initializer,
                };
                declare(cx, BUFFER.into(), GLOBAL, b.loc, SymbolKind::Variable(variable))
            });
            let start = b.f.constant(Type::Ptr(GLOBAL), Const::Address { symbol, offset: 0 });
            let status = append(cx, b, call, start)?;
            f.replace_value(f.result(call), status);
            f.remove_inst(call);
        }
        f.resolve_aliases();
    }
    Ok(())
}

/// Gives 0, or -1 if the buffer is full.
fn append(cx: &Context, b: &mut Builder, call: Inst, start: Value) -> Result<Value, Fault> {
    let (mut fields, mut size) = (Vec::new(), 4);
    for (index, arg) in b.f.args(call).to_vec().into_iter().enumerate().skip(1) {
        let value = as_stored(b, arg, start);
        if b.f.ty(value).scalar().is_none() {
            return Err(Fault::unsupported(
                "on Vulkan, printing what is no number, vector or pointer",
                b.loc,
            ));
        }
        let bytes = cx.layout.size_of(b.f.ty(value)) as i64;
        if index == 1 {
            fields.push((size, b.cast(Op::Trunc, Type::I32, value)));
            size += 4;
        } else {
            fields.extend([(size, b.f.int(Type::I32, bytes)), (size + 4, value)]);
            size += 4 + ((bytes + 3) & !3);
        }
    }
    let length = b.f.int(Type::I32, size);
    fields.push((0, length));

    let access = Access { align: Align::DWORD, ordering: Ordering::Monotonic, scope: Scope::Device };
    let room = b.f.int(Type::I32, BUFFER_BYTES as i64 - 4);
    let used = b.value(Op::AtomicRmw(RmwOp::Add, access), Type::I32, &[start, length]);
    let end = b.add(used, length);
    let (fits, failure) = (b.icmp(IntCond::Ule, end, room), b.f.int(Type::I32, -1));
    // So that the count never wraps round.
    b.value(Op::AtomicRmw(RmwOp::UMin, access), Type::I32, &[start, room]);
    let [status] = control::when(b, fits, [failure], |b| {
        let used = b.cast(Op::ZExt, Type::I64, used);
        for (offset, value) in fields {
            let offset = b.add(used, 4 + offset);
            let address = b.binary(Op::PtrAdd, start, offset);
            b.store(value, address, Align::DWORD);
        }
        [b.f.zero(Type::I32)]
    });
    Ok(status)
}

/// A pointer becomes its distance from `start`. C's promotion of a `float` is undone, since a device may lack `double`.
fn as_stored(b: &mut Builder, arg: Value, start: Value) -> Value {
    let arg = b.f.resolve(arg);
    match (b.f.ty(arg), b.f.def_op(arg), b.f.as_bits(arg)) {
        (Type::Ptr(_), ..) => {
            let [address, start] = [arg, start].map(|pointer| b.cast(Op::PtrToInt, Type::I64, pointer));
            b.sub(address, start)
        }
        (Type::F64, Some((Op::FpExt, &[narrow])), _) if b.f.ty(narrow) != Type::Float(FloatKind::BFloat) => {
            narrow
        }
        (Type::F64, _, Some(bits)) => b.f.int(Type::I64, bits as i64),
        _ => arg,
    }
}
