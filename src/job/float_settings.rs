//! The options about floats, applied by writing them into the module.
//!
//! After that, instruction flags and function attributes are all that passes need to look at.

use super::Contraction;
use crate::mir::settings::Denormals;
use crate::mir::{Builder, Context, Fault, Flags, Function, Inst, Module, Op, Settings, SymbolKind};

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
    pub(crate) fn mark_functions(self, cx: &mut Context) -> Result<(), Fault> {
        let liberty = |flags| self.liberties.contains(flags).then_some("true");
        let attributes = [
            ("no-nans-fp-math", liberty(Flags::NNAN)),
            ("no-infs-fp-math", liberty(Flags::NINF)),
            ("unsafe-fp-math", liberty(Flags::REASSOC | Flags::AFN)),
            ("denormal-fp-math", self.denormals.map(Denormals::attribute)),
            ("denormal-fp-math-f32", self.denormals_f32.map(Denormals::attribute)),
        ];
        let defaults: Vec<_> =
            attributes.into_iter().filter_map(|(key, value)| Some((key, value?))).collect();
        if defaults.is_empty() {
            return Ok(());
        }
        for symbol in cx.symbols.values_mut() {
            let SymbolKind::Function(decl) = &mut symbol.kind else { continue };
            let own = decl.settings.written();
            let added = defaults.iter().filter(|(key, _)| own.iter().all(|(given, _)| given != key));
            let all =
                own.iter().cloned().chain(added.map(|&(key, value)| (key.to_owned(), value.to_owned())));
            decl.settings = Settings::parse(all.collect(), symbol.loc)?.into();
        }
        Ok(())
    }

    /// Rewrites the input's own code. A library's is left alone: it counts on exact arithmetic.
    pub(crate) fn mark_instructions(self, module: &mut Module) {
        if self.liberties.is_empty() && self.contraction == Contraction::On {
            return;
        }
        for f in &mut module.functions {
            f.list_insts().into_iter().for_each(|inst| self.mark(f, inst));
        }
    }

    fn mark(self, f: &mut Function, inst: Inst) {
        let gives_float = matches!(*f.defs(inst), [result] if f.ty(result).float_kind().is_some());
        let is_arithmetic = f.op(inst).takes_fast_math()
            || gives_float && matches!(f.op(inst), Op::Call(_) | Op::Intrinsic(_));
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
