//! Receives and probes.
//!
//! A blocking receive is not posted while it waits. It looks for its message, and if that is
//! whole in one fragment it reads it straight from shared memory, with no record at all.

use super::error::{Error, Fault};
use super::intake::Arrival;
use super::message::{Capacity, Context, Destination, Envelope, Outcome, Pattern, Sink};
use super::receipts::Stage;
use super::request::{Request, Ticket};
use super::review::Goal;
use super::session::Session;
use super::state::State;
use super::wait::Patience;
use crate::job::Collective;
use crate::transport::Kind;

enum Found {
    InRing(Arrival),
    Buffered(u32),
}

impl State {
    #[inline(always)]
    pub fn find_buffered(&mut self, pattern: &Pattern) -> Option<u32> {
        self.unexpected
            .find(pattern, |id| self.receipts[id].envelope)
    }

    #[inline(always)]
    fn find(&mut self, pattern: &Pattern) -> Result<Option<Found>, Error> {
        if let Some(id) = self.find_buffered(pattern) {
            return Ok(Some(Found::Buffered(id)));
        }
        Ok(self
            .press(pattern.source, Some(pattern))?
            .map(Found::InRing))
    }

    /// Gives the message's envelope, and whether all of its payload is at hand.
    #[inline(always)]
    fn examine(&self, found: &Found) -> (Envelope, bool) {
        match found {
            Found::InRing(it) => (it.envelope, it.fragment.len == it.envelope.bytes),
            Found::Buffered(id) => (self.receipts[*id].envelope, self.receipts[*id].missing == 0),
        }
    }

    /// Receives a message whose payload is all at hand.
    #[inline(always)]
    fn consume(&mut self, found: &Found, read: impl FnOnce(&[u8])) -> Result<(), Error> {
        match found {
            Found::InRing(Arrival { envelope, fragment }) => {
                self.links.take(envelope.source, fragment, read);
                let ordinal = self.count_message(envelope.source);
                self.acknowledge(
                    envelope.source,
                    ordinal,
                    fragment.header.kind == Kind::Synchronous,
                )
            }
            Found::Buffered(id) => {
                read(&self.receipts[*id].kept);
                self.claim(*id)?;
                self.receipts.release(*id);
                Ok(())
            }
        }
    }

    fn claim(&mut self, id: u32) -> Result<(), Error> {
        self.dequeue(id);
        let record = &self.receipts[id];
        self.acknowledge(record.envelope.source, record.ordinal, record.synchronous)
    }

    #[inline(always)]
    fn post(
        &mut self,
        pattern: &Pattern,
        capacity: Capacity,
        sink: Option<Box<dyn Sink + Send>>,
    ) -> Result<Ticket, Error> {
        let buffered = self.find_buffered(pattern);
        let id = buffered.unwrap_or_else(|| self.receipts.allocate());
        let record = &mut self.receipts[id];
        record.pattern = *pattern;
        record.capacity = capacity;
        record.sink = sink;
        let generation = record.generation;
        match buffered {
            Some(_) => self.adopt(id)?,
            None => record.stage = Stage::Posted(self.posted.push(*pattern, id)),
        }
        Ok(Request::Receive { id, generation }.ticket())
    }

    /// Turns a buffered message's record into its receive's. The rest goes straight to the sink.
    #[inline(never)]
    fn adopt(&mut self, id: u32) -> Result<(), Error> {
        self.claim(id)?;
        let record = &mut self.receipts[id];
        record.settle();
        if let Some(sink) = &mut record.sink {
            sink.write(0, &std::mem::take(&mut record.kept));
        }
        Ok(())
    }

    /// Buffers the start of the message, so that a later wildcard receive finds the same one.
    fn probe(&mut self, pattern: &Pattern) -> Result<Option<Envelope>, Error> {
        let Some(found) = self.find(pattern)? else {
            return Ok(None);
        };
        if let Found::InRing(arrival) = &found {
            self.buffer(arrival)?;
        }
        Ok(Some(self.examine(&found).0))
    }

    #[inline(always)]
    fn check_source(&self, pattern: &Pattern) -> Result<(), Error> {
        pattern.source.map_or(Ok(()), |rank| self.check_rank(rank))
    }
}

impl Session<'_> {
    #[inline(always)]
    fn await_message(
        &mut self,
        pattern: &Pattern,
        goal: impl Fn() -> Goal,
    ) -> Result<Found, Error> {
        let state = self.state()?;
        state.check_source(pattern)?;
        if let Some(source) = pattern.source {
            self.watch(source);
        }
        self.wait(&|_| vec![goal()], |state| state.find(pattern))
    }

    #[inline(always)]
    pub fn receive(
        &mut self,
        pattern: &Pattern,
        capacity: Capacity,
        destination: &mut impl Destination,
    ) -> Result<(Envelope, Outcome), Error> {
        let found = self.await_message(pattern, || Goal::Receive(*pattern))?;
        let state = self.state()?;
        let (envelope, whole) = state.examine(&found);
        if whole && capacity.takes(&envelope) {
            state.consume(&found, |bytes| destination.write(0, bytes))?;
            return Ok((envelope, Outcome::Delivered));
        }
        self.receive_in_parts(
            pattern,
            &envelope,
            capacity,
            Some(destination.share()),
            &mut |_| {},
        )
    }

    /// Receives the message just found, which is the first from its sender that matches.
    #[inline(never)]
    fn receive_in_parts(
        &mut self,
        pattern: &Pattern,
        envelope: &Envelope,
        capacity: Capacity,
        sink: Option<Box<dyn Sink + Send>>,
        read: &mut dyn FnMut(&[u8]),
    ) -> Result<(Envelope, Outcome), Error> {
        let source = Some(envelope.source);
        let ticket = self
            .state()?
            .post(&Pattern { source, ..*pattern }, capacity, sink)?;
        self.collect(ticket, read)
    }

    /// Receives one message of a collective, of any length, and lets `read` see it where it lies.
    #[inline(always)]
    pub fn receive_in_place(
        &mut self,
        pattern: &Pattern,
        collective: impl Fn() -> Collective,
        mut read: impl FnMut(&Envelope, &[u8]),
    ) -> Result<(), Error> {
        let found = self.await_message(pattern, || Goal::Collective(*pattern, collective()))?;
        let state = self.state()?;
        let (envelope, whole) = state.examine(&found);
        if whole {
            return state.consume(&found, |bytes| read(&envelope, bytes));
        }
        let Envelope { element, bytes, .. } = envelope;
        let capacity = Capacity { element, bytes };
        let read = &mut |bytes: &[u8]| read(&envelope, bytes);
        match self
            .receive_in_parts(pattern, &envelope, capacity, None, read)?
            .1
        {
            Outcome::Delivered => Ok(()),
            _ => Err(Fault::OutOfMemory { bytes }.into()),
        }
    }

    /// Starts a receive. Without a sink the payload is kept until [`Self::collect`].
    #[inline(always)]
    pub fn post(
        &mut self,
        pattern: &Pattern,
        capacity: Capacity,
        sink: Option<Box<dyn Sink + Send>>,
    ) -> Result<Ticket, Error> {
        let state = self.state()?;
        state.check_source(pattern)?;
        state.post(pattern, capacity, sink)
    }

    /// Finds the message that a receive would, and leaves it.
    pub fn probe(&mut self, pattern: &Pattern, block: bool) -> Result<Option<Envelope>, Error> {
        self.state()?.check_source(pattern)?;
        let patience = if block {
            Patience::Endless
        } else {
            Patience::None
        };
        self.wait_for(patience, &|_| vec![Goal::Receive(*pattern)], |state| {
            state.probe(pattern)
        })
    }

    /// Drops the oldest buffered message of a team's collectives if `is_stale` says so.
    #[inline(always)]
    pub fn drop_stale(
        &mut self,
        context: Context,
        is_stale: impl FnOnce(&Envelope) -> bool,
    ) -> Result<Option<Envelope>, Error> {
        let state = self.state()?;
        if state.buffered_collectives == 0 {
            return Ok(None);
        }
        let oldest = state.find_buffered(&Pattern {
            context,
            ..Pattern::default()
        });
        let stale = oldest.filter(|id| is_stale(&state.receipts[*id].envelope));
        Ok(stale.map(|id| {
            let envelope = state.receipts[id].envelope;
            state.abandon(id);
            envelope
        }))
    }
}
