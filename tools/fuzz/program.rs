//! A generated program: structured statements over mutable variables.
//!
//! Every operation guards itself against undefined behaviour, whatever its operands, and every loop
//! counts its rounds. So the reducer may delete any statement, and replace any expression with one
//! of its operands or with a constant.

use std::sync::LazyLock;

use crate::types::Type;

/// The work-items of the one work-group: a full wave of 32 and a partial one.
pub(crate) const LANES: usize = 40;
pub(crate) const INPUT_BYTES: usize = 1024;
/// The size of each lane's own stretch of private, local and global memory.
pub(crate) const ARENA_BYTES: usize = 64;
/// The output is each lane's global arena, then rows of one word for each lane, then a row that all share.
pub(crate) const ROWS: usize = 16;
pub(crate) const OUTPUT_BYTES: usize = LANES * (ARENA_BYTES + 4 * (ROWS + 1));
/// The kernel's two scalar arguments.
pub(crate) const SCALARS: (u32, u64) = (0x9e37_79b9, 0x0000_0003_8000_0007);

/// What every kernel reads: words of every size, many of them also floats of a modest one.
pub(crate) static INPUT: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut rng = fastrand::Rng::with_seed(1);
    let word = |_| match rng.u32(..8) {
        0 => rng.i32(-3..9).cast_unsigned(),
        1 => rng.choice([0, u32::MAX, 1 << 31, u32::MAX >> 1, 0x7f80_0000, 0x8000, 0xff]).unwrap_or(0),
        2 | 3 => ((rng.f32() - 0.5) * 2f32.powi(rng.i32(-2..36))).to_bits(),
        4 => (((rng.f64() - 0.5) * 2f64.powi(rng.i32(-2..70))).to_bits() >> 32) as u32,
        5 => rng.u32(..) >> rng.u32(..32),
        _ => rng.u32(..),
    };
    (0..INPUT_BYTES / 4).map(word).flat_map(u32::to_le_bytes).collect()
});

#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum WaveSize {
    Wave32 = 32,
    Wave64 = 64,
}

#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub(crate) seed: u64,
    /// Whether variables live in allocas, as in clang's `-O0` output, and not in SSA form.
    pub(crate) in_memory: bool,
    /// The element type and length of each private array.
    pub(crate) arrays: Vec<(Type, u32)>,
    /// The names and definitions of variables with initializers. Each may point to those before it.
    pub(crate) globals: Vec<(String, String)>,
    /// What the kernel promises of its two buffers.
    pub(crate) buffer_attributes: &'static str,
    /// Each may call those before it.
    pub(crate) helpers: Vec<Helper>,
    pub(crate) kernel: Function,
}

#[derive(Clone, Debug)]
pub(crate) struct Helper {
    /// The type and attributes of the result and of each parameter, as a call must repeat them.
    pub(crate) result: String,
    pub(crate) parameters: Vec<String>,
    /// The same for a last parameter, `%arena`, which is all the memory that the helper may touch.
    pub(crate) arena: Option<String>,
    pub(crate) attributes: String,
    pub(crate) function: Function,
}

#[derive(Clone, Debug)]
pub(crate) struct Function {
    /// A helper's parameters come first, and it returns the last. The others start as zero.
    pub(crate) variables: Vec<Type>,
    pub(crate) parameters: usize,
    pub(crate) body: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub(crate) struct Expression {
    pub(crate) ty: Type,
    pub(crate) kind: Kind,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Variable(usize),
    /// A constant, or a value that the prologue defines.
    Atom(String),
    Code(Code),
    /// Code that gives a condition, and the lines for either way, which may use its names. Since the
    /// reducer cannot part them, an arm may rely on the condition.
    Branch(Code, [String; 2]),
}

/// Lines of IR, in which `$0` is the first operand and names that start with `%.` are fresh. The last
/// line has no name; it gives the result, if there is one.
#[derive(Clone, Debug)]
pub(crate) struct Code {
    pub(crate) text: String,
    pub(crate) operands: Vec<Expression>,
}

#[derive(Clone, Debug)]
pub(crate) enum Statement {
    Assign(usize, Expression),
    Effect(Code),
    /// An assignment that calls lane intrinsics. It is left out unless the target has waves of such a size.
    Wave {
        variable: usize,
        value: Expression,
        sizes: &'static [WaveSize],
    },
    /// Writes a word to local memory and, between two barriers, reads another lane's into a variable.
    Exchange {
        written: Expression,
        partner: Expression,
        read: usize,
    },
    If {
        condition: Expression,
        arms: [Vec<Statement>; 2],
    },
    /// The last arm is the default. An arm may fall through to the next.
    Switch {
        selector: Expression,
        arms: Vec<Arm>,
    },
    /// Runs `rounds & 3` times, or once more if it tests at its end.
    Loop {
        counter: usize,
        rounds: Expression,
        tests_first: bool,
        body: Vec<Statement>,
    },
    /// Rooms that lead to one another in any way, until the counter runs out.
    Maze {
        counter: usize,
        entrance: Expression,
        rooms: Vec<Room>,
    },
    /// Leaves or continues the loop with this counter.
    Break {
        counter: usize,
        condition: Expression,
        continues: bool,
    },
    Return(Expression),
}

#[derive(Clone, Debug)]
pub(crate) struct Arm {
    pub(crate) cases: Vec<u32>,
    pub(crate) body: Vec<Statement>,
    pub(crate) falls_through: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Room {
    pub(crate) body: Vec<Statement>,
    pub(crate) condition: Expression,
    /// Rooms by number. Any other number is the way out.
    pub(crate) doors: [usize; 2],
}

impl Expression {
    pub(crate) fn atom(ty: &Type, text: impl ToString) -> Self {
        Self { ty: ty.clone(), kind: Kind::Atom(text.to_string()) }
    }

    pub(crate) fn code<const N: usize>(ty: &Type, text: String, operands: [Self; N]) -> Self {
        Self { ty: ty.clone(), kind: Kind::Code(Code { text, operands: operands.into() }) }
    }

    pub(crate) fn branch<const N: usize>(
        ty: &Type,
        test: String,
        arms: [String; 2],
        operands: [Self; N],
    ) -> Self {
        Self { ty: ty.clone(), kind: Kind::Branch(Code { text: test, operands: operands.into() }, arms) }
    }

    /// A valid constant of any type.
    pub(crate) fn blank(ty: &Type) -> Self {
        Self::atom(ty, "zeroinitializer")
    }
}

impl Statement {
    pub(crate) fn bodies(&mut self) -> Vec<&mut Vec<Self>> {
        match self {
            Self::If { arms, .. } => arms.iter_mut().collect(),
            Self::Switch { arms, .. } => arms.iter_mut().map(|arm| &mut arm.body).collect(),
            Self::Loop { body, .. } => vec![body],
            Self::Maze { rooms, .. } => rooms.iter_mut().map(|room| &mut room.body).collect(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn expressions(&mut self) -> Vec<&mut Expression> {
        match self {
            Self::Effect(code) => code.operands.iter_mut().collect(),
            Self::Exchange { written, partner, .. } => vec![written, partner],
            Self::Maze { entrance, rooms, .. } => {
                rooms.iter_mut().map(|room| &mut room.condition).chain([entrance]).collect()
            }
            Self::Assign(_, only)
            | Self::Wave { value: only, .. }
            | Self::If { condition: only, .. }
            | Self::Switch { selector: only, .. }
            | Self::Loop { rounds: only, .. }
            | Self::Break { condition: only, .. }
            | Self::Return(only) => vec![only],
        }
    }

    /// Calls `visit` on this statement and all within it.
    pub(crate) fn walk(&mut self, visit: &mut impl FnMut(&mut Self)) {
        visit(self);
        self.bodies().into_iter().flatten().for_each(|inner| inner.walk(visit));
    }
}
