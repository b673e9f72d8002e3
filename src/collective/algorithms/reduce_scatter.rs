//! Reduce_scatter.

use std::iter::once;

use super::reducer::Reducer;
use super::resumable;
use crate::collective::blocks::Blocks;
use crate::collective::funnel::Sources;
use crate::collective::messenger::Messenger;
use crate::collective::piece::Piece;
use crate::endpoint::Error;

/// Each member folds the block of its own number. In place, a piece of the result overwrites only
/// what has been sent or folded by then.
#[inline(always)]
#[resumable]
pub(super) async fn reduce_scatter_direct(
    reducer: &mut Reducer<'_, '_, impl Messenger, impl Blocks, impl Blocks>,
) -> Result<(), Error> {
    let (rank, size) = (reducer.call.rank(), reducer.call.size());
    let most = reducer.exchange_piece_bytes();
    let longest = (0..size).map(|block| reducer.send.bytes(block)).max();
    let mut at = 0;
    while at < longest.unwrap_or(0).max(1) {
        for owner in reducer.call.others() {
            if let Some(piece) = Piece::of(reducer.send, owner, at, most) {
                reducer.contribute(once(owner), owner, &piece).await?;
            }
        }
        if let Some(piece) = Piece::of(reducer.send, rank, at, most) {
            let all = Sources::in_a_row(0, size);
            reducer.fold(&all, rank, &piece, true).await?;
        }
        at += most;
    }
    Ok(())
}
