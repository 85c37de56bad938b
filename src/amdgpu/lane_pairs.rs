//! Does the same arithmetic on two neighbouring elements of a vector with one packed instruction.
//!
//! Needs: a legal function. Guarantees: the same, perhaps with dead code. Two elements that come out of one
//! register or register pair are *partners*, and so are the results of one operation on each of two partners.
//!
//! ```text
//! %a = extractelement %v, 0
//! %b = extractelement %v, 1     →    %both = fmul <2 x float> %v, splat %scale
//! %x = fmul %a, %scale               %x = extractelement %both, 0
//! %y = fmul %b, %scale               %y = extractelement %both, 1
//! ```

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::isa::Subtarget;
use super::legality::has_packed;
use crate::ids::IdSet;
use crate::mir::generic::Shape;
use crate::mir::{Builder, Context, Flags, Function, Inst, Op, Type, Users, Value};

/// How many users of a value are tried as a twin.
const MOST_TRIED: usize = 16;

/// Two instructions that become one, which takes the `place` of one of them.
struct Pair {
    low: Inst,
    high: Inst,
    place: Inst,
}

struct Finder<'f> {
    f: &'f Function,
    subtarget: Subtarget,
    users: Users,
    /// Each value's partner, and whether it is the high one itself.
    partners: SecondaryMap<Value, Option<(Value, bool)>>,
    /// Where each instruction stands, or will.
    positions: SecondaryMap<Inst, u32>,
    pairs: Vec<Pair>,
}

/// Returns whether anything changed.
pub(crate) fn run(cx: &Context, f: &mut Function, subtarget: Subtarget) -> bool {
    if !f.all_insts().any(|inst| can_pack(f, inst, subtarget)) {
        return false;
    }
    let (users, partners, positions) = (Users::new(f), f.value_table(), f.inst_table());
    let mut finder = Finder { f, subtarget, users, partners, positions, pairs: Vec::new() };
    f.all_insts().zip(0..).for_each(|(inst, position)| finder.positions[inst] = position);
    finder.join_elements();
    for inst in f.all_insts().filter(|&inst| f.defs(inst).len() == 1) {
        let op = f.op(inst);
        let is_lane_wise =
            op.info().shape != Shape::Special || matches!(op, Op::Phi | Op::Bitcast | Op::Intrinsic(_));
        if is_lane_wise && f.effects(cx, inst).is_empty() {
            finder.find_twin(inst);
        }
    }
    let pairs = finder.without_fusible_products();
    let mut vectors = SecondaryMap::new();
    pairs.iter().for_each(|pair| pack(f, pair, &mut vectors));
    f.resolve_aliases();
    !pairs.is_empty()
}

fn can_pack(f: &Function, inst: Inst, subtarget: Subtarget) -> bool {
    let op = f.op(inst);
    matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::Fma | Op::FMulAdd)
        && has_packed(subtarget, op, f.ty(f.result(inst)))
}

impl Finder<'_> {
    fn join(&mut self, value: Value, other: Value, is_high: bool) {
        if self.partners[value].is_none() && self.partners[other].is_none() {
            self.partners[value] = Some((other, is_high));
            self.partners[other] = Some((value, !is_high));
        }
    }

    fn join_elements(&mut self) {
        let (f, mut elements) = (self.f, FxHashMap::default());
        for inst in f.all_insts().filter(|&inst| f.op(inst) == Op::ExtractElement) {
            let [vector, index] = f.first_args(inst);
            let Some(index) = f.as_bits(index) else { continue };
            elements.insert((vector, index), f.result(inst));
            if let Some(&other) = elements.get(&(vector, index ^ 1)) {
                self.join(f.result(inst), other, index % 2 == 1);
            }
        }
    }

    /// Looks for an earlier instruction that does to a partner what `inst` does.
    fn find_twin(&mut self, inst: Inst) -> Option<()> {
        let f = self.f;
        let (twin, is_high) = f.args(inst).iter().enumerate().find_map(|(index, &arg)| {
            let (partner, is_high) = self.partners[arg]?;
            let is_twin = |&&twin: &&Inst| {
                (f.op(twin), f.flags(twin), f.block_of(twin)) == (f.op(inst), f.flags(inst), f.block_of(inst))
                    && self.positions[twin] < self.positions[inst]
                    && f.args(twin)[index] == partner
                    && f.ty(f.result(twin)) == f.ty(f.result(inst))
                    && self.partners[f.result(twin)].is_none()
                    && f.args(inst)
                        .iter()
                        .zip(f.args(twin))
                        .all(|(&own, &theirs)| self.match_up(own, theirs, is_high))
            };
            Some((*self.users.of(partner).iter().take(MOST_TRIED).find(is_twin)?, is_high))
        })?;
        self.join(f.result(inst), f.result(twin), is_high);
        (can_pack(f, inst, self.subtarget) && self.gains(inst, twin)).then_some(())?;
        let place = self.place_for(twin, inst)?;
        for (&own, &theirs) in f.args(inst).iter().zip(f.args(twin)).filter(|(own, theirs)| own != theirs) {
            self.join(own, theirs, is_high);
        }
        // The pair may yet be dropped, so the second still counts as no earlier than it was.
        self.positions[twin] = self.positions[place];
        let (low, high) = if is_high { (twin, inst) } else { (inst, twin) };
        self.pairs.push(Pair { low, high, place });
        Some(())
    }

    /// Whether two operands are the same, are partners, or are free to become so.
    fn match_up(&self, own: Value, theirs: Value, is_high: bool) -> bool {
        let is_free = |value| {
            self.partners[value].is_none() && self.f.def_inst(value).is_some() && !self.is_fusible(value)
        };
        own == theirs || self.partners[own] == Some((theirs, is_high)) || is_free(own) && is_free(theirs)
    }

    fn gains(&self, inst: Inst, twin: Inst) -> bool {
        let f = self.f;
        let mut operands =
            f.args(inst).iter().zip(f.args(twin)).filter(|(own, theirs)| own != theirs).map(|it| *it.0);
        if f.ty(f.result(inst)) == Type::F16 {
            // Joining two halves takes an instruction.
            let is_loose = |&value: &Value| match f.def_inst(value) {
                Some(def) => f.op(def) != Op::ExtractElement && !can_pack(f, def, self.subtarget),
                None => true,
            };
            return operands.filter(is_loose).count() <= 1;
        }
        // A single fused instruction widens a half for free.
        let is_widened =
            |value| matches!(f.def_op(value), Some((Op::FpExt, _))) && self.users.of(value).len() == 1;
        let is_fused = matches!(f.op(inst), Op::Fma | Op::FMulAdd) || self.is_fusible(f.result(inst));
        !is_fused || !operands.any(is_widened)
    }

    fn place_for(&self, first: Inst, second: Inst) -> Option<Inst> {
        let (f, position) = (self.f, |inst| self.positions[inst]);
        let is_here = |&inst: &Inst| f.block_of(inst) == f.block_of(first) && !f.is_phi(inst);
        let mut readers = self.users.of(f.result(first)).iter().copied().filter(is_here);
        if readers.all(|reader| position(reader) > position(second)) {
            return Some(second);
        }
        let mut sources = f.args(second).iter().filter_map(|&arg| f.def_inst(arg)).filter(is_here);
        sources.all(|source| position(source) < position(first)).then_some(first)
    }

    /// Whether `value` is a product that its only user can take in.
    fn is_fusible(&self, value: Value) -> bool {
        let f = self.f;
        let (Some(product), &[sum]) = (f.def_inst(value), self.users.of(value)) else { return false };
        f.op(product) == Op::FMul
            && matches!(f.op(sum), Op::FAdd | Op::FSub)
            && (f.flags(product) & f.flags(sum)).contains(Flags::CONTRACT)
    }

    /// A product and the sum that takes it in are packed together, or not at all.
    fn without_fusible_products(mut self) -> Vec<Pair> {
        let (f, mut pairs) = (self.f, std::mem::take(&mut self.pairs));
        let mut packed = IdSet::new();
        packed.extend(pairs.iter().flat_map(|pair| [pair.low, pair.high]));
        let stays_fused = |inst: Inst| {
            let value = f.result(inst);
            let products =
                f.args(inst).iter().filter(|&&arg| self.is_fusible(arg)).filter_map(|&arg| f.def_inst(arg));
            let sums = self.users.of(value).iter().copied().filter(|_| self.is_fusible(value));
            products.chain(sums).all(|other| packed.contains(other))
        };
        pairs.retain(|pair| stays_fused(pair.low) && stays_fused(pair.high));
        pairs
    }
}

/// `vectors` has the packed result for the low one of each pair so far.
fn pack(
    f: &mut Function,
    &Pair { low, high, place }: &Pair,
    vectors: &mut SecondaryMap<Value, PackedOption<Value>>,
) {
    let (op, flags) = (f.op(low), f.flags(low));
    let ty = Type::Vector(f.ty(f.result(low)).scalar().expect("it is a float"), 2);
    let operands: SmallVec<[[Value; 2]; 3]> =
        f.args(low).iter().zip(f.args(high)).map(|(&a, &b)| [a, b]).collect();
    let b = &mut Builder::before(f, place);
    let vector = |lanes: [Value; 2]| match vectors[lanes[0]].expand() {
        Some(vector) if lanes[0] != lanes[1] => vector,
        _ => b.value(Op::BuildVector, ty, &lanes),
    };
    let args: SmallVec<[Value; 3]> = operands.into_iter().map(vector).collect();
    let both = b.with(flags).value(op, ty, &args);
    vectors[b.f.result(low)] = both.into();
    let lanes = [0, 1].map(|lane| b.extract_lane(both, lane));
    for (inst, lane) in [low, high].into_iter().zip(lanes) {
        f.replace_value(f.result(inst), lane);
        f.absorb_loc(place, inst);
        f.remove_inst(inst);
    }
}
