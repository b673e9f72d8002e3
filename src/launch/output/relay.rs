//! The thread that copies the ranks' pipes to one output stream.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::{AsFd, AsRawFd};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::merger::PROMPT_DELAY;
use super::sequencer::Sequencer;
use super::sink::Sink;
use crate::job::accept_stamps;
use crate::launch::event::Event;
use crate::os::clock::monotonic_nanos;
use crate::os::{pipe, poll};

/// After a round that read less than `BATCH_BYTES`, the relay pauses. A rank that prints line after
/// line then need not wake it for each, which would cost more than the writing.
const BATCH_PAUSE: Duration = Duration::from_micros(200);
const BATCH_BYTES: usize = 16 << 10;

/// Dropping it closes a pipe, which wakes the relay and makes it finish.
pub struct RelayHandle {
    summary: Sender<String>,
    _waker: PipeWriter,
}

impl RelayHandle {
    /// Gives the relay text to write after all of the ranks' output.
    pub fn append(&self, summary: String) {
        let _ = self.summary.send(summary);
    }
}

pub struct Relay {
    sink: Sink,
    /// `None` once at its end.
    pipes: Vec<Option<PipeReader>>,
    sequencer: Sequencer,
}

impl Relay {
    /// Also returns a pipe for each tag.
    pub fn start(
        sink: File,
        tags: &[String],
        events: Sender<Event>,
    ) -> io::Result<(RelayHandle, Vec<PipeWriter>)> {
        let pipes = tags.iter().map(|_| io::pipe().map(|(r, w)| (Some(r), w)));
        let (pipes, writers) = pipes.collect::<io::Result<(Vec<_>, Vec<_>)>>()?;
        let inode = |end: &PipeWriter| pipe::inode(end.as_raw_fd()).unwrap_or_default();
        writers.iter().map(inode).for_each(accept_stamps);
        let relay = Relay {
            sink: Sink::new(sink, tags, events),
            pipes,
            sequencer: Sequencer::new(writers.iter().map(inode)),
        };
        let (woken, _waker) = io::pipe()?;
        let (summary, received) = mpsc::channel();
        thread::Builder::new().spawn(move || relay.run(&woken, &received))?;
        Ok((RelayHandle { summary, _waker }, writers))
    }

    // It does not wait for the pipes to close: a rank's own children may hold them open.
    fn run(mut self, woken: &PipeReader, summary: &Receiver<String>) {
        let mut buffer = Vec::new();
        let (mut limit, mut is_last_round) = (None, false);
        loop {
            let began = monotonic_nanos();
            let fds = self.pipes.iter().map(|it| it.as_ref().map(AsFd::as_fd));
            let ready = poll::readable(fds.chain([Some(woken.as_fd())]), limit);
            let readable = (0..self.pipes.len()).filter(|index| ready[*index]);
            let count: usize = readable.map(|index| self.read(index, &mut buffer)).sum();
            if is_last_round {
                break;
            }
            // The kernel may have looked at a pipe before its last write, so look once more.
            is_last_round = ready[self.pipes.len()];
            self.merge(began);
            let is_ticking = self.sink.merger.tick(Instant::now());
            limit = match self.sequencer.has_more() {
                true => Some(Duration::ZERO),
                false => is_ticking.then_some(PROMPT_DELAY / 2),
            };
            self.sink.write();
            if (1..BATCH_BYTES).contains(&count) {
                thread::sleep(BATCH_PAUSE);
            }
        }
        (0..self.pipes.len()).for_each(|index| self.sequencer.close(index));
        self.merge(u64::MAX);
        self.sink.finish(&summary.try_recv().unwrap_or_default());
    }

    /// Takes what a ready pipe holds now, however large it is, and nothing that comes later.
    /// Returns how much that is.
    fn read(&mut self, index: usize, buffer: &mut Vec<u8>) -> usize {
        let Some(pipe) = &mut self.pipes[index] else {
            return 0;
        };
        buffer.resize(pipe::unread_bytes(pipe), 0);
        if !buffer.is_empty() && pipe.read_exact(buffer).is_ok() {
            self.sequencer.push(index, buffer, monotonic_nanos());
        } else {
            self.pipes[index] = None;
            self.sequencer.close(index);
            self.sink.merger.close(index);
        }
        buffer.len()
    }

    fn merge(&mut self, written_by: u64) {
        let now = Instant::now();
        for piece in self.sequencer.release(written_by) {
            self.sink.merger.push(piece.source, &piece.text, now);
        }
    }
}
