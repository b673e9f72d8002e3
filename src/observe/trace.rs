//! The timeline of `--trace`, in the Trace Event format. A rank is a "process" there.

use std::collections::HashMap;
use std::io::{self, BufWriter, Write};

use serde_json::{Value, json};

use super::batch::{Details, End, Event, EventKind, Site};
use super::records::{RankRecord, Records};

/// An arrow must start and end inside a slice, so each end of a message gets a brief one.
const MESSAGE_MICROS: f64 = 0.001;

/// A message's cycle, sender, receiver and ordinal.
type Message = (u64, usize, usize, u64);

/// Numbers the arrows. Perfetto drops one whose id is not a number.
#[derive(Default)]
struct Flows {
    half_written: HashMap<Message, u64>,
    last_id: u64,
}

impl Flows {
    /// The same for both ends of a message, whichever comes first.
    fn id(&mut self, message: Message) -> u64 {
        self.half_written.remove(&message).unwrap_or_else(|| {
            self.last_id += 1;
            self.half_written.insert(message, self.last_id);
            self.last_id
        })
    }
}

pub fn write_trace(out: impl Write, records: &Records) -> io::Result<()> {
    let (mut out, ranks) = (BufWriter::new(out), records.ranks.len());
    out.write_all(br#"{"displayTimeUnit":"ns","traceEvents":["#)?;
    let mut separator = "";
    let mut write =
        |entry: Value| writeln!(out, "{}{entry}", std::mem::replace(&mut separator, ","));
    for rank in 0..ranks {
        let mut entry = metadata("process_name", &format!("rank {rank}"));
        entry["pid"] = rank.into();
        write(entry)?;
    }
    let (mut flows, mut tids) = (Flows::default(), HashMap::new());
    for batch in records.batches() {
        let Some(record) = &records.ranks[batch.rank] else {
            continue;
        };
        for event in batch.events {
            // Perfetto wants a thread's number to be no other thread's, and no process's.
            let new = ranks + tids.len();
            let tid = *tids.entry((batch.rank, event.thread)).or_insert(new);
            let is_unnamed = tid == new && event.thread == 0;
            let name = is_unnamed.then(|| metadata("thread_name", "sysvdev-progress"));
            let micros = event.at.saturating_sub(records.began) as f64 / 1e3;
            let entries = entries(event, record, (batch.cycle, batch.rank), &mut flows);
            for mut entry in name.into_iter().chain(entries) {
                entry["pid"] = batch.rank.into();
                entry["tid"] = tid.into();
                entry["ts"] = micros.into();
                write(entry)?;
            }
        }
    }
    writeln!(out, "]}}")?;
    out.flush()
}

fn entries(
    event: Event,
    record: &RankRecord,
    (cycle, rank): (u64, usize),
    flows: &mut Flows,
) -> Vec<Value> {
    let mut arrow = |phase: &str, from: usize, to: usize, ordinal: u64| {
        let id = flows.id((cycle, from, to, ordinal));
        json!({"ph": phase, "name": "message", "cat": "message", "id": id, "bp": "e"})
    };
    let micros = event.nanos as f64 / 1e3;
    match event.kind {
        EventKind::Call(site, details) => {
            let args = call_args(record, site, details);
            vec![slice(record.text(site.call), "call", micros, args)]
        }
        EventKind::Polls(site, details, total) => {
            let mut args = call_args(record, site, details);
            args["polls"] = total.count.into();
            args["waiting_us"] = (total.waiting / 1000).into();
            let name = format!("failed {}", record.text(site.call));
            vec![slice(&name, "polls", micros, args)]
        }
        EventKind::Phase(name) => vec![slice(record.text(name), "phase", micros, json!({}))],
        EventKind::Sent(end) => vec![
            end_slice("sent", record, &end),
            arrow("s", rank, end.peer, end.ordinal),
        ],
        EventKind::Received(end) => vec![
            end_slice("received", record, &end),
            arrow("f", end.peer, rank, end.ordinal),
        ],
        EventKind::ThreadName(name) => vec![metadata("thread_name", &name)],
    }
}

fn call_args(record: &RankRecord, site: Site, details: Details) -> Value {
    let communicators = details.communicators.iter().map(|it| record.text(*it));
    let line = Some(record.text(site.line)).filter(|it| !it.is_empty());
    object([
        ("peer", one_or_all(details.peers)),
        ("tag", one_or_all(details.tags)),
        ("communicator", one_or_all(communicators.collect())),
        ("bytes", details.bytes.into()),
        ("source", line.into()),
    ])
}

fn end_slice(name: &str, record: &RankRecord, end: &End) -> Value {
    let args = object([
        ("peer", end.peer.into()),
        ("tag", end.tag.into()),
        ("communicator", record.text(end.communicator).into()),
        ("bytes", end.bytes.into()),
    ]);
    slice(name, "message", MESSAGE_MICROS, args)
}

fn one_or_all<T: Into<Value>>(mut values: Vec<T>) -> Value {
    match values.len() {
        0 | 1 => values.pop().into(),
        _ => values.into(),
    }
}

/// Leaves out the nulls.
fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    fields.into_iter().filter(|it| !it.1.is_null()).collect()
}

fn slice(name: &str, category: &str, micros: f64, args: Value) -> Value {
    json!({"ph": "X", "name": name, "cat": category, "dur": micros, "args": args})
}

fn metadata(kind: &str, name: &str) -> Value {
    json!({"ph": "M", "name": kind, "args": {"name": name}})
}
