//! Testing, awaiting and cancelling sends and receives that are under way.

use std::time::Duration;

use super::error::{Error, Fault};
use super::intake::Pressure;
use super::message::{Envelope, Outcome, Pattern};
use super::receipts::{Receipt, Stage};
use super::review::Goal;
use super::session::Session;
use super::state::State;
use super::wait::Patience;
use crate::transport::{Header, Kind};

/// Names a request. Any value is safe to pass. A send's ticket is only its place in the stream,
/// so a send that is never awaited leaves nothing behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket(pub u64);

impl Ticket {
    /// A send that is already complete.
    pub const DONE: Ticket = Ticket(0);
}

#[derive(Clone, Copy)]
pub(super) enum Request {
    Done,
    Send { to: usize, ordinal: u64 },
    Receive { id: u32, generation: u32 },
}

const GENERATIONS: u32 = 1 << 27;

impl Request {
    /// The low two bits tell the kind, and the top three bits are free for the caller's use.
    #[inline(always)]
    pub fn ticket(self) -> Ticket {
        Ticket(match self {
            Request::Done => 0,
            Request::Send { to, ordinal } => ordinal << 14 | (to as u64) << 2 | 1,
            Request::Receive { id, generation } => {
                u64::from(generation % GENERATIONS) << 34 | u64::from(id) << 2 | 2
            }
        })
    }

    #[inline(always)]
    fn of(Ticket(bits): Ticket) -> Request {
        match bits & 3 {
            1 => Request::Send {
                to: (bits >> 2) as usize & 0xfff,
                ordinal: bits << 3 >> 17,
            },
            2 => Request::Receive {
                id: (bits >> 2) as u32,
                generation: (bits >> 34) as u32 % GENERATIONS,
            },
            _ => Request::Done,
        }
    }
}

impl State {
    /// The record of a receive that has not been collected.
    #[inline(always)]
    fn receipt(&self, id: u32, generation: u32) -> Option<&Receipt> {
        self.receipts.get(id).filter(|record| {
            record.generation % GENERATIONS == generation
                && !matches!(
                    record.stage,
                    Stage::Free | Stage::Unexpected(_) | Stage::Abandoned
                )
        })
    }

    fn is_sent(&self, to: usize, ordinal: u64) -> bool {
        let peer = &self.outbox.peers[to];
        peer.finished > ordinal && peer.unmatched.get(&ordinal) != Some(&None)
    }

    fn is_complete(&self, ticket: Ticket) -> bool {
        match Request::of(ticket) {
            Request::Done => true,
            Request::Send { to, ordinal } => to >= self.size() || self.is_sent(to, ordinal),
            Request::Receive { id, generation } => self
                .receipt(id, generation)
                .is_none_or(Receipt::is_complete),
        }
    }

    fn goal(&self, ticket: Ticket) -> Option<Goal> {
        match Request::of(ticket) {
            Request::Done => None,
            Request::Send { to, .. } => Some(self.goal_of_queue(to)),
            Request::Receive { id, generation } => {
                let record = self.receipt(id, generation)?;
                Some(Goal::Receive(Pattern {
                    source: sender(record),
                    ..record.pattern
                }))
            }
        }
    }
}

/// The rank that an incomplete receive depends on, if it is one.
#[inline(always)]
fn sender(record: &Receipt) -> Option<usize> {
    match record.stage {
        Stage::Posted(_) => record.pattern.source,
        _ => Some(record.envelope.source),
    }
}

impl Session<'_> {
    /// Waits for a request, ends it, and gives what `report` makes of the result. `read` sees the
    /// payload of a receive without a sink.
    #[inline(always)]
    pub fn collect<R>(
        &mut self,
        ticket: Ticket,
        mut read: impl FnMut(&[u8]),
        report: impl FnOnce(&Envelope, Outcome) -> R,
    ) -> Result<R, Error> {
        if let Some(envelope) = self.collect_if_simple(ticket, &mut read) {
            return Ok(report(&envelope, Outcome::Delivered));
        }
        let (envelope, outcome) = self.await_request(ticket, &mut read)?;
        Ok(report(&envelope, outcome))
    }

    /// The usual case, kept short: a receive without a sink has its message, or is the earliest
    /// and takes the next to arrive.
    #[inline(always)]
    pub fn collect_if_simple(
        &mut self,
        ticket: Ticket,
        read: impl FnOnce(&[u8]),
    ) -> Option<Envelope> {
        let state = self.state().ok()?;
        let Request::Receive { id, generation } = Request::of(ticket) else {
            return None;
        };
        let record = (state.receipt(id, generation)).filter(|it| it.sink.is_none())?;
        let envelope = if state.posted.is_first(id) {
            let (pattern, capacity) = (record.pattern, record.capacity);
            let envelope = state.take_if_simple(
                &pattern,
                #[inline(always)]
                |envelope, bytes| capacity.offer(envelope, || read(bytes)),
            )?;
            state.posted.remove_first();
            envelope
        } else if record.stage == Stage::Matched && record.missing == 0 {
            read(&record.kept);
            record.envelope
        } else {
            return None;
        };
        state.receipts.release(id);
        Some(envelope)
    }

    #[inline(never)]
    fn await_request(
        &mut self,
        ticket: Ticket,
        read: &mut dyn FnMut(&[u8]),
    ) -> Result<(Envelope, Outcome), Error> {
        let (id, generation) = match Request::of(ticket) {
            Request::Done => return Ok((Envelope::default(), Outcome::Delivered)),
            Request::Send { to, ordinal } => {
                return Ok((Envelope::default(), self.await_send(to, ordinal, None)?));
            }
            Request::Receive { id, generation } => (id, generation),
        };
        let waited = self.wait(&|state| Vec::from_iter(state.goal(ticket)), |state| {
            let record = state.receipt(id, generation).ok_or(Fault::Collected)?;
            if !record.is_complete() {
                state.press(sender(record), None)?;
            }
            Ok(state.receipts[id].is_complete().then_some(()))
        });
        let state = self.state()?;
        if let Err(error) = waited {
            if state.receipt(id, generation).is_some() {
                state.abandon(id);
            }
            return Err(error);
        }
        let record = &mut state.receipts[id];
        let outcome = match record.stage {
            Stage::Matched => {
                if record.sink.is_none() {
                    read(&record.kept);
                }
                Outcome::Delivered
            }
            Stage::Diverted { kept } => {
                Outcome::Diverted(kept.then(|| std::mem::take(&mut record.kept).into_vec()))
            }
            _ => Outcome::Cancelled,
        };
        let envelope = record.envelope;
        state.receipts.release(id);
        Ok((envelope, outcome))
    }

    #[inline(never)]
    pub(super) fn await_send(
        &mut self,
        to: usize,
        ordinal: u64,
        goal: Option<Goal>,
    ) -> Result<Outcome, Error> {
        self.state()?.check_rank(to)?;
        let goals = |state: &State| vec![goal.unwrap_or_else(|| state.goal_of_queue(to))];
        self.wait(&goals, |state| {
            if !state.is_sent(to, ordinal) {
                state.flush_to(to, None)?;
                // Only an answer can be stuck behind the peer's own messages.
                let all_left = state.outbox.peers[to].finished > ordinal;
                state.step(
                    to,
                    if all_left {
                        Pressure::All
                    } else {
                        Pressure::Matched
                    },
                    None,
                )?;
            }
            Ok(state.is_sent(to, ordinal).then_some(()))
        })?;
        let peer = &mut self.state()?.outbox.peers[to];
        let is_cancelled = peer.cancelled.remove(&ordinal);
        match peer.unmatched.remove(&ordinal) {
            None => Ok(Outcome::Delivered),
            Some(_) if is_cancelled => Ok(Outcome::Cancelled),
            Some(_) => Err(Fault::Finalized { rank: to }.into()),
        }
    }

    /// Waits until one of the requests is complete or has been collected, and gives its index.
    /// A timeout of zero only makes progress.
    pub fn select(
        &mut self,
        tickets: &[Option<Ticket>],
        timeout: Option<Duration>,
    ) -> Result<Option<usize>, Error> {
        if tickets.iter().all(Option::is_none) {
            return Ok(None);
        }
        let patience = match timeout {
            None => Patience::Endless,
            Some(Duration::ZERO) => Patience::None,
            Some(timeout) => Patience::For(timeout),
        };
        let goals = |state: &State| tickets.iter().filter_map(|it| state.goal((*it)?)).collect();
        let mut examined = None;
        self.wait_for(patience, &goals, |state| {
            if examined == Some(state.moves) {
                state.progress(Pressure::Matched)?;
            }
            if examined.replace(state.moves) == Some(state.moves) {
                return Ok(None);
            }
            Ok((tickets.iter()).position(|it| it.is_some_and(|it| state.is_complete(it))))
        })
    }

    /// Withdraws a receive or a synchronous send unless it has been matched.
    pub fn cancel(&mut self, ticket: Ticket) -> Result<(), Error> {
        let state = self.state()?;
        match Request::of(ticket) {
            Request::Receive { id, generation }
                if (state.receipt(id, generation))
                    .is_some_and(|it| matches!(it.stage, Stage::Posted(_))) =>
            {
                state.dequeue(id);
                state.receipts[id].stage = Stage::Cancelled;
            }
            Request::Send { to, ordinal } if to < state.size() => {
                let peer = &mut state.outbox.peers[to];
                if peer.unmatched.contains_key(&ordinal) && peer.cancelled.insert(ordinal) {
                    state.notify(to, Header::about(Kind::Retract, ordinal), &[])?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}
