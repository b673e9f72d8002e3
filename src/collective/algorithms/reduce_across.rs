//! The reductions of an intercommunicator, in which a member folds the other group's operands.

use std::iter::once;

use super::call::CollectiveCall;
use super::reducer::Reducer;
use super::resumable;
use crate::collective::blocks::Blocks;
use crate::collective::failure::disagreement;
use crate::collective::funnel::Sources;
use crate::collective::messenger::Messenger;
use crate::collective::operation::{Function, Operation};
use crate::collective::piece::{Piece, pieces};
use crate::endpoint::{Call, Error};

/// The send buffer is one block, even in a Reduce_scatter.
#[inline(never)]
#[resumable]
pub(super) async fn reduce_across<'r>(
    call: &'r mut CollectiveCall<'_, impl Messenger>,
    operation: &Operation,
    function: Option<&'r mut dyn Function>,
    send: &'r impl Blocks,
    receive: &'r mut impl Blocks,
) -> Result<(), Error> {
    let edges = &call.peers()?.sources;
    let remote = Sources::in_a_row(edges.first().map_or(0, |it| it.member), edges.len());
    let (kind, root) = (operation.call, operation.root);
    let is_root = kind == Call::Reduce && call.rank() == root;
    let operand = match is_root {
        true => (receive.element(), receive.bytes(0)),
        false => (send.element(), send.bytes(0)),
    };
    let reducer = &mut Reducer::new(call, operation, function, operand, send, receive)?;
    if kind == Call::ReduceScatter {
        return reduce_scatter(reducer, &remote).await;
    }
    let receivers = match kind {
        Call::Reduce => root..root + 1,
        _ => remote.member(0)..remote.member(remote.count),
    };
    let most = reducer.piece_bytes();
    if is_root {
        for piece in pieces(reducer.receive, most) {
            reducer.fold(&remote, 0, &piece, true).await?;
        }
        return Ok(());
    }
    for piece in pieces(send, most) {
        reducer.contribute(receivers.clone(), 0, &piece).await?;
        if kind == Call::Allreduce {
            reducer.fold(&remote, 0, &piece, true).await?;
        }
    }
    Ok(())
}

/// A member knows only its own group's counts, so the other group first tells it where to cut.
#[resumable]
async fn reduce_scatter(
    reducer: &mut Reducer<'_, '_, impl Messenger, impl Blocks, impl Blocks>,
    remote: &Sources,
) -> Result<(), Error> {
    let (members, own_bytes) = (
        remote.member(0)..remote.member(remote.count),
        reducer.receive.bytes(0),
    );
    let length = (own_bytes as u64).to_ne_bytes();
    reducer.call.send_value(members.clone(), &length).await?;
    let (mut shares, mut total) = (Vec::new(), 0usize);
    for member in members {
        let length = reducer.call.receive_value(member).await?;
        let bytes = length.try_into().map_or(0, u64::from_ne_bytes) as usize;
        shares.push((member, total, bytes));
        total = total.saturating_add(bytes);
    }
    if total != reducer.send.bytes(0) {
        return Err(disagreement(format!(
            "this group's counts add up to {} bytes, but the other group's to {total}",
            reducer.send.bytes(0)
        )));
    }
    let (most, element) = (reducer.piece_bytes(), reducer.send.element());
    let longest = shares.iter().fold(own_bytes, |most, it| most.max(it.2));
    for at in (0..longest.max(1)).step_by(most) {
        for &(member, start, bytes) in shares.iter().filter(|it| at < it.2 || at == 0) {
            let piece = Piece {
                element,
                block_bytes: bytes,
                at: start + at,
                len: most.min(bytes - at),
            };
            reducer.contribute(once(member), 0, &piece).await?;
        }
        if let Some(piece) = Piece::of(reducer.receive, 0, at, most) {
            reducer.fold(remote, 0, &piece, true).await?;
        }
    }
    Ok(())
}
