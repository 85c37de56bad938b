//! What each kernel's run took, against the reference's.

use lanec::run::Summary;

const WORST_SHOWN: usize = 8;

/// For each kernel, the ratios of instructions executed and of cycles stalled on memory.
#[derive(Default)]
pub(crate) struct Costs(Vec<(String, [f64; 2])>);

impl Costs {
    pub(crate) fn record(&mut self, kernel: &str, ours: Summary, reference: Summary) {
        let ratio = |count: fn(Summary) -> u64| count(ours).max(1) as f64 / count(reference).max(1) as f64;
        self.0.push((kernel.to_owned(), [ratio(|it| it.instructions), ratio(|it| it.stall_cycles)]));
    }

    pub(crate) fn print(mut self) {
        for (column, title) in ["instructions executed", "cycles stalled on memory"].into_iter().enumerate() {
            let logarithms: f64 = self.0.iter().map(|(_, ratios)| ratios[column].ln()).sum();
            let mean = (logarithms / self.0.len().max(1) as f64).exp();
            self.0.sort_by(|a, b| b.1[column].total_cmp(&a.1[column]));
            let worst = self
                .0
                .iter()
                .take(WORST_SHOWN)
                .map(|(kernel, ratios)| format!("{kernel} {:.2}", ratios[column]));
            println!("{title}: {mean:.3} of the reference's (geometric mean of {} kernels)", self.0.len());
            println!("  worst: {}", worst.collect::<Vec<_>>().join(", "));
        }
    }
}
