//! Barriers.

use super::call::{CollectiveCall, FEW_MEMBERS};
use super::resumable;
use crate::collective::messenger::Messenger;
use crate::collective::piece::Piece;
use crate::datatype::Element;
use crate::endpoint::Error;

const NOTHING: Piece = Piece {
    element: Element::Byte,
    block_bytes: 0,
    at: 0,
    len: 0,
};

/// A few members each tell all the others. More report up a tree, and are released down it.
#[inline(always)]
#[resumable]
pub(super) async fn barrier(call: &mut CollectiveCall<'_, impl Messenger>) -> Result<(), Error> {
    if call.size() > FEW_MEMBERS {
        fan_in(call).await?;
        return fan_out(call).await;
    }
    call.send(call.others(), &NOTHING, &[][..]).await?;
    for member in call.others() {
        call.receive(member, &NOTHING, |_| {}).await?;
    }
    Ok(())
}

/// The first member returns once all have called this.
#[resumable]
pub(super) async fn fan_in(call: &mut CollectiveCall<'_, impl Messenger>) -> Result<(), Error> {
    let tree = call.tree(0);
    for child in tree.children.iter().rev() {
        call.receive(*child, &NOTHING, |_| {}).await?;
    }
    call.send(tree.parent.into_iter(), &NOTHING, &[][..]).await
}

/// The others return once the first member has called this.
#[resumable]
pub(super) async fn fan_out(call: &mut CollectiveCall<'_, impl Messenger>) -> Result<(), Error> {
    let tree = call.tree(0);
    if let Some(parent) = tree.parent {
        call.receive(parent, &NOTHING, |_| {}).await?;
    }
    call.send(tree.children.iter().copied(), &NOTHING, &[][..])
        .await
}
