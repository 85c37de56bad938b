//! Merges loads, and stores, of adjacent bytes within a block into accesses of whole vectors.
//!
//! Needs addresses of the form `ptradd(base, constant)`. Loads move up to the first of their group
//! and stores down to the last, past nothing that may touch their bytes.
//!
//! ```text
//!   %x = load float, %p                       %v = load <2 x float>, %p
//!   %y = load float, (ptradd %p, 4)    =>     %x = extractelement %v, 0
//!                                             %y = extractelement %v, 1
//! ```

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::analysis::{Aliases, Base, Footprint, Location, alignment_of};
use super::reinterpret;
use crate::mir::generic::Effects;
use crate::mir::{Align, Builder, Const, Context, Flags, Function, Inst, Op, Region, Scalar, Type, Value};

/// The sizes of vector memory instructions, in bytes.
const SIZES: [i64; 4] = [4, 8, 12, 16];
/// The further sizes that only a scalar load has.
const SCALAR_SIZES: [i64; 2] = [32, 64];
/// Bounds on the search: groups of stores that can still grow, their size, and the writes that a load may pass.
const MOST_STORE_GROUPS: usize = 8;
const MOST_STORES: usize = 64;
const MOST_WRITES_PASSED: usize = 64;

#[derive(Clone, Copy)]
struct Member {
    inst: Inst,
    /// Counts up in program order.
    position: usize,
    location: Location,
    /// The value that is loaded or stored.
    ty: Type,
    align: Align,
    start: i64,
    end: i64,
}

impl Member {
    fn size(&self, cx: &Context) -> i64 {
        cx.layout.store_size(self.ty) as i64
    }

    /// Whether it can be part of an access that starts with `first`.
    fn goes_with(&self, cx: &Context, f: &Function, first: &Self) -> bool {
        let is_packed_alike = self.ty == first.ty || self.size(cx).min(first.size(cx)) >= 4;
        (self.location.offset - first.start) % self.size(cx).min(4) == 0
            && (is_packed_alike || matches!(f.op(self.inst), Op::Load(_)))
    }
}

/// Accesses from one base that could all be made at one place.
type Group = Vec<Member>;

/// Takes those instructions of a block that have effects.
type FindGroups = fn(&Context, &Function, &Aliases, &[Inst]) -> Vec<Group>;

pub(crate) fn run(cx: &Context, f: &mut Function) -> bool {
    let (aliases, count) = (Aliases::new(cx, f), f.inst_count());
    let (mut groups, mut effective) = (Vec::new(), Vec::with_capacity(f.inst_count()));
    // One after the other, as each search takes the accesses of the other kind to stay in place.
    for (find, is_load) in [(load_groups as FindGroups, true), (store_groups, false)] {
        let is_of_kind = |inst| matches!((f.op(inst), is_load), (Op::Load(_), true) | (Op::Store(_), false));
        for block in f.blocks() {
            if f.insts(block).any(is_of_kind) {
                effective.clear();
                effective.extend(f.insts(block).filter(|&inst| !f.effects(cx, inst).is_empty()));
                groups.extend(find(cx, f, &aliases, &effective));
            }
        }
        groups.drain(..).for_each(|group| merge(cx, f, group));
        f.resolve_aliases();
    }
    f.inst_count() > count
}

fn member(cx: &Context, f: &Function, aliases: &Aliases, inst: Inst, position: usize) -> Option<Member> {
    let (access, ty) = match f.op(inst) {
        Op::Load(access) => (access, f.ty(f.result(inst))),
        Op::Store(access) => (access, f.ty(f.args(inst)[0])),
        _ => return None,
    };
    let is_plain = !access.is_atomic() && !f.flags(inst).intersects(Flags::VOLATILE | Flags::NONTEMPORAL);
    // Parts of a wider value are then whole lanes, or lie within one.
    let size = cx.layout.store_size(ty) as i64;
    let has_lanes = matches!(cx.layout.bits_of(ty.lane()), 32 | 64)
        && ty.scalar().is_some()
        && access.align >= Align::DWORD;
    let is_within_lane =
        matches!(ty, Type::I8 | Type::I16 | Type::F16) && access.align.bytes() as i64 >= size;
    let is_mergeable =
        has_lanes || is_within_lane && (matches!(f.op(inst), Op::Load(_)) || cx.platform.packs_narrow_stores);
    let location = aliases.accessed(f, inst).filter(|_| is_plain && is_mergeable && size <= 32)?;
    Some(Member {
        inst,
        position,
        location,
        ty,
        align: access.align,
        start: location.offset,
        end: location.offset + size,
    })
}

fn load_groups(cx: &Context, f: &Function, aliases: &Aliases, insts: &[Inst]) -> Vec<Group> {
    let (mut groups, mut writes) = (Vec::<Group>::new(), Vec::<Footprint>::new());
    // For each base, its latest group, and how many writes came before that.
    let mut open = FxHashMap::<Base, (usize, usize)>::default();
    for (position, &inst) in insts.iter().enumerate() {
        let effects = f.effects(cx, inst);
        if effects.contains(Effects::CONTROL) {
            open.clear();
        } else if effects.contains(Effects::WRITES) {
            writes.push(aliases.writes(f, inst));
        } else if effects.contains(Effects::READS)
            && let Some(load) = member(cx, f, aliases, inst, position)
        {
            let read = aliases.reads(f, inst);
            let can_pass = |passed: &[Footprint]| {
                read == Footprint::Nothing
                    || passed.len() <= MOST_WRITES_PASSED
                        && !passed.iter().any(|write| write.may_overlap(read))
            };
            match open.get(&load.location.base) {
                Some(&(index, earlier)) if can_pass(&writes[earlier..]) => groups[index].push(load),
                _ => {
                    open.insert(load.location.base, (groups.len(), writes.len()));
                    groups.push(vec![load]);
                }
            }
        }
    }
    groups
}

fn store_groups(cx: &Context, f: &Function, aliases: &Aliases, insts: &[Inst]) -> Vec<Group> {
    let (mut open, mut closed) = (Vec::<Group>::new(), Vec::new());
    for (position, &inst) in insts.iter().enumerate() {
        let effects = f.effects(cx, inst);
        if !open.is_empty() {
            let footprints = [aliases.reads(f, inst), aliases.writes(f, inst)];
            let is_touched = |store: &Member| {
                footprints.iter().any(|other| other.may_overlap(Footprint::Only(store.location)))
            };
            let ends_all =
                effects.intersects(Effects::CONTROL | Effects::CONVERGENT) || open.len() > MOST_STORE_GROUPS;
            closed.extend(open.extract_if(.., |group| {
                ends_all || group.len() == MOST_STORES || group.iter().any(is_touched)
            }));
        }
        if matches!(f.op(inst), Op::Store(_))
            && let Some(store) = member(cx, f, aliases, inst, position)
        {
            match open.iter_mut().find(|group| group[0].location.base == store.location.base) {
                Some(group) => group.push(store),
                None => open.push(vec![store]),
            }
        }
    }
    closed.append(&mut open);
    closed
}

fn merge(cx: &Context, f: &mut Function, mut members: Group) {
    let Location { base, region, .. } = members[0].location;
    let is_constant = region == Region::Constant && matches!(f.op(members[0].inst), Op::Load(_));
    // An offset from the base, and how the address there is aligned.
    let known =
        members.iter().map(|member| (member.align, member.start)).chain([(alignment_of(cx, f, base), 0)]);
    let (anchor_align, anchor) = known.max().expect("the base is among them");
    let align_at = |offset: i64| anchor_align.at_offset(offset.wrapping_sub(anchor) as u64);
    let takes_any_address = region == Region::Global && cx.platform.takes_unaligned_accesses;
    let least_align = if takes_any_address { Align::BYTE } else { Align::DWORD };
    if anchor_align < least_align {
        return;
    }
    // The rest of an aligned dword is always there, and reading constant memory races with nothing.
    if is_constant {
        for member in &mut members {
            member.start -= (member.start - anchor).rem_euclid(4);
            member.end += (anchor - member.end).rem_euclid(4);
        }
    }
    members.sort_by_key(|member| member.start);

    let mut rest = &members[..];
    while let [first, ..] = rest {
        let fits = |size: i64| SIZES.contains(&size) || is_constant && SCALAR_SIZES.contains(&size);
        let (mut end, mut best) = (first.start, None);
        for (index, member) in rest.iter().enumerate().take_while(|_| align_at(first.start) >= least_align) {
            if member.start > end || end - first.start > SCALAR_SIZES[1] || !member.goes_with(cx, f, first) {
                break;
            }
            end = end.max(member.end);
            best = fits(end - first.start).then_some((index + 1, end)).or(best);
        }
        let run;
        (run, rest) = rest.split_at(best.map_or(1, |(count, _)| count));
        let is_widened = first.size(cx) < 4;
        if let Some((_, end)) = best.filter(|_| run.len() > 1 || is_widened) {
            replace(cx, f, run, end, align_at(first.start));
        }
    }
}

/// Replaces `run`, which is sorted by address and ends at `end`, by one access.
fn replace(cx: &Context, f: &mut Function, run: &[Member], end: i64, align: Align) {
    let (layout, start, is_load) = (&cx.layout, run[0].start, matches!(f.op(run[0].inst), Op::Load(_)));
    let place = if is_load {
        run.iter().min_by_key(|member| member.position)
    } else {
        run.iter().max_by_key(|member| member.position)
    };
    let place = place.expect("a run has members");
    let common = run[0].ty.scalar().filter(|&lane| {
        layout.scalar_bits(lane) == 32
            && !matches!(lane, Scalar::Ptr(_))
            && run.iter().all(|member| member.ty.scalar() == Some(lane))
    });
    let (lane, lanes) = (common.unwrap_or(Scalar::Int(32)), ((end - start) / 4) as u16);
    let ty = if lanes == 1 { lane.into() } else { Type::Vector(lane, lanes) };
    let flags = run.iter().fold(Flags::all(), |flags, member| flags & f.flags(member.inst));

    let mut b = Builder::before(f, place.inst);
    let pointer = b.f.ty(*b.f.args(place.inst).last().expect("an access ends with its address"));
    let address = match place.location.base {
        Base::Symbol(symbol) => b.f.constant(pointer, Const::Address { symbol, offset: start }),
        Base::Value(base) => {
            let offset = b.f.int(Type::Int(layout.bits_of(pointer) as u16), start);
            b.binary(Op::PtrAdd, base, offset)
        }
    };
    if is_load {
        let whole = b.with(flags).load(ty, address, align);
        for member in run {
            let part = reinterpret::extract(
                layout,
                &mut b,
                whole,
                (member.location.offset - start) as u64,
                member.ty,
            );
            b.f.replace_value(b.f.result(member.inst), part);
        }
    } else if run[0].size(cx) < 4 {
        let parts: SmallVec<[Value; 16]> = run.iter().map(|member| b.f.args(member.inst)[0]).collect();
        let narrow = run[0].ty.scalar().expect("members are scalars or vectors");
        let whole = b.value(Op::BuildVector, Type::Vector(narrow, parts.len() as u16), &parts);
        b.with(flags).store(whole, address, align);
    } else {
        let mut parts = SmallVec::<[Value; 4]>::new();
        for member in run {
            let stored = b.f.args(member.inst)[0];
            let dwords = if member.ty.scalar() == Some(lane) {
                member.ty
            } else {
                Type::Vector(lane, ((member.end - member.start) / 4) as u16)
            };
            let dwords = if dwords.lanes() == 1 { lane.into() } else { dwords };
            let stored = reinterpret::extract(layout, &mut b, stored, 0, dwords);
            parts.extend(
                (0..dwords.lanes())
                    .map(|index| if dwords.is_vector() { b.extract_lane(stored, index) } else { stored }),
            );
        }
        let whole = b.value(Op::BuildVector, ty, &parts);
        b.with(flags).store(whole, address, align);
    }
    for member in run {
        f.absorb_loc(place.inst, member.inst);
        f.remove_inst(member.inst);
    }
}
