//! What each pass does to a function, as a diff of its MIR text.

use imara_diff::{Algorithm, BasicLineDiffPrinter, Diff, InternedInput, UnifiedDiffConfig};
use serde::Serialize;

use crate::mir::text::{self, Syntax};
use crate::mir::{Context, Function};

#[derive(Serialize)]
pub(super) struct Pass {
    name: String,
    added: u32,
    removed: u32,
    /// Whether `text` is the whole result rather than a unified diff: the pass starts an instruction set.
    is_whole: bool,
    text: String,
}

#[derive(Default)]
pub(super) struct History {
    pub(super) passes: Vec<Pass>,
    /// The pass that is running, and the instruction set and text that it started from.
    current: Option<(String, &'static str, String)>,
}

impl History {
    pub(super) fn add<I: Syntax>(&mut self, cx: &Context, f: &Function<I>, next_pass: &str) {
        let after = text::print_function_by_id(cx, f);
        let (name, set, before) =
            self.current.take().unwrap_or_else(|| ("read".to_owned(), "", String::new()));
        self.passes.push(if set == I::NAME {
            let input = InternedInput::new(before.as_str(), after.as_str());
            // The histogram reads better, but takes quadratic time where changes are spread evenly.
            let algorithm = if input.after.len() < 2000 { Algorithm::Histogram } else { Algorithm::Myers };
            let mut diff = Diff::compute(algorithm, &input);
            diff.postprocess_lines(&input);
            let printer = BasicLineDiffPrinter(&input.interner);
            let text = diff.unified_diff(&printer, UnifiedDiffConfig::default(), &input).to_string();
            Pass {
                name,
                added: diff.count_additions(),
                removed: diff.count_removals(),
                is_whole: false,
                text,
            }
        } else {
            let [added, removed] = [&after, &before].map(|text| text.lines().count() as u32);
            Pass { name, added, removed, is_whole: true, text: after.clone() }
        });
        self.current = Some((next_pass.to_owned(), I::NAME, after));
    }
}
