//! Which integers a module for the portable flavour can do without.
//!
//! Front ends use `i64` for every index and `i8` for every byte that they copy, and both are optional in Vulkan. Once
//! memory is arrays of words, legalization can compute them in words, unless an instruction of SPIR-V's takes one whole.

use crate::mir::{Module, Op, Type};
use crate::spirv::target::Target;

pub(crate) fn with_fewest_integers(module: &Module, target: &Target) -> Target {
    let mut avoided_integers = Vec::new();
    if target.is_portable() {
        avoided_integers
            .extend([8, 16, 64].into_iter().filter(|bits| !target.profile.has(&format!("shaderInt{bits}"))));
    }
    for f in &module.functions {
        for inst in f.all_insts() {
            let is_fixed = matches!(
                f.op(inst),
                Op::Call(_) | Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. }
            );
            for &value in f.operands(inst) {
                match f.ty(value).lane() {
                    Type::Int(bits) if is_fixed => avoided_integers.retain(|&avoided| avoided != bits),
                    // Nothing else shows its bits.
                    Type::F16 => avoided_integers.retain(|&avoided| avoided != 16),
                    _ => {}
                }
            }
        }
    }
    Target { avoided_integers, ..target.clone() }
}
