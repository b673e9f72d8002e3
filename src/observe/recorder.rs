//! The side that runs in a rank.

use std::collections::{BTreeMap, VecDeque};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use super::batch::{Batch, Event, EventKind};
use crate::os::clock::monotonic_nanos;
use crate::os::mutex::lock;
use crate::os::thread;

const EVENTS_PER_BATCH: usize = 16_384;

/// A call that spans more calls of other threads than this counts the earliest ones twice.
const SPANS_KEPT: usize = 4096;

struct Recording {
    file: File,
    with_events: bool,
    recorders: Mutex<BTreeMap<usize, Arc<Recorder>>>,
}

static RECORDING: OnceLock<Recording> = OnceLock::new();

pub struct Recorder {
    recording: &'static Recording,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// When the batch began; `None` outside Init..Finalize.
    since: Option<u64>,
    batch: Batch,
    /// The latest times spent in calls: disjoint, and in order.
    spans: VecDeque<(u64, u64)>,
}

impl Recorder {
    /// Makes this process record into `path`: totals, and with `with_events` a timeline too.
    pub fn switch_on(path: &Path, with_events: bool) -> io::Result<()> {
        let file = File::options().append(true).open(path)?;
        RECORDING.get_or_init(|| Recording {
            file,
            with_events,
            recorders: Mutex::default(),
        });
        Ok(())
    }

    /// Starts the clock of a rank that is in Init. `None` when recording is off.
    pub fn of(rank: usize) -> Option<Arc<Recorder>> {
        let recording = RECORDING.get()?;
        let state = Mutex::default();
        let recorder = (lock(&recording.recorders).entry(rank))
            .or_insert_with(|| Arc::new(Recorder { recording, state }))
            .clone();
        let mut state = lock(&recorder.state);
        state.batch.rank = rank;
        state.since.get_or_insert_with(monotonic_nanos);
        drop(state);
        Some(recorder)
    }

    /// The recorder that [`Recorder::of`] has made for `rank`.
    pub fn existing(rank: usize) -> Option<Arc<Recorder>> {
        lock(&RECORDING.get()?.recorders).get(&rank).cloned()
    }

    pub fn sent(&self, destination: usize, ordinal: u64, bytes: u64) {
        let mut state = lock(&self.state);
        let batch = &mut state.batch;
        let width = batch.bytes.len().max(destination + 1);
        batch.bytes.resize(width, 0);
        batch.bytes[destination] += bytes;
        batch.messages += 1;
        let to = destination;
        self.log(&mut state, None, || EventKind::Sent { to, ordinal, bytes });
    }

    pub fn received(&self, source: usize, ordinal: u64) {
        self.log(&mut lock(&self.state), None, || EventKind::Received {
            from: source,
            ordinal,
        });
    }

    /// A call of the program has returned.
    pub fn called(&self, name: &str, began: u64, ended: u64) {
        let mut state = lock(&self.state);
        if state.since.is_some() {
            state.count_waiting(began, ended.max(began));
            self.log(&mut state, Some(began), || EventKind::Call {
                name: name.to_owned(),
                nanos: ended.saturating_sub(began),
            });
        }
    }

    /// Ends the cycle, and hands its records to the launcher.
    pub fn flush(&self) {
        let mut state = lock(&self.state);
        if state.since.is_some() {
            self.write_batch(&mut state);
            state.since = None;
            state.batch.cycle += 1;
        }
    }

    fn log(&self, state: &mut State, at: Option<u64>, kind: impl FnOnce() -> EventKind) {
        thread_local! {
            static THREAD: i32 = thread::kernel_id();
        }
        if self.recording.with_events {
            state.batch.events.push(Event {
                thread: THREAD.with(|id| *id),
                at: at.unwrap_or_else(monotonic_nanos),
                kind: kind(),
            });
            if state.batch.events.len() >= EVENTS_PER_BATCH {
                self.write_batch(state);
            }
        }
    }

    fn write_batch(&self, state: &mut State) {
        let now = monotonic_nanos();
        state.batch.elapsed = now - state.since.replace(now).unwrap_or(now);
        let next = Batch {
            rank: state.batch.rank,
            cycle: state.batch.cycle,
            ..Batch::default()
        };
        let batch = std::mem::replace(&mut state.batch, next);
        // One append, so that the ranks' batches do not mix.
        let frame = postcard::to_stdvec_cobs(&batch).map_err(io::Error::other);
        if let Err(error) = frame.and_then(|frame| (&self.recording.file).write_all(&frame)) {
            eprintln!("sysvdev: rank {} lost records: {error}", batch.rank);
        }
    }
}

impl State {
    /// Calls may nest, or overlap in several threads; each moment counts once.
    fn count_waiting(&mut self, mut began: u64, mut ended: u64) {
        let mut counted = 0;
        while let Some(&(from, to)) = self.spans.back().filter(|(_, to)| *to > began) {
            counted += to - from;
            (began, ended) = (began.min(from), ended.max(to));
            self.spans.pop_back();
        }
        if self.spans.len() == SPANS_KEPT {
            self.spans.pop_front();
        }
        self.spans.push_back((began, ended));
        self.batch.waiting += ended - began - counted;
        self.batch.calls += 1;
    }
}
