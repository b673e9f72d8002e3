//! The chunks in a rank's own segment, which it fills and lends to receivers.

use super::inbox::{Area, CHUNK_BYTES};

/// Adjacent chunks.
#[derive(Clone, Copy)]
pub(super) struct Chunks {
    first: usize,
    pub count: usize,
}

impl Chunks {
    fn bits(self) -> u64 {
        ((1 << self.count) - 1) << self.first
    }

    pub fn offset(self) -> usize {
        self.first * CHUNK_BYTES
    }

    pub fn bytes(self) -> usize {
        self.count * CHUNK_BYTES
    }
}

pub(super) struct Pool {
    area: Area,
    /// A bit for each chunk.
    free: u64,
    /// For the first chunk of each loan, how many receivers have yet to read it.
    readers: [u16; u64::BITS as usize],
}

impl Pool {
    pub fn new(area: Area) -> Pool {
        let chunks = area.len() / CHUNK_BYTES;
        Pool {
            area,
            free: u64::try_from((1u128 << chunks) - 1).expect("a pool has at most 64 chunks"),
            readers: [0; _],
        }
    }

    /// Free chunks for a receiver that holds `held`. It gets more only while it holds fewer than
    /// are free. So one slow receiver ties up half the pool at most, and two three quarters.
    pub fn offer(&self, count: usize, held: usize) -> Option<Chunks> {
        let starts = (0..count).fold(u64::MAX, |starts, nth| starts & self.free >> nth);
        let is_fair = held + count <= self.free.count_ones() as usize;
        let first = starts.trailing_zeros() as usize;
        (is_fair && starts != 0).then_some(Chunks { first, count })
    }

    /// The chunk that such a receiver would get now.
    pub fn next_chunk(&self, held: usize) -> Option<&[u8]> {
        self.area.get(self.offer(1, held)?.offset(), CHUNK_BYTES)
    }

    /// Takes the chunks just offered, for some receivers, and gives the room to fill.
    pub fn lend(&mut self, chunks: Chunks, readers: usize, len: usize) -> &mut [u8] {
        self.free &= !chunks.bits();
        self.readers[chunks.first] = readers as u16;
        self.area.get_mut(chunks.offset(), len)
    }

    pub fn give_back(&mut self, chunks: Chunks) {
        self.readers[chunks.first] -= 1;
        if self.readers[chunks.first] == 0 {
            self.free |= chunks.bits();
        }
    }
}
