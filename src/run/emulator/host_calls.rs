//! The host's side of ROCm's host calls, through which HIP and Triton print.
//!
//! A wave pops a packet off the free stack, fills in eight words for each lane, pushes it on the ready stack, and
//! sleeps until the host clears the packet's ready bit. The layout is that of `hostcall_impl.cl` in the device library.

use rustc_hash::FxHashMap;

use super::memory::{Memory, Place};
use super::state::lanes_in;
use super::{Result, printf};
use crate::run::ErrorKind;
use crate::run::printf::write;

/// One for each wave of the largest work-group.
const PACKETS: u64 = 32;
const HEADER_BYTES: u64 = 24;
const LANE_BYTES: u64 = 64;
const PAYLOAD_BYTES: u64 = 64 * LANE_BYTES;

/// Offsets in the buffer: its fields, and then what they point to.
const READY_STACK: u64 = 32;
const DOORBELL: u64 = 64;
const HEADERS: u64 = 128;
const PAYLOADS: u64 = HEADERS + PACKETS * HEADER_BYTES;

const PRINTF_SERVICE: u32 = 2;

/// The first word of a lane's part of a message. The number of words that follow, and an id, lie above these bits.
const BEGINS: u64 = 1;
const ENDS: u64 = 2;

pub(super) struct HostCalls {
    buffer: u64,
    /// The messages that have begun, by id.
    messages: FxHashMap<u64, Vec<u8>>,
    next_id: u64,
}

impl HostCalls {
    pub(super) const BYTES: usize = (PAYLOADS + PACKETS * PAYLOAD_BYTES) as usize;

    /// Sets up the zeroed memory at `buffer`.
    pub(super) fn new(buffer: u64, memory: &mut Memory<'_>) -> Result<Self> {
        // A link is an index with a tag above it. Zero ends a stack, so a link to packet 0 starts out tagged.
        let link = |index| if index == 0 { PACKETS } else { index };
        let (free_stack, ready_stack, index_mask) = (link(PACKETS - 1), 0, PACKETS - 1);
        let fields =
            [buffer + HEADERS, buffer + PAYLOADS, buffer + DOORBELL, free_stack, ready_stack, index_mask];
        for (offset, field) in (0..).step_by(8).zip(fields) {
            store(memory, buffer + offset, field)?;
        }
        for index in 1..PACKETS {
            store(memory, buffer + HEADERS + index * HEADER_BYTES, link(index - 1))?;
        }
        Ok(Self { buffer, messages: FxHashMap::default(), next_id: 0 })
    }

    /// Answers the packets that are ready.
    pub(super) fn serve(&mut self, memory: &mut Memory<'_>) -> Result {
        let [mut link] = load(memory, self.buffer + READY_STACK)?;
        store(memory, self.buffer + READY_STACK, 0)?;
        for _ in 0..PACKETS {
            if link == 0 {
                break;
            }
            let index = link % PACKETS;
            let header = self.buffer + HEADERS + index * HEADER_BYTES;
            let [next, lanes, service_and_control] = load(memory, header)?;
            let service = service_and_control as u32;
            if service != PRINTF_SERVICE {
                let problem =
                    format!("the emulator serves no host call but printing, and this is service {service}");
                return Err(ErrorKind::Unsupported.because(problem));
            }
            for lane in lanes_in(lanes) {
                let part = self.buffer + PAYLOADS + index * PAYLOAD_BYTES + lane as u64 * LANE_BYTES;
                let reply = self.receive(load(memory, part)?)?;
                store(memory, part, reply)?;
            }
            store(memory, header + 16, service.into())?;
            link = next;
        }
        Ok(())
    }

    /// The reply is the descriptor for the message's next part or, after the last, the length of the text.
    fn receive(&mut self, [descriptor, words @ ..]: [u64; 8]) -> Result<u64> {
        let (count, mut id) = (descriptor as usize >> 5 & 7, descriptor >> 8);
        if descriptor & BEGINS != 0 {
            id = self.next_id;
            self.next_id += 1;
            self.messages.insert(id, Vec::new());
        }
        let malformed = || ErrorKind::Unsupported.because("a host call to print is malformed");
        let mut message = self.messages.remove(&id).ok_or_else(malformed)?;
        message.extend(words[..count].iter().flat_map(|word| word.to_le_bytes()));
        if descriptor & ENDS == 0 {
            self.messages.insert(id, message);
            return Ok(id << 8 | descriptor & 0xff & !BEGINS);
        }
        let (stream, message) = message.split_first_chunk::<8>().ok_or_else(malformed)?;
        let text = printf::message(message).ok_or_else(malformed)?;
        match stream[0] & 1 {
            0 => write(std::io::stdout(), &text),
            _ => write(std::io::stderr(), &text),
        }
        Ok(text.len() as u64)
    }
}

fn load<const N: usize>(memory: &mut Memory<'_>, address: u64) -> Result<[u64; N]> {
    let (words, _) = memory.read(Place::Global(address), &[])?.as_chunks();
    Ok(std::array::from_fn(|index| u64::from_le_bytes(words[index])))
}

fn store(memory: &mut Memory<'_>, address: u64, word: u64) -> Result {
    if let Some(bytes) = memory.write(Place::Global(address), 8, &mut [])? {
        bytes.copy_from_slice(&word.to_le_bytes());
    }
    Ok(())
}
