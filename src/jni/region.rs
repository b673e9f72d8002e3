//! Java's regions as the buffers of a collective.

use jni::sys::{JNIEnv, jint, jlongArray};

use super::arrays::longs;
use super::boundary::Throw;
use super::buffer::{Buffer, Description};
use super::staging::Staged;
use crate::collective::Blocks;
use crate::datatype::Element;
use crate::endpoint::{RecvBuffer, SendBuffer};

/// A `sysvdev.engine.Region`.
pub struct Region {
    /// Its start and length are those of the first of the even blocks.
    pub buffer: Buffer,
    count: usize,
    /// Each uneven block's start and length.
    table: Vec<i64>,
}

impl Region {
    /// # Safety
    /// As for [`Buffer::new`], and `table` is the region's.
    #[inline(always)]
    pub unsafe fn new(
        env: *mut JNIEnv,
        description: Description,
        table: jlongArray,
    ) -> Result<Region, Throw> {
        Ok(Region {
            // SAFETY: by this function's contract.
            buffer: unsafe { Buffer::new(env, description) }?,
            count: (description.form >> 8) as usize,
            table: if table.is_null() {
                Vec::new()
            } else {
                // SAFETY: as above.
                unsafe { longs(env, table) }
            },
        })
    }

    /// The same region beyond this call.
    pub fn retain(self) -> Region {
        Region {
            buffer: self.buffer.retain().0,
            ..self
        }
    }

    /// Where a block starts, after checking that it holds `end` bytes.
    #[inline(always)]
    fn start(&self, block: usize, end: usize) -> isize {
        assert!(block < self.count && end <= self.bytes(block));
        match self.table.get(2 * block) {
            Some(start) => *start as isize,
            None => self.buffer.start + self.buffer.distance(block * self.buffer.bytes),
        }
    }
}

impl Blocks for Region {
    fn element(&self) -> Element {
        self.buffer.element
    }

    fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    fn bytes(&self, block: usize) -> usize {
        (self.table.get(2 * block + 1)).map_or(self.buffer.bytes, |bytes| *bytes as usize)
    }

    fn read(&self, block: usize, at: usize, into: &mut [u8]) {
        (self.buffer).read_block(self.start(block, at + into.len()), at, into);
    }

    fn write(&mut self, block: usize, at: usize, from: &[u8]) {
        (self.buffer).write_block(self.start(block, at + from.len()), at, from);
    }

    fn is_plain(&self) -> bool {
        self.buffer.is_plain
    }

    fn view(&self, block: usize, at: usize, len: usize, access: impl FnOnce(&[u8])) {
        (self.buffer).in_place(self.start(block, at + len), at, len, |it| {
            // SAFETY: `start` has checked the piece, and `access` cannot reach this region to write.
            access(unsafe { &*it })
        });
    }

    fn edit(&mut self, block: usize, at: usize, len: usize, access: impl FnOnce(&mut [u8])) {
        (self.buffer).in_place(self.start(block, at + len), at, len, |it| {
            // SAFETY: as above, and a send region that overlaps this one has been copied.
            access(unsafe { &mut *it })
        });
    }
}

/// A short region, which Java passes through the staging.
pub struct StagedRegion {
    memory: Staged,
    element: Element,
    count: usize,
    block_bytes: usize,
}

impl StagedRegion {
    /// `shape` holds the element in bits 0-3, the blocks in 4-15, and a block's bytes from 16 on.
    #[inline(always)]
    pub fn new(memory: Staged, shape: jint) -> StagedRegion {
        StagedRegion {
            memory,
            element: Element::from_code(shape as u8 & 15).unwrap_or_default(),
            count: usize::from(shape as u16 >> 4),
            block_bytes: (shape >> 16) as usize,
        }
    }
}

impl Blocks for StagedRegion {
    fn element(&self) -> Element {
        self.element
    }

    fn count(&self) -> usize {
        self.count
    }

    fn bytes(&self, _: usize) -> usize {
        self.block_bytes
    }

    #[inline(always)]
    fn read(&self, block: usize, at: usize, into: &mut [u8]) {
        self.memory.read(block * self.block_bytes + at, into);
    }

    #[inline(always)]
    fn write(&mut self, block: usize, at: usize, from: &[u8]) {
        self.memory.write(block * self.block_bytes + at, from);
    }

    fn is_plain(&self) -> bool {
        true
    }

    #[inline(always)]
    fn view(&self, block: usize, at: usize, len: usize, access: impl FnOnce(&[u8])) {
        access(self.memory.part(block * self.block_bytes + at, len));
    }

    #[inline(always)]
    fn edit(&mut self, block: usize, at: usize, len: usize, access: impl FnOnce(&mut [u8])) {
        access(self.memory.part_mut(block * self.block_bytes + at, len));
    }
}
