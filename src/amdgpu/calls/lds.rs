//! Lays out each kernel's LDS, and tells callees where their variables are.
//!
//! A kernel holds the variables that it names, and those of the functions that it may reach. What most kernels
//! share comes first, so that it tends to lie at one offset in all of them, which callees then take as a constant.
//! Where the kernels disagree, a table in constant memory has a column for the variable and a row for each kernel.
//! The kernel passes the start of its row in [`super::LDS_ROW`].
//!
//! ```text
//! kernel   reaches    layout      in callees
//! k1       a, b       a b         a = 0
//! k2       a, c       a c         c = 4
//! k3       b, c       b c         b = table[row], which is 4 for k1 and 0 for k3
//! ```

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Outside;
use super::graph::Calls;
use crate::amdgpu::kernel::{CONSTANT, LOCAL};
use crate::amdgpu::platform::STATIC_LDS_SIZE;
use crate::mir::{
    Aggregate, Align, Context, Function, Initializer, Linkage, Loc, Module, Symbol, SymbolData, SymbolKind,
    Type, Variable, Visibility,
};

/// LDS is given out in multiples of at least so many bytes.
const GRANULE: u64 = 512;
/// A named barrier takes no room. Its address is this plus 16 times its number, which counts from 1.
const BARRIERS: u32 = 0x80_2000;
const TABLE_NAME: &str = "lanec.lds.offsets";

/// Something in LDS that code can ask the offset of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Spot {
    Variable(Symbol),
    Barrier(Symbol),
    /// Where the LDS that a launch adds begins. All variables of no size stand for it.
    End,
}

/// How a function learns the offset of a [`Spot`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    At(u32),
    /// So many bytes into the kernel's row of `table`.
    Listed {
        table: Symbol,
        column: u32,
    },
}

/// The room that a spot asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    spot: Spot,
    align: Align,
    size: u64,
}

impl Claim {
    const END: Self = Self { spot: Spot::End, align: Align::BYTE, size: 0 };

    fn of(cx: &Context, symbol: Symbol) -> Option<Self> {
        let variable = Some(&cx.symbols[symbol]).filter(|data| data.space == LOCAL)?.as_variable()?;
        if barriers_in(cx, variable.ty) > 0 {
            return Some(Self { spot: Spot::Barrier(symbol), ..Self::END });
        }
        let size = cx.layout.size_of(variable.ty);
        Some(Self {
            spot: if size == 0 { Spot::End } else { Spot::Variable(symbol) },
            align: variable.align,
            size,
        })
    }

    /// Those of `f` itself, in order.
    fn all_in(cx: &Context, f: &Function) -> Vec<Self> {
        let mut claims =
            Vec::from_iter(f.has_notable(|inst| f.op(inst) == STATIC_LDS_SIZE).then_some(Self::END));
        claims.extend(f.named_symbols().into_iter().filter_map(|symbol| Self::of(cx, symbol)));
        claims.sort_unstable();
        claims.dedup();
        claims
    }
}

/// How many named barriers a variable of this type is. As in LLVM, only the first field of a struct counts.
pub(crate) fn barriers_in(cx: &Context, ty: Type) -> u64 {
    match ty {
        Type::Opaque(id) => (&*cx.types[id].name == "amdgcn.named.barrier").into(),
        Type::Aggregate(id) => match cx.types[id] {
            Aggregate::Array { element, length } => length.saturating_mul(barriers_in(cx, element)),
            Aggregate::Struct { ref fields, .. } => fields.first().map_or(0, |&first| barriers_in(cx, first)),
        },
        _ => 0,
    }
}

impl Spot {
    /// None unless `symbol` is a variable in LDS.
    pub(crate) fn of(cx: &Context, symbol: Symbol) -> Option<Self> {
        Claim::of(cx, symbol).map(|claim| claim.spot)
    }
}

/// The LDS of one kernel.
#[derive(Clone, Debug, Default)]
struct Layout {
    offsets: FxHashMap<Spot, u32>,
    bytes: u64,
    barriers: u32,
}

impl Layout {
    /// Each claim comes with the number of kernels that would like to agree on its offset.
    fn new(claims: BTreeMap<Claim, usize>) -> Self {
        let mut claims = Vec::from_iter(claims);
        // Falling alignment leaves no gaps.
        claims.sort_by_key(|&(claim, _)| (claim.spot == Spot::End, Reverse(claim.align)));
        let tight = Self::in_order(&claims);
        claims.sort_by_key(|&(claim, sharers)| (claim.spot == Spot::End, Reverse(sharers)));
        let agreeable = Self::in_order(&claims);
        if agreeable.bytes.div_ceil(GRANULE) <= tight.bytes.div_ceil(GRANULE) { agreeable } else { tight }
    }

    fn in_order(claims: &[(Claim, usize)]) -> Self {
        let mut layout = Self::default();
        for (claim, _) in claims {
            if let Spot::Barrier(_) = claim.spot {
                layout.barriers += 1;
                layout.offsets.insert(claim.spot, BARRIERS + 16 * layout.barriers);
                continue;
            }
            let offset = claim.align.round_up(layout.bytes);
            layout.offsets.insert(claim.spot, offset as u32);
            layout.bytes = offset.saturating_add(claim.size);
        }
        layout.offsets.insert(Spot::End, layout.bytes as u32);
        layout
    }
}

#[derive(Debug, Default)]
pub(crate) struct Lds {
    /// What each function names itself.
    claims: SecondaryMap<Symbol, Vec<Claim>>,
    layouts: FxHashMap<Symbol, Layout>,
    /// For callees. It lacks what no kernel reaches.
    places: FxHashMap<Spot, Place>,
    /// Of each kernel that has a row, its start in bytes.
    rows: FxHashMap<Symbol, u32>,
    /// The callees that need the row, for themselves or to pass it on. None stands for any unknown one.
    row_readers: FxHashSet<Option<Symbol>>,
}

impl Lds {
    /// Adds the table to the module, if one is needed.
    pub(super) fn lay_out(Module { context: cx, functions }: &mut Module, outside: &Outside) -> Self {
        let mut lds = Self::default();
        let claims: Vec<_> = functions.par_iter().map(|f| Claim::all_in(cx, f)).collect();
        functions.iter().zip(claims).for_each(|(f, claims)| lds.claims[f.symbol] = claims);
        let (kernels, mut owners): (Vec<_>, Vec<_>) =
            functions.iter().map(|f| f.symbol).partition(|&symbol| cx.is_kernel(symbol));
        owners.retain(|&callee| !lds.claims[callee].is_empty());
        let calls = if owners.is_empty() { Calls::none(cx) } else { Calls::of(cx, functions, outside) };

        let relevant = calls.leading_to(owners.iter().copied());
        let reached: Vec<Vec<Claim>> =
            kernels.iter().map(|&kernel| lds.claims_of(calls.reached_from(kernel, &relevant))).collect();
        let mut sharers = BTreeMap::<Spot, Vec<Symbol>>::new();
        for (&kernel, claims) in kernels.iter().zip(&reached) {
            claims.iter().for_each(|claim| sharers.entry(claim.spot).or_default().push(kernel));
        }
        for (&kernel, reached) in kernels.iter().zip(reached) {
            let own = lds.claims[kernel].iter().map(|&claim| (claim, 1));
            let shared = reached.into_iter().map(|claim| (claim, sharers[&claim.spot].len()));
            let mut claims = BTreeMap::from_iter(own);
            claims.extend(shared);
            lds.layouts.insert(kernel, Layout::new(claims));
        }

        let mut disputed = Vec::new();
        for (spot, kernels) in sharers {
            let first = lds.offset(kernels[0], spot);
            if kernels.iter().all(|&kernel| lds.offset(kernel, spot) == first) {
                lds.places.insert(spot, Place::At(first));
            } else {
                disputed.push((spot, kernels));
            }
        }
        if !disputed.is_empty() {
            lds.tabulate(cx, &disputed);
            owners.retain(|&callee| lds.places_in(callee).any(|(_, place)| !matches!(place, Place::At(_))));
            lds.row_readers = calls.as_callees(&calls.leading_to(owners)).collect();
        }
        lds
    }

    fn claims_of(&self, functions: Vec<Symbol>) -> Vec<Claim> {
        let mut claims: Vec<Claim> = functions.into_iter().flat_map(|it| &self.claims[it]).copied().collect();
        claims.sort_unstable();
        claims.dedup();
        claims
    }

    fn offset(&self, kernel: Symbol, spot: Spot) -> u32 {
        self.layouts[&kernel].offsets[&spot]
    }

    /// Each spot comes with the kernels whose callees name it.
    fn tabulate(&mut self, cx: &mut Context, disputed: &[(Spot, Vec<Symbol>)]) {
        let mut bytes = Vec::new();
        for ((spot, kernels), column) in disputed.iter().zip((0..).step_by(4)) {
            for &kernel in kernels {
                let row = *self.rows.entry(kernel).or_insert(bytes.len() as u32) as usize;
                bytes.resize(bytes.len().max(row + 4 * disputed.len()), 0);
                bytes[row + column..][..4].copy_from_slice(&self.offset(kernel, *spot).to_le_bytes());
            }
        }
        let table = define_table(cx, bytes);
        for (&(spot, _), column) in disputed.iter().zip((0..).step_by(4)) {
            self.places.insert(spot, Place::Listed { table, column });
        }
    }

    /// Where `function` finds what it names. A callee that no kernel reaches may find nothing.
    pub(crate) fn places_in(&self, function: Symbol) -> impl Iterator<Item = (Spot, Place)> {
        let layout = self.layouts.get(&function);
        self.claims[function].iter().filter_map(move |&Claim { spot, .. }| match layout {
            Some(layout) => Some((spot, Place::At(layout.offsets[&spot]))),
            None => Some((spot, *self.places.get(&spot)?)),
        })
    }

    /// What a kernel takes before a launch adds to it. A callee takes nothing of its own.
    pub(crate) fn bytes(&self, function: Symbol) -> u64 {
        self.layouts.get(&function).map_or(0, |layout| layout.bytes)
    }

    pub(crate) fn barriers(&self, function: Symbol) -> u32 {
        self.layouts.get(&function).map_or(0, |layout| layout.barriers)
    }

    pub(crate) fn row(&self, kernel: Symbol) -> Option<u32> {
        self.rows.get(&kernel).copied()
    }

    /// Whether the target of a call, known or not, must be given the row.
    pub(crate) fn takes_row(&self, callee: Option<Symbol>) -> bool {
        self.row_readers.contains(&callee)
    }
}

fn define_table(cx: &mut Context, bytes: Vec<u8>) -> Symbol {
    let variable = Variable {
        ty: cx.intern_aggregate(Aggregate::Array { element: Type::I32, length: bytes.len() as u64 / 4 }),
        align: Align::DWORD,
        is_constant: true,
        is_externally_initialized: false,
        initializer: Some(Initializer::Bytes { bytes, relocations: Vec::new() }),
    };
    // MIR that was written just before selection has a table already.
    let is_taken = |name: &String| cx.symbols.values().any(|data| data.name == *name);
    let name = (0..).map(|number| format!("{TABLE_NAME}.{number}")).find(|name| !is_taken(name));
    cx.symbols.push(SymbolData {
        name: name.expect("there are more numbers than symbols"),
        linkage: Linkage::Private,
        visibility: Visibility::Default,
        space: CONSTANT,
        loc: Loc::default(),
        kind: SymbolKind::Variable(variable),
    })
}
