//! Forward data flow over finished code, which waits, hazards and their checker share.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::isa::{Instruction, Opcode, Operand};
use super::object::{Item, Label};

/// What may be true at a point of the code.
pub(super) trait State: Clone {
    /// Allows for what `other` allows as well, and says whether that is more than before.
    fn merge(&mut self, other: &Self) -> bool;
}

/// The items from one label to the next.
struct Stretch<S, N> {
    start: usize,
    entry: Option<S>,
    is_pending: bool,
    notes: Vec<N>,
}

/// Runs `step` on each reachable instruction and its index until the states settle, and returns
/// what it noted the last time, in order.
///
/// `step` need not be monotonic, which it is not if it inserts waits: the states at labels only grow.
pub(super) fn solve<S: State, N>(
    items: &[Item],
    initial: S,
    mut step: impl FnMut(&mut S, usize, &Instruction, &mut Vec<N>),
) -> Vec<N> {
    let label = |(index, item): (usize, &Item)| {
        if let &Item::Label(Label(label)) = item { Some((index, label as usize)) } else { None }
    };
    let labels: Vec<(usize, usize)> = items.iter().enumerate().filter_map(label).collect();
    let mut by_label = vec![None; labels.iter().map(|&(_, label)| label + 1).max().unwrap_or(0)];
    let mut stretches = Vec::with_capacity(labels.len() + 1);
    stretches.push(Stretch { start: 0, entry: Some(initial), is_pending: true, notes: Vec::new() });
    for (index, label) in labels {
        by_label[label] = Some(stretches.len());
        stretches.push(Stretch { start: index + 1, entry: None, is_pending: false, notes: Vec::new() });
    }
    let mut pending = BinaryHeap::from([Reverse(0)]);
    while let Some(Reverse(current)) = pending.pop() {
        let Stretch { start, entry, is_pending, notes } = &mut stretches[current];
        let (start, mut notes) = (*start, std::mem::take(notes));
        let mut state = entry.clone().expect("only a stretch that is reached is pending");
        *is_pending = false;
        notes.clear();
        let mut go_to = |Label(label), state: &S| {
            // A label that is not defined is the encoder's to report.
            let Some(&Some(target)) = by_label.get(label as usize) else { return };
            let Stretch { entry, is_pending, .. } = &mut stretches[target];
            if entry.as_mut().is_none_or(|entry| entry.merge(state)) {
                entry.get_or_insert_with(|| state.clone());
                if !std::mem::replace(is_pending, true) {
                    pending.push(Reverse(target));
                }
            }
        };
        for (index, item) in (start..).zip(&items[start..]) {
            let opcode = match item {
                &Item::Label(label) => {
                    go_to(label, &state);
                    break;
                }
                Item::Instruction(instruction) => {
                    step(&mut state, index, instruction, &mut notes);
                    instruction.opcode
                }
                &Item::Branch(opcode, label) => {
                    step(&mut state, index, &Instruction::new(opcode, &[], &[]), &mut notes);
                    go_to(label, &state);
                    opcode
                }
                &Item::Address(pair, _) => {
                    let write = Instruction::new(Opcode::S_GETPC_B64, &[Operand::tuple(pair, 2)], &[]);
                    step(&mut state, index, &write, &mut notes);
                    write.opcode
                }
            };
            if matches!(opcode, Opcode::S_BRANCH | Opcode::S_SETPC_B64 | Opcode::S_ENDPGM) {
                break;
            }
        }
        stretches[current].notes = notes;
    }
    stretches.into_iter().flat_map(|stretch| stretch.notes).collect()
}

/// Adds to a sorted set what it lacks of `other`, and says whether there was anything.
pub(super) fn unite<T: Copy + Ord>(set: &mut Vec<T>, other: &[T]) -> bool {
    let before = set.len();
    set.extend(other);
    set.sort_unstable();
    set.dedup();
    set.len() > before
}

/// Puts each instruction before the item of its index. The indices ascend.
pub(super) fn insert_all(items: &mut Vec<Item>, insertions: &[(usize, Instruction)]) {
    let mut end = items.len();
    items.resize(end + insertions.len(), Item::Label(Label(0)));
    for (earlier, &(index, instruction)) in insertions.iter().enumerate().rev() {
        items.copy_within(index..end, index + earlier + 1);
        (items[index + earlier], end) = (Item::Instruction(instruction), index);
    }
}
