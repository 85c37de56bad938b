//! Orders the instructions of each block: first for few registers, and then for few stalls.
//!
//! Both passes need SSA form. Only [`remakes`] and [`patient`] move instructions between blocks.
//!
//! [`relieve_pressure`] follows `sched.group.barrier`, and then reorders what needs too many registers for the
//! highest occupancy. [`hide_latency`] spends what the occupancy that was reached leaves over.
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
mod patient;
mod pipelines;
mod region;
mod remakes;
mod survey;
mod timely;

use self::frugal::Choice;
use self::region::{Counts, Region};
use self::survey::Stretch;
pub(crate) use self::survey::Survey;
use self::timely::{Time, Timetable};
use super::frame::Budget;
use super::isa::{Features, Flags, Subtarget};
use super::machine::{Bank, Function, Op};
use crate::mir::Context;

const VECTOR: usize = Bank::Vector as usize;

/// The registers of each bank that are left for aligning tuples.
const SLACK: Counts = [16, 6, 16];
/// So much of it is given up to stay on a step.
const LEEWAY: Counts = [0, 4, 0];
/// Values are made again until one such would fit beside them.
const WIDEST_OPERAND: i32 = 16;
/// The VGPRs that another order must save, if it gains no occupancy.
const WORTH_A_CHANGE: i32 = 8;
/// The share of their time, as a divisor, that loops of products must save to be worth a step of occupancy.
const WORTH_A_STEP: Time = 5;

pub(crate) fn relieve_pressure(cx: &Context, f: &mut Function, subtarget: Subtarget) {
    if f.has_notable(|inst| matches!(f.op(inst), Op::Group { .. })) {
        follow_groups(f, subtarget);
    }
    let (survey, steps) = (Survey::new(f), Steps::new(cx, f, subtarget));
    let is_crowded = |needs: Counts| steps.price(needs) > steps.price(Counts::default());
    if !is_crowded(peak(&survey.pressure)) {
        f.info.survey = Some(survey.into());
        return;
    }
    let mut region = Region::new(f, &survey, subtarget);
    for stretch in survey.stretches(f, subtarget).iter().filter(|it| is_crowded(peak(survey.pressure_in(it))))
    {
        region.build(f, stretch);
        let price = |order: &Vec<usize>| {
            let needs = peak(&region.pressures(order.iter().copied()));
            (steps.price(needs), needs[VECTOR] - if order.is_sorted() { WORTH_A_CHANGE } else { 0 })
        };
        let input = (0..region.nodes.len()).collect();
        let orders =
            [input, frugal::order(&region, Choice::AnyGain), frugal::order(&region, Choice::Cheapest)];
        region.arrange(f, &orders.into_iter().min_by_key(price).unwrap_or_default());
    }
}

fn follow_groups(f: &mut Function, subtarget: Subtarget) {
    let survey = Survey::new(f);
    let mut region = Region::new(f, &survey, subtarget);
    for stretch in &survey.stretches(f, subtarget) {
        region.build(f, stretch);
        let order = pipelines::order(f, &region);
        region.arrange(f, &order);
    }
}

pub(crate) fn hide_latency(cx: &Context, f: &mut Function, subtarget: Subtarget) {
    let (mut survey, steps) = (Survey::take(f), Steps::new(cx, f, subtarget));
    if remakes::run(f, &survey, subtarget, steps.limits([i32::MAX; _])[VECTOR] - WIDEST_OPERAND) {
        survey = Survey::new(f);
    }
    if patient::run(f, &survey, subtarget, steps.limits(peak(&survey.pressure))) {
        survey = Survey::new(f);
    }
    let (stretches, needs) = (survey.stretches(f, subtarget), peak(&survey.pressure));
    let (mut region, mut limits) = (Region::new(f, &survey, subtarget), steps.limits(needs));
    let mut timetable = Timetable::default();

    let products = f.notable().filter(|&inst| f.op(inst).flags().contains(Flags::MATRIX));
    if let Some(widest_factor) = products.map(|inst| i32::from(f.widths(inst).srcs[0])).max() {
        // At the last step, the holes that a wide operand cannot use would be paid for with spills.
        let most = steps.limits([i32::MAX; _])[VECTOR] - widest_factor;
        let mut next = steps.limits(std::array::from_fn(|bank| limits[bank] + LEEWAY[bank] + 1));
        limits[VECTOR] = limits[VECTOR].min(most);
        next[VECTOR] = next[VECTOR].min(most);
        if needs[Bank::Accumulator as usize] > 0 && subtarget.has(Features::CDNA2) {
            // Such a wave has its SIMD for itself anyway.
            limits[VECTOR] = most;
        } else if next != limits && saves_time(f, &mut region, &stretches, [limits, next]) {
            limits = next;
        }
    }
    for stretch in &stretches {
        region.build(f, stretch);
        timetable.fill(&region, limits);
        region.arrange(f, &timetable.order);
    }
}

/// Whether the loops are enough faster with the second limits than with the first.
fn saves_time(f: &Function, region: &mut Region, stretches: &[Stretch], [low, high]: [Counts; 2]) -> bool {
    let (preheaders, mut with_low, mut with_high) = (f.preheaders(), 0, 0);
    let mut timetable = Timetable::default();
    for stretch in stretches.iter().filter(|stretch| preheaders[stretch.block].is_some()) {
        region.build(f, stretch);
        with_low += timetable.fill(region, low);
        with_high += timetable.fill(region, high);
    }
    with_high < with_low - with_low / WORTH_A_STEP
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
            steps
                .iter()
                .copied()
                .find(|&step| step + LEEWAY[bank] >= needs[bank])
                .unwrap_or(steps[steps.len() - 1])
        })
    }

    /// Grows with each step that `needs` takes, and with each value beyond the last.
    fn price(&self, needs: Counts) -> i32 {
        let limits = self.limits(needs);
        let [scalar, vector, _] = std::array::from_fn::<_, 3, _>(|bank| needs[bank].max(limits[bank]));
        scalar + 4 * vector
    }
}
