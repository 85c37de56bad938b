//! Helper functions and calls of them, with attributes that say no more than is true.

use super::addresses::{Arena, KERNEL_ARENAS};
use super::statements::Place;
use super::values::{self, extraction, insertion, name_last_line};
use super::{Generator, Variety};
use crate::program::{ARENA_BYTES, Code, Expression, Helper, Kind, Statement};
use crate::types::Type;

/// What a function does with its arenas.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    None,
    Read,
    Write,
    ReadWrite,
}

impl Access {
    pub(super) fn reads(self) -> bool {
        matches!(self, Self::Read | Self::ReadWrite)
    }

    pub(super) fn writes(self) -> bool {
        matches!(self, Self::Write | Self::ReadWrite)
    }
}

pub(super) struct Callee {
    pub(super) helper: Helper,
    /// The address space of its arena, if it takes one.
    space: Option<&'static str>,
    /// The attributes that are true of it.
    effects: String,
}

impl Generator {
    pub(super) fn callee(&mut self) -> Callee {
        self.access = self.pick(&[
            Access::None,
            Access::None,
            Access::None,
            Access::Read,
            Access::Write,
            Access::ReadWrite,
        ]);
        let space = Some(self.word("FLAT FLAT 1 3 PRIVATE")).filter(|_| self.access != Access::None);
        self.arenas = space.iter().map(|&space| Arena { base: "%arena", space }).collect();
        let (memory, promise) = match self.access {
            Access::None => ("none", ""),
            Access::Read => (self.pick(&["read", "argmem: read"]), "readonly"),
            Access::Write => (self.pick(&["write", "argmem: write"]), "writeonly"),
            Access::ReadWrite => ("argmem: readwrite", "noalias"),
        };
        let arena = space.map(|space| {
            let attributes = match self.rng.u32(..3) {
                0 if space == "PRIVATE" => format!("byval([{ARENA_BYTES} x i8]) align 16"),
                1 => format!("{promise} align 16 captures(none) dereferenceable({ARENA_BYTES})"),
                _ => String::new(),
            };
            format!("ptr addrspace({space}) {attributes}")
        });
        let effects = format!("memory({memory}) nounwind willreturn");
        let inlining = if self.callees.len().is_multiple_of(2) { "noinline" } else { "" };
        let attributes = format!("{inlining} {}", if self.rng.bool() { &effects } else { "" });

        let mut types: Vec<Type> = (0..self.rng.usize(1..4)).map(|_| self.palette_type()).collect();
        let is_large = self.one_in(6);
        let result = if is_large { self.large_type() } else { self.palette_type() };
        if is_large && self.rng.bool() {
            types.insert(self.rng.usize(1..=types.len()), result.clone());
        }
        let body = self.helper_body(&types, &result);
        let helper = Helper {
            result: format!("{}{result}", self.extension(&result)),
            parameters: types.iter().map(|ty| format!("{ty} {}", self.extension(ty))).collect(),
            arena,
            attributes,
            function: self.finish(types.len(), body),
        };
        Callee { helper, space, effects }
    }

    fn extension(&mut self, ty: &Type) -> &'static str {
        if matches!(ty, Type::Int(1 | 8 | 16)) { self.pick(&["", "zeroext ", "signext "]) } else { "" }
    }

    /// An array of about as many words as there are registers for arguments and results.
    fn large_type(&mut self) -> Type {
        let element = self.palette_type();
        let element =
            if matches!(element, Type::Int(..=64) | Type::Float(_)) { element } else { Type::Int(32) };
        let words = element.bits().unwrap_or(32).div_ceil(32);
        Type::Array(Box::new(element), self.rng.u32(30..38) / words)
    }

    fn helper_body(&mut self, parameters: &[Type], ty: &Type) -> Vec<Statement> {
        for ty in parameters {
            self.declare(ty.clone(), Variety::Divergent, false);
        }
        let first_digest = values::digest(self.read(0));
        let has_ballast = self.one_in(8);
        let mut body =
            if has_ballast { self.ballast(Variety::Divergent, 8, &first_digest) } else { Vec::new() };
        body.extend(self.statements(&Place::default(), 3));
        if self.access.writes() {
            body.push(self.arena_store());
        }
        let mut value = self.argument(ty, Variety::Divergent, 2);
        if has_ballast {
            let digests = (0..self.variables.len()).map(|at| values::digest(self.read(at)));
            let all = digests.fold(first_digest, values::mix);
            let text = format!("%.odd = trunc i32 $0 to i1\nselect i1 %.odd, {ty} $1, {ty} $2");
            value = Expression::code(ty, text, [all, value, self.expression(ty, Variety::Divergent, 0)]);
        }
        body.push(Statement::Assign(self.declare(ty.clone(), Variety::Divergent, false), value));
        body
    }

    /// Any expression, except that a large array is a variable or a constant with a few elements replaced.
    pub(super) fn argument(&mut self, ty: &Type, variety: Variety, depth: u32) -> Expression {
        let Type::Array(element, length @ 8..) = ty else { return self.expression(ty, variety, depth) };
        let variable = self.variables.iter().position(|variable| variable.ty == *ty);
        let mut array =
            variable.map(|at| self.read(at)).unwrap_or_else(|| Expression::atom(ty, self.constant(ty)));
        for at in [0, self.rng.u32(..*length), length - 1] {
            let operands = [array, self.expression(element, variety, depth.min(1))];
            array = Expression::code(ty, insertion(ty, "$0", "$1", at), operands);
        }
        array
    }

    /// A call that gives a `ty`, or an array of them.
    pub(super) fn call(&mut self, ty: &Type, variety: Variety, depth: u32) -> Option<Expression> {
        let may_pass_arena = self.is_in_kernel && variety == Variety::Divergent;
        let fits = |&number: &usize| {
            let Callee { helper, space, .. } = &self.callees[number];
            let gives =
                |result: &Type| result == ty || matches!(result, Type::Array(element, _) if **element == *ty);
            helper.function.variables.last().is_some_and(gives) && (space.is_none() || may_pass_arena)
        };
        let fitting: Vec<usize> = (0..self.callees.len()).filter(fits).collect();
        let number = self.rng.choice(fitting)?;
        let Callee { helper, space, effects } = &self.callees[number];
        let (types, space) = (helper.function.variables.clone(), *space);

        let mut arguments: Vec<String> =
            helper.parameters.iter().enumerate().map(|(at, ty)| format!("{ty} ${at}")).collect();
        let count = arguments.len();
        let mut text = String::new();
        if let Some((parameter, space)) = helper.arena.as_ref().zip(space) {
            let fitting: Vec<&Arena> =
                KERNEL_ARENAS.iter().filter(|it| [it.space, "FLAT"].contains(&space)).collect();
            let arena = self.rng.choice(fitting)?;
            text = arena.cast("%.arena", space);
            arguments.push(format!("{parameter} %.arena"));
        }
        let effects = if self.rng.bool() { effects } else { "" };
        text += &format!(
            "call HELPER {} @SELF.helper{number}({}) {effects}",
            helper.result,
            arguments.join(", ")
        );
        if let Some(array @ &Type::Array(_, length)) = types.last().filter(|&result| result != ty) {
            let any = self.rng.u32(..length);
            text = name_last_line(&text, "%.all")
                + &extraction(array, "%.all", self.pick(&[0, any, length - 1]));
        }
        let operands = types[..count].iter().map(|ty| self.argument(ty, variety, depth)).collect();
        Some(Expression { ty: ty.clone(), kind: Kind::Code(Code { text, operands }) })
    }
}
