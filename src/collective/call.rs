//! One member's part in one collective: its messages, and what happens when it fails.

use super::blocks::Blocks;
use super::call_id::{CallId, message};
use super::failure::{blame, disagreement, stray, tell_failure, unexpected};
use super::piece::{PIECE_BYTES, Piece};
use crate::datatype::Element;
use crate::endpoint::{
    Address, Context, EndpointGuard, Envelope, Error, Fault, Message, Pattern, SendBuffer,
    Signature, Team, Ticket, Until,
};
use crate::job::Collective;
use crate::transport::LONGEST_PIECE_BYTES;

/// The most that a member sends to all others together in one step of an exchange.
const STEP_BYTES: usize = 512 << 10;
/// Up to here, telling every member directly is quicker than two steps through the first.
pub(super) const FEW_MEMBERS: usize = 4;

pub(super) struct CollectiveCall<'a, 'b> {
    guard: &'a mut EndpointGuard<'b>,
    team: &'a Team,
    /// The members that take part, if not all do, and this one's position among them.
    subset: Option<&'a [usize]>,
    rank: usize,
    size: usize,
    id: CallId,
    signature: Signature,
}

impl<'a, 'b> CollectiveCall<'a, 'b> {
    #[inline(always)]
    pub fn begin(
        guard: &'a mut EndpointGuard<'b>,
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
            guard,
            team,
            subset: None,
            size,
            id,
            signature,
        })
    }

    /// Passes the algorithm's outcome on, and tells the other members if it is a failure.
    #[inline(always)]
    pub fn end<T>(mut self, outcome: Result<T, Error>) -> Result<T, Error> {
        let value = outcome.map_err(|error| self.fail(error))?;
        self.check_for_strays().map(|()| value)
    }

    /// The members on each host, if it pays to work within each first.
    #[inline(always)]
    pub fn hosts(&self) -> Option<&'a [Vec<usize>]> {
        self.team.hosts()
    }

    /// The same call as if these members, which include this one, were the whole team.
    pub fn among<'c>(&'c mut self, members: &'c [usize]) -> CollectiveCall<'c, 'b> {
        let rank = members.iter().position(|member| *member == self.rank);
        CollectiveCall {
            guard: self.guard,
            subset: Some(members),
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

    /// Runs code that may block or call the endpoint.
    pub fn unlocked<R>(&mut self, body: impl FnOnce() -> R) -> R {
        self.guard.unlocked(body)
    }

    #[inline(always)]
    fn addresses(&self) -> impl Fn(usize) -> Address + Copy + use<'a> {
        let (members, subset) = (self.team.members(), self.subset);
        move |member| members[subset.map_or(member, |it| it[member])]
    }

    fn context(&self) -> Context {
        Context {
            id: self.id.context,
            collective: true,
        }
    }

    /// When every member both sends and receives, there is nothing to overlap, and longer pieces
    /// spare waits for the other cores' caches. All members get the same answer.
    #[inline(always)]
    pub fn exchange_piece_bytes(&self) -> usize {
        match self.team.is_on_one_host() {
            true => (STEP_BYTES >> self.size().next_power_of_two().ilog2())
                .clamp(PIECE_BYTES, LONGEST_PIECE_BYTES),
            false => PIECE_BYTES,
        }
    }

    /// The other members, starting after this one so that they do not all turn to the same.
    #[inline(always)]
    pub fn others(&self) -> impl DoubleEndedIterator<Item = usize> + Clone + use<> {
        let size = self.size();
        (self.rank + 1..self.rank + size).map(move |it| if it < size { it } else { it - size })
    }

    /// The signature that a piece's message must have.
    #[inline(always)]
    pub fn signature_of(&self, piece: &Piece) -> Signature {
        self.signature.carrying(piece.element, piece.block_bytes)
    }

    /// Sends a piece, which `buffer` reads from 0, to some members. It is written only once.
    #[inline(always)]
    pub fn send(
        &mut self,
        mut members: impl Iterator<Item = usize> + Clone,
        piece: &Piece,
        buffer: &(impl SendBuffer + ?Sized),
    ) -> impl Future<Output = Result<(), Error>> {
        #[inline(always)]
        async move {
            if !self.share(members.clone(), piece, buffer)? {
                while let Some(ticket) = self.send_until_queued(&mut members, piece, buffer)? {
                    finish_send(self.guard, ticket).await?;
                }
            }
            Ok(())
        }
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
        (self.guard).share(members.map(self.addresses()), &message, buffer)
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
                .guard
                .start_piece(&self.message(address, piece), buffer)?;
            if ticket != Ticket::DONE {
                return Ok(Some(ticket));
            }
        }
        Ok(None)
    }

    /// Receives a piece and lets `read` see it.
    #[inline(always)]
    pub fn receive(
        &mut self,
        member: usize,
        piece: &Piece,
        read: impl FnMut(&[u8]),
    ) -> impl Future<Output = Result<(), Error>> {
        self.receive_checked(member, self.signature_of(piece), Some(piece.len), read)
    }

    /// Sends bytes whose length the receivers do not know.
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

    pub async fn receive_value(&mut self, member: usize) -> Result<Vec<u8>, Error> {
        let mut value = Vec::new();
        (self.receive_checked(member, self.signature, None, |bytes| value = bytes.to_vec()))
            .await?;
        Ok(value)
    }

    #[inline(always)]
    fn receive_checked(
        &mut self,
        member: usize,
        expected: Signature,
        len: Option<usize>,
        mut read: impl FnMut(&[u8]),
    ) -> impl Future<Output = Result<(), Error>> {
        #[inline(always)]
        async move {
            loop {
                match self.try_receive(member, expected, len, &mut read) {
                    Err(error) if error.would_block() => {}
                    outcome => return outcome,
                }
                self.guard.suspend().await;
            }
        }
    }

    #[inline(always)]
    fn try_receive(
        &mut self,
        member: usize,
        expected: Signature,
        len: Option<usize>,
        read: &mut impl FnMut(&[u8]),
    ) -> Result<(), Error> {
        let pattern = Pattern {
            source: Some(self.addresses()(member).rank),
            tag: Some(self.id.sequence),
            context: self.context(),
        };
        let mut outcome = Ok(());
        let mut check = |envelope: &Envelope, bytes: &[u8]| {
            if envelope.immediate == expected.0 && len.is_none_or(|len| len == bytes.len()) {
                read(bytes);
            } else {
                outcome = Err(unexpected(envelope, bytes, expected));
            }
        };
        if !self.guard.receive_piece_if_simple(&pattern, &mut check) {
            let collective = Collective {
                team: self.team.id(),
                sequence: self.id.sequence as u32,
                signature: self.signature.0,
            };
            self.guard.receive_piece(pattern, collective, &mut check)?;
        }
        outcome
    }

    #[cold]
    fn fail(&mut self, error: Error) -> Error {
        let own = self.signature;
        let error = match *error.fault() {
            Fault::OutOfStep {
                rank,
                signature: theirs,
                ahead,
            } => {
                let is = match ahead {
                    true => "has left it out, or had another root, and gone on to",
                    false => "called",
                };
                disagreement(format!(
                    "this rank called {own}, but rank {rank} {is} {theirs}"
                ))
            }
            _ => error,
        };
        let text = match error.fault() {
            Fault::Relayed { text, .. } => text.clone(),
            _ => blame(self.team, &own, &error),
        };
        tell_failure(self.guard, self.team, self.id, &text, error.is_loss());
        error
    }

    /// A message left from an earlier call shows that its sender had another idea of that call,
    /// such as another root.
    #[inline(always)]
    fn check_for_strays(&mut self) -> Result<(), Error> {
        let sequence = self.id.sequence;
        let is_stale = |envelope: &Envelope| sequence.wrapping_sub(envelope.tag) > 0;
        while let Some(envelope) = self.guard.drop_stale(self.context(), is_stale)? {
            if !self.team.has_failed_since(envelope.tag) {
                self.team.note_failure(envelope.tag);
                if !Signature(envelope.immediate).is_failure() {
                    return Err(stray(&envelope));
                }
            }
        }
        Ok(())
    }
}

async fn finish_send(guard: &mut EndpointGuard<'_>, ticket: Ticket) -> Result<(), Error> {
    loop {
        match guard.finish_send(ticket, Until::Complete) {
            Err(error) if error.would_block() => {}
            outcome => return outcome,
        }
        guard.suspend().await;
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
