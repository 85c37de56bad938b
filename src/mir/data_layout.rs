//! The sizes and alignments of types in memory, which is always little-endian.

use cranelift_entity::SecondaryMap;

use super::{AddrSpace, Aggregate, AggregateId, Scalar, Type, Types};

/// An alignment in bytes: a power of two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Align(u8);

impl Align {
    pub(crate) const BYTE: Self = Self(0);
    pub(crate) const DWORD: Self = Self(2);

    pub(crate) fn new(bytes: u64) -> Option<Self> {
        bytes.is_power_of_two().then(|| Self(bytes.trailing_zeros() as u8))
    }

    /// The least alignment that is at least `bytes`.
    pub(crate) fn covering(bytes: u64) -> Self {
        Self(bytes.checked_next_power_of_two().map_or(63, u64::trailing_zeros) as u8)
    }

    pub(crate) fn bytes(self) -> u64 {
        1 << self.0
    }

    /// What is known of an address `offset` bytes from one with this alignment.
    pub(crate) fn at_offset(self, offset: u64) -> Self {
        self.min(Self(offset.trailing_zeros() as u8))
    }

    /// The least aligned offset at or after `offset`. Saturates.
    pub(crate) fn round_up(self, offset: u64) -> u64 {
        offset.checked_next_multiple_of(self.bytes()).unwrap_or(u64::MAX)
    }
}

#[derive(Clone, Debug, Default)]
struct AggregateLayout {
    size: u64,
    align: Align,
    /// The offset of each field of a struct.
    offsets: Box<[u64]>,
    /// The distance between the elements of an array.
    stride: u64,
}

/// An LLVM data layout. Sizes saturate, so that a reader can refuse a huge type afterwards.
#[derive(Clone, Debug)]
pub(crate) struct DataLayout {
    text: String,
    /// Alignments by width in bits. Later entries override earlier ones.
    ints: Vec<(u64, Align)>,
    floats: Vec<(u64, Align)>,
    vectors: Vec<(u64, Align)>,
    pointers: Vec<(AddrSpace, u16, Align)>,
    /// The spaces whose offsets have a width of their own.
    offset_bits: Vec<(AddrSpace, u16)>,
    alloca_space: AddrSpace,
    aggregates: SecondaryMap<AggregateId, AggregateLayout>,
}

impl Default for DataLayout {
    fn default() -> Self {
        Self {
            text: String::new(),
            ints: vec![(8, Align(0)), (16, Align(1)), (32, Align(2)), (64, Align(2))],
            floats: Vec::new(),
            vectors: Vec::new(),
            pointers: vec![(AddrSpace(0), 64, Align(3))],
            offset_bits: Vec::new(),
            alloca_space: AddrSpace(0),
            aggregates: SecondaryMap::new(),
        }
    }
}

impl DataLayout {
    /// Reads a `target datalayout` string. The error is the first part that is malformed, or
    /// that asks for big-endian memory.
    pub(crate) fn parse(text: &str) -> Result<Self, &str> {
        let mut layout = Self { text: text.to_owned(), ..Self::default() };
        for part in text.split('-').filter(|part| !part.is_empty()) {
            layout.apply(part).ok_or(part)?;
        }
        Ok(layout)
    }

    fn apply(&mut self, part: &str) -> Option<()> {
        let (kind, rest) = part.split_at_checked(1)?;
        let mut fields =
            rest.split(':').map(|field| if field.is_empty() { Some(0) } else { field.parse().ok() });
        let mut next = || -> Option<u16> { fields.next()? };
        let align = |bits: u16| Align::new((bits / 8).into());
        match kind {
            "E" => return None,
            "i" => self.ints.push((next()?.into(), align(next()?)?)),
            "f" => self.floats.push((next()?.into(), align(next()?)?)),
            "v" => self.vectors.push((next()?.into(), align(next()?)?)),
            "p" => {
                let space = AddrSpace(next()?);
                self.pointers.push((space, next().filter(|&bits| bits > 0)?, align(next()?)?));
                let _preferred_align = next();
                self.offset_bits.extend(next().filter(|&bits| bits > 0).map(|bits| (space, bits)));
            }
            "A" => self.alloca_space = AddrSpace(next()?),
            _ => {}
        }
        Some(())
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn alloca_space(&self) -> AddrSpace {
        self.alloca_space
    }

    /// A layout does not name its machine, but only AMDGPU's has the stack in this space.
    pub(crate) fn is_for_amdgpu(&self) -> bool {
        self.alloca_space == AddrSpace(5)
    }

    fn pointer(&self, space: AddrSpace) -> (u16, Align) {
        let find = |space| self.pointers.iter().rfind(|entry| entry.0 == space);
        let &(_, bits, align) = find(space).or_else(|| find(AddrSpace(0))).expect("space 0 has a default");
        (bits, align)
    }

    pub(crate) fn pointer_bits(&self, space: AddrSpace) -> u16 {
        self.pointer(space).0
    }

    /// Whether pointers have the same widths in both, and the stack the same address space.
    pub(crate) fn has_pointers_of(&self, other: &Self) -> bool {
        let mut spaces = self.pointers.iter().chain(&other.pointers).map(|entry| entry.0);
        self.alloca_space == other.alloca_space
            && spaces.all(|it| self.pointer_bits(it) == other.pointer_bits(it))
    }

    /// The first aggregate of `types`, all of which `self` has laid out, that `other` would lay out differently.
    pub(crate) fn first_aggregate_unlike(&self, mut other: Self, types: &Types) -> Option<Type> {
        let differs = |&(id, aggregate): &(AggregateId, &Aggregate)| {
            other.lay_out(id, aggregate);
            let (own, theirs) = (&self.aggregates[id], &other.aggregates[id]);
            (own.size, &own.offsets) != (theirs.size, &theirs.offsets)
        };
        types.aggregates().find(differs).map(|(id, _)| Type::Aggregate(id))
    }

    /// The integer type of the byte offsets that are added to a pointer in `space`.
    pub(crate) fn offset_type(&self, space: AddrSpace) -> Type {
        Type::Int(self.offset_bits(space))
    }

    pub(crate) fn offset_bits(&self, space: AddrSpace) -> u16 {
        let own = self.offset_bits.iter().rfind(|entry| entry.0 == space);
        own.map_or_else(|| self.pointer_bits(space), |entry| entry.1)
    }

    pub(crate) fn scalar_bits(&self, scalar: Scalar) -> u16 {
        match scalar {
            Scalar::Int(bits) => bits,
            Scalar::Float(kind) => kind.bits(),
            Scalar::Ptr(space) => self.pointer_bits(space),
        }
    }

    /// The width of a value, without padding after it. An opaque value is laid out as a pointer.
    #[inline]
    pub(crate) fn bits_of(&self, ty: Type) -> u64 {
        match ty {
            Type::Int(bits) => bits.into(),
            Type::Float(kind) => kind.bits().into(),
            _ => self.bits_of_other(ty),
        }
    }

    fn bits_of_other(&self, ty: Type) -> u64 {
        match ty {
            Type::Aggregate(id) => self.aggregates[id].size.saturating_mul(8),
            Type::Opaque(_) => self.pointer_bits(AddrSpace(0)).into(),
            _ => ty.scalar().map_or(0, |lane| u64::from(self.scalar_bits(lane)) * u64::from(ty.lanes())),
        }
    }

    /// How many bytes a store writes.
    pub(crate) fn store_size(&self, ty: Type) -> u64 {
        self.bits_of(ty).div_ceil(8)
    }

    /// The distance between the elements of an array of `ty`.
    pub(crate) fn size_of(&self, ty: Type) -> u64 {
        self.align_of(ty).round_up(self.store_size(ty))
    }

    pub(crate) fn align_of(&self, ty: Type) -> Align {
        let bits = self.bits_of(ty);
        let exact_or_natural = |table: &[(u64, Align)]| {
            table
                .iter()
                .rfind(|entry| entry.0 == bits)
                .map_or(Align::covering(bits.div_ceil(8)), |entry| entry.1)
        };
        match ty {
            Type::Void | Type::Token => Align::BYTE,
            Type::Int(_) => {
                let next_wider =
                    self.ints.iter().rev().filter(|entry| entry.0 >= bits).min_by_key(|entry| entry.0);
                next_wider
                    .or(self.ints.iter().max_by_key(|entry| entry.0))
                    .map_or(Align::BYTE, |entry| entry.1)
            }
            Type::Float(_) => exact_or_natural(&self.floats),
            Type::Vector(..) => exact_or_natural(&self.vectors),
            Type::Ptr(space) => self.pointer(space).1,
            Type::Opaque(_) => self.pointer(AddrSpace(0)).1,
            Type::Aggregate(id) => self.aggregates[id].align,
        }
    }

    /// The byte offset of a struct's field or an array's element.
    pub(crate) fn field_offset(&self, id: AggregateId, index: u64) -> u64 {
        let layout = &self.aggregates[id];
        layout.offsets.get(index as usize).copied().unwrap_or(layout.stride.wrapping_mul(index))
    }

    pub(super) fn lay_out(&mut self, id: AggregateId, aggregate: &Aggregate) {
        let mut layout = AggregateLayout::default();
        match aggregate {
            &Aggregate::Array { element, length } => {
                (layout.stride, layout.align) = (self.size_of(element), self.align_of(element));
                layout.size = layout.stride.saturating_mul(length);
            }
            Aggregate::Struct { fields, packed } => {
                let place = |&field: &Type| {
                    let align = if *packed { Align::BYTE } else { self.align_of(field) };
                    let offset = align.round_up(layout.size);
                    layout.align = layout.align.max(align);
                    layout.size = offset.saturating_add(self.size_of(field));
                    offset
                };
                layout.offsets = fields.iter().map(place).collect();
                layout.size = layout.align.round_up(layout.size);
            }
        }
        self.aggregates[id] = layout;
    }
}
