//! Expressions of any type: leaves, selects, calls, and the operations on vectors and aggregates.

use super::twinned::bitcast_line;
use super::{Generator, Variety, floats};
use crate::program::{Code, Expression, Kind};
use crate::types::{I1, I32, Type};

impl Generator {
    pub(super) fn read(&self, variable: usize) -> Expression {
        Expression { ty: self.variables[variable].ty.clone(), kind: Kind::Variable(variable) }
    }

    pub(super) fn expression(&mut self, ty: &Type, variety: Variety, depth: u32) -> Expression {
        if depth == 0 {
            return self.leaf(ty, variety);
        }
        let depth = depth - 1;
        let special = match self.rng.u32(..16) {
            0 | 1 => {
                let chooser = if self.rng.bool() { ty.with_lane(I1) } else { I1 };
                let operands = [&chooser, ty, ty].map(|ty| self.expression(ty, variety, depth));
                Some(Expression::code(ty, format!("select {chooser} $0, {ty} $1, {ty} $2"), operands))
            }
            2 | 11 => self.call(ty, variety, depth),
            3 | 4 => self.part_of_composite(ty, variety, depth),
            5 => self.bitcast(ty, variety, depth),
            6 | 12 => self.load(ty, variety, depth),
            13 if self.rng.bool() => self.constant_load(ty, variety, depth),
            7 if self.one_in(4) => {
                Some(Expression::code(ty, format!("freeze {ty} $0"), [self.expression(ty, variety, depth)]))
            }
            8..=10 if ty.lanes().is_some() => Some(self.composite(ty, variety, depth)),
            _ => None,
        };
        special.unwrap_or_else(|| match ty.lane() {
            &Type::Int(bits) => self.integer(ty, bits, variety, depth),
            &Type::Float(kind) => self.float(ty, kind, variety, depth),
            Type::Ptr => self.fresh(ty, variety),
            _ => self.composite(ty, variety, depth),
        })
    }

    /// Code whose `count` operands have the type of its result.
    pub(super) fn on_own_type(
        &mut self,
        ty: &Type,
        text: String,
        count: u32,
        variety: Variety,
        depth: u32,
    ) -> Expression {
        let operands = (0..count).map(|_| self.expression(ty, variety, depth)).collect();
        Expression { ty: ty.clone(), kind: Kind::Code(Code { text, operands }) }
    }

    fn leaf(&mut self, ty: &Type, variety: Variety) -> Expression {
        let usable: Vec<usize> =
            (0..self.variables.len()).filter(|&at| self.variables[at].variety <= variety).collect();
        let fitting: Vec<usize> = usable.iter().copied().filter(|&at| self.variables[at].ty == *ty).collect();
        match self.rng.u32(..8) {
            0 => Expression::atom(ty, self.constant(ty)),
            1 if *ty == I32 && !usable.is_empty() => {
                let variable = self.pick(&usable);
                digest(self.read(variable))
            }
            2.. if !fitting.is_empty() => {
                let variable = self.pick(&fitting);
                self.read(variable)
            }
            _ => self.fresh(ty, variety),
        }
    }

    pub(super) fn constant(&mut self, ty: &Type) -> String {
        match *ty {
            Type::Int(bits) => self.int_constant(bits),
            Type::Float(kind) => self.float_constant(kind),
            Type::Ptr => "null".to_owned(),
            Type::Vector(ref lane, _) if self.rng.bool() => ty.splat(self.constant(lane)),
            _ => ty.composite(|part| self.constant(part)),
        }
    }

    /// A value that owes nothing to the variables.
    pub(super) fn fresh(&mut self, ty: &Type, variety: Variety) -> Expression {
        if !self.is_in_kernel {
            return Expression::atom(ty, self.constant(ty));
        }
        let source = Expression::atom(&I32, if variety == Variety::Divergent { "%lane" } else { "%a" });
        let (scale, start) = (self.rng.u32(1..8), self.rng.u32(..256));
        let position = Expression::code(
            &I32,
            format!("%.scaled = mul i32 $0, {scale}\nadd i32 %.scaled, {start}"),
            [source.clone()],
        );
        match ty {
            Type::Int(32) if self.one_in(3) => source,
            Type::Int(64) if self.one_in(6) => Expression::atom(ty, "%b"),
            _ if ty.bits().is_some() => self.input(ty, position),
            Type::Ptr => super::memory::input_address(position),
            _ => {
                // One piece of code, so that the reducer cannot leave a part poison.
                let first = insertion(ty, "poison", "$0", 0);
                let text = (1..ty.parts().len() as u32).fold(first, |text, at| {
                    let so_far = format!("%.upto{at}");
                    name_last_line(&text, &so_far) + &insertion(ty, &so_far, &format!("${at}"), at)
                });
                let operands = ty.parts().iter().map(|part| self.fresh(part, variety)).collect();
                Expression { ty: ty.clone(), kind: Kind::Code(Code { text, operands }) }
            }
        }
    }

    fn part_of_composite(&mut self, ty: &Type, variety: Variety, depth: u32) -> Option<Expression> {
        let whole = self.palette.iter().find(|whole| whole.parts().contains(ty))?.clone();
        let value = self.expression(&whole, variety, depth);
        Some(match whole.lanes() {
            Some(lanes) if self.one_in(3) => {
                let text = format!("%.at = urem i32 $1, {lanes}\nextractelement {whole} $0, i32 %.at");
                Expression::code(ty, text, [value, self.expression(&I32, variety, 0)])
            }
            Some(_) if matches!(ty, Type::Int(_)) && self.one_in(3) => {
                let op = self.word("add mul and or xor smin umax");
                Expression::code(
                    ty,
                    format!("call {ty} @llvm.vector.reduce.{op}.{}({whole} $0)", whole.suffix()),
                    [value],
                )
            }
            _ => {
                let places: Vec<u32> =
                    (0..).zip(whole.parts()).filter(|(_, part)| part == ty).map(|(at, _)| at).collect();
                Expression::code(ty, extraction(&whole, "$0", self.pick(&places)), [value])
            }
        })
    }

    fn composite(&mut self, ty: &Type, variety: Variety, depth: u32) -> Expression {
        let parts = ty.parts();
        let at = self.rng.usize(..parts.len());
        match (ty.lanes(), self.rng.u32(..3)) {
            (Some(lanes), 0) => {
                let length = if self.rng.bool() { lanes } else { self.vector_length(ty.lane()) };
                let (source, mask) = (ty.lane().vector(length), I32.vector(lanes));
                let picks = mask.composite(|_| self.rng.u32(..2 * length).to_string());
                let operands = [0, 1].map(|_| self.expression(&source, variety, depth));
                Expression::code(
                    ty,
                    format!("shufflevector {source} $0, {source} $1, {mask} {picks}"),
                    operands,
                )
            }
            (Some(lanes), 1) => {
                let text =
                    format!("%.at = urem i32 $2, {lanes}\ninsertelement {ty} $0, {} $1, i32 %.at", parts[at]);
                Expression::code(
                    ty,
                    text,
                    [ty, &parts[at], &I32].map(|ty| self.expression(ty, variety, depth)),
                )
            }
            _ => {
                let operands = [ty, &parts[at]].map(|ty| self.expression(ty, variety, depth));
                Expression::code(ty, insertion(ty, "$0", "$1", at as u32), operands)
            }
        }
    }

    fn bitcast(&mut self, ty: &Type, variety: Variety, depth: u32) -> Option<Expression> {
        let (bits, lane) = (ty.bits()?, self.any_type(0));
        let lanes = bits / lane.bits().filter(|lane| bits % lane == 0 && bits / lane <= 32)?;
        let from = if lanes == 1 { lane } else { lane.vector(lanes) };
        if !self.is_exotic && ![1, 2, 3, 4, 8, 16].contains(&lanes) {
            return None;
        }
        let text = format!(
            "{}{}\n{}",
            name_last_line(&floats::settled(&from, "$0", "in"), "%.source"),
            bitcast_line("%.cast", &from, "%.source", ty),
            floats::settled(ty, "%.cast", "out")
        );
        Some(Expression::code(ty, text, [self.expression(&from, variety, depth)]))
    }
}

/// Gives the result of some code a name, so that more can follow.
pub(super) fn name_last_line(text: &str, name: &str) -> String {
    let start = text.rfind('\n').map_or(0, |newline| newline + 1);
    format!("{}{name} = {}\n", &text[..start], &text[start..])
}

pub(super) fn insertion(ty: &Type, whole: &str, part: &str, at: u32) -> String {
    let part_type = &ty.parts()[at as usize];
    match ty {
        Type::Vector(..) => format!("insertelement {ty} {whole}, {part_type} {part}, i32 {at}"),
        _ => format!("insertvalue {ty} {whole}, {part_type} {part}, {at}"),
    }
}

pub(super) fn extraction(ty: &Type, whole: &str, at: u32) -> String {
    match ty {
        Type::Vector(..) => format!("extractelement {ty} {whole}, i32 {at}"),
        _ => format!("extractvalue {ty} {whole}, {at}"),
    }
}

/// A word that depends on every bit of a value.
pub(super) fn digest(value: Expression) -> Expression {
    let ty = value.ty.clone();
    let text = match ty {
        Type::Int(32) => return value,
        Type::Int(..32) => format!("zext {ty} $0 to i32"),
        Type::Int(64) => "%.low = trunc i64 $0 to i32
            %.upper = lshr i64 $0, 32
            %.high = trunc i64 %.upper to i32
            %.spread = mul i32 %.high, 31
            add i32 %.spread, %.low"
            .to_owned(),
        Type::Int(bits) => {
            let rest = Type::Int(bits - 32);
            let high = Expression::code(
                &rest,
                format!("%.high = lshr {ty} $0, 32\ntrunc {ty} %.high to {rest}"),
                [value.clone()],
            );
            return mix(digest(high), Expression::code(&I32, format!("trunc {ty} $0 to i32"), [value]));
        }
        Type::Float(kind) => {
            let int = Type::Int(kind.bits());
            let text = name_last_line(&floats::settled(&ty, "$0", "in"), "%.settled")
                + &format!("bitcast {ty} %.settled to {int}");
            return digest(Expression::code(&int, text, [value]));
        }
        // Helpers do not know where the input is, and buffers are aligned to no more than this.
        Type::Ptr => format!("%.address = ptrtoint {ty} $0 to i32\nand i32 %.address, 60"),
        Type::Vector(ref lane, _) if **lane == I32 => {
            format!("call i32 @llvm.vector.reduce.add.{}({ty} $0)", ty.suffix())
        }
        _ => {
            let part = |(at, part): (u32, Type)| {
                digest(Expression::code(&part, extraction(&ty, "$0", at), [value.clone()]))
            };
            return (0..).zip(ty.parts()).map(part).reduce(mix).expect("a composite has a part");
        }
    };
    Expression::code(&I32, text, [value])
}

pub(super) fn mix(a: Expression, b: Expression) -> Expression {
    Expression::code(&I32, "%.spread = mul i32 $0, 31\nadd i32 %.spread, $1".to_owned(), [a, b])
}
