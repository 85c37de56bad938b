//! Variables with initializers, and loads from the constant ones.

use super::memory::{has_odd_lanes, plain_size};
use super::{Generator, Variety, floats};
use crate::program::{ARENA_BYTES, Expression, LANES};
use crate::types::{Float, I32, Type};

const TABLE_LENGTH: u32 = 4;

/// The constants of a program: `@SELF.table`, an array; `@SELF.record`, a packed struct that is read as
/// any type; and `@SELF.index`, an array of pointers into that.
pub(super) struct Constants {
    pub(super) space: &'static str,
    pub(super) element: Type,
}

impl Generator {
    /// The name and the definition of each, and of the variable that holds an arena for each lane.
    pub(super) fn globals(&mut self) -> Vec<(String, String)> {
        let element = self.palette_type();
        let element = if is_storable(&element) { element } else { I32 };
        let (space, table) = (self.word("1 CONSTANT"), Type::Array(Box::new(element.clone()), TABLE_LENGTH));
        self.constants = Constants { space, element };

        let pointer = format!("ptr addrspace({space})");
        let entry = |_| {
            format!(
                "{pointer} getelementptr (i8, {pointer} @SELF.record, i32 {})",
                self.rng.usize(..ARENA_BYTES / 2)
            )
        };
        let index: Vec<String> = (0..TABLE_LENGTH).map(entry).collect();
        let constant = format!("internal addrspace({space}) constant");
        let definitions = [
            ("table", format!("{constant} {table} {}", self.constant(&table))),
            ("record", format!("{constant} {}, align 16", self.record(ARENA_BYTES))),
            ("index", format!("{constant} [{TABLE_LENGTH} x {pointer}] [{}]", index.join(", "))),
            ("data", format!("internal addrspace(1) global {}, align 16", self.record(LANES * ARENA_BYTES))),
        ];
        definitions.map(|(name, definition)| (format!("@SELF.{name}"), definition)).into()
    }

    /// The type and value of a packed struct of numbers, arrays and strings, which ends in zeros at `size`.
    fn record(&mut self, size: usize) -> String {
        let (mut types, mut fields, mut used) = (Vec::new(), Vec::new(), 0);
        while used < size.min(3 * ARENA_BYTES) - 24 {
            let scalar = match self.rng.u32(..3) {
                0 => Type::Float(self.pick(&[Float::Half, Float::Single, Float::Double])),
                _ => Type::Int(8 << self.rng.u32(..4)),
            };
            let (bytes, count) = (plain_size(&scalar).unwrap_or(0), self.rng.u32(1..4));
            let ty = if count == 1 { scalar } else { Type::Array(Box::new(scalar), count) };
            let value = match self.rng.u32(..8) {
                0 => "zeroinitializer".to_owned(),
                _ if bytes == 1 && count > 1 => {
                    format!(
                        "c\"{}\"",
                        (0..count).map(|_| format!("\\{:02X}", self.rng.u8(..))).collect::<String>()
                    )
                }
                _ => self.constant(&ty),
            };
            used += bytes * count as usize;
            fields.push(format!("{ty} {value}"));
            types.push(ty.to_string());
        }
        let rest = format!("[{} x i8]", size - used);
        format!("<{{{}, {rest}}}> <{{{}, {rest} zeroinitializer}}>", types.join(", "), fields.join(", "))
    }

    pub(super) fn constant_load(&mut self, ty: &Type, variety: Variety, depth: u32) -> Option<Expression> {
        let pointer = format!("ptr addrspace({})", self.constants.space);
        let position = if self.rng.bool() { "$0".to_owned() } else { self.rng.u32(..256).to_string() };
        let element = |ty: &str, array: &str| {
            format!(
                "%.index = and i32 {position}, {}
                 %.entry = getelementptr inbounds {ty}, {pointer} @SELF.{array}, i32 %.index",
                TABLE_LENGTH - 1
            )
        };
        let text = if *ty == self.constants.element && self.rng.bool() {
            format!("{}\nload {ty}, {pointer} %.entry", element(&ty.to_string(), "table"))
        } else {
            plain_size(ty)?;
            let (address, align) = if self.one_in(4) {
                (format!("{}\n%.at = load {pointer}, {pointer} %.entry", element(&pointer, "index")), 1)
            } else {
                let align = 1 << self.rng.u32(..4);
                let offset = format!("%.offset = and i32 {position}, {}", ARENA_BYTES / 2 - align);
                (
                    format!(
                        "{offset}\n%.at = getelementptr inbounds i8, {pointer} @SELF.record, i32 %.offset"
                    ),
                    align,
                )
            };
            format!(
                "{address}\n%.value = load {ty}, {pointer} %.at, align {align}\n{}",
                floats::settled(ty, "%.value", "in")
            )
        };
        Some(Expression::code(ty, text, [self.expression(&I32, variety, depth)]))
    }
}

fn is_storable(ty: &Type) -> bool {
    !has_odd_lanes(ty) && ty.parts().iter().all(is_storable)
}
