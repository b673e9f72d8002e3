//! Collective operations, built on the endpoint's messages.
//!
//! Data moves in pieces of one fragment, which the receiver copies or reduces straight from shared
//! memory. Every message carries the call's signature, so members that disagree find out before any
//! data is used.
//!
//! Each algorithm is an `async fn`. It is suspended only for a caller that may not block; for any
//! other, [`complete`] runs it to its end in one poll.

// An `async fn` does not pass `inline` on to its body, and keeps its arguments twice.
#![allow(clippy::manual_async_fn)]

mod barrier;
mod blocks;
mod broadcast;
mod call;
mod call_id;
mod dispatch;
mod exchange;
mod failure;
mod hierarchy;
mod in_place;
mod kernel;
mod piece;
mod reduce;
mod reduce_scatter;
mod reducer;
mod scan;
mod user_op;

pub use blocks::{Blocks, Snapshot};
pub use call_id::CallId;
pub use dispatch::{Operation, barrier, combine, complete, finalize, run};
pub use failure::give_up;
pub use in_place::run_in_place;
