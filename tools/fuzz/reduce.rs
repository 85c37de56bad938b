//! Shrinks a failing program, one deletion or simplification at a time, for as long as it still fails.

use crate::program::{Expression, Kind, Program, Statement};

pub(crate) fn reduce(mut program: Program, fails: impl Fn(&Program) -> bool) -> Program {
    loop {
        let mut has_shrunk = false;
        for edit in [delete_statements, unwrap_statement, simplify_expression] {
            let mut number = 0;
            loop {
                let mut smaller = program.clone();
                let helpers = smaller.helpers.iter_mut().map(|helper| &mut helper.function);
                let functions = std::iter::once(&mut smaller.kernel).chain(helpers);
                let mut choice = Choice(number);
                if !functions.into_iter().any(|function| edit(&mut function.body, &mut choice)) {
                    break;
                }
                if fails(&smaller) {
                    (program, has_shrunk) = (smaller, true);
                } else {
                    number += 1;
                }
            }
        }
        if !has_shrunk {
            let in_ssa_form = Program { in_memory: false, ..program.clone() };
            return if fails(&in_ssa_form) { in_ssa_form } else { program };
        }
    }
}

/// Picks one of the edits that are possible, by the order in which they are offered.
struct Choice(usize);

impl Choice {
    fn takes_this(&mut self) -> bool {
        let Some(later) = self.0.checked_sub(1) else { return true };
        self.0 = later;
        false
    }
}

type Edit = fn(&mut Vec<Statement>, &mut Choice) -> bool;

fn edit_within(body: &mut [Statement], choice: &mut Choice, edit: Edit) -> bool {
    body.iter_mut().flat_map(Statement::bodies).any(|inner| edit(inner, choice))
}

/// Runs of eight first, then single statements, from the end.
fn delete_statements(body: &mut Vec<Statement>, choice: &mut Choice) -> bool {
    for length in [8, 1] {
        if let Some(start) = (0..body.len() / length).rev().find(|_| choice.takes_this()) {
            body.drain(start * length..(start + 1) * length);
            return true;
        }
    }
    edit_within(body, choice, delete_statements)
}

fn unwrap_statement(body: &mut Vec<Statement>, choice: &mut Choice) -> bool {
    for at in 0..body.len() {
        if let Some(inner) = body[at].bodies().into_iter().find(|_| choice.takes_this()).map(std::mem::take) {
            body.splice(at..=at, inner);
            return true;
        }
    }
    edit_within(body, choice, unwrap_statement)
}

#[expect(clippy::ptr_arg, reason = "it is an `Edit`")]
fn simplify_expression(body: &mut Vec<Statement>, choice: &mut Choice) -> bool {
    body.iter_mut().flat_map(Statement::expressions).any(|expression| simplify(expression, choice))
        || edit_within(body, choice, simplify_expression)
}

fn simplify(expression: &mut Expression, choice: &mut Choice) -> bool {
    let (Kind::Code(code) | Kind::Branch(code, _)) = &mut expression.kind else { return false };
    let blank = Expression::blank(&expression.ty);
    let mut candidates =
        std::iter::once(&blank).chain(code.operands.iter().filter(|operand| operand.ty == blank.ty));
    if let Some(simpler) = candidates.find(|_| choice.takes_this()).cloned() {
        *expression = simpler;
        return true;
    }
    code.operands.iter_mut().any(|operand| simplify(operand, choice))
}
