//! Scan and Exscan of buffers.

use std::iter::once;

use super::reducer::Reducer;
use super::resumable;
use crate::collective::blocks::Blocks;
use crate::collective::funnel::Sources;
use crate::collective::messenger::Messenger;
use crate::collective::piece::pieces;
use crate::endpoint::Error;

/// Each member adds to its predecessor's result and passes that on, so the bits are a loop's.
#[inline(always)]
#[resumable]
pub(super) async fn scan_chain(
    reducer: &mut Reducer<'_, '_, impl Messenger, impl Blocks, impl Blocks>,
) -> Result<(), Error> {
    let (rank, size) = (reducer.call.rank(), reducer.call.size());
    let sources = Sources::in_a_row(rank.saturating_sub(1), rank.min(1) + 1);
    for piece in pieces(reducer.send, reducer.piece_bytes()) {
        let successor = rank + 1..size.min(rank + 2);
        reducer.fold(&sources, 0, &piece, true).await?;
        reducer.pass_on(successor, &piece).await?;
    }
    Ok(())
}

/// The same chain, but each member keeps its predecessor's result.
#[inline(never)]
#[resumable]
pub(super) async fn exscan_chain(
    reducer: &mut Reducer<'_, '_, impl Messenger, impl Blocks, impl Blocks>,
) -> Result<(), Error> {
    let (rank, size) = (reducer.call.rank(), reducer.call.size());
    let mut earlier = Vec::new();
    for piece in pieces(reducer.send, reducer.piece_bytes()) {
        if rank == 0 {
            reducer.contribute(1..size.min(2), 0, &piece).await?;
        } else if rank + 1 == size {
            let write = |bytes: &[u8]| reducer.receive.write(0, piece.at, bytes);
            reducer.call.receive(rank - 1, &piece, write).await?;
        } else {
            let keep = |bytes: &[u8]| bytes.clone_into(&mut earlier);
            reducer.call.receive(rank - 1, &piece, keep).await?;
            reducer.add_own_to(&earlier, &piece)?;
            reducer.pass_on(once(rank + 1), &piece).await?;
            reducer.receive.write(0, piece.at, &earlier);
        }
    }
    Ok(())
}
