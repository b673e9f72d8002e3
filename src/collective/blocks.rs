//! The buffers of a collective.

use crate::datatype::copy::Stores;
use crate::datatype::{Element, STEP_BYTES};
use crate::endpoint::{Error, SendBuffer, copy_out};

/// A buffer of one block, or of one for each member. Pieces of it start on an element.
pub trait Blocks {
    fn element(&self) -> Element;
    fn count(&self) -> usize;
    fn bytes(&self, block: usize) -> usize;
    fn read(&self, block: usize, at: usize, into: &mut [u8]);
    fn write(&mut self, block: usize, at: usize, from: &[u8]);

    /// As [`Self::read`], with a kind of store if the buffer is plain.
    #[inline(always)]
    fn read_with(&self, block: usize, at: usize, into: &mut [u8], stores: Stores) {
        match stores == Stores::Streaming && self.is_plain() {
            true => self.view(block, at, into.len(), |it| stores.copy(into, it)),
            false => self.read(block, at, into),
        }
    }

    /// Whether [`Self::view`] and [`Self::edit`] may be used. They save a copy.
    fn is_plain(&self) -> bool;
    /// Lets `access` see a piece where it lies. It may only copy, or edit another buffer.
    fn view(&self, block: usize, at: usize, len: usize, access: impl FnOnce(&[u8]));
    fn edit(&mut self, block: usize, at: usize, len: usize, access: impl FnOnce(&mut [u8]));

    /// As [`Self::view`], but for any buffer.
    #[inline(always)]
    fn inspect(&self, block: usize, at: usize, len: usize, access: impl FnOnce(&[u8])) {
        if self.is_plain() && len <= STEP_BYTES {
            return self.view(block, at, len, access);
        }
        let mut copy = vec![0; len];
        self.read(block, at, &mut copy);
        access(&copy);
    }
}

/// A block from some byte on, as the payload of a message.
pub(super) struct Part<'a, B> {
    blocks: &'a B,
    block: usize,
    start: usize,
}

impl<'a, B: Blocks> Part<'a, B> {
    #[inline(always)]
    pub fn of(blocks: &'a B, block: usize, start: usize) -> Self {
        Part {
            blocks,
            block,
            start,
        }
    }
}

impl<B: Blocks> SendBuffer for Part<'_, B> {
    #[inline(always)]
    fn read(&self, at: usize, into: &mut [u8]) {
        self.blocks.read(self.block, self.start + at, into);
    }

    #[inline(always)]
    fn read_with(&self, at: usize, into: &mut [u8], stores: Stores) {
        (self.blocks).read_with(self.block, self.start + at, into, stores);
    }
}

/// Blocks in native memory: a copy of a send buffer that the collective is about to overwrite.
pub struct Snapshot {
    pub element: Element,
    pub blocks: Vec<Vec<u8>>,
}

impl Snapshot {
    /// One block, to hold a partial result.
    pub(super) fn of_zeros(element: Element, bytes: usize) -> Result<Snapshot, Error> {
        let zeros = |_, _: &mut [u8], _| {};
        let blocks = vec![copy_out(&zeros, 0, bytes)?];
        Ok(Snapshot { element, blocks })
    }

    pub fn of(original: &impl Blocks) -> Result<Snapshot, Error> {
        let copy = |block| copy_out(&Part::of(original, block, 0), 0, original.bytes(block));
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

    fn is_plain(&self) -> bool {
        true
    }

    fn view(&self, block: usize, at: usize, len: usize, access: impl FnOnce(&[u8])) {
        access(&self.blocks[block][at..at + len]);
    }

    fn edit(&mut self, block: usize, at: usize, len: usize, access: impl FnOnce(&mut [u8])) {
        access(&mut self.blocks[block][at..at + len]);
    }
}
