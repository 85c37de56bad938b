//! Orders the instructions of each block: first for few registers, and then for few stalls.
//!
//! Both passes need SSA form, and keep the same instructions in each block.
//!
//! [`relieve_pressure`] guarantees that no block needs more registers than before. It leaves one alone unless that
//! gains occupancy or saves spills. [`hide_latency`] then spends what that occupancy leaves over.
//!
//! ```text
//! %a = DS_LOAD_B32 %p         %a = DS_LOAD_B32 %p         %a = DS_LOAD_B32 %p
//! %b = DS_LOAD_B32 %q         %x = V_ADD_F32 %w, %a       %b = DS_LOAD_B32 %q
//! %c = DS_LOAD_B32 %r    →    %b = DS_LOAD_B32 %q    →    %x = V_ADD_F32 %w, %a
//! %x = V_ADD_F32 %w, %a       %y = V_ADD_F32 %x, %b       %c = DS_LOAD_B32 %r
//! %y = V_ADD_F32 %x, %b       %c = DS_LOAD_B32 %r         %y = V_ADD_F32 %x, %b
//! ```

mod frugal;
mod order;
mod pipelines;
mod region;
mod timely;

use self::frugal::Choice;
use self::region::{Counts, Region};
use self::timely::Time;
use super::frame::Budget;
use super::isa::{Flags, Subtarget};
use super::liveness::Liveness;
use super::machine::{Bank, Function, Op};
use crate::mir::{Block, Context, Inst};

const VECTOR: usize = Bank::Vector as usize;

/// The registers of each bank that are left for aligning tuples.
const SLACK: Counts = [16, 6, 16];
/// The VGPRs that another order must save, if it gains no occupancy.
const WORTH_A_CHANGE: i32 = 8;
/// The share of their time, as a divisor, that loops of products must save to be worth a step of occupancy.
const WORTH_A_STEP: Time = 12;

pub(crate) fn relieve_pressure(cx: &Context, f: &mut Function, subtarget: Subtarget) {
    if f.all_insts().any(|inst| matches!(f.op(inst), Op::Group { .. })) {
        Survey::new(f).each_region(
            f,
            subtarget,
            |_, _| true,
            |f, region| {
                let order = pipelines::order(f, region);
                region.arrange(f, &order);
            },
        );
    }
    let (survey, steps) = (Survey::new(f), Steps::new(cx, f, subtarget));
    let is_crowded = |pressure: &[Counts]| steps.price(peak(pressure)) > steps.price(Counts::default());
    if !is_crowded(&survey.pressure) {
        return;
    }
    survey.each_region(
        f,
        subtarget,
        |_, pressure| is_crowded(pressure),
        |f, region| {
            let price = |order: &Vec<usize>| {
                let needs = peak(&region.pressures(order.iter().copied()));
                (steps.price(needs), needs[VECTOR] - if order.is_sorted() { WORTH_A_CHANGE } else { 0 })
            };
            let input = (0..region.nodes.len()).collect();
            let orders =
                [input, frugal::order(region, Choice::AnyGain), frugal::order(region, Choice::Cheapest)];
            region.arrange(f, &orders.into_iter().min_by_key(price).unwrap_or_default());
        },
    );
}

pub(crate) fn hide_latency(cx: &Context, f: &mut Function, subtarget: Subtarget) {
    let (survey, steps) = (Survey::new(f), Steps::new(cx, f, subtarget));
    let mut limits = steps.limits(peak(&survey.pressure));
    let products = f.all_insts().filter(|&inst| f.op(inst).flags().contains(Flags::MATRIX));
    if let Some(widest_factor) = products.map(|inst| i32::from(f.widths(inst).srcs[0])).max() {
        // At the last step, the holes that a wide operand cannot use would be paid for with spills.
        let most = steps.limits([i32::MAX; _])[VECTOR] - widest_factor;
        let mut next = steps.limits(limits.map(|limit| limit + 1));
        [limits[VECTOR], next[VECTOR]] = [limits[VECTOR].min(most), next[VECTOR].min(most)];
        if peak(&survey.pressure)[Bank::Accumulator as usize] > 0 {
            // Such a wave has its SIMD for itself anyway.
            limits[VECTOR] = most;
        } else if next != limits {
            let [now, then] = survey.time_in_loops(f, subtarget, [limits, next]);
            limits = if then < now - now / WORTH_A_STEP { next } else { limits };
        }
    }
    survey.each_region(
        f,
        subtarget,
        |_, _| true,
        |f, region| region.arrange(f, &timely::order(region, limits).0),
    );
}

fn peak(pressure: &[Counts]) -> Counts {
    pressure
        .iter()
        .fold(Counts::default(), |peak, counts| std::array::from_fn(|bank| peak[bank].max(counts[bank])))
}

/// For each bank, how many values fit at each occupancy that the function can have, from the highest down.
struct Steps([Vec<i32>; Bank::ALL.len()]);

impl Steps {
    fn new(cx: &Context, f: &Function, subtarget: Subtarget) -> Self {
        let budget = Budget::new(cx.decl(f.symbol), subtarget);
        Self(Bank::ALL.map(|bank| {
            let bounds = budget.bounds(bank, &f.info).into_iter();
            bounds.map(|bound| (i32::from(bound) - SLACK[bank as usize]).max(0)).collect()
        }))
    }

    /// The first step of each bank that has room for `needs`, or else its last.
    fn limits(&self, needs: Counts) -> Counts {
        std::array::from_fn(|bank| {
            let steps = &self.0[bank];
            steps.iter().copied().find(|&step| step >= needs[bank]).unwrap_or(steps[steps.len() - 1])
        })
    }

    /// Grows with each step that `needs` takes, and with each value beyond the last.
    fn price(&self, needs: Counts) -> i32 {
        let limits = self.limits(needs);
        let [scalar, vector, _] = std::array::from_fn::<_, 3, _>(|bank| needs[bank].max(limits[bank]));
        scalar + 4 * vector
    }
}

struct Survey {
    liveness: Liveness,
    /// After each point.
    pressure: Vec<Counts>,
}

impl Survey {
    fn new(f: &Function) -> Self {
        let liveness = Liveness::new(f, &Bank::MAIN.map(|bank| f.graph_of(bank)));
        Self { pressure: liveness.pressure(f), liveness }
    }

    /// How long one round of all loops would take under each of these limits.
    fn time_in_loops(&self, f: &mut Function, subtarget: Subtarget, limits: [Counts; 2]) -> [Time; 2] {
        let (preheaders, mut times) = (f.preheaders(), [0; 2]);
        self.each_region(
            f,
            subtarget,
            |block, _| preheaders[block].is_some(),
            |_, region| {
                times = [0, 1].map(|choice| times[choice] + timely::order(region, limits[choice]).1);
            },
        );
        times
    }

    /// Visits each region that `is_wanted`, by its block and the pressure in it.
    fn each_region(
        &self,
        f: &mut Function,
        subtarget: Subtarget,
        is_wanted: impl Fn(Block, &[Counts]) -> bool,
        mut visit: impl FnMut(&mut Function, &Region),
    ) {
        let mut region = Region::new(f, &self.liveness, subtarget);
        let (mut insts, mut groups) = (Vec::<Inst>::new(), Vec::new());
        for block in f.blocks().collect::<Vec<Block>>() {
            let start = self.liveness.blocks[block].start;
            insts.clear();
            insts.extend(f.insts(block).filter(|&inst| !f.is_phi(inst)));
            region::group(f, &insts, subtarget.chip.generation, &mut groups);
            for groups in groups.split(|group| group.effects.is_none()).filter(|groups| groups.len() > 2) {
                let pressure = &self.pressure[start as usize..]
                    [groups[0].insts.start..groups[groups.len() - 1].insts.end];
                if is_wanted(block, pressure) {
                    region.build(f, &self.liveness, &insts, start + 1, groups);
                    region.entry = pressure[0];
                    visit(f, &region);
                }
            }
        }
    }
}
