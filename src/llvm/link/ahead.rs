//! Reads function bodies in parallel.
//!
//! A body may add symbols and types to the module, whose numbers follow the order of the input. Few do once some
//! have been read. So each thread reads a row of bodies into a copy of the linker, until one of them adds
//! anything or fails. Those before it are just what the linker would have read itself, and it reads the others in their turn.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Body, Definition, Linker, Unit};
use crate::mir::{Module, Symbol, SymbolKind};

/// With fewer bodies for each, a thread would not make up for its copy.
const FEWEST_BODIES: usize = 16;
const MOST_COPIES: usize = 16;
/// The copies would have these too.
const MOST_INITIALIZER_BYTES: u64 = 1 << 20;

/// Bodies, each with its declaration as the attachments have left it.
pub(super) type Ahead = FxHashMap<Symbol, (Body, SymbolKind)>;

impl Linker {
    /// How many of the definitions that are waiting should be read before the others are read ahead.
    pub(super) fn warm_up(&self) -> usize {
        let variables = self.unread.iter().take_while(|it| !self.is_function(it)).count();
        variables + ((self.unread.len() - variables) / 8).min(FEWEST_BODIES)
    }

    /// Reads what it can of the definitions that are waiting, all of which are in `unit`.
    pub(super) fn read_ahead(&self, unit: &dyn Unit) -> Ahead {
        if self.unread.len() < 2 * FEWEST_BODIES || self.initializer_bytes > MOST_INITIALIZER_BYTES {
            return Ahead::default();
        }
        let waiting: Vec<&Definition> = self.unread.iter().filter(|it| self.is_function(it)).collect();
        match rayon::current_num_threads().min(waiting.len() / FEWEST_BODIES).min(MOST_COPIES) {
            0 | 1 => Ahead::default(),
            copies => {
                let rows = waiting.par_chunks(waiting.len().div_ceil(copies));
                rows.flat_map_iter(|row| self.copy().read_row(&mut *unit.copy(), row)).collect()
            }
        }
    }

    fn is_function(&self, definition: &Definition) -> bool {
        self.module.context.symbols[definition.symbol].as_function().is_some()
    }

    fn copy(&self) -> Self {
        let module = Module { context: self.module.context.clone(), functions: Vec::new() };
        Self { module, depths: self.depths.clone(), public: self.public.clone(), ..Self::default() }
    }

    fn read_row(mut self, unit: &mut dyn Unit, row: &[&Definition]) -> Vec<(Symbol, (Body, SymbolKind))> {
        let entities = self.module.context.entity_count();
        let read = |&&Definition { global, symbol, .. }: &&Definition| {
            unit.define(&mut self, global, symbol).ok()?;
            let cx = &self.module.context;
            let body = self.unverified.pop().filter(|_| cx.entity_count() == entities)?;
            Some((symbol, (body, cx.symbols[symbol].kind.clone())))
        };
        row.iter().map_while(read).collect()
    }
}
