//! Sends. A message goes straight into shared memory if it can, and otherwise through its queue.

use super::arrival::BufferPolicy;
use super::buffer::SendBuffer;
use super::error::Error;
use super::guard::EndpointGuard;
use super::message::{Address, Message, Mode, Outcome};
use super::state::State;
use super::ticket::{Request, Ticket};
use super::wait::{Timeout, Wait};
use super::wait_reason::{SendWait, WaitReason};
use crate::transport::{INLINE_BYTES, MAX_MESSAGE_BYTES, Shared};

const OVERLAPPING_FRAGMENTS: usize = 8;
const LEAST_OVERLAPPING_BYTES: usize = 8 << 10;

/// When a send's call returns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    /// The message has left this process or been copied, so the buffer is free.
    Released,
    /// It has left and, if synchronous, has been matched.
    Complete,
}

/// Short enough for the receiver to scatter one fragment while this rank gathers the next.
#[inline(always)]
fn longest_fragment(
    state: &State,
    message: &Message,
    buffer: &(impl SendBuffer + ?Sized),
) -> usize {
    match buffer.is_scattered()
        && !state.settings.is_oversubscribed
        && state.links.is_local(message.destination)
    {
        true => (message.bytes / OVERLAPPING_FRAGMENTS).max(LEAST_OVERLAPPING_BYTES) & !63,
        false => usize::MAX,
    }
}

/// Moves a send on. Its receiver's fragments are taken too, which keeps an exchange going.
fn advance(state: &mut State, to: usize, ordinal: u64) -> Result<(), Error> {
    state.outgoing.flush_to(&mut state.links, to)?;
    if state.outgoing.is_complete(to, ordinal) {
        return state.step(to, BufferPolicy::Matched);
    }
    // A notice may lie behind the peer's messages, and nobody else reads what a rank sends itself.
    match to == state.rank() || state.outgoing.awaits_notice(to, ordinal) {
        true => state.step(to, BufferPolicy::All),
        false => state.step(to, BufferPolicy::Matched),
    }
}

/// The wait of a message that is not queued.
fn wait_for_room(message: &Message) -> WaitReason {
    WaitReason::Send(SendWait {
        to: message.destination,
        context: Some(message.context),
        tag: None,
        ordinal: None,
        is_urgent: false,
        task: None,
    })
}

impl EndpointGuard<'_> {
    /// Returns when the message has left this process and, if synchronous, has been matched.
    #[inline(always)]
    pub fn send(
        &mut self,
        message: &Message,
        buffer: &(impl SendBuffer + ?Sized),
    ) -> Result<(), Error> {
        let ticket = self.start_send(message, buffer, Until::Complete)?;
        self.finish_send(ticket, Until::Complete)
    }

    /// Returns when the message has left this process or been copied.
    #[inline(always)]
    pub fn isend(
        &mut self,
        message: &Message,
        buffer: &(impl SendBuffer + ?Sized),
    ) -> Result<Ticket, Error> {
        let ticket = self.start_send(message, buffer, Until::Released)?;
        self.finish_send(ticket, Until::Released).map(|()| ticket)
    }

    /// The first half of a send, which never parks. The buffer is in use until
    /// [`Self::finish_send`] has returned.
    #[inline(always)]
    pub fn start_send(
        &mut self,
        message: &Message,
        buffer: &(impl SendBuffer + ?Sized),
        until: Until,
    ) -> Result<Ticket, Error> {
        assert!(message.bytes <= MAX_MESSAGE_BYTES);
        let (to, state) = (message.destination, self.state()?);
        state.check_rank(to)?;
        let most = longest_fragment(state, message, buffer);
        let sent = (state.outgoing).push_first(&mut state.links, message, buffer, most)?;
        if sent != Some(message.bytes) {
            return self.enqueue(*message, buffer, (sent, most), until);
        }
        let ordinal = state.outgoing.skip(message);
        Ok(match message.mode {
            Mode::Synchronous => Request::Send { to, ordinal }.ticket(),
            _ => Ticket::DONE,
        })
    }

    #[inline(never)]
    fn enqueue(
        &mut self,
        message: Message,
        buffer: &(impl SendBuffer + ?Sized),
        progress: (Option<usize>, usize),
        until: Until,
    ) -> Result<Ticket, Error> {
        let (to, state) = (message.destination, self.state()?);
        // A receiver that keeps up saves the copy, but one that is already behind gets no wait.
        let is_next = state.outgoing.queue(to).is_clear();
        let may_borrow = until == Until::Complete || is_next || !state.outgoing.may_copy();
        let ordinal = state
            .outgoing
            .enqueue(&message, buffer, progress, may_borrow)?;
        let is_lent = |state: &State| state.outgoing.queue(to).lent_bytes(ordinal).is_some();
        let ticket = Request::Send { to, ordinal }.ticket();
        if until == Until::Complete {
            return Ok(ticket);
        }
        let attempt = |state: &mut State| {
            advance(state, to, ordinal)?;
            Ok((!is_next || !is_lent(state)).then_some(()))
        };
        let reasons = |state: &State| vec![WaitReason::Send(state.outgoing.wait_for(to, ordinal))];
        let waited = self.wait(Wait::new(Timeout::Brief, &reasons), attempt);
        let state = self.state()?;
        match waited {
            Ok(_) if is_lent(state) => state.outgoing.request_copy(to, ordinal),
            Ok(_) => {}
            Err(_) => state.outgoing.withdraw(to, ordinal),
        }
        waited.map(|_| ticket)
    }

    /// The second half. If it fails, the message is withdrawn, unless the caller only has to park.
    #[inline(always)]
    pub fn finish_send(&mut self, ticket: Ticket, until: Until) -> Result<(), Error> {
        match Request::of(ticket) {
            Request::Send { to, ordinal } => self.finish_queued(to, ordinal, until),
            _ => Ok(()),
        }
    }

    #[inline(never)]
    fn finish_queued(&mut self, to: usize, ordinal: u64, until: Until) -> Result<(), Error> {
        self.state()?.check_rank(to)?;
        let result = match until {
            Until::Complete => self.await_send(to, ordinal, false).map(drop),
            Until::Released => self.await_release(to, ordinal),
        };
        if result.as_ref().is_err_and(|error| !error.would_block()) {
            self.state()?.outgoing.withdraw(to, ordinal);
        }
        result
    }

    fn await_release(&mut self, to: usize, ordinal: u64) -> Result<(), Error> {
        let reasons = |state: &State| {
            let send = state.outgoing.wait_for(to, ordinal);
            vec![WaitReason::Send(SendWait {
                is_urgent: true,
                ..send
            })]
        };
        self.wait_until(&reasons, false, |state| {
            if !state.outgoing.is_released(to, ordinal)? {
                advance(state, to, ordinal)?;
            }
            Ok(state.outgoing.is_released(to, ordinal)?.then_some(()))
        })
    }

    pub(super) fn await_send(
        &mut self,
        to: usize,
        ordinal: u64,
        is_interruptible: bool,
    ) -> Result<Outcome, Error> {
        let reasons = |state: &State| vec![WaitReason::Send(state.outgoing.wait_for(to, ordinal))];
        self.wait_until(&reasons, is_interruptible, |state| {
            if !state.outgoing.is_complete(to, ordinal) {
                advance(state, to, ordinal)?;
            }
            Ok(state.outgoing.is_complete(to, ordinal).then_some(()))
        })?;
        self.state()?.outgoing.collect(to, ordinal)
    }

    /// As [`Self::start_send`], for a buffer that cannot be lent. It waits for room, which saves the
    /// copy, for as long as it can without parking.
    #[inline(always)]
    pub fn start_piece(
        &mut self,
        message: &Message,
        buffer: &(impl SendBuffer + ?Sized),
    ) -> Result<Ticket, Error> {
        let state = self.state()?;
        match (state.outgoing).push_first(&mut state.links, message, buffer, usize::MAX)? {
            Some(sent) if sent == message.bytes => {
                state.outgoing.skip(message);
                Ok(Ticket::DONE)
            }
            sent => self.start_piece_later(
                *message,
                &|at, into: &mut [u8], stores| buffer.read_with(at, into, stores),
                sent,
            ),
        }
    }

    #[inline(never)]
    fn start_piece_later(
        &mut self,
        message: Message,
        buffer: &dyn SendBuffer,
        sent: Option<usize>,
    ) -> Result<Ticket, Error> {
        let (to, mut sent) = (message.destination, sent);
        let reasons = |_: &State| vec![wait_for_room(&message)];
        self.wait(Wait::new(Timeout::BeforeParking, &reasons), |state| {
            let queue = state.outgoing.queue(to);
            if sent.is_some() || !queue.will_admit(message.bytes) {
                return Ok(Some(()));
            }
            if queue.admits(message.bytes) {
                state.step(to, BufferPolicy::Matched)?;
            } else {
                await_credit(state, to)?;
            }
            sent = (state.outgoing).push_first(&mut state.links, &message, buffer, usize::MAX)?;
            Ok(sent.map(drop))
        })?;
        if sent == Some(message.bytes) {
            self.state()?.outgoing.skip(&message);
            return Ok(Ticket::DONE);
        }
        self.enqueue(message, buffer, (sent, usize::MAX), Until::Complete)
    }

    /// Writes one payload once for several ranks, and returns whether it could. The message's own
    /// destination and context are ignored.
    #[inline(always)]
    pub fn share(
        &mut self,
        addresses: impl Iterator<Item = Address> + Clone,
        message: &Message,
        buffer: &(impl SendBuffer + ?Sized),
    ) -> Result<bool, Error> {
        let is_single = addresses.size_hint().1.is_some_and(|most| most <= 1);
        Ok(message.bytes > INLINE_BYTES
            && !is_single
            && self.share_among(addresses, *message, buffer)?)
    }

    #[inline(never)]
    fn share_among(
        &mut self,
        addresses: impl Iterator<Item = Address> + Clone,
        message: Message,
        buffer: &(impl SendBuffer + ?Sized),
    ) -> Result<bool, Error> {
        if addresses.clone().nth(1).is_none() {
            return Ok(false);
        }
        let reasons =
            |_: &State| Vec::from_iter(addresses.clone().map(|it| wait_for_room(&message.to(it))));
        let outcome = self.wait(Wait::new(Timeout::BeforeParking, &reasons), |state| {
            for Address { rank, .. } in addresses.clone() {
                let queue = state.outgoing.queue(rank);
                if !queue.admits(message.bytes) && queue.will_admit(message.bytes) {
                    await_credit(state, rank)?;
                }
            }
            let outcome =
                (state.outgoing).share(&mut state.links, addresses.clone(), &message, buffer)?;
            Ok((outcome != Shared::Full).then_some(outcome))
        })?;
        Ok(outcome == Some(Shared::Sent))
    }

    /// Sends a short message without waiting, whatever the cap.
    pub fn notify(&mut self, message: &Message, payload: &[u8]) -> Result<(), Error> {
        let state = self.state()?;
        state
            .outgoing
            .enqueue(message, payload, (None, usize::MAX), false)?;
        (state.outgoing).flush_to(&mut state.links, message.destination)
    }
}

fn await_credit(state: &mut State, to: usize) -> Result<(), Error> {
    state.step(to, BufferPolicy::All)?;
    state.outgoing.ask_for_credit(&mut state.links, to)
}
