//! Collectives whose send and receive buffers may be the same memory.

use super::blocks::{Blocks, Snapshot};
use super::call_id::CallId;
use super::dispatch::{Operation, run};
use crate::endpoint::{EndpointGuard, Error};

/// Where the buffers may overlap, the send buffer is copied first.
#[inline(always)]
pub fn run_in_place(
    guard: &mut EndpointGuard<'_>,
    (id, operation, may_overlap): (CallId, Operation, bool),
    send: &impl Blocks,
    receive: &mut impl Blocks,
) -> impl Future<Output = Result<(), Error>> {
    async move {
        if !may_overlap {
            return run(guard, id, operation, send, receive).await;
        }
        let copy = guard.unlocked(|| Snapshot::of(send))?;
        run(guard, id, operation, &copy, receive).await
    }
}
