use std::fs;

use super::{Recorder, batches, write_trace};
use crate::os::clock::monotonic_nanos;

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
