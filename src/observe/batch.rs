//! `--stats` and `--trace`. Each rank appends batches of records to a file that the launcher
//! holds, and the launcher turns them into a table or a timeline when the job is over.

mod recorder;
mod stats;
mod trace;

use serde::{Deserialize, Serialize};

pub use recorder::Recorder;
pub use stats::table;
pub use trace::write_trace;

/// What a rank recorded since its last batch. Times are nanoseconds on the monotonic clock.
#[derive(Debug, Default, Deserialize, Serialize)]
pub struct Batch {
    rank: usize,
    /// Counts Init..Finalize cycles, in each of which ordinals start again.
    cycle: u64,
    elapsed: u64,
    /// The time during which at least one thread was in a call.
    waiting: u64,
    calls: u64,
    messages: u64,
    /// By destination.
    bytes: Vec<u64>,
    events: Vec<Event>,
}

#[derive(Debug, Deserialize, Serialize)]
struct Event {
    thread: i32,
    at: u64,
    what: What,
}

#[derive(Debug, Deserialize, Serialize)]
enum What {
    Call { name: String, nanos: u64 },
    Sent { to: usize, ordinal: u64, bytes: u64 },
    Received { from: usize, ordinal: u64 },
}

/// The batches in a recording. One that a killed rank left incomplete is skipped.
pub fn batches(recording: &[u8]) -> impl Iterator<Item = Batch> {
    let frames = recording.split(|byte| *byte == 0);
    frames.filter_map(|frame| postcard::from_bytes_cobs(&mut frame.to_vec()).ok())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::job::monotonic_nanos;

    #[test]
    fn records_become_a_table_and_a_timeline() {
        let file = tempfile::NamedTempFile::new().unwrap();
        // High ranks, since engine tests in this process start recording too.
        let (from, to) = (1000, 1001);
        Recorder::switch_on(file.path(), true).unwrap();
        let [sender, receiver] = [from, to].map(|rank| Recorder::of(rank).unwrap());
        let began = monotonic_nanos();
        sender.sent(to, 0, 12_345);
        sender.called("Send", began, began + 2_000_000);
        sender.called("Sendrecv", began, began + 3_000_000);
        receiver.received(from, 0);
        sender.flush();
        receiver.flush();

        let mut recording = fs::read(file.path()).unwrap();
        recording.extend(b"\x09torn");
        let ours: Vec<_> = batches(&recording).filter(|it| it.rank >= from).collect();
        assert_eq!(ours[0].waiting, 3_000_000, "nested calls count once");
        assert_eq!((ours[0].calls, ours[0].bytes[to]), (2, 12_345));

        let mut json = Vec::new();
        write_trace(&mut json, ours.into_iter(), 0, began).unwrap();
        let trace: serde_json::Value = serde_json::from_slice(&json).unwrap();
        let events = trace["traceEvents"].as_array().unwrap();
        let find = |key, value| events.iter().find(|it| it[key] == value).unwrap();
        assert_eq!(find("name", "Send")["dur"], 2000.0);
        assert_eq!(find("ph", "s")["id"], find("ph", "f")["id"]);
        assert_eq!(find("ph", "f")["pid"], to);
    }
}
