//! The collectives that only move data, and the barrier.

use std::iter::once;

use super::blocks::Part;
use super::round::{PIECE_BYTES, Piece, Round, disagreement, pieces};
use super::{Blocks, Call};
use crate::endpoint::{Element, Error};

/// Up to here, telling every member directly is quicker than two steps through the first.
pub(super) const FEW_MEMBERS: usize = 4;

const NOTHING: Piece = Piece {
    element: Element::Byte,
    block_bytes: 0,
    at: 0,
    len: 0,
};

#[inline(always)]
fn tell(round: &mut Round, member: usize) -> Result<(), Error> {
    round.send(once(member), &NOTHING, &[][..])
}

#[inline(always)]
fn hear(round: &mut Round, member: usize) -> Result<(), Error> {
    round.receive(member, &NOTHING, |_| {})
}

#[inline]
pub(super) fn barrier(round: &mut Round) -> Result<(), Error> {
    if round.size() <= FEW_MEMBERS {
        round.others().try_for_each(|member| tell(round, member))?;
        round.others().try_for_each(|member| hear(round, member))
    } else {
        arrive(round)?;
        release(round)
    }
}

/// The first member returns once all have called this.
pub(super) fn arrive(round: &mut Round) -> Result<(), Error> {
    match round.rank() {
        0 => round.others().try_for_each(|member| hear(round, member)),
        _ => tell(round, 0),
    }
}

/// The others return once the first member has called this.
pub(super) fn release(round: &mut Round) -> Result<(), Error> {
    match round.rank() {
        0 => round.others().try_for_each(|member| tell(round, member)),
        _ => hear(round, 0),
    }
}

#[inline(always)]
pub(super) fn broadcast(
    round: &mut Round,
    root: usize,
    send: &impl Blocks,
    receive: &mut impl Blocks,
) -> Result<(), Error> {
    if round.rank() == root {
        for piece in pieces(send, PIECE_BYTES) {
            round.send(round.others(), &piece, &Part::of(send, 0, piece.at))?;
        }
    } else {
        for piece in pieces(receive, PIECE_BYTES) {
            round.receive(
                root,
                &piece,
                #[inline(always)]
                |bytes| receive.write(0, piece.at, bytes),
            )?;
        }
    }
    Ok(())
}

/// Which blocks of the sender's and the receiver's buffer a call passes between two members.
#[inline(always)]
fn route(call: Call, root: usize, from: usize, to: usize) -> Option<(usize, usize)> {
    match call {
        Call::Gather => (to == root).then_some((0, from)),
        Call::Scatter => (from == root).then_some((to, 0)),
        Call::Allgather => Some((0, from)),
        _ => Some((to, from)),
    }
}

/// Each step sends a piece of every outgoing block and receives one of every incoming block.
#[inline]
pub(super) fn exchange(
    round: &mut Round,
    call: Call,
    root: usize,
    send: &impl Blocks,
    receive: &mut impl Blocks,
) -> Result<(), Error> {
    let rank = round.rank();
    let most = match call {
        Call::Allgather | Call::Alltoall => round.exchange_piece_bytes(),
        _ => PIECE_BYTES,
    };
    let mut at = 0;
    loop {
        let mut finished = true;
        let mut note = |piece: Option<Piece>| piece.inspect(|it| finished &= it.is_last());
        if call == Call::Allgather {
            if let Some(piece) = note(Piece::of(send, 0, at, most)) {
                round.send(round.others(), &piece, &Part::of(send, 0, at))?;
            }
        } else {
            for member in round.others() {
                if let Some((block, _)) = route(call, root, rank, member)
                    && let Some(piece) = note(Piece::of(send, block, at, most))
                {
                    round.send(once(member), &piece, &Part::of(send, block, at))?;
                }
            }
        }
        if let Some((from, to)) = route(call, root, rank, rank)
            && let Some(piece) = note(Piece::of(send, from, at, most))
        {
            check_own_block(round, &piece, receive, to)?;
            send.inspect(from, at, piece.len, |bytes| receive.write(to, at, bytes));
        }
        for member in round.others().rev() {
            if let Some((_, block)) = route(call, root, member, rank)
                && let Some(piece) = note(Piece::of(receive, block, at, most))
            {
                round.receive(member, &piece, |bytes| receive.write(block, at, bytes))?;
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
    round: &Round,
    piece: &Piece,
    receive: &impl Blocks,
    block: usize,
) -> Result<(), Error> {
    let sent = round.signature_of(piece);
    let expected = sent.carrying(receive.element(), receive.bytes(block));
    if sent != expected {
        return Err(disagreement(format!(
            "this rank's send arguments make it {sent} but its receive arguments {expected} \
             (a count is for one rank's block, not for all together)"
        )));
    }
    Ok(())
}
