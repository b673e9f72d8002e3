//! The two steps that every reduction of buffers is made of.

use super::call::CollectiveCall;
use super::resumable;
use crate::collective::blocks::{Blocks, Part};
use crate::collective::funnel::Sources;
use crate::collective::messenger::Messenger;
use crate::collective::operation::{Function, Operation, Overlap};
use crate::collective::operator::Operator;
use crate::collective::piece::Piece;
use crate::datatype::Element;
use crate::datatype::copy::copy;
use crate::endpoint::{Error, SendBuffer};

/// One member's part in a reduction.
pub(super) struct Reducer<'r, 'a, M, S, R> {
    pub call: &'r mut CollectiveCall<'a, M>,
    operator: Operator<'r>,
    pub send: &'r S,
    pub receive: &'r mut R,
    overlap: Overlap,
    /// Whether the result of the latest fold is built in the receive buffer.
    is_in_place: bool,
    /// Room for a stack of partial results, each of one piece.
    scratch: Vec<u8>,
}

/// What to do with an operand. Most are joined in pairs first, which saves a pass.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// It becomes the top partial result.
    Start,
    /// It is added to that.
    Add,
    /// It and this member's operand together become that.
    BeforeOwn,
    AfterOwn,
}

impl<'r, 'a, M: Messenger, S: Blocks, R: Blocks> Reducer<'r, 'a, M, S, R> {
    /// `operand` is the element and the length of a block that is folded.
    #[inline(always)]
    pub fn new(
        call: &'r mut CollectiveCall<'a, M>,
        operation: &Operation,
        function: Option<&'r mut dyn Function>,
        operand: (Element, usize),
        send: &'r S,
        receive: &'r mut R,
    ) -> Result<Self, Error> {
        Ok(Reducer {
            operator: Operator::new(operation, function, operand)?,
            call,
            send,
            receive,
            overlap: operation.overlap,
            is_in_place: false,
            scratch: Vec::new(),
        })
    }

    pub fn has_function(&self) -> bool {
        matches!(self.operator, Operator::User(_))
    }

    /// The longest piece within so many bytes that can be folded.
    #[inline(always)]
    pub fn whole_values(&self, most: usize) -> usize {
        self.operator.whole_values(most)
    }

    #[inline(always)]
    pub fn piece_bytes(&self) -> usize {
        self.whole_values(self.call.piece_bytes())
    }

    #[inline(always)]
    pub fn exchange_piece_bytes(&self) -> usize {
        self.whole_values(self.call.exchange_piece_bytes())
    }

    /// Sends a piece of this member's operand to the members that fold it.
    #[inline(always)]
    #[resumable]
    pub async fn contribute(
        &mut self,
        members: impl Iterator<Item = usize> + Clone,
        block: usize,
        piece: &Piece,
    ) -> Result<(), Error> {
        (self.call)
            .send(members, piece, &Part::of(self.send, block, piece.at))
            .await
    }

    /// Folds the operands of the sources in pairs. If it `keeps` the result, that goes to the
    /// receive buffer.
    #[inline(always)]
    #[resumable]
    pub async fn fold(
        &mut self,
        sources: &Sources,
        block: usize,
        piece: &Piece,
        keeps: bool,
    ) -> Result<(), Error> {
        let rank = self.call.rank();
        // The bottom of the stack is the receive buffer, unless that would overwrite an operand.
        self.is_in_place = keeps
            && self.receive.is_plain()
            && !self.has_function()
            && (self.overlap == Overlap::None
                || self.overlap == Overlap::Whole
                    && (sources.is_at(0, rank) || sources.is_at(1, rank)));
        let height = if sources.is_binomial {
            1
        } else {
            sources.count.ilog2().max(1)
        };
        if !self.is_in_place || height > 1 {
            self.scratch.resize(height as usize * piece.len, 0);
        }
        let (mut nth, mut depth) = (0, 0);
        while nth < sources.count {
            match self.take_operand(sources, (nth, depth), block, piece)? {
                Some(next) => (nth, depth) = (nth + 1, next),
                None => self.call.suspend().await,
            }
        }
        if keeps && !self.is_in_place {
            self.receive.write(0, piece.at, &self.scratch[..piece.len]);
        }
        Ok(())
    }

    /// Folds an operand at hand and this member's, for [`Self::pass_on`] alone.
    pub fn add_own_to(&mut self, earlier: &[u8], piece: &Piece) -> Result<(), Error> {
        self.is_in_place = false;
        self.scratch.resize(piece.len, 0);
        self.split(0, piece).1.add(0, Role::BeforeOwn, earlier);
        self.apply_function(0, piece.len)
    }

    /// Sends the result of the last fold.
    #[inline(always)]
    #[resumable]
    pub async fn pass_on(
        &mut self,
        members: impl Iterator<Item = usize> + Clone,
        piece: &Piece,
    ) -> Result<(), Error> {
        let (receive, scratch) = (self.is_in_place.then_some(&*self.receive), &self.scratch);
        let result = move |from, into: &mut [u8], stores| match receive {
            Some(receive) => receive.read_with(0, piece.at + from, into, stores),
            None => scratch.read_with(from, into, stores),
        };
        self.call.send(members, piece, &result).await
    }

    /// Adds an operand to a stack of this depth, and gives the new depth. None if the call must be
    /// suspended first.
    #[inline(always)]
    fn take_operand(
        &mut self,
        sources: &Sources,
        (nth, depth): (usize, usize),
        block: usize,
        piece: &Piece,
    ) -> Result<Option<usize>, Error> {
        let (rank, count, member) = (self.call.rank(), sources.count, sources.member(nth));
        let is_paired = nth < 2 || !sources.is_binomial;
        let opens = nth == 0 || is_paired && nth % 2 == 0 && nth + 1 < count;
        let closes = is_paired && nth % 2 == 1;
        let role = match opens {
            true if sources.is_at(nth + 1, rank) => Role::BeforeOwn,
            true => Role::Start,
            false if closes && sources.is_at(nth - 1, rank) => Role::AfterOwn,
            false => Role::Add,
        };
        let mut depth = depth + usize::from(opens);
        if member != rank || !(closes || opens && count > 1) {
            let (call, mut stack) = self.split(block, piece);
            if member == rank {
                stack.add_own(depth - 1, role);
            } else if !call.try_receive(member, piece, |it| stack.add(depth - 1, role, it))? {
                return Ok(None);
            }
            if role != Role::Start {
                self.apply_function(depth - 1, piece.len)?;
            }
        }
        // A partial result of 2^k operands joins the one below it, if that has as many.
        let due = match closes {
            _ if nth + 1 == count => 1,
            true => (nth + 1).count_ones() as usize,
            false => depth,
        };
        while depth > due {
            depth -= 1;
            self.split(block, piece).1.merge(depth);
            self.apply_function(depth - 1, piece.len)?;
        }
        Ok(Some(depth))
    }

    #[inline(always)]
    fn apply_function(&mut self, level: usize, len: usize) -> Result<(), Error> {
        match &mut self.operator {
            Operator::User(function) if len > 0 => {
                (self.call).unlocked(|| function.apply(&mut self.scratch[level * len..][..len]))
            }
            _ => Ok(()),
        }
    }
}

impl<'r, 'a, M, S, R> Reducer<'r, 'a, M, S, R> {
    #[inline(always)]
    fn split<'s>(
        &'s mut self,
        block: usize,
        piece: &'s Piece,
    ) -> (&'s mut CollectiveCall<'a, M>, Stack<'s, 'r, S, R>) {
        let stack = Stack {
            operator: &mut self.operator,
            own: (!(self.is_in_place && self.overlap == Overlap::Whole)).then_some(self.send),
            block,
            piece,
            bottom: self.is_in_place.then_some(self.receive),
            scratch: &mut self.scratch,
        };
        (self.call, stack)
    }
}

/// The partial results of one piece.
struct Stack<'s, 'f, S, R> {
    operator: &'s mut Operator<'f>,
    /// None if this member's operand is at the bottom already.
    own: Option<&'s S>,
    block: usize,
    piece: &'s Piece,
    /// None if the bottom is in the scratch, like the rest.
    bottom: Option<&'s mut R>,
    scratch: &'s mut [u8],
}

impl<S: Blocks, R: Blocks> Stack<'_, '_, S, R> {
    #[inline(always)]
    fn add(&mut self, level: usize, role: Role, operand: &[u8]) {
        let Piece { at, len, .. } = *self.piece;
        match self.own {
            _ if len == 0 => {}
            Some(own) if matches!(role, Role::BeforeOwn | Role::AfterOwn) => {
                if own.is_plain() || level == 0 && self.bottom.is_some() {
                    return own.inspect(self.block, at, len, |own| {
                        self.put(level, role, operand, Some(own))
                    });
                }
                // It must be copied anyway, so it may as well start as the result.
                own.read(self.block, at, &mut self.scratch[level * len..][..len]);
                self.put(level, role, operand, None)
            }
            _ => self.put(level, role, operand, None),
        }
    }

    fn add_own(&mut self, level: usize, role: Role) {
        let Piece { at, len, .. } = *self.piece;
        if let Some(own) = self.own.filter(|_| len > 0) {
            own.inspect(self.block, at, len, |own| self.put(level, role, own, None));
        }
    }

    #[inline(always)]
    fn put(&mut self, level: usize, role: Role, operand: &[u8], own: Option<&[u8]>) {
        let Piece { at, len, .. } = *self.piece;
        let (earlier, later) = match role {
            Role::BeforeOwn => (Some(operand), own),
            _ => (own, Some(operand)),
        };
        let mut put = |result: &mut [u8]| match role {
            Role::Start => copy(result, operand),
            _ => self.operator.combine(result, earlier, later),
        };
        match &mut self.bottom {
            Some(bottom) if level == 0 => bottom.edit(0, at, len, put),
            _ => put(&mut self.scratch[level * len..][..len]),
        }
    }

    /// Adds a partial result to the one below it.
    fn merge(self, level: usize) {
        let len = self.piece.len;
        let (scratch, upper) = self.scratch.split_at_mut(level * len);
        Stack { scratch, ..self }.add(level - 1, Role::Add, &upper[..len]);
    }
}
