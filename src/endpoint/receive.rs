//! Receives and probes.
//!
//! A blocking receive is not posted while it polls. It looks for its message, and if that is whole
//! in one fragment it reads it straight from shared memory, with no record at all.

use super::buffer::{RecvBuffer, RecvListener, SharedRecvBuffer};
use super::credit::BOOKKEEPING_BYTES;
use super::error::{Error, Fault};
use super::guard::EndpointGuard;
use super::incoming::{Found, Incoming};
use super::message::{Capacity, Context, Envelope, Outcome, Pattern};
use super::state::State;
use super::ticket::Ticket;
use super::wait::{Timeout, Wait};
use super::wait_reason::WaitReason;
use crate::job::Collective;

/// The most that receives without a listener may take, should nobody ever wait for them.
const UNCOLLECTED_BYTES: usize = 32 << 20;

#[inline(always)]
fn check_source(state: &State, pattern: &Pattern) -> Result<(), Error> {
    pattern.source.map_or(Ok(()), |rank| state.check_rank(rank))
}

#[inline(always)]
fn take_if_simple(
    state: &mut State,
    pattern: &Pattern,
    polls: u32,
    offer: impl FnOnce(&Envelope, &[u8]) -> bool,
) -> Option<Envelope> {
    let (incoming, mut wire) = state.receiving();
    if !incoming.is_first_in_line(pattern) {
        return None;
    }
    incoming.take_if_simple(&mut wire, pattern, polls, offer)
}

fn find(state: &mut State, pattern: &Pattern) -> Result<Option<Found>, Error> {
    let (incoming, mut wire) = state.receiving();
    incoming.find(&mut wire, pattern)
}

impl EndpointGuard<'_> {
    /// Where ranks outnumber the CPUs, gives the sender that `source` names a chance to run.
    #[inline(always)]
    pub(super) fn yield_for(&mut self, source: impl FnOnce(&mut Incoming) -> Option<usize>) {
        if let Ok(state) = self.state()
            && state.may_yield_quickly()
            && let Some(source) = source(&mut state.incoming)
            && self.caller().may_block()
            && !self.is_wanted()
            && let Ok(state) = self.state()
        {
            state.yield_for(source);
        }
    }

    /// Receives a message, and gives what `report` makes of the result. The caller must be one
    /// that may block. If it is interrupted before a message has matched, the receive is withdrawn.
    #[inline(always)]
    pub fn receive<R>(
        &mut self,
        pattern: &Pattern,
        capacity: Capacity,
        buffer: &mut impl SharedRecvBuffer,
        is_interruptible: bool,
        report: impl FnOnce(&Envelope, Outcome) -> R,
    ) -> Result<R, Error> {
        check_source(self.state()?, pattern)?;
        self.yield_for(|it| it.first_source(pattern));
        let state = self.state()?;
        let polls = state.quick_polls();
        if let Some(envelope) = take_if_simple(
            state,
            pattern,
            polls,
            #[inline(always)]
            |envelope, bytes| capacity.offer(envelope, || buffer.write(0, bytes)),
        ) {
            return Ok(report(&envelope, Outcome::Delivered));
        }
        let (envelope, outcome) =
            self.await_and_receive(*pattern, capacity, buffer, is_interruptible)?;
        Ok(report(&envelope, outcome))
    }

    #[inline(never)]
    fn await_and_receive(
        &mut self,
        mut pattern: Pattern,
        capacity: Capacity,
        buffer: &mut dyn SharedRecvBuffer,
        is_interruptible: bool,
    ) -> Result<(Envelope, Outcome), Error> {
        let reasons = |_: &State| vec![WaitReason::Receive(pattern, None)];
        let wait = Wait::new(Timeout::BeforeParking, &reasons).interruptible(is_interruptible);
        if let Some(found) = self.wait(wait, |state| find(state, &pattern))? {
            let (incoming, mut wire) = self.state()?.receiving();
            let (envelope, is_whole) = incoming.examine(&found);
            if is_whole && capacity.takes(&envelope) {
                incoming.consume(&mut wire, &found, &mut |bytes| buffer.write(0, bytes))?;
                return Ok((envelope, Outcome::Delivered));
            }
            pattern.source = Some(envelope.source);
        }
        let ticket = self.post(&pattern, capacity, Some(buffer.share()), None)?;
        match self.await_request(ticket, is_interruptible, &mut |_| {}) {
            Err(error)
                if matches!(error.fault(), Fault::Interrupted) && !self.cancel(ticket)? =>
            {
                self.await_request(ticket, false, &mut |_| {})
            }
            result => result,
        }
    }

    /// The usual case of [`Self::receive_piece`], kept short. Returns whether it applied.
    #[inline(always)]
    pub fn receive_piece_if_simple(
        &mut self,
        pattern: &Pattern,
        read: impl FnOnce(&Envelope, &[u8]),
    ) -> bool {
        self.yield_for(|it| it.first_source(pattern));
        let Ok(state) = self.state() else {
            return false;
        };
        let polls = state.quick_polls();
        let taken = take_if_simple(
            state,
            pattern,
            polls,
            #[inline(always)]
            |envelope, bytes| {
                read(envelope, bytes);
                true
            },
        );
        taken.is_some()
    }

    /// Receives one message of a collective, of any length, and lets `read` see it where it lies.
    #[inline(never)]
    pub fn receive_piece(
        &mut self,
        pattern: Pattern,
        collective: Collective,
        read: &mut dyn FnMut(&Envelope, &[u8]),
    ) -> Result<(), Error> {
        let reasons = |_: &State| vec![WaitReason::Collective(pattern, collective, None)];
        self.wait_until(&reasons, false, |state| {
            let Some(found) = find(state, &pattern)? else {
                return Ok(None);
            };
            let (incoming, mut wire) = state.receiving();
            let id = match (incoming.examine(&found), &found) {
                ((envelope, true), _) => {
                    return incoming
                        .consume(&mut wire, &found, &mut |bytes| read(&envelope, bytes))
                        .map(Some);
                }
                (_, Found::InRing(arrival)) => incoming.buffer(&mut wire, arrival)?,
                (_, Found::Buffered(id)) => Some(*id),
            };
            id.map_or(Ok(()), |id| incoming.grant(&mut wire, id))?;
            incoming
                .press(&mut wire, pattern.source, None)
                .map(|_| None)
        })
    }

    /// Starts a receive. Without a buffer the payload is kept until [`Self::collect`].
    #[inline(always)]
    pub fn post(
        &mut self,
        pattern: &Pattern,
        capacity: Capacity,
        buffer: Option<Box<dyn RecvBuffer + Send>>,
        listener: Option<RecvListener>,
    ) -> Result<Ticket, Error> {
        let state = self.state()?;
        check_source(state, pattern)?;
        let (incoming, mut wire) = state.receiving();
        incoming.post(&mut wire, pattern, capacity, buffer, listener)
    }

    /// Whether one more receive, which keeps up to so many bytes, may go without a listener.
    #[inline(always)]
    pub fn has_room_to_keep(&mut self, bytes: usize) -> Result<bool, Error> {
        Ok(self.state()?.incoming.uncollected() * (bytes + BOOKKEEPING_BYTES) < UNCOLLECTED_BYTES)
    }

    /// Finds the message that a receive would, and leaves it. An interrupt ends a probe that blocks.
    #[inline(always)]
    pub fn probe(&mut self, pattern: &Pattern, block: bool) -> Result<Option<Envelope>, Error> {
        let state = self.state()?;
        check_source(state, pattern)?;
        state.observer.expects(pattern);
        if !block && state.incoming.find_buffered(pattern).is_none() && self.fail_poll_if_quiet()? {
            return Ok(None);
        }
        let (state, mut seen) = (self.state()?, None);
        let polls = if block { state.quick_polls() } else { 0 };
        take_if_simple(state, pattern, polls, |envelope, _| {
            seen.replace(*envelope).is_some()
        });
        match seen {
            Some(envelope) if pattern.source.is_none() => {
                state.incoming.note_probed(envelope.source)
            }
            Some(_) => {}
            None => return self.await_and_probe(pattern, block),
        }
        Ok(seen.inspect(|it| state.observer.found(it)))
    }

    #[inline(never)]
    fn await_and_probe(
        &mut self,
        pattern: &Pattern,
        block: bool,
    ) -> Result<Option<Envelope>, Error> {
        let timeout = if block { Timeout::Never } else { Timeout::Zero };
        let reasons = |_: &State| vec![WaitReason::Receive(*pattern, None)];
        self.wait(Wait::new(timeout, &reasons).interruptible(true), |state| {
            let Some(found) = find(state, pattern)? else {
                return Ok(None);
            };
            let incoming = &mut state.incoming;
            let envelope = incoming.examine(&found).0;
            if pattern.source.is_none() && matches!(found, Found::InRing(_)) {
                incoming.note_probed(envelope.source);
            }
            state.observer.found(&envelope);
            Ok(Some(envelope))
        })
    }

    /// Moves the message that a probe would find to another context, and gives its sender.
    pub fn claim(&mut self, pattern: &Pattern, context: i32) -> Result<Option<usize>, Error> {
        let state = self.state()?;
        check_source(state, pattern)?;
        let (incoming, mut wire) = state.receiving();
        let id = match incoming.find(&mut wire, pattern)? {
            Some(Found::InRing(arrival)) => incoming.buffer(&mut wire, &arrival)?,
            Some(Found::Buffered(id)) => Some(id),
            None => None,
        };
        Ok(id.map(|id| incoming.claim(id, context)))
    }

    /// Drops the oldest buffered message of a team's collectives if `is_stale` says so.
    #[inline(always)]
    pub fn drop_stale(
        &mut self,
        context: Context,
        is_stale: impl FnOnce(&Envelope) -> bool,
    ) -> Result<Option<Envelope>, Error> {
        let (incoming, mut wire) = self.state()?.receiving();
        if !incoming.backlog().has_collectives() {
            return Ok(None);
        }
        let oldest = incoming.find_buffered(&Pattern {
            context,
            ..Pattern::default()
        });
        let oldest = oldest.map(|id| (id, incoming.examine(&Found::Buffered(id)).0));
        match oldest.filter(|(_, envelope)| is_stale(envelope)) {
            Some((id, envelope)) => incoming.refuse(&mut wire, id).map(|()| Some(envelope)),
            None => Ok(None),
        }
    }
}
