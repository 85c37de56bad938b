//! Programs as LLVM IR, for a GPU or as the host's twin of one.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::host;
use crate::program::{ARENA_BYTES, Code, Expression, Function, Kind, LANES, Program, Statement};
use crate::types::I32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Machine {
    Amdgpu,
    Spirv,
    /// One thread for each lane.
    Host,
}

impl Machine {
    fn pick(self, spellings: [&'static str; 3]) -> &'static str {
        spellings[self as usize]
    }
}

/// What differs between machines.
const SPELLINGS: [(&str, [&str; 3]); 10] = [
    ("ON_GPU ", ["", "", "; "]),
    ("ON_HOST ", ["; ", "; ", ""]),
    ("PRIVATE", ["5", "0", "0"]),
    ("FLAT", ["0", "4", "4"]),
    ("AGENT", ["agent", "device", "agent"]),
    ("KERNEL", ["amdgpu_kernel", "spir_kernel", ""]),
    ("HELPER", ["", "spir_func", ""]),
    (
        "LANE",
        [
            "%lane = call i32 @llvm.amdgcn.workitem.id.x()",
            "%id = call spir_func i64 @_Z12get_local_idj(i32 0)\n  %lane = trunc i64 %id to i32",
            "%lane = call i32 @lane()",
        ],
    ),
    (
        "BARRIER",
        [
            "fence syncscope(\"workgroup\") release\n  call void @llvm.amdgcn.s.barrier()\n  \
             fence syncscope(\"workgroup\") acquire",
            "call spir_func void @_Z7barrierj(i32 3)",
            "call void @barrier()",
        ],
    ),
    ("ATTRIBUTES", ["convergent \"amdgpu-flat-work-group-size\"=\"1,64\"", "convergent", "convergent"]),
];

/// One module with a kernel `k<seed>` for each program.
pub(crate) fn module(programs: &[Program], machine: Machine) -> String {
    let mut text = String::from(machine.pick([
        "",
        "declare spir_func i64 @_Z12get_local_idj(i32)\ndeclare spir_func void @_Z7barrierj(i32) convergent\n",
        host::IMPORTS,
    ]));
    for program in programs {
        text += &definitions(program).replace("@SELF", &format!("@k{}", program.seed));
    }
    SPELLINGS.iter().fold(text, |text, (token, spellings)| text.replace(token, machine.pick(*spellings)))
}

fn definitions(program: &Program) -> String {
    let kernel = Writer::write(&program.kernel, program.in_memory, false);
    let mut prologue = String::new();
    for (number, (element, length)) in program.arrays.iter().enumerate() {
        let (name, ty) = (format!("%array{number}."), format!("[{length} x {element}]"));
        if kernel.contains(&name) {
            _ = writeln!(prologue, "  {name} = alloca {ty}, addrspace(PRIVATE)");
            _ = writeln!(prologue, "  store {ty} zeroinitializer, ptr addrspace(PRIVATE) {name}");
        }
    }
    let mut text = String::new();
    let arena = format!("[{ARENA_BYTES} x i8]");
    for (name, space, place) in [
        ("%private", "PRIVATE", format!("alloca {arena}, align 16, addrspace(PRIVATE)")),
        ("%local", "3", format!("getelementptr inbounds {arena}, ptr addrspace(3) @SELF.arenas, i32 %lane")),
        ("%global", "1", format!("getelementptr inbounds {arena}, ptr addrspace(1) %out, i32 %lane")),
    ] {
        if kernel.contains(name) {
            _ = writeln!(prologue, "  {name} = {place}");
            _ = writeln!(
                prologue,
                "  call void @llvm.memcpy.p{space}.p1.i32(ptr addrspace({space}) align 16 {name}, \
                 ptr addrspace(1) align 16 %in, i32 {ARENA_BYTES}, i1 false)"
            );
        }
    }
    for (name, element) in [("@SELF.arenas", arena.as_str()), ("@SELF.words", "i32")] {
        if prologue.contains(name) || kernel.contains(name) {
            _ = writeln!(text, "{name} = internal addrspace(3) global [{LANES} x {element}] undef, align 16");
        }
    }
    _ = write!(
        text,
        "define KERNEL void @SELF(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %a, i64 %b) \
         ATTRIBUTES {{\nb0:\n  LANE\n{prologue}{kernel}}}\n"
    );
    for (number, helper) in program.helpers.iter().enumerate().rev() {
        let name = format!("@SELF.helper{number}(");
        if text.contains(&name) {
            let parameters = helper.variables[..helper.parameters].iter().enumerate();
            let parameters: Vec<String> = parameters.map(|(at, ty)| format!("{ty} %p{at}")).collect();
            let (result, body) =
                (helper.variables.last().unwrap_or(&I32), Writer::write(helper, program.in_memory, true));
            let inlining = if number % 2 == 0 { "noinline" } else { "" };
            _ = write!(
                text,
                "define internal HELPER {result} {name}{}) {inlining} {{\nb0:\n{body}}}\n",
                parameters.join(", ")
            );
        }
    }
    text
}

/// The value of each variable.
type Values = Vec<String>;

#[derive(Default)]
struct Block {
    code: String,
    /// Each edge into the block, with the values that travel along it.
    edges: Vec<(usize, Values)>,
    /// The variables that have a phi here.
    phis: Vec<usize>,
}

/// Writes one function's body, building SSA form on the way.
struct Writer<'a> {
    function: &'a Function,
    in_memory: bool,
    is_helper: bool,
    blocks: Vec<Block>,
    order: Vec<usize>,
    values: Values,
    names: usize,
    /// For each enclosing loop: its counter, its latch and its exit.
    loops: Vec<(usize, usize, usize)>,
}

impl<'a> Writer<'a> {
    fn write(function: &'a Function, in_memory: bool, is_helper: bool) -> String {
        let initial =
            |at| if at < function.parameters { format!("%p{at}") } else { "zeroinitializer".to_owned() };
        let values = (0..function.variables.len()).map(initial).collect();
        let blocks = vec![Block::default()];
        let mut writer = Self {
            function,
            in_memory,
            is_helper,
            blocks,
            order: vec![0],
            values,
            names: 0,
            loops: Vec::new(),
        };
        if in_memory {
            for (at, ty) in function.variables.iter().enumerate() {
                writer.line(format!("%v{at} = alloca {ty}, addrspace(PRIVATE)"));
                writer.assign(at, initial(at));
            }
        }
        writer.statements(&function.body);
        writer.leave();

        let mut text = String::new();
        for &number in &writer.order {
            let block = &writer.blocks[number];
            if number > 0 {
                _ = writeln!(text, "b{number}:");
            }
            for &at in &block.phis {
                let inputs: Vec<String> =
                    block.edges.iter().map(|(from, values)| format!("[{}, %b{from}]", values[at])).collect();
                _ = writeln!(
                    text,
                    "  %v{at}.b{number} = phi {} {}",
                    function.variables[at],
                    inputs.join(", ")
                );
            }
            text += &block.code;
        }
        text
    }

    fn current(&self) -> usize {
        self.order[self.order.len() - 1]
    }

    fn line(&mut self, line: impl AsRef<str>) {
        let current = self.current();
        _ = writeln!(self.blocks[current].code, "  {}", line.as_ref());
    }

    fn named(&mut self, instruction: impl AsRef<str>) -> String {
        self.names += 1;
        let name = format!("%t{}", self.names);
        self.line(format!("{name} = {}", instruction.as_ref()));
        name
    }

    fn new_blocks<const N: usize>(&mut self) -> [usize; N] {
        std::array::from_fn(|_| {
            self.blocks.push(Block::default());
            self.blocks.len() - 1
        })
    }

    /// Records an edge from the current block, and returns the operand that names its end.
    fn edge(&mut self, to: usize) -> String {
        let edge = (self.current(), self.values.clone());
        self.blocks[to].edges.push(edge);
        format!("label %b{to}")
    }

    fn jump(&mut self, to: usize) {
        let to = self.edge(to);
        self.line(format!("br {to}"));
    }

    fn branch(&mut self, condition: &str, if_true: usize, if_false: usize) {
        let (if_true, if_false) = (self.edge(if_true), self.edge(if_false));
        self.line(format!("br i1 {condition}, {if_true}, {if_false}"));
    }

    /// Goes on in `block`. Edges that are still to come may change the variables in `changing`.
    fn enter_cycle(&mut self, block: usize, changing: &BTreeSet<usize>) {
        self.order.push(block);
        let Block { edges, phis, .. } = &mut self.blocks[block];
        for (at, value) in self.values.iter_mut().enumerate().filter(|_| !self.in_memory) {
            if changing.contains(&at) || edges.iter().any(|(_, values)| values[at] != edges[0].1[at]) {
                phis.push(at);
                *value = format!("%v{at}.b{block}");
            } else {
                value.clone_from(&edges[0].1[at]);
            }
        }
    }

    fn enter(&mut self, block: usize) {
        self.enter_cycle(block, &BTreeSet::new());
    }

    fn read(&mut self, variable: usize) -> String {
        if !self.in_memory {
            return self.values[variable].clone();
        }
        self.named(format!("load {}, ptr addrspace(PRIVATE) %v{variable}", self.function.variables[variable]))
    }

    fn assign(&mut self, variable: usize, value: String) {
        if self.in_memory {
            self.line(format!(
                "store {} {value}, ptr addrspace(PRIVATE) %v{variable}",
                self.function.variables[variable]
            ));
        } else {
            self.values[variable] = value;
        }
    }

    /// Adds one to a counter, and returns its new value.
    fn count(&mut self, counter: usize) -> String {
        let old = self.read(counter);
        let new = self.named(format!("add nuw nsw i32 {old}, 1"));
        self.assign(counter, new.clone());
        new
    }

    fn leave(&mut self) {
        if self.is_helper {
            let last = self.function.variables.len() - 1;
            let result = self.read(last);
            self.line(format!("ret {} {result}", self.function.variables[last]));
        } else {
            self.line("ret void");
        }
    }

    /// Writes all lines but the last, which it returns.
    fn code(&mut self, code: &Code) -> String {
        let operands: Vec<String> = code.operands.iter().map(|operand| self.expression(operand)).collect();
        self.names += 1;
        let mut text = code.text.replace("%.", &format!("%t{}.", self.names));
        for (at, operand) in operands.iter().enumerate().rev() {
            text = text.replace(&format!("${at}"), operand);
        }
        let mut lines = text.lines().map(str::trim);
        let last = lines.next_back().unwrap_or_default();
        lines.for_each(|line| self.line(line));
        last.to_owned()
    }

    fn expression(&mut self, expression: &Expression) -> String {
        match &expression.kind {
            Kind::Variable(variable) => self.read(*variable),
            Kind::Atom(text) => text.clone(),
            Kind::Code(code) => {
                let last = self.code(code);
                self.named(last)
            }
        }
    }

    fn statements(&mut self, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Assign(variable, value) => {
                let value = self.expression(value);
                self.assign(*variable, value);
            }
            Statement::Effect(code) => {
                let last = self.code(code);
                self.line(last);
            }
            Statement::Exchange { written, partner, read } => {
                let (written, partner) = (self.expression(written), self.expression(partner));
                let partner = self.named(format!("urem i32 {partner}, {LANES}"));
                let [own, other] = ["%lane", &partner].map(|lane| {
                    self.named(format!(
                        "getelementptr inbounds i32, ptr addrspace(3) @SELF.words, i32 {lane}"
                    ))
                });
                self.line(format!("store i32 {written}, ptr addrspace(3) {own}\n  BARRIER"));
                let word = self.named(format!("load i32, ptr addrspace(3) {other}\n  BARRIER"));
                self.assign(*read, word);
            }
            Statement::If { condition, arms } => {
                let (condition, [then, otherwise, join]) = (self.expression(condition), self.new_blocks());
                let starts = [(then, &arms[0]), (otherwise, &arms[1])]
                    .map(|(start, arm)| if arm.is_empty() { join } else { start });
                self.branch(&condition, starts[0], starts[1]);
                for (start, arm) in starts.into_iter().zip(arms).filter(|&(start, _)| start != join) {
                    self.enter(start);
                    self.statements(arm);
                    self.jump(join);
                }
                self.enter(join);
            }
            Statement::Switch { selector, arms } => {
                let (ty, selector) = (&selector.ty, self.expression(selector));
                let starts: Vec<usize> = (0..=arms.len()).map(|_| self.new_blocks::<1>()[0]).collect();
                let (join, mut cases) = (starts[arms.len()], String::new());
                for (arm, &start) in arms.iter().zip(&starts) {
                    arm.cases.iter().for_each(|case| cases += &format!(" {ty} {case}, {}", self.edge(start)));
                }
                let default = self.edge(starts[arms.len() - 1]);
                self.line(format!("switch {ty} {selector}, {default} [{cases} ]"));
                for (at, arm) in arms.iter().enumerate() {
                    self.enter(starts[at]);
                    self.statements(&arm.body);
                    self.jump(if arm.falls_through { starts[at + 1] } else { join });
                }
                self.enter(join);
            }
            &Statement::Loop { counter, ref rounds, tests_first, ref body } => {
                let rounds = self.expression(rounds);
                let rounds = if rounds == "3" { rounds } else { self.named(format!("and i32 {rounds}, 3")) };
                let [header, first, latch, exit] = self.new_blocks();
                self.assign(counter, "0".to_owned());
                self.jump(header);
                self.enter_cycle(header, &assigned_in(statement));
                if tests_first {
                    let done = self.read(counter);
                    let goes_on = self.named(format!("icmp ult i32 {done}, {rounds}"));
                    self.branch(&goes_on, first, exit);
                    self.enter(first);
                }
                self.loops.push((counter, latch, exit));
                self.statements(body);
                self.loops.pop();
                self.jump(latch);
                self.enter(latch);
                let done = self.count(counter);
                if tests_first {
                    self.jump(header);
                } else {
                    let is_over = self.named(format!("icmp sgt i32 {done}, {rounds}"));
                    self.branch(&is_over, exit, header);
                }
                self.enter(exit);
            }
            Statement::Maze { counter, entrance, rooms } => {
                let entrance = self.expression(entrance);
                let entrance = self.named(format!("and i32 {entrance}, 7"));
                let starts: Vec<usize> = (0..=rooms.len()).map(|_| self.new_blocks::<1>()[0]).collect();
                let (exit, changing) = (starts[rooms.len()], assigned_in(statement));
                self.assign(*counter, "0".to_owned());
                let cases: String = (1..rooms.len())
                    .map(|room| format!(" i32 {room}, {}", self.edge(starts[room])))
                    .collect();
                let default = self.edge(starts[0]);
                self.line(format!("switch i32 {entrance}, {default} [{cases} ]"));
                for (room, &start) in rooms.iter().zip(&starts) {
                    self.enter_cycle(start, &changing);
                    self.statements(&room.body);
                    let (visits, [doors]) = (self.count(*counter), self.new_blocks());
                    let is_over = self.named(format!("icmp ugt i32 {visits}, 5"));
                    self.branch(&is_over, exit, doors);
                    self.enter(doors);
                    let condition = self.expression(&room.condition);
                    let [if_true, if_false] = room.doors.map(|door| starts[door.min(rooms.len())]);
                    self.branch(&condition, if_true, if_false);
                }
                self.enter(exit);
            }
            Statement::Break { counter, condition, continues } => {
                // The reducer may have taken the loop away.
                let Some(&(_, latch, exit)) = self.loops.iter().find(|enclosing| enclosing.0 == *counter)
                else {
                    return;
                };
                let (condition, [rest]) = (self.expression(condition), self.new_blocks());
                self.branch(&condition, if *continues { latch } else { exit }, rest);
                self.enter(rest);
            }
            Statement::Return(condition) => {
                let (condition, [early, rest]) = (self.expression(condition), self.new_blocks());
                self.branch(&condition, early, rest);
                self.enter(early);
                self.leave();
                self.enter(rest);
            }
        }
    }
}

fn assigned_in(statement: &Statement) -> BTreeSet<usize> {
    let mut assigned = BTreeSet::new();
    statement.clone().walk(&mut |inner| match *inner {
        Statement::Assign(variable, _)
        | Statement::Exchange { read: variable, .. }
        | Statement::Loop { counter: variable, .. }
        | Statement::Maze { counter: variable, .. } => _ = assigned.insert(variable),
        _ => {}
    });
    assigned
}
