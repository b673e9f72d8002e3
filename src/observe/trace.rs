//! The timeline of `--trace`, in the Trace Event format. A rank is a "process" there.

use std::collections::HashMap;
use std::io::{self, BufWriter, Write};
use std::iter::once;

use serde_json::{Value, json};

use super::batch::{Details, End, Event, EventKind, Site};
use super::records::{RankRecord, Records};

/// An arrow must start and end inside a slice, so each end of a message gets a brief one.
const MESSAGE_MICROS: f64 = 0.001;

const LEAST_ARROW_NANOS: u64 = 10;

/// A message's cycle, sender, receiver and ordinal.
type Message = (u64, usize, usize, u64);

#[derive(Clone, Copy)]
struct Arrow {
    /// Perfetto drops an arrow whose id is not a number.
    id: usize,
    received_at: u64,
}

/// One for each message that was received.
fn arrows(records: &Records) -> HashMap<Message, Arrow> {
    let mut arrows = HashMap::new();
    for batch in records.batches() {
        for event in batch.events {
            if let EventKind::Received(end) = event.kind {
                let (id, received_at) = (arrows.len() + 1, event.at);
                let message = (batch.cycle, end.peer, batch.rank, end.ordinal);
                arrows.insert(message, Arrow { id, received_at });
            }
        }
    }
    arrows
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
    let (arrows, mut tids) = (arrows(records), HashMap::new());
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
            let arrow = |from, to, end: &End| arrows.get(&(batch.cycle, from, to, end.ordinal));
            let (arrow, at) = match &event.kind {
                EventKind::Received(end) => (arrow(end.peer, batch.rank, end), event.at),
                // A send is recorded once it has left, but Perfetto drops an arrow into the past.
                EventKind::Sent(end) => match arrow(batch.rank, end.peer, end) {
                    Some(it) => (Some(it), event.at.min(it.received_at - LEAST_ARROW_NANOS)),
                    None => (None, event.at),
                },
                _ => (None, event.at),
            };
            let micros = at.saturating_sub(records.began) as f64 / 1e3;
            for mut entry in name.into_iter().chain(entries(event, record, arrow)) {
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

fn entries(event: Event, record: &RankRecord, arrow: Option<&Arrow>) -> Vec<Value> {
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
        EventKind::Sent(end) => end_entries("sent", "s", record, &end, arrow),
        EventKind::Received(end) => end_entries("received", "f", record, &end, arrow),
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

fn end_entries(
    name: &str,
    phase: &str,
    record: &RankRecord,
    end: &End,
    arrow: Option<&Arrow>,
) -> Vec<Value> {
    let args = object([
        ("peer", end.peer.into()),
        ("tag", end.tag.into()),
        ("communicator", record.text(end.communicator).into()),
        ("bytes", end.bytes.into()),
    ]);
    let tip = |it: &Arrow| json!({"ph": phase, "name": "message", "cat": "message", "id": it.id, "bp": "e"});
    let brief = slice(name, "message", MESSAGE_MICROS, args);
    once(brief).chain(arrow.map(tip)).collect()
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
