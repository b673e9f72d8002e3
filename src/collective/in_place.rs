//! Collectives whose send and receive buffers may be the same memory.

use super::blocks::Blocks;
use super::call_id::CallId;
use super::dispatch::{Operation, run, run_overlapping};
use crate::endpoint::{EndpointGuard, Error};

/// Where the buffers may overlap, the send buffer is copied first.
pub async fn run_in_place(
    guard: &mut EndpointGuard<'_>,
    (id, operation, may_overlap): (CallId, Operation, bool),
    send: &impl Blocks,
    receive: &mut impl Blocks,
) -> Result<(), Error> {
    match may_overlap {
        true => run_overlapping(guard, id, operation, send, receive).await,
        false => run(guard, id, operation, send, receive).await,
    }
}
