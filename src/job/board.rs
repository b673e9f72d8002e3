//! The board: the one segment that every process of a job attaches.
//!
//! ```text
//! 0        128               128 + 4096
//! +--------+-----------------+-----------------+-- --+
//! | Header | entry of rank 0 | entry of rank 1 | ... |
//! +--------+-----------------+-----------------+-- --+
//!
//! Header     magic | version | ranks | name | pid namespace | reported at | supervised | culprit
//!            | changes | successor | noticed | cpus
//! RankEntry  progress | exit reason | process | peer info | blocked and lingering heartbeats
//!            | exit text | blocked state | waits for | host | claim | failed like | has read input
//!            | node | cache
//! ```
//!
//! Every field is an atomic word, so any bytes are a valid board. The number of entries comes from
//! the kernel's size of the segment, and a rank read from the board is checked before use.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use uuid::Uuid;

use super::blocked::BlockedWord;
use super::error::Error;
use super::heartbeat::Heartbeat;
use super::ranks::MAX_RANKS;
use super::seq_lock::SeqLock;
use crate::os::futex;
use crate::sysv::{Segment, SegmentId};

const MAGIC: u64 = u64::from_le_bytes(*b"sysvdevB");
const LAYOUT_VERSION: u32 = 4;
const NO_INBOX: u64 = u64::MAX;

#[repr(C, align(128))]
pub(super) struct Header {
    magic: AtomicU64,
    version: AtomicU32,
    ranks: AtomicU32,
    /// A hash of the job's name while ranks started by hand are arriving, else 0.
    pub name: AtomicU64,
    /// The namespace in which the entries' pids mean something, for ranks started by hand.
    pub pid_namespace: AtomicU64,
    /// When the last deadlock was reported.
    pub reported_at: AtomicU64,
    /// Not 0 if a launcher records every exit, so that ranks need not watch each other.
    supervised: AtomicU32,
    /// One more than the first rank that failed, or 0.
    pub culprit: AtomicU32,
    /// A futex that changes whenever a wait for other ranks may be over.
    changes: AtomicU32,
    /// In a cluster job, one more than the id of the board that the launcher must move to, or 0.
    pub successor: AtomicU64,
    /// Not 0 once a rank has said that it ended without Finalize.
    pub noticed: AtomicU32,
    /// How many CPUs the host's ranks have together, as the first to count has found, or 0.
    pub cpus: AtomicU32,
}

#[repr(C, align(128))]
pub(super) struct RankEntry {
    /// A [`Progress`]. It only grows.
    progress: AtomicU64,
    /// An encoded `ExitReason`, or 0. It is set once.
    pub exit_reason: AtomicU64,
    /// An encoded `Process`, or 0 until the rank arrives.
    pub process: AtomicU64,
    /// The UUID's most and least significant halves, and the inbox's id. One copy serves all
    /// cycles: no rank leaves a cycle's start-up before all have read it.
    peer_info: [AtomicU64; 3],
    /// Beats while a thread is blocked in a call.
    pub blocked: Heartbeat,
    /// Beats while other threads outlive `main`.
    pub lingering: Heartbeat,
    /// The text of an exit reason that has one.
    pub exit_text: SeqLock<78>,
    pub blocked_state: SeqLock<405>,
    pub waits_for: BlockedWord,
    /// In a cluster job, the name of the rank's host.
    pub host: SeqLock<9>,
    /// One item of the job's list of different failures, or 0. Any rank may fill it.
    pub claim: AtomicU64,
    /// One more than the first rank that failed as this one did, or 0.
    pub failed_like: AtomicU32,
    /// Not 0 once the rank has read its empty standard input.
    pub has_read_input: AtomicU32,
    /// Where the rank ran when it joined.
    pub node: AtomicU32,
    pub cache: AtomicU32,
}

const _: () = assert!(size_of::<Header>() == 128 && size_of::<RankEntry>() == 4096);

/// What a rank tells the others at Init.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct PeerInfo {
    pub uuid: Uuid,
    /// `None` for a rank on another host.
    pub inbox: Option<SegmentId>,
}

/// The steps of one Init..Finalize cycle.
#[derive(Clone, Copy)]
pub(super) enum Phase {
    Joined = 1,
    Published,
    Confirmed,
    Finalizing,
    Finished,
}

/// A cycle, counted from 1, and a phase in it. Later is greater.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Progress(u64);

impl Progress {
    const PHASE_BITS: u32 = 3;

    pub fn new(cycle: u64, phase: Phase) -> Progress {
        Progress(cycle << Self::PHASE_BITS | phase as u64)
    }

    /// 0 before the first Init.
    pub fn cycle(self) -> u64 {
        self.0 >> Self::PHASE_BITS
    }

    pub fn has_reached(self, phase: Phase) -> bool {
        self >= Progress::new(self.cycle(), phase)
    }

    pub fn owes_finalize(self) -> bool {
        self.cycle() > 0 && !self.has_reached(Phase::Finished)
    }
}

impl RankEntry {
    pub fn progress(&self) -> Progress {
        Progress(self.progress.load(SeqCst))
    }

    pub fn peer_info(&self) -> PeerInfo {
        let [most, least, inbox] = self.peer_info.each_ref().map(|word| word.load(SeqCst));
        PeerInfo {
            uuid: Uuid::from_u64_pair(most, least),
            inbox: i32::try_from(inbox).ok().map(SegmentId),
        }
    }

    pub fn set_peer_info(&self, PeerInfo { uuid, inbox }: PeerInfo) {
        let (most, least) = uuid.as_u64_pair();
        let inbox = inbox.map_or(NO_INBOX, |id| id.0 as u64);
        for (word, value) in self.peer_info.iter().zip([most, least, inbox]) {
            word.store(value, SeqCst);
        }
    }

    pub fn is_remote(&self) -> bool {
        self.peer_info[2].load(SeqCst) == NO_INBOX
    }

    pub fn advance(&self, to: Progress) {
        self.progress.fetch_max(to.0, SeqCst);
    }
}

#[derive(Debug)]
pub struct Board {
    segment: Segment,
    ranks: usize,
    /// Set in a rank of a job that has several hosts.
    pub(super) hosts: OnceLock<Box<[usize]>>,
}

impl Board {
    pub fn create(size: usize) -> Result<Arc<Board>, Error> {
        let board = Board {
            segment: Segment::create(Board::bytes_for(size)?)?,
            ranks: size,
            hosts: OnceLock::new(),
        };
        let header = board.header();
        header.version.store(LAYOUT_VERSION, SeqCst);
        header.ranks.store(size as u32, SeqCst);
        header.magic.store(MAGIC, SeqCst);
        Ok(Arc::new(board))
    }

    pub fn attach(id: SegmentId) -> Result<Arc<Board>, Error> {
        let segment = Segment::attach(id)?;
        let damaged = || Error::Refused(format!("segment {} is not a job's board", id.0));
        let entry_bytes = segment.len().checked_sub(size_of::<Header>());
        let ranks = entry_bytes.ok_or_else(damaged)? / size_of::<RankEntry>();
        let board = Board {
            segment,
            ranks,
            hosts: OnceLock::new(),
        };
        let header = board.header();
        if header.magic.load(SeqCst) != MAGIC {
            return Err(damaged());
        }
        let version = header.version.load(SeqCst);
        if version != LAYOUT_VERSION {
            return Err(Error::Refused(format!(
                "the job's board has layout version {version}, but this library reads version \
                 {LAYOUT_VERSION}; use sysvrun, the jar and libsysvdev.so of one release"
            )));
        }
        if header.ranks.load(SeqCst) as usize != ranks || Board::bytes_for(ranks).is_err() {
            return Err(damaged());
        }
        Ok(Arc::new(board))
    }

    pub fn id(&self) -> SegmentId {
        self.segment.id()
    }

    /// The number of ranks.
    pub fn size(&self) -> usize {
        self.ranks
    }

    /// Promises that the caller reports each rank's end with [`Board::end`].
    pub fn supervise(&self) {
        self.header().supervised.store(1, SeqCst);
    }

    pub(super) fn is_supervised(&self) -> bool {
        self.header().supervised.load(SeqCst) != 0
    }

    pub(super) fn bytes_for(size: usize) -> Result<usize, Error> {
        if !(1..=MAX_RANKS).contains(&size) {
            let refusal = format!("a job has 1 to {MAX_RANKS} ranks, not {size}");
            return Err(Error::Refused(refusal));
        }
        Ok(size_of::<Header>() + size * size_of::<RankEntry>())
    }

    pub(super) fn header(&self) -> &Header {
        // SAFETY: the segment is page-aligned, at least a header long, and attached while `self`
        // lives. A header holds only atomics.
        unsafe { self.segment.base().cast().as_ref() }
    }

    pub(super) fn entries(&self) -> &[RankEntry] {
        // SAFETY: as for the header; `ranks` entries fit behind it, and are aligned like it.
        unsafe {
            let first = self.segment.base().add(size_of::<Header>());
            std::slice::from_raw_parts(first.cast().as_ptr(), self.ranks)
        }
    }

    pub(super) fn entry(&self, rank: usize) -> Result<&RankEntry, Error> {
        self.entries().get(rank).ok_or_else(|| {
            let size = self.ranks;
            let last = size - 1;
            Error::Refused(format!(
                "there is no rank {rank} in a job of {size}; ranks go from 0 to {last}"
            ))
        })
    }

    /// Wakes every [`Board::await_some`].
    pub(super) fn wake_waiters(&self) {
        self.header().changes.fetch_add(1, SeqCst);
        futex::wake_all(&self.header().changes);
    }

    /// Calls `check` after each [`Board::wake_waiters`] and ten times a second, until it gives a
    /// value.
    pub(super) fn await_some<T>(&self, mut check: impl FnMut() -> Option<T>) -> T {
        let changes = &self.header().changes;
        loop {
            let seen = changes.load(SeqCst);
            if let Some(answer) = check() {
                return answer;
            }
            futex::wait(changes, seen, Duration::from_millis(100));
        }
    }
}
