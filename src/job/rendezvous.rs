//! How ranks started by hand find their board, with no key that a kill could leave behind.
//!
//! Rank 0 creates the board and writes a hash of the job's name in it. The others look for it in
//! the kernel's list of segments. The name is erased when the last rank arrives or one fails.

use std::os::unix::fs::MetadataExt;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};
use std::{fs, thread};

use uuid::Uuid;

use super::watch::Watch;
use super::{Board, Ending, Error, name_ranks};
use crate::sysv;

/// Waits until all `size` ranks of the job called `name` have arrived, for `patience` at most.
pub fn meet(name: &str, rank: usize, size: usize, patience: Duration) -> Result<Arc<Board>, Error> {
    let meeting = Meeting {
        name: Uuid::new_v5(&Uuid::nil(), name.as_bytes()).as_u64_pair().0,
        rank,
        size,
        board_bytes: Board::bytes_for(size)?,
        began: Instant::now(),
        patience,
    };
    if rank >= size {
        return Err(Error::Refused(format!(
            "there is no rank {rank} in a job of {size}; the arguments are RANK NP sysvdev"
        )));
    }
    let board = match rank {
        0 => meeting.open()?,
        _ => meeting.find()?,
    };
    let outcome = meeting.await_everyone(&board);
    board.header().name.store(0, SeqCst);
    if let Err(Error::Refused(why)) = &outcome {
        board.end(rank, &Ending::GaveUp(why.clone()));
    }
    board.ring();
    outcome.map(|()| board)
}

struct Meeting {
    /// Never 0, since a UUID has version bits.
    name: u64,
    rank: usize,
    size: usize,
    board_bytes: usize,
    began: Instant,
    patience: Duration,
}

impl Meeting {
    fn open(&self) -> Result<Arc<Board>, Error> {
        sysv::reclaim_orphans();
        if let Some(earlier) = self.open_boards()?.first() {
            // It is refused in the name of the process that is rank 0 there.
            earlier.claim(0)?;
        }
        let board = Board::create(self.size)?;
        board.claim(0)?;
        board.header().pid_namespace.store(pid_namespace(), SeqCst);
        board.header().name.store(self.name, SeqCst);
        // Of two that open at once, at least the later sees the other here.
        let boards = self.open_boards()?;
        if boards.iter().any(|other| other.id() != board.id()) {
            let error = self.ambiguous();
            board.end(0, &Ending::GaveUp(error.to_string()));
            return Err(error);
        }
        Ok(board)
    }

    fn find(&self) -> Result<Arc<Board>, Error> {
        loop {
            match self.open_boards()?.as_slice() {
                [] if self.began.elapsed() >= self.patience => return Err(self.timed_out(&[0])),
                [] => thread::sleep(Duration::from_millis(10).max(self.began.elapsed() / 100)),
                [board] if board.header().pid_namespace.load(SeqCst) != pid_namespace() => {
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
            let is_absent = |rank: &usize| board.seats()[*rank].process.load(SeqCst) == 0;
            let absent: Vec<usize> = (0..self.size).filter(is_absent).collect();
            match board.check_start(self.rank, &mut watch, |_| true) {
                Ok(()) if absent.is_empty() => Some(Ok(())),
                Ok(()) if self.began.elapsed() < self.patience => None,
                Ok(()) => Some(Err(self.timed_out(&absent))),
                failed => Some(failed),
            }
        })
    }

    fn open_boards(&self) -> Result<Vec<Arc<Board>>, Error> {
        let segments = sysv::list().map_err(|error| Error::Refused(error.to_string()))?;
        let candidates = segments
            .into_iter()
            .filter(|(_, it)| it.is_private() && it.removed && it.bytes == self.board_bytes);
        let is_open = |board: &Arc<Board>| {
            board.header().name.load(SeqCst) == self.name && board.failure().is_none()
        };
        let boards = candidates.filter_map(|(id, _)| Board::attach(id).ok());
        Ok(boards.filter(is_open).collect())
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
             -Dsysvdev.job=NAME and rank count, or else with the same folder, main class and \
             arguments; -Dsysvdev.startTimeout=SECONDS waits longer",
            self.rank,
            self.patience.as_secs_f64(),
            name_ranks(absent),
            self.size,
        ))
    }
}

fn pid_namespace() -> u64 {
    fs::metadata("/proc/self/ns/pid").map_or(0, |namespace| namespace.ino())
}
