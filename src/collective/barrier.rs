//! Barriers.

use std::iter::once;

use super::call::{CollectiveCall, FEW_MEMBERS};
use super::piece::Piece;
use crate::datatype::Element;
use crate::endpoint::Error;

const NOTHING: Piece = Piece {
    element: Element::Byte,
    block_bytes: 0,
    at: 0,
    len: 0,
};

/// A few members each tell all the others. More report to the first, which releases them.
#[inline(always)]
pub(super) fn barrier_flat(
    call: &mut CollectiveCall<'_, '_>,
) -> impl Future<Output = Result<(), Error>> {
    #[inline(always)]
    async move {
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
}

/// The first member returns once all have called this.
pub(super) async fn fan_in(call: &mut CollectiveCall<'_, '_>) -> Result<(), Error> {
    if call.rank() != 0 {
        return call.send(once(0), &NOTHING, &[][..]).await;
    }
    for member in call.others() {
        call.receive(member, &NOTHING, |_| {}).await?;
    }
    Ok(())
}

/// The others return once the first member has called this.
pub(super) async fn fan_out(call: &mut CollectiveCall<'_, '_>) -> Result<(), Error> {
    match call.rank() {
        0 => call.send(call.others(), &NOTHING, &[][..]).await,
        _ => call.receive(0, &NOTHING, |_| {}).await,
    }
}
