//! Per-instruction flags.

bitflags::bitflags! {
    /// Promises and permissions attached to an instruction. Most mean what they do in LLVM IR.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Flags: u32 {
        const NUW = 1 << 0;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const INBOUNDS = 1 << 5;
        /// `G_CTLZ` and `G_CTTZ` of zero, and `G_ABS` of the least integer, are poison.
        const EDGE_POISON = 1 << 6;
        /// The second operand of this `G_AND` clears no bit of the first.
        const IDLE_MASK = 1 << 7;

        const NNAN = 1 << 8;
        const NINF = 1 << 9;
        const NSZ = 1 << 10;
        const ARCP = 1 << 11;
        const CONTRACT = 1 << 12;
        const AFN = 1 << 13;
        const REASSOC = 1 << 14;
        /// `!fpmath` allows an error of 1 ulp.
        const ULP_1 = 1 << 15;
        /// `!fpmath` allows an error of 2.5 ulp. Always comes with `ULP_1`.
        const ULP_2_5 = 1 << 16;

        /// These four are `!llvm.loop`'s wishes, on a branch in the loop. The last two together ask for eight.
        const NO_UNROLL = 1 << 24;
        const UNROLL = 1 << 17;
        const UNROLL_BY_2 = 1 << 18;
        const UNROLL_BY_4 = 1 << 19;

        const VOLATILE = 1 << 20;
        const NONTEMPORAL = 1 << 21;
        /// The loaded memory never changes.
        const INVARIANT = 1 << 22;
        /// Nothing writes the loaded memory between the start of the kernel and this load.
        const NOCLOBBER = 1 << 23;
        /// The address of this atomic is not in address space 5, which is private memory on AMDGPU.
        const NOT_PRIVATE = 1 << 25;
        /// This atomic may flush denormals whatever the function's mode is.
        const ANY_DENORMAL_MODE = 1 << 26;
        /// The memory of this atomic is the device's own.
        const NOT_REMOTE = 1 << 27;
        /// The memory of this atomic is not shared with the host while the kernel runs.
        const COARSE_GRAINED = 1 << 28;
    }
}

impl Flags {
    /// The flags that can make an integer or pointer result poison.
    pub(crate) const INT_PROMISES: Self = Self::from_bits_truncate(0x7f);
    /// What LLVM spells `fast`.
    pub(crate) const FAST_MATH: Self = Self::from_bits_truncate(0x7f << 8);
    /// All that is promised about an instruction's operands, and so need not hold for other ones.
    pub(crate) const PROMISES: Self = Self::INT_PROMISES
        .union(Self::IDLE_MASK)
        .union(Self::NNAN)
        .union(Self::NINF)
        .union(Self::INVARIANT)
        .union(Self::NOCLOBBER)
        .union(Self::PLACE_PROMISES);
    /// What an atomic promises about where its memory is.
    pub(crate) const PLACE_PROMISES: Self =
        Self::NOT_PRIVATE.union(Self::NOT_REMOTE).union(Self::COARSE_GRAINED);
}
