//! The transport among the ranks of one host, through their inboxes in shared memory.

mod atomic;
mod doorbell;
mod inbox;
mod links;
mod pool;
mod receiver;
mod ring;
mod sender;
mod stores;

pub use doorbell::Alarm;
pub use inbox::{Geometry, Inbox};
pub(super) use links::LocalLinks;
pub use links::{LONGEST_PIECE_BYTES, Shared, Sleeper};
pub use ring::INLINE_BYTES;
