//! What one MPI message holds.
//!
//! ```text
//! word 0-3  a fragment's header, as in a ring's slot
//! word 4    the topic
//! word 5    credit: the cost of all fragments that the sender has taken from the receiver
//! byte 64   the payload
//! ```

use crate::transport::error::{Damage, Error};
use crate::transport::header::{Fragment, Header, Place};

const HEAD_BYTES: usize = 64;
/// Copying one overlaps with sending the last. Above 64 KiB Open MPI's TCP transport waits for the
/// receiver's consent to each, which doubles the time of a long message.
pub const FRAGMENT_BYTES: usize = 60 << 10;
const LEAST_ROOM: usize = 4 << 10;
const SIZES: usize = (cost(FRAGMENT_BYTES) / LEAST_ROOM).ilog2() as usize + 1;
const SPARE_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Topic {
    Fragment,
    /// Nothing but the credit.
    Credit,
    /// Asks what the receiver waits for.
    Question,
    Answer,
    /// The sender has sent all its messages and is in Finalize.
    Finalizing,
    /// The sender's last packet of this cycle.
    Goodbye,
}

const TOPICS: [Topic; 6] = [
    Topic::Fragment,
    Topic::Credit,
    Topic::Question,
    Topic::Answer,
    Topic::Finalizing,
    Topic::Goodbye,
];

pub(super) struct Packet {
    memory: Vec<u8>,
    len: usize,
}

/// The memory that a payload of this length takes up, and so its cost in credit.
pub(super) const fn cost(payload_bytes: usize) -> usize {
    payload_bytes.div_ceil(LEAST_ROOM).next_power_of_two() * LEAST_ROOM
}

impl Packet {
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.memory[..self.len]
    }

    pub fn payload(&self) -> &[u8] {
        &self.memory[HEAD_BYTES..self.len]
    }

    pub fn payload_mut(&mut self) -> &mut [u8] {
        &mut self.memory[HEAD_BYTES..self.len]
    }

    pub fn write_head(&mut self, topic: Topic, header: &Header, credit: u64) {
        let [a, b, c, d] = header.encode(Place::Slot, 0, 0).0;
        let words = [a, b, c, d, topic as u64, credit, 0, 0];
        self.memory[..HEAD_BYTES].copy_from_slice(words.map(u64::to_le_bytes).as_flattened());
    }

    /// Gives the topic, the header and the credit.
    pub fn read_head(&self) -> Result<(Topic, Header, u64), Damage> {
        let (bytes, _) = self.memory.as_chunks();
        let word = |index: usize| u64::from_le_bytes(bytes[index]);
        let topic = TOPICS.get(word(4) as usize).ok_or("no known topic")?;
        Ok((
            *topic,
            Fragment(std::array::from_fn(word)).header(),
            word(5),
        ))
    }
}

/// Packets for reuse, by size. Fresh memory would cost page faults, and on some networks pinning.
#[derive(Default)]
pub(super) struct Spares {
    by_size: [Vec<Vec<u8>>; SIZES],
    bytes: usize,
}

impl Spares {
    pub fn for_payload(&mut self, payload_bytes: usize) -> Packet {
        let room = cost(payload_bytes);
        let spare = self.shelf(room).pop().inspect(|_| self.bytes -= room);
        Packet {
            memory: spare.unwrap_or_else(|| vec![0; HEAD_BYTES + room]),
            len: HEAD_BYTES + payload_bytes,
        }
    }

    pub fn for_arrival(&mut self, bytes: usize) -> Result<Packet, Error> {
        match bytes.checked_sub(HEAD_BYTES) {
            Some(payload_bytes @ ..=FRAGMENT_BYTES) => Ok(self.for_payload(payload_bytes)),
            _ => Err(garbled("an impossible length")),
        }
    }

    pub fn keep(&mut self, packet: Packet) {
        let room = packet.memory.len() - HEAD_BYTES;
        if self.bytes + room <= SPARE_BYTES {
            self.bytes += room;
            self.shelf(room).push(packet.memory);
        }
    }

    fn shelf(&mut self, room: usize) -> &mut Vec<Vec<u8>> {
        &mut self.by_size[(room / LEAST_ROOM).ilog2() as usize]
    }
}

#[cold]
pub(super) fn garbled(what: Damage) -> Error {
    Error::Cluster(format!(
        "a packet from another host has {what}; install the same release of sysvdev on all hosts"
    ))
}
