//! A derived datatype, compiled: where each byte of a message lies in the buffer.

use std::sync::Arc;

use super::series::Series;
use crate::protocol::{SERIES_LENGTH, SERIES_REPEAT, SERIES_START, SERIES_STRIDE, SERIES_WORDS};

/// A block of an irregular list. It counts elements, which keeps a long list in the cache.
#[derive(Clone, Copy)]
struct Block {
    start: i32,
    /// Where it ends in the list's part of the message.
    end: u32,
}

/// Its numbers count bytes.
enum Entry {
    Strided {
        start: isize,
        len: usize,
        stride: isize,
    },
    List(Box<[Block]>),
    Nested {
        start: isize,
        part: Arc<Layout>,
        stride: isize,
    },
}

/// The layout of one item, which is never empty.
pub struct Layout {
    /// An element has `1 << shift` bytes.
    shift: u32,
    extent: isize,
    item_bytes: usize,
    /// With where each ends in an item's part of the message.
    entries: Vec<(Entry, usize)>,
}

impl Layout {
    /// Takes series as the protocol lays them out, and the layouts that they name.
    pub fn new(shift: u32, extent: i64, words: &[i64], parts: &[Arc<Layout>]) -> Layout {
        let bytes = |elements: i64| (elements << shift) as isize;
        let fields = |series: &[i64; SERIES_WORDS as usize]| {
            [SERIES_START, SERIES_LENGTH, SERIES_REPEAT, SERIES_STRIDE]
                .map(|at| series[at as usize])
        };
        let is_block = |series: &_| matches!(fields(series), [_, length, 1, _] if length > 0);
        let (mut entries, mut end) = (Vec::new(), 0);
        for run in (words.as_chunks().0).chunk_by(|one, next| is_block(one) && is_block(next)) {
            let [start, length, repeat, stride] = fields(&run[0]);
            let (start, stride) = (bytes(start), bytes(stride));
            let (entry, len) = if run.len() > 1 {
                let mut end = 0;
                let block = |[start, length, ..]: [i64; 4]| {
                    end += length as u32;
                    let start = start as i32;
                    Block { start, end }
                };
                let blocks = run.iter().map(fields).map(block).collect();
                (Entry::List(blocks), (end as usize) << shift)
            } else if length < 0 {
                let part = parts[!length as usize].clone();
                let len = part.item_bytes * repeat as usize;
                (
                    Entry::Nested {
                        start,
                        part,
                        stride,
                    },
                    len,
                )
            } else {
                let len = bytes(length) as usize;
                (Entry::Strided { start, len, stride }, len * repeat as usize)
            };
            end += len;
            entries.push((entry, end));
        }
        Layout {
            shift,
            extent: bytes(extent),
            item_bytes: end,
            entries,
        }
    }

    pub fn distance(&self, bytes: usize) -> isize {
        (bytes / self.item_bytes) as isize * self.extent
    }

    /// Covers `len` bytes of the message from `at` with series of equal blocks.
    #[inline(always)]
    pub fn walk(&self, at: usize, len: usize, mut visit: impl FnMut(Series)) {
        let (origin, done) = (0, 0);
        self.walk_items(
            self.extent,
            Span {
                origin,
                at,
                len,
                done,
            },
            &mut visit,
        );
    }

    /// The items lie `stride` apart.
    fn walk_items(&self, stride: isize, span: Span, visit: &mut impl FnMut(Series)) {
        if let [(Entry::Strided { start, len, .. }, end)] = self.entries[..]
            && len == end
        {
            return span.from(start).walk_strided(len, stride, visit);
        }
        let (mut origin, mut within, mut index) = (span.origin, span.at, 0);
        if within > 0 {
            origin += (within / self.item_bytes) as isize * stride;
            within %= self.item_bytes;
            index = self.entries.partition_point(|(_, end)| *end <= within);
        }
        let mut at = within - index.checked_sub(1).map_or(0, |it| self.entries[it].1);
        let (mut done, last) = (span.done, span.done + span.len);
        while done < last {
            let (entry, end) = &self.entries[index];
            let len = (end - within).min(last - done);
            let span = Span {
                origin,
                at,
                len,
                done,
            };
            match entry {
                Entry::Strided { start, len, stride } => {
                    span.from(*start).walk_strided(*len, *stride, visit)
                }
                Entry::List(blocks) => span.walk_list(blocks, self.shift, visit),
                Entry::Nested {
                    start,
                    part,
                    stride,
                } => part.walk_items(*stride, span.from(*start), visit),
            }
            (done, within, at, index) = (done + len, *end, 0, index + 1);
            if index == self.entries.len() {
                (origin, within, index) = (origin + stride, 0, 0);
            }
        }
    }
}

/// `len` bytes from `at` on of what lies at `origin` in the buffer. `done` bytes come before them.
#[derive(Clone, Copy)]
struct Span {
    origin: isize,
    at: usize,
    len: usize,
    done: usize,
}

impl Span {
    #[inline(always)]
    fn from(self, start: isize) -> Span {
        let origin = self.origin + start;
        Span { origin, ..self }
    }

    #[inline(always)]
    fn walk_strided(self, block_bytes: usize, stride: isize, visit: &mut impl FnMut(Series)) {
        let (mut offset, mut skip) = (self.origin, self.at);
        if skip >= block_bytes {
            offset += (skip / block_bytes) as isize * stride;
            skip %= block_bytes;
        }
        let (mut done, last) = (self.done, self.done + self.len);
        while done < last {
            let (len, count) = match last - done {
                left if skip > 0 || left <= block_bytes => (left.min(block_bytes - skip), 1),
                left => (block_bytes, left / block_bytes),
            };
            visit(Series {
                offset: offset + skip as isize,
                stride,
                done,
                len,
                count,
            });
            (offset, skip, done) = (offset + count as isize * stride, 0, done + len * count);
        }
    }

    #[inline(always)]
    fn walk_list(self, blocks: &[Block], shift: u32, visit: &mut impl FnMut(Series)) {
        let end_of = |block: &Block| (block.end as usize) << shift;
        let first = match self.at {
            0 => 0,
            at => blocks.partition_point(|it| end_of(it) <= at),
        };
        let (mut at, last) = (self.at, self.at + self.len);
        let mut skip = at - blocks[..first].last().map_or(0, end_of);
        for block in &blocks[first..] {
            let offset = self.origin + ((block.start as isize) << shift) + skip as isize;
            let end = end_of(block).min(last);
            visit(Series::single(offset, self.done + at - self.at, end - at));
            if end == last {
                break;
            }
            (at, skip) = (end, 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::datatype::Direction;

    /// The elements of an item in message order. A negative length names the one `part`.
    fn expand(series: &[[i64; 4]], part: &[i64]) -> Vec<i64> {
        let mut elements = vec![];
        for &[start, length, repeat, stride] in series {
            for first in (0..repeat).map(|nth| start + nth * stride) {
                match length {
                    ..0 => elements.extend(part.iter().map(|it| first + it)),
                    _ => elements.extend(first..first + length),
                }
            }
        }
        elements
    }

    fn series(may_nest: bool) -> impl Strategy<Value = Vec<[i64; 4]>> {
        let lengths =
            prop::sample::select(&[1, 2, 3, 4, 9, -1, -1][..if may_nest { 7 } else { 5 }]);
        let one = (
            -30..30i64,
            lengths,
            prop_oneof![Just(1), 1..5i64],
            -20..20i64,
        );
        prop::collection::vec(one.prop_map(<[i64; 4]>::from), 1..6)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), ..ProptestConfig::with_cases(2000) })]

        #[test]
        fn any_part_of_a_message_is_gathered_from_the_right_bytes(
            (shift, extent) in (0..4u32, -40..40i64),
            (inner, outer) in (series(false), series(true)),
            cuts in any::<[prop::sample::Index; 2]>(),
        ) {
            let mut buffer: Vec<u8> = (0..1000 << shift).map(|n| (n % 251) as u8).collect();
            let item = expand(&outer, &expand(&inner, &[]));
            let elements = (0..3).flat_map(|nth| item.iter().map(move |it| 500 + nth * extent + it));
            let bytes = |element: i64| &buffer[(element as usize) << shift..][..1 << shift];
            let message = Vec::from_iter(elements.flat_map(bytes).copied());
            let at = cuts[0].index(message.len());
            let mut part = vec![0; cuts[1].index(message.len() - at + 1)];
            let inner = Arc::new(Layout::new(shift, 7, inner.as_flattened(), &[]));
            let layout = Layout::new(shift, extent, outer.as_flattened(), &[inner]);
            let (origin, into) = (buffer.as_mut_ptr().wrapping_add(500 << shift), part.as_mut_ptr());
            // SAFETY: the model has just read every one of these bytes.
            layout.walk(at, part.len(), |it| unsafe { it.copy(origin, into, Direction::FromArray) });
            prop_assert_eq!(&part, &message[at..at + part.len()]);
        }
    }
}
