//! Merging the ranks' output into one stream of whole lines.
//!
//! An unfinished line is kept back. If it stays unfinished it is probably a prompt, so it is shown.
//! Other ranks' lines queue until this *open line* ends, or until a timeout breaks it.

use std::mem;
use std::time::{Duration, Instant};

/// How long a line may stay unfinished before it is shown.
pub const PROMPT_DELAY: Duration = Duration::from_millis(100);

/// The most that is kept of one unfinished line, and of all that queue behind the open line.
const MAX_HELD_BYTES: usize = 16 << 20;

struct Source {
    tag: String,
    unfinished: Vec<u8>,
    unfinished_since: Instant,
    is_closed: bool,
}

pub struct Merger {
    sources: Vec<Source>,
    /// The source whose line is partly out.
    open_line: Option<usize>,
    queued: Vec<u8>,
    queued_since: Instant,
    queue_timeout: Duration,
    ready: Vec<u8>,
}

impl Merger {
    /// Each source's lines start with its tag. Lines queue for `queue_timeout` at most.
    pub fn new(tags: Vec<String>, queue_timeout: Duration) -> Merger {
        let now = Instant::now();
        let source = |tag| Source {
            tag,
            unfinished: Vec::new(),
            unfinished_since: now,
            is_closed: false,
        };
        Merger {
            sources: tags.into_iter().map(source).collect(),
            open_line: None,
            queued: Vec::new(),
            queued_since: now,
            queue_timeout,
            ready: Vec::new(),
        }
    }

    pub fn push(&mut self, index: usize, bytes: &[u8], now: Instant) {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            let ends_line = piece.ends_with(b"\n");
            if self.open_line == Some(index) {
                self.ready.extend(piece);
                if ends_line {
                    self.end_open_line();
                }
                continue;
            }
            let source = &mut self.sources[index];
            if source.unfinished.is_empty() {
                source.unfinished.extend(source.tag.as_bytes());
                source.unfinished_since = now;
            }
            source.unfinished.extend(piece);
            if ends_line && self.open_line.is_none() {
                self.ready.append(&mut source.unfinished);
            } else if ends_line {
                if self.queued.is_empty() {
                    self.queued_since = now;
                }
                self.queued.append(&mut source.unfinished);
            } else if source.unfinished.len() > MAX_HELD_BYTES {
                self.show_unfinished(index);
            }
        }
        if self.queued.len() > MAX_HELD_BYTES {
            self.break_line();
        }
    }

    /// Nothing more will come from this source, so nobody need wait for the end of its line.
    pub fn close(&mut self, index: usize) {
        self.sources[index].is_closed = true;
    }

    /// Does what has become due. Returns whether more may, without further input.
    pub fn tick(&mut self, now: Instant) -> bool {
        let is_abandoned = self.open_line.is_some_and(|it| self.sources[it].is_closed);
        let has_unfinished = || self.sources.iter().any(|it| !it.unfinished.is_empty());
        let is_overdue = is_abandoned || now - self.queued_since >= self.queue_timeout;
        if !self.queued.is_empty() && is_overdue || is_abandoned && has_unfinished() {
            self.break_line();
        }
        let is_prompt =
            |it: &Source| !it.unfinished.is_empty() && now - it.unfinished_since >= PROMPT_DELAY;
        if self.open_line.is_none()
            && let Some(index) = self.sources.iter().position(is_prompt)
        {
            self.show_unfinished(index);
        }
        !self.queued.is_empty() || self.sources.iter().any(|it| !it.unfinished.is_empty())
    }

    /// Lets out everything. Only the very last line may lack its newline.
    pub fn finish(&mut self, summary: &str) {
        if !self.queued.is_empty() {
            self.break_line();
        }
        for index in 0..self.sources.len() {
            if !self.sources[index].unfinished.is_empty() {
                self.show_unfinished(index);
            }
        }
        if !summary.is_empty() {
            self.break_line();
            self.ready.extend(summary.as_bytes());
        }
    }

    /// The bytes to write now.
    pub fn take(&mut self) -> Vec<u8> {
        mem::take(&mut self.ready)
    }

    fn show_unfinished(&mut self, index: usize) {
        self.break_line();
        self.ready.append(&mut self.sources[index].unfinished);
        self.open_line = Some(index);
    }

    fn break_line(&mut self) {
        if self.open_line.is_some() {
            self.ready.push(b'\n');
            self.end_open_line();
        }
    }

    fn end_open_line(&mut self) {
        self.open_line = None;
        self.ready.append(&mut self.queued);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn merger(queue_timeout: Duration) -> Merger {
        Merger::new(vec!["0:".into(), "1:".into(), "2:".into()], queue_timeout)
    }

    #[test]
    fn a_prompt_shows_and_holds_other_lines_back_for_a_while() {
        let (start, queue_timeout) = (Instant::now(), Duration::from_secs(1));
        let mut merger = merger(queue_timeout);
        merger.push(0, b"n? ", start);
        assert!(merger.tick(start) && merger.take().is_empty());
        assert!(!merger.tick(start + PROMPT_DELAY));
        merger.push(1, b"\nhello\nbye", start + PROMPT_DELAY);
        assert_eq!(merger.take(), b"0:n? ");
        merger.tick(start + PROMPT_DELAY + queue_timeout);
        assert_eq!(merger.take(), b"\n1:\n1:hello\n1:bye");
        merger.finish("done\n");
        assert_eq!(merger.take(), b"\ndone\n");
    }

    #[test]
    fn the_unfinished_line_of_an_ended_rank_holds_nothing_back() {
        let (mut merger, start) = (merger(Duration::MAX), Instant::now());
        merger.push(1, b"done", start);
        merger.close(1);
        merger.tick(start + PROMPT_DELAY);
        merger.push(0, b"step\n", start + PROMPT_DELAY);
        merger.tick(start + PROMPT_DELAY);
        assert_eq!(merger.take(), b"1:done\n0:step\n");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(2),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn lines_stay_whole_and_in_order(
            writes in prop::collection::vec((0..3usize, "[ab\n]{0,6}", 0..150u64), 0..40),
        ) {
            let (mut merger, mut now) = (merger(Duration::MAX), Instant::now());
            let mut written = [const { String::new() }; 3];
            let newlines = (0..3).map(|source| (source, "\n".to_owned(), 0));
            for (source, text, pause) in writes.into_iter().chain(newlines) {
                merger.push(source, text.as_bytes(), now);
                written[source] += &text;
                now += Duration::from_millis(pause);
                merger.tick(now);
            }
            let mut seen = [const { String::new() }; 3];
            for line in String::from_utf8(merger.take()).unwrap().split_inclusive('\n') {
                seen[line[..1].parse::<usize>().unwrap()] += &line[2..];
            }
            prop_assert_eq!(seen, written);
        }
    }
}
