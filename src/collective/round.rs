//! One member's part in one collective: its messages, and what happens when it fails.

use std::iter::successors;

use smallvec::SmallVec;

use super::Blocks;
use super::signature::Signature;
use crate::endpoint::{
    Context, Element, Envelope, Error, FAILURE, Fault, Message, Mode, Pattern, Seat, Session,
    Source, Team,
};
use crate::job::Collective;
use crate::transport::LONGEST_PIECE_BYTES;

/// The most that one message carries, short enough for its two copies to overlap with others'.
pub(super) const PIECE_BYTES: usize = 32 << 10;
/// The most that a member sends to all others together in one step of an exchange.
const STEP_BYTES: usize = 512 << 10;
/// Beside [`FAILURE`] in a note: the cause is a dead rank.
const LOSS: u64 = 1 << 62;
const SAME_CALLS: &str = "all ranks of a communicator must make the same collective calls in the \
                          same order, with the same root and operation and matching counts and types";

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

pub(super) struct Round<'a, 'b> {
    pub session: &'a mut Session<'b>,
    team: &'a Team,
    /// The members that take part, and this one's position among them.
    seats: &'a [Seat],
    rank: usize,
    context: Context,
    sequence: i32,
    signature: Signature,
}

impl<'a, 'b> Round<'a, 'b> {
    #[inline(always)]
    pub fn run<T>(
        session: &mut Session<'b>,
        context: i32,
        signature: Signature,
        algorithm: impl FnOnce(&mut Round<'_, 'b>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let team = session.borrow_team(context)?;
        if signature.root() >= team.seats.len() {
            return Err(Fault::Collective("the root is not in the communicator".into()).into());
        }
        let mut round = Round {
            rank: team.own.ok_or_else(|| Error::from(Fault::NoTeam))?,
            context: Context {
                id: context,
                collective: true,
            },
            sequence: team.next_sequence(),
            team: &team,
            seats: &team.seats,
            session,
            signature,
        };
        let value = algorithm(&mut round).map_err(|error| round.give_up(error))?;
        round.check_for_strays()?;
        session.return_team(team);
        Ok(value)
    }

    /// The members on each host, if it pays to work within each first.
    #[inline(always)]
    pub fn hosts(&self) -> Option<&'a [Vec<usize>]> {
        self.team.hosts.as_deref()
    }

    /// Runs an algorithm as if these members, which include this one, were the whole team.
    pub fn among<T>(
        &mut self,
        members: &[usize],
        algorithm: impl FnOnce(&mut Round<'_, 'b>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let seats: SmallVec<[Seat; 16]> = members.iter().map(|it| self.seats[*it]).collect();
        let rank = members.iter().position(|member| *member == self.rank);
        algorithm(&mut Round {
            session: self.session,
            seats: &seats,
            rank: rank.expect("the caller is among the members"),
            ..*self
        })
    }

    pub fn rank(&self) -> usize {
        self.rank
    }

    pub fn size(&self) -> usize {
        self.seats.len()
    }

    /// When every member both sends and receives, there is nothing to overlap, and longer pieces
    /// spare waits for the other cores' caches. All members get the same answer.
    #[inline(always)]
    pub fn exchange_piece_bytes(&self) -> usize {
        match self.team.is_on_one_host {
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

    #[inline(always)]
    fn message(&self, seat: Seat, signature: Signature, bytes: usize) -> Message {
        Message {
            destination: seat.rank,
            tag: self.sequence,
            context: seat.context,
            mode: Mode::Collective,
            element: Element::Byte,
            bytes,
            note: signature.0,
        }
    }

    /// The signature that a piece's message must have.
    #[inline(always)]
    pub fn signature_of(&self, piece: &Piece) -> Signature {
        self.signature.carrying(piece.element, piece.block_bytes)
    }

    /// Sends a piece, which `source` reads from 0, to some members. It is written only once.
    #[inline(always)]
    pub fn send(
        &mut self,
        members: impl Iterator<Item = usize> + Clone,
        piece: &Piece,
        source: &(impl Source + ?Sized),
    ) -> Result<(), Error> {
        let seats = self.seats;
        let message = self.message(seats[self.rank], self.signature_of(piece), piece.len);
        (self.session).send_to_all(members.map(|member| seats[member]), &message, source)
    }

    /// Receives a piece and lets `read` see it.
    #[inline(always)]
    pub fn receive(
        &mut self,
        member: usize,
        piece: &Piece,
        read: impl FnMut(&[u8]),
    ) -> Result<(), Error> {
        self.receive_checked(member, self.signature_of(piece), Some(piece.len), read)
    }

    /// Sends bytes whose length the receivers do not know.
    pub fn send_value(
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
        self.send(members, &piece, value)
    }

    pub fn receive_value(&mut self, member: usize) -> Result<Vec<u8>, Error> {
        let mut value = Vec::new();
        self.receive_checked(member, self.signature, None, |bytes| value = bytes.to_vec())?;
        Ok(value)
    }

    #[inline(always)]
    fn receive_checked(
        &mut self,
        member: usize,
        expected: Signature,
        len: Option<usize>,
        mut read: impl FnMut(&[u8]),
    ) -> Result<(), Error> {
        let pattern = Pattern {
            source: Some(self.seats[member].rank),
            tag: Some(self.sequence),
            context: self.context,
        };
        let (team, sequence, signature) = (self.team, self.sequence as u32, self.signature.0);
        let collective = || Collective {
            team: team.id(),
            sequence,
            signature,
        };
        let mut outcome = Ok(());
        self.session.receive_in_place(
            &pattern,
            collective,
            #[inline(always)]
            |envelope, bytes| {
                if envelope.note == expected.0 && len.is_none_or(|len| len == bytes.len()) {
                    read(bytes);
                } else {
                    outcome = Err(unexpected(envelope, bytes, expected));
                }
            },
        )?;
        outcome
    }

    /// Tells the other members, who might otherwise wait for this one for ever.
    #[cold]
    fn give_up(&mut self, error: Error) -> Error {
        let error = match *error.fault() {
            Fault::OutOfStep {
                rank,
                signature,
                ahead,
            } => {
                let (own, theirs) = (self.signature, Signature(signature));
                let is = if ahead {
                    "has left it out, or had another root, and gone on to"
                } else {
                    "called"
                };
                disagreement(format!(
                    "this rank called {own}, but rank {rank} {is} {theirs}"
                ))
            }
            _ => error,
        };
        self.team.note_failure(self.sequence);
        let text = match error.fault() {
            Fault::Relayed { text, .. } => text.clone(),
            _ => {
                let rank = self.team.seats[self.rank].rank;
                format!(
                    "{} failed on rank {rank}, which says: {error}",
                    self.signature
                )
            }
        };
        let note = Signature(FAILURE | if error.is_loss() { LOSS } else { 0 });
        for member in self.others() {
            let message = self.message(self.team.seats[member], note, text.len());
            // The first error is the one to report.
            let _ = self.session.notify(&message, text.as_bytes());
        }
        error
    }

    /// A message left from this collective or an earlier one shows that its sender had another
    /// idea of it, such as another root.
    #[inline(always)]
    fn check_for_strays(&mut self) -> Result<(), Error> {
        let sequence = self.sequence;
        let is_stale = |envelope: &Envelope| sequence.wrapping_sub(envelope.tag) >= 0;
        while let Some(envelope) = self.session.drop_stale(self.context, is_stale)? {
            if !self.team.has_failed_since(envelope.tag) {
                self.team.note_failure(envelope.tag);
                if envelope.note & FAILURE == 0 {
                    return Err(stray(&envelope));
                }
            }
        }
        Ok(())
    }
}

#[cold]
fn unexpected(envelope: &Envelope, payload: &[u8], expected: Signature) -> Error {
    if envelope.note & FAILURE != 0 {
        let text = String::from_utf8_lossy(payload).into_owned();
        let loss = envelope.note & LOSS != 0;
        return Fault::Relayed { text, loss }.into();
    }
    let (rank, theirs) = (envelope.source, Signature(envelope.note));
    disagreement(format!(
        "this rank expects {expected} from rank {rank}, which called {theirs}"
    ))
}

#[cold]
pub(super) fn stray(envelope: &Envelope) -> Error {
    let (rank, theirs) = (envelope.source, Signature(envelope.note));
    disagreement(format!(
        "rank {rank} called {theirs}, which no call of this rank has matched"
    ))
}

#[cold]
pub(super) fn disagreement(what: String) -> Error {
    Fault::Collective(format!("{what}; {SAME_CALLS}")).into()
}
