//! The facts that a row of the opcode table holds.

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use super::availability::Condition;
use super::layout::vop3_numbers;
use super::profile::{Profile, Work};
use super::{Conversion, Generation, Matrix, Opcode, OperandInfo, OperandType, Slot};

/// An encoding. `Vop1`, `Vop2` and `Vopc` opcodes also have a `Vop3` form, unless they are `SHORT_ONLY`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Format {
    Sop1,
    Sop2,
    Sopk,
    Sopc,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    Ds,
    Flat,
    Global,
    Scratch,
    Mubuf,
    Mimg,
}

impl Format {
    /// Whether its instructions work on each lane.
    pub(crate) const fn is_vector(self) -> bool {
        !matches!(self, Self::Sop1 | Self::Sop2 | Self::Sopk | Self::Sopc | Self::Sopp | Self::Smem)
    }

    pub(crate) const fn is_salu(self) -> bool {
        matches!(self, Self::Sop1 | Self::Sop2 | Self::Sopk | Self::Sopc | Self::Sopp)
    }

    /// Whether its instructions go through the vector caches.
    pub(crate) const fn is_vmem(self) -> bool {
        matches!(self, Self::Flat | Self::Global | Self::Scratch | Self::Mubuf | Self::Mimg)
    }

    pub(crate) const fn is_valu(self) -> bool {
        matches!(self, Self::Vop1 | Self::Vop2 | Self::Vopc | Self::Vop3 | Self::Vop3p)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Flags: u32 {
        const LOAD = 1 << 0;
        const STORE = 1 << 1;
        /// Reads and writes memory in one step.
        const ATOMIC = Self::LOAD.bits() | Self::STORE.bits();
        /// Does something that neither its operands nor the other flags show.
        const SIDE_EFFECTS = 1 << 2;
        /// May go on somewhere else than at the next instruction.
        const BRANCH = 1 << 3;
        const TRANSCENDENTAL = 1 << 4;
        /// An integer multiply that issues at a quarter of the full rate.
        const QUARTER_RATE = 1 << 5;
        /// The first two sources can change places, with [`Opcode::swapped`] as the opcode.
        const COMMUTES = 1 << 6;
        /// The result must not overlap a source.
        const EARLY_CLOBBER = 1 << 7;
        /// A lane's result depends on other lanes.
        const CROSS_LANE = 1 << 8;
        /// A vector instruction that does the same under every exec mask.
        const IGNORES_EXEC = 1 << 9;

        /// A product of matrices that are spread over the lanes.
        const MATRIX = 1 << 23;
        /// Writes a cache back, and is counted as a store.
        const WRITES_BACK = 1 << 24;
        /// A load whose data goes to LDS: that of lane `n` to the `n`th place from M0.
        const TO_LDS = 1 << 25;
        /// Works on one of the counters with which the waves of a whole grid wait for each other.
        const WAVE_SYNC = 1 << 26;
        /// A dot product of the small numbers in its first two sources.
        const DOT = 1 << 27;
        /// A move whose register is M0 places further on than the operand says.
        const INDEXED = 1 << 28;

        // Registers that are not operands.
        const READS_SCC = 1 << 10;
        const WRITES_SCC = 1 << 11;
        /// Implied for vector formats, unless they are `IGNORES_EXEC`.
        const READS_EXEC = 1 << 12;
        const WRITES_EXEC = 1 << 13;
        const READS_VCC = 1 << 14;
        const READS_M0 = 1 << 15;

        // What the encoding accepts.
        const CLAMP = 1 << 16;
        const OMOD = 1 << 17;
        /// `neg` and `abs` apply to the first two sources, although they are not floats.
        const SIGN_MODIFIERS = 1 << 18;
        /// The first two `opsel` bits are options (fetch inactive lanes, bound control).
        const OPSEL_OPTIONS = 1 << 19;
        /// The offset is two 8-bit element indices.
        const TWO_OFFSETS = 1 << 20;
        const SHORT_ONLY = 1 << 21;
        /// The constant bus carries one value only.
        const ONE_SCALAR = 1 << 22;
        /// The bits of the other modifiers hold a function of three bits.
        const TRUTH_TABLE = 1 << 29;
        /// A long form from before `op_sel`. Its 16-bit result clears the other half.
        const LEGACY = 1 << 30;
        /// From gfx11 on, assembly chooses its halves only by their names, such as `v1.h`.
        const NAMED_HALVES = 1 << 31;
    }
}

/// The part of the hardware that runs an instruction: its latency class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Salu,
    /// Branches, waits and messages.
    Control,
    Valu,
    QuarterRate,
    Transcendental,
    Double,
    Smem,
    Lds,
    Vmem,
}

/// One row of the table.
#[derive(Debug)]
pub(crate) struct Info {
    /// The gfx11 mnemonic.
    pub(crate) name: &'static str,
    pub(crate) format: Format,
    pub(crate) flags: Flags,
    profile: Profile,
    /// What follows from the above, for passes that ask about every instruction.
    unit: Unit,
    tied: Option<u8>,
    read_count: u8,
    has_plain_operands: bool,
    shortest_formats: [Format; Generation::ALL.len()],
    /// The opcode field within `format`, for each generation.
    numbers: [Option<u16>; Generation::ALL.len()],
    pub(super) condition: Condition,
}

/// Added to the number of an opcode that one more bit, or a prefix, tells from another of that number.
pub(super) const VARIANT: u16 = 256;

impl Info {
    pub(super) const fn new(
        name: &'static str,
        format: Format,
        profile: Profile,
        mut flags: Flags,
        columns: &[Option<u16>],
        condition: Condition,
    ) -> Self {
        flags = flags.union(profile.work.flags());
        if format.is_vector() && !flags.contains(Flags::IGNORES_EXEC) {
            flags = flags.union(Flags::READS_EXEC);
        }
        let mut numbers = [columns[columns.len() - 1]; Generation::ALL.len()];
        numbers.split_at_mut(columns.len()).0.copy_from_slice(columns);
        let (unit, tied) = (find_unit(format, flags, &profile), find_tied(format, flags, &profile));
        let keeps_half = flags.contains(Flags::LOAD)
            && matches!(profile.srcs(), [.., OperandInfo { slot: Slot::Tied, .. }]);
        let read_count = profile.srcs().len() as u8 - keeps_half as u8;
        let has_plain_operands = are_plain(profile.defs()) && are_plain(profile.srcs());
        let (mut shortest_formats, mut index) = ([format; Generation::ALL.len()], 0);
        while index < numbers.len() {
            shortest_formats[index] = find_shortest(format, numbers[index], Generation::ALL[index]);
            index += 1;
        }
        Self {
            name,
            format,
            flags,
            profile,
            unit,
            tied,
            read_count,
            has_plain_operands,
            shortest_formats,
            numbers,
            condition,
        }
    }

    pub(crate) const fn defs(&self) -> &[OperandInfo] {
        self.profile.defs()
    }

    pub(crate) const fn srcs(&self) -> &[OperandInfo] {
        self.profile.srcs()
    }

    /// How many of the sources it reads. A load into half a register only names the other half.
    pub(super) fn read_count(&self) -> usize {
        self.read_count.into()
    }

    /// Whether no operand is a lane mask, or may be half a register.
    pub(super) fn has_plain_operands(&self) -> bool {
        self.has_plain_operands
    }

    /// Whether all of `flags` are set.
    pub(crate) const fn is(&self, flags: Flags) -> bool {
        self.flags.contains(flags)
    }

    pub(crate) const fn matrix(&self) -> Option<Matrix> {
        if let Work::Matrix(matrix) = self.profile.work { Some(matrix) } else { None }
    }

    pub(crate) const fn conversion(&self) -> Option<Conversion> {
        if let Work::Conversion(conversion) = self.profile.work { Some(conversion) } else { None }
    }

    /// The index of the source that must be the same register as the first def. A dense matrix product's sum
    /// only should. A second def may have the next source.
    pub(crate) fn tied(&self) -> Option<usize> {
        self.tied.map(usize::from)
    }

    /// Whether it exchanges what two registers hold, so that both are defs and tied sources.
    pub(crate) fn swaps(&self) -> bool {
        matches!(self.defs(), [_, second] if second.slot == Slot::Src0)
    }

    /// Whether it is a vector compare that narrows the exec mask.
    pub(crate) fn is_cmpx(&self) -> bool {
        self.format == Format::Vopc && self.is(Flags::WRITES_EXEC)
    }

    pub(super) fn is_prefetch(&self) -> bool {
        self.format == Format::Smem && self.defs().is_empty() && !self.srcs().is_empty()
    }

    pub(super) fn has_carry_out(&self) -> bool {
        matches!(self.defs(), [_, second] if second.slot == Slot::CarryOut)
    }

    /// Whether it is a load to registers with the `lds` bit set.
    pub(super) fn is_lds_variant(&self) -> bool {
        self.is(Flags::TO_LDS) && self.number(Generation::Gfx9) >= Some(VARIANT)
    }

    pub(crate) fn unit(&self) -> Unit {
        self.unit
    }

    pub(super) fn has_sampler(&self) -> bool {
        self.format == Format::Mimg && self.srcs().iter().any(|src| src.slot == Slot::Extra)
    }

    pub(super) const fn number(&self, generation: Generation) -> Option<u16> {
        self.numbers[generation as usize]
    }

    /// Its shortest encoding.
    pub(crate) fn shortest_format(&self, generation: Generation) -> Format {
        self.shortest_formats[generation as usize]
    }

    /// Whether it can be encoded in 32 bits and as `Vop3`.
    pub(crate) fn has_both_forms(&self, generation: Generation) -> bool {
        matches!(self.shortest_format(generation), Format::Vop1 | Format::Vop2 | Format::Vopc)
            && !self.is(Flags::SHORT_ONLY)
    }

    /// What the opcode field holds when it is encoded as `format`.
    pub(super) fn number_in(&self, format: Format, generation: Generation) -> Option<u16> {
        let number = self.number(generation)?;
        let long = vop3_number(self.format, number, generation);
        Some(long.map_or(number, |long| long - vop3_numbers(format, generation).start))
    }
}

/// The number of a VALU opcode in the `Vop3` form, even if it has no such form.
const fn vop3_number(format: Format, number: u16, generation: Generation) -> Option<u16> {
    match format {
        Format::Vop1 | Format::Vop2 | Format::Vopc | Format::Vop3 if number >= 0x100 => Some(number),
        Format::Vop1 | Format::Vop2 | Format::Vopc | Format::Vop3 => {
            Some(vop3_numbers(format, generation).start + number)
        }
        _ => None,
    }
}

const fn are_plain(mut operands: &[OperandInfo]) -> bool {
    while let [OperandInfo { ty, .. }, rest @ ..] = operands
        && !(ty.is_16_bit() || matches!(ty, OperandType::LaneMask | OperandType::Mixed))
    {
        operands = rest;
    }
    operands.is_empty()
}

const fn find_shortest(format: Format, number: Option<u16>, generation: Generation) -> Format {
    let Some(number) = number else { return format };
    let Some(number) = vop3_number(format, number, generation) else { return format };
    let mut short: &[Format] = &[Format::Vop2, Format::Vop1, Format::Vopc];
    while let [first, rest @ ..] = short {
        let numbers = vop3_numbers(*first, generation);
        if numbers.start <= number && number < numbers.end {
            return *first;
        }
        short = rest;
    }
    Format::Vop3
}

const fn find_unit(format: Format, flags: Flags, profile: &Profile) -> Unit {
    const fn has_double(mut operands: &[OperandInfo]) -> bool {
        while let [first, rest @ ..] = operands
            && !matches!(first.ty, OperandType::F64)
        {
            operands = rest;
        }
        !operands.is_empty()
    }
    match format {
        Format::Sopp => Unit::Control,
        Format::Smem => Unit::Smem,
        Format::Ds => Unit::Lds,
        _ if !format.is_vector() => Unit::Salu,
        _ if !format.is_valu() => Unit::Vmem,
        _ if has_double(profile.defs()) || has_double(profile.srcs()) => Unit::Double,
        _ if flags.contains(Flags::TRANSCENDENTAL) => Unit::Transcendental,
        _ if flags.contains(Flags::QUARTER_RATE) => Unit::QuarterRate,
        _ => Unit::Valu,
    }
}

const fn find_tied(format: Format, flags: Flags, profile: &Profile) -> Option<u8> {
    let mut index = 0;
    while index < profile.srcs().len() && !matches!(profile.srcs()[index].slot, Slot::Tied) {
        index += 1;
    }
    match (format, profile.work) {
        (Format::Mubuf, _) if flags.contains(Flags::ATOMIC) => Some(0),
        (_, Work::Matrix(matrix)) if !matrix.is_sparse => Some(2),
        _ if index < profile.srcs().len() => Some(index as u8),
        _ => None,
    }
}

/// Words of mnemonics that turn into each other when the first two sources change places.
const MIRRORED: [(&str, &str); 5] =
    [("_lt_", "_gt_"), ("_le_", "_ge_"), ("_nlt_", "_ngt_"), ("_nle_", "_nge_"), ("_sub_", "_subrev_")];

impl Opcode {
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        static BY_NAME: LazyLock<FxHashMap<&str, Opcode>> =
            LazyLock::new(|| Opcode::ALL.iter().map(|&opcode| (opcode.info().name, opcode)).collect());
        BY_NAME.get(name).copied()
    }

    /// The opcode that gives the same result when the first two sources change places.
    pub(crate) fn swapped(self) -> Option<Self> {
        static SWAPPED: [OnceLock<Option<Opcode>>; Opcode::ALL.len()] = [const { OnceLock::new() }; _];
        let is_commutative = self.info().is(Flags::COMMUTES);
        is_commutative.then(|| *SWAPPED[self as usize].get_or_init(|| self.find_swapped()))?
    }

    /// The conditional branch that is taken exactly when this one is not.
    pub(crate) fn opposite_branch(self) -> Option<Self> {
        let pairs = [
            (Self::S_CBRANCH_SCC0, Self::S_CBRANCH_SCC1),
            (Self::S_CBRANCH_VCCZ, Self::S_CBRANCH_VCCNZ),
            (Self::S_CBRANCH_EXECZ, Self::S_CBRANCH_EXECNZ),
        ];
        pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|pair| pair.0 == self).map(|pair| pair.1)
    }

    fn find_swapped(self) -> Option<Self> {
        let name = self.info().name;
        let mut words = MIRRORED.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
        let Some((word, mirror)) = words.find(|(word, _)| name.contains(word)) else { return Some(self) };
        // Mirrors stand close together, so a search from here is far cheaper than an index of all names.
        let (wanted, (before, after)) = (name.replace(word, mirror), Self::ALL.split_at(self as usize));
        let nearest_first = (0..Self::ALL.len()).flat_map(|n| [after.get(n), before.iter().nth_back(n)]);
        nearest_first.flatten().copied().find(|other| other.info().name == wanted)
    }
}

pub(super) const fn lower_case<const N: usize>(name: &str) -> [u8; N] {
    let mut bytes = *name.as_bytes().first_chunk().expect("`N` is the name's length");
    bytes.make_ascii_lowercase();
    bytes
}

/// Declares `Opcode`. Each group of rows is `format, profile, [flags] => NAME[numbers]{condition} …;`.
macro_rules! opcodes {
    ($($format:ident, $profile:expr, $flags:tt => $($name:ident [$($number:tt)+] $({$($word:tt)+})?)+;)+) => {
        /// A machine instruction, spelled as gfx11 spells it or would.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[expect(non_camel_case_types, reason = "these are the ISA guide's names")]
        pub(crate) enum Opcode { $($($name,)+)+ }

        impl Opcode {
            pub(crate) const ALL: &[Self] = &[$($(Self::$name,)+)+];

            #[inline]
            pub(crate) fn info(self) -> &'static Info {
                static ROWS: [Info; Opcode::ALL.len()] = [$($(
                    Info::new(
                        opcodes!(@name $name),
                        Format::$format,
                        $profile,
                        opcodes!(@flags $flags),
                        &[$(opcodes!(@number $number)),+],
                        opcodes!(@condition $($($word)+)?),
                    ),
                )+)+];
                &ROWS[self as usize]
            }
        }
    };
    (@flags [$($flag:ident)*]) => { Flags::empty()$(.union(Flags::$flag))* };
    (@condition $($has:ident)* $(!$lacks:ident)*) => {
        Condition {
            has: Features::empty()$(.union(Features::$has))*,
            lacks: Features::empty()$(.union(Features::$lacks))*,
        }
    };
    (@number _) => { None };
    (@number $number:literal) => { Some($number) };
    (@name $name:ident) => {
        match str::from_utf8(&const { lower_case::<{ stringify!($name).len() }>(stringify!($name)) }) {
            Ok(name) => name,
            Err(_) => unreachable!(),
        }
    };
}
pub(super) use opcodes;
