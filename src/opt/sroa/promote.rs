//! Turns the cells of slots into SSA values.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::survey::{Offset, Slot};
use crate::mir::{Builder, Context, Function, Inst, Op, Scalar, SsaBuilder, SsaVariable, Type, Value};
use crate::opt::reinterpret;

/// A run of bytes that accesses tie together.
struct Cell {
    start: u64,
    size: u64,
    ty: Type,
    accesses: Vec<Piece>,
}

/// An access within its slot.
#[derive(Clone, Copy)]
struct Piece {
    inst: Inst,
    start: u64,
    size: u64,
    ty: Type,
}

#[derive(Clone, Copy, Default)]
enum Target {
    #[default]
    Memory,
    Cell {
        variable: SsaVariable,
        ty: Type,
        offset: u32,
    },
    /// Past the slot, so the access never runs.
    Outside,
}

/// Leaves the allocas unused. Returns whether there were any to promote.
pub(super) fn run(cx: &Context, f: &mut Function, slots: &[Slot]) -> bool {
    let mut ssa = SsaBuilder::default();
    let mut targets = SecondaryMap::<Inst, Target>::new();
    let mut is_any_promoted = false;
    for (slot, cells) in slots.iter().filter_map(|slot| Some((slot, cells(cx, f, slot)?))) {
        is_any_promoted = true;
        slot.uses.iter().for_each(|access| targets[access.inst] = Target::Outside);
        for Cell { start, ty, accesses, .. } in cells {
            let variable = ssa.variable(ty);
            for piece in accesses {
                targets[piece.inst] = Target::Cell { variable, ty, offset: (piece.start - start) as u32 };
            }
        }
    }
    if is_any_promoted {
        rename(cx, f, &targets, &mut ssa);
        let cfg = f.cfg();
        ssa.finish(f, &cfg, &cfg.dominators());
    }
    is_any_promoted
}

fn cells(cx: &Context, f: &Function, slot: &Slot) -> Option<Vec<Cell>> {
    let mut pieces = Vec::with_capacity(slot.uses.len());
    for access in &slot.uses {
        let (inst, size, Offset::Constant(start)) = (access.inst, access.size, access.offset) else {
            return None;
        };
        let ty = f.ty(if matches!(f.op(inst), Op::Load(_)) { f.result(inst) } else { f.args(inst)[0] });
        if (0..slot.size as i64).contains(&start) {
            pieces.push(Piece { inst, start: start as u64, size, ty });
        }
    }
    pieces.sort_by_key(|piece| piece.start);
    let mut cells: Vec<Cell> = Vec::new();
    for piece in pieces {
        match cells.last_mut().filter(|cell| piece.start < cell.start + cell.size) {
            Some(cell) => {
                cell.size = cell.size.max(piece.start + piece.size - cell.start);
                cell.accesses.push(piece);
            }
            None => {
                cells.push(Cell { start: piece.start, size: piece.size, ty: piece.ty, accesses: vec![piece] })
            }
        }
    }
    for cell in &mut cells {
        cell.ty = cell.common_type(cx)?;
    }
    Some(cells)
}

impl Cell {
    /// A type that every access can be read out of: best a vector, whose lanes are cheap to reach.
    fn common_type(&self, cx: &Context) -> Option<Type> {
        if self.accesses.iter().all(|piece| (piece.ty, piece.size) == (self.ty, self.size)) {
            return Some(self.ty);
        }
        if self.size > reinterpret::LARGEST
            || !self.accesses.iter().all(|piece| reinterpret::takes(&cx.layout, piece.ty))
        {
            return None;
        }
        let whole =
            self.accesses.iter().map(|piece| piece.ty).filter(|&ty| cx.layout.bits_of(ty) == 8 * self.size);
        let best =
            whole.min_by_key(|ty| (ty.addr_space().is_none(), !ty.is_vector() || ty.lane() == Type::I8));
        Some(best.unwrap_or(match self.size {
            size if size > 4 && size.is_multiple_of(4) => Type::Vector(Scalar::Int(32), (size / 4) as u16),
            size => Type::Int(8 * size as u16),
        }))
    }
}

/// Forwards values within each block, and leaves what crosses blocks to `ssa`.
fn rename(cx: &Context, f: &mut Function, targets: &SecondaryMap<Inst, Target>, ssa: &mut SsaBuilder) {
    let mut current = SecondaryMap::<SsaVariable, PackedOption<Value>>::new();
    let mut touched = Vec::new();
    let accesses: Vec<Inst> =
        f.all_insts().filter(|&inst| !matches!(targets[inst], Target::Memory)).collect();
    let mut previous_block = f.entry();
    for inst in accesses {
        let (block, loaded) = (f.block_of(inst), f.defs(inst).first().copied());
        if std::mem::replace(&mut previous_block, block) != block {
            touched.drain(..).for_each(|variable| current[variable] = None.into());
        }
        if let Target::Cell { variable, ty, offset } = targets[inst] {
            let is_overwritten =
                loaded.is_none() && cx.layout.store_size(f.ty(f.args(inst)[0])) == cx.layout.store_size(ty);
            let mut value = match current[variable].expand() {
                Some(value) => value,
                None if is_overwritten => f.undef(ty),
                None => ssa.value_at_start(f, variable, block),
            };
            let mut b = Builder::before(f, inst);
            if let Some(old) = loaded {
                let wanted = b.f.ty(old);
                let new = reinterpret::extract(&cx.layout, &mut b, value, offset.into(), wanted);
                f.replace_value(old, new);
            } else {
                let stored = b.f.args(inst)[0];
                value = reinterpret::insert(&cx.layout, &mut b, value, offset.into(), stored);
                ssa.define(variable, block, value);
            }
            current[variable] = value.into();
            touched.push(variable);
        } else if let Some(old) = loaded {
            let undef = f.undef(f.ty(old));
            f.replace_value(old, undef);
        }
        f.remove_inst(inst);
    }
}
