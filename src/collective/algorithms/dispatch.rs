//! Chooses the algorithm of a call on buffers.

use super::along_edges::exchange_along_edges;
use super::barrier::barrier;
use super::broadcast::{broadcast, broadcast_from};
use super::call::CollectiveCall;
use super::exchange::exchange_direct;
use super::hierarchy::{Hierarchy, reborrow};
use super::reduce_across::reduce_across;
use super::{boxed, resumable};
use super::{combined, reduce};
use crate::collective::blocks::Blocks;
use crate::collective::call_id::CallId;
use crate::collective::messenger::Messenger;
use crate::collective::operation::{Function, Operation};
use crate::endpoint::{Call, Error, Fault, Signature, Team};

#[inline(always)]
pub(super) fn barrier_signature(is_non_blocking: bool) -> Signature {
    Signature::of(Call::Barrier, 0, None).in_mode(false, is_non_blocking)
}

/// What the members of a call must agree on.
#[inline(always)]
pub(super) fn signature(
    operation: &Operation,
    has_function: bool,
    send: &impl Blocks,
) -> Signature {
    let is_built_in = operation.call.reduces() && !has_function && !operation.is_deferred;
    let reduction = is_built_in.then_some(operation.reduction);
    let signature = Signature::of(operation.call, operation.root, reduction)
        .in_mode(operation.is_across, operation.is_non_blocking)
        .on(operation.basic);
    // These choose their algorithm by the length, so members must be seen to agree on it.
    match operation.call {
        Call::Reduce | Call::Allreduce if !operation.is_across => {
            signature.carrying(send.element(), send.bytes(0))
        }
        _ => signature,
    }
}

/// A barrier's algorithm alone, which tells nobody of a failure.
#[inline(always)]
#[resumable]
pub async fn barrier_on(
    messenger: &mut impl Messenger,
    team: &Team,
    id: CallId,
    is_non_blocking: bool,
) -> Result<(), Error> {
    let call = &mut CollectiveCall::new(messenger, team, id, barrier_signature(is_non_blocking))?;
    match Hierarchy::of(call, 0, true) {
        Some(hierarchy) => boxed(hierarchy.barrier(call)).await,
        None => barrier(call).await,
    }
}

/// Likewise for any other collective. The buffers overlap only as a reduction's may.
#[inline(always)]
#[resumable]
pub async fn run_on(
    messenger: &mut impl Messenger,
    team: &Team,
    id: CallId,
    operation: &Operation,
    mut function: Option<&mut dyn Function>,
    send: &impl Blocks,
    receive: &mut impl Blocks,
) -> Result<(), Error> {
    // The messages of a direct Allreduce are those of an Allgather.
    let kind = if operation.is_deferred {
        Call::Allgather
    } else {
        operation.call
    };
    let root = operation.root;
    let signature = signature(operation, function.is_some(), send);
    let call = &mut CollectiveCall::new(messenger, team, id, signature)?;
    let function = reborrow(&mut function);
    if operation.is_across || kind.is_among_neighbours() {
        return match kind.reduces() {
            true => boxed(reduce_across(call, operation, function, send, receive)).await,
            false => boxed(exchange_along_edges(call, operation, send, receive)).await,
        };
    }
    let (sent, received) = kind.blocks(call.rank() == root, call.size());
    if send.count() < sent || receive.count() < received {
        return Err(Fault::Collective("a buffer lacks a block for some rank".into()).into());
    }
    if matches!(kind, Call::Reduce | Call::Allreduce)
        && let Some(hierarchy) = Hierarchy::of(call, root, function.is_none())
    {
        return boxed(hierarchy.reduce(call, operation, function, send, receive)).await;
    }
    match kind {
        Call::Bcast if call.rank() == root => boxed(broadcast_from(call, send)).await,
        Call::Bcast => boxed(broadcast(call, root, receive)).await,
        _ if kind.reduces() => boxed(reduce::run(call, operation, function, send, receive)).await,
        _ if combined::suits(call, operation, receive) => {
            boxed(combined::run(call, kind, send, receive)).await
        }
        _ => boxed(exchange_direct(call, kind, operation, send, receive)).await,
    }
}
