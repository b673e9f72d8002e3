//! The records that ranks write. Times are nanoseconds on rank 0's monotonic clock.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A text, by its place among those of its process. 0 is the empty one.
pub type Name = u32;

/// What a rank recorded since its last batch.
#[derive(Debug, Default, Deserialize, Serialize)]
pub(super) struct Batch {
    pub rank: usize,
    /// Counts Init..Finalize cycles, in each of which ordinals start again.
    pub cycle: u64,
    pub began: u64,
    pub elapsed: u64,
    /// The texts that follow those of the rank's earlier batches.
    pub names: Vec<String>,
    pub sites: BTreeMap<Site, Total>,
    pub phases: BTreeMap<Name, Total>,
    /// The sampled time that threads were in MPI, summed over the threads.
    pub sampled_inside: u64,
    /// The sampled time that some thread was in MPI and no other worked.
    pub sampled_waiting: u64,
    pub messages: u64,
    /// By destination.
    pub bytes: Vec<u64>,
    /// The spans that hold a multiple of `tick`. Only the last batch of a cycle has any.
    pub spans: Vec<Span>,
    pub tick: u64,
    pub events: Vec<Event>,
}

/// Where the program makes a call, and in which of its phases.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub(super) struct Site {
    pub call: Name,
    pub line: Name,
    pub phase: Name,
}

/// The calls at a site, or the passes through a phase.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub(super) struct Total {
    pub count: u64,
    pub waiting: u64,
    pub computing: u64,
}

impl Total {
    pub fn add(&mut self, other: Total) {
        self.count += other.count;
        self.waiting += other.waiting;
        self.computing += other.computing;
    }
}

/// Whom a thread waits for.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
pub enum Awaited {
    /// It copies or encodes.
    #[default]
    Nobody,
    /// Any of several ranks, until a message tells which.
    Somebody,
    Rank(usize),
    /// It is in Finalize.
    Everybody,
}

/// A stretch of a rank's time, which includes `from` and excludes `to`.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(super) struct Span {
    pub from: u64,
    pub to: u64,
    pub activity: Activity,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub(super) enum Activity {
    Call(Site, Awaited),
    /// A thread works while another is in a call.
    Work,
}

/// What a call was about. Ranks are the job's.
#[derive(Debug, Default, Deserialize, Serialize)]
pub(super) struct Details {
    pub peers: Vec<usize>,
    pub tags: Vec<i32>,
    pub communicators: Vec<Name>,
    /// Sent and received.
    pub bytes: Option<u64>,
}

/// One end of a message.
#[derive(Debug, Deserialize, Serialize)]
pub(super) struct End {
    pub peer: usize,
    pub ordinal: u64,
    /// None in a collective.
    pub tag: Option<i32>,
    pub communicator: Name,
    pub bytes: u64,
}

#[derive(Debug, Deserialize, Serialize)]
pub(super) struct Event {
    /// Java's id; 0 for the progress thread.
    pub thread: u64,
    pub at: u64,
    pub nanos: u64,
    pub kind: EventKind,
}

#[derive(Debug, Deserialize, Serialize)]
pub(super) enum EventKind {
    Call(Site, Details),
    /// Failed polls in a row, by the site of the first.
    Polls(Site, Details, Total),
    Phase(Name),
    Sent(End),
    Received(End),
    ThreadName(String),
}
