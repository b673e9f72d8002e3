//! Gather, Scatter, Allgather and Alltoall, in which each block goes straight to its receivers.

use std::iter::once;

use super::blocks::{Blocks, Part};
use super::call::{CollectiveCall, check_own_block};
use super::piece::{PIECE_BYTES, Piece};
use crate::endpoint::{Call, Error};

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
pub(super) async fn exchange_direct(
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
