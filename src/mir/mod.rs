//! The machine IR.
//!
//! One container, [`Function`], holds code in every phase. What its instructions mean is up to an
//! [`InstSet`]: [`Generic`] is typed SSA, shared by the optimiser and every target, and a target
//! brings a set of its own. A [`Module`] is generic functions plus the [`Context`] they refer to.

mod builder;
mod constant;
mod data_layout;
mod edges;
mod entities;
mod fault;
mod flags;
mod function;
pub(crate) mod generic;
mod inst_set;
pub(crate) mod intrinsic;
mod module;
pub(crate) mod platform;
mod reg_set;
pub(crate) mod settings;
mod signature;
mod source_lines;
mod ssa_builder;
pub(crate) mod text;
mod type_names;
mod types;
mod uses;
mod verify;

pub(crate) use builder::{Builder, Position};
pub(crate) use constant::Const;
pub(crate) use data_layout::{Align, DataLayout};
pub(crate) use edges::Cfg;
pub(crate) use entities::{Block, Inst, Loc, Reg, Symbol, Value};
pub(crate) use fault::{Fault, FaultKind, in_order};
pub(crate) use flags::Flags;
pub(crate) use function::{Function, ValueDef};
pub(crate) use generic::{Generic, Op};
pub(crate) use inst_set::{Flow, InstSet};
pub(crate) use intrinsic::{Divergence, Intrinsic};
pub(crate) use module::{
    Assembly, Context, ExecutionMode, FunctionDecl, Initializer, KernelArgInfo, Linkage, Module, Relocation,
    SymbolData, SymbolKind, Variable, Visibility,
};
pub(crate) use platform::{Platform, Region};
pub(crate) use reg_set::RegSet;
pub(crate) use settings::Settings;
pub(crate) use signature::{CallConv, FnAttrs, Param, ParamAttrs, Signature, SignatureId};
pub(crate) use source_lines::{SourceLine, SourceLines};
pub(crate) use ssa_builder::{SsaBuilder, SsaVariable};
pub(crate) use types::{AddrSpace, Aggregate, AggregateId, FloatKind, Opaque, Scalar, Type, Types};
pub(crate) use uses::Users;
pub(crate) use verify::{verify, verify_generic};

#[cfg(test)]
mod tests;
