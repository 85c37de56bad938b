//! What `--explain` prints.

use super::{heading, table};
use crate::amdgpu::object::{one_line, shortened};
use crate::inspect::report::{Branch, BranchKind, Chip, Peak, Place, Reason};

/// The most lines of the input that a peak lists.
const MOST_LIVE_LINES: usize = 20;

pub(super) fn paragraphs(chip: &Chip) -> Vec<String> {
    let kernels = chip.kernels.iter().map(|it| (&it.own, "", it.with_callees.divergent_branches));
    let callees = chip.functions.iter().map(|it| (it, ", which is called,", 0));
    let mut parts = Vec::new();
    for (function, role, with_callees) in kernels.chain(callees) {
        let Some(explanation) = &function.explanation else { continue };
        parts.push(heading(&format!("{}{role} on {}", function.title, chip.cpu)));
        parts.extend(explanation.divergent_branches.iter().map(branch));
        if with_callees > function.size.divergent_branches {
            parts.push("It calls functions with divergent branches, which follow below.".to_owned());
        } else if explanation.divergent_branches.is_empty() {
            parts.push("No branch is divergent.".to_owned());
        }
        parts.extend([peak("vector", &explanation.vector_peak), peak("scalar", &explanation.scalar_peak)]);
    }
    parts
}

/// Where a line is and what it says, or else `fallback`.
fn cells(place: Option<&Place>, fallback: &str) -> [String; 2] {
    let Some(place) = place else { return [String::new(), fallback.to_owned()] };
    [one_line(&place.name).to_string(), shortened(one_line(&place.text).to_string())]
}

fn located(preposition: &str, place: Option<&Place>) -> String {
    place.map(|place| format!(" {preposition} {}", one_line(&place.name))).unwrap_or_default()
}

fn indented(table: &str) -> String {
    table.lines().map(|line| format!("\n  {line}")).collect()
}

fn branch(branch: &Branch) -> String {
    let kind = match branch.kind {
        BranchKind::If => "if",
        BranchKind::Loop => "loop",
    };
    if let Some(offset) = branch.offset {
        let [_, text] = cells(branch.place.as_ref(), "");
        let text = if text.is_empty() { ".".to_owned() } else { format!(": {text}") };
        return format!(
            "The {kind}{} (offset {offset:#x}) is divergent{text}",
            located("at", branch.place.as_ref())
        );
    }
    let block = branch.block.as_ref().map(|name| format!(" in %{}", one_line(name))).unwrap_or_default();
    let rows = branch.chain.iter().flat_map(|link| {
        let gap = (link.skipped > 0).then(|| vec![String::new(), format!("({} more)", link.skipped)]);
        let reason = if link.reason == Reason::Operand { "" } else { link.description };
        let [place, text] = cells(link.place.as_ref(), link.opcode);
        gap.into_iter().chain([vec![place, text, reason.to_owned()]])
    });
    let chain = indented(&table(Vec::new(), rows, |_| false));
    format!(
        "The {kind}{}{block} is divergent, as its condition comes from:{chain}",
        located("at", branch.place.as_ref())
    )
}

fn peak(bank: &str, peak: &Peak) -> String {
    let (listed, rest) = peak.live.split_at(peak.live.len().min(MOST_LIVE_LINES));
    let rows = listed.iter().map(|live| {
        [live.registers.to_string()].into_iter().chain(cells(live.place.as_ref(), "(no line)")).collect()
    });
    let others: u32 = rest.iter().map(|live| live.registers).sum();
    let others =
        (others > 0).then(|| vec![others.to_string(), String::new(), format!("({} more lines)", rest.len())]);
    match peak.registers {
        0 => format!("No {bank} register holds a value."),
        count => {
            let live = indented(&table(Vec::new(), rows.chain(others), |column| column == 0));
            format!(
                "The need for {bank} registers peaks at {count}{}, with the results of:{live}",
                located("after", peak.place.as_ref())
            )
        }
    }
}
