//! Built-in reductions. Whichever member computes an element, it folds the contributions from the
//! lowest rank to the highest, so the result has the same bits allreduce_direct and in every run.

use std::iter::{empty, once};
use std::ops::Range;

use super::blocks::{Blocks, Part};
use super::call::{CollectiveCall, PIECE_BYTES, Piece, pieces};
use super::kernel::Kernel;
use super::movement::{FEW_MEMBERS, check_own_block};
use crate::datatype::Reduction;
use crate::datatype::copy::copy;
use crate::endpoint::{Call, Error, SendBuffer};

/// Up to here, a few members each fold everything rather than wait for one another's results.
const SHORT_BYTES: usize = 1024;

struct Reducer<'r, 'a, 'b, S, R> {
    call: &'r mut CollectiveCall<'a, 'b>,
    kernel: Kernel,
    send: &'r S,
    receive: &'r mut R,
    /// Holds a piece of the result that cannot be built in the receive buffer.
    scratch: Vec<u8>,
}

#[inline]
pub(super) async fn run(
    call: &mut CollectiveCall<'_, '_>,
    kind: Call,
    root: usize,
    reduction: Reduction,
    send: &impl Blocks,
    receive: &mut impl Blocks,
) -> Result<(), Error> {
    let (rank, size) = (call.rank(), call.size());
    let own_block = if kind == Call::ReduceScatter { rank } else { 0 };
    let kernel = Kernel::select(reduction, send.element(), send.bytes(own_block))?;
    if let Some(piece) = Piece::of(send, own_block, 0, 0)
        && (kind != Call::Reduce || rank == root)
    {
        check_own_block(call, &piece, receive, 0)?;
    }
    let short = size <= FEW_MEMBERS && send.bytes(0) <= SHORT_BYTES;
    let mut reducer = Reducer {
        call,
        kernel,
        send,
        receive,
        scratch: Vec::new(),
    };
    match kind {
        Call::Allreduce if size == 2 || short => reducer.allreduce_direct().await,
        Call::Allreduce => reducer.reduce_scatter_gather(None).await,
        Call::Reduce if size == 2 || send.bytes(0) <= PIECE_BYTES => {
            reducer.reduce_linear(root).await
        }
        Call::Reduce => reducer.reduce_scatter_gather(Some(root)).await,
        Call::ReduceScatter => reducer.reduce_scatter_direct().await,
        _ => reducer.scan_chain().await,
    }
}

impl<S: Blocks, R: Blocks> Reducer<'_, '_, '_, S, R> {
    #[inline(always)]
    async fn contribute(
        &mut self,
        members: impl Iterator<Item = usize> + Clone,
        block: usize,
        piece: &Piece,
    ) -> Result<(), Error> {
        (self.call)
            .send(members, piece, &Part::of(self.send, block, piece.at))
            .await
    }

    /// Folds the contributions of these members in this order, passes the result to `others`, and
    /// if it `keeps` it, leaves it in the receive buffer.
    #[inline(always)]
    async fn fold(
        &mut self,
        members: Range<usize>,
        (block, piece): (usize, &Piece),
        others: impl Iterator<Item = usize> + Clone,
        keeps: bool,
    ) -> Result<(), Error> {
        let Reducer {
            call,
            kernel,
            send,
            receive,
            scratch,
        } = self;
        let in_place = keeps && receive.is_plain();
        if !in_place {
            scratch.resize(piece.len, 0);
        }
        for member in members.clone() {
            let apply = |result: &mut [u8], bytes: &[u8]| match member == members.start {
                true => copy(result, bytes),
                false => kernel.apply(result, bytes),
            };
            let add = |bytes: &[u8]| match in_place {
                true => receive.edit(0, piece.at, piece.len, |result| apply(result, bytes)),
                false => apply(scratch, bytes),
            };
            if member == call.rank() {
                send.inspect(block, piece.at, piece.len, add);
            } else {
                call.receive(member, piece, add).await?;
            }
        }
        if keeps && !in_place {
            receive.write(0, piece.at, scratch);
        }
        let result = |from, into: &mut [u8]| match in_place {
            true => receive.read(0, piece.at + from, into),
            false => scratch.read(from, into),
        };
        call.send(others, piece, &result).await
    }

    /// Every member sends to all and folds all: one step.
    async fn allreduce_direct(&mut self) -> Result<(), Error> {
        for piece in pieces(self.send, self.call.exchange_piece_bytes()) {
            self.contribute(self.call.others(), 0, &piece).await?;
            self.fold(0..self.call.size(), (0, &piece), empty(), true)
                .await?;
        }
        Ok(())
    }

    /// The root folds all.
    async fn reduce_linear(&mut self, root: usize) -> Result<(), Error> {
        for piece in pieces(self.send, PIECE_BYTES) {
            if self.call.rank() == root {
                self.fold(0..self.call.size(), (0, &piece), empty(), true)
                    .await?;
            } else {
                self.contribute(once(root), 0, &piece).await?;
            }
        }
        Ok(())
    }

    /// Members fold a share each and pass it to the root, or without one to all. Data that fits
    /// one piece is the first member's share.
    async fn reduce_scatter_gather(&mut self, root: Option<usize>) -> Result<(), Error> {
        let (rank, size, bytes) = (self.call.rank(), self.call.size(), self.send.bytes(0));
        let (owners, share) = if bytes <= PIECE_BYTES {
            (0..1, PIECE_BYTES)
        } else {
            (
                0..size,
                bytes.div_ceil(size).next_multiple_of(4096).min(PIECE_BYTES),
            )
        };
        let send = self.send;
        let receives = root.is_none_or(|root| root == rank);
        for start in (0..bytes.max(1)).step_by(share * owners.len()) {
            let shares = (owners.clone().zip(0..)).map_while(|(owner, nth)| {
                Some((owner, Piece::of(send, 0, start + nth * share, share)?))
            });
            let foreign = shares.clone().filter(|(owner, _)| *owner != rank);
            for (owner, piece) in foreign.clone() {
                self.contribute(once(owner), 0, &piece).await?;
            }
            if let Some((_, piece)) = shares.clone().find(|(owner, _)| *owner == rank) {
                let others = self
                    .call
                    .others()
                    .filter(|it| root.is_none_or(|root| root == *it));
                self.fold(0..size, (0, &piece), others, receives).await?;
            }
            for (owner, piece) in foreign.filter(|_| receives) {
                (self.call)
                    .receive(owner, &piece, |bytes| {
                        self.receive.write(0, piece.at, bytes)
                    })
                    .await?;
            }
        }
        Ok(())
    }

    /// Each member folds the block of its own number.
    async fn reduce_scatter_direct(&mut self) -> Result<(), Error> {
        let (rank, size) = (self.call.rank(), self.call.size());
        let longest = (0..size).map(|block| self.send.bytes(block)).max();
        for at in (0..longest.unwrap_or(0).max(1)).step_by(PIECE_BYTES) {
            for owner in self.call.others() {
                if let Some(piece) = Piece::of(self.send, owner, at, PIECE_BYTES) {
                    self.contribute(once(owner), owner, &piece).await?;
                }
            }
            if let Some(piece) = Piece::of(self.send, rank, at, PIECE_BYTES) {
                self.fold(0..size, (rank, &piece), empty(), true).await?;
            }
        }
        Ok(())
    }

    /// Each member adds to its predecessor's result and passes that on.
    async fn scan_chain(&mut self) -> Result<(), Error> {
        let (rank, size) = (self.call.rank(), self.call.size());
        for piece in pieces(self.send, PIECE_BYTES) {
            let successor = rank + 1..size.min(rank + 2);
            self.fold(
                rank.saturating_sub(1)..rank + 1,
                (0, &piece),
                successor,
                true,
            )
            .await?;
        }
        Ok(())
    }
}
