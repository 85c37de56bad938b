//! Decides which globals are read, and gives them their symbols.
//!
//! All definitions of the first unit are read. The others are libraries: a name that is still
//! undefined takes the first library's definition, which becomes internal. A declaration gets a
//! symbol only once something refers to it.

mod ahead;

use std::collections::VecDeque;

use cranelift_entity::SecondaryMap;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::ahead::Ahead;
use super::Input;
use super::translate::guards::{self, Guard};
use crate::mir::{
    AggregateId, Context, Fault, Function, Linkage, Loc, Module, SourceLines, Symbol, SymbolData, Visibility,
    in_order, verify_generic,
};

/// What a file says about itself before any global.
#[derive(Default)]
pub(super) struct Header {
    pub(super) triple: Option<String>,
    pub(super) layout: String,
    pub(super) layout_loc: Loc,
}

/// One input file, whose globals are numbered as it likes.
pub(super) trait Unit: Sync {
    /// One that knows what this one does, and goes on by itself.
    fn copy(&self) -> Box<dyn Unit + '_>;

    fn header(&self) -> &Header;

    fn function_at(&self, loc: Loc) -> Option<String>;

    /// What the debug information says, as far as it is well-formed.
    fn source_lines(&self) -> SourceLines;

    /// Reads the module's flags, and binds every definition: first the variables, then the functions.
    fn bind_all(&mut self, linker: &mut Linker) -> Result<(), Fault>;

    /// The definition that this unit exports under `name`.
    fn export(&mut self, linker: &mut Linker, name: &str) -> Result<Option<(usize, SymbolData)>, Fault>;

    /// Reads the body or initializer of a global as that of `symbol`.
    fn define(&mut self, linker: &mut Linker, global: usize, symbol: Symbol) -> Result<(), Fault>;
}

/// A global of a unit that is still to be read.
struct Definition {
    unit: usize,
    global: usize,
    symbol: Symbol,
}

/// A function as it was read.
type Body = (Function, Vec<Guard>);

/// The module under construction.
#[derive(Default)]
pub(super) struct Linker {
    pub(super) module: Module,
    /// How deep each aggregate type nests.
    pub(super) depths: SecondaryMap<AggregateId, u32>,
    pub(super) initializer_bytes: u64,
    /// The bodies that are read, but not yet in the module.
    pub(super) unverified: Vec<Body>,
    /// The unit that is being read.
    unit: usize,
    /// The symbols that all units share.
    public: FxHashMap<String, Symbol>,
    unread: VecDeque<Definition>,
    /// The symbols that no unit has been searched for.
    undefined: VecDeque<Symbol>,
}

impl Linker {
    pub(super) fn public_symbol(&self, name: &str) -> Option<Symbol> {
        self.public.get(name).copied()
    }

    /// The symbol for a global of the current unit, whose number is given if the unit defines it.
    pub(super) fn bind(&mut self, data: SymbolData, definition: Option<usize>) -> Result<Symbol, Fault> {
        let is_local = data.linkage.is_local();
        if let Some(symbol) = self.public_symbol(&data.name).filter(|_| !is_local) {
            check_agreement(&self.module.context.symbols[symbol], &data)?;
            return Ok(symbol);
        }
        let symbol = self.module.context.symbols.next_key();
        if !is_local {
            self.public.insert(data.name.clone(), symbol);
        }
        self.module.context.symbols.push(data);
        match definition.filter(|_| is_local || self.unit == 0) {
            Some(global) => self.unread.push_back(Definition { unit: self.unit, global, symbol }),
            None => self.undefined.push_back(symbol),
        }
        Ok(symbol)
    }

    /// Reads the next definition, if there is one, unless `ahead` has it.
    fn read_next(&mut self, units: &mut [Box<dyn Unit + '_>], ahead: &mut Ahead) -> Result<bool, Fault> {
        let Some(Definition { unit, global, symbol }) = self.unread.pop_front() else { return Ok(false) };
        self.unit = unit;
        match ahead.remove(&symbol) {
            Some((body, declaration)) => {
                self.module.context.symbols[symbol].kind = declaration;
                self.unverified.push(body);
            }
            None => units[unit].define(self, global, symbol)?,
        }
        Ok(true)
    }

    fn read_definitions(&mut self, units: &mut [Box<dyn Unit + '_>], mut ahead: Ahead) -> Result<(), Fault> {
        while self.read_next(units, &mut ahead)? {}
        let Module { context, functions } = &mut self.module;
        let finish = |(f, guards): &mut Body| {
            verify_generic(context, f)?;
            guards::add_branches(f, guards);
            f.remove_unreachable_blocks();
            Ok(())
        };
        in_order(self.unverified.par_iter_mut().map(finish))?;
        functions.extend(self.unverified.drain(..).map(|(f, _)| f));
        Ok(())
    }

    fn search(&mut self, units: &mut [Box<dyn Unit + '_>], symbol: Symbol) -> Result<(), Fault> {
        let name = self.module.context.symbols[symbol].name.clone();
        for (index, unit) in units.iter_mut().enumerate().skip(1) {
            self.unit = index;
            if let Some((global, data)) = unit.export(self, &name)? {
                let declared = &mut self.module.context.symbols[symbol];
                check_agreement(&data, declared)?;
                *declared =
                    SymbolData { name, linkage: Linkage::Internal, visibility: Visibility::Default, ..data };
                self.unread.push_back(Definition { unit: index, global, symbol });
                return self.read_definitions(units, Ahead::default());
            }
        }
        Ok(())
    }
}

fn check_agreement(known: &SymbolData, other: &SymbolData) -> Result<(), Fault> {
    if known.space == other.space && known.as_function().is_some() == other.as_function().is_some() {
        return Ok(());
    }
    let message = format_args!("`@{}` is of another kind or address space in a linked file", other.name);
    Err(Fault::invalid(message, other.loc))
}

/// A module whose own definitions have been read.
///
/// Every function in it is verified, and has no unreachable block.
pub(crate) struct Unlinked<'s> {
    linker: Linker,
    units: Vec<Box<dyn Unit + 's>>,
}

impl<'s> Unlinked<'s> {
    pub(super) fn read(module: Module, main: Input<'s>) -> Result<Self, Fault> {
        let (mut linker, mut units) = (Linker { module, ..Linker::default() }, vec![main.0]);
        units[0].bind_all(&mut linker)?;
        for _ in 0..linker.warm_up() {
            linker.read_next(&mut units, &mut Ahead::default())?;
        }
        let ahead = linker.read_ahead(&*units[0]);
        linker.read_definitions(&mut units, ahead)?;
        Ok(Self { linker, units })
    }

    pub(crate) fn module(&mut self) -> &mut Module {
        &mut self.linker.module
    }

    /// Whether it refers to anything that a library could define.
    pub(crate) fn needs_libraries(&self) -> bool {
        let symbols = &self.linker.module.context.symbols;
        self.linker.undefined.iter().any(|&symbol| !symbols[symbol].is_reserved())
    }

    pub(crate) fn link(self, libraries: Vec<Input<'s>>) -> Result<Module, Fault> {
        let Self { mut linker, mut units } = self;
        if !libraries.is_empty() {
            units.extend(libraries.into_iter().map(|library| library.0));
            while let Some(symbol) = linker.undefined.pop_front() {
                linker.search(&mut units, symbol)?;
            }
            rename_clashes(&mut linker.module.context);
        }
        Ok(linker.module)
    }
}

/// Gives each local symbol a name that no other symbol has.
fn rename_clashes(cx: &mut Context) {
    let public = cx.symbols.values().filter(|data| !data.linkage.is_local());
    let mut taken: FxHashSet<String> = public.map(|data| data.name.clone()).collect();
    for (symbol, data) in cx.symbols.iter_mut().filter(|(_, data)| data.linkage.is_local()) {
        while !taken.insert(data.name.clone()) {
            data.name = format!("{}.{}", data.name, symbol.as_u32());
        }
    }
}
