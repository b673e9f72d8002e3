//! What a rank's threads have recorded and not yet written.

use std::collections::HashMap;
use std::mem;

use super::batch::{Batch, Details, Event, EventKind, Name};
use super::names::{name, texts_after};
use super::spans::Spans;

const EVENTS_PER_BATCH: usize = 16_384;

/// A slice lists no more peers, tags or communicators than this.
const MOST_LISTED: usize = 8;

/// A message, or what is known of one that is expected.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub peer: Option<usize>,
    pub tag: Option<i32>,
    /// The rank that receives it, where that is not this one.
    pub receiver: Option<usize>,
    /// The receiver's.
    pub context: i32,
    pub is_collective: bool,
    pub bytes: Option<u64>,
}

#[derive(Default)]
pub(super) struct Log {
    pub batch: Batch,
    pub with_events: bool,
    /// By call and line, where polls have failed, and whether the thread was last seen asleep after.
    pub polls: HashMap<(Name, Name), bool>,
    /// By a member's rank and context.
    communicators: HashMap<(usize, i32), Name>,
    pub spans: Spans,
    names_written: usize,
}

impl Log {
    pub fn name_communicator(&mut self, text: &str, members: impl Iterator<Item = (usize, i32)>) {
        if self.with_events {
            let name = name(text);
            self.communicators.extend(members.map(|it| (it, name)));
        }
    }

    pub fn communicator(&mut self, transfer: &Transfer) -> Name {
        // The library's own messages for a communicator travel on the complement of its context.
        let context = transfer.context.max(!transfer.context);
        let member = (transfer.receiver.unwrap_or(self.batch.rank), context);
        *(self.communicators.entry(member)).or_insert_with(|| name(&format!("context {context}")))
    }

    /// Adds a transfer to a call's details. A collective's peers and tags are not the program's.
    pub fn describe(&mut self, details: &mut Details, transfer: &Transfer) {
        if let Some(bytes) = transfer.bytes {
            *details.bytes.get_or_insert(0) += bytes;
        }
        if !self.with_events {
            return;
        }
        if !transfer.is_collective && transfer.context >= 0 {
            list(&mut details.peers, transfer.peer);
            list(&mut details.tags, transfer.tag);
        }
        list(&mut details.communicators, [self.communicator(transfer)]);
    }

    pub fn event(&mut self, thread: u64, at: u64, ended: u64, kind: EventKind) {
        if self.with_events {
            self.batch.events.push(Event {
                thread,
                at,
                nanos: ended.saturating_sub(at),
                kind,
            });
        }
    }

    pub fn is_full(&self) -> bool {
        self.batch.events.len() >= EVENTS_PER_BATCH
    }

    /// Gives the batch, and begins the next.
    pub fn take_batch(&mut self, now: u64, ends_cycle: bool) -> Batch {
        let next = Batch {
            rank: self.batch.rank,
            cycle: self.batch.cycle + u64::from(ends_cycle),
            began: now,
            ..Batch::default()
        };
        let mut batch = mem::replace(&mut self.batch, next);
        batch.elapsed = now - batch.began;
        batch.names = texts_after(self.names_written);
        self.names_written += batch.names.len();
        if ends_cycle {
            (batch.spans, batch.tick) = self.spans.take();
            self.communicators.clear();
        }
        batch
    }
}

impl Details {
    pub fn merge(&mut self, other: Details) {
        list(&mut self.peers, other.peers);
        list(&mut self.tags, other.tags);
        list(&mut self.communicators, other.communicators);
    }
}

fn list<T: PartialEq>(listed: &mut Vec<T>, values: impl IntoIterator<Item = T>) {
    for value in values {
        if listed.len() < MOST_LISTED && !listed.contains(&value) {
            listed.push(value);
        }
    }
}
