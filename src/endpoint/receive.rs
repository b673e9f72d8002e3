//! Receives and probes.
//!
//! A blocking receive is not posted while it waits. It looks for its message, and if that is
//! whole in one fragment it reads it straight from shared memory, with no record at all.

use super::error::{Error, Fault};
use super::intake::{Arrival, envelope_of};
use super::message::{Capacity, Context, Destination, Envelope, Outcome, Pattern, Sink};
use super::receipts::Stage;
use super::request::{Request, Ticket};
use super::review::Goal;
use super::session::Session;
use super::state::State;
use super::wait::Patience;
use crate::job::Collective;
use crate::transport::Kind;

/// Polls before the general wait begins, about two microseconds in all.
const WATCHES: u32 = 64;
const WILDCARD_WATCHES: u32 = 256;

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

    fn find(&mut self, pattern: &Pattern) -> Result<Option<Found>, Error> {
        if let Some(id) = self.find_buffered(pattern) {
            return Ok(Some(Found::Buffered(id)));
        }
        match self.press(pattern.source, Some(pattern))? {
            Some(source) => Ok(self.arrival(source)?.map(Found::InRing)),
            None => Ok(None),
        }
    }

    /// The usual case, kept short: the next message to arrive matches, is whole in one fragment,
    /// needs no answer, and `offer` takes it. No earlier receive or buffered message may match.
    #[inline(always)]
    pub fn take_if_simple(
        &mut self,
        pattern: &Pattern,
        offer: impl FnOnce(&Envelope, &[u8]) -> bool,
    ) -> Option<Envelope> {
        let spins = self.may_spin(0) && !self.outbox.is_busy();
        let source = match pattern.source {
            Some(source) => source,
            None => self.watch_all(if spins { WILDCARD_WATCHES } else { 1 })?,
        };
        if self.inbound[source].filling.is_some() {
            return None;
        }
        let envelope = self.links.take_if(
            source,
            if spins { WATCHES } else { 0 },
            #[inline(always)]
            |fragment, payload| {
                let envelope = envelope_of(source, fragment)?;
                let is_simple = pattern.matches(&envelope)
                    && payload.len() == envelope.bytes
                    && fragment.header().kind != Kind::Synchronous;
                (is_simple && offer(&envelope, payload)).then_some(envelope)
            },
        )?;
        let ordinal = self.count_message(source);
        self.note_match(source, ordinal);
        Some(envelope)
    }

    fn watch_all(&mut self, times: u32) -> Option<usize> {
        let (links, cursor) = (&mut self.links, self.cursor);
        let source =
            (0..times).find_map(|_| links.next_ready(cursor).or_else(|| links.next_ready(0)))?;
        self.cursor = source + 1;
        Some(source)
    }

    /// A collective's receives are never left posted.
    #[inline(always)]
    fn is_first_in_line(&mut self, pattern: &Pattern) -> bool {
        (pattern.context.collective || self.posted.len() == 0)
            && self.find_buffered(pattern).is_none()
    }

    /// Gives the message's envelope, and whether all of its payload is at hand.
    fn examine(&self, found: &Found) -> (Envelope, bool) {
        match found {
            Found::InRing(it) => (it.envelope, it.fragment.bytes() == it.envelope.bytes),
            Found::Buffered(id) => (self.receipts[*id].envelope, self.receipts[*id].missing == 0),
        }
    }

    /// Receives a message whose payload is all at hand.
    fn consume(&mut self, found: &Found, read: &mut dyn FnMut(&[u8])) -> Result<(), Error> {
        match found {
            Found::InRing(arrival) => {
                let source = arrival.envelope.source;
                self.links.take(source, &arrival.fragment, read);
                let ordinal = self.count_message(source);
                let synchronous = arrival.fragment.header().kind == Kind::Synchronous;
                self.acknowledge(source, ordinal, synchronous)?;
            }
            Found::Buffered(id) => {
                read(&self.receipts[*id].kept);
                self.claim(*id)?;
                self.receipts.release(*id);
            }
        }
        Ok(())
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
    /// Receives a message, and gives what `report` makes of the result.
    #[inline(always)]
    pub fn receive<R>(
        &mut self,
        pattern: &Pattern,
        capacity: Capacity,
        destination: &mut impl Destination,
        report: impl FnOnce(&Envelope, Outcome) -> R,
    ) -> Result<R, Error> {
        let state = self.state()?;
        state.check_source(pattern)?;
        if state.is_first_in_line(pattern)
            && let Some(envelope) = state.take_if_simple(
                pattern,
                #[inline(always)]
                |envelope, bytes| capacity.offer(envelope, || destination.write(0, bytes)),
            )
        {
            return Ok(report(&envelope, Outcome::Delivered));
        }
        let (envelope, outcome) = self.await_and_receive(*pattern, capacity, destination)?;
        Ok(report(&envelope, outcome))
    }

    #[inline(never)]
    fn await_and_receive(
        &mut self,
        pattern: Pattern,
        capacity: Capacity,
        destination: &mut dyn Destination,
    ) -> Result<(Envelope, Outcome), Error> {
        let found = self.wait(&|_| vec![Goal::Receive(pattern)], |state| {
            state.find(&pattern)
        })?;
        let state = self.state()?;
        let (envelope, whole) = state.examine(&found);
        if whole && capacity.takes(&envelope) {
            state.consume(&found, &mut |bytes| destination.write(0, bytes))?;
            return Ok((envelope, Outcome::Delivered));
        }
        self.receive_in_parts(
            &pattern,
            &envelope,
            capacity,
            Some(destination.share()),
            &mut |_| {},
        )
    }

    /// Receives the message just found, which is the first from its sender that matches.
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
        self.collect(ticket, read, |envelope, outcome| (*envelope, outcome))
    }

    /// Receives one message of a collective, of any length, and lets `read` see it where it lies.
    #[inline(always)]
    pub fn receive_in_place(
        &mut self,
        pattern: &Pattern,
        collective: impl Fn() -> Collective,
        mut read: impl FnMut(&Envelope, &[u8]),
    ) -> Result<(), Error> {
        let state = self.state()?;
        if state.is_first_in_line(pattern)
            && state
                .take_if_simple(
                    pattern,
                    #[inline(always)]
                    |envelope, bytes| {
                        read(envelope, bytes);
                        true
                    },
                )
                .is_some()
        {
            return Ok(());
        }
        self.await_in_place(*pattern, collective(), &mut read)
    }

    #[inline(never)]
    fn await_in_place(
        &mut self,
        pattern: Pattern,
        collective: Collective,
        read: &mut dyn FnMut(&Envelope, &[u8]),
    ) -> Result<(), Error> {
        let goals = |_: &State| vec![Goal::Collective(pattern, collective)];
        let found = self.wait(&goals, |state| state.find(&pattern))?;
        let state = self.state()?;
        let (envelope, whole) = state.examine(&found);
        if whole {
            return state.consume(&found, &mut |bytes| read(&envelope, bytes));
        }
        let Envelope { element, bytes, .. } = envelope;
        let capacity = Capacity { element, bytes };
        let read = &mut |bytes: &[u8]| read(&envelope, bytes);
        match self
            .receive_in_parts(&pattern, &envelope, capacity, None, read)?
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
