//! How a rank ended, and which ending failed the job.

use std::fmt;
use std::sync::atomic::Ordering::SeqCst;

use super::board::{Board, Phase};
use super::note::shorten;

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
    pub ending: ExitReason,
    /// Continues the sentence "rank 3 ...".
    pub why: String,
}

impl ExitReason {
    /// The exit status of a job that this ending failed.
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
        let (kind, number, reason) = match self {
            ExitReason::Exited(status) => (1, *status, None),
            ExitReason::Killed(signal) => (2, *signal, None),
            ExitReason::Aborted(status) => (3, *status, None),
            ExitReason::Threw(reason) => (4, 0, Some(reason.as_str())),
            ExitReason::GaveUp(reason) => (5, 0, Some(reason.as_str())),
            ExitReason::Unstartable(reason) => (6, 0, Some(reason.as_str())),
            ExitReason::Vanished => (7, 0, None),
        };
        (kind << 32 | u64::from(number as u32), reason)
    }

    fn decode(word: u64, reason: impl FnOnce() -> String) -> ExitReason {
        match word >> 32 {
            1 => ExitReason::Exited(word as i32),
            2 => ExitReason::Killed(word as i32),
            3 => ExitReason::Aborted(word as i32),
            4 => ExitReason::Threw(reason()),
            5 => ExitReason::GaveUp(reason()),
            6 => ExitReason::Unstartable(reason()),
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
            ExitReason::GaveUp(reason) => write!(f, "failed in MPI.Init: {reason}"),
            ExitReason::Unstartable(reason) => write!(f, "could not start: {reason}"),
        }
    }
}

impl Board {
    /// Records a rank's end, unless one is recorded. Only the rank itself may give an ending with
    /// a text.
    pub fn end(&self, rank: usize, ending: &ExitReason) {
        let Ok(seat) = self.seat(rank) else { return };
        if self.has_ended(rank) {
            return;
        }
        let fails = self.would_fail(rank, ending);
        let (word, reason) = ending.encode();
        if let Some(reason) = reason
            && !seat.reason.write(&shorten(reason, 500))
        {
            seat.reason.write(&shorten(reason, 150));
        }
        // The blame comes first: once the ending shows, other ranks fail because of it.
        if fails {
            self.blame(rank);
        }
        let _ = seat.ending.compare_exchange(0, word, SeqCst, SeqCst);
        self.ring();
    }

    pub fn ending(&self, rank: usize) -> Option<ExitReason> {
        let seat = self.seats().get(rank)?;
        let word = seat.ending.load(SeqCst);
        (word != 0).then(|| ExitReason::decode(word, || seat.reason.read().unwrap_or_default()))
    }

    pub fn failure(&self) -> Option<Failure> {
        let rank = (self.header().culprit.load(SeqCst) as usize).checked_sub(1)?;
        let ending = self.ending(rank)?;
        let why = self.explain(rank, &ending);
        Some(Failure { rank, ending, why })
    }

    pub(super) fn would_fail(&self, rank: usize, ending: &ExitReason) -> bool {
        let progress = self.seats()[rank].progress();
        match *ending {
            ExitReason::Exited(0) => progress.owes_finalize(),
            ExitReason::Exited(_) | ExitReason::Vanished => !progress.has_reached(Phase::Finished),
            _ => true,
        }
    }

    pub(super) fn has_ended(&self, rank: usize) -> bool {
        self.seats()[rank].ending.load(SeqCst) != 0
    }

    pub(super) fn blame(&self, rank: usize) {
        let culprit = &self.header().culprit;
        let _ = culprit.compare_exchange(0, rank as u32 + 1, SeqCst, SeqCst);
    }

    /// Continues the sentence "rank 3 ...", for a rank that others needed.
    pub(super) fn explain(&self, rank: usize, ending: &ExitReason) -> String {
        let progress = self.seats()[rank].progress();
        let when = match ending {
            ExitReason::Exited(_) | ExitReason::Vanished if progress.cycle() == 0 => {
                " before calling MPI.Init"
            }
            ExitReason::Exited(_) | ExitReason::Vanished if progress.owes_finalize() => {
                " without calling MPI.Finalize"
            }
            ExitReason::Exited(_) | ExitReason::Vanished => " after MPI.Finalize",
            _ => "",
        };
        format!("{ending}{when}")
    }
}
