//! A member's send or receive buffer.

use std::cell::RefCell;
use std::ops::Range;

use sysvdev::collective::Blocks;
use sysvdev::datatype::Element;

use crate::model::WORD;

/// Blocks of doubles with gaps between them, in memory that another buffer may share.
pub struct Buffer<'a> {
    memory: &'a RefCell<Vec<u8>>,
    blocks: Vec<Range<usize>>,
    is_plain: bool,
}

impl<'a> Buffer<'a> {
    pub fn like(blocks: &[&[u8]], memory: &'a RefCell<Vec<u8>>, is_plain: bool) -> Buffer<'a> {
        let mut end = 0;
        let place = |block: &&[u8]| {
            end += WORD + block.len();
            end - block.len()..end
        };
        let blocks = blocks.iter().map(place).collect();
        let missing = end.saturating_sub(memory.borrow().len());
        memory.borrow_mut().append(&mut vec![0xa5; missing]);
        Buffer {
            memory,
            blocks,
            is_plain,
        }
    }

    pub fn fill(&mut self, blocks: &[&[u8]]) {
        for (block, bytes) in blocks.iter().enumerate() {
            self.write(block, 0, bytes);
        }
    }

    fn range(&self, block: usize, at: usize, len: usize) -> Range<usize> {
        let block = &self.blocks[block];
        assert!(at.is_multiple_of(WORD) && at + len <= block.len());
        block.start + at..block.start + at + len
    }
}

impl Blocks for Buffer<'_> {
    fn element(&self) -> Element {
        Element::Double
    }

    fn count(&self) -> usize {
        self.blocks.len()
    }

    fn bytes(&self, block: usize) -> usize {
        self.blocks[block].len()
    }

    fn read(&self, block: usize, at: usize, into: &mut [u8]) {
        into.copy_from_slice(&self.memory.borrow()[self.range(block, at, into.len())]);
    }

    fn write(&mut self, block: usize, at: usize, from: &[u8]) {
        self.memory.borrow_mut()[self.range(block, at, from.len())].copy_from_slice(from);
    }

    fn is_plain(&self) -> bool {
        self.is_plain
    }

    fn view(&self, block: usize, at: usize, len: usize, access: impl FnOnce(&[u8])) {
        assert!(self.is_plain);
        access(&self.memory.borrow()[self.range(block, at, len)]);
    }

    fn edit(&mut self, block: usize, at: usize, len: usize, access: impl FnOnce(&mut [u8])) {
        assert!(self.is_plain);
        access(&mut self.memory.borrow_mut()[self.range(block, at, len)]);
    }
}
