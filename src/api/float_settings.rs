//! The options about floats, applied by writing them into the module.
//!
//! After that, instruction flags and function attributes are all that passes need to look at.

use std::sync::Arc;

use super::{Contraction, Denormals};
use crate::mir::{Builder, Context, Flags, Function, Inst, Module, Op, SymbolKind};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FloatSettings {
    /// The fast-math flags that every float operation gets.
    pub(crate) liberties: Flags,
    pub(crate) contraction: Contraction,
    pub(crate) denormals: Option<Denormals>,
    pub(crate) denormals_f32: Option<Denormals>,
    /// Whether the device library's `sqrt` is correctly rounded although the source is OpenCL C.
    pub(crate) exact_sqrt: bool,
}

impl FloatSettings {
    /// Gives each function the attributes that the settings stand for. As in llc, its own ones win.
    pub(super) fn mark_functions(self, cx: &mut Context) {
        let liberty = |flags| self.liberties.contains(flags).then_some("true");
        let mode = |denormals| match denormals {
            Denormals::Keep => "ieee,ieee",
            Denormals::Flush => "preserve-sign,preserve-sign",
        };
        let settings = [
            ("no-nans-fp-math", liberty(Flags::NNAN)),
            ("no-infs-fp-math", liberty(Flags::NINF)),
            ("unsafe-fp-math", liberty(Flags::REASSOC | Flags::AFN)),
            ("denormal-fp-math", self.denormals.map(mode)),
            ("denormal-fp-math-f32", self.denormals_f32.map(mode)),
        ];
        for (key, value) in settings.into_iter().filter_map(|(key, value)| Some((key, value?))) {
            for symbol in cx.symbols.values_mut() {
                if let SymbolKind::Function(decl) = &mut symbol.kind
                    && decl.string_attr(key).is_none()
                {
                    let added = [(key.to_owned(), value.to_owned())];
                    decl.string_attrs = Arc::from_iter(decl.string_attrs.iter().cloned().chain(added));
                }
            }
        }
    }

    /// Rewrites the input's own code. A library's is left alone: it counts on exact arithmetic.
    pub(super) fn mark_instructions(self, module: &mut Module) {
        if self.liberties.is_empty() && self.contraction == Contraction::On {
            return;
        }
        for f in &mut module.functions {
            f.all_insts().collect::<Vec<_>>().into_iter().for_each(|inst| self.mark(f, inst));
        }
    }

    fn mark(self, f: &mut Function, inst: Inst) {
        let gives_float = matches!(*f.defs(inst), [result] if f.ty(result).float_kind().is_some());
        let is_arithmetic = f.op(inst).takes_fast_math() || gives_float && matches!(f.op(inst), Op::Call(_));
        if !is_arithmetic {
            return;
        }
        let mut flags = f.flags(inst) | self.liberties;
        match self.contraction {
            Contraction::On => {}
            Contraction::Fast => flags |= Flags::CONTRACT,
            Contraction::Off => flags -= Flags::CONTRACT,
        }
        f.set_flags(inst, flags);
        if self.contraction == Contraction::Off && f.op(inst) == Op::FMulAdd {
            let [a, b, addend] = f.first_args(inst);
            let product = Builder::before(f, inst).with(flags).binary(Op::FMul, a, b);
            f.rewrite(inst, Op::FAdd, &[product, addend]);
        }
    }
}
