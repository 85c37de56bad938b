//! Which values would like to be in the same register, or in neighbouring ones.
//!
//! The dwords of a wide operand, a result and its tied source, and a phi and its inputs are merged into one
//! *cluster*, in which each has an offset. When the first member gets a register, the others know where they should go. These
//! are only wishes, so nothing checks that members with one offset are never live together.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::file::alignment;
use crate::amdgpu::isa::Subtarget;
use crate::amdgpu::liveness::{Liveness, Point};
use crate::amdgpu::machine::{Demands, Function, Op};
use crate::ids::IdSet;
use crate::mir::{Inst, Value};

/// Overlapping operands could otherwise chain into a cluster wider than the register file.
const WIDEST: i16 = 16;

/// Offsets count from the cluster's root.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cluster {
    pub(super) lowest: i16,
    pub(super) highest: i16,
    /// The strictest alignment, if any, that an operand needs, and that operand's offset.
    pub(super) align: u16,
    pub(super) aligned: i16,
    pub(super) widest_operand: u8,
    /// The last definition of a member; zero for a value on its own.
    pub(super) last_def: Point,
    /// The register that offset zero has, once it is chosen.
    pub(super) base: Option<i16>,
}

impl Cluster {
    pub(super) fn width(&self) -> u16 {
        (self.highest - self.lowest + 1) as u16
    }
}

#[derive(Clone, Copy, Default)]
struct Node {
    parent: PackedOption<Value>,
    /// From the parent.
    offset: i16,
    cluster: Cluster,
}

pub(super) struct Affinities {
    nodes: SecondaryMap<Value, Node>,
    pub(super) subtarget: Subtarget,
}

impl Affinities {
    pub(super) fn new(f: &Function, liveness: &Liveness, subtarget: Subtarget) -> Self {
        let mut this = Self { nodes: f.value_table(), subtarget };
        // Results come first, since nothing can move them apart.
        let (mut phis, mut ties, mut wide_sources) = (Vec::new(), Vec::new(), Vec::new());
        for inst in f.all_insts() {
            match f.op(inst) {
                Op::Phi => {
                    phis.push(inst);
                    continue;
                }
                Op::Native(native) if native.widths.are_single() && native.opcode.info().tied().is_none() => {
                    continue;
                }
                _ => {}
            }
            let (Demands { defs, srcs }, results) = (f.demands(inst, false), f.defs(inst));
            for def in defs.iter().filter(|def| def.width > 1) {
                this.merge_operand(f, liveness, &results[def.range()]);
            }
            for src in srcs {
                let values = &f.args(inst)[src.range()];
                ties.extend(src.tie.map(|def| (&results[defs[usize::from(def)].range()], values)));
                wide_sources.extend((src.width > 1).then_some(values));
            }
        }
        ties.into_iter().for_each(|(defs, args)| this.merge_tied(f, liveness, defs, args));
        this.merge_phis(f, liveness, &phis);
        wide_sources.into_iter().for_each(|values| this.merge_operand(f, liveness, values));
        this
    }

    fn merge_tied(&mut self, f: &Function, liveness: &Liveness, defs: &[Value], args: &[Value]) {
        for (&def, &arg) in defs.iter().zip(args) {
            if f.def_inst(arg).is_some() && liveness.values[arg].end == liveness.values[def].start {
                self.merge(liveness, def, arg, 0);
            }
        }
    }

    /// An input can share the phi's register if it ends there, and if no other phi has taken it.
    fn merge_phis(&mut self, f: &Function, liveness: &Liveness, phis: &[Inst]) {
        let mut taken = IdSet::new();
        for &phi in phis.iter().rev() {
            let (result, start) = (f.result(phi), liveness.blocks[f.block_of(phi)].start);
            for &input in f.args(phi).iter().filter(|&&input| f.def_inst(input).is_some()) {
                let span = liveness.values[input];
                if (span.end < start || span.start > start) && taken.insert(input) {
                    self.merge(liveness, result, input, 0);
                }
            }
        }
    }

    fn merge_operand(&mut self, f: &Function, liveness: &Liveness, dwords: &[Value]) {
        let mut members = dwords.iter().copied().zip(0..).filter(|&(value, _)| f.def_inst(value).is_some());
        let Some((first, position)) = members.next() else { return };
        members.for_each(|(value, index)| self.merge(liveness, first, value, index - position));
        let align = alignment(f.ty(first), dwords.len() as u16, self.subtarget);
        let (cluster, offset) = self.cluster(first);
        cluster.widest_operand = cluster.widest_operand.max(dwords.len() as u8);
        if align > cluster.align {
            (cluster.align, cluster.aligned) = (align, offset - position);
        }
    }

    /// Wishes `b` to be `distance` registers after `a`.
    fn merge(&mut self, liveness: &Liveness, a: Value, b: Value, distance: i16) {
        let ((root, a_offset), (child, b_offset)) = (self.find(a), self.find(b));
        let shift = a_offset + distance - b_offset;
        let (mut merged, other) = (self.nodes[root].cluster, self.nodes[child].cluster);
        merged.lowest = merged.lowest.min(other.lowest + shift);
        merged.highest = merged.highest.max(other.highest + shift);
        if root == child || merged.highest - merged.lowest >= WIDEST {
            return;
        }
        if other.align > merged.align {
            (merged.align, merged.aligned) = (other.align, other.aligned + shift);
        }
        merged.widest_operand = merged.widest_operand.max(other.widest_operand);
        let defs = [liveness.values[a].start, liveness.values[b].start, other.last_def];
        merged.last_def = defs.into_iter().fold(merged.last_def, Point::max);
        self.nodes[root].cluster = merged;
        (self.nodes[child].parent, self.nodes[child].offset) = (root.into(), shift);
    }

    /// The root of a value's cluster and its offset from there. Halves the path on the way.
    #[inline]
    fn find(&mut self, mut value: Value) -> (Value, i16) {
        let mut offset = 0;
        while let Some(parent) = self.nodes[value].parent.expand() {
            let above = self.nodes[parent];
            let node = &mut self.nodes[value];
            if above.parent.is_some() {
                (node.parent, node.offset) = (above.parent, node.offset + above.offset);
            }
            offset += node.offset;
            value = node.parent.unwrap();
        }
        (value, offset)
    }

    /// The root of the cluster of `value`, and how many registers of that lie below it.
    pub(super) fn place(&mut self, value: Value) -> (Value, usize) {
        let (root, offset) = self.find(value);
        (root, (offset - self.nodes[root].cluster.lowest) as usize)
    }

    /// Whether `high` wishes to be in the register after that of `low`.
    pub(super) fn are_neighbours(&mut self, low: Value, high: Value) -> bool {
        let (root, offset) = self.find(low);
        self.find(high) == (root, offset + 1)
    }

    /// Whether `value` has no wishes yet.
    pub(super) fn is_alone(&self, value: Value) -> bool {
        let Node { parent, cluster, .. } = &self.nodes[value];
        parent.is_none() && cluster.last_def == 0 && cluster.widest_operand == 0 && cluster.base.is_none()
    }

    /// The cluster of `value`, and its offset in it.
    pub(super) fn cluster(&mut self, value: Value) -> (&mut Cluster, i16) {
        let (root, offset) = self.find(value);
        (&mut self.nodes[root].cluster, offset)
    }
}
