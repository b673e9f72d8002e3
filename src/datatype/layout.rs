//! Copies between a message and the scattered blocks of a derived datatype.

use std::ptr;

use crate::protocol::{
    PLAN_EXTENT, PLAN_FIRST_SERIES, SERIES_LENGTH, SERIES_REPEAT, SERIES_START, SERIES_STRIDE,
    SERIES_WORDS,
};

/// Blocks a multiple of this apart share a few sets of the cache. Stores to them can be much slower
/// if a load has not fetched their lines.
const CONFLICTING_STRIDE: isize = 256;

/// One series of a plan: `repeat` blocks of `len` bytes, `stride` apart.
struct Entry {
    start: isize,
    len: usize,
    repeat: usize,
    stride: isize,
    /// Where the series ends in an item's part of the message.
    end: usize,
}

/// The byte layout of one item, which is never empty.
pub struct Layout {
    extent: isize,
    item_bytes: usize,
    entries: Vec<Entry>,
}

impl Layout {
    /// Takes a plan, as the protocol lays it out.
    pub fn new(words: &[i64]) -> Layout {
        let mut end = 0;
        let entry = |series: &[i64; SERIES_WORDS as usize]| {
            let [start, len, repeat, stride] =
                [SERIES_START, SERIES_LENGTH, SERIES_REPEAT, SERIES_STRIDE]
                    .map(|at| series[at as usize]);
            end += (len * repeat) as usize;
            Entry {
                start: start as isize,
                len: len as usize,
                repeat: repeat as usize,
                stride: stride as isize,
                end,
            }
        };
        let entries = words[PLAN_FIRST_SERIES as usize..]
            .as_chunks()
            .0
            .iter()
            .map(entry)
            .collect();
        Layout {
            extent: words[PLAN_EXTENT as usize] as isize,
            item_bytes: end,
            entries,
        }
    }

    pub fn distance(&self, bytes: usize) -> isize {
        (bytes / self.item_bytes) as isize * self.extent
    }

    /// Covers `total` bytes of the message from `at` with series of equal blocks.
    pub fn walk(&self, at: usize, total: usize, mut visit: impl FnMut(Series)) {
        let mut origin = self.distance(at);
        let within = at % self.item_bytes;
        let mut index = self.entries.partition_point(|entry| entry.end <= within);
        let first = &self.entries[index];
        let into_entry = within - (first.end - first.len * first.repeat);
        let (mut block, mut skip) = (into_entry / first.len, into_entry % first.len);
        let mut done = 0;
        while done < total {
            let entry = &self.entries[index];
            let offset = origin + entry.start + block as isize * entry.stride;
            let left = total - done;
            let (len, count) = if skip > 0 || left < entry.len {
                ((entry.len - skip).min(left), 1)
            } else if left >= (entry.repeat - block) * entry.len {
                (entry.len, entry.repeat - block)
            } else {
                (entry.len, left / entry.len)
            };
            visit(Series {
                offset: offset + skip as isize,
                stride: entry.stride,
                done,
                len,
                count,
            });
            done += len * count;
            (block, skip) = (block + count, 0);
            if block == entry.repeat {
                (index, block) = (index + 1, 0);
                if index == self.entries.len() {
                    (index, origin) = (0, origin + self.extent);
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
pub enum Direction {
    FromArray,
    ToArray,
}

/// Equal blocks that lie `stride` apart in the buffer, and in a row in part of a message.
#[derive(Clone, Copy)]
pub struct Series {
    offset: isize,
    stride: isize,
    /// The bytes of the part that come before.
    done: usize,
    pub len: usize,
    count: usize,
}

impl Series {
    pub fn single(offset: usize, len: usize) -> Series {
        Series {
            offset: offset as isize,
            stride: 0,
            done: 0,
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
        let reads_first = matches!(direction, Direction::ToArray)
            && self.count > 1
            && self.stride % CONFLICTING_STRIDE == 0;
        let each = |len: usize| {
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
                unsafe { ptr::copy_nonoverlapping(from, to, len) };
            }
        };
        // A constant length turns the copy of a column's element into one move.
        match self.len {
            4 => each(4),
            8 => each(8),
            16 => each(16),
            len => each(len),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), ..Default::default() })]

        #[test]
        fn any_part_of_a_message_is_gathered_from_the_right_bytes(
            extent in -40..40i64,
            entries in prop::collection::vec([-30..30i64, 1..18, 1..5, -20..20], 1..4),
            cuts in any::<[prop::sample::Index; 2]>(),
        ) {
            let mut buffer: Vec<u8> = (0..1000).map(|n| (n % 251) as u8).collect();
            let mut message = vec![];
            for origin in [500, 500 + extent, 500 + 2 * extent] {
                for [start, len, repeat, stride] in &entries {
                    for first in (0..*repeat).map(|block| origin + start + block * stride) {
                        message.extend_from_slice(&buffer[first as usize..(first + len) as usize]);
                    }
                }
            }
            let at = cuts[0].index(message.len());
            let mut part = vec![0; cuts[1].index(message.len() - at + 1)];
            let layout = Layout::new(&[&[extent], entries.as_flattened()].concat());
            let (origin, into) = (buffer.as_mut_ptr().wrapping_add(500), part.as_mut_ptr());
            // SAFETY: the model has just read every one of these bytes.
            layout.walk(at, part.len(), |it| unsafe { it.copy(origin, into, Direction::FromArray) });
            prop_assert_eq!(&part, &message[at..at + part.len()]);
        }
    }
}
