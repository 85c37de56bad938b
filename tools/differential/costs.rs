//! What each kernel's run took, against the reference's.

use std::collections::BTreeMap;

const WORST_SHOWN: usize = 10;

/// Amounts, each with the name of what it measures.
pub(crate) type Cost = Vec<(&'static str, f64)>;

/// For each measure, every kernel's ratio.
#[derive(Default)]
pub(crate) struct Costs(BTreeMap<&'static str, Vec<(String, f64)>>);

impl Costs {
    pub(crate) fn record(&mut self, kernel: &str, ours: &Cost, reference: &Cost) {
        for (&(measure, ours), &(_, reference)) in ours.iter().zip(reference) {
            self.0.entry(measure).or_default().push((kernel.to_owned(), ours.max(1.0) / reference.max(1.0)));
        }
    }

    pub(crate) fn print(self) {
        for (measure, mut ratios) in self.0 {
            let mean = (ratios.iter().map(|(_, ratio)| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
            ratios.sort_by(|a, b| b.1.total_cmp(&a.1));
            let worst = ratios.iter().take(WORST_SHOWN).map(|(kernel, ratio)| format!("{kernel} {ratio:.2}"));
            println!("{measure}: {mean:.3} of the reference's (geometric mean of {} kernels)", ratios.len());
            println!("  worst: {}", worst.collect::<Vec<_>>().join(", "));
        }
    }
}
