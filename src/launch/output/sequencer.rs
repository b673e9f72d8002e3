//! Putting what is read from the ranks' pipes into the order in which it was written.
//!
//! The relay notes the time, empties every pipe, and then releases the text from before that time.
//! Whatever caused such text was in a pipe by then, so it has been read, and has an earlier stamp.
//! Text without a stamp, as from native code, counts as written when it was read, or at its
//! source's next stamp if that is earlier.

use std::mem;

use crate::job::Stamp;

/// A longer block is let out in parts.
const MAX_BLOCK_BYTES: usize = 16 << 20;

pub struct Piece {
    pub source: usize,
    pub text: Vec<u8>,
    nanos: u64,
}

#[derive(Default)]
struct Source {
    inode: u64,
    unstamped: Vec<u8>,
    read_at: u64,
    is_in_block: bool,
    /// The time of its last piece. Two threads' stamps may arrive out of order.
    latest: u64,
}

pub struct Sequencer {
    sources: Vec<Source>,
    held: Vec<Piece>,
}

impl Source {
    fn is_waiting(&self) -> bool {
        !self.unstamped.is_empty() && (!self.is_in_block || self.unstamped.len() > MAX_BLOCK_BYTES)
    }
}

impl Sequencer {
    /// One source for each pipe.
    pub fn new(inodes: impl IntoIterator<Item = u64>) -> Sequencer {
        let source = |inode| Source {
            inode,
            ..Source::default()
        };
        Sequencer {
            sources: inodes.into_iter().map(source).collect(),
            held: Vec::new(),
        }
    }

    /// Takes all that a pipe held, so that no stamp is cut. `now` is the time after the read.
    pub fn push(&mut self, index: usize, mut bytes: &[u8], now: u64) {
        while let Some((text, stamp, rest)) = Stamp::split(bytes, self.sources[index].inode) {
            self.sources[index].unstamped.extend(text);
            self.sources[index].is_in_block = stamp == Stamp::BlockBegins;
            if let Stamp::Time(nanos) = stamp {
                self.hold(index, nanos.min(now));
            }
            bytes = rest;
        }
        if self.sources[index].is_waiting() {
            self.hold(index, self.sources[index].read_at);
        }
        self.sources[index].unstamped.extend(bytes);
        self.sources[index].read_at = now;
    }

    /// Nothing more will come from this source, not even the end of a block.
    pub fn close(&mut self, index: usize) {
        self.sources[index].is_in_block = false;
    }

    /// The text written up to `nanos`, in order. Every pipe must have been emptied since then.
    pub fn release(&mut self, nanos: u64) -> impl Iterator<Item = Piece> {
        for index in 0..self.sources.len() {
            let source = &self.sources[index];
            if source.is_waiting() && source.read_at <= nanos {
                self.hold(index, source.read_at);
            }
        }
        self.held.sort_by_key(|piece| piece.nanos);
        let due = self.held.partition_point(|piece| piece.nanos <= nanos);
        self.held.drain(..due)
    }

    /// Whether a later release would give more, without further input.
    pub fn has_more(&self) -> bool {
        !self.held.is_empty() || self.sources.iter().any(Source::is_waiting)
    }

    fn hold(&mut self, index: usize, nanos: u64) {
        let source = &mut self.sources[index];
        source.latest = source.latest.max(nanos);
        self.held.push(Piece {
            source: index,
            text: mem::take(&mut source.unstamped),
            nanos: source.latest,
        });
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn text(pieces: impl Iterator<Item = Piece>) -> Vec<u8> {
        pieces.flat_map(|piece| piece.text).collect()
    }

    fn stamped(text: &[u8], nanos: u64) -> Vec<u8> {
        [text, &Stamp::Time(nanos).encode(7)].concat()
    }

    #[test]
    fn a_block_waits_for_its_end() {
        let mut sequencer = Sequencer::new([7, 7]);
        sequencer.push(0, &[&Stamp::BlockBegins.encode(7), &b"a\n"[..]].concat(), 1);
        sequencer.push(1, &stamped(b"other\n", 2), 3);
        assert_eq!(text(sequencer.release(4)), b"other\n");
        assert!(!sequencer.has_more());
        sequencer.push(0, &stamped(b"b\n", 5), 6);
        assert_eq!(text(sequencer.release(7)), b"a\nb\n");
    }

    #[test]
    fn the_stamp_of_another_pipe_is_text() {
        let mut sequencer = Sequencer::new([8]);
        sequencer.push(0, &stamped(b"data", 1), 2);
        assert_eq!(text(sequencer.release(3)), stamped(b"data", 1));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(3),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        /// A step is a half of a write, or a step of the relay. Writes take turns.
        #[test]
        fn writes_come_out_in_order_however_the_relay_runs(
            steps in prop::collection::vec(prop::option::of(0..3usize), 0..200),
        ) {
            let mut sequencer = Sequencer::new([7; 3]);
            let mut pipes = [const { Vec::new() }; 3];
            let (mut written, mut seen, mut read) = (Vec::new(), Vec::new(), Vec::new());
            let (mut writer, mut relay_step, mut began) = (None, 0, 0);
            for (now, step) in (1..).zip(steps.into_iter().chain([None; 24])) {
                if let Some(source) = step {
                    written.push(now as u8);
                    match writer.take() {
                        Some(source) => Vec::extend(&mut pipes[source], stamped(&[now as u8], now)),
                        None => pipes[*writer.insert(source)].push(now as u8),
                    }
                    continue;
                }
                let index = relay_step / 2 % 3;
                match relay_step {
                    6 => seen.extend(text(sequencer.release(began))),
                    7 => began = now,
                    0 | 2 | 4 => read = mem::take(&mut pipes[index]),
                    _ if !read.is_empty() => sequencer.push(index, &read, now),
                    _ => {}
                }
                relay_step = (relay_step + 1) % 8;
            }
            prop_assert_eq!(seen, written);
        }
    }
}
