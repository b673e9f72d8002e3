//! The entry points, which choose each call's algorithm.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use super::barrier::barrier_flat;
use super::blocks::Blocks;
use super::broadcast::broadcast_linear;
use super::call::CollectiveCall;
use super::call_id::CallId;
use super::exchange::exchange_direct;
use super::failure::stray;
use super::hierarchy::Hierarchy;
use super::reduce;
use super::user_op::{self, Function};
use crate::datatype::Reduction;
use crate::endpoint::{Call, EndpointGuard, Error, Fault, Signature};

/// A collective on buffers. `root` and `reduction` are 0 and `Max` where they do not apply.
#[derive(Clone, Copy)]
pub struct Operation {
    pub call: Call,
    pub root: usize,
    pub reduction: Reduction,
}

/// Runs a collective for a caller that may block.
#[inline(always)]
pub fn complete<T>(collective: impl Future<Output = T>) -> T {
    match pin!(collective).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => unreachable!("a caller that may block is never suspended"),
    }
}

#[inline(always)]
pub fn barrier(
    guard: &mut EndpointGuard<'_>,
    id: CallId,
) -> impl Future<Output = Result<(), Error>> {
    #[inline(always)]
    async move {
        let team = guard.borrow_team(id.context)?;
        let mut call =
            CollectiveCall::begin(guard, &team, id, Signature::of(Call::Barrier, 0, None))?;
        let outcome = match Hierarchy::of(&call, 0) {
            Some(hierarchy) => Box::pin(hierarchy.barrier(&mut call)).await,
            None => barrier_flat(&mut call).await,
        };
        call.end(outcome)?;
        guard.return_team(team);
        Ok(())
    }
}

/// Runs any collective but a barrier. The buffers must not overlap.
#[inline(always)]
pub fn run(
    guard: &mut EndpointGuard<'_>,
    id: CallId,
    operation: Operation,
    send: &impl Blocks,
    receive: &mut impl Blocks,
) -> impl Future<Output = Result<(), Error>> {
    #[inline(always)]
    async move {
        let Operation {
            call: kind,
            root,
            reduction,
        } = operation;
        let mut signature = Signature::of(kind, root, kind.reduces().then_some(reduction));
        // These choose their algorithm by the length, so members must be seen to agree on it.
        if matches!(kind, Call::Reduce | Call::Allreduce) {
            signature = signature.carrying(send.element(), send.bytes(0));
        }
        let team = guard.borrow_team(id.context)?;
        let mut call = CollectiveCall::begin(guard, &team, id, signature)?;
        let (sent, received) = kind.blocks(call.rank() == root, call.size());
        let hierarchy = match kind {
            Call::Bcast | Call::Reduce | Call::Allreduce => Hierarchy::of(&call, root),
            _ => None,
        };
        let outcome = match (kind, hierarchy) {
            _ if send.count() < sent || receive.count() < received => {
                Err(Fault::Collective("a buffer lacks a block for some rank".into()).into())
            }
            (Call::Bcast, Some(it)) => Box::pin(it.broadcast(&mut call, send, receive)).await,
            (_, Some(it)) => Box::pin(it.reduce(&mut call, kind, reduction, send, receive)).await,
            (Call::Bcast, None) => broadcast_linear(&mut call, root, send, receive).await,
            _ if kind.reduces() => {
                reduce::run(&mut call, kind, root, reduction, send, receive).await
            }
            _ => exchange_direct(&mut call, kind, root, send, receive).await,
        };
        call.end(outcome)?;
        guard.return_team(team);
        Ok(())
    }
}

/// Runs a Reduce, an Allreduce or else a Scan by the caller's function. The operands stay in rank
/// order, so it need not commute. Gives None on the members of a Reduce that are not its root.
pub async fn combine(
    guard: &mut EndpointGuard<'_>,
    id: CallId,
    Operation {
        call: kind, root, ..
    }: Operation,
    value: Vec<u8>,
    function: Function<'_>,
) -> Result<Option<Vec<u8>>, Error> {
    let team = guard.borrow_team(id.context)?;
    let mut call = CollectiveCall::begin(guard, &team, id, Signature::of(kind, root, None))?;
    let outcome = match (kind, Hierarchy::of(&call, root)) {
        (Call::Reduce | Call::Allreduce, Some(it)) => {
            Box::pin(it.combine(&mut call, kind, value, function)).await
        }
        (Call::Reduce | Call::Allreduce, None) => {
            user_op::reduce_binomial(&mut call, kind, root, value, function).await
        }
        _ => user_op::scan_chain(&mut call, value, function)
            .await
            .map(Some),
    };
    let result = call.end(outcome)?;
    guard.return_team(team);
    Ok(result)
}

/// Closes the endpoint, and reports a collective whose members disagreed without noticing.
pub fn finalize(guard: EndpointGuard) -> Result<(), Error> {
    guard
        .finalize()?
        .map_or(Ok(()), |envelope| Err(stray(&envelope)))
}
