//! The intrinsics that SPIR-V has.

use rspirv::spirv::BuiltIn::{self, *};

use super::{Call, atomics, convert, work_items};
use crate::mir::{Intrinsic, Value, intrinsic};

#[derive(Clone, Copy)]
enum Recipe {
    Variable(BuiltIn),
    Barrier,
    CheckedCast,
}

macro_rules! recipes {
    (amdgpu $others:tt spirv { $($params:tt -> $results:tt, $behaviour:ident { $($name:literal => $recipe:expr),* $(,)? })* }) => {
        [$($((Intrinsic::of($name), $recipe),)*)*]
    };
}

const RECIPES: &[(Intrinsic, Recipe)] = {
    use Recipe::*;
    &intrinsic::table!(recipes)
};

pub(super) fn lower(call: &mut Call, intrinsic: Intrinsic) -> Option<Value> {
    // Every variable of SPIR-V has its own place for the whole call, so there is no stack to give back.
    if intrinsic == const { Intrinsic::of("stacksave") } {
        return Some(call.b.f.zero(call.ty));
    }
    if intrinsic == const { Intrinsic::of("stackrestore") } {
        return Some(call.nothing());
    }
    match RECIPES.iter().find(|row| row.0 == intrinsic)?.1 {
        Recipe::Variable(variable) => work_items::lower_variable(call, variable),
        Recipe::Barrier => Some(atomics::work_group_barrier(call)),
        Recipe::CheckedCast => convert::cast_if_in_space(call),
    }
}
