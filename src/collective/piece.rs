//! How a block is cut into messages.

use std::iter::successors;

use super::blocks::Blocks;
use crate::datatype::{Element, STEP_BYTES, relay};
use crate::protocol;

/// The most that one message carries, short enough for its two copies to overlap with others'.
pub(super) const PIECE_BYTES: usize = protocol::PIECE_BYTES as usize;

/// A part of a block, which knows the whole block's element and length.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub element: Element,
    pub block_bytes: usize,
    pub at: usize,
    pub len: usize,
}

impl Piece {
    /// Up to `most` bytes from `at` on. An empty block has one piece, so that it is checked too.
    #[inline(always)]
    pub fn of(blocks: &impl Blocks, block: usize, at: usize, most: usize) -> Option<Piece> {
        let block_bytes = blocks.bytes(block);
        (at < block_bytes || at == 0).then(|| Piece {
            element: blocks.element(),
            block_bytes,
            at,
            len: most.min(block_bytes - at),
        })
    }

    pub fn is_last(&self) -> bool {
        self.at + self.len == self.block_bytes
    }
}

/// The pieces of a buffer's first block.
#[inline(always)]
pub(super) fn pieces<B: Blocks>(blocks: &B, most: usize) -> impl Iterator<Item = Piece> + use<B> {
    successors(Piece::of(blocks, 0, 0, most), move |piece| {
        let at = piece.at + piece.len;
        let len = most.min(piece.block_bytes - at);
        (len > 0).then_some(Piece { at, len, ..*piece })
    })
}

/// Copies a piece of a member's block to its own receive buffer.
#[inline(always)]
pub(super) fn copy_own(
    (send, from): (&impl Blocks, usize),
    (receive, to): (&mut impl Blocks, usize),
    Piece { at, len, .. }: Piece,
) {
    match send.is_plain() && len <= STEP_BYTES {
        true => send.view(from, at, len, |it| receive.write(to, at, it)),
        false => relay(
            len,
            |done, part| send.read(from, at + done, part),
            |done, part| receive.write(to, at + done, part),
        ),
    }
}
