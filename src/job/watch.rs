//! Learning from the kernel that another rank's process has ended, when no launcher tells.

use std::sync::LazyLock;
use std::sync::atomic::Ordering::SeqCst;
use std::{io, process};

use super::board::Board;
use super::exit::ExitReason;
use crate::os::process::{PidFd, have_ended, start_time};

/// A pid, with the low bits of its start time to tell it from a later owner of that pid.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Process(pub u64);

impl Process {
    pub fn current() -> Process {
        static FIRST: LazyLock<Option<Process>> = LazyLock::new(|| Process::find(process::id()));
        // A forked child inherits the static.
        let known = FIRST.filter(|first| first.pid() == process::id());
        let found = known.or_else(|| Process::find(process::id()));
        found.unwrap_or(Process(process::id().into()))
    }

    pub fn pid(self) -> u32 {
        self.0 as u32
    }

    fn find(pid: u32) -> Option<Process> {
        Some(Process(start_time(pid)? << 32 | u64::from(pid)))
    }

    /// `None` if the process is gone.
    fn open(self) -> io::Result<Option<PidFd>> {
        let pidfd = PidFd::open(self.pid())?;
        let is_another = Process::find(self.pid()).is_some_and(|found| found != self);
        Ok(pidfd.filter(|_| !is_another))
    }
}

/// The pidfds of the ranks that have arrived, by rank.
#[derive(Default)]
pub(super) struct Watch(Vec<Option<PidFd>>);

impl Watch {
    /// Marks on the board every rank whose process has ended. It fails if one cannot be watched.
    pub fn check(&mut self, board: &Board) -> io::Result<()> {
        if board.is_supervised() {
            return Ok(());
        }
        let opened = self.open_arrivals(board);
        for (rank, has_ended) in have_ended(&self.0).into_iter().enumerate() {
            if has_ended {
                board.end(rank, &ExitReason::Vanished);
                self.0[rank] = None;
            }
        }
        opened
    }

    fn open_arrivals(&mut self, board: &Board) -> io::Result<()> {
        self.0.resize_with(board.size(), || None);
        for (rank, (entry, pidfd)) in board.entries().iter().zip(&mut self.0).enumerate() {
            let process = Process(entry.process.load(SeqCst));
            if pidfd.is_none() && process.0 != 0 && !board.has_ended(rank) {
                *pidfd = process.open()?;
                if pidfd.is_none() {
                    board.end(rank, &ExitReason::Vanished);
                }
            }
        }
        Ok(())
    }
}
