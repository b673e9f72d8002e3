//! A short buffer of a collective, which Java passes through the staging.

use jni::sys::jint;

use super::staging::Staged;
use crate::collective::Blocks;
use crate::datatype::Element;
use crate::endpoint::{RecvBuffer, SendBuffer};
use crate::protocol::{SHAPE_BLOCKS_SHIFT, SHAPE_BYTES_SHIFT, SHAPE_UNEVEN, code_in};

/// Its blocks follow one another.
pub struct StagedRegion {
    memory: Staged,
    element: Element,
    count: usize,
    block_bytes: usize,
    /// Where each block starts and the last ends, as ints, if their lengths differ.
    bounds: Option<Staged>,
}

impl StagedRegion {
    #[inline(always)]
    pub fn new(memory: Staged, bounds: Staged, shape: jint) -> StagedRegion {
        StagedRegion {
            memory,
            element: Element::from_code(code_in(shape)).unwrap_or_default(),
            count: ((shape & (SHAPE_UNEVEN - 1)) >> SHAPE_BLOCKS_SHIFT) as usize,
            block_bytes: (shape >> SHAPE_BYTES_SHIFT) as usize,
            bounds: (shape & SHAPE_UNEVEN != 0).then_some(bounds),
        }
    }

    /// The bytes of all blocks of a shape that is even.
    pub fn total_bytes(shape: jint) -> usize {
        let none = Staged { address: 0, len: 0 };
        let region = StagedRegion::new(none, none, shape);
        region.count * region.block_bytes
    }

    pub fn is_even(&self) -> bool {
        self.bounds.is_none()
    }

    #[inline(always)]
    fn start(&self, block: usize) -> usize {
        let Some(bounds) = &self.bounds else {
            return block * self.block_bytes;
        };
        let mut int = [0; size_of::<u32>()];
        bounds.read(block * int.len(), &mut int);
        u32::from_ne_bytes(int) as usize
    }
}

impl Blocks for StagedRegion {
    fn element(&self) -> Element {
        self.element
    }

    fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    fn bytes(&self, block: usize) -> usize {
        match self.bounds {
            None => self.block_bytes,
            Some(_) => self.start(block + 1) - self.start(block),
        }
    }

    #[inline(always)]
    fn read(&self, block: usize, at: usize, into: &mut [u8]) {
        self.memory.read(self.start(block) + at, into);
    }

    #[inline(always)]
    fn write(&mut self, block: usize, at: usize, from: &[u8]) {
        self.memory.write(self.start(block) + at, from);
    }

    fn is_plain(&self) -> bool {
        true
    }

    #[inline(always)]
    fn view(&self, block: usize, at: usize, len: usize, access: impl FnOnce(&[u8])) {
        access(self.memory.part(self.start(block) + at, len));
    }

    #[inline(always)]
    fn edit(&mut self, block: usize, at: usize, len: usize, access: impl FnOnce(&mut [u8])) {
        access(self.memory.part_mut(self.start(block) + at, len));
    }
}
