//! A board in a cluster job: which host each rank is on, and the move to the host's own board.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use super::board::Board;
use super::error::Error;
use super::exit::ExitReason;
use crate::sysv::SegmentId;

impl Board {
    /// Records each rank's host, which is named by its lowest rank.
    pub fn place(&self, hosts: Vec<usize>) {
        if hosts.iter().any(|host| *host != 0) {
            let _ = self.hosts.set(hosts.into());
        }
    }

    /// Records a rank's NUMA node and last-level cache.
    pub fn locate(&self, rank: usize, (node, cache): (u32, u32)) {
        self.entries()[rank].node.store(node, SeqCst);
        self.entries()[rank].cache.store(cache, SeqCst);
    }

    /// Records the name of each rank's host. One rank of the board's host calls it.
    pub fn name_hosts(&self, names: impl Iterator<Item = String>) {
        for (entry, name) in self.entries().iter().zip(names) {
            entry.host.write(&name);
        }
    }

    pub fn host_name(&self, rank: usize) -> String {
        self.entries()[rank].host.read().unwrap_or_default()
    }

    /// Tells the launcher that made this board to use `successor` instead, and waits until it does.
    pub fn move_to(&self, successor: &Board) {
        let word = &self.header().successor;
        word.store(successor.id().0 as u64 + 1, SeqCst);
        self.wake_waiters();
        self.await_some(|| (word.load(SeqCst) == 0).then_some(()));
    }

    /// The launcher's side of [`Board::move_to`], which returns only after `arrive` has.
    pub fn follow(&self, arrive: impl FnOnce(Result<Arc<Board>, Error>)) {
        let word = &self.header().successor;
        let id = self.await_some(|| word.load(SeqCst).checked_sub(1));
        arrive(Board::attach(SegmentId(id as i32)));
        word.store(0, SeqCst);
        self.wake_waiters();
    }

    /// Whether the job goes on if `rank` now exits with this status.
    pub fn may_exit(&self, rank: usize, status: i32) -> bool {
        !self.would_fail(rank, &ExitReason::Exited(status)) && self.failure().is_none()
    }
}
