//! The collectives of an endpoint: each borrows its team, runs its algorithm, and deals with failure.

use super::call::CollectiveCall;
use super::dispatch::{BARRIER, barrier_on, run_on, signature};
use super::values::{Combiner, reduce_binomial, scan_chain};
use super::{boxed, resumable};
use crate::collective::blocks::{Blocks, Snapshot};
use crate::collective::call_id::CallId;
use crate::collective::failure::conclude;
use crate::collective::operation::{Function, Operation, Overlap};
use crate::endpoint::{Call, EndpointGuard, Error, Signature};

#[inline(always)]
#[resumable]
pub async fn barrier(guard: &mut EndpointGuard<'_>, id: CallId) -> Result<(), Error> {
    let team = guard.borrow_team(id.context, id.sequence)?;
    let outcome = barrier_on(guard, &team, id).await;
    conclude(guard, team, id, || BARRIER, outcome)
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
    if operation.overlap == Overlap::None
        || operation.overlap == Overlap::Whole && operation.call.reduces()
    {
        return boxed(run(guard, id, operation, function, send, receive)).await;
    }
    let copy = guard.unlocked(|| Snapshot::of(send))?;
    operation.overlap = Overlap::None;
    boxed(run(guard, id, operation, function, &copy, receive)).await
}

/// Runs a Reduce, an Allreduce or else a Scan of values of any length. They stay in rank order, so
/// `combine` need not commute. Gives None on the members of a Reduce that are not its root.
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
        (Ok(mut call), _) => reduce_binomial(&mut call, root, value, combine).await,
    };
    conclude(guard, team, id, || signature, outcome)
}
