//! What each rank checks on the board while a job starts.

use std::sync::atomic::Ordering::SeqCst;

use super::board::Board;
use super::error::Error;
use super::watch::{Process, Watch};

impl Board {
    /// Takes the entry of `rank` for this process.
    pub(super) fn claim(&self, rank: usize) -> Result<(), Error> {
        let me = Process::current();
        let process = &self.entry(rank)?.process;
        match process.compare_exchange(0, me.0, SeqCst, SeqCst) {
            Err(holder) if holder != me.0 => Err(Error::Refused(format!(
                "rank {rank} of this job is taken by process {}; start each rank once, and give \
                 jobs that run at the same time different names with -Dsysvdev.job=NAME",
                Process(holder).pid()
            ))),
            _ => Ok(()),
        }
    }

    /// Fails if a rank that `rank` needs in order to start has ended.
    pub(super) fn check_start(
        &self,
        rank: usize,
        watch: &mut Watch,
        is_needed: impl Fn(usize) -> bool,
    ) -> Result<(), Error> {
        watch.check(self).map_err(|error| {
            Error::Refused(format!(
                "rank {rank} cannot watch the other ranks: pidfd_open: {error}; \
                 that needs a file descriptor per rank, which sysvrun does not"
            ))
        })?;
        let Some(lost) = (0..self.size()).find(|&peer| self.has_ended(peer) && is_needed(peer))
        else {
            return Ok(());
        };
        self.blame(lost);
        // Name the cause, not a rank that only followed it.
        let (lost, why) = match (self.failure(), self.exit_reason(lost)) {
            (Some(first), _) => (first.rank, first.why),
            (None, Some(exit_reason)) => (lost, self.explain(lost, &exit_reason)),
            (None, None) => (lost, "has a damaged entry on the board".to_owned()),
        };
        Err(Error::Lost { rank, lost, why })
    }
}
