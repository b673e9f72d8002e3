//! The collectives of an endpoint: each borrows its team, runs its algorithm, and deals with failure.

use super::along_edges::exchange_along_edges;
use super::call::CollectiveCall;
use super::dispatch::{barrier_on, barrier_signature, run_on, signature};
use super::exchange::exchange_direct;
use super::values::{Combiner, exscan_chain, reduce_binomial, scan_chain};
use super::{boxed, resumable};
use crate::collective::blocks::{Blocks, Snapshot};
use crate::collective::call_id::CallId;
use crate::collective::failure::conclude;
use crate::collective::operation::{Function, Operation, Overlap};
use crate::endpoint::{Call, EndpointGuard, Error, Signature};

#[inline(always)]
#[resumable]
pub async fn barrier(guard: &mut EndpointGuard<'_>, id: CallId) -> Result<(), Error> {
    barrier_as(guard, id, false).await
}

#[inline(always)]
#[resumable]
pub async fn barrier_as(
    guard: &mut EndpointGuard<'_>,
    id: CallId,
    is_non_blocking: bool,
) -> Result<(), Error> {
    let team = guard.borrow_team(id.context, id.sequence)?;
    let outcome = barrier_on(guard, &team, id, is_non_blocking).await;
    conclude(
        guard,
        team,
        id,
        || barrier_signature(is_non_blocking),
        outcome,
    )
}

/// [`run`] for an Alltoall of uneven blocks alone, so that no other algorithm is compiled for them.
#[resumable]
pub async fn exchange(
    guard: &mut EndpointGuard<'_>,
    id: CallId,
    operation: &Operation,
    send: &impl Blocks,
    receive: &mut impl Blocks,
) -> Result<(), Error> {
    let team = guard.borrow_team(id.context, id.sequence)?;
    let signature = signature(operation, false, send);
    let outcome = match CollectiveCall::new(guard, &team, id, signature) {
        Err(error) => Err(error),
        Ok(mut call) if operation.is_across => {
            exchange_along_edges(&mut call, operation, send, receive).await
        }
        Ok(mut call) => exchange_direct(&mut call, Call::Alltoall, operation, send, receive).await,
    };
    conclude(guard, team, id, || signature, outcome)
}

/// Runs any collective but a barrier. The buffers overlap only as a reduction's may.
#[inline(always)]
#[resumable]
pub async fn run(
    guard: &mut EndpointGuard<'_>,
    id: CallId,
    operation: &Operation,
    function: Option<&mut dyn Function>,
    send: &impl Blocks,
    receive: &mut impl Blocks,
) -> Result<(), Error> {
    let (team, has_function) = (
        guard.borrow_team(id.context, id.sequence)?,
        function.is_some(),
    );
    let outcome = run_on(guard, &team, id, operation, function, send, receive).await;
    let signature = || signature(operation, has_function, send);
    conclude(guard, team, id, signature, outcome)
}

/// As [`run`], for any overlap. A reduction reads each piece before it writes it, so it can work
/// on one block in place. Otherwise the send buffer is copied first.
#[resumable]
pub async fn run_in_place(
    guard: &mut EndpointGuard<'_>,
    id: CallId,
    operation: &mut Operation,
    function: Option<&mut dyn Function>,
    send: &impl Blocks,
    receive: &mut impl Blocks,
) -> Result<(), Error> {
    if matches!(operation.overlap, Overlap::None | Overlap::InPlace)
        || operation.overlap == Overlap::Whole && operation.call.reduces()
    {
        return boxed(run(guard, id, operation, function, send, receive)).await;
    }
    let copy = guard.unlocked(|| Snapshot::of(send))?;
    operation.overlap = Overlap::None;
    boxed(run(guard, id, operation, function, &copy, receive)).await
}

/// Runs a Reduce, an Allreduce, a Scan or an Exscan of values of any length. They stay in rank
/// order, so `combine` need not commute. Gives None on the members that get no result.
#[resumable]
pub async fn combine(
    guard: &mut EndpointGuard<'_>,
    (id, operation): (CallId, Operation),
    value: Vec<u8>,
    combine: Combiner<'_>,
) -> Result<Option<Vec<u8>>, Error> {
    let team = guard.borrow_team(id.context, id.sequence)?;
    let signature = Signature::of(operation.call, operation.root, None);
    let root = (operation.call == Call::Reduce).then_some(operation.root);
    let outcome = match (
        CollectiveCall::new(guard, &team, id, signature),
        operation.call,
    ) {
        (Err(error), _) => Err(error),
        (Ok(mut call), Call::Scan) => scan_chain(&mut call, value, combine).await.map(Some),
        (Ok(mut call), Call::Exscan) => exscan_chain(&mut call, value, combine).await,
        (Ok(mut call), _) => reduce_binomial(&mut call, root, value, combine).await,
    };
    conclude(guard, team, id, || signature, outcome)
}
