//! The pipes from the ranks, and the threads that relay them to stdout and stderr.

mod sequencer;

use std::fs::File;
use std::io::{self, IsTerminal, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::os::unix::fs::MetadataExt;
use std::process::Command;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use self::sequencer::Sequencer;
use super::merger::{Merger, PROMPT_DELAY};
use super::supervisor::{Event, inherit};
use crate::job::{PIPES_VARIABLE, accept_stamps, monotonic_nanos, pipe_inode};

/// How long lines queue behind an unfinished one. A file values whole lines over prompt ones.
const TERMINAL_PATIENCE: Duration = Duration::from_secs(1);
const FILE_PATIENCE: Duration = Duration::from_secs(10);

/// After a round that read less than `BATCH_BYTES`, the relay pauses. A rank that prints line after
/// line then need not wake it for each, which would cost more than the writing.
const BATCH_PAUSE: Duration = Duration::from_micros(200);
const BATCH_BYTES: usize = 16 << 10;

/// The ends that one rank writes to.
pub struct Pipes {
    pub stdout: PipeWriter,
    pub stderr: PipeWriter,
}

impl Pipes {
    pub fn connect(self, command: &mut Command) {
        ask_for_stamps(command, &[self.stdout.as_raw_fd(), self.stderr.as_raw_fd()]);
        command.stdout(self.stdout).stderr(self.stderr);
    }
}

/// Adds to the pipes that the command's process stamps its writes to.
fn ask_for_stamps(command: &mut Command, ends: &[RawFd]) {
    let earlier = command.get_envs().find(|(name, _)| *name == PIPES_VARIABLE);
    let earlier = earlier.and_then(|(_, list)| Some(list?.to_str()?.to_owned()));
    let inodes = ends.iter().filter_map(|fd| pipe_inode(*fd));
    let list: Vec<_> = inodes.map(|it| it.to_string()).chain(earlier).collect();
    command.env(PIPES_VARIABLE, list.join(","));
}

/// Gives one JVM the pipes of all its ranks, so that their lines are kept apart as usual.
pub fn pass_pipes(command: &mut Command, pipes: &[Pipes]) {
    let ends = pipes.iter().flat_map(|it| [&it.stdout, &it.stderr]);
    let ends: Vec<_> = ends.map(AsRawFd::as_raw_fd).collect();
    let numbers: Vec<_> = ends.iter().map(i32::to_string).collect();
    command.arg(format!("-Dsysvdev.pipes={}", numbers.join(",")));
    ask_for_stamps(command, &ends);
    inherit(command, ends);
}

pub struct Output {
    /// Of stdout, then of stderr; or one for both.
    relays: Vec<Remote>,
}

/// What ends a relay: a message with its last words, then the closing of a pipe to wake it.
struct Remote {
    last_words: Sender<String>,
    _waker: PipeWriter,
}

impl Output {
    /// Starts relaying one source per tag.
    pub fn start(tags: &[String], events: &Sender<Event>) -> io::Result<(Output, Vec<Pipes>)> {
        let stdout = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        let stderr = File::from(io::stderr().as_fd().try_clone_to_owned()?);
        let identity = |file: &File| file.metadata().map(|it| (it.dev(), it.ino()));
        let is_one_stream = identity(&stdout)? == identity(&stderr)?;

        let (remote, stdouts) = Relay::start(stdout, tags, events.clone())?;
        let mut relays = vec![remote];
        // On a terminal, or after 2>&1, one pipe keeps a rank's two streams in order.
        let stderrs = if is_one_stream {
            let copies = stdouts.iter().map(PipeWriter::try_clone);
            copies.collect::<io::Result<_>>()?
        } else {
            let (remote, stderrs) = Relay::start(stderr, tags, events.clone())?;
            relays.push(remote);
            stderrs
        };
        let pairs = stdouts.into_iter().zip(stderrs);
        let pipes = pairs.map(|(stdout, stderr)| Pipes { stdout, stderr });
        Ok((Output { relays }, pipes.collect()))
    }

    /// Has what is in the pipes written, then `last_words` to stderr. Returns how many
    /// [`Event::Relayed`] will tell that it is done.
    pub fn finish(self, last_words: String) -> usize {
        if let Some(stderr) = self.relays.last() {
            let _ = stderr.last_words.send(last_words);
        }
        self.relays.len()
    }
}

struct Relay {
    sink: File,
    /// `None` once at its end.
    pipes: Vec<Option<PipeReader>>,
    sequencer: Sequencer,
    merger: Merger,
    events: Sender<Event>,
    is_broken: bool,
}

impl Relay {
    fn start(
        sink: File,
        tags: &[String],
        events: Sender<Event>,
    ) -> io::Result<(Remote, Vec<PipeWriter>)> {
        let pipes = tags.iter().map(|_| io::pipe().map(|(r, w)| (Some(r), w)));
        let (pipes, writers) = pipes.collect::<io::Result<(Vec<_>, Vec<_>)>>()?;
        let inode = |end: &PipeWriter| pipe_inode(end.as_raw_fd()).unwrap_or_default();
        writers.iter().map(inode).for_each(accept_stamps);
        let patience = match sink.is_terminal() {
            true => TERMINAL_PATIENCE,
            false => FILE_PATIENCE,
        };
        let relay = Relay {
            sink,
            pipes,
            sequencer: Sequencer::new(writers.iter().map(inode)),
            merger: Merger::new(tags.to_vec(), patience),
            events,
            is_broken: false,
        };
        let (woken, _waker) = io::pipe()?;
        let (last_words, words) = mpsc::channel();
        thread::Builder::new().spawn(move || relay.run(&woken, &words))?;
        Ok((Remote { last_words, _waker }, writers))
    }

    // It does not wait for the pipes to close: a rank's own children may hold them open.
    fn run(mut self, woken: &PipeReader, last_words: &Receiver<String>) {
        let mut buffer = Vec::new();
        let (mut limit, mut is_last_round) = (None, false);
        loop {
            let began = monotonic_nanos();
            let raw = |pipe: &Option<PipeReader>| pipe.as_ref().map_or(-1, AsRawFd::as_raw_fd);
            let fds = self.pipes.iter().map(raw).chain([woken.as_raw_fd()]);
            let ready = poll(fds, libc::POLLIN, limit);
            let readable = (0..self.pipes.len()).filter(|index| ready[*index]);
            let count: usize = readable.map(|index| self.read(index, &mut buffer)).sum();
            if is_last_round {
                break;
            }
            // The kernel may have looked at a pipe before its last write, so look once more.
            is_last_round = ready[self.pipes.len()];
            self.merge(began);
            let is_ticking = self.merger.tick(Instant::now());
            limit = match self.sequencer.has_more() {
                true => Some(Duration::ZERO),
                false => is_ticking.then_some(PROMPT_DELAY / 2),
            };
            self.write();
            if (1..BATCH_BYTES).contains(&count) {
                thread::sleep(BATCH_PAUSE);
            }
        }
        (0..self.pipes.len()).for_each(|index| self.sequencer.close(index));
        self.merge(u64::MAX);
        (self.merger).finish(&last_words.try_recv().unwrap_or_default());
        self.write();
        let _ = self.events.send(Event::Relayed);
    }

    /// Takes what a ready pipe holds now, however large it is, and nothing that comes later.
    /// Returns how much that is.
    fn read(&mut self, index: usize, buffer: &mut Vec<u8>) -> usize {
        let Some(pipe) = &mut self.pipes[index] else {
            return 0;
        };
        buffer.resize(unread_bytes(pipe), 0);
        if !buffer.is_empty() && pipe.read_exact(buffer).is_ok() {
            self.sequencer.push(index, buffer, monotonic_nanos());
        } else {
            self.pipes[index] = None;
            self.sequencer.close(index);
            self.merger.close(index);
        }
        buffer.len()
    }

    fn merge(&mut self, written_by: u64) {
        let now = Instant::now();
        for piece in self.sequencer.release(written_by) {
            self.merger.push(piece.source, &piece.text, now);
        }
    }

    fn write(&mut self) {
        let bytes = self.merger.take();
        let mut rest = &bytes[..];
        while !rest.is_empty() && !self.is_broken {
            match self.sink.write(rest) {
                Ok(count) => rest = &rest[count..],
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                // Whoever shares the stream may have made it non-blocking.
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    poll([self.sink.as_raw_fd()], libc::POLLOUT, None);
                }
                Err(error) => {
                    self.is_broken = true;
                    let _ = self.events.send(Event::CannotWrite(error));
                }
            }
        }
    }
}

fn unread_bytes(pipe: &PipeReader) -> usize {
    let mut count: libc::c_int = 0;
    // SAFETY: `count` is the out-parameter that FIONREAD takes.
    unsafe { libc::ioctl(pipe.as_raw_fd(), libc::FIONREAD, &mut count) };
    count as usize
}

/// Which of `fds` are ready or closed. Negative ones never are.
pub fn poll(
    fds: impl IntoIterator<Item = RawFd>,
    events: i16,
    limit: Option<Duration>,
) -> Vec<bool> {
    let entry = |fd| libc::pollfd {
        fd,
        events,
        revents: 0,
    };
    let mut entries: Vec<_> = fds.into_iter().map(entry).collect();
    let millis = limit.map_or(-1, |limit| limit.as_millis() as i32);
    // SAFETY: the pointer and the length are those of `entries`.
    unsafe { libc::poll(entries.as_mut_ptr(), entries.len() as libc::nfds_t, millis) };
    entries.iter().map(|entry| entry.revents != 0).collect()
}
