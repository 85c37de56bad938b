//! The specialisation constants through which a host describes a launch.

use crate::mir::{Context, Opaque, Type};

/// lanec's own constants start here, which leaves the low ids to the kernel's.
const FIRST_ID: u32 = 1000;
pub(crate) const WORKGROUP_SIZE_IDS: [u32; 3] = [FIRST_ID, FIRST_ID + 1, FIRST_ID + 2];
pub(super) const GLOBAL_OFFSET_IDS: [u32; 3] = [FIRST_ID + 3, FIRST_ID + 4, FIRST_ID + 5];
pub(super) const WORK_DIM_ID: u32 = FIRST_ID + 6;

/// The constant that gives the size in bytes of the local argument at `index`.
pub(super) fn local_size_id(index: usize) -> u32 {
    WORK_DIM_ID + 1 + index as u32
}

/// An array whose size in bytes is a fixed part plus some specialisation constants. MIR has it as
/// an opaque type.
pub(crate) struct SpecArray {
    pub(crate) element: Type,
    pub(crate) fixed_bytes: u32,
    pub(crate) size_ids: Vec<u32>,
}

impl SpecArray {
    const NAME: &str = "lanec.SpecArray";

    pub(crate) fn of(opaque: &Opaque) -> Option<Self> {
        let (Self::NAME, &[element @ Type::Int(8 | 16 | 32 | 64)], [fixed_bytes, size_ids @ ..]) =
            (&*opaque.name, &*opaque.types, &*opaque.ints)
        else {
            return None;
        };
        Some(Self { element, fixed_bytes: *fixed_bytes, size_ids: size_ids.to_vec() })
    }

    pub(super) fn intern(&self, cx: &mut Context) -> Type {
        let ints = [&[self.fixed_bytes], &*self.size_ids].concat().into();
        cx.types.intern_opaque(Opaque { name: Self::NAME.into(), types: [self.element].into(), ints })
    }
}
