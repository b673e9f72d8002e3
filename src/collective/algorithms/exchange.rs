//! Gather, Scatter, Allgather and Alltoall, in which each block goes straight to its receivers.

use std::iter::once;

use super::call::{CollectiveCall, check_own_block};
use super::resumable;
use crate::collective::blocks::{Blocks, Part};
use crate::collective::messenger::Messenger;
use crate::collective::operation::{Operation, Overlap};
use crate::collective::piece::{Piece, copy_own};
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

/// An Alltoall runs this many long pieces ahead of its receives, so that they fit the pool.
const WINDOW: usize = 24;
/// A piece of up to this length needs no room in the pool.
const LANE_BYTES: usize = 1024;

/// Each step sends a piece of every outgoing block and receives one of every incoming block.
#[inline(always)]
#[resumable]
pub(super) async fn exchange_direct(
    call: &mut CollectiveCall<'_, impl Messenger>,
    kind: Call,
    operation: &Operation,
    send: &impl Blocks,
    receive: &mut impl Blocks,
) -> Result<(), Error> {
    let (rank, root) = (call.rank(), operation.root);
    let most = match kind {
        Call::Allgather | Call::Alltoall => call.exchange_piece_bytes(),
        _ => call.piece_bytes(),
    };
    let mut at = 0;
    loop {
        let mut finished = true;
        let mut track = |piece: Option<Piece>| piece.inspect(|it| finished &= it.is_last());
        let (mut receivers, mut ahead) = (call.others(), 0);
        if kind == Call::Allgather
            && let Some(piece) = track(Piece::of(send, 0, at, most))
        {
            (call.send(call.others(), &piece, &Part::of(send, 0, at))).await?;
        }
        // The own block comes first, and then the members in the order in which they send here.
        for sender in once(rank).chain(call.others().rev()) {
            while kind != Call::Allgather
                && (ahead < WINDOW || kind != Call::Alltoall)
                && let Some(member) = receivers.next()
            {
                if let Some((block, _)) = route(kind, root, rank, member)
                    && let Some(piece) = track(Piece::of(send, block, at, most))
                {
                    ahead += usize::from(piece.len > LANE_BYTES);
                    (call.send(once(member), &piece, &Part::of(send, block, at))).await?;
                }
            }
            ahead = ahead.saturating_sub(1);
            let Some((from, to)) = route(kind, root, sender, rank) else {
                continue;
            };
            if sender != rank {
                if let Some(piece) = track(Piece::of(receive, to, at, most)) {
                    (call.receive(sender, &piece, |it| receive.write(to, at, it))).await?;
                }
            } else if operation.overlap != Overlap::InPlace
                && let Some(piece) = track(Piece::of(send, from, at, most))
            {
                check_own_block(call, &piece, receive, to)?;
                copy_own((send, from), (receive, to), piece);
            }
        }
        if finished {
            return Ok(());
        }
        at += most;
    }
}
