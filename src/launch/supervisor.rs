//! The ranks' processes, from their start to the job's exit status.

use std::ops::Range;
use std::os::fd::RawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Child, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{env, io, mem, thread};

use anyhow::{Context, Result};

use super::output::{Output, Pipes};
use super::place::Place;
use super::verdict::Outcome;
use crate::job::{self, Board, ExitReason};
use crate::sysv;

/// How long the other ranks of a failed job get to see their own exception and finish.
const GRACE: Duration = Duration::from_millis(1500);

/// How often the board is read, for failures that do not end a process.
const BOARD_INTERVAL: Duration = Duration::from_millis(100);

/// The status of timeout(1).
const TIMED_OUT: i32 = 124;

/// Names the signal with which HotSpot suspends its threads. By default that is SIGUSR2, and one
/// from outside is then lost, or crashes the JVM.
const SUSPEND_SIGNAL: &str = "_JAVA_SR_SIGNUM";

pub enum Event {
    /// The process with this index has ended, and is not yet reaped.
    Ended(usize),
    /// This process is rank 0, and is exiting with this status.
    Exiting(i32),
    /// A signal that ends the job.
    Signal(i32),
    /// A signal that is only passed on.
    UserSignal(i32),
    CannotWrite(io::Error),
    /// One stream's output is all written.
    Relayed,
    /// The one rank of a cluster job has found its host's board.
    Moved(Result<Arc<Board>, job::Error>),
}

/// It is killed when dropped.
struct Process {
    child: Child,
    ranks: Range<usize>,
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

pub struct Supervisor {
    board: Arc<Board>,
    /// `None` once reaped.
    processes: Vec<Option<Process>>,
    is_own_rank_running: bool,
    output: Output,
    untagged: Pipes,
    sender: Sender<Event>,
    events: Receiver<Event>,
    /// Whether the user has asked for the end, and should not wait for a slow reader of output.
    is_hurried: bool,
    /// In a cluster job, the one rank that is this process's to run and to report on.
    place: Option<Place>,
}

impl Supervisor {
    /// Also returns each rank's pipes.
    pub fn new(board: Arc<Board>, tag_output: bool) -> Result<(Supervisor, Vec<Pipes>)> {
        Supervisor::of_ranks(0..board.size(), board, tag_output)
    }

    pub fn of_rank(
        board: Arc<Board>,
        place: Place,
        tag_output: bool,
    ) -> Result<(Supervisor, Pipes)> {
        let ranks = place.rank..place.rank + 1;
        let (mut supervisor, mut pipes) = Supervisor::of_ranks(ranks, board, tag_output)?;
        supervisor.place = Some(place);
        Ok((supervisor, pipes.remove(0)))
    }

    fn of_ranks(
        ranks: Range<usize>,
        board: Arc<Board>,
        tag_output: bool,
    ) -> Result<(Supervisor, Vec<Pipes>)> {
        board.supervise();
        let (sender, events) = mpsc::channel();
        let tag = |rank| match tag_output {
            true => format!("[{rank}] "),
            false => String::new(),
        };
        let tags: Vec<_> = ranks.clone().map(tag).chain([String::new()]).collect();
        let (output, mut pipes) =
            Output::start(&tags, &sender).context("cannot make the ranks' pipes")?;
        let supervisor = Supervisor {
            untagged: pipes.remove(ranks.len()),
            board,
            processes: Vec::new(),
            is_own_rank_running: false,
            output,
            sender,
            events,
            is_hurried: false,
            place: None,
        };
        Ok((supervisor, pipes))
    }

    pub fn events(&self) -> Sender<Event> {
        self.sender.clone()
    }

    /// For output that belongs to no one rank.
    pub fn untagged_pipes(&self) -> io::Result<Pipes> {
        Ok(Pipes {
            stdout: self.untagged.stdout.try_clone()?,
            stderr: self.untagged.stderr.try_clone()?,
        })
    }

    /// Makes this process rank 0, which lasts until [`Event::Exiting`].
    pub fn host_rank_zero(&mut self) {
        self.is_own_rank_running = true;
    }

    /// Starts the process of `ranks`. The kernel kills it if the calling thread ends.
    pub fn spawn(&mut self, mut command: Command, ranks: Range<usize>, pipes: Pipes) -> Result<()> {
        if ranks.start != 0 {
            command.stdin(Stdio::null());
        }
        if env::var_os(SUSPEND_SIGNAL).is_none() {
            command.env(SUSPEND_SIGNAL, (libc::SIGRTMIN() + 5).to_string());
        }
        pipes.connect(&mut command);
        end_with_parent(&mut command, libc::SIGKILL);
        let child = command.spawn().with_context(|| {
            let program = command.get_program().display();
            format!("cannot start {program} for rank {}", ranks.start)
        })?;
        let (index, pid, events) = (self.processes.len(), child.id(), self.events());
        self.processes.push(Some(Process { child, ranks }));
        thread::Builder::new().stack_size(1 << 17).spawn(move || {
            await_end(pid);
            events.send(Event::Ended(index))
        })?;
        Ok(())
    }

    /// Returns when every process has ended or been killed.
    pub fn wait(&mut self, timeout: Option<Duration>) -> Outcome {
        let began = Instant::now();
        let (mut interruption, mut doomed_at) = (None, None);
        while self.is_own_rank_running || self.processes.iter().any(Option::is_some) {
            match self.events.recv_timeout(BOARD_INTERVAL) {
                // After a signal no ending is marked, or ranks would report each other's loss.
                Ok(Event::Ended(index)) => self.reap(index, interruption.is_none()),
                Ok(Event::Exiting(status)) => {
                    self.is_own_rank_running = false;
                    if interruption.is_none() {
                        self.board.end(0, &ExitReason::Exited(status));
                    }
                }
                Ok(Event::Signal(_)) if self.is_hurried => break,
                Ok(Event::Signal(signal)) => {
                    self.is_hurried = true;
                    self.signal_all(signal);
                    interruption = Some(Outcome::new(128 + signal, None));
                }
                Ok(Event::UserSignal(signal)) => self.signal_all(signal),
                Ok(Event::CannotWrite(error)) => {
                    interruption.get_or_insert(Outcome::unwritable(&error));
                    break;
                }
                Ok(Event::Moved(Ok(board))) => self.board = board,
                Ok(Event::Moved(Err(error))) => {
                    interruption.get_or_insert(Outcome::new(1, error.to_string()));
                    break;
                }
                Ok(Event::Relayed) | Err(_) => {}
            }
            if interruption.is_some() || self.board.failure().is_some() {
                if doomed_at.get_or_insert_with(Instant::now).elapsed() >= GRACE {
                    break;
                }
            } else if let Some(limit) = timeout.filter(|limit| began.elapsed() >= *limit) {
                let (seconds, report) = (limit.as_secs_f64(), self.board.report());
                let message = format!("the job reached its time limit of {seconds} s\n{report}");
                interruption = Some(Outcome::new(TIMED_OUT, message));
                break;
            }
        }
        self.signal_all(libc::SIGKILL);
        self.processes.clear();
        sysv::reclaim_orphans();
        interruption.unwrap_or_else(|| self.verdict())
    }

    /// Writes the rest of the output and the outcome's lines, and returns the exit status.
    pub fn close(self, outcome: Outcome) -> i32 {
        let last_words = outcome.lines.iter().flat_map(|line| [line, "\n"]).collect();
        let mut unfinished = self.output.finish(last_words);
        let mut status = outcome.status;
        while unfinished > 0 {
            match self.events.recv_timeout(GRACE) {
                Ok(Event::Relayed) => unfinished -= 1,
                Ok(Event::Signal(signal)) => return 128 + signal,
                Ok(Event::CannotWrite(error)) if status == 0 => {
                    let late = Outcome::unwritable(&error);
                    status = late.status;
                    late.lines.iter().for_each(|line| job::print(line));
                }
                Err(_) if self.is_hurried => break,
                _ => {}
            }
        }
        status
    }

    fn reap(&mut self, index: usize, is_marked: bool) {
        let Some(mut process) = self.processes[index].take() else {
            return;
        };
        let ending = match process.child.wait().map(|it| (it.code(), it.signal())) {
            Ok((Some(status), _)) => ExitReason::Exited(status),
            Ok((_, Some(signal))) => ExitReason::Killed(signal),
            _ => ExitReason::Vanished,
        };
        if is_marked {
            (process.ranks.clone()).for_each(|rank| self.board.end(rank, &ending));
        }
    }

    fn signal_all(&self, signal: i32) {
        for process in self.processes.iter().flatten() {
            // SAFETY: the call takes no pointers. The child is unreaped, so the pid is still its.
            unsafe { libc::kill(process.child.id() as i32, signal) };
        }
    }

    fn verdict(&self) -> Outcome {
        let is_ours = |rank| self.place.is_none_or(|place| place.rank == rank);
        if self.board.failure().is_some_and(|it| !is_ours(it.rank)) {
            // The first exit ends a cluster job, and the culprit's launcher has yet to speak.
            while let Ok(event) = self.events.recv_timeout(2 * GRACE)
                && !matches!(event, Event::Signal(_))
            {}
        }
        Outcome::of_job(&self.board, self.place)
    }
}

/// Keeps these descriptors open, under their numbers, in the command's process.
pub fn inherit(command: &mut Command, fds: Vec<RawFd>) {
    // SAFETY: the closure makes only system calls, which take no pointers.
    unsafe {
        command.pre_exec(move || {
            match fds.iter().all(|fd| libc::fcntl(*fd, libc::F_SETFD, 0) == 0) {
                true => Ok(()),
                false => Err(io::Error::last_os_error()),
            }
        })
    };
}

pub fn end_with_parent(command: &mut Command, signal: i32) {
    let parent = process::id() as i32;
    // SAFETY: the closure makes only system calls, which take no pointers.
    unsafe {
        command.pre_exec(move || {
            libc::prctl(libc::PR_SET_PDEATHSIG, signal as libc::c_ulong);
            // The parent may have died just before.
            if libc::getppid() != parent {
                libc::_exit(1);
            }
            Ok(())
        })
    };
}

/// Leaves the child unreaped, so that its pid cannot pass to another process meanwhile.
pub fn await_end(pid: u32) {
    // SAFETY: `info` is a valid out-parameter, for which zeros are valid.
    unsafe {
        let mut info = mem::zeroed();
        while libc::waitid(libc::P_PID, pid, &mut info, libc::WEXITED | libc::WNOWAIT) != 0
            && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
        {}
    }
}
