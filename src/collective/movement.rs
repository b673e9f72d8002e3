//! The collectives that only move data, and the barrier.

use std::iter::once;

use super::blocks::{Blocks, Part};
use super::call::{CollectiveCall, PIECE_BYTES, Piece, disagreement, pieces};
use crate::datatype::Element;
use crate::endpoint::{Call, Error};

/// Up to here, telling every member directly is quicker than two steps through the first.
pub(super) const FEW_MEMBERS: usize = 4;

const NOTHING: Piece = Piece {
    element: Element::Byte,
    block_bytes: 0,
    at: 0,
    len: 0,
};

#[inline(always)]
pub(super) async fn barrier(call: &mut CollectiveCall<'_, '_>) -> Result<(), Error> {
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

#[inline(always)]
pub(super) async fn broadcast(
    call: &mut CollectiveCall<'_, '_>,
    root: usize,
    send: &impl Blocks,
    receive: &mut impl Blocks,
) -> Result<(), Error> {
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

/// Which blocks of the sender's and the receiver's buffer a call passes between two members.
#[inline(always)]
fn route(kind: Call, root: usize, from: usize, to: usize) -> Option<(usize, usize)> {
    match kind {
        Call::Gather => (to == root).then_some((0, from)),
        Call::Scatter => (from == root).then_some((to, 0)),
        Call::Allgather => Some((0, from)),
        _ => Some((to, from)),
    }
}

/// Each step sends a piece of every outgoing block and receives one of every incoming block.
#[inline]
pub(super) async fn exchange(
    call: &mut CollectiveCall<'_, '_>,
    kind: Call,
    root: usize,
    send: &impl Blocks,
    receive: &mut impl Blocks,
) -> Result<(), Error> {
    let rank = call.rank();
    let most = match kind {
        Call::Allgather | Call::Alltoall => call.exchange_piece_bytes(),
        _ => PIECE_BYTES,
    };
    let mut at = 0;
    loop {
        let mut finished = true;
        let mut track = |piece: Option<Piece>| piece.inspect(|it| finished &= it.is_last());
        if kind == Call::Allgather {
            if let Some(piece) = track(Piece::of(send, 0, at, most)) {
                call.send(call.others(), &piece, &Part::of(send, 0, at))
                    .await?;
            }
        } else {
            for member in call.others() {
                if let Some((block, _)) = route(kind, root, rank, member)
                    && let Some(piece) = track(Piece::of(send, block, at, most))
                {
                    call.send(once(member), &piece, &Part::of(send, block, at))
                        .await?;
                }
            }
        }
        if let Some((from, to)) = route(kind, root, rank, rank)
            && let Some(piece) = track(Piece::of(send, from, at, most))
        {
            check_own_block(call, &piece, receive, to)?;
            send.inspect(from, at, piece.len, |bytes| receive.write(to, at, bytes));
        }
        for member in call.others().rev() {
            if let Some((_, block)) = route(kind, root, member, rank)
                && let Some(piece) = track(Piece::of(receive, block, at, most))
            {
                call.receive(member, &piece, |bytes| receive.write(block, at, bytes))
                    .await?;
            }
        }
        if finished {
            return Ok(());
        }
        at += most;
    }
}

/// Checks that the block of which this rank sends itself a piece fits its receive buffer exactly.
#[inline(always)]
pub(super) fn check_own_block(
    call: &CollectiveCall,
    piece: &Piece,
    receive: &impl Blocks,
    block: usize,
) -> Result<(), Error> {
    let sent = call.signature_of(piece);
    let expected = sent.carrying(receive.element(), receive.bytes(block));
    if sent != expected {
        return Err(disagreement(format!(
            "this rank's send arguments make it {sent} but its receive arguments {expected} \
             (a count is for one rank's block, not for all together)"
        )));
    }
    Ok(())
}
