//! The collectives that move blocks between neighbours, or between the groups of an
//! intercommunicator.

use std::iter::once;

use super::call::{CollectiveCall, check_own_block};
use super::resumable;
use crate::collective::blocks::{Blocks, Part};
use crate::collective::messenger::Messenger;
use crate::collective::operation::Operation;
use crate::collective::piece::{Piece, copy_own};
use crate::endpoint::{Call, Edge, Error};

/// Each step sends a piece along every outgoing edge and receives one along every incoming edge.
#[inline(never)]
#[resumable]
pub(super) async fn exchange_along_edges(
    call: &mut CollectiveCall<'_, impl Messenger>,
    operation: &Operation,
    send: &impl Blocks,
    receive: &mut impl Blocks,
) -> Result<(), Error> {
    let (peers, kind) = (call.peers()?, operation.call);
    let is_root = call.rank() == operation.root;
    let root = [Edge {
        member: operation.root,
        block: 0,
    }];
    let (sources, destinations): (&[Edge], &[Edge]) = match kind {
        Call::Bcast | Call::Scatter if is_root => (&[], &peers.destinations),
        Call::Bcast | Call::Scatter => (&root, &[]),
        Call::Gather if is_root => (&peers.sources, &[]),
        Call::Gather => (&[], &root),
        _ => (&peers.sources, &peers.destinations),
    };
    let has_one_block = matches!(
        kind,
        Call::Bcast | Call::Allgather | Call::NeighborAllgather
    );
    let outgoing = |block| if has_one_block { 0 } else { block };
    let most = match kind.has_root() {
        true => call.piece_bytes(),
        false => call.exchange_piece_bytes(),
    };
    let mut at = 0;
    loop {
        let mut finished = true;
        let mut track = |piece: Option<Piece>| piece.inspect(|it| finished &= it.is_last());
        if has_one_block && peers.are_distinct && !destinations.is_empty() {
            if let Some(piece) = track(Piece::of(send, 0, at, most)) {
                let members = destinations.iter().map(|it| it.member);
                call.send(members, &piece, &Part::of(send, 0, at)).await?;
            }
        } else {
            for edge in destinations {
                let block = outgoing(edge.block);
                if let Some(piece) = track(Piece::of(send, block, at, most)) {
                    (call.send(once(edge.member), &piece, &Part::of(send, block, at))).await?;
                }
            }
        }
        for &(from, to) in &peers.loops {
            if let Some(piece) = track(Piece::of(send, outgoing(from), at, most)) {
                check_own_block(call, &piece, receive, to)?;
                copy_own((send, outgoing(from)), (receive, to), piece);
            }
        }
        for &Edge { member, block } in sources {
            if let Some(piece) = track(Piece::of(receive, block, at, most)) {
                (call.receive(member, &piece, |it| receive.write(block, at, it))).await?;
            }
        }
        if finished {
            return Ok(());
        }
        at += most;
    }
}
