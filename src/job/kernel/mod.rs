//! Makes kernels without writing IR.
//!
//! A [`Kernel`] records its steps for no target in particular. It becomes a [`Source`], which
//! compiles for any of them.
//!
//! ```
//! use lanec::kernel::{Axis, Compare, Kernel};
//!
//! let mut k = Kernel::new("scale");
//! let (data, factor, length) = (k.buffer::<f32>("data"), k.param::<f32>("factor"), k.param("length"));
//! let i = k.global_id(Axis::X);
//! let is_inside = k.compare(i, Compare::Less, length);
//! k.when(is_inside, |k| {
//!     let x = k.load(data, i);
//!     let scaled = k.mul(x, factor);
//!     k.store(data, i, scaled);
//! });
//! let output = lanec::compile(&k.into(), &lanec::Options::new().cpu("gfx1100"))?;
//! assert_eq!(output.kernels()[0].name, "scale");
//! # Ok::<(), lanec::Error>(())
//! ```
//!
//! A [`Value`] lasts until the end of the closure that made it; a [`Variable`] carries one out.
//! Using a value after that is an error when the kernel is compiled. Handles belong to the kernel
//! that made them.

mod numbers;
mod replay;

use std::marker::PhantomData;

use smallvec::SmallVec;

use self::numbers::Kind;
pub use self::numbers::{Float, Integer, Number};
pub(crate) use self::replay::module;
#[cfg(doc)]
use super::Source;
use crate::mir::generic::{FloatCond, IntCond};
use crate::mir::{Op, Type};

/// The number of a step, which stands for its result.
type Id = usize;

/// A number, or with `bool` a condition, that each work-item computes.
#[derive(Clone, Copy, Debug)]
pub struct Value<T>(Id, PhantomData<T>);

/// An array in global or local memory.
#[derive(Clone, Copy, Debug)]
pub struct Buffer<T>(Id, PhantomData<T>);

/// A number of each work-item's own that can be changed.
#[derive(Clone, Copy, Debug)]
pub struct Variable<T>(Id, PhantomData<T>);

/// A dimension of the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Axis {
    X,
    Y,
    Z,
}

/// A relation between two numbers. As in Rust, only `NotEqual` holds for a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Compare {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Copy, Debug)]
enum Query {
    GlobalId,
    LocalId,
    GroupId,
    GroupSize,
}

#[derive(Clone, Debug)]
enum Step {
    Param {
        name: String,
        kind: Kind,
        is_buffer: bool,
    },
    LocalArray {
        element: Type,
        length: u32,
    },
    Slot(Type),
    Constant(Type, u64),
    Compute(Op, Type, SmallVec<[Id; 3]>),
    Query(Query, Axis),
    Element {
        array: Id,
        index: Id,
        element: Type,
    },
    Load(Type, Id),
    Store {
        value: Id,
        address: Id,
    },
    Barrier,
    /// Makes a block, which a later step enters.
    NewBlock,
    Enter(Id),
    Jump(Id),
    Branch {
        condition: Id,
        if_true: Id,
        if_false: Id,
    },
}

/// A kernel under construction. Each method adds to its end.
#[derive(Clone, Debug)]
pub struct Kernel {
    pub(super) name: String,
    steps: Vec<Step>,
}

/// Inputs and memory.
impl Kernel {
    /// A kernel that takes nothing and does nothing.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), steps: Vec::new() }
    }

    fn push(&mut self, step: Step) -> Id {
        self.steps.push(step);
        self.steps.len() - 1
    }

    fn value<T>(&mut self, step: Step) -> Value<T> {
        Value(self.push(step), PhantomData)
    }

    /// Adds a parameter that is a number.
    pub fn param<T: Number>(&mut self, name: impl Into<String>) -> Value<T> {
        self.value(Step::Param { name: name.into(), kind: Kind::of::<T>(), is_buffer: false })
    }

    /// Adds a parameter that is a buffer in global memory.
    pub fn buffer<T: Number>(&mut self, name: impl Into<String>) -> Buffer<T> {
        Buffer(
            self.push(Step::Param { name: name.into(), kind: Kind::of::<T>(), is_buffer: true }),
            PhantomData,
        )
    }

    /// An array that the work-items of a group share. It starts with any contents.
    pub fn local_array<T: Number>(&mut self, length: u32) -> Buffer<T> {
        Buffer(self.push(Step::LocalArray { element: Kind::of::<T>().ty, length }), PhantomData)
    }

    /// The same number in every work-item.
    pub fn constant<T: Number>(&mut self, number: T) -> Value<T> {
        self.value(Step::Constant(Kind::of::<T>().ty, number.bits()))
    }

    /// The work-item's place in the grid.
    pub fn global_id(&mut self, axis: Axis) -> Value<u32> {
        self.value(Step::Query(Query::GlobalId, axis))
    }

    /// The work-item's place in its group.
    pub fn local_id(&mut self, axis: Axis) -> Value<u32> {
        self.value(Step::Query(Query::LocalId, axis))
    }

    /// The group's place among the groups.
    pub fn group_id(&mut self, axis: Axis) -> Value<u32> {
        self.value(Step::Query(Query::GroupId, axis))
    }

    /// The number of work-items in a group.
    pub fn group_size(&mut self, axis: Axis) -> Value<u32> {
        self.value(Step::Query(Query::GroupSize, axis))
    }

    fn element<T: Number>(&mut self, array: Buffer<T>, index: Value<u32>) -> Id {
        self.push(Step::Element { array: array.0, index: index.0, element: Kind::of::<T>().ty })
    }

    /// Reads an element. Nothing checks the index.
    pub fn load<T: Number>(&mut self, array: Buffer<T>, index: Value<u32>) -> Value<T> {
        let address = self.element(array, index);
        self.value(Step::Load(Kind::of::<T>().ty, address))
    }

    /// Writes an element. Nothing checks the index.
    pub fn store<T: Number>(&mut self, array: Buffer<T>, index: Value<u32>, value: Value<T>) {
        let address = self.element(array, index);
        self.push(Step::Store { value: value.0, address });
    }

    /// A new variable, which holds `initial`.
    pub fn variable<T: Number>(&mut self, initial: Value<T>) -> Variable<T> {
        let variable = Variable(self.push(Step::Slot(Kind::of::<T>().ty)), PhantomData);
        self.set(variable, initial);
        variable
    }

    /// What a variable holds now.
    pub fn get<T: Number>(&mut self, variable: Variable<T>) -> Value<T> {
        self.value(Step::Load(Kind::of::<T>().ty, variable.0))
    }

    /// Changes a variable.
    pub fn set<T: Number>(&mut self, variable: Variable<T>, value: Value<T>) {
        self.push(Step::Store { value: value.0, address: variable.0 });
    }

    /// Waits for all work-items of the group, and shows each what the others wrote before.
    pub fn barrier(&mut self) {
        self.push(Step::Barrier);
    }
}

/// Declares methods that take two numbers, with their opcodes for signed, unsigned and float ones.
macro_rules! binary {
    ($($(#[$doc:meta])* $name:ident: $bound:ident = $ops:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name<T: $bound>(&mut self, a: Value<T>, b: Value<T>) -> Value<T> {
            let kind = Kind::of::<T>();
            self.compute(kind.choose($ops), kind.ty, &[a.0, b.0])
        }
    )*};
}

/// Arithmetic. Integers wrap around.
impl Kernel {
    fn compute<T>(&mut self, op: Op, ty: Type, args: &[Id]) -> Value<T> {
        self.value(Step::Compute(op, ty, args.into()))
    }

    binary! {
        /// `a + b`
        add: Number = [Op::Add, Op::Add, Op::FAdd];
        /// `a - b`
        sub: Number = [Op::Sub, Op::Sub, Op::FSub];
        /// `a * b`
        mul: Number = [Op::Mul, Op::Mul, Op::FMul];
        /// `a / b`. An integer division by zero, or one that overflows, is undefined.
        div: Number = [Op::SDiv, Op::UDiv, Op::FDiv];
        /// `a % b`, which is defined where `a / b` is.
        rem: Number = [Op::SRem, Op::URem, Op::FRem];
        /// The lesser number. A NaN loses.
        min: Number = [Op::SMin, Op::UMin, Op::FMinNum];
        /// The greater number. A NaN loses.
        max: Number = [Op::SMax, Op::UMax, Op::FMaxNum];
        /// `a & b`
        and: Integer = [Op::And; 3];
        /// `a | b`
        or: Integer = [Op::Or; 3];
        /// `a ^ b`
        xor: Integer = [Op::Xor; 3];
        /// `a << b`, for `b` below the width of the type.
        shl: Integer = [Op::Shl; 3];
        /// `a >> b`, for `b` below the width of the type.
        shr: Integer = [Op::AShr, Op::LShr, Op::LShr];
    }

    /// `a * b + c`, rounded once.
    pub fn fma<T: Float>(&mut self, a: Value<T>, b: Value<T>, c: Value<T>) -> Value<T> {
        self.compute(Op::Fma, Kind::of::<T>().ty, &[a.0, b.0, c.0])
    }

    /// The square root.
    pub fn sqrt<T: Float>(&mut self, x: Value<T>) -> Value<T> {
        self.compute(Op::FSqrt, Kind::of::<T>().ty, &[x.0])
    }

    /// What Rust's `x as U` gives.
    pub fn cast<U: Number>(&mut self, x: Value<impl Number>) -> Value<U> {
        let (from, to) = (Kind::of_value(x), Kind::of::<U>());
        match from.conversion(to) {
            Some(op) => self.compute(op, to.ty, &[x.0]),
            None => Value(x.0, PhantomData),
        }
    }

    /// Whether `relation` holds between `a` and `b`.
    pub fn compare<T: Number>(&mut self, a: Value<T>, relation: Compare, b: Value<T>) -> Value<bool> {
        let (signed, unsigned, float) = match relation {
            Compare::Equal => (IntCond::Eq, IntCond::Eq, FloatCond::Oeq),
            Compare::NotEqual => (IntCond::Ne, IntCond::Ne, FloatCond::Une),
            Compare::Less => (IntCond::Slt, IntCond::Ult, FloatCond::Olt),
            Compare::LessOrEqual => (IntCond::Sle, IntCond::Ule, FloatCond::Ole),
            Compare::Greater => (IntCond::Sgt, IntCond::Ugt, FloatCond::Ogt),
            Compare::GreaterOrEqual => (IntCond::Sge, IntCond::Uge, FloatCond::Oge),
        };
        let op = Kind::of::<T>().choose([Op::ICmp(signed), Op::ICmp(unsigned), Op::FCmp(float)]);
        self.compute(op, Type::I1, &[a.0, b.0])
    }

    /// `if condition { a } else { b }`
    pub fn select<T: Number>(&mut self, condition: Value<bool>, a: Value<T>, b: Value<T>) -> Value<T> {
        self.compute(Op::Select, Kind::of::<T>().ty, &[condition.0, a.0, b.0])
    }
}

/// Control flow.
impl Kernel {
    fn blocks<const N: usize>(&mut self) -> [Id; N] {
        [(); N].map(|()| self.push(Step::NewBlock))
    }

    fn fill(&mut self, block: Id, body: impl FnOnce(&mut Self), next: Id) {
        self.push(Step::Enter(block));
        body(self);
        self.push(Step::Jump(next));
    }

    /// Runs `body` where `condition` holds.
    pub fn when(&mut self, condition: Value<bool>, body: impl FnOnce(&mut Self)) {
        self.if_else(condition, body, |_| {});
    }

    /// Runs `then` where `condition` holds, and `otherwise` elsewhere.
    pub fn if_else(
        &mut self,
        condition: Value<bool>,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let [if_true, if_false, join] = self.blocks();
        self.push(Step::Branch { condition: condition.0, if_true, if_false });
        self.fill(if_true, then, join);
        self.fill(if_false, otherwise, join);
        self.push(Step::Enter(join));
    }

    /// Runs `body` for as long as `condition`, which is computed before each round, holds.
    pub fn repeat_while(
        &mut self,
        condition: impl FnOnce(&mut Self) -> Value<bool>,
        body: impl FnOnce(&mut Self),
    ) {
        let [header, if_true, if_false] = self.blocks();
        self.steps.extend([Step::Jump(header), Step::Enter(header)]);
        let condition = condition(self).0;
        self.push(Step::Branch { condition, if_true, if_false });
        self.fill(if_true, body, header);
        self.push(Step::Enter(if_false));
    }

    /// Runs `body` for each index from `start` up to, but without, `end`.
    pub fn for_each(&mut self, start: Value<u32>, end: Value<u32>, body: impl FnOnce(&mut Self, Value<u32>)) {
        let counter = self.variable(start);
        let goes_on = |k: &mut Self| {
            let index = k.get(counter);
            k.compare(index, Compare::Less, end)
        };
        self.repeat_while(goes_on, |k| {
            let (index, one) = (k.get(counter), k.constant(1));
            body(k, index);
            let next = k.add(index, one);
            k.set(counter, next);
        });
    }
}
