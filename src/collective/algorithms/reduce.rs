//! Reduce and Allreduce of buffers.
//!
//! Every algorithm adds in pairs: it splits the members at the largest power of two below their
//! count, and so on. So the result has the same bits on every member, at any length and in every run.

use std::iter::once;

use super::broadcast::broadcast;
use super::call::{CollectiveCall, FEW_MEMBERS, check_own_block};
use super::reduce_scatter::reduce_scatter_direct;
use super::reducer::Reducer;
use super::scan::{exscan_chain, scan_chain};
use super::{boxed, resumable};
use crate::collective::blocks::Blocks;
use crate::collective::funnel::{Funnel, Sources};
use crate::collective::messenger::Messenger;
use crate::collective::operation::{Function, Operation};
use crate::collective::piece::{PIECE_BYTES, Piece, pieces};
use crate::endpoint::{Call, Error};

/// Up to here, a few members each fold everything rather than wait for one another's results.
const SHORT_BYTES: usize = 1024;
/// A member's pieces for so many others fit its pool, with room to spare.
const MOST_OWNERS: usize = 32;
/// A tree passes each piece through about as many folds as an owner among this many members makes.
const MEMBERS_PER_TREE_PIECE: usize = 16;

/// Checks the arguments of any reduction, and chooses its algorithm.
#[inline(always)]
#[resumable]
pub(super) async fn run<'r>(
    call: &'r mut CollectiveCall<'_, impl Messenger>,
    operation: &Operation,
    function: Option<&'r mut dyn Function>,
    send: &'r impl Blocks,
    receive: &'r mut impl Blocks,
) -> Result<(), Error> {
    let (rank, size, kind) = (call.rank(), call.size(), operation.call);
    let own_block = if kind == Call::ReduceScatter { rank } else { 0 };
    let bytes = send.bytes(own_block);
    let operand = (send.element(), bytes);
    let reducer = &mut Reducer::new(call, operation, function, operand, send, receive)?;
    let has_result = match kind {
        Call::Reduce => rank == operation.root,
        Call::Exscan => rank > 0,
        _ => true,
    };
    if let Some(piece) = Piece::of(send, own_block, 0, 0).filter(|_| has_result) {
        check_own_block(reducer.call, &piece, reducer.receive, 0)?;
    }
    // A function costs more than a kernel, so two members share the work on long operands.
    let is_direct = size <= 2 && (bytes <= PIECE_BYTES || !reducer.has_function())
        || size <= FEW_MEMBERS && bytes <= SHORT_BYTES;
    match kind {
        Call::Allreduce if is_direct => boxed(allreduce_direct(reducer)).await,
        Call::Reduce if is_direct => boxed(reduce_linear(reducer, operation.root)).await,
        Call::Allreduce => reduce_many(reducer, None).await,
        Call::Reduce => reduce_many(reducer, Some(operation.root)).await,
        Call::ReduceScatter => boxed(reduce_scatter_direct(reducer)).await,
        Call::Exscan => boxed(exscan_chain(reducer)).await,
        _ => boxed(scan_chain(reducer)).await,
    }
}

/// Without a root, all members get the result.
#[inline(never)]
#[resumable]
async fn reduce_many(
    reducer: &mut Reducer<'_, '_, impl Messenger, impl Blocks, impl Blocks>,
    root: Option<usize>,
) -> Result<(), Error> {
    let (is_flat, size) = (reducer.call.is_flat(), reducer.call.size());
    let tree_pieces = if is_flat {
        1
    } else {
        size.div_ceil(MEMBERS_PER_TREE_PIECE)
    };
    match root {
        _ if reducer.send.bytes(0) > tree_pieces * reducer.call.piece_bytes() => {
            boxed(reduce_scatter_gather(reducer, root)).await
        }
        Some(root) if is_flat => boxed(reduce_linear(reducer, root)).await,
        Some(_) => boxed(reduce_tree(reducer, root)).await,
        None => {
            boxed(reduce_tree(reducer, None)).await?;
            boxed(broadcast(reducer.call, 0, reducer.receive)).await
        }
    }
}

/// Every member sends its operand to all the others, and folds all operands itself.
#[inline(always)]
#[resumable]
async fn allreduce_direct(
    reducer: &mut Reducer<'_, '_, impl Messenger, impl Blocks, impl Blocks>,
) -> Result<(), Error> {
    let all = Sources::in_a_row(0, reducer.call.size());
    for piece in pieces(reducer.send, reducer.exchange_piece_bytes()) {
        reducer.contribute(reducer.call.others(), 0, &piece).await?;
        reducer.fold(&all, 0, &piece, true).await?;
    }
    Ok(())
}

/// Every member sends its operand to the root, which folds them.
#[resumable]
async fn reduce_linear(
    reducer: &mut Reducer<'_, '_, impl Messenger, impl Blocks, impl Blocks>,
    root: usize,
) -> Result<(), Error> {
    let all = Sources::in_a_row(0, reducer.call.size());
    for piece in pieces(reducer.send, reducer.piece_bytes()) {
        match reducer.call.rank() == root {
            true => reducer.fold(&all, 0, &piece, true).await?,
            false => reducer.contribute(once(root), 0, &piece).await?,
        }
    }
    Ok(())
}

/// The operands are folded on their way to the first member, which passes the result to any root.
#[resumable]
async fn reduce_tree(
    reducer: &mut Reducer<'_, '_, impl Messenger, impl Blocks, impl Blocks>,
    root: Option<usize>,
) -> Result<(), Error> {
    let (rank, most) = (reducer.call.rank(), reducer.piece_bytes());
    let Funnel { sources, parent } = reducer.call.funnel();
    let next = parent.or(root.filter(|root| *root != 0)).into_iter();
    for piece in pieces(reducer.send, most) {
        if sources.count == 1 {
            boxed(reducer.contribute(next.clone(), 0, &piece)).await?;
        } else {
            let keeps = root.is_none_or(|root| root == rank && rank == 0);
            reducer.fold(&sources, 0, &piece, keeps).await?;
            boxed(reducer.pass_on(next.clone(), &piece)).await?;
        }
    }
    for piece in pieces(reducer.send, most).filter(|_| root == Some(rank) && rank != 0) {
        let write = |bytes: &[u8]| reducer.receive.write(0, piece.at, bytes);
        reducer.call.receive(0, &piece, write).await?;
    }
    Ok(())
}

/// In each round, some members each fold a share of the elements, and send the result to the root,
/// or to all if there is none.
#[resumable]
async fn reduce_scatter_gather(
    reducer: &mut Reducer<'_, '_, impl Messenger, impl Blocks, impl Blocks>,
    root: Option<usize>,
) -> Result<(), Error> {
    let (rank, send) = (reducer.call.rank(), reducer.send);
    let (size, bytes) = (reducer.call.size(), send.bytes(0));
    let owners = size.min(MOST_OWNERS);
    let share = bytes.div_ceil(owners).next_multiple_of(4096);
    // Short shares pay only where their owners run at the same time.
    let least = if reducer.call.is_flat() {
        PIECE_BYTES / 2
    } else {
        0
    };
    let share = reducer.whole_values(share.clamp(least, reducer.call.piece_bytes()));
    let is_receiver = move |member| root.is_none_or(|root| root == member);
    for start in (0..bytes).step_by(share * owners) {
        let shares = (0..owners).map_while(move |nth| {
            let piece = Piece::of(send, 0, start + nth * share, share)?;
            Some((nth * size / owners, piece))
        });
        for (owner, piece) in shares.clone().filter(|it| it.0 != rank) {
            reducer.contribute(once(owner), 0, &piece).await?;
        }
        if let Some((_, piece)) = shares.clone().find(|it| it.0 == rank) {
            let others = reducer.call.others().filter(move |it| is_receiver(*it));
            let all = Sources::in_a_row(0, size);
            reducer.fold(&all, 0, &piece, is_receiver(rank)).await?;
            boxed(reducer.pass_on(others, &piece)).await?;
        }
        for (owner, piece) in shares.filter(|it| it.0 != rank && is_receiver(rank)) {
            let write = |bytes: &[u8]| reducer.receive.write(0, piece.at, bytes);
            reducer.call.receive(owner, &piece, write).await?;
        }
    }
    Ok(())
}
