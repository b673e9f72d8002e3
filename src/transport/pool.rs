//! The chunks in a rank's own segment, which it fills and lends to receivers in runs.

use super::inbox::{Area, CHUNK_BYTES};

/// Adjacent chunks.
#[derive(Clone, Copy)]
pub(super) struct Run {
    first: usize,
    pub chunks: usize,
}

impl Run {
    fn bits(self) -> u64 {
        ((1 << self.chunks) - 1) << self.first
    }

    pub fn offset(self) -> usize {
        self.first * CHUNK_BYTES
    }

    pub fn bytes(self) -> usize {
        self.chunks * CHUNK_BYTES
    }
}

pub(super) struct Pool {
    area: Area,
    /// A bit for each chunk.
    free: u64,
    /// For the first chunk of each run on loan, how many receivers have yet to read it.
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

    /// A free run for a receiver that holds `held` chunks. It gets more only while it holds fewer
    /// than are free. So one slow receiver ties up half the pool at most, and two three quarters.
    pub fn offer(&self, chunks: usize, held: usize) -> Option<Run> {
        let starts = (0..chunks).fold(u64::MAX, |starts, nth| starts & self.free >> nth);
        let is_fair = held + chunks <= self.free.count_ones() as usize;
        let first = starts.trailing_zeros() as usize;
        (is_fair && starts != 0).then_some(Run { first, chunks })
    }

    /// Fills the run just offered, for some receivers.
    pub fn lend(&mut self, run: Run, readers: usize, len: usize, fill: impl FnOnce(&mut [u8])) {
        self.free &= !run.bits();
        self.readers[run.first] = readers as u16;
        fill(self.area.get_mut(run.offset(), len));
    }

    pub fn give_back(&mut self, run: Run) {
        self.readers[run.first] -= 1;
        if self.readers[run.first] == 0 {
            self.free |= run.bits();
        }
    }
}
