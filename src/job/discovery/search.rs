//! A rank's search for the other ranks of its job.
//!
//! Rank 0 creates the board and writes a hash of the job's name in it. The others look for it in
//! the kernel's list of segments. The name is erased when the last rank arrives or one fails.
//!
//! Two jobs may share a default name, so ranks with one meet only if they have the same [`Origin`].
//! If one origin has started a rank twice, nothing tells which job is which, and all are refused.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};
use std::{mem, process, thread};

use uuid::Uuid;

use super::origin::{Candidate, Origin, candidates};
use crate::job::board::Board;
use crate::job::error::Error;
use crate::job::exit::ExitReason;
use crate::job::ranks::name_ranks;
use crate::job::watch::{Process, Watch};
use crate::os::process::{command_line, pid_namespace};
use crate::os::stderr::print;
use crate::protocol::DEFAULT_JOB_PREFIX;
use crate::sysv;

/// How long a rank waits for its own rank 0 before it mentions another's.
const HINT_TIME: Duration = Duration::from_secs(2);

/// Waits until all `size` ranks of the job called `name` have arrived, for `timeout` at most.
pub fn discover(
    name: &str,
    rank: usize,
    size: usize,
    timeout: Duration,
) -> Result<Arc<Board>, Error> {
    let search = Search {
        name: Uuid::new_v5(&Uuid::nil(), name.as_bytes()).as_u64_pair().0,
        is_default: name.starts_with(DEFAULT_JOB_PREFIX),
        rank,
        size,
        board_bytes: Board::bytes_for(size)?,
        began: Instant::now(),
        timeout,
    };
    if rank >= size {
        return Err(Error::Refused(format!(
            "there is no rank {rank} in a job of {size}; the arguments are RANK NP sysvdev"
        )));
    }
    search.refuse_duplicates()?;
    let board = match rank {
        0 => search.open()?,
        _ => search.find()?,
    };
    let outcome = search.await_everyone(&board);
    board.header().name.store(0, SeqCst);
    if let Err(Error::Refused(why)) = &outcome {
        board.end(rank, &ExitReason::GaveUp(why.clone()));
    }
    board.wake_waiters();
    outcome.map(|()| board)
}

struct Search {
    /// Never 0, since a UUID has version bits.
    name: u64,
    is_default: bool,
    rank: usize,
    size: usize,
    board_bytes: usize,
    began: Instant,
    timeout: Duration,
}

impl Search {
    fn open(&self) -> Result<Arc<Board>, Error> {
        sysv::reclaim_orphans();
        if let Some(earlier) = self.open_boards()?.first() {
            // It is refused in the name of the process that is rank 0 there.
            earlier.claim(0)?;
        }
        let board = Board::create(self.size)?;
        board.claim(0)?;
        board
            .header()
            .pid_namespace
            .store(pid_namespace().unwrap_or(0), SeqCst);
        board.header().name.store(self.name, SeqCst);
        // Of two that open at once, at least the later sees the other here.
        let boards = self.open_boards()?;
        if boards.iter().any(|other| other.id() != board.id()) {
            let error = self.ambiguous();
            board.end(0, &ExitReason::GaveUp(error.to_string()));
            return Err(error);
        }
        Ok(board)
    }

    fn find(&self) -> Result<Arc<Board>, Error> {
        let mut has_hinted = !self.is_default;
        loop {
            self.follow_refusal()?;
            if !has_hinted && self.began.elapsed() >= HINT_TIME {
                has_hinted = self.hint_at_other_origin()?;
            }
            match self.open_boards()?.as_slice() {
                [] if self.began.elapsed() >= self.timeout => return Err(self.timed_out(&[0])),
                [] => thread::sleep(Duration::from_millis(10).max(self.began.elapsed() / 100)),
                [board]
                    if board.header().pid_namespace.load(SeqCst)
                        != pid_namespace().unwrap_or(0) =>
                {
                    return Err(Error::Refused(format!(
                        "rank {} is in another PID namespace than rank 0, so neither would notice \
                         the other's death; start all ranks in one container",
                        self.rank
                    )));
                }
                [board] => return board.claim(self.rank).map(|()| board.clone()),
                _ => return Err(self.ambiguous()),
            }
        }
    }

    fn await_everyone(&self, board: &Board) -> Result<(), Error> {
        let mut watch = Watch::default();
        board.await_some(|| {
            let is_absent = |rank: &usize| board.entries()[*rank].process.load(SeqCst) == 0;
            let absent: Vec<usize> = (0..self.size).filter(is_absent).collect();
            match board.check_start(self.rank, &mut watch, |_| true) {
                Ok(()) if absent.is_empty() => Some(Ok(())),
                Ok(()) if self.began.elapsed() < self.timeout => {
                    self.follow_refusal().err().map(Err)
                }
                Ok(()) => Some(Err(self.timed_out(&absent))),
                failed => Some(failed),
            }
        })
    }

    /// Looks at processes, not at arrivals, since the JVMs of two jobs may arrive in any order.
    fn refuse_duplicates(&self) -> Result<(), Error> {
        if !self.is_default || self.size == 1 {
            return Ok(());
        }
        let has_duplicates = |all: &[Candidate]| {
            let ranks: HashSet<_> = all.iter().map(|it| &it.rank).collect();
            ranks.len() < all.len()
        };
        let all = candidates(self.rank, self.size);
        if has_duplicates(&all) && has_duplicates(&self.unsettled(all)?) {
            return self.refuse();
        }
        self.follow_refusal()
    }

    fn follow_refusal(&self) -> Result<(), Error> {
        match self.is_default && !self.own_boards(self.refusal_name())?.is_empty() {
            true => self.refuse(),
            false => Ok(()),
        }
    }

    /// Shows the refusal on a board until all have seen it. Otherwise the slowest ranks of both
    /// jobs would find only each other, and make a job.
    fn refuse(&self) -> Result<(), Error> {
        let board = Board::create(self.size)?;
        board
            .header()
            .pid_namespace
            .store(pid_namespace().unwrap_or(0), SeqCst);
        board.header().name.store(self.refusal_name(), SeqCst);
        board.claim(self.rank)?;
        while self.began.elapsed() < self.timeout
            && !self.unsettled(candidates(self.rank, self.size))?.is_empty()
        {
            thread::sleep(Duration::from_millis(50));
        }
        board.header().name.store(0, SeqCst);
        // Its entry shows, for as long as this process lives, that it is looking for no job.
        mem::forget(board);
        Err(self.ambiguous())
    }

    fn refusal_name(&self) -> u64 {
        !self.name
    }

    /// Those of this rank's origin that have neither found their job nor been refused.
    fn unsettled(&self, mut candidates: Vec<Candidate>) -> Result<Vec<Candidate>, Error> {
        let mut settled = HashSet::new();
        for board in self.boards()? {
            if !is_open(&board, self.name) || arrived_pids(&board).count() == self.size {
                settled.extend(arrived_pids(&board));
            }
        }
        let own = Origin::of(process::id());
        candidates.retain(|it| {
            let is_alive = || !command_line(it.pid).is_empty();
            !settled.contains(&it.pid) && Origin::of(it.pid) == own && is_alive()
        });
        Ok(candidates)
    }

    /// Tells a user who starts one job from several terminals what to do. True if it has.
    fn hint_at_other_origin(&self) -> Result<bool, Error> {
        let boards = self.boards()?;
        let is_foreign = |it: &&Arc<Board>| is_open(it, self.name) && !self.is_own(it);
        let foreign = boards.iter().find(is_foreign);
        let Some(pid) = foreign.and_then(|board| arrived_pids(board).next()) else {
            return Ok(false);
        };
        print(&format!(
            "sysvdev: rank {} is still waiting for its rank 0. Process {pid} is a rank 0 of this \
             program, but another shell started it. If they are one job, start every rank with \
             the same -Dsysvdev.job=NAME",
            self.rank
        ));
        Ok(true)
    }

    fn open_boards(&self) -> Result<Vec<Arc<Board>>, Error> {
        let mut boards = self.own_boards(self.name)?;
        boards.retain(|board| arrived_pids(board).count() < self.size);
        Ok(boards)
    }

    fn own_boards(&self, name: u64) -> Result<Vec<Arc<Board>>, Error> {
        let mut boards = self.boards()?;
        boards.retain(|board| is_open(board, name) && self.is_own(board));
        Ok(boards)
    }

    /// A board of another PID namespace counts, so that its refusal can be explained.
    fn is_own(&self, board: &Board) -> bool {
        let has_own_origin = |pid| Origin::of(pid) == Origin::of(process::id());
        !self.is_default
            || board.header().pid_namespace.load(SeqCst) != pid_namespace().unwrap_or(0)
            || arrived_pids(board).next().is_some_and(has_own_origin)
    }

    /// This user's boards for jobs of this size.
    fn boards(&self) -> Result<Vec<Arc<Board>>, Error> {
        let segments = sysv::list().map_err(|error| Error::Refused(error.to_string()))?;
        let fitting = segments
            .into_iter()
            .filter(|(_, it)| it.is_private() && it.removed && it.bytes == self.board_bytes);
        Ok(fitting
            .filter_map(|(id, _)| Board::attach(id).ok())
            .collect())
    }

    fn ambiguous(&self) -> Error {
        Error::Refused(format!(
            "rank {} found two jobs of one name starting at once; \
             give each its own with -Dsysvdev.job=NAME",
            self.rank
        ))
    }

    fn timed_out(&self, absent: &[usize]) -> Error {
        Error::Refused(format!(
            "rank {} gave up after {} s: {} of {} never came. Start every rank with the same \
             -Dsysvdev.job=NAME and rank count, or else from one shell with the same folder, \
             main class and arguments; -Dsysvdev.startTimeout=SECONDS waits longer",
            self.rank,
            self.timeout.as_secs_f64(),
            name_ranks(absent),
            self.size,
        ))
    }
}

fn is_open(board: &Board, name: u64) -> bool {
    board.header().name.load(SeqCst) == name && board.failure().is_none()
}

/// The pids of the ranks that have arrived.
fn arrived_pids(board: &Board) -> impl Iterator<Item = u32> {
    let processes = board
        .entries()
        .iter()
        .map(|entry| entry.process.load(SeqCst));
    processes.filter(|it| *it != 0).map(|it| Process(it).pid())
}
