//! The ranks' processes, from their start to the job's exit status.

use std::ops::Range;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{env, io, mem, thread};

use anyhow::{Context, Result};

use super::event::Event;
use super::outcome::{Outcome, TIMED_OUT, exit_reason, signal_status};
use super::output::{Output, Pipes};
use crate::job::{Board, ExitReason};
use crate::os::child;
use crate::os::signal::{self, SIGKILL};
use crate::os::stderr::print;
use crate::sysv;

/// How long the other ranks of a failed job get to see their own exception and finish.
const GRACE_PERIOD: Duration = Duration::from_millis(1500);

/// How often the board is read, for failures that do not end a process.
const BOARD_INTERVAL: Duration = Duration::from_millis(100);

/// Names the signal with which HotSpot suspends its threads. By default that is SIGUSR2, and one
/// from outside is then lost, or crashes the JVM.
const SUSPEND_SIGNAL: &str = "_JAVA_SR_SIGNUM";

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
    /// Those that run in this process, until it exits.
    own_ranks: Range<usize>,
    output: Output,
    untagged: Pipes,
    sender: Sender<Event>,
    events: Receiver<Event>,
    /// Whether the user has asked for the end, and should not wait for a slow reader of output.
    is_signalled: bool,
    /// In a cluster job, the one rank that this process runs and reports on.
    cluster_rank: Option<usize>,
}

impl Supervisor {
    /// Also returns each rank's pipes.
    pub fn new(board: Arc<Board>, tag_output: bool) -> Result<(Supervisor, Vec<Pipes>)> {
        Supervisor::of_ranks(0..board.size(), board, tag_output)
    }

    pub fn of_rank(
        board: Arc<Board>,
        rank: usize,
        tag_output: bool,
    ) -> Result<(Supervisor, Pipes)> {
        let ranks = rank..rank + 1;
        let (mut supervisor, mut pipes) = Supervisor::of_ranks(ranks, board, tag_output)?;
        supervisor.cluster_rank = Some(rank);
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
            own_ranks: 0..0,
            output,
            sender,
            events,
            is_signalled: false,
            cluster_rank: None,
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

    /// Makes this process that of `ranks`, which last until [`Event::Exiting`].
    pub fn host(&mut self, ranks: Range<usize>) {
        self.own_ranks = ranks;
    }

    /// Starts the process of `ranks`. The kernel kills it if the calling thread ends.
    #[cfg(not(portable))]
    pub fn spawn(&mut self, mut command: Command, ranks: Range<usize>, pipes: Pipes) -> Result<()> {
        if ranks.start != 0 {
            command.stdin(Stdio::null());
        }
        if env::var_os(SUSPEND_SIGNAL).is_none() {
            command.env(SUSPEND_SIGNAL, signal::real_time(5).to_string());
        }
        pipes.connect(&mut command);
        child::end_with_parent(&mut command, SIGKILL);
        let child = command.spawn().with_context(|| {
            let program = command.get_program().display();
            format!("cannot start {program} for rank {}", ranks.start)
        })?;
        let (index, pid, events) = (self.processes.len(), child.id(), self.events());
        self.processes.push(Some(Process { child, ranks }));
        thread::Builder::new().stack_size(1 << 17).spawn(move || {
            child::await_exit(pid);
            events.send(Event::ChildExited(index))
        })?;
        Ok(())
    }

    /// Returns when every process has ended or been killed.
    pub fn wait(&mut self, timeout: Option<Duration>) -> Outcome {
        let began = Instant::now();
        let (mut interruption, mut failed_at) = (None, None);
        while !self.own_ranks.is_empty() || self.processes.iter().any(Option::is_some) {
            match self.events.recv_timeout(BOARD_INTERVAL) {
                // After a signal no exit is recorded, or ranks would report each other's loss.
                Ok(Event::ChildExited(index)) => self.reap(index, interruption.is_none()),
                Ok(Event::Exiting(status)) => {
                    for rank in mem::take(&mut self.own_ranks).filter(|_| interruption.is_none()) {
                        self.board.end(rank, &ExitReason::Exited(status));
                    }
                }
                Ok(Event::Signal(_)) if self.is_signalled => break,
                Ok(Event::Signal(signal)) => {
                    self.is_signalled = true;
                    self.signal_all(signal);
                    interruption = Some(Outcome::new(signal_status(signal), None));
                }
                Ok(Event::UserSignal(signal)) => self.signal_all(signal),
                Ok(Event::CannotWrite(error)) => {
                    interruption.get_or_insert(Outcome::unwritable(&error));
                    break;
                }
                Ok(Event::HostBoard(Ok(board))) => self.board = board,
                Ok(Event::HostBoard(Err(error))) => {
                    interruption.get_or_insert(Outcome::new(1, error.to_string()));
                    break;
                }
                Ok(Event::Relayed) | Err(_) => {}
            }
            if interruption.is_some() || self.board.failure().is_some() {
                if failed_at.get_or_insert_with(Instant::now).elapsed() >= GRACE_PERIOD {
                    break;
                }
            } else if let Some(limit) = timeout.filter(|limit| began.elapsed() >= *limit) {
                let (seconds, report) = (limit.as_secs_f64(), self.board.report());
                let message = format!("the job reached its time limit of {seconds} s\n{report}");
                interruption = Some(Outcome::new(TIMED_OUT, message));
                break;
            }
        }
        self.signal_all(SIGKILL);
        self.processes.clear();
        sysv::reclaim_orphans();
        interruption.unwrap_or_else(|| self.job_outcome())
    }

    /// Writes the rest of the output and the outcome's lines, and returns the exit status.
    pub fn close(self, outcome: Outcome) -> i32 {
        let summary = outcome.lines.iter().flat_map(|line| [line, "\n"]).collect();
        let mut unfinished = self.output.finish(summary);
        let mut status = outcome.status;
        while unfinished > 0 {
            match self.events.recv_timeout(GRACE_PERIOD) {
                Ok(Event::Relayed) => unfinished -= 1,
                Ok(Event::Signal(signal)) => return signal_status(signal),
                Ok(Event::CannotWrite(error)) if status == 0 => {
                    let late = Outcome::unwritable(&error);
                    status = late.status;
                    late.lines.iter().for_each(|line| print(line));
                }
                Err(_) if self.is_signalled => break,
                _ => {}
            }
        }
        status
    }

    fn reap(&mut self, index: usize, is_recorded: bool) {
        let Some(mut process) = self.processes[index].take() else {
            return;
        };
        let reason = (process.child.wait()).map_or(ExitReason::Vanished, exit_reason);
        if is_recorded {
            (process.ranks.clone()).for_each(|rank| self.board.end(rank, &reason));
        }
    }

    fn signal_all(&self, _signal: i32) {
        #[cfg(not(portable))]
        for process in self.processes.iter().flatten() {
            child::signal(process.child.id(), _signal);
        }
    }

    fn job_outcome(&self) -> Outcome {
        let is_ours = |rank| self.cluster_rank.is_none_or(|own| own == rank);
        if self.board.failure().is_some_and(|it| !is_ours(it.rank)) {
            // The first exit ends a cluster job, so let the failed rank's `sysvrun` report first.
            while let Ok(event) = self.events.recv_timeout(2 * GRACE_PERIOD)
                && !matches!(event, Event::Signal(_))
            {}
        }
        Outcome::of_job(&self.board, self.cluster_rank)
    }
}
