//! Control flow.

use super::{Generator, Variety};
use crate::program::{Arm, Expression, Room, Statement};
use crate::types::{I1, I32, Type};

/// What is known of the place where a statement will stand.
#[derive(Clone, Default)]
pub(super) struct Place {
    /// Whether all lanes are here together, and must stay so for the barriers to come.
    is_converged: bool,
    /// Whether a barrier may come later.
    precedes_barrier: bool,
    /// Whether the IR leaves no doubt which lanes of a wave are here together, as lane intrinsics need.
    /// It does once lanes can break out of a loop: the code before the break may count as after the loop.
    is_in_step: bool,
    /// Whether a loop around this place is in step.
    is_held: bool,
    /// The counters of the enclosing loops, each with whether its body is converged.
    loops: Vec<(usize, bool)>,
    depth: u32,
}

impl Place {
    pub(super) fn converged() -> Self {
        Self { is_converged: true, precedes_barrier: true, ..Self::default() }
    }

    pub(super) fn in_step(self, is_in_step: bool) -> Self {
        Self { is_in_step, ..self }
    }
}

impl Generator {
    /// About `size` statements, counting nested ones.
    pub(super) fn statements(&mut self, place: &Place, mut size: usize) -> Vec<Statement> {
        let mut statements = Vec::new();
        while size > 0 {
            let taken = if place.depth < 4 && self.rng.bool() { self.rng.usize(1..=size) } else { 1 };
            statements.push(if taken > 1 { self.compound(place, taken) } else { self.simple(place) });
            size -= taken;
        }
        statements
    }

    pub(super) fn condition(&mut self, variety: Variety) -> Expression {
        if self.one_in(3) {
            return self.expression(&I1, variety, 2);
        }
        // Comparisons of random values are too often the same for every lane.
        let (word, mask) = (self.expression(&I32, variety, 1), self.pick(&[1, 2, 3, 6, 32]));
        let test = self.word("eq ne");
        Expression::code(&I1, format!("%.bits = and i32 $0, {mask}\nicmp {test} i32 %.bits, 0"), [word])
    }

    fn simple(&mut self, place: &Place) -> Statement {
        if place.is_in_step && self.one_in(3) {
            return self.wave_statement();
        }
        let variety = self.variety();
        match self.rng.u32(..12) {
            0..=2 if place.is_converged => {
                let [written, partner] =
                    [variety, Variety::Divergent].map(|variety| self.expression(&I32, variety, 1));
                Statement::Exchange { written, partner, read: 0 }
            }
            3..=5 if !place.loops.is_empty() => {
                let (counter, is_converged) = self.pick(&place.loops);
                if is_converged && !place.is_converged {
                    return self.assignment(place);
                }
                let condition = self.condition(if is_converged { Variety::Uniform } else { variety });
                Statement::Break { counter, condition, continues: self.one_in(3) }
            }
            6 if place.depth > 0 && !place.precedes_barrier && !place.is_held && self.rng.bool() => {
                Statement::Return(self.condition(variety))
            }
            7..=9 if self.is_in_kernel => self.effect(),
            7..=9 if self.access.writes() => self.arena_store(),
            _ => self.assignment(place),
        }
    }

    fn assignment(&mut self, place: &Place) -> Statement {
        let mut variable = self.rng.usize(..self.variables.len());
        let chosen = &self.variables[variable];
        if chosen.is_counter || chosen.variety == Variety::Uniform && !place.is_converged {
            variable = 0;
        }
        let (chosen, depth) = (self.variables[variable].clone(), self.rng.u32(1..4));
        Statement::Assign(variable, self.argument(&chosen.ty, chosen.variety, depth))
    }

    fn compound(&mut self, outer: &Place, size: usize) -> Statement {
        let is_converged = outer.is_converged && self.rng.bool();
        let mut place = Place { is_converged, depth: outer.depth + 1, ..outer.clone() };
        let variety = |g: &mut Self| if is_converged { Variety::Uniform } else { g.variety() };
        let counter_variety = if is_converged { Variety::Uniform } else { Variety::ByPath };
        let first = variety(self);
        match self.rng.u32(..10) {
            0..=3 => {
                let (condition, in_first) = (self.condition(first), self.rng.usize(..=size));
                Statement::If {
                    condition,
                    arms: [in_first, size - in_first].map(|size| self.statements(&place, size)),
                }
            }
            4 => {
                let bits = self.int_width().max(3);
                let (ty, mask) = (Type::Int(bits), if bits > 3 && self.rng.bool() { 15 } else { 7 });
                let selector =
                    Expression::code(&ty, format!("and {ty} $0, {mask}"), [self.expression(&ty, first, 1)]);
                let mut cases: Vec<u32> = (0..=mask).collect();
                self.rng.shuffle(&mut cases);
                let count = self.rng.usize(1..5);
                let arm = |_| Arm {
                    cases: cases.split_off(cases.len() - self.rng.usize(1..3)),
                    body: self.statements(&place, size / count),
                    falls_through: self.one_in(4),
                };
                Statement::Switch { selector, arms: (0..count).map(arm).collect() }
            }
            5 => {
                place.is_in_step = false;
                let (entrance, counter) =
                    (self.expression(&I32, first, 1), self.declare(I32, counter_variety, true));
                let count = self.rng.usize(2..5);
                let room = |_| {
                    let variety = variety(self);
                    let (body, condition) = (self.statements(&place, size / count), self.condition(variety));
                    Room { body, condition, doors: [self.rng.usize(..count), self.rng.usize(..=count)] }
                };
                Statement::Maze { counter, entrance, rooms: (0..count).map(room).collect() }
            }
            _ => {
                let rounds =
                    if self.one_in(4) { Expression::atom(&I32, 3) } else { self.expression(&I32, first, 1) };
                let counter = self.declare(I32, counter_variety, true);
                place.is_in_step &= is_converged || !self.one_in(3);
                if place.is_in_step && !is_converged {
                    place.is_held = true;
                    place.loops.clear();
                } else {
                    place.loops.push((counter, is_converged));
                }
                Statement::Loop {
                    counter,
                    rounds,
                    tests_first: self.rng.bool(),
                    body: self.statements(&place, size - 1),
                }
            }
        }
    }
}
