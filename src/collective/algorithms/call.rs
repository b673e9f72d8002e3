//! One member's view of one collective: the other members, and the messages between them.

use super::{boxed, resumable, suspend};
use crate::collective::blocks::Blocks;
use crate::collective::call_id::{CallId, message};
use crate::collective::failure::{mismatch, unexpected};
use crate::collective::funnel::Funnel;
use crate::collective::messenger::Messenger;
use crate::collective::piece::{PIECE_BYTES, Piece};
use crate::datatype::Element;
use crate::endpoint::{
    Address, Envelope, Error, Fault, Message, Pattern, Peers, Scope, SendBuffer, Signature, Team,
    Ticket,
};
use crate::job::{Collective, Tree};
use crate::transport::{FRAGMENT_BYTES, LONGEST_PIECE_BYTES};

/// The most that a member sends to all others together in one step of an exchange.
const STEP_BYTES: usize = 512 << 10;
/// Up to here, telling every member directly is quicker than two steps through the first.
pub(super) const FEW_MEMBERS: usize = 4;

pub(super) struct CollectiveCall<'a, M> {
    messenger: &'a mut M,
    team: &'a Team,
    /// The members that take part, if not all do. A rank is then a position among them.
    subset: Option<(Scope, &'a [usize])>,
    rank: usize,
    size: usize,
    id: CallId,
    signature: Signature,
}

impl<'a, M: Messenger> CollectiveCall<'a, M> {
    #[inline(always)]
    pub fn new(
        messenger: &'a mut M,
        team: &'a Team,
        id: CallId,
        signature: Signature,
    ) -> Result<Self, Error> {
        let size = team.members().len();
        if signature.root() >= size {
            return Err(Fault::Collective("the root is not in the communicator".into()).into());
        }
        Ok(CollectiveCall {
            rank: team.own().ok_or_else(|| Error::from(Fault::NoTeam))?,
            messenger,
            team,
            subset: None,
            size,
            id,
            signature,
        })
    }

    /// The members on each host, if it pays to work within each first.
    #[inline(always)]
    pub fn hosts(&self) -> Option<&'a [Vec<usize>]> {
        self.team.hosts()
    }

    pub fn peers(&self) -> Result<&'a Peers, Error> {
        let none = || Fault::Collective("the communicator has no neighbours".into()).into();
        self.team.peers().ok_or_else(none)
    }

    /// The same call as if these members, which include this one, were the whole team.
    pub fn among<'c>(&'c mut self, scope: Scope, members: &'c [usize]) -> CollectiveCall<'c, M> {
        let rank = members.iter().position(|member| *member == self.rank);
        CollectiveCall {
            messenger: self.messenger,
            subset: Some((scope, members)),
            rank: rank.expect("the caller is among the members"),
            size: members.len(),
            ..*self
        }
    }

    #[inline(always)]
    pub fn rank(&self) -> usize {
        self.rank
    }

    #[inline(always)]
    pub fn size(&self) -> usize {
        self.size
    }

    /// Whether members should turn straight to one root. A tree's further steps pay only among
    /// many that each have a core.
    pub fn is_flat(&self) -> bool {
        let is_on_one_host = match self.subset {
            Some((scope, _)) => scope == Scope::Host,
            None => self.team.is_on_one_host(),
        };
        self.size <= FEW_MEMBERS || is_on_one_host && self.team.is_oversubscribed()
    }

    pub fn funnel(&self) -> Funnel {
        Funnel::new(self.rank, self.size, self.is_flat())
    }

    /// Among some of the members, the root can only be the first.
    #[inline(always)]
    pub fn tree(&self, root: usize) -> &'a Tree {
        match self.subset {
            Some((scope, members)) => self.team.tree_among(scope, members, self.rank),
            None => self.team.tree(root, self.rank),
        }
    }

    /// Runs code that may block or call the endpoint.
    pub fn unlocked<R>(&mut self, body: impl FnOnce() -> R) -> R {
        self.messenger.unlocked(body)
    }

    #[inline(always)]
    fn addresses(&self) -> impl Fn(usize) -> Address + Copy + use<'a, M> {
        let (members, subset) = (self.team.members(), self.subset);
        move |member| members[subset.map_or(member, |it| it.1[member])]
    }

    /// For data that goes one way. Each message between hosts costs system calls, so those are full.
    #[inline(always)]
    pub fn piece_bytes(&self) -> usize {
        if self.team.is_on_one_host() {
            PIECE_BYTES
        } else {
            FRAGMENT_BYTES
        }
    }

    /// When every member both sends and receives, there is nothing to overlap, and longer pieces
    /// spare waits for the other cores' caches. All members get the same answer.
    #[inline(always)]
    pub fn exchange_piece_bytes(&self) -> usize {
        match self.team.is_on_one_host() {
            true => (STEP_BYTES >> self.size().next_power_of_two().ilog2())
                .clamp(PIECE_BYTES, LONGEST_PIECE_BYTES),
            false => FRAGMENT_BYTES,
        }
    }

    /// The other members, starting after this one so that they do not all turn to the same.
    #[inline(always)]
    pub fn others(&self) -> impl DoubleEndedIterator<Item = usize> + Clone + use<M> {
        let size = self.size();
        (self.rank + 1..self.rank + size).map(move |it| if it < size { it } else { it - size })
    }

    /// From now on, a message holds the blocks of several members.
    pub fn combine_blocks(&mut self) {
        self.signature = self.signature.combined();
    }

    /// The signature that a piece's message must have.
    #[inline(always)]
    pub fn signature_of(&self, piece: &Piece) -> Signature {
        self.signature.carrying(piece.element, piece.block_bytes)
    }

    /// Sends a piece, which `buffer` reads from 0, to some members. It is written only once.
    #[inline(always)]
    #[resumable]
    pub async fn send(
        &mut self,
        mut members: impl Iterator<Item = usize> + Clone,
        piece: &Piece,
        buffer: &(impl SendBuffer + ?Sized),
    ) -> Result<(), Error> {
        if !self.share(members.clone(), piece, buffer)? {
            while let Some(ticket) = self.send_until_queued(&mut members, piece, buffer)? {
                boxed(finish_send(self.messenger, ticket)).await?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn message(&self, address: Address, piece: &Piece) -> Message {
        message(
            address,
            self.id.sequence,
            self.signature_of(piece),
            piece.len,
        )
    }

    #[inline(always)]
    fn share(
        &mut self,
        members: impl Iterator<Item = usize> + Clone,
        piece: &Piece,
        buffer: &(impl SendBuffer + ?Sized),
    ) -> Result<bool, Error> {
        let message = self.message(
            Address {
                rank: 0,
                context: 0,
            },
            piece,
        );
        (self.messenger).share(members.map(self.addresses()), &message, buffer)
    }

    /// Stops at the first send that must be awaited, and gives its ticket.
    #[inline(always)]
    fn send_until_queued(
        &mut self,
        members: &mut impl Iterator<Item = usize>,
        piece: &Piece,
        buffer: &(impl SendBuffer + ?Sized),
    ) -> Result<Option<Ticket>, Error> {
        for address in members.map(self.addresses()) {
            let ticket = self
                .messenger
                .start_send(&self.message(address, piece), buffer)?;
            if ticket != Ticket::DONE {
                return Ok(Some(ticket));
            }
        }
        Ok(None)
    }

    /// Receives a piece and lets `read` see it.
    #[inline(always)]
    #[resumable]
    pub async fn receive(
        &mut self,
        member: usize,
        piece: &Piece,
        mut read: impl FnMut(&[u8]),
    ) -> Result<(), Error> {
        while !self.try_receive(member, piece, &mut read)? {
            self.suspend().await;
        }
        Ok(())
    }

    /// Returns false if the call must be suspended, and this then be repeated.
    #[inline(always)]
    pub fn try_receive(
        &mut self,
        member: usize,
        piece: &Piece,
        read: impl FnMut(&[u8]),
    ) -> Result<bool, Error> {
        self.receive_checked(member, self.signature_of(piece), Some(piece.len), read)
    }

    #[resumable]
    pub async fn suspend(&mut self) {
        suspend(self.messenger).await;
    }

    /// Sends bytes whose length the receivers do not know.
    #[resumable]
    pub async fn send_value(
        &mut self,
        members: impl Iterator<Item = usize> + Clone,
        value: &[u8],
    ) -> Result<(), Error> {
        let piece = Piece {
            element: Element::Byte,
            block_bytes: 0,
            at: 0,
            len: value.len(),
        };
        self.send(members, &piece, value).await
    }

    #[resumable]
    pub async fn receive_value(&mut self, member: usize) -> Result<Vec<u8>, Error> {
        let mut value = Vec::new();
        while !self.receive_checked(member, self.signature, None, |it| value = it.to_vec())? {
            self.suspend().await;
        }
        Ok(value)
    }

    #[inline(always)]
    fn receive_checked(
        &mut self,
        member: usize,
        expected: Signature,
        len: Option<usize>,
        mut read: impl FnMut(&[u8]),
    ) -> Result<bool, Error> {
        let pattern = Pattern {
            source: Some(self.addresses()(member).rank),
            tag: Some(self.id.sequence),
            context: self.id.space(),
        };
        let mut outcome = Ok(());
        let check = |envelope: &Envelope, bytes: &[u8]| {
            if envelope.immediate == expected.0 && len.is_none_or(|len| len == bytes.len()) {
                read(bytes);
            } else {
                outcome = Err(unexpected(envelope, bytes, expected));
            }
        };
        let describe = || Collective {
            team: self.team.id(),
            sequence: self.id.sequence as u32,
            signature: self.signature.0,
        };
        match self.messenger.receive(&pattern, describe, check) {
            Ok(()) => outcome.map(|()| true),
            Err(error) if error.would_block() => Ok(false),
            Err(error) => Err(error),
        }
    }
}

#[resumable]
async fn finish_send(messenger: &mut impl Messenger, ticket: Ticket) -> Result<(), Error> {
    loop {
        match messenger.finish_send(ticket) {
            Err(error) if error.would_block() => {}
            outcome => return outcome,
        }
        suspend(messenger).await;
    }
}

/// Checks that the block of which this rank sends itself a piece fits its receive buffer exactly.
#[inline(always)]
pub(super) fn check_own_block(
    call: &CollectiveCall<impl Messenger>,
    piece: &Piece,
    receive: &impl Blocks,
    block: usize,
) -> Result<(), Error> {
    let sent = call.signature_of(piece);
    let expected = sent.carrying(receive.element(), receive.bytes(block));
    if sent != expected {
        return Err(mismatch(
            sent,
            expected,
            format!(
                "this rank's send arguments make it {sent} but its receive arguments {expected} \
             (a count is for one rank's block, not for all together)"
            ),
        ));
    }
    Ok(())
}
