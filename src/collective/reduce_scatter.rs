//! Reduce_scatter by a built-in operation.

use std::iter::{empty, once};

use super::blocks::Blocks;
use super::piece::{PIECE_BYTES, Piece};
use super::reducer::Reducer;
use crate::endpoint::Error;

/// Each member folds the block of its own number.
pub(super) async fn reduce_scatter_direct(
    reducer: &mut Reducer<'_, '_, '_, impl Blocks, impl Blocks>,
) -> Result<(), Error> {
    let (rank, size) = (reducer.call.rank(), reducer.call.size());
    let longest = (0..size).map(|block| reducer.send.bytes(block)).max();
    for at in (0..longest.unwrap_or(0).max(1)).step_by(PIECE_BYTES) {
        for owner in reducer.call.others() {
            if let Some(piece) = Piece::of(reducer.send, owner, at, PIECE_BYTES) {
                reducer.contribute(once(owner), owner, &piece).await?;
            }
        }
        if let Some(piece) = Piece::of(reducer.send, rank, at, PIECE_BYTES) {
            reducer.fold(0..size, (rank, &piece), empty(), true).await?;
        }
    }
    Ok(())
}
