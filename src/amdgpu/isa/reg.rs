//! Hardware registers.

use std::fmt;
use std::str::FromStr;

use super::Generation;

/// One dword of register state. The numbers are gfx11's source operand codes; AGPRs follow.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Reg(u16);

/// Each numbered file's prefix, first register and size.
pub(super) const FILES: [(&str, u16, u16); 4] =
    [("v", 256, 256), ("a", 512, 256), ("s", 0, 106), ("ttmp", 108, 16)];

/// Each other register's name, and the name of the pair that it starts.
pub(super) const NAMED: [(Reg, &str, Option<&str>); 11] = [
    (Reg::VCC_LO, "vcc_lo", Some("vcc")),
    (Reg::VCC_HI, "vcc_hi", None),
    (Reg::NULL, "null", Some("null")),
    (Reg::M0, "m0", None),
    (Reg::EXEC_LO, "exec_lo", Some("exec")),
    (Reg::EXEC_HI, "exec_hi", None),
    (Reg::SHARED_BASE, "src_shared_base", Some("src_shared_base")),
    (Reg::SHARED_LIMIT, "src_shared_limit", Some("src_shared_limit")),
    (Reg::PRIVATE_BASE, "src_private_base", Some("src_private_base")),
    (Reg::PRIVATE_LIMIT, "src_private_limit", Some("src_private_limit")),
    (Reg::SCC, "src_scc", Some("src_scc")),
];

impl Reg {
    /// Every register's number is below this.
    pub(crate) const COUNT: usize = 768;
    /// How many VGPRs have a name, and how many AGPRs.
    pub(crate) const VGPRS: u16 = 256;

    pub(crate) const VCC_LO: Self = Self(106);
    pub(crate) const VCC_HI: Self = Self(107);
    /// Reads as zero and discards what is written, one or two dwords wide.
    pub(crate) const NULL: Self = Self(124);
    pub(crate) const M0: Self = Self(125);
    pub(crate) const EXEC_LO: Self = Self(126);
    pub(crate) const EXEC_HI: Self = Self(127);
    /// The apertures are 64-bit flat addresses: read them as pairs, for only the high half is not zero.
    pub(crate) const SHARED_BASE: Self = Self(235);
    pub(crate) const SHARED_LIMIT: Self = Self(236);
    pub(crate) const PRIVATE_BASE: Self = Self(237);
    pub(crate) const PRIVATE_LIMIT: Self = Self(238);
    /// On gfx9 only, where scratch instructions find the wave's memory.
    pub(crate) const FLAT_SCRATCH_LO: Self = Self(102);
    pub(crate) const SCC: Self = Self(253);

    pub(crate) const fn sgpr(index: u16) -> Self {
        debug_assert!(index < 106);
        Self(index)
    }

    pub(crate) const fn vgpr(index: u16) -> Self {
        debug_assert!(index < 256);
        Self(256 + index)
    }

    pub(crate) const fn agpr(index: u16) -> Self {
        debug_assert!(index < 256);
        Self(512 + index)
    }

    pub(crate) const fn ttmp(index: u16) -> Self {
        debug_assert!(index < 16);
        Self(108 + index)
    }

    /// The inverse of [`Self::number`].
    pub(crate) const fn from_number(number: u16) -> Self {
        Self(number)
    }

    /// A dense number, for indexing tables.
    pub(crate) const fn number(self) -> u16 {
        self.0
    }

    /// The register `dwords` further on in the same tuple.
    pub(crate) const fn offset(self, dwords: u16) -> Self {
        Self(self.0 + dwords)
    }

    /// `n`, if this is `s<n>`.
    pub(crate) const fn sgpr_index(self) -> Option<u16> {
        if self.0 < 106 { Some(self.0) } else { None }
    }

    /// `n`, if this is `v<n>` or `a<n>`.
    pub(crate) const fn vector_index(self) -> Option<u16> {
        if self.is_vgpr() { Some(self.0 % 256) } else { None }
    }

    /// Whether each lane has its own, as for an AGPR too.
    pub(crate) const fn is_vgpr(self) -> bool {
        self.0 >= 256
    }

    pub(crate) const fn is_agpr(self) -> bool {
        self.0 >= 512
    }

    /// Turns a register into the one that has its number as a code in `generation`, and back.
    pub(super) fn renumbered(self, generation: Generation) -> Self {
        match self {
            Self::NULL if generation < Generation::Gfx11 => Self::M0,
            Self::M0 if generation < Generation::Gfx11 => Self::NULL,
            _ => self,
        }
    }

    /// The prefix of the numbered file that holds `count` registers from this one, and its index there.
    fn in_file(self, count: u8) -> Option<(&'static str, u16)> {
        FILES.iter().find_map(|&(prefix, first, size)| {
            let index = self.0.checked_sub(first)?;
            (index < size && u16::from(count) <= size - index).then_some((prefix, index))
        })
    }

    fn special_name(self, count: u8) -> Option<&'static str> {
        let &(_, single, pair) = NAMED.iter().find(|named| named.0 == self)?;
        match count {
            1 => Some(single),
            2 => pair,
            _ => None,
        }
    }

    /// Whether `count` registers from this one can be an operand. Scalar tuples must be aligned.
    pub(crate) fn starts_tuple(self, count: u8) -> bool {
        match self.in_file(count) {
            Some((_, index)) => {
                self.is_vgpr() || index & (u16::from(count).next_power_of_two().min(4) - 1) == 0
            }
            None => self.special_name(count).is_some(),
        }
    }

    /// Writes the assembly name of `count` registers from this one.
    pub(super) fn fmt_tuple(self, count: u8, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.in_file(count), count) {
            (Some((prefix, index)), 0 | 1) => write!(f, "{prefix}{index}"),
            (Some((prefix, index)), _) => write!(f, "{prefix}[{index}:{}]", index + u16::from(count) - 1),
            (None, _) => match self.special_name(count) {
                Some(name) => f.write_str(name),
                None => write!(f, "<{count} registers from number {}>", self.0),
            },
        }
    }
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fmt_tuple(1, f)
    }
}

impl fmt::Debug for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fmt_tuple(1, f)
    }
}

impl FromStr for Reg {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let numbered = FILES.iter().find_map(|&(prefix, first, size)| {
            let index: u16 = name.strip_prefix(prefix)?.parse().ok()?;
            (index < size).then(|| Self(first + index))
        });
        let named = || NAMED.iter().find(|named| named.1 == name).map(|named| named.0);
        numbered.or_else(named).ok_or_else(|| format!("unknown register `{name}`"))
    }
}
