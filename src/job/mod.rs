//! A job's process table: how ranks meet, whether they live, and what they wait for.
//!
//! ```
//! use sysvdev::job::{Board, PeerState, Member};
//! use sysvdev::sysv::SegmentId;
//!
//! let member = Member::join(Board::create(1)?, 0)?;
//! let cards = member.exchange(SegmentId(7))?;
//! member.confirm()?;
//! assert_eq!(cards[0].inbox, Some(SegmentId(7)));
//! member.finish();
//! assert_eq!(member.peer_state(0), PeerState::Finished);
//! # Ok::<(), sysvdev::job::Error>(())
//! ```

mod abroad;
mod alike;
mod blocked;
mod board;
mod diagnosis;
mod ending;
mod handle;
mod member;
mod note;
mod pulse;
mod rendezvous;
mod report;
mod stall;
mod stamp;
#[cfg(test)]
mod tests;
mod watch;

use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use abroad::REPORTER;
pub use alike::Alike;
pub use blocked::Blocked;
pub use board::Board;
pub use ending::{ExitReason, Failure};
pub use handle::RankHandle;
pub use member::{Member, PeerInfo, PeerState};
pub use pulse::monotonic_nanos;
pub use rendezvous::meet;
pub use stall::{BlockedState, Collective, Unmatched, Wait};
pub use stamp::{PIPES_VARIABLE, Stamp, accept_stamps, pipe_inode, write_stamped};
pub use watch::{ancestors, command_line, open_pidfd, stat_field};

use crate::sysv;

pub const MAX_RANKS: usize = 1024;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    System(#[from] sysv::Error),
    #[error("rank {rank} cannot start, because rank {lost} {why}")]
    Lost {
        rank: usize,
        lost: usize,
        why: String,
    },
    #[error("{0}")]
    Refused(String),
}

/// Locks data that stays valid even if a holder panicked.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// "rank 3" or "ranks 0, 2-5", from ascending ranks.
pub(crate) fn name_ranks(ranks: &[usize]) -> String {
    let runs = ranks.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, _, .., last] => format!("{first}-{last}"),
        [first, last] => format!("{first}, {last}"),
        _ => run[0].to_string(),
    });
    let noun = if ranks.len() == 1 { "rank" } else { "ranks" };
    format!("{noun} {}", runs.collect::<Vec<_>>().join(", "))
}

/// Writes to standard error in one piece. A closed pipe is no reason to fail a call.
pub(crate) fn print(text: &str) {
    let _ = io::stderr().write_all(format!("{}\n", text.trim_end()).as_bytes());
}
