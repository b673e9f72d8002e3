//! Collective operations, built on the endpoint's messages.
//!
//! Data moves in pieces of one fragment, which the receiver copies or reduces straight from shared
//! memory. Every message carries the call's signature, so members that disagree find out before any
//! data is used.
//!
//! Each algorithm is an `async fn`. It is suspended only for a caller that may not block; for any
//! other, [`complete`] runs it to its end in one poll.

mod blocks;
mod call;
mod dispatch;
mod hierarchy;
mod kernel;
mod movement;
mod reduce;
mod user_op;

pub use blocks::{Blocks, Snapshot};
pub use call::{CallId, give_up};
pub use dispatch::{Operation, barrier, combine, complete, finalize, run, run_overlapping};
