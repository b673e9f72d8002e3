//! Reduce and Allreduce by a built-in operation.
//!
//! Whichever member computes an element, it folds the contributions from the lowest rank to the
//! highest. So the result has the same bits on every member and in every run.

use std::iter::{empty, once};

use super::blocks::Blocks;
use super::call::{CollectiveCall, FEW_MEMBERS, check_own_block};
use super::kernel::Kernel;
use super::piece::{PIECE_BYTES, Piece, pieces};
use super::reduce_scatter::reduce_scatter_direct;
use super::reducer::Reducer;
use super::scan::scan_chain;
use crate::datatype::Reduction;
use crate::endpoint::{Call, Error};

/// Up to here, a few members each fold everything rather than wait for one another's results.
const SHORT_BYTES: usize = 1024;

/// Checks the arguments of any built-in reduction, and chooses its algorithm.
#[inline(always)]
pub(super) fn run(
    call: &mut CollectiveCall<'_, '_>,
    kind: Call,
    root: usize,
    reduction: Reduction,
    send: &impl Blocks,
    receive: &mut impl Blocks,
) -> impl Future<Output = Result<(), Error>> {
    #[inline(always)]
    async move {
        let (rank, size) = (call.rank(), call.size());
        let own_block = if kind == Call::ReduceScatter { rank } else { 0 };
        let kernel = Kernel::select(reduction, send.element(), send.bytes(own_block))?;
        if let Some(piece) = Piece::of(send, own_block, 0, 0)
            && (kind != Call::Reduce || rank == root)
        {
            check_own_block(call, &piece, receive, 0)?;
        }
        let short = size <= FEW_MEMBERS && send.bytes(0) <= SHORT_BYTES;
        let reducer = &mut Reducer::new(call, kernel, send, receive);
        match kind {
            Call::Allreduce if size == 2 || short => allreduce_direct(reducer).await,
            Call::Allreduce => reduce_scatter_gather(reducer, None).await,
            Call::Reduce if size == 2 || send.bytes(0) <= PIECE_BYTES => {
                reduce_linear(reducer, root).await
            }
            Call::Reduce => reduce_scatter_gather(reducer, Some(root)).await,
            Call::ReduceScatter => reduce_scatter_direct(reducer).await,
            _ => scan_chain(reducer).await,
        }
    }
}

/// Every member sends its operand to all the others, and folds all operands itself.
#[inline(always)]
fn allreduce_direct(
    reducer: &mut Reducer<'_, '_, '_, impl Blocks, impl Blocks>,
) -> impl Future<Output = Result<(), Error>> {
    #[inline(always)]
    async move {
        for piece in pieces(reducer.send, reducer.call.exchange_piece_bytes()) {
            reducer.contribute(reducer.call.others(), 0, &piece).await?;
            reducer
                .fold(0..reducer.call.size(), (0, &piece), empty(), true)
                .await?;
        }
        Ok(())
    }
}

/// Every member sends its operand to the root, which folds them.
async fn reduce_linear(
    reducer: &mut Reducer<'_, '_, '_, impl Blocks, impl Blocks>,
    root: usize,
) -> Result<(), Error> {
    for piece in pieces(reducer.send, PIECE_BYTES) {
        if reducer.call.rank() == root {
            reducer
                .fold(0..reducer.call.size(), (0, &piece), empty(), true)
                .await?;
        } else {
            reducer.contribute(once(root), 0, &piece).await?;
        }
    }
    Ok(())
}

/// Each member folds a share of the elements, and sends the result to the root, or to all if there
/// is none. The first member folds all of a block that fits one piece.
async fn reduce_scatter_gather(
    reducer: &mut Reducer<'_, '_, '_, impl Blocks, impl Blocks>,
    root: Option<usize>,
) -> Result<(), Error> {
    let (rank, send) = (reducer.call.rank(), reducer.send);
    let (size, bytes) = (reducer.call.size(), send.bytes(0));
    let (owners, share) = match bytes <= PIECE_BYTES {
        true => (1, PIECE_BYTES),
        false => (
            size,
            bytes.div_ceil(size).next_multiple_of(4096).min(PIECE_BYTES),
        ),
    };
    let is_receiver = move |member| root.is_none_or(|root| root == member);
    for start in (0..bytes.max(1)).step_by(share * owners) {
        let share_of = move |owner| Piece::of(send, 0, start + owner * share, share);
        for owner in 0..owners {
            if let Some(piece) = share_of(owner).filter(|_| owner != rank) {
                reducer.contribute(once(owner), 0, &piece).await?;
            }
        }
        if let Some(piece) = share_of(rank).filter(|_| rank < owners) {
            let others = reducer.call.others().filter(move |it| is_receiver(*it));
            (reducer.fold(0..size, (0, &piece), others, is_receiver(rank))).await?;
        }
        for owner in 0..owners {
            if let Some(piece) = share_of(owner).filter(|_| owner != rank && is_receiver(rank)) {
                let write = |bytes: &[u8]| reducer.receive.write(0, piece.at, bytes);
                reducer.call.receive(owner, &piece, write).await?;
            }
        }
    }
    Ok(())
}
