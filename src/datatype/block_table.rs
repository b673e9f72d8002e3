//! Where the blocks of a collective's buffer lie.

use super::packing::Packing;
use crate::protocol::{BLOCK_BYTES, BLOCK_START, BLOCK_WORDS};

/// Starts and lengths count bytes.
pub struct BlockTable {
    count: usize,
    /// The start and the length of the first block, if all are even and follow one another.
    first: (isize, usize),
    /// Otherwise those of each block, as the protocol lays them out.
    words: Box<[i64]>,
}

impl BlockTable {
    #[inline(always)]
    pub fn new(count: usize, first: (isize, usize), words: Vec<i64>) -> BlockTable {
        BlockTable {
            count,
            first,
            words: words.into(),
        }
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }

    /// The bytes of all blocks together, if they follow one another.
    pub fn even_bytes(&self) -> Option<usize> {
        self.words.is_empty().then_some(self.count * self.first.1)
    }

    #[inline(always)]
    pub fn bytes(&self, block: usize) -> usize {
        (self.word(block, BLOCK_BYTES)).map_or(self.first.1, |bytes| bytes as usize)
    }

    /// Where a block starts, after checking that it holds `end` bytes.
    #[inline(always)]
    pub fn start(&self, block: usize, end: usize, packing: &Packing) -> isize {
        assert!(block < self.count && end <= self.bytes(block));
        match self.word(block, BLOCK_START) {
            Some(start) => start as isize,
            None => self.first.0 + packing.distance(block * self.first.1),
        }
    }

    #[inline(always)]
    fn word(&self, block: usize, word: i32) -> Option<i64> {
        self.words
            .get(block * BLOCK_WORDS as usize + word as usize)
            .copied()
    }
}
