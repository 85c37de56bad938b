//! The generator: a seed gives a program, always the same one.

mod addresses;
mod atomics;
mod calls;
mod chain;
mod exact;
mod floats;
mod globals;
mod integers;
mod lanes;
mod memory;
mod patterns;
mod promises;
mod statements;
mod twinned;
mod values;

use fastrand::Rng;

use crate::program::{Expression, Function, Program, Statement};
use crate::types::{Float, I1, I32, Type};
use addresses::{Arena, KERNEL_ARENAS};
use calls::{Access, Callee};
use globals::Constants;
use statements::Place;

/// How much a value may differ between lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Variety {
    /// Not at all, so it can decide whether a barrier is reached.
    Uniform,
    /// Only through the paths that lanes took: the case that uniformity analysis must get right.
    ByPath,
    Divergent,
}

#[derive(Clone)]
struct Variable {
    ty: Type,
    variety: Variety,
    is_counter: bool,
}

struct Generator {
    rng: Rng,
    /// Whether the program may use the types that targets lack.
    is_exotic: bool,
    /// The types that most values have, so that they meet.
    palette: Vec<Type>,
    arrays: Vec<(Type, u32)>,
    constants: Constants,
    callees: Vec<Callee>,
    /// About the function in hand.
    variables: Vec<Variable>,
    is_in_kernel: bool,
    arenas: Vec<Arena>,
    access: Access,
}

pub(crate) fn program(seed: u64) -> Program {
    let mut rng = Rng::with_seed(seed);
    let is_exotic = rng.bool();
    let mut g = Generator {
        rng,
        is_exotic,
        palette: vec![I32, I32, I1],
        arrays: Vec::new(),
        constants: Constants { space: "1", element: I32 },
        callees: Vec::new(),
        variables: Vec::new(),
        is_in_kernel: false,
        arenas: Vec::new(),
        access: Access::None,
    };
    for _ in 0..g.rng.usize(1..5) {
        let ty = g.any_type(2);
        g.palette.push(ty);
    }
    let globals = g.globals();
    for _ in 0..g.rng.usize(0..3) {
        let callee = g.callee();
        g.callees.push(callee);
    }
    g.arrays = (0..2).map(|_| (g.palette_type(), 1 << g.rng.u32(0..4))).collect();
    let kernel = g.kernel();
    let (in_memory, buffer_attributes) = (g.one_in(6), g.pick(&["", "noalias", "noalias align 16"]));
    let helpers = g.callees.into_iter().map(|callee| callee.helper).collect();
    Program { seed, in_memory, arrays: g.arrays, globals, buffer_attributes, helpers, kernel }
}

impl Generator {
    fn one_in(&mut self, chances: u32) -> bool {
        self.rng.u32(..chances) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    /// One of the words of `choices`.
    fn word(&mut self, choices: &'static str) -> &'static str {
        self.pick(&choices.split(' ').collect::<Vec<_>>())
    }

    fn palette_type(&mut self) -> Type {
        self.palette[self.rng.usize(..self.palette.len())].clone()
    }

    fn int_width(&mut self) -> u32 {
        match self.rng.u32(..8) {
            0 | 1 if self.is_exotic => self.rng.u32(2..64),
            2 if self.is_exotic => self.pick(&[24, 48, 65, 96, 127, 128, 128, 128, 130, 256]),
            _ => self.pick(&[1, 8, 16, 32, 32, 64, 64]),
        }
    }

    fn float_kind(&mut self) -> Float {
        let kinds = [Float::Single, Float::Single, Float::Double, Float::Half, Float::Brain];
        self.pick(&kinds[..if self.is_exotic { 5 } else { 4 }])
    }

    /// A length that keeps a vector of `lane` small.
    fn vector_length(&mut self, lane: &Type) -> u32 {
        let length =
            if self.is_exotic { self.pick(&[1, 2, 3, 4, 5, 7, 8, 17]) } else { self.pick(&[2, 3, 4, 4, 8]) };
        length.min(640 / lane.bits().unwrap_or(64).max(32))
    }

    fn any_type(&mut self, depth: u32) -> Type {
        match self.rng.u32(..12) {
            0..=2 if depth > 0 => {
                let lane = self.any_type(0);
                lane.vector(self.vector_length(&lane))
            }
            3 if depth > 0 => {
                Type::Struct((0..self.rng.u32(1..4)).map(|_| self.any_type(depth - 1)).collect())
            }
            4 if depth > 0 && self.is_exotic => {
                Type::Array(Box::new(self.any_type(depth - 1)), self.rng.u32(1..4))
            }
            5..=7 => Type::Float(self.float_kind()),
            8 => Type::Ptr,
            _ => Type::Int(self.int_width()),
        }
    }

    fn variety(&mut self) -> Variety {
        self.pick(&[Variety::Uniform, Variety::ByPath, Variety::Divergent, Variety::Divergent])
    }

    fn declare(&mut self, ty: Type, variety: Variety, is_counter: bool) -> usize {
        self.variables.push(Variable { ty, variety, is_counter });
        self.variables.len() - 1
    }

    fn finish(&mut self, parameters: usize, body: Vec<Statement>) -> Function {
        Function {
            variables: self.variables.drain(..).map(|variable| variable.ty).collect(),
            parameters,
            body,
        }
    }

    fn kernel(&mut self) -> Function {
        self.is_in_kernel = true;
        self.arenas = KERNEL_ARENAS.into();
        self.access = Access::ReadWrite;
        let mut body = vec![self.initialise(I32, Variety::Divergent)];
        for _ in 0..self.rng.usize(4..10) {
            let (ty, variety) = (self.palette_type(), self.variety());
            body.push(self.initialise(ty, variety));
        }
        // Elsewhere, a wrong bit in a chain too seldom reaches the output.
        for row in 0..4 {
            let (bits, variety) = (self.pick(&[16, 32, 32, 64, 64]), self.variety());
            let value = self.flagged_pattern(&Type::Int(bits), bits, variety);
            body.push(memory::report(row, values::digest(value)));
        }
        // More values than there are scalar or vector registers.
        for (variety, count) in [(Variety::Uniform, 8), (Variety::Divergent, 18)] {
            if self.one_in(11) {
                body.extend(self.ballast(variety, count, &Expression::atom(&I32, "%a")));
            }
        }

        let size = self.rng.usize(4..24);
        let with_barriers = if self.one_in(3) { self.rng.usize(1..=size) } else { 0 };
        let uses_waves = self.one_in(4);
        body.extend(self.statements(&Place::converged().in_step(uses_waves), with_barriers));
        body.extend(self.statements(&Place::default().in_step(uses_waves), size - with_barriers));
        for variable in 0..self.variables.len() {
            let digest = values::digest(self.read(variable));
            body.push(memory::report(variable, digest));
        }
        self.finish(0, body)
    }

    /// A new variable's first assignment.
    fn initialise(&mut self, ty: Type, variety: Variety) -> Statement {
        let value = self.fresh(&ty, variety);
        Statement::Assign(self.declare(ty, variety, false), value)
    }

    /// `count` variables of 16 words, kept alive by a loop in which each takes in the next.
    fn ballast(&mut self, variety: Variety, count: usize, rounds: &Expression) -> Vec<Statement> {
        let (ty, first) = (I32.vector(16), self.variables.len());
        let mut statements: Vec<Statement> =
            (0..count).map(|_| self.initialise(ty.clone(), variety)).collect();
        let stir = |at: usize| {
            let operands = [at, (at + 1) % count].map(|at| self.read(first + at));
            let text = format!("{} {ty} $0, $1", self.word("add xor sub"));
            Statement::Assign(first + at, Expression::code(&ty, text, operands))
        };
        let body = (0..count).map(stir).collect();
        let counter = self.declare(I32, variety, true);
        statements.push(Statement::Loop { counter, rounds: rounds.clone(), tests_first: false, body });
        statements
    }
}
