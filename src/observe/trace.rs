//! The timeline of `--trace`, in the Trace Event format. A rank is a "process" there.

use std::collections::HashMap;
use std::io::{self, Write};

use serde_json::{Value, json};

use super::batch::{Batch, Event, EventKind};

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

/// `origin` is the moment that becomes time 0.
pub fn write_trace(
    out: &mut impl Write,
    batches: impl Iterator<Item = Batch>,
    ranks: usize,
    origin: u64,
) -> io::Result<()> {
    let names = (0..ranks).map(|rank| {
        let args = json!({"name": format!("rank {rank}")});
        json!({"ph": "M", "name": "process_name", "pid": rank, "args": args})
    });
    let mut flows = Flows::default();
    let events = batches.flat_map(|batch| {
        let (rank, cycle) = (batch.rank, batch.cycle);
        (batch.events.into_iter()).map(move |event| (rank, cycle, event))
    });
    let events = events.flat_map(|(rank, cycle, it)| entries(rank, cycle, it, origin, &mut flows));
    out.write_all(br#"{"displayTimeUnit":"ns","traceEvents":["#)?;
    for (index, entry) in names.chain(events).enumerate() {
        writeln!(out, "{}{entry}", if index == 0 { "" } else { "," })?;
    }
    writeln!(out, "]}}")?;
    out.flush()
}

fn entries(rank: usize, cycle: u64, event: Event, origin: u64, flows: &mut Flows) -> Vec<Value> {
    let mut arrow = |phase: &str, from: usize, to: usize, ordinal: u64| {
        let id = flows.id((cycle, from, to, ordinal));
        json!({"ph": phase, "name": "message", "cat": "message", "id": id, "bp": "e"})
    };
    let mut entries = match event.kind {
        EventKind::Call { name, nanos } => vec![slice(&name, nanos as f64 / 1e3, json!({}))],
        EventKind::Sent { to, ordinal, bytes } => vec![
            slice("sent", MESSAGE_MICROS, json!({"to": to, "bytes": bytes})),
            arrow("s", rank, to, ordinal),
        ],
        EventKind::Received { from, ordinal } => vec![
            slice("received", MESSAGE_MICROS, json!({"from": from})),
            arrow("f", from, rank, ordinal),
        ],
    };
    for entry in &mut entries {
        entry["pid"] = rank.into();
        entry["tid"] = event.thread.into();
        entry["ts"] = (event.at.saturating_sub(origin) as f64 / 1e3).into();
    }
    entries
}

fn slice(name: &str, micros: f64, args: Value) -> Value {
    json!({"ph": "X", "name": name, "dur": micros, "args": args})
}
