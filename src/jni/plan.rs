//! Copies between a message and the scattered blocks of a derived datatype.

use std::ptr;

/// `repeat` blocks of `len` bytes, `stride` apart.
struct Run {
    start: isize,
    len: usize,
    repeat: usize,
    stride: isize,
    /// Where the run ends in an item's part of the message.
    end: usize,
}

/// The byte layout of one item, as Java's `Layout` gives it. It is never empty.
pub struct Plan {
    extent: isize,
    item_bytes: usize,
    runs: Vec<Run>,
}

impl Plan {
    /// Takes the extent, then each run's start, length, repeat and stride.
    pub fn new(words: &[i64]) -> Plan {
        let mut end = 0;
        let run = |&[start, len, repeat, stride]: &[i64; 4]| {
            end += (len * repeat) as usize;
            Run {
                start: start as isize,
                len: len as usize,
                repeat: repeat as usize,
                stride: stride as isize,
                end,
            }
        };
        let runs = words[1..].as_chunks().0.iter().map(run).collect();
        Plan {
            extent: words[0] as isize,
            item_bytes: end,
            runs,
        }
    }

    pub fn distance(&self, bytes: usize) -> isize {
        (bytes / self.item_bytes) as isize * self.extent
    }

    /// # Safety
    /// The items that hold message bytes `at..at + into.len()` are readable around `origin`.
    pub unsafe fn gather(&self, origin: *const u8, at: usize, into: &mut [u8]) {
        let message = into.as_mut_ptr();
        self.walk(at, into.len(), |offset, stride, done, len, count| {
            // SAFETY: `walk` stays inside those items and inside `into`.
            unsafe {
                copy_blocks(
                    origin.wrapping_offset(offset),
                    stride,
                    message.add(done),
                    len as isize,
                    len,
                    count,
                )
            }
        });
    }

    /// # Safety
    /// The items that hold message bytes `at..at + from.len()` are writable around `origin`.
    pub unsafe fn scatter(&self, origin: *mut u8, at: usize, from: &[u8]) {
        self.walk(at, from.len(), |offset, stride, done, len, count| {
            // SAFETY: `walk` stays inside those items and inside `from`.
            unsafe {
                copy_blocks(
                    from.as_ptr().add(done),
                    len as isize,
                    origin.wrapping_offset(offset),
                    stride,
                    len,
                    count,
                )
            }
        });
    }

    /// Covers `total` bytes of the message from `at` with series of equal blocks. `visit` gets a
    /// series' offset and stride in the buffer, the bytes before it, and its block length and count.
    #[inline(always)]
    fn walk(
        &self,
        at: usize,
        total: usize,
        mut visit: impl FnMut(isize, isize, usize, usize, usize),
    ) {
        let mut origin = self.distance(at);
        let within = at % self.item_bytes;
        let mut index = self.runs.partition_point(|run| run.end <= within);
        let first = &self.runs[index];
        let into_run = within - (first.end - first.len * first.repeat);
        let (mut block, mut skip) = (into_run / first.len, into_run % first.len);
        let mut done = 0;
        while done < total {
            let run = &self.runs[index];
            let offset = origin + run.start + block as isize * run.stride;
            let left = total - done;
            let (len, count) = if skip > 0 || left < run.len {
                ((run.len - skip).min(left), 1)
            } else if left >= (run.repeat - block) * run.len {
                (run.len, run.repeat - block)
            } else {
                (run.len, left / run.len)
            };
            visit(offset + skip as isize, run.stride, done, len, count);
            done += len * count;
            (block, skip) = (block + count, 0);
            if block == run.repeat {
                (index, block) = (index + 1, 0);
                if index == self.runs.len() {
                    (index, origin) = (0, origin + self.extent);
                }
            }
        }
    }
}

/// # Safety
/// All `count` blocks of `len` bytes are valid on both sides, and the sides do not overlap.
#[inline(always)]
unsafe fn copy_blocks(
    from: *const u8,
    from_stride: isize,
    to: *mut u8,
    to_stride: isize,
    len: usize,
    count: usize,
) {
    let each = |len: usize| {
        for block in 0..count as isize {
            // SAFETY: by this function's contract.
            unsafe {
                ptr::copy_nonoverlapping(
                    from.offset(block * from_stride),
                    to.offset(block * to_stride),
                    len,
                )
            };
        }
    };
    // A constant length turns the copy of a column's element into one move.
    match len {
        4 => each(4),
        8 => each(8),
        16 => each(16),
        _ => each(len),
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
            runs in prop::collection::vec([-30..30i64, 1..18, 1..5, -20..20], 1..4),
            cuts in any::<[prop::sample::Index; 2]>(),
        ) {
            let buffer: Vec<u8> = (0..1000).map(|n| (n % 251) as u8).collect();
            let mut message = vec![];
            for origin in [500, 500 + extent, 500 + 2 * extent] {
                for [start, len, repeat, stride] in &runs {
                    for first in (0..*repeat).map(|block| origin + start + block * stride) {
                        message.extend_from_slice(&buffer[first as usize..(first + len) as usize]);
                    }
                }
            }
            let at = cuts[0].index(message.len());
            let mut part = vec![0; cuts[1].index(message.len() - at + 1)];
            let plan = Plan::new(&[&[extent], runs.as_flattened()].concat());
            // SAFETY: the model has just read every one of these bytes.
            unsafe { plan.gather(buffer.as_ptr().add(500), at, &mut part) };
            prop_assert_eq!(&part, &message[at..at + part.len()]);
        }
    }
}
