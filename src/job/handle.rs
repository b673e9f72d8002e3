//! The ranks that run in this process: one, or several if they are threads.

use std::sync::{Arc, Mutex};

use super::board::Board;
use super::error::Error;
use super::member::Member;
use crate::os::mutex::lock;
use crate::sysv::SegmentId;

/// An index into this process's table of ranks, whose rows last as long as the process. Any
/// number is safe to use: one that names no row gives an error.
#[derive(Clone, Copy)]
pub struct RankHandle(pub usize);

struct LocalRank {
    board: Arc<Board>,
    rank: usize,
    /// That of the latest Init..Finalize cycle.
    member: Option<Arc<Member>>,
}

static RANKS: Mutex<Vec<LocalRank>> = Mutex::new(Vec::new());

impl RankHandle {
    pub fn new(board: Arc<Board>, rank: usize) -> RankHandle {
        let mut ranks = lock(&RANKS);
        ranks.push(LocalRank {
            board,
            rank,
            member: None,
        });
        RankHandle(ranks.len() - 1)
    }

    /// For a rank on the board that a launcher has made. Ranks that are threads share one
    /// attachment.
    pub fn attach(board: SegmentId, rank: usize) -> Result<RankHandle, Error> {
        let latest = lock(&RANKS).last().map(|it| it.board.clone());
        let shared = latest.filter(|it| it.id() == board);
        let board = shared.map_or_else(|| Board::attach(board), Ok)?;
        Ok(RankHandle::new(board, rank))
    }

    pub fn board_and_rank(self) -> Result<(Arc<Board>, usize), Error> {
        self.with(|it| (it.board.clone(), it.rank))
    }

    pub fn set_board(self, board: Arc<Board>) -> Result<(), Error> {
        self.with(|it| it.board = board)
    }

    /// Makes the member of this rank's next Init..Finalize cycle.
    pub fn begin_cycle(self) -> Result<(), Error> {
        let (board, rank) = self.board_and_rank()?;
        let member = Arc::new(Member::join(board, rank)?);
        self.with(|it| it.member = Some(member))
    }

    /// That of the latest cycle.
    pub fn member(self) -> Result<Arc<Member>, Error> {
        let member = self.with(|it| it.member.clone())?;
        member.ok_or_else(|| Error::Refused("this rank has not joined its job".into()))
    }

    fn with<T>(self, action: impl FnOnce(&mut LocalRank) -> T) -> Result<T, Error> {
        let unknown = || {
            Error::Refused(format!(
                "there is no rank handle {} in this process",
                self.0
            ))
        };
        lock(&RANKS).get_mut(self.0).map(action).ok_or_else(unknown)
    }
}
