//! A job's process table: how ranks find each other, whether they live, and what they wait for.
//!
//! ```
//! use sysvdev::job::{Board, PeerState, Member};
//! use sysvdev::sysv::SegmentId;
//!
//! let member = Member::join(Board::create(1)?, 0)?;
//! let peers = member.exchange(SegmentId(7))?;
//! member.confirm()?;
//! assert_eq!(peers[0].inbox, Some(SegmentId(7)));
//! member.finish();
//! assert_eq!(member.peer_state(0), PeerState::Finished);
//! # Ok::<(), sysvdev::job::Error>(())
//! ```

mod alike;
mod blocked;
mod board;
mod deadlock;
#[cfg(not(portable))]
mod discovery;
mod error;
mod exit;
mod handle;
mod heartbeat;
mod hosts;
mod member;
mod ranks;
mod remote;
mod seq_lock;
#[cfg(not(portable))]
mod stamp;
mod start;
#[cfg(test)]
mod tests;
mod topology;
#[cfg_attr(portable, path = "unwatched.rs")]
mod watch;

pub use alike::Alike;
pub use blocked::Blocked;
pub use board::{Board, PeerInfo};
pub use deadlock::{BlockedState, Collective, Unmatched, Wait};
#[cfg(not(portable))]
pub use discovery::discover;
pub use error::Error;
pub use exit::{ExitReason, Failure};
pub use handle::RankHandle;
pub use member::{Member, PeerState};
pub use ranks::MAX_RANKS;
pub(crate) use ranks::name_ranks;
pub use remote::REPORTER;
#[cfg(not(portable))]
pub use stamp::{PIPES_VARIABLE, Stamp, accept_stamps, write_stamped};
pub use topology::{Location, Topology, Tree};
