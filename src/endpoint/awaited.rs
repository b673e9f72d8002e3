//! The messages for which suspended tasks wait.

use std::collections::VecDeque;

use super::matching::Posted;
use super::message::{Envelope, Pattern};

#[derive(Clone, Copy, Default)]
struct Sender {
    /// How many tasks wait for it.
    waits: u32,
    /// Its next message stays in the ring, for a task that is due to read it there.
    is_held: bool,
}

pub(super) struct Awaited {
    patterns: Posted,
    senders: Vec<Sender>,
    /// The tasks to resume, each with the sender whose message is held for it.
    due: VecDeque<(u32, Option<usize>)>,
}

impl Awaited {
    pub fn new(size: usize) -> Awaited {
        Awaited {
            patterns: Posted::default(),
            senders: vec![Sender::default(); size],
            due: VecDeque::new(),
        }
    }

    /// The pattern has no wildcard.
    pub fn add(&mut self, task: u32, pattern: Pattern) {
        self.patterns.push(pattern, task);
        self.begin_wait(pattern.source.expect("a collective names its sender"));
    }

    /// Until [`Self::end_wait`], whatever that rank sends is taken in, to reach what lies behind.
    pub fn begin_wait(&mut self, rank: usize) {
        self.senders[rank].waits += 1;
    }

    pub fn end_wait(&mut self, rank: usize) {
        self.senders[rank].waits -= 1;
    }

    #[inline(always)]
    pub fn waits_for(&self, rank: usize) -> bool {
        self.senders[rank].waits > 0
    }

    #[inline(always)]
    pub fn is_held(&self, rank: usize) -> bool {
        self.senders[rank].is_held
    }

    /// Makes the task due that waits for a message, and returns whether there is one.
    #[inline(always)]
    pub fn notice(&mut self, envelope: &Envelope, is_in_ring: bool) -> bool {
        let source = envelope.source;
        let is_wanted = envelope.context.collective && self.waits_for(source);
        let Some(task) = is_wanted.then(|| self.patterns.take(envelope)).flatten() else {
            return false;
        };
        self.end_wait(source);
        self.senders[source].is_held |= is_in_ring;
        self.due.push_back((task, is_in_ring.then_some(source)));
        true
    }

    /// Makes the task due that waits with this pattern, although nothing has come.
    pub fn give_up(&mut self, pattern: &Pattern) {
        let envelope = Envelope {
            source: pattern.source.unwrap_or(0),
            tag: pattern.tag.unwrap_or(0),
            context: pattern.context,
            ..Envelope::default()
        };
        self.notice(&envelope, false);
    }

    pub fn make_due(&mut self, task: u32) {
        self.due.push_back((task, None));
    }

    #[inline(always)]
    pub fn due(&self) -> usize {
        self.due.len()
    }

    pub fn next_due(&mut self) -> Option<u32> {
        let (task, held) = self.due.pop_front()?;
        if let Some(source) = held {
            self.senders[source].is_held = false;
        }
        Some(task)
    }
}
