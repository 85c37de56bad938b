//! Which allocas SPIR-V can hold: those that one variable of the function can stand for.

use crate::cfg::LoopForest;
use crate::mir::{Block, Fault, Function, Inst, Type};
use crate::spirv::target::PRIVATE;

/// Answers for the allocas of one function.
#[derive(Default)]
pub(super) struct Stack(Option<LoopForest<Block>>);

impl Stack {
    /// How many elements `alloca` reserves.
    pub(super) fn count(&mut self, f: &Function, alloca: Inst) -> Result<u64, Fault> {
        let block = f.block_of(alloca);
        let construct = match f.as_bits(f.args(alloca)[0]) {
            None => "an `alloca` of variable size",
            _ if f.ty(f.result(alloca)) != Type::Ptr(PRIVATE) => "an `alloca` outside address space 0",
            _ if block != f.entry()
                && self.0.get_or_insert_with(|| LoopForest::new(&f.cfg())).depth(block) > 0 =>
            {
                "an `alloca` in a loop"
            }
            Some(count) => return Ok(count),
        };
        Err(Fault::unsupported(format_args!("in SPIR-V, {construct}"), f.loc(alloca)))
    }
}
