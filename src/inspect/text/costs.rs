//! Where the time of a launch goes.

use super::{heading, table};
use crate::amdgpu::object::{one_line, shortened};
use crate::inspect::function::COSTLIEST;
use crate::inspect::report::Chip;
use crate::run::profile::Cost;

/// A name, and the figure. It is empty where it does not apply.
type CostFigure = (&'static str, fn(&Cost) -> String);

pub(in crate::inspect) const COST_FIGURES: [CostFigure; 4] = [
    ("cycles", |cost| format!("{:.0}", cost.cycles)),
    ("stalled", |cost| format!("{:.0}", cost.stall_cycles)),
    ("LDS passes", |cost| match cost.least_lds_passes {
        0 => String::new(),
        least => format!("{:.1}x", cost.lds_passes as f64 / least as f64),
    }),
    ("lines used", |cost| match cost.line_bytes {
        0 => String::new(),
        lines => format!("{:.0}%", 100.0 * cost.used_bytes as f64 / lines as f64),
    }),
];

/// Of a kernel and its callees, if it was launched.
pub(in crate::inspect) fn total_cost(chip: &Chip, kernel: usize) -> Option<Cost> {
    let mut total = Cost::default();
    for (_, function) in chip.reached(kernel) {
        total += function.cost?;
    }
    Some(total)
}

pub(super) fn tables(chip: &Chip, kernel: usize) -> Vec<String> {
    let Some(total) = total_cost(chip, kernel) else { return Vec::new() };
    let header = |first: [&str; 2]| {
        let names = first.into_iter().chain(["share"]).chain(COST_FIGURES.map(|figure| figure.0));
        names.map(str::to_owned).collect()
    };
    let row = |first: [String; 2], cost: &Cost| -> Vec<String> {
        let share = format!("{:.0}%", 100.0 * cost.cycles / total.cycles.max(1.0));
        first.into_iter().chain([share]).chain(COST_FIGURES.map(|figure| figure.1(cost))).collect()
    };
    let (mut parts, mut instructions) = (Vec::new(), Vec::new());
    for (_, function) in chip.reached(kernel) {
        parts.extend(function.cost.map(|cost| row([function.title.clone(), String::new()], &cost)));
        for it in &function.loops {
            let title = format!("{}{}", "  ".repeat(it.depth.min(16) as usize), it.title());
            parts.extend(it.cost.map(|cost| row([title, it.rounds.unwrap_or_default().to_string()], &cost)));
        }
        instructions.extend(function.costliest.iter().flatten());
    }
    instructions.sort_by(|a, b| b.cost.cycles.total_cmp(&a.cost.cycles));
    let instructions = instructions.into_iter().take(COSTLIEST).map(|it| {
        let place = it.place.as_ref().map(|place| one_line(&place.name).to_string());
        row([shortened(it.text.clone()), place.unwrap_or_default()], &it.cost)
    });
    vec![
        heading(&format!(
            "The modelled time of a wave of {} on {}",
            chip.kernels[kernel].own.title, chip.cpu
        )),
        table(header(["function or loop", "rounds"]), parts, |column| column > 0),
        table(header(["instruction", "from"]), instructions, |column| column > 1),
    ]
}
