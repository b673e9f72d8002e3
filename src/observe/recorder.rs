//! The side that runs in a rank.

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::fs::File;
use std::io::{self, Write};
use std::mem;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use super::batch::{Activity, Awaited, End, EventKind, Name};
use super::log::{Log, Transfer};
use super::track::Track;
use crate::os::clock::monotonic_nanos;
use crate::os::mutex::lock;

const MOST_UNAWAITED: usize = 4096;

struct Recording {
    /// The launcher's. Without it each rank keeps its batches.
    file: Option<Mutex<File>>,
    with_events: bool,
    recorders: Mutex<BTreeMap<usize, Arc<Recorder>>>,
}

static RECORDING: OnceLock<Recording> = OnceLock::new();

thread_local! {
    /// The Java thread whose call this thread runs, or ran last.
    static THREAD: Cell<u64> = const { Cell::new(0) };
}

pub struct Recorder {
    file: Option<&'static Mutex<File>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// What turns this host's clock into rank 0's; `None` outside Init..Finalize.
    clock_offset: Option<i64>,
    log: Log,
    /// By thread, unless blank.
    tracks: BTreeMap<u64, Track>,
    /// By ticket, the messages of receives that the endpoint has forgotten before their wait.
    unawaited: BTreeMap<u64, Transfer>,
    last_sample: u64,
    last_phase: u64,
    kept: VecDeque<Vec<u8>>,
}

impl State {
    fn on_track(&mut self, thread: u64, step: impl FnOnce(&mut Track, &mut Log)) {
        let track = (self.tracks.entry(thread)).or_insert_with(|| Track::new(thread));
        step(track, &mut self.log);
        if track.is_blank() {
            self.tracks.remove(&thread);
        }
    }

    fn log_end(&mut self, kind: fn(End) -> EventKind, message: &Transfer, ordinal: u64, now: u64) {
        if let (true, Some(peer)) = (self.log.with_events, message.peer) {
            let end = End {
                peer,
                ordinal,
                tag: message.tag.filter(|_| !message.is_collective),
                communicator: self.log.communicator(message),
                bytes: message.bytes.unwrap_or(0),
            };
            self.log.event(THREAD.get(), now, now, kind(end));
        }
    }
}

impl Recorder {
    /// Makes this process record totals, and with `with_events` a timeline too.
    pub fn switch_on(file: Option<&Path>, with_events: bool) -> io::Result<()> {
        let open = |path| File::options().append(true).open(path);
        let file = file.map(open).transpose()?.map(Mutex::new);
        RECORDING.get_or_init(|| Recording {
            file,
            with_events,
            recorders: Mutex::default(),
        });
        Ok(())
    }

    /// `None` when recording is off.
    pub fn of(rank: usize) -> Option<Arc<Recorder>> {
        let recording = RECORDING.get()?;
        let make = || {
            let mut state = State::default();
            (state.log.batch.rank, state.log.with_events) = (rank, recording.with_events);
            Arc::new(Recorder {
                file: recording.file.as_ref(),
                state: state.into(),
            })
        };
        let mut recorders = lock(&recording.recorders);
        Some(recorders.entry(rank).or_insert_with(make).clone())
    }

    /// Begins a cycle. Nothing is recorded outside one.
    pub fn start(&self, clock_offset: i64) {
        let mut state = lock(&self.state);
        let now = monotonic_nanos().wrapping_add_signed(clock_offset);
        (state.clock_offset, state.log.batch.began) = (Some(clock_offset), now);
        state.last_sample = now;
    }

    /// Ends the cycle, and writes its records.
    pub fn flush(&self) {
        self.record(|state, now| {
            for track in mem::take(&mut state.tracks).into_values() {
                track.finish(&mut state.log, now);
            }
            self.write_batch(state, now, true);
            state.unawaited.clear();
            state.clock_offset = None;
        });
    }

    /// The oldest batch that no launcher's file has taken, encoded.
    pub fn take_kept(&self) -> Option<Vec<u8>> {
        lock(&self.state).kept.pop_front()
    }

    /// Adds another rank's batch to this one's.
    pub fn keep(&self, encoded: Vec<u8>) {
        lock(&self.state).kept.push_back(encoded);
    }

    /// All batches that are kept here, for [`super::Records`].
    pub fn kept(&self) -> Vec<u8> {
        lock(&self.state).kept.make_contiguous().concat()
    }

    /// Says for which Java thread the calling thread runs. A virtual one changes its carrier.
    pub fn run_as(thread: u64) {
        THREAD.set(thread);
    }

    pub fn name_thread(&self, thread: u64, name: String) {
        self.record(|state, now| (state.log).event(thread, now, now, EventKind::ThreadName(name)));
    }

    /// `members` are ranks with their contexts.
    pub fn name_communicator(&self, name: &str, members: impl Iterator<Item = (usize, i32)>) {
        self.record(|state, _| state.log.name_communicator(name, members));
    }

    /// A call of the program began some nanoseconds ago. `is_prompt` if the thread's last call had
    /// only just returned.
    pub fn enter(&self, call: Name, line: Name, nanos_ago: u64, is_prompt: bool) {
        self.on_track(|track, log, now| {
            track.enter(log, call, line, now.saturating_sub(nanos_ago), is_prompt)
        });
    }

    pub fn leave(&self) {
        self.on_track(Track::leave);
    }

    /// Gives the number by which to end the phase.
    pub fn begin_phase(&self, name: &str) -> Option<u64> {
        self.record(|state, now| {
            state.last_phase += 1;
            let id = state.last_phase;
            state.on_track(THREAD.get(), |it, log| it.begin_phase(log, id, name, now));
            id
        })
    }

    pub fn end_phase(&self, thread: u64, id: u64) {
        self.record(|state, now| state.on_track(thread, |it, log| it.end_phase(log, id, now)));
    }

    pub fn sent(&self, message: &Transfer, ordinal: u64) {
        self.record(|state, now| {
            let (batch, to) = (&mut state.log.batch, message.peer.unwrap_or(0));
            batch.bytes.resize(batch.bytes.len().max(to + 1), 0);
            batch.bytes[to] += message.bytes.unwrap_or(0);
            batch.messages += 1;
            state.on_track(THREAD.get(), |track, log| track.describe(log, message));
            state.log_end(EventKind::Sent, message, ordinal, now);
        });
    }

    /// A receive has matched a message. It may be another thread's, or an earlier call's.
    pub fn matched(&self, message: &Transfer, ordinal: u64) {
        self.record(|state, now| state.log_end(EventKind::Received, message, ordinal, now));
    }

    /// The current call is about this transfer.
    pub fn describe(&self, transfer: &Transfer) {
        self.on_track(|track, log, _| track.describe(log, transfer));
    }

    /// The current call has got its message.
    pub fn delivered(&self, message: &Transfer) {
        self.on_track(|track, log, now| {
            track.describe(log, message);
            message.peer.inspect(|it| track.hear_from(log, *it, now));
        });
    }

    /// The current call has found a message, and left it.
    pub fn found(&self, message: &Transfer) {
        self.on_track(|track, log, now| {
            track.find(log, message);
            message.peer.inspect(|it| track.hear_from(log, *it, now));
        });
    }

    /// A non-blocking collective cannot go on without this rank.
    pub fn suspended(&self, rank: usize) {
        self.on_track(|track, log, now| track.go_on_to(log, rank, now));
    }

    /// A receive has ended, but the call that waits for it is yet to come, or never will.
    pub fn set_aside(&self, ticket: u64, message: Transfer) {
        self.record(|state, _| {
            if state.unawaited.len() == MOST_UNAWAITED {
                state.unawaited.pop_first();
            }
            state.unawaited.insert(ticket, message)
        });
    }

    /// [`Self::delivered`], for a message that was set aside.
    pub fn delivered_late(&self, ticket: u64) {
        if let Some(Some(message)) = self.record(|state, _| state.unawaited.remove(&ticket)) {
            self.delivered(&message);
        }
    }

    pub fn wait_for(&self, awaited: Awaited) {
        self.on_track(|track, log, now| track.wait_for(log, awaited, now));
    }

    pub fn fail_poll(&self) {
        self.on_track(|track, _, _| track.fail_poll());
    }

    /// Takes in which of the program's threads run, perhaps in a call, and which sleep. Returns
    /// false outside a cycle.
    pub fn sample(&self, running: &[u64], asleep: &[u64]) -> bool {
        let sample = |state: &mut State, now: u64| {
            let (log, since) = (&mut state.log, mem::replace(&mut state.last_sample, now));
            let waiting: Vec<u64> = (state.tracks.iter())
                .filter(|(thread, track)| track.is_waiting(log, asleep.contains(thread), now))
                .map(|(thread, _)| *thread)
                .collect();
            log.batch.sampled_inside += (now - since) * waiting.len() as u64;
            match running.iter().any(|it| waiting.binary_search(it).is_err()) {
                _ if waiting.is_empty() => {}
                true => log.spans.push(since, now, Activity::Work),
                false => log.batch.sampled_waiting += now - since,
            }
        };
        self.record(sample).is_some()
    }

    fn on_track(&self, step: impl FnOnce(&mut Track, &mut Log, u64)) {
        self.record(|state, now| state.on_track(THREAD.get(), |track, log| step(track, log, now)));
    }

    /// Runs a step at the current time, if a cycle is under way.
    fn record<T>(&self, step: impl FnOnce(&mut State, u64) -> T) -> Option<T> {
        let mut state = lock(&self.state);
        let now = monotonic_nanos().wrapping_add_signed(state.clock_offset?);
        let result = step(&mut state, now);
        if state.log.is_full() {
            self.write_batch(&mut state, now, false);
        }
        Some(result)
    }

    fn write_batch(&self, state: &mut State, now: u64, ends_cycle: bool) {
        let batch = state.log.take_batch(now, ends_cycle);
        let encoded = postcard::to_stdvec_cobs(&batch).map_err(io::Error::other);
        let written = encoded.and_then(|encoded| match self.file {
            // One append, so that the batches of processes do not mix. Under Wine that is not
            // atomic, so threads take turns.
            Some(file) => lock(file).write_all(&encoded),
            None => {
                state.kept.push_back(encoded);
                Ok(())
            }
        });
        if let Err(error) = written {
            eprintln!("sysvdev: rank {} lost records: {error}", batch.rank);
        }
    }
}
