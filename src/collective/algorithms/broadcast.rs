//! Broadcasts, piece by piece down a tree. A member writes a piece once for all its children.

use super::call::CollectiveCall;
use super::resumable;
use crate::collective::blocks::{Blocks, Part};
use crate::collective::messenger::Messenger;
use crate::collective::piece::pieces;
use crate::endpoint::Error;

/// The root's part.
#[inline(always)]
#[resumable]
pub(super) async fn broadcast_from(
    call: &mut CollectiveCall<'_, impl Messenger>,
    data: &impl Blocks,
) -> Result<(), Error> {
    let children = &call.tree(call.rank()).children;
    for piece in pieces(data, call.piece_bytes()) {
        let part = Part::of(data, 0, piece.at);
        call.send(children.iter().copied(), &piece, &part).await?;
    }
    Ok(())
}

/// Leaves the root's data in the same buffer on every member.
#[inline(always)]
#[resumable]
pub(super) async fn broadcast(
    call: &mut CollectiveCall<'_, impl Messenger>,
    root: usize,
    data: &mut impl Blocks,
) -> Result<(), Error> {
    let tree = call.tree(root);
    for piece in pieces(data, call.piece_bytes()) {
        if let Some(parent) = tree.parent {
            (call.receive(parent, &piece, |bytes| data.write(0, piece.at, bytes))).await?;
        }
        if !tree.children.is_empty() {
            let part = Part::of(data, 0, piece.at);
            (call.send(tree.children.iter().copied(), &piece, &part)).await?;
        }
    }
    Ok(())
}
