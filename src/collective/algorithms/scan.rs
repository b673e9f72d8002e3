//! Scan of buffers.

use super::reducer::Reducer;
use super::resumable;
use crate::collective::blocks::Blocks;
use crate::collective::funnel::Sources;
use crate::collective::messenger::Messenger;
use crate::collective::piece::{PIECE_BYTES, pieces};
use crate::endpoint::Error;

/// Each member adds to its predecessor's result and passes that on, so the bits are a loop's.
#[inline(always)]
#[resumable]
pub(super) async fn scan_chain(
    reducer: &mut Reducer<'_, '_, impl Messenger, impl Blocks, impl Blocks>,
) -> Result<(), Error> {
    let (rank, size) = (reducer.call.rank(), reducer.call.size());
    let sources = Sources::in_a_row(rank.saturating_sub(1), rank.min(1) + 1);
    for piece in pieces(reducer.send, reducer.piece_bytes(PIECE_BYTES)) {
        let successor = rank + 1..size.min(rank + 2);
        reducer.fold(&sources, 0, &piece, true).await?;
        reducer.pass_on(successor, &piece).await?;
    }
    Ok(())
}
