//! The records that ranks write and the launcher reads.

use serde::{Deserialize, Serialize};

/// What a rank recorded since its last batch. Times are nanoseconds on the monotonic clock.
#[derive(Debug, Default, Deserialize, Serialize)]
pub struct Batch {
    pub(super) rank: usize,
    /// Counts Init..Finalize cycles, in each of which ordinals start again.
    pub(super) cycle: u64,
    pub(super) elapsed: u64,
    /// The time during which at least one thread was in a call.
    pub(super) waiting: u64,
    pub(super) calls: u64,
    pub(super) messages: u64,
    /// By destination.
    pub(super) bytes: Vec<u64>,
    pub(super) events: Vec<Event>,
}

#[derive(Debug, Deserialize, Serialize)]
pub(super) struct Event {
    pub(super) thread: i32,
    pub(super) at: u64,
    pub(super) kind: EventKind,
}

#[derive(Debug, Deserialize, Serialize)]
pub(super) enum EventKind {
    Call { name: String, nanos: u64 },
    Sent { to: usize, ordinal: u64, bytes: u64 },
    Received { from: usize, ordinal: u64 },
}

/// The batches in a recording. One that a killed rank left incomplete is skipped.
pub fn batches(recording: &[u8]) -> impl Iterator<Item = Batch> {
    let frames = recording.split(|byte| *byte == 0);
    frames.filter_map(|frame| postcard::from_bytes_cobs(&mut frame.to_vec()).ok())
}
