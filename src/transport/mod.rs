//! Moves fragments of messages between ranks, in order for each pair.
//!
//! The endpoint sees only [`Links`]: it pushes a [`Header`] and some bytes to a rank, or is told
//! that there is no room, and it peeks at and takes the next fragment from a rank. Nothing here
//! blocks, matches or buffers. `Links` routes each call to `shm` for a rank of this host, and to
//! `net` for any other.

mod error;
mod header;
mod links;
mod net;
mod shm;

pub use error::Error;
pub use header::{Fragment, Header, Kind, MAX_MESSAGE_BYTES};
pub use links::Links;
pub(crate) use net::{FRAGMENT_BYTES, Library, LibraryLoan, Pings, Silence};
pub use shm::{Alarm, Geometry, INLINE_BYTES, Inbox, LONGEST_PIECE_BYTES, Shared, Sleeper};
