//! What a variable of a function can stand for: an alloca that runs once, or a private constant.

use cranelift_entity::SecondaryMap;

use crate::ids::IdSet;
use crate::mir::{Const, Fault, Function, Inst, Op, Symbol, Type, Value};
use crate::spirv::target::PRIVATE;

/// Answers for one function.
#[derive(Default)]
pub(super) struct Stack {
    /// The symbols whose addresses are used for more than loads.
    escaping: Option<IdSet<Symbol>>,
}

impl Stack {
    /// Whether no pointer to `symbol` can outlive a call of `f`.
    pub(super) fn only_loads_from(&mut self, f: &Function, symbol: Symbol) -> bool {
        let escaping = self.escaping.get_or_insert_with(|| {
            let (mut bases, mut escaping) = (SecondaryMap::<Value, Option<Symbol>>::new(), IdSet::new());
            for inst in f.cfg().reverse_post_order().iter().flat_map(|&block| f.insts(block)) {
                let base = |&value: &Value| match f.as_const(value) {
                    Some(&Const::Address { symbol, .. }) => Some(symbol),
                    _ => bases[value],
                };
                match f.op(inst) {
                    Op::PtrAdd | Op::AddrSpaceCast => bases[f.result(inst)] = base(&f.args(inst)[0]),
                    Op::Load(_) => {}
                    _ => escaping.extend(f.args(inst).iter().filter_map(base)),
                }
            }
            // A phi's operand may be defined after it.
            let inputs = f.blocks().flat_map(|block| f.phis(block)).flat_map(|phi| f.args(phi));
            escaping.extend(inputs.filter_map(|&input| bases[input]));
            escaping
        });
        !escaping.contains(symbol)
    }
}

/// How many elements `alloca` reserves.
pub(super) fn element_count(f: &Function, alloca: Inst) -> Result<u64, Fault> {
    let block = f.block_of(alloca);
    let construct = match f.as_bits(f.args(alloca)[0]) {
        None => "an `alloca` of variable size",
        _ if f.ty(f.result(alloca)) != Type::Ptr(PRIVATE) => "an `alloca` outside address space 0",
        _ if block != f.entry() && f.cfg().loops().depth(block) > 0 => "an `alloca` in a loop",
        Some(count) => return Ok(count),
    };
    Err(Fault::unsupported(format_args!("in SPIR-V, {construct}"), f.loc(alloca)))
}
