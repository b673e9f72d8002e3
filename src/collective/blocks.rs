//! The buffers of a collective.

use crate::endpoint::{Element, Error, Source};

/// A buffer of one block, or of one for each member. Pieces of it start on an element.
pub trait Blocks {
    fn element(&self) -> Element;
    fn count(&self) -> usize;
    fn bytes(&self, block: usize) -> usize;
    fn read(&self, block: usize, at: usize, into: &mut [u8]);
    fn write(&mut self, block: usize, at: usize, from: &[u8]);
}

/// Blocks in native memory: a copy of a send buffer that the collective is about to overwrite.
pub struct Snapshot {
    pub element: Element,
    pub blocks: Vec<Vec<u8>>,
}

impl Snapshot {
    /// One block, to hold a partial result.
    pub(super) fn of_zeros(element: Element, bytes: usize) -> Result<Snapshot, Error> {
        let zeros = |_, _: &mut [u8]| {};
        let blocks = vec![zeros.copy_out(0, bytes)?];
        Ok(Snapshot { element, blocks })
    }

    pub fn of(original: &dyn Blocks) -> Result<Snapshot, Error> {
        let copy = |block| {
            let source = |at, into: &mut [u8]| original.read(block, at, into);
            source.copy_out(0, original.bytes(block))
        };
        Ok(Snapshot {
            element: original.element(),
            blocks: (0..original.count()).map(copy).collect::<Result<_, _>>()?,
        })
    }
}

impl Blocks for Snapshot {
    fn element(&self) -> Element {
        self.element
    }

    fn count(&self) -> usize {
        self.blocks.len()
    }

    fn bytes(&self, block: usize) -> usize {
        self.blocks[block].len()
    }

    fn read(&self, block: usize, at: usize, into: &mut [u8]) {
        self.blocks[block].read(at, into);
    }

    fn write(&mut self, block: usize, at: usize, from: &[u8]) {
        self.blocks[block][at..at + from.len()].copy_from_slice(from);
    }
}
