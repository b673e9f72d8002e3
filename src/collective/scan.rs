//! Scan by a built-in operation.

use super::blocks::Blocks;
use super::piece::{PIECE_BYTES, pieces};
use super::reducer::Reducer;
use crate::endpoint::Error;

/// Each member adds to its predecessor's result and passes that on.
pub(super) async fn scan_chain(
    reducer: &mut Reducer<'_, '_, '_, impl Blocks, impl Blocks>,
) -> Result<(), Error> {
    let (rank, size) = (reducer.call.rank(), reducer.call.size());
    for piece in pieces(reducer.send, PIECE_BYTES) {
        let successor = rank + 1..size.min(rank + 2);
        reducer
            .fold(
                rank.saturating_sub(1)..rank + 1,
                (0, &piece),
                successor,
                true,
            )
            .await?;
    }
    Ok(())
}
