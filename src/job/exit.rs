//! How a rank ended, and whose exit failed the job.

use std::fmt;
use std::sync::atomic::Ordering::SeqCst;

use super::board::{Board, Phase};
use super::seq_lock::shorten;

#[derive(Clone, Debug, PartialEq)]
pub enum ExitReason {
    Exited(i32),
    Killed(i32),
    Aborted(i32),
    /// The process is gone, and only its parent knows how.
    Vanished,
    /// An exception left `main`.
    Threw(String),
    /// `MPI.Init` failed.
    GaveUp(String),
    /// The program could not be loaded.
    Unstartable(String),
}

/// The first rank that failed.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub rank: usize,
    pub exit_reason: ExitReason,
    /// Continues the sentence "rank 3 ...".
    pub why: String,
}

impl ExitReason {
    /// The exit status of a job that this exit failed.
    pub fn job_status(&self) -> i32 {
        match *self {
            ExitReason::Killed(signal) => 128 + (signal & 0x7f),
            ExitReason::Aborted(0) => 0,
            // A status is one byte, and 256 must not read as success.
            ExitReason::Exited(status) | ExitReason::Aborted(status) => (status & 0xff).max(1),
            _ => 1,
        }
    }

    fn encode(&self) -> (u64, Option<&str>) {
        let (kind, number, text) = match self {
            ExitReason::Exited(status) => (1, *status, None),
            ExitReason::Killed(signal) => (2, *signal, None),
            ExitReason::Aborted(status) => (3, *status, None),
            ExitReason::Threw(text) => (4, 0, Some(text.as_str())),
            ExitReason::GaveUp(text) => (5, 0, Some(text.as_str())),
            ExitReason::Unstartable(text) => (6, 0, Some(text.as_str())),
            ExitReason::Vanished => (7, 0, None),
        };
        (kind << 32 | u64::from(number as u32), text)
    }

    fn decode(word: u64, text: impl FnOnce() -> String) -> ExitReason {
        match word >> 32 {
            1 => ExitReason::Exited(word as i32),
            2 => ExitReason::Killed(word as i32),
            3 => ExitReason::Aborted(word as i32),
            4 => ExitReason::Threw(text()),
            5 => ExitReason::GaveUp(text()),
            6 => ExitReason::Unstartable(text()),
            _ => ExitReason::Vanished,
        }
    }
}

impl fmt::Display for ExitReason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            ExitReason::Exited(0) => write!(f, "exited"),
            ExitReason::Exited(status) => write!(f, "exited with status {status}"),
            ExitReason::Killed(signal) => write!(f, "was killed by signal {signal}"),
            ExitReason::Aborted(status) => write!(f, "called Abort({status})"),
            ExitReason::Vanished => write!(f, "died or exited"),
            ExitReason::Threw(exception) => write!(f, "threw {exception}"),
            ExitReason::GaveUp(text) => write!(f, "failed in MPI.Init: {text}"),
            ExitReason::Unstartable(text) => write!(f, "could not start: {text}"),
        }
    }
}

impl Board {
    /// Records a rank's end, unless one is recorded. Only the rank itself may give a reason with
    /// a text.
    pub fn end(&self, rank: usize, reason: &ExitReason) {
        let Ok(entry) = self.entry(rank) else { return };
        if self.has_ended(rank) {
            return;
        }
        let fails = self.would_fail(rank, reason);
        let (word, text) = reason.encode();
        if let Some(text) = text
            && !entry.exit_text.write(&shorten(text, 500))
        {
            entry.exit_text.write(&shorten(text, 150));
        }
        // The blame comes first: once the exit shows, other ranks fail because of it.
        if fails {
            self.blame(rank);
        }
        let _ = entry.exit_reason.compare_exchange(0, word, SeqCst, SeqCst);
        self.wake_waiters();
    }

    pub fn exit_reason(&self, rank: usize) -> Option<ExitReason> {
        let entry = self.entries().get(rank)?;
        let word = entry.exit_reason.load(SeqCst);
        (word != 0).then(|| ExitReason::decode(word, || entry.exit_text.read().unwrap_or_default()))
    }

    pub fn failure(&self) -> Option<Failure> {
        let rank = (self.header().culprit.load(SeqCst) as usize).checked_sub(1)?;
        let reason = self.exit_reason(rank)?;
        let why = self.explain(rank, &reason);
        Some(Failure {
            rank,
            exit_reason: reason,
            why,
        })
    }

    pub(super) fn would_fail(&self, rank: usize, reason: &ExitReason) -> bool {
        let progress = self.entries()[rank].progress();
        match *reason {
            ExitReason::Exited(0) => progress.owes_finalize(),
            ExitReason::Exited(_) | ExitReason::Vanished => !progress.has_reached(Phase::Finished),
            _ => true,
        }
    }

    pub(super) fn has_ended(&self, rank: usize) -> bool {
        self.entries()[rank].exit_reason.load(SeqCst) != 0
    }

    pub(super) fn blame(&self, rank: usize) {
        let culprit = &self.header().culprit;
        let _ = culprit.compare_exchange(0, rank as u32 + 1, SeqCst, SeqCst);
    }

    /// Continues the sentence "rank 3 ...", for a rank that others needed.
    pub(super) fn explain(&self, rank: usize, reason: &ExitReason) -> String {
        let progress = self.entries()[rank].progress();
        let when = match reason {
            ExitReason::Exited(_) | ExitReason::Vanished if progress.cycle() == 0 => {
                " before calling MPI.Init"
            }
            ExitReason::Exited(_) | ExitReason::Vanished if progress.owes_finalize() => {
                " without calling MPI.Finalize"
            }
            ExitReason::Exited(_) | ExitReason::Vanished => " after MPI.Finalize",
            _ => "",
        };
        format!("{reason}{when}")
    }
}
