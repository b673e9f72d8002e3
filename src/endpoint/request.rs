//! Testing, awaiting, cancelling and freeing sends, receives and tasks that are under way.

use std::time::Duration;

use super::arrival::BufferPolicy;
use super::buffer::RecvBuffer;
use super::error::Error;
use super::guard::EndpointGuard;
use super::message::{Envelope, Outcome, Pattern};
use super::recv_request::RecvRequest;
use super::state::State;
use super::ticket::{Request, Ticket};
use super::wait::{Timeout, Wait};
use super::wait_reason::WaitReason;

pub enum Tested {
    Pending,
    /// [`EndpointGuard::collect`] would return at once.
    Complete,
    Ended(Envelope),
}

#[inline(always)]
fn is_complete(state: &State, ticket: Ticket) -> bool {
    match Request::of(ticket) {
        Request::Done => true,
        Request::Send { to, ordinal } => {
            to >= state.size() || state.outgoing.is_complete(to, ordinal)
        }
        Request::Receive { .. } => state
            .incoming
            .request(ticket)
            .is_none_or(RecvRequest::is_complete),
        Request::Task { id } => !state.tasks.is_active(id),
    }
}

/// None for a request that is complete.
fn reason(state: &State, ticket: Ticket) -> Option<WaitReason> {
    match Request::of(ticket) {
        _ if is_complete(state, ticket) => None,
        Request::Send { to, ordinal } => {
            Some(WaitReason::Send(state.outgoing.wait_for(to, ordinal)))
        }
        Request::Task { id } => state.tasks.reason(id),
        kind => state.incoming.request(ticket).map(|request| {
            let source = request.sender();
            WaitReason::Receive(
                Pattern {
                    source,
                    ..request.pattern
                },
                // Without the caller's own bits, as events name it.
                Some(kind.ticket()),
            )
        }),
    }
}

impl EndpointGuard<'_> {
    /// Waits for a request, ends it, and gives what `report` makes of the result. `read` sees the
    /// payload of a receive without a buffer. After an interrupt the request goes on.
    #[inline(always)]
    pub fn collect<R>(
        &mut self,
        ticket: Ticket,
        is_interruptible: bool,
        mut read: impl FnMut(&[u8]),
        report: impl FnOnce(&Envelope, Outcome) -> R,
    ) -> Result<R, Error> {
        if let Some(envelope) = self.collect_if_simple(ticket, &mut read) {
            return Ok(report(&envelope, Outcome::Delivered));
        }
        let (envelope, outcome) = self.await_request(ticket, is_interruptible, &mut read)?;
        Ok(report(&envelope, outcome))
    }

    /// The usual case of [`Self::collect`] for a receive without a buffer, kept short.
    #[inline(always)]
    pub fn collect_if_simple(
        &mut self,
        ticket: Ticket,
        read: impl FnOnce(&[u8]),
    ) -> Option<Envelope> {
        self.yield_for(|it| it.source_of_first(ticket));
        let state = self.state().ok()?;
        let polls = state.quick_polls();
        let (incoming, mut wire) = state.receiving();
        incoming.collect_if_simple(&mut wire, ticket, polls, read)
    }

    /// Makes progress without waiting. Given `read`, it also ends a receive without a buffer, in
    /// the usual case.
    #[inline(always)]
    pub fn test(
        &mut self,
        ticket: Ticket,
        read: Option<impl FnOnce(&[u8])>,
    ) -> Result<Tested, Error> {
        if !is_complete(self.state()?, ticket) && self.fail_poll_if_quiet()? {
            return Ok(Tested::Pending);
        }
        let (incoming, mut wire) = self.state()?.receiving();
        if let Some(envelope) =
            read.and_then(|it| incoming.collect_if_simple(&mut wire, ticket, 0, it))
        {
            return Ok(Tested::Ended(envelope));
        }
        let mut tested = Tested::Pending;
        self.select(&[ticket], (1, 1), Some(Duration::ZERO), |_| {
            tested = Tested::Complete
        })?;
        Ok(tested)
    }

    #[inline(never)]
    pub(super) fn await_request(
        &mut self,
        ticket: Ticket,
        is_interruptible: bool,
        read: &mut dyn FnMut(&[u8]),
    ) -> Result<(Envelope, Outcome), Error> {
        match Request::of(ticket) {
            Request::Done => return Ok((Envelope::default(), Outcome::Delivered)),
            Request::Send { to, ordinal } => {
                self.state()?.check_rank(to)?;
                let outcome = self.await_send(to, ordinal, is_interruptible)?;
                return Ok((Envelope::default(), outcome));
            }
            Request::Task { id } => {
                self.await_task(id, is_interruptible)?;
                return Ok((Envelope::default(), Outcome::Delivered));
            }
            Request::Receive { .. } => {}
        }
        let reasons = |state: &State| Vec::from_iter(reason(state, ticket));
        let waited = self.wait_until(&reasons, is_interruptible, |state| {
            let (incoming, mut wire) = state.receiving();
            if let Some(request) = incoming.request(ticket).filter(|it| !it.is_complete()) {
                incoming.press(&mut wire, request.sender(), None)?;
            }
            Ok(is_complete(state, ticket).then_some(()))
        });
        let incoming = &mut self.state()?.incoming;
        if waited.as_ref().is_err_and(|error| !error.is_pause()) {
            incoming.withdraw(ticket, true);
        }
        waited.and_then(|()| incoming.collect(ticket, read))
    }

    /// Waits until `least` of the requests are complete or have ended, and lets `found` see the
    /// positions of up to `most` such. It ends none of them. A timeout of zero only makes progress,
    /// and an interrupt ends any other wait.
    #[inline]
    pub fn select(
        &mut self,
        tickets: &[Ticket],
        (least, most): (usize, usize),
        timeout: Option<Duration>,
        found: impl FnMut(usize),
    ) -> Result<(), Error> {
        let timeout = match timeout {
            None => Timeout::Never,
            Some(Duration::ZERO) => Timeout::Zero,
            Some(timeout) => Timeout::After(timeout),
        };
        let reasons =
            |state: &State| Vec::from_iter(tickets.iter().filter_map(|it| reason(state, *it)));
        let mut examined = None;
        let is_met = self.wait(Wait::new(timeout, &reasons).interruptible(true), |state| {
            if examined == Some(state.moves()) {
                state.progress(BufferPolicy::Matched)?;
            }
            // One look at the requests after a burst of arrivals costs less than one after each.
            for _ in 0..tickets.len() / 2 {
                if examined.is_none() || !state.progress(BufferPolicy::Matched)? {
                    break;
                }
            }
            if examined.replace(state.moves()) == Some(state.moves()) {
                return Ok(None);
            }
            let mut complete = tickets.iter().filter(|it| is_complete(state, **it));
            Ok(complete.nth(least.saturating_sub(1)).map(drop))
        })?;
        if is_met.is_some() {
            let state = self.state()?;
            let positions = (0..tickets.len()).filter(|it| is_complete(state, tickets[*it]));
            positions.take(most).for_each(found);
        }
        Ok(())
    }

    /// Withdraws a request that no receive or message has matched, and a send that has not left.
    /// Returns true if that has ended a receive. A send must still be awaited, and a task goes on.
    pub fn cancel(&mut self, ticket: Ticket) -> Result<bool, Error> {
        let state = self.state()?;
        if let Request::Send { to, ordinal } = Request::of(ticket) {
            state.check_rank(to)?;
            state.outgoing.cancel(&mut state.links, to, ordinal)?;
        }
        Ok(state.incoming.withdraw(ticket, false))
    }

    /// Lets a request run on with nobody to wait for it. A receive that would have kept its payload
    /// writes it to `buffer`.
    pub fn free(
        &mut self,
        ticket: Ticket,
        buffer: Option<Box<dyn RecvBuffer + Send>>,
    ) -> Result<(), Error> {
        let state = self.state()?;
        match Request::of(ticket) {
            Request::Send { to, ordinal } => state.outgoing.forget(to, ordinal),
            _ => state.incoming.free(ticket, buffer),
        }
        Ok(())
    }
}
