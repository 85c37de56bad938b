//! How a kernel receives its inputs: in registers, and in the kernarg segment.

use crate::amdgpu::isa::{
    Counter, Features, Generation, Instruction, Modifiers, Opcode, Operand, Reg, Subtarget, Wait, WaveSize,
};
use crate::mir::settings::Services;

bitflags::bitflags! {
    /// What the hardware puts in registers before a wave starts, in the order that it does so.
    ///
    /// The work-group and work-item ids in x always arrive.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Inputs: u16 {
        // "User SGPRs", two each.
        const DISPATCH_PTR = 1 << 0;
        const QUEUE_PTR = 1 << 1;
        const KERNARG_PTR = 1 << 2;
        const DISPATCH_ID = 1 << 3;
        // "System SGPRs", one each.
        const GROUP_ID_X = 1 << 4;
        const GROUP_ID_Y = 1 << 5;
        const GROUP_ID_Z = 1 << 6;
        const ITEM_ID_Y = 1 << 7;
        /// Brings the id in y with it.
        const ITEM_ID_Z = 1 << 8;
    }
}

impl Inputs {
    const USER: Self = Self::from_bits_retain(Self::GROUP_ID_X.bits() - 1);
    const SYSTEM: Self = Self::GROUP_ID_X.union(Self::GROUP_ID_Y).union(Self::GROUP_ID_Z);

    fn count(self, among: Self) -> u16 {
        ((self | Self::GROUP_ID_X) & among).bits().count_ones() as u16
    }
}

pub(crate) const MOST_USER_SGPRS: u16 = 16;

/// Where a kernel finds what it starts with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arrival {
    pub(crate) inputs: Inputs,
    /// So many dwords of its first arguments follow the other user SGPRs.
    pub(crate) preloaded: u16,
    pub(crate) subtarget: Subtarget,
}

impl Arrival {
    /// The first SGPR of `input`, if it is enabled and arrives in SGPRs.
    pub(crate) fn sgpr(self, input: Inputs) -> Option<Reg> {
        let (inputs, earlier) = (self.inputs, Inputs::from_bits_retain(input.bits().checked_sub(1)?));
        if inputs.count(input & Inputs::USER) == 1 {
            Some(Reg::sgpr(2 * inputs.count(earlier)))
        } else if inputs.count(input & Inputs::SYSTEM) == 1 {
            Some(Reg::sgpr(self.user_sgprs() + inputs.count(earlier & Inputs::SYSTEM)))
        } else {
            None
        }
    }

    pub(crate) fn first_preloaded(self) -> u16 {
        // Whether the code spills is known too late to move the other inputs, so this pair always comes.
        let scratch_base = u16::from(!self.subtarget.has(Features::ARCHITECTED_SCRATCH));
        2 * (self.inputs.count(Inputs::USER) + scratch_base)
    }

    pub(super) fn user_sgprs(self) -> u16 {
        let needed = self.first_preloaded() + self.preloaded;
        if self.subtarget.has(Features::USER_SGPR_INIT16_BUG) && self.subtarget.wave == WaveSize::Wave32 {
            needed.max(16 - self.inputs.count(Inputs::SYSTEM))
        } else {
            needed
        }
    }

    /// How many SGPRs the hardware fills. The last is the wave's offset into scratch, if the code needs that.
    pub(crate) fn sgpr_count(self, has_scratch: bool) -> u16 {
        let wave_offset = has_scratch && !self.subtarget.has(Features::ARCHITECTED_SCRATCH);
        self.user_sgprs() + self.inputs.count(Inputs::SYSTEM) + u16::from(wave_offset)
    }

    /// The first 256 bytes of a kernel with preloaded arguments. Firmware that preloads skips them, and older
    /// firmware leaves the loading to them.
    pub(crate) fn loads_of_preloaded(self) -> Vec<Instruction> {
        const DWORDS: u16 = 64;
        let Some(base) = self.sgpr(Inputs::KERNARG_PTR).filter(|_| self.preloaded > 0) else {
            return Vec::new();
        };
        let load = |index: u16| {
            let (to, from) = (Reg::sgpr(self.first_preloaded() + index).into(), Operand::tuple(base, 2));
            Instruction::new(Opcode::S_LOAD_B32, &[to], &[from]).with(Modifiers::offset(4 * i32::from(index)))
        };
        let control = |opcode, operand: u16| Instruction::new(opcode, &[], &[Operand::Imm(operand.into())]);
        let padding = DWORDS - 2 * self.preloaded - 2;
        let mut code: Vec<Instruction> = (0..self.preloaded).map(load).collect();
        code.extend(Wait::for_all([Counter::Scalar]).instructions(self.subtarget.chip.generation));
        code.push(control(Opcode::S_BRANCH, padding));
        code.extend((0..padding).map(|_| control(Opcode::S_NOP, 0)));
        code
    }

    /// What a kernel that uses scratch must do first. It overwrites no input.
    pub(crate) fn scratch_setup(self) -> Vec<Instruction> {
        /// All 32 bits of the hardware registers `FLAT_SCR_LO` and `FLAT_SCR_HI`.
        const HARDWARE_REGISTERS: [u64; 2] = [31 << 11 | 20, 31 << 11 | 21];
        if self.subtarget.has(Features::ARCHITECTED_SCRATCH) {
            return Vec::new();
        }
        let pair = |first: Reg| [first, first.offset(1)].map(Operand::from);
        let base = pair(Reg::sgpr(2 * self.inputs.count(Inputs::USER)));
        let offset = Reg::sgpr(self.sgpr_count(true) - 1).into();
        let is_named = self.subtarget.chip.generation == Generation::Gfx9;
        let sum = if is_named { pair(Reg::FLAT_SCRATCH_LO) } else { base };
        let mut setup = vec![
            Instruction::new(Opcode::S_ADD_U32, &sum[..1], &[base[0], offset]),
            Instruction::new(Opcode::S_ADDC_U32, &sum[1..], &[base[1], Operand::Imm(0)]),
        ];
        let set = |(name, half)| Instruction::new(Opcode::S_SETREG_B32, &[], &[Operand::Imm(name), half]);
        setup.extend(HARDWARE_REGISTERS.into_iter().zip(sum).filter(|_| !is_named).map(set));
        setup
    }
}

/// The contents of the kernarg segment.
#[derive(Debug, Default)]
pub(crate) struct Arguments {
    /// In ascending order of offset.
    pub(crate) explicit: Vec<Argument>,
    /// Whether the runtime adds the [`Hidden`] ones.
    pub(crate) has_hidden: bool,
    /// The services that are among those.
    pub(crate) services: Services,
}

impl Arguments {
    const HIDDEN_ALIGN: u32 = 8;
    const HIDDEN_SIZE: u32 = 256;

    fn explicit_size(&self) -> u32 {
        self.explicit.last().map_or(0, |last| last.offset + last.size)
    }

    /// Where the hidden arguments start: what `llvm.amdgcn.implicitarg.ptr` adds to the kernarg pointer.
    pub(crate) fn hidden_offset(&self) -> u32 {
        self.explicit_size().next_multiple_of(Self::HIDDEN_ALIGN)
    }

    /// A multiple of four, so that a scalar load can read the last argument.
    pub(crate) fn segment_size(&self) -> u32 {
        if self.has_hidden {
            self.hidden_offset() + Self::HIDDEN_SIZE
        } else {
            self.explicit_size().next_multiple_of(4)
        }
    }

    pub(super) fn segment_align(&self) -> u32 {
        let least = if self.has_hidden { Self::HIDDEN_ALIGN } else { 4 };
        self.explicit.iter().map(|argument| argument.align).fold(least, u32::max)
    }

    /// The hidden arguments that the metadata asks the runtime for.
    pub(super) fn hidden(&self) -> impl Iterator<Item = Hidden> {
        let is_local = |argument: &Argument| matches!(argument.kind, ArgumentKind::Local { .. });
        let has_dynamic_lds = self.explicit.iter().any(is_local);
        let services =
            if has_dynamic_lds { self.services | Services::DYNAMIC_LDS_SIZE } else { self.services };
        let is_wanted = move |hidden: &Hidden| services.contains(hidden.service());
        Hidden::all().filter(|_| self.has_hidden).filter(is_wanted)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Argument {
    pub(crate) offset: u32,
    pub(crate) size: u32,
    pub(crate) align: u32,
    pub(crate) kind: ArgumentKind,
    /// The rest is for the metadata only.
    pub(crate) name: Option<String>,
    pub(crate) type_name: Option<String>,
    /// What the source declares, for an image or a pipe.
    pub(crate) access: Option<Access>,
    /// What the kernel really does with a buffer.
    pub(crate) actual_access: Option<Access>,
    pub(crate) qualifiers: Qualifiers,
}

impl Argument {
    pub(crate) fn new(offset: u32, size: u32, align: u32, kind: ArgumentKind) -> Self {
        let qualifiers = Qualifiers::empty();
        Self {
            offset,
            size,
            align,
            kind,
            name: None,
            type_name: None,
            access: None,
            actual_access: None,
            qualifiers,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ArgumentKind {
    Value,
    Buffer(AddressSpace),
    /// The offset of LDS that the runtime allocates.
    Local {
        pointee_align: u32,
    },
    Image,
    Sampler,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AddressSpace {
    Generic,
    Global,
    Constant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Qualifiers: u8 {
        const CONST = 1 << 0;
        const RESTRICT = 1 << 1;
        const VOLATILE = 1 << 2;
    }
}

/// A hidden argument that the runtime only fills in for a kernel that asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Service {
    which: Services,
    name: &'static str,
    offset: u32,
    size: u32,
}

const SERVICES: [Service; 8] = [
    Service { which: Services::PRINTF, name: "printf_buffer", offset: 72, size: 8 },
    Service { which: Services::HOSTCALL, name: "hostcall_buffer", offset: 80, size: 8 },
    Service { which: Services::MULTIGRID_SYNC, name: "multigrid_sync_arg", offset: 88, size: 8 },
    Service { which: Services::HEAP, name: "heap_v1", offset: 96, size: 8 },
    Service { which: Services::DEFAULT_QUEUE, name: "default_queue", offset: 104, size: 8 },
    Service { which: Services::COMPLETION_ACTION, name: "completion_action", offset: 112, size: 8 },
    Service { which: Services::DYNAMIC_LDS_SIZE, name: "dynamic_lds_size", offset: 120, size: 4 },
    Service { which: Services::QUEUE, name: "queue_ptr", offset: 200, size: 8 },
];

/// An argument that the runtime supplies. The number in a variant is the axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hidden {
    /// The number of whole work-groups.
    BlockCount(u8),
    GroupSize(u8),
    /// The size of the last work-group if it is partial, else zero.
    Remainder(u8),
    GlobalOffset(u8),
    GridDims,
    Service(Service),
}

impl Hidden {
    /// In ascending order of offset.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        let with_axes = [Self::BlockCount, Self::GroupSize, Self::Remainder, Self::GlobalOffset];
        with_axes
            .into_iter()
            .flat_map(|variant| (0..3).map(variant))
            .chain([Self::GridDims])
            .chain(SERVICES.map(Self::Service))
    }

    /// Its name, the offset and size of the first of its kind, and its axis.
    const fn facts(self) -> (&'static str, u32, u32, Option<u8>) {
        match self {
            Self::BlockCount(axis) => ("block_count", 0, 4, Some(axis)),
            Self::GroupSize(axis) => ("group_size", 12, 2, Some(axis)),
            Self::Remainder(axis) => ("remainder", 18, 2, Some(axis)),
            Self::GlobalOffset(axis) => ("global_offset", 40, 8, Some(axis)),
            Self::GridDims => ("grid_dims", 64, 2, None),
            Self::Service(Service { name, offset, size, .. }) => (name, offset, size, None),
        }
    }

    /// Empty for an argument that is always there.
    pub(crate) fn service(self) -> Services {
        if let Self::Service(service) = self { service.which } else { Services::empty() }
    }

    /// From [`Arguments::hidden_offset`].
    pub(crate) fn offset(self) -> u32 {
        let (_, first, size, axis) = self.facts();
        first + size * u32::from(axis.unwrap_or(0))
    }

    pub(crate) const fn size(self) -> u32 {
        self.facts().2
    }

    /// Its `.value_kind` in the metadata.
    pub(crate) fn value_kind(self) -> String {
        let (name, _, _, axis) = self.facts();
        ["hidden_", name, axis.map_or("", |axis| ["_x", "_y", "_z"][usize::from(axis)])].concat()
    }
}
