//! Collective operations, built on the endpoint's messages.
//!
//! Data moves in pieces of one fragment, which the receiver copies or reduces straight from shared
//! memory. Every message carries the call's signature, so members that disagree find out before any
//! data is used.
//!
//! Each algorithm is written once, as an `async fn`, and compiled in two forms.

pub mod blocking;
mod blocks;
mod call_id;
mod failure;
mod funnel;
mod local;
mod messenger;
mod operation;
mod operator;
mod piece;
pub mod suspendable;

pub use blocks::{Blocks, Snapshot};
pub use call_id::CallId;
pub use failure::{finalize, give_up};
pub use local::reduce_local;
pub use messenger::Messenger;
pub use operation::{Function, Operation, Overlap};
