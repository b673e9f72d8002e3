//! The chunks in a rank's own segment, which it fills and lends to receivers.

use super::inbox::{Area, CHUNK_BYTES};

pub(super) struct Pool {
    area: Area,
    free: Vec<usize>,
    /// For each chunk, how many receivers have yet to read it.
    readers: Vec<u16>,
}

impl Pool {
    pub fn new(area: Area) -> Pool {
        let chunks = area.len() / CHUNK_BYTES;
        Pool {
            area,
            free: (0..chunks).rev().collect(),
            readers: vec![0; chunks],
        }
    }

    /// A receiver gets another chunk only while it holds fewer than are free. So one slow
    /// receiver ties up half the pool at most, and two of them three quarters.
    pub fn would_lend(&self, held: usize) -> bool {
        held < self.free.len()
    }

    /// Fills a free chunk for some receivers, and gives its offset.
    pub fn lend(&mut self, readers: usize, len: usize, fill: impl FnOnce(&mut [u8])) -> usize {
        let chunk = self.free.pop().expect("the caller asked would_lend");
        self.readers[chunk] = readers as u16;
        fill(self.area.get_mut(chunk * CHUNK_BYTES, len));
        chunk * CHUNK_BYTES
    }

    pub fn give_back(&mut self, offset: usize) {
        let chunk = offset / CHUNK_BYTES;
        self.readers[chunk] -= 1;
        if self.readers[chunk] == 0 {
            self.free.push(chunk);
        }
    }
}
