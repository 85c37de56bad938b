//! Variables, aliases and the headers of functions.

use super::Decoder;
use super::codes::{self, module};
use super::index::Index;
use crate::llvm::translate::attributes::{CONVENTIONS, VISIBILITIES};
use crate::llvm::translate::{Nested, is_program_data, unnamed};
use crate::mir::{Align, CallConv, Fault, FunctionDecl, Signature, Symbol, SymbolData, SymbolKind, Variable};

/// The places of the operands of a global's record, after its name.
mod variable {
    pub(super) const TYPE: usize = 0;
    /// Bit 0 tells that it is constant, and the address space starts at bit 2.
    pub(super) const FLAGS: usize = 1;
    pub(super) const INITIALIZER: usize = 2;
    pub(super) const ALIGN: usize = 4;
    pub(super) const VISIBILITY: usize = 6;
    pub(super) const THREAD_LOCAL: usize = 7;
    pub(super) const EXTERNALLY_INITIALIZED: usize = 9;
}

mod function {
    pub(super) const TYPE: usize = 0;
    pub(super) const CONVENTION: usize = 1;
    pub(super) const ATTRIBUTES: usize = 4;
    pub(super) const VISIBILITY: usize = 7;
    pub(super) const PROLOGUE: usize = 10;
    pub(super) const PREFIX: usize = 13;
    pub(super) const PERSONALITY: usize = 14;
    pub(super) const ADDRESS_SPACE: usize = 16;
}

const ALIASEE: usize = 2;
const LINKAGE: usize = 3;

impl Index<'_> {
    fn kind(&self, global: usize) -> u64 {
        self.globals.get(global).map_or(0, |global| global.kind.into())
    }

    fn is_defined(&self, global: usize) -> bool {
        self.globals[global].body.is_some()
            || self.kind(global) == module::VARIABLE && self.field(global, variable::INITIALIZER) != 0
    }

    pub(super) fn symbol_name(&self, global: usize) -> String {
        match self.globals[global].name {
            [] => unnamed(global as u64),
            name => String::from_utf8_lossy(name).into_owned(),
        }
    }
}

impl Decoder<'_, '_> {
    pub(super) fn bind_definitions(&mut self) -> Result<(), Fault> {
        for global in (0..self.index.globals.len()).filter(|&global| self.index.is_defined(global)) {
            let data = self.symbol_data(global)?;
            if self.out.linker.public_symbol(&data.name).is_some() {
                return Err(Fault::invalid(
                    format_args!("`@{}` is defined more than once", data.name),
                    data.loc,
                ));
            } else if is_program_data(&data)? {
                self.known.globals.insert(global, (self.out.linker.bind(data, Some(global))?, 0));
            }
        }
        Ok(())
    }

    /// The symbol and offset that a global stands for.
    pub(super) fn global_address(&mut self, global: usize) -> Result<(Symbol, i64), Fault> {
        if let Some(&known) = self.known.globals.get(&global) {
            return Ok(known);
        }
        let address = if self.index.kind(global) == module::ALIAS {
            let aliasee = self.nested(|decoder| decoder.absolute(decoder.index.field(global, ALIASEE)))?;
            self.out.as_address(aliasee, "an alias")?
        } else {
            let data = self.symbol_data(global)?;
            (self.out.linker.bind(data, self.index.is_defined(global).then_some(global))?, 0)
        };
        self.known.globals.insert(global, address);
        Ok(address)
    }

    /// What a library gives for the name of a global. For an alias of a function, that is the function.
    pub(super) fn export(&mut self, global: usize) -> Result<Option<(usize, SymbolData)>, Fault> {
        let index = self.index;
        let definition = match index.kind(global) {
            _ if codes::linkage(index.field(global, LINKAGE)).is_local() => None,
            module::ALIAS => Some(index.field(global, ALIASEE) as usize)
                .filter(|&aliasee| index.kind(aliasee) == module::FUNCTION),
            _ => Some(global),
        };
        let definition = definition.filter(|&definition| index.is_defined(definition));
        definition.map(|definition| Ok((definition, self.symbol_data(definition)?))).transpose()
    }

    pub(super) fn define(mut self, global: usize, symbol: Symbol) -> Result<(), Fault> {
        let index = self.index;
        self.out.loc = index.globals[global].loc;
        let Some(body) = &index.globals[global].body else {
            let value = self.absolute(index.field(global, variable::INITIALIZER).wrapping_sub(1))?;
            return self.out.initialize(symbol, value);
        };
        if let Some(personality) = index.field(global, function::PERSONALITY).checked_sub(1) {
            let personality = self.absolute(personality)?;
            self.out.decl_mut(symbol).personality =
                Some(self.out.as_address(personality, "a personality")?.0);
        }
        self.body(symbol, body)?;
        self.out.finish_function();
        Ok(())
    }

    fn symbol_data(&mut self, global: usize) -> Result<SymbolData, Fault> {
        let (index, name) = (self.index, self.index.symbol_name(global));
        let (loc, field) = (index.globals[global].loc, |place| index.field(global, place));
        let here = std::mem::replace(&mut self.out.loc, loc);
        let (kind, space, visibility) = if index.kind(global) == module::VARIABLE {
            (
                SymbolKind::Variable(self.variable(field)?),
                field(variable::FLAGS) >> 2,
                field(variable::VISIBILITY),
            )
        } else {
            let decl = self.function(field)?;
            (SymbolKind::Function(decl), field(function::ADDRESS_SPACE), field(function::VISIBILITY))
        };
        let (space, visibility) =
            (self.out.address_space(space)?, self.require(VISIBILITIES.get(visibility as usize))?.1);
        self.out.loc = here;
        Ok(SymbolData { name, linkage: codes::linkage(field(LINKAGE)), visibility, space, loc, kind })
    }

    fn variable(&mut self, field: impl Fn(usize) -> u64) -> Result<Variable, Fault> {
        if field(variable::THREAD_LOCAL) != 0 {
            return Err(self.out.unsupported("`thread_local`"));
        }
        let ty = self.ty(field(variable::TYPE))?;
        Ok(Variable {
            ty,
            align: self.alignment(field(variable::ALIGN))?.unwrap_or(self.out.cx().layout.align_of(ty)),
            is_constant: field(variable::FLAGS) & 1 == 1,
            is_externally_initialized: field(variable::EXTERNALLY_INITIALIZED) != 0,
            initializer: None,
        })
    }

    fn function(&mut self, field: impl Fn(usize) -> u64) -> Result<FunctionDecl, Fault> {
        if field(function::PROLOGUE) != 0 || field(function::PREFIX) != 0 {
            return Err(self.out.unsupported("`prefix` or `prologue` data"));
        }
        let ty = self.function_type(field(function::TYPE))?;
        let attributes = self.attribute_list(field(function::ATTRIBUTES), ty.params.len())?;
        let params = ty.params.iter().zip(&attributes.params);
        let signature = Signature {
            conv: self.convention(field(function::CONVENTION))?,
            result: attributes.result.of_param(ty.result),
            params: params
                .map(|(&ty, param)| Ok(param.of_param(self.value_type(ty)?)))
                .collect::<Result<_, Fault>>()?,
            variadic: ty.variadic,
        };
        let mut decl = FunctionDecl::new(self.out.cx_mut().intern_signature(signature));
        decl.attrs = attributes.function.of_function();
        decl.settings = attributes.function.settings.unwrap_or_default();
        Ok(decl)
    }

    pub(super) fn convention(&self, number: u64) -> Result<CallConv, Fault> {
        let known =
            CONVENTIONS.iter().find(|convention| convention.1 == number).map(|convention| convention.2);
        known.ok_or_else(|| self.out.unsupported(format_args!("the calling convention `cc {number}`")))
    }

    /// Bitcode has 0 for no alignment, and otherwise one more than its logarithm.
    pub(super) fn alignment(&self, encoded: u64) -> Result<Option<Align>, Fault> {
        encoded.checked_sub(1).map(|log| self.out.alignment(1 << log.min(63))).transpose()
    }
}
