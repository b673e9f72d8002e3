//! Copies between a message and equal blocks of a buffer.

use std::slice::{from_raw_parts, from_raw_parts_mut};

use super::copy::copy;

/// Blocks a multiple of this apart share a few sets of the cache. Stores to them can be much slower
/// if a load has not fetched their lines.
const CONFLICTING_STRIDE: isize = 256;

#[derive(Clone, Copy)]
pub enum Direction {
    FromArray,
    ToArray,
}

/// Equal blocks that lie `stride` apart in the buffer, and in a row in part of a message.
#[derive(Clone, Copy)]
pub struct Series {
    pub offset: isize,
    pub stride: isize,
    /// The bytes of the part that come before.
    pub done: usize,
    pub len: usize,
    pub count: usize,
}

impl Series {
    #[inline(always)]
    pub fn single(offset: isize, done: usize, len: usize) -> Series {
        Series {
            offset,
            stride: 0,
            done,
            len,
            count: 1,
        }
    }

    /// Each block's offset in the buffer and in the part.
    #[inline(always)]
    pub fn blocks(self) -> impl Iterator<Item = (isize, usize)> {
        (0..self.count).map(move |n| {
            (
                self.offset + n as isize * self.stride,
                self.done + n * self.len,
            )
        })
    }

    /// # Safety
    /// The blocks are valid for this direction on both sides, and the sides do not overlap.
    #[inline(always)]
    pub unsafe fn copy(self, origin: *mut u8, part: *mut u8, direction: Direction) {
        // SAFETY: by this function's contract.
        unsafe {
            // A constant length turns the copy of a column's element into one move.
            match (self.count, self.len) {
                (2.., 4) => Series { len: 4, ..self }.copy_blocks(origin, part, direction),
                (2.., 8) => Series { len: 8, ..self }.copy_blocks(origin, part, direction),
                (2.., 16) => Series { len: 16, ..self }.copy_blocks(origin, part, direction),
                _ => self.copy_blocks(origin, part, direction),
            }
        }
    }

    /// # Safety
    /// As for [`Self::copy`].
    #[inline(always)]
    unsafe fn copy_blocks(self, origin: *mut u8, part: *mut u8, direction: Direction) {
        let len = self.len;
        let reads_first = matches!(direction, Direction::ToArray)
            && self.count > 1
            && self.stride % CONFLICTING_STRIDE == 0;
        for (offset, done) in self.blocks() {
            let (block, packed) = (origin.wrapping_offset(offset), part.wrapping_add(done));
            let (from, to) = match direction {
                Direction::FromArray => (block, packed),
                Direction::ToArray => (packed, block),
            };
            if reads_first {
                // SAFETY: by this function's contract; none of several blocks is empty.
                unsafe { block.read_volatile() };
            }
            // SAFETY: by this function's contract.
            unsafe { copy(from_raw_parts_mut(to, len), from_raw_parts(from, len)) };
        }
    }
}
