//! A function's statements as blocks of LLVM IR.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::program::{Code, Expression, Function, Kind, LANES, Statement, WaveSize};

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

/// What stands for `$0`, `$1`, ... and for `%.` in one piece of code.
struct Bindings {
    operands: Vec<String>,
    prefix: String,
}

/// Writes one function's body, building SSA form on the way.
pub(super) struct Writer<'a> {
    function: &'a Function,
    in_memory: bool,
    is_helper: bool,
    wave: Option<WaveSize>,
    blocks: Vec<Block>,
    order: Vec<usize>,
    values: Values,
    names: usize,
    /// How many places there are so far at which the twin's lanes wait for one another.
    meetings: usize,
    /// For each enclosing loop: its counter, its latch and its exit.
    loops: Vec<(usize, usize, usize)>,
}

impl<'a> Writer<'a> {
    pub(super) fn write(
        function: &'a Function,
        in_memory: bool,
        is_helper: bool,
        wave: Option<WaveSize>,
    ) -> String {
        let initial =
            |at| if at < function.parameters { format!("%p{at}") } else { "zeroinitializer".to_owned() };
        let values = (0..function.variables.len()).map(initial).collect();
        let blocks = vec![Block::default()];
        let mut writer = Self {
            function,
            in_memory,
            is_helper,
            wave,
            blocks,
            order: vec![0],
            values,
            names: 0,
            meetings: 0,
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

    fn converge(&mut self) {
        self.meetings += 1;
        self.line(format!("ON_HOST call void @converge(i32 {})", self.meetings));
    }

    /// Writes the operands of some code.
    fn bind(&mut self, code: &Code) -> Bindings {
        let operands = code.operands.iter().map(|operand| self.expression(operand)).collect();
        self.names += 1;
        Bindings { operands, prefix: format!("%t{}.", self.names) }
    }

    /// Writes all lines but the last, which it returns.
    fn lines(&mut self, text: &str, bindings: &Bindings) -> String {
        let mut text = text.replace("%.", &bindings.prefix);
        for (at, operand) in bindings.operands.iter().enumerate().rev() {
            text = text.replace(&format!("${at}"), operand);
        }
        let mut lines = text.lines().map(str::trim);
        let last = lines.next_back().unwrap_or_default();
        lines.for_each(|line| self.line(line));
        last.to_owned()
    }

    fn value_of(&mut self, text: &str, bindings: &Bindings) -> String {
        let last = self.lines(text, bindings);
        self.named(last)
    }

    fn expression(&mut self, expression: &Expression) -> String {
        match &expression.kind {
            Kind::Variable(variable) => self.read(*variable),
            Kind::Atom(text) => text.clone(),
            Kind::Code(code) => {
                let bindings = self.bind(code);
                self.value_of(&code.text, &bindings)
            }
            Kind::Branch(test, arms) => {
                let bindings = self.bind(test);
                let condition = self.value_of(&test.text, &bindings);
                let [then, otherwise, join] = self.new_blocks();
                self.branch(&condition, then, otherwise);
                let inputs = [(then, &arms[0]), (otherwise, &arms[1])].map(|(block, arm)| {
                    self.enter(block);
                    let value = self.value_of(arm, &bindings);
                    self.jump(join);
                    format!("[{value}, %b{block}]")
                });
                self.enter(join);
                self.named(format!("phi {} {}", expression.ty, inputs.join(", ")))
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
                let bindings = self.bind(code);
                let last = self.lines(&code.text, &bindings);
                self.line(last);
            }
            Statement::Wave { variable, value, sizes } => {
                if self.wave.is_some_and(|wave| sizes.contains(&wave)) {
                    self.converge();
                    let value = self.expression(value);
                    self.assign(*variable, value);
                }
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
                let meetings_before = self.meetings;
                self.loops.push((counter, latch, exit));
                self.statements(body);
                self.loops.pop();
                self.jump(latch);
                self.enter(latch);
                // Or a lane might start the next round before another has ended this one.
                if self.meetings > meetings_before {
                    self.converge();
                }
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
        | Statement::Wave { variable, .. }
        | Statement::Exchange { read: variable, .. }
        | Statement::Loop { counter: variable, .. }
        | Statement::Maze { counter: variable, .. } => _ = assigned.insert(variable),
        _ => {}
    });
    assigned
}
