//! The two steps that every built-in reduction is made of.

use std::ops::Range;

use super::blocks::{Blocks, Part};
use super::call::CollectiveCall;
use super::kernel::Kernel;
use super::piece::Piece;
use crate::datatype::copy::copy;
use crate::endpoint::{Error, SendBuffer};

/// One member's part in a built-in reduction.
pub(super) struct Reducer<'r, 'a, 'b, S, R> {
    pub call: &'r mut CollectiveCall<'a, 'b>,
    kernel: Kernel,
    pub send: &'r S,
    pub receive: &'r mut R,
    /// Holds a piece of the result that cannot be built in the receive buffer.
    scratch: Vec<u8>,
}

impl<'r, 'a, 'b, S: Blocks, R: Blocks> Reducer<'r, 'a, 'b, S, R> {
    #[inline(always)]
    pub fn new(
        call: &'r mut CollectiveCall<'a, 'b>,
        kernel: Kernel,
        send: &'r S,
        receive: &'r mut R,
    ) -> Self {
        Reducer {
            call,
            kernel,
            send,
            receive,
            scratch: Vec::new(),
        }
    }

    /// Sends a piece of this member's operand to the members that fold it.
    #[inline(always)]
    pub fn contribute(
        &mut self,
        members: impl Iterator<Item = usize> + Clone,
        block: usize,
        piece: &Piece,
    ) -> impl Future<Output = Result<(), Error>> {
        #[inline(always)]
        async move {
            (self.call)
                .send(members, piece, &Part::of(self.send, block, piece.at))
                .await
        }
    }

    /// Folds the contributions of these members in this order, passes the result to `others`, and
    /// if it `keeps` it, leaves it in the receive buffer.
    #[inline(always)]
    pub fn fold(
        &mut self,
        members: Range<usize>,
        (block, piece): (usize, &Piece),
        others: impl Iterator<Item = usize> + Clone,
        keeps: bool,
    ) -> impl Future<Output = Result<(), Error>> {
        #[inline(always)]
        async move {
            let Reducer {
                call,
                kernel,
                send,
                receive,
                scratch,
            } = self;
            let send = *send;
            let in_place = keeps && receive.is_plain();
            if !in_place {
                scratch.resize(piece.len, 0);
            }
            // Among the first two, this member's operand is combined with the other's in one pass.
            let (rank, first) = (call.rank(), members.start);
            let is_paired = members.len() > 1 && (first..first + 2).contains(&rank);
            for member in members {
                let apply = |result: &mut [u8], bytes: &[u8], own: Option<&[u8]>| match own {
                    Some(own) if member == first => kernel.combine(result, bytes, own),
                    Some(own) => kernel.combine(result, own, bytes),
                    None if member == first => copy(result, bytes),
                    None => kernel.apply(result, bytes),
                };
                let mut add = |bytes: &[u8], own: Option<&[u8]>| match in_place {
                    true => receive.edit(0, piece.at, piece.len, |it| apply(it, bytes, own)),
                    false => apply(scratch, bytes, own),
                };
                if member != rank {
                    let takes_own = is_paired && member < first + 2;
                    let read = move |bytes: &[u8]| match takes_own {
                        true => send.inspect(block, piece.at, piece.len, |it| add(bytes, Some(it))),
                        false => add(bytes, None),
                    };
                    call.receive(member, piece, read).await?;
                } else if !is_paired {
                    send.inspect(block, piece.at, piece.len, |it| add(it, None));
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
    }
}
