//! Replaces one call with a copy of its callee.

use smallvec::SmallVec;

use crate::mir::{
    Block, Builder, Context, Flags, Function, Inst, Op, Param, ParamAttrs, Position, Type, Value,
};
use crate::opt::copy::Copier;

/// Leaves an alias for the call's result. Takes time for the callee and for what follows the call
/// in its block, so the calls of one block are best replaced from the last to the first.
pub(super) fn splice(cx: &Context, f: &mut Function, call: Inst, callee: &Function) {
    let mut copier = Copier::default();
    let declared = &cx.signature(cx.decl(callee.symbol).signature).params;
    for (index, (&param, declared)) in callee.params().iter().zip(declared).enumerate() {
        let arg = f.args(call)[index + 1];
        copier.map_value(param, pass_argument(cx, f, call, declared, arg));
    }

    let head = f.block_of(call);
    let is_straight =
        callee.next_block(callee.entry()).is_none() && returned(callee, callee.entry()).is_some();
    let tail = (!is_straight).then(|| {
        let tail = f.split_at(call);
        f.remove_inst(f.last_inst(head).expect("the head jumps to the tail"));
        tail
    });
    let mut copies = Vec::with_capacity(callee.inst_count());
    let mut results: SmallVec<[(Block, Value); 2]> = SmallVec::new();
    let mut block = head;
    for original in callee.blocks() {
        if original != callee.entry() {
            block = f.insert_block_after(block);
            callee.block_name(original).inspect(|name| f.set_block_name(block, name));
        }
        copier.map_block(original, block);
        let end = if is_straight { Position::Before(call) } else { Position::End(block) };
        for inst in callee.insts(original) {
            copier.import_constants(f, callee, inst);
            if callee.op(inst) == Op::Ret {
                results.extend(callee.args(inst).first().map(|&result| (block, result)));
                tail.map(|tail| Builder::new(f, end, callee.loc(inst)).jump(tail));
                continue;
            }
            let position = if is_static_alloca(callee, inst) { f.start_of(f.entry()) } else { end };
            let copy = copier.copy(f, Some(callee), inst, position);
            // The callee's start is not the kernel's.
            f.set_flags(copy, f.flags(copy) - Flags::NOCLOBBER);
            copies.push(copy);
        }
    }
    copies.into_iter().for_each(|copy| copier.translate(f, copy));

    if let [old] = *f.defs(call) {
        results.iter_mut().for_each(|(_, result)| *result = copier.value(*result));
        let ty = f.ty(old);
        let new = match results[..] {
            [] => f.undef(ty),
            [(_, only)] => only,
            _ => Builder::before(f, call).phi(ty, &results),
        };
        f.replace_value(old, new);
    }
    f.remove_inst(call);
}

fn returned(f: &Function, block: Block) -> Option<Inst> {
    f.last_inst(block).filter(|&last| f.op(last) == Op::Ret)
}

/// Whether `inst` reserves a fixed amount of stack, once for each call.
pub(in crate::opt) fn is_static_alloca(f: &Function, inst: Inst) -> bool {
    matches!(f.op(inst), Op::Alloca { .. })
        && f.block_of(inst) == f.entry()
        && f.as_bits(f.args(inst)[0]).is_some()
}

/// The argument itself or, for a `byval` parameter, a copy of what it points to.
fn pass_argument(cx: &Context, f: &mut Function, call: Inst, param: &Param, arg: Value) -> Value {
    let Some(ty) = param.pointee.filter(|_| param.attrs.contains(ParamAttrs::BY_VAL)) else { return arg };
    let align = param.align.unwrap_or(cx.layout.align_of(ty));
    let (one, size) = (f.int(Type::I32, 1), f.int(Type::I64, cx.layout.store_size(ty) as i64));
    let (start, loc) = (f.start_of(f.entry()), f.loc(call));
    let slot_type = Type::Ptr(cx.layout.alloca_space());
    let slot = Builder::new(f, start, loc).value(Op::Alloca { ty, align }, slot_type, &[one]);
    let mut b = Builder::before(f, call);
    b.inst(Op::MemCpy { dst: align, src: align }, &[], &[slot, arg, size]);
    b.cast(Op::AddrSpaceCast, param.ty, slot)
}
