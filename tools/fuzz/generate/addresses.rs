//! Addresses in a lane's own memory, reached in the many ways that mean the same.

use super::Generator;
use crate::program::ARENA_BYTES;

/// `ARENA_BYTES` that only one lane touches, aligned to 16.
#[derive(Clone, Copy)]
pub(super) struct Arena {
    pub(super) base: &'static str,
    pub(super) space: &'static str,
}

const GLOBAL: Arena = Arena { base: "%global", space: "1" };
const LOCAL: Arena = Arena { base: "%local", space: "3" };
const PRIVATE: Arena = Arena { base: "%private", space: "PRIVATE" };
/// Part of a variable with an initializer.
const STATIC: Arena = Arena { base: "%static", space: "1" };

/// Each as often as it should be picked.
pub(super) const KERNEL_ARENAS: [Arena; 8] =
    [GLOBAL, GLOBAL, LOCAL, LOCAL, PRIVATE, PRIVATE, PRIVATE, STATIC];

impl Arena {
    /// A line that defines `name` as this arena in `space`.
    pub(super) fn cast(self, name: &str, space: &str) -> String {
        let op = if space == self.space { "bitcast" } else { "addrspacecast" };
        format!("{name} = {op} ptr addrspace({}) {} to ptr addrspace({space})\n", self.space, self.base)
    }
}

/// Code that names an address, and what it is.
pub(super) struct Address {
    pub(super) code: String,
    /// With its type.
    pub(super) operand: String,
    pub(super) space: &'static str,
    pub(super) align: usize,
}

impl Generator {
    pub(super) fn any_address(&mut self, label: &str, operand: &str) -> Address {
        let align = 1 << self.rng.u32(0..5);
        self.address(label, operand, align)
    }

    /// `%.<label>`, in the first half of an arena. `%.<label>.offset` may come from `operand`.
    pub(super) fn address(&mut self, label: &str, operand: &str, align: usize) -> Address {
        const HALF: usize = ARENA_BYTES / 2;
        let name = format!("%.{label}");
        let (mut code, base, space) = self.base(&name, operand);
        let offset = if self.rng.bool() { operand.to_owned() } else { self.rng.u32(..256).to_string() };
        code += &format!("{name}.offset = and i32 {offset}, {}\n", HALF - align);

        let pointer = format!("ptr addrspace({space})");
        let step =
            |flags: &str, from: &str, by: &str| format!("getelementptr {flags} i8, {pointer} {from}, {by}");
        let forwards = self.pick(&["inbounds", "inbounds", "inbounds nuw", "nusw", "nuw", ""]);
        let via = format!("{name}.via");
        let below = format!("{name}.below = or i32 {name}.offset, -{ARENA_BYTES}");
        let end = format!("i32 {ARENA_BYTES}");
        let back = format!("i32 {name}.below");
        code += &match self.rng.u32(..12) {
            0 => format!(
                "{below}\n{via} = {}\n{name} = {}",
                step(forwards, &base, &end),
                step("inbounds", &via, &back)
            ),
            // Without a flag, an address may leave its object and come back.
            1 => format!("{below}\n{via} = {}\n{name} = {}", step("", &base, &back), step("", &via, &end)),
            2 => format!(
                "{below}
                 {name}.index = add nsw {back}, {ARENA_BYTES}
                 {name}.wide = {} i32 {name}.index to i64
                 {name} = {}",
                self.pick(&["sext", "zext", "zext nneg"]),
                step(forwards, &base, &format!("i64 {name}.wide"))
            ),
            3 => format!(
                "{name}.low = and i32 {name}.offset, 15\n{via} = {}\n{name} = {}",
                step(forwards, &base, &format!("i32 {name}.low")),
                step(forwards, &via, "i32 16")
            ),
            // With a flag, such an address is poison, so that one is not chosen.
            4 if self.is_in_kernel => format!(
                "{below}
                 {name}.poison = {}
                 {name}.outside = {}
                 {name}.never = icmp eq i32 %a, 0
                 {via} = select i1 {name}.never, {pointer} {name}.poison, {pointer} {name}.outside
                 {name} = {}",
                step(forwards, &base, &back),
                step("", &base, &back),
                step("", &via, &end)
            ),
            _ => format!("{name} = {}", step(forwards, &base, &format!("i32 {name}.offset"))),
        };
        Address { code, operand: format!("{pointer} {name}"), space, align }
    }

    /// Code for an arena, perhaps through a generic pointer; then its name and its address space.
    fn base(&mut self, name: &str, operand: &str) -> (String, String, &'static str) {
        let [one, other] = [0, 1].map(|_| self.arenas[self.rng.usize(..self.arenas.len())]);
        let (base, flat) = (format!("{name}.base"), "ptr addrspace(FLAT)");
        let first = one.cast(&format!("{name}.one"), "FLAT");
        let code = match self.rng.u32(..16) {
            0..=2 => format!(
                "{first}{}{name}.odd = trunc i32 {operand} to i1
                 {base} = select i1 {name}.odd, {flat} {name}.one, {flat} {name}.other\n",
                other.cast(&format!("{name}.other"), "FLAT")
            ),
            3 => one.cast(&base, "FLAT"),
            4 if one.space != "FLAT" => {
                let code = format!(
                    "{first}{base} = addrspacecast {flat} {name}.one to ptr addrspace({})\n",
                    one.space
                );
                return (code, base, one.space);
            }
            _ => return (String::new(), one.base.to_owned(), one.space),
        };
        (code, base, "FLAT")
    }
}
