//! The address spaces of one launch, with the bounds of everything in them.

use std::ops::Range;

use super::Result;
use super::lds_loads::LdsLoads;
use super::loader::Section;
use crate::run::ErrorKind;

/// The flat addresses of LDS and of each lane's scratch. Both are above all of global memory.
pub(super) const SHARED_APERTURE: u64 = 1 << 48;
pub(super) const PRIVATE_APERTURE: u64 = 2 << 48;

/// Where the hardware does not, code adds a wave's offset to the launch's scratch. The sum carries.
pub(super) const LAUNCH_SCRATCH: u64 = 0x7fff_ffff_0000 - (1 << 32);
pub(super) const WAVE_SCRATCH: u64 = LAUNCH_SCRATCH + 0x4_0000;

pub(super) const LARGEST_REGION: u64 = 1 << 33;
/// How far past its end a global allocation can be read. The hardware maps whole pages.
const SLACK: u64 = 4096;

/// Regions lie far apart, and start just below a multiple of 4 GiB so that a lost carry shows.
pub(super) const fn region_start(index: usize) -> u64 {
    (index as u64 + 1) * 2 * LARGEST_REGION + (1 << 32) - 256
}

enum Bytes<'a> {
    Writable(&'a mut [u8]),
    Constant(&'a [u8]),
    Owned(Vec<u8>),
}

/// One allocation in global memory.
struct Region<'a> {
    name: String,
    start: u64,
    bytes: Bytes<'a>,
}

impl Region<'_> {
    fn bytes(&self) -> &[u8] {
        match &self.bytes {
            Bytes::Writable(bytes) => bytes,
            Bytes::Constant(bytes) => bytes,
            Bytes::Owned(bytes) => bytes,
        }
    }
}

pub(super) struct Memory<'a> {
    /// In ascending order of address.
    regions: Vec<Region<'a>>,
    /// The region that the last access was in, and the addresses that lead to it.
    recent: (usize, Range<u64>),
    /// That of the running work-group.
    pub(super) lds: Vec<u8>,
    pub(super) lds_loads: LdsLoads,
    /// If races are looked for, what the last instruction has stored.
    pub(super) stores: Option<Vec<Stored>>,
}

#[derive(Clone, Copy)]
pub(super) struct Stored {
    pub(super) place: Place,
    pub(super) lane: usize,
    pub(super) size: usize,
    /// A bit for each byte that had another value before.
    pub(super) changed: u64,
}

/// Where one lane's access goes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Place {
    Global(u64),
    Lds(u64),
    Scratch(u64),
    /// Outside a buffer descriptor's range: it reads as zero and ignores what is written.
    #[default]
    Nowhere,
}

impl<'a> Memory<'a> {
    pub(super) fn new(sections: &'a mut [Section]) -> Self {
        let region = |section: &'a mut Section| Region {
            name: format!("section {}", section.name),
            start: section.start,
            bytes: match section.is_writable {
                true => Bytes::Writable(&mut section.bytes),
                false => Bytes::Constant(&section.bytes),
            },
        };
        Self {
            regions: sections.iter_mut().map(region).collect(),
            recent: (0, 0..0),
            lds: Vec::new(),
            lds_loads: LdsLoads::default(),
            stores: None,
        }
    }

    /// Returns the buffer's address.
    pub(super) fn map(&mut self, name: String, bytes: &'a mut [u8]) -> Result<u64> {
        if bytes.len() as u64 > LARGEST_REGION {
            return Err(ErrorKind::Launch.because(format!("{name} is larger than 8 GiB")));
        }
        Ok(self.add(name, Bytes::Writable(bytes)))
    }

    /// Maps memory at its own address. That comes after all other mappings, which are placed by their number.
    pub(super) fn share(&mut self, name: String, bytes: &'a mut [u8]) -> Result {
        let start = bytes.as_ptr().addr() as u64;
        let end = start + bytes.len() as u64;
        let place = self.regions.partition_point(|region| region.start < end);
        match self.regions[..place].last() {
            Some(other) if other.start + other.bytes().len() as u64 > start => {
                Err(ErrorKind::Launch.because(format!("{name} lies where the emulator has {}", other.name)))
            }
            _ => {
                self.regions.insert(place, Region { name, start, bytes: Bytes::Writable(bytes) });
                self.recent = (0, 0..0);
                Ok(())
            }
        }
    }

    pub(super) fn map_constant(&mut self, name: &str, bytes: Vec<u8>) -> u64 {
        self.add(name.to_owned(), Bytes::Owned(bytes))
    }

    fn add(&mut self, name: String, bytes: Bytes<'a>) -> u64 {
        let start = region_start(self.regions.len() + 1);
        self.regions.push(Region { name, start, bytes });
        start
    }

    /// The region that an address belongs to, and its offset there.
    #[inline]
    fn locate(&mut self, address: u64) -> Result<(&mut Region<'a>, usize)> {
        if !self.recent.1.contains(&address) {
            self.recent = self.search(address)?;
        }
        let region = &mut self.regions[self.recent.0];
        let offset = (address - region.start) as usize;
        Ok((region, offset))
    }

    fn search(&self, address: u64) -> Result<(usize, Range<u64>)> {
        let next = self.regions.partition_point(|region| region.start <= address);
        let limit = self.regions.get(next).map_or(u64::MAX, |region| region.start);
        if let Some(region) = self.regions[..next].last() {
            let reach = region.start..limit.min(region.start + region.bytes().len() as u64 + SLACK);
            if reach.contains(&address) {
                return Ok((next - 1, reach));
            }
        }
        let nearest = self.regions.iter().min_by_key(|region| region.start.abs_diff(address));
        Err(ErrorKind::Memory.because(
            match nearest.filter(|it| it.start.abs_diff(address) <= LARGEST_REGION) {
                Some(region) => {
                    let (offset, size) =
                        (address.wrapping_sub(region.start).cast_signed(), region.bytes().len());
                    format!("an access at offset {offset} of {}, which has {size} bytes", region.name)
                }
                None => format!("an access at {address:#x}, where nothing is allocated"),
            },
        ))
    }

    pub(super) fn describe(&mut self, place: Place) -> String {
        match place {
            Place::Global(address) if let Ok((region, offset)) = self.locate(address) => {
                format!("offset {offset} of {}", region.name)
            }
            Place::Lds(offset) => format!("offset {offset} of LDS"),
            Place::Global(_) | Place::Scratch(_) | Place::Nowhere => "memory".to_owned(),
        }
    }

    /// Everything from a place to the end of its allocation. `scratch` is that of the lane.
    #[inline]
    pub(super) fn read<'s>(&'s mut self, place: Place, scratch: &'s [u8]) -> Result<&'s [u8]> {
        let (bytes, offset) = match place {
            Place::Global(address) => {
                self.locate(address).map(|(region, offset)| (region.bytes(), offset))?
            }
            Place::Lds(offset) => (&self.lds[..], offset as usize),
            Place::Scratch(offset) => (scratch, offset as usize),
            Place::Nowhere => (&[0; 64][..], 0),
        };
        Ok(bytes.get(offset..).unwrap_or_default())
    }

    /// A write by a wave. `scratch` is that of the lane.
    #[inline]
    pub(super) fn store(&mut self, place: Place, lane: usize, new: &[u8], scratch: &mut [u8]) -> Result {
        let is_logged = self.stores.is_some() && !matches!(place, Place::Scratch(_));
        let Some(old) = self.write(place, new.len(), scratch)? else { return Ok(()) };
        let differences = old.iter().zip(new).rev().map(|(old, new)| u64::from(old != new));
        let changed = is_logged.then(|| differences.fold(0, |bits, bit| bits << 1 | bit));
        old.copy_from_slice(new);
        if let (Some(stores), Some(changed)) = (&mut self.stores, changed) {
            stores.push(Stored { place, lane, size: new.len(), changed });
        }
        Ok(())
    }

    /// The bytes to overwrite, unless the place is nowhere.
    #[inline]
    pub(super) fn write<'s>(
        &'s mut self,
        place: Place,
        size: usize,
        scratch: &'s mut [u8],
    ) -> Result<Option<&'s mut [u8]>> {
        let (name, bytes, offset) = match place {
            Place::Global(address) => match self.locate(address)? {
                (Region { name, bytes: Bytes::Writable(bytes), .. }, offset) => {
                    (&name[..], &mut **bytes, offset)
                }
                (Region { name, .. }, _) => {
                    return Err(ErrorKind::Memory.because(format!("a store to {name}, which is read-only")));
                }
            },
            Place::Lds(offset) => ("LDS", &mut self.lds[..], offset as usize),
            Place::Scratch(offset) => ("scratch", scratch, offset as usize),
            Place::Nowhere => return Ok(None),
        };
        let available = bytes.len();
        bytes.get_mut(offset..offset.wrapping_add(size)).map(Some).ok_or_else(|| {
            let offset = offset.cast_signed();
            let problem =
                format!("a {size}-byte store at offset {offset} of {name}, which has {available} bytes");
            ErrorKind::Memory.because(problem)
        })
    }
}
