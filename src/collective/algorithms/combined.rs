//! Allgather and Alltoall of short blocks among many members. The blocks travel together through
//! the first member, so the messages grow with the members and not with their square.

use std::iter::once;

use super::call::{CollectiveCall, check_own_block};
use super::resumable;
use crate::collective::blocks::Blocks;
use crate::collective::failure::disagreement;
use crate::collective::funnel::Funnel;
use crate::collective::messenger::Messenger;
use crate::collective::operation::Operation;
use crate::collective::piece::{PIECE_BYTES, Piece};
use crate::datatype::copy::copy;
use crate::endpoint::{Call, Error};

/// Up to here, the second trip costs more than the messages that it saves.
const MOST_DIRECT_MEMBERS: usize = 6;
/// The first member holds everyone's blocks of an Alltoall, and copies each twice more.
const MOST_ROW_BYTES: usize = 8 << 10;
const MOST_ALLTOALL_BLOCK_BYTES: usize = 256;
const DIGEST_BYTES: usize = size_of::<u64>();
const FNV_PRIME: u64 = 0x100_0000_01b3;

/// Every member gives the same answer, if they agree on the lengths.
#[inline(always)]
pub(super) fn suits(
    call: &CollectiveCall<'_, impl Messenger>,
    operation: &Operation,
    receive: &impl Blocks,
) -> bool {
    let total = || (0..call.size()).map(|it| receive.bytes(it)).sum::<usize>();
    call.size() > MOST_DIRECT_MEMBERS
        && match operation.call {
            Call::Allgather => total() + DIGEST_BYTES <= PIECE_BYTES,
            // With a core for each member, one that copies for all would hold the others up.
            Call::Alltoall if operation.is_even && call.is_flat() => {
                receive.bytes(0) <= MOST_ALLTOALL_BLOCK_BYTES && total() <= MOST_ROW_BYTES
            }
            _ => false,
        }
}

#[inline(never)]
#[resumable]
pub(super) async fn run(
    call: &mut CollectiveCall<'_, impl Messenger>,
    kind: Call,
    send: &impl Blocks,
    receive: &mut impl Blocks,
) -> Result<(), Error> {
    let own = Piece::of(send, 0, 0, usize::MAX).expect("a block has a first piece");
    check_own_block(call, &own, receive, call.rank())?;
    call.combine_blocks();
    let all = match kind {
        Call::Allgather => allgather_tree(call, send, receive).await?,
        _ => alltoall_transposed(call, own, send).await?,
    };
    let mut rest = &all[..];
    for block in 0..call.size() {
        let (bytes, later) = rest.split_at(receive.bytes(block));
        receive.write(block, 0, bytes);
        rest = later;
    }
    Ok(())
}

/// Gives all blocks in a row.
#[resumable]
async fn allgather_tree(
    call: &mut CollectiveCall<'_, impl Messenger>,
    send: &impl Blocks,
    receive: &impl Blocks,
) -> Result<Vec<u8>, Error> {
    let (rank, size) = (call.rank(), call.size());
    let length = |from, to: usize| (from..to.min(size)).map(|it| receive.bytes(it)).sum();
    let total = length(0, size);
    let piece = |len| Piece {
        element: receive.element(),
        block_bytes: total,
        at: 0,
        len,
    };
    let Funnel { sources, parent } = call.funnel();
    let mut all = Vec::with_capacity(total + DIGEST_BYTES);
    all.resize(send.bytes(0), 0);
    send.read(0, 0, &mut all);
    for nth in 1..sources.count {
        let (child, end) = (sources.member(nth), sources.member(nth + 1));
        let append = |bytes: &[u8]| all.extend_from_slice(bytes);
        (call.receive(child, &piece(length(child, end)), append)).await?;
    }
    (call.send(parent.into_iter(), &piece(all.len()), &all[..])).await?;

    // Counts that differ may still add up to the same.
    let mix = |digest: u64, block| (digest ^ receive.bytes(block) as u64).wrapping_mul(FNV_PRIME);
    let digest = (0..size).fold(0, mix).to_ne_bytes();
    let (tree, whole) = (call.tree(0), piece(total + DIGEST_BYTES));
    match tree.parent {
        Some(parent) => (call.receive(parent, &whole, |it| it.clone_into(&mut all))).await?,
        None => all.extend(digest),
    }
    (call.send(tree.children.iter().copied(), &whole, &all[..])).await?;
    if all[total..] != digest {
        let what = format!("rank {rank} of the communicator passes other counts than its rank 0");
        return Err(disagreement(what));
    }
    Ok(all)
}

/// Gives the blocks for this member in a row.
#[resumable]
async fn alltoall_transposed(
    call: &mut CollectiveCall<'_, impl Messenger>,
    block: Piece,
    send: &impl Blocks,
) -> Result<Vec<u8>, Error> {
    let (size, bytes) = (call.size(), block.len);
    let piece = Piece {
        len: size * bytes,
        ..block
    };
    let mut row = vec![0; piece.len];
    (0..size).for_each(|to| send.read(to, 0, &mut row[to * bytes..][..bytes]));
    if call.rank() != 0 {
        call.send(once(0), &piece, &row[..]).await?;
        (call.receive(0, &piece, |it| row.copy_from_slice(it))).await?;
        return Ok(row);
    }
    let mut rows = Vec::with_capacity(size * piece.len);
    rows.extend_from_slice(&row);
    for member in 1..size {
        (call.receive(member, &piece, |it| rows.extend_from_slice(it))).await?;
    }
    for to in (0..size).rev() {
        for from in 0..size {
            let cell = &rows[(from * size + to) * bytes..][..bytes];
            copy(&mut row[from * bytes..][..bytes], cell);
        }
        call.send(once(to).filter(|to| *to != 0), &piece, &row[..])
            .await?;
    }
    Ok(row)
}
