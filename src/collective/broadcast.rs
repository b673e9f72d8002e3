//! Broadcasts.

use super::blocks::{Blocks, Part};
use super::call::CollectiveCall;
use super::piece::{PIECE_BYTES, pieces};
use crate::endpoint::Error;

/// The root writes each piece once, for all the others to read.
#[inline(always)]
pub(super) fn broadcast_linear(
    call: &mut CollectiveCall<'_, '_>,
    root: usize,
    send: &impl Blocks,
    receive: &mut impl Blocks,
) -> impl Future<Output = Result<(), Error>> {
    #[inline(always)]
    async move {
        if call.rank() == root {
            for piece in pieces(send, PIECE_BYTES) {
                call.send(call.others(), &piece, &Part::of(send, 0, piece.at))
                    .await?;
            }
        } else {
            for piece in pieces(receive, PIECE_BYTES) {
                call.receive(root, &piece, |bytes| receive.write(0, piece.at, bytes))
                    .await?;
            }
        }
        Ok(())
    }
}
