//! Made-up jobs, in which the test sets every time.

use serde_json::{Value, json};

use super::batch::{Activity, Awaited};
use super::log::{Log, Transfer};
use super::spans::TICKS;
use super::track::Track;
use super::{Records, name, tables, write_trace};

const MILLISECOND: u64 = 1_000_000;
const SECOND: u64 = 1_000_000_000;

struct Rank {
    log: Log,
    track: Track,
}

impl Rank {
    fn new(rank: usize, with_events: bool) -> Rank {
        let (mut log, track) = (Log::default(), Track::new(1));
        (log.batch.rank, log.with_events) = (rank, with_events);
        Rank { log, track }
    }

    fn call(&mut self, call: &str, from: u64, to: u64, awaited: Awaited) {
        let Rank { log, track } = self;
        track.enter(log, name(call), name("Main.java"), from, false);
        track.wait_for(log, awaited, from);
        track.leave(log, to);
    }

    /// A poll of a microsecond, which fails unless there is a sender.
    fn poll(&mut self, at: u64, is_prompt: bool, sender: Option<usize>) {
        let Rank { log, track } = self;
        track.enter(log, name("Iprobe"), name("Main.java"), at, is_prompt);
        match sender {
            Some(sender) => {
                let message = Transfer {
                    peer: Some(sender),
                    tag: Some(7),
                    receiver: None,
                    context: 1,
                    is_collective: false,
                    bytes: Some(12),
                };
                track.describe(log, &message);
                track.hear_from(log, sender, at + 1000);
            }
            None => track.fail_poll(),
        }
        track.leave(log, at + 1000);
    }
}

fn encode(ranks: impl IntoIterator<Item = Rank>, end: u64) -> Vec<u8> {
    let encode = |Rank { mut log, track }| {
        track.finish(&mut log, end);
        postcard::to_stdvec_cobs(&log.take_batch(end, true)).unwrap()
    };
    ranks.into_iter().flat_map(encode).collect()
}

/// The lines of the tables, with single spaces.
fn rows(encoded: &[u8], ranks: usize) -> Vec<String> {
    let squeeze = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
    let text = tables(&Records::new(encoded, ranks));
    text.lines().map(squeeze).collect()
}

#[track_caller]
fn assert_row(rows: &[String], start: &str, end: &str) {
    let is_it = |row: &String| row.starts_with(start) && row.ends_with(end);
    assert!(rows.iter().any(is_it), "{start} ... {end} in {rows:#?}");
}

#[test]
fn a_wait_is_followed_to_the_rank_that_computes() {
    let mut ranks = [0, 1, 2].map(|rank| Rank::new(rank, false));
    ranks[0].call("Recv", 0, SECOND, Awaited::Rank(1));
    ranks[1].call("Recv", 0, SECOND, Awaited::Rank(2));
    ranks[0].call("Sendrecv", SECOND, 2 * SECOND, Awaited::Rank(1));
    ranks[1].call("Sendrecv", SECOND, 2 * SECOND, Awaited::Rank(0));
    let rows = rows(&encode(ranks, 2 * SECOND), 3);
    assert_row(&rows, "2.000 33% 2 Recv", "rank 2 (100%)");
    assert_row(&rows, "2.000 33% 2 Sendrecv", "Main.java");
    assert_row(&rows, "1 0.000 2.000 100% 2 0", " 0.000");
}

#[test]
fn a_rank_whose_other_thread_works_is_to_blame() {
    let mut ranks = [0, 1, 2].map(|rank| Rank::new(rank, false));
    ranks[0].call("Wait", 0, SECOND, Awaited::Rank(1));
    ranks[1].call("Recv", 0, SECOND, Awaited::Rank(2));
    ranks[1].log.spans.push(0, SECOND, Activity::Work);
    let rows = rows(&encode(ranks, SECOND), 3);
    assert_row(&rows, "1.000 33% 1 Wait", "rank 1 (100%)");
}

#[test]
fn a_long_job_leaves_a_small_record_that_still_names_the_late_ranks() {
    let mut ranks = [0, 1, 2].map(|rank| Rank::new(rank, false));
    let steps = 200_000;
    for at in (0..steps).map(|step| step * MILLISECOND) {
        ranks[0].call("Recv", at, at + 300_000, Awaited::Rank(1));
        ranks[0].call("Recv", at + 300_000, at + 400_000, Awaited::Rank(2));
    }
    let encoded = encode(ranks, steps * MILLISECOND);
    assert!(encoded.len() < 64 * TICKS as usize, "{}", encoded.len());
    let rows = rows(&encoded, 3);
    assert_row(&rows, "80.000 13% 400000", "rank 1 (75%), rank 2 (25%)");
}

#[test]
fn the_time_between_polls_is_waiting_unless_the_thread_works() {
    let mut ranks = [0, 1, 2].map(|rank| Rank::new(rank, true));
    for (rank, is_prompt) in [(1, true), (2, false)] {
        (0..1000).for_each(|it| ranks[rank].poll(it * MILLISECOND, is_prompt, None));
        ranks[rank].poll(SECOND - 1000, false, Some(0));
    }
    let mut encoded = encode(ranks, SECOND);
    encoded.extend(b"\x09torn");
    let rows = rows(&encoded, 4);
    assert_row(&rows, "1 0.001 0.999 100% 1001", "");
    assert_row(&rows, "2 0.999 0.001 0% 1001", "");
    assert_row(&rows, "3 - - -", "-");
    assert_row(&rows, "1.000 33% 2002 Iprobe", "rank 0 (100%)");

    let mut json = Vec::new();
    write_trace(&mut json, &Records::new(&encoded, 4)).unwrap();
    let trace: Value = serde_json::from_slice(&json).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let slices = Vec::from_iter(events.iter().filter(|it| it["ph"] == "X" && it["pid"] == 1));
    let [failed, found] = slices[..] else {
        panic!("{slices:?}");
    };
    assert_eq!(failed["args"]["polls"], 1000);
    let details = json!({"peer": 0, "tag": 7, "communicator": "context 1", "bytes": 12, "source": "Main.java"});
    assert_eq!(found["args"], details);
}

#[test]
fn ending_a_phase_ends_those_inside_it_once() {
    let mut rank = Rank::new(0, false);
    rank.track.begin_phase(&mut rank.log, 1, "outer", 0);
    rank.track.begin_phase(&mut rank.log, 2, "inner", SECOND);
    rank.call("Barrier", SECOND, 2 * SECOND, Awaited::Nobody);
    rank.track.end_phase(&mut rank.log, 1, 4 * SECOND);
    rank.track.end_phase(&mut rank.log, 2, 5 * SECOND);
    let rows = rows(&encode([rank], 6 * SECOND), 1);
    assert_row(&rows, "4.000 25% 1 outer 3.000 to 3.000", "rank 0");
    assert_row(&rows, "3.000 33% 1 outer/inner 2.000", "rank 0");
}
