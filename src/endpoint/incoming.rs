//! The owner of all receives and incoming messages: it matches them, and moves their payloads.

mod follow_up;
mod simple;
mod unexpected;

use std::collections::BTreeMap;

use super::arrival::{Arrival, BufferPolicy};
use super::awaited::Awaited;
use super::backlog::Backlog;
use super::buffer::{RecvBuffer, RecvListener};
use super::error::Error;
use super::leftovers::Leftovers;
use super::matching::{Posted, Unexpected, Watches};
use super::message::{Capacity, Envelope, Outcome, Pattern};
use super::observer::Observer;
use super::outgoing::Outgoing;
use super::recv_request::{RecvRequest, RecvRequests, Stage};
use super::ticket::{Event, Events, Ticket};
use crate::transport::{Fragment, Header, Kind, Links};

/// The way to the senders, and back.
pub(super) struct Wire<'a> {
    pub links: &'a mut Links,
    pub outgoing: &'a mut Outgoing,
}

impl Wire<'_> {
    fn notify(&mut self, to: usize, notice: Header) -> Result<(), Error> {
        self.outgoing.notify(self.links, to, notice)
    }
}

/// A message that a pattern matches, and that no receive has taken.
pub(super) enum Found {
    InRing(Arrival),
    Buffered(u32),
}

pub(super) struct Incoming {
    requests: RecvRequests,
    posted: Posted,
    unexpected: Unexpected,
    /// The patterns of parked threads that only look for a message.
    watches: Watches,
    awaited: Awaited,
    /// By sender, the ordinal of its next message.
    ordinals: Vec<u64>,
    /// By sender and ordinal, the messages of which a later fragment or a notice may speak.
    open: BTreeMap<(usize, u64), u32>,
    backlog: Backlog,
    /// Where the next sweep over the senders starts, so that each gets its turn.
    cursor: usize,
    /// The sender and ordinal of the last message that a wildcard probe has left in its ring.
    probed: Option<(usize, u64)>,
    /// Present from the start of Finalize, when messages are no longer buffered.
    leftovers: Option<Leftovers>,
    matches: u64,
    matched_bytes: u64,
    events: Events,
    observer: Observer,
}

impl Incoming {
    pub fn new(size: usize, backlog: Backlog, observer: Observer) -> Incoming {
        Incoming {
            requests: RecvRequests::default(),
            posted: Posted::default(),
            unexpected: Unexpected::default(),
            watches: Watches::default(),
            awaited: Awaited::new(size),
            ordinals: vec![0; size],
            open: BTreeMap::new(),
            backlog,
            cursor: 0,
            probed: None,
            leftovers: None,
            matches: 0,
            matched_bytes: 0,
            events: Events::default(),
            observer,
        }
    }

    #[inline(always)]
    pub fn events(&mut self) -> &mut Events {
        &mut self.events
    }

    pub fn watches(&mut self) -> &mut Watches {
        &mut self.watches
    }

    #[inline(always)]
    pub fn awaited(&mut self) -> &mut Awaited {
        &mut self.awaited
    }

    #[inline(always)]
    pub fn backlog(&self) -> &Backlog {
        &self.backlog
    }

    pub fn set_allowance(&mut self, bytes: usize) {
        self.backlog.set_limit(bytes);
    }

    /// Counts the messages that receives have taken.
    #[inline(always)]
    pub fn matches(&self) -> u64 {
        self.matches
    }

    pub fn matched_bytes(&self) -> u64 {
        self.matched_bytes
    }

    pub fn has_posted(&self) -> bool {
        self.posted.len() > 0
    }

    /// Counts the receives that nobody has waited for yet.
    #[inline(always)]
    pub fn uncollected(&self) -> usize {
        self.requests.in_use() - self.backlog.messages()
    }

    /// A receive that has not ended.
    #[inline(always)]
    pub fn request(&self, ticket: Ticket) -> Option<&RecvRequest> {
        self.requests.find(ticket).map(|id| &self.requests[id])
    }

    /// The envelopes of the buffered messages, in no order and some perhaps twice.
    pub fn unexpected(&self) -> impl Iterator<Item = &Envelope> {
        self.unexpected.ids().map(|id| &self.requests[id].envelope)
    }

    #[inline(always)]
    pub fn find_buffered(&mut self, pattern: &Pattern) -> Option<u32> {
        (self.unexpected).find(pattern, |id| self.requests[id].envelope)
    }

    /// Gives the message's envelope, and whether [`Self::consume`] can take it.
    pub fn examine(&self, found: &Found) -> (Envelope, bool) {
        match found {
            Found::InRing(it) => {
                let is_whole = it.fragment.bytes() == it.envelope.bytes;
                (it.envelope, is_whole && !it.fragment.header().is_announced)
            }
            Found::Buffered(id) => (self.requests[*id].envelope, self.requests[*id].missing == 0),
        }
    }

    /// Finds the message that a receive would take now. It buffers those that lie before it.
    pub fn find(&mut self, wire: &mut Wire, pattern: &Pattern) -> Result<Option<Found>, Error> {
        if pattern.source.is_none() {
            self.take_in_probed(wire)?;
        }
        if let Some(id) = self.find_buffered(pattern) {
            return Ok(Some(Found::Buffered(id)));
        }
        Ok(self
            .press(wire, pattern.source, Some(pattern))?
            .map(Found::InRing))
    }

    /// A wildcard probe has reported a sender's next message. The usual receive names that sender,
    /// and reads it from the ring. Any other wildcard must find it before later arrivals.
    #[inline(always)]
    pub fn note_probed(&mut self, source: usize) {
        self.probed = Some((source, self.ordinals[source]));
    }

    #[inline(always)]
    fn probed_source(&self) -> Option<usize> {
        let (source, ordinal) = self.probed?;
        (self.ordinals[source] == ordinal).then_some(source)
    }

    #[inline(always)]
    fn take_in_probed(&mut self, wire: &mut Wire) -> Result<(), Error> {
        if let Some(source) = self.probed_source() {
            self.probed = None;
            self.step(wire, source, BufferPolicy::All, None)?;
        }
        Ok(())
    }

    /// Ends a receive that is complete. `read` sees the payload, unless that went to a buffer.
    pub fn collect(
        &mut self,
        ticket: Ticket,
        read: &mut dyn FnMut(&[u8]),
    ) -> Result<(Envelope, Outcome), Error> {
        let Some(id) = self.requests.find(ticket) else {
            self.observer.delivered_late(ticket);
            return Ok((Envelope::default(), Outcome::Cancelled));
        };
        let record = &mut self.requests[id];
        if record.stage == Stage::Matched {
            read(&record.kept);
        }
        self.observer.delivered(&record.envelope);
        let result = record.outcome().map(|outcome| (record.envelope, outcome));
        self.requests.release(id);
        result
    }

    /// Receives a message whose payload is all at hand.
    pub fn consume(
        &mut self,
        wire: &mut Wire,
        found: &Found,
        read: &mut dyn FnMut(&[u8]),
    ) -> Result<(), Error> {
        match *found {
            Found::InRing(Arrival { envelope, fragment }) => {
                wire.links.take(envelope.source, &fragment, read);
                let ordinal = self.count_message(envelope.source);
                self.note_match(envelope, ordinal);
                self.observer.delivered(&envelope);
                self.account(wire, envelope.source, envelope.bytes);
                if fragment.header().kind == Kind::Synchronous {
                    wire.notify(envelope.source, Header::notice(Kind::Matched, ordinal))?;
                }
                Ok(())
            }
            Found::Buffered(id) => {
                read(&self.requests[id].kept);
                self.observer.delivered(&self.requests[id].envelope);
                self.dequeue(wire, id);
                let outcome = self.acknowledge(wire, id);
                self.release(id);
                outcome
            }
        }
    }

    /// Starts a receive. Without a buffer the payload is kept until it is collected.
    #[inline(always)]
    pub fn post(
        &mut self,
        wire: &mut Wire,
        pattern: &Pattern,
        capacity: Capacity,
        buffer: Option<Box<dyn RecvBuffer + Send>>,
        listener: Option<RecvListener>,
    ) -> Result<Ticket, Error> {
        if pattern.source.is_none() {
            self.take_in_probed(wire)?;
        }
        self.observer.expects(pattern);
        let buffered = self.find_buffered(pattern);
        let id = buffered.unwrap_or_else(|| self.requests.allocate());
        let ticket = self.requests.ticket(id);
        let record = &mut self.requests[id];
        record.pattern = *pattern;
        record.capacity = capacity;
        if buffer.is_some() || listener.is_some() {
            (record.buffer, record.listener) = (buffer, listener);
        }
        match buffered {
            Some(_) => self.adopt(wire, id)?,
            None => record.stage = Stage::Posted(self.posted.push(*pattern, id)),
        }
        Ok(ticket)
    }

    /// Turns a buffered message's record into its receive's.
    #[inline(never)]
    fn adopt(&mut self, wire: &mut Wire, id: u32) -> Result<(), Error> {
        self.dequeue(wire, id);
        self.requests[id].settle();
        self.requests[id].flush_kept();
        let outcome = self.acknowledge(wire, id);
        self.finish_if_complete(id);
        outcome
    }

    /// Lets a receive run on unattended. A payload that it would have kept goes to `buffer`.
    pub fn free(&mut self, ticket: Ticket, buffer: Option<Box<dyn RecvBuffer + Send>>) {
        let Some(id) = self.requests.find(ticket) else {
            return;
        };
        let record = &mut self.requests[id];
        if record.buffer.is_none() && matches!(record.stage, Stage::Posted(_) | Stage::Matched) {
            record.buffer = buffer;
            record.flush_kept();
        }
        record.listener = Some(Box::new(|_, _| Ok(())));
        if record.is_complete() {
            self.release(id);
        }
    }

    /// Ends a receive that is unmatched, or with `even_if_matched` any. Returns whether it did.
    pub fn withdraw(&mut self, ticket: Ticket, even_if_matched: bool) -> bool {
        let Some(id) = self.requests.find(ticket) else {
            return false;
        };
        match self.requests[id].stage {
            Stage::Posted(turn) => self.posted.remove(&self.requests[id].pattern, turn),
            _ if even_if_matched => {}
            _ => return false,
        }
        self.events.note(Event::Request(ticket));
        self.release(id);
        true
    }

    /// Takes a step for each sender that has something, and stops at a `wanted` message.
    #[inline]
    pub fn sweep(
        &mut self,
        wire: &mut Wire,
        policy: BufferPolicy,
        wanted: Option<&Pattern>,
    ) -> Result<Option<Arrival>, Error> {
        if wire.links.is_quiet() {
            return Ok(None);
        }
        wire.links.glance()?;
        let start = self.cursor;
        for (mut next, end) in [(start, self.ordinals.len()), (0, start)] {
            while next < end
                && let Some(source) = wire.links.next_ready(next).filter(|source| *source < end)
            {
                next = source + 1;
                self.cursor = next;
                if let Some(arrival) = self.step(wire, source, policy, wanted)? {
                    return Ok(Some(arrival));
                }
            }
        }
        Ok(None)
    }

    /// Takes a step for a sender that is needed, or for all.
    #[inline(always)]
    pub fn press(
        &mut self,
        wire: &mut Wire,
        source: Option<usize>,
        wanted: Option<&Pattern>,
    ) -> Result<Option<Arrival>, Error> {
        match source {
            Some(source) => self.step(wire, source, BufferPolicy::All, wanted),
            None => self.sweep(wire, BufferPolicy::All, wanted),
        }
    }

    /// Deals with the next fragment from a sender, but leaves a `wanted` message in its ring.
    #[inline(always)]
    pub fn step(
        &mut self,
        wire: &mut Wire,
        source: usize,
        policy: BufferPolicy,
        wanted: Option<&Pattern>,
    ) -> Result<Option<Arrival>, Error> {
        match wire.links.peek(source)? {
            Some(fragment) => self.deal(wire, source, fragment, policy, wanted),
            None => Ok(None),
        }
    }

    #[inline(never)]
    fn deal(
        &mut self,
        wire: &mut Wire,
        source: usize,
        fragment: Fragment,
        policy: BufferPolicy,
        wanted: Option<&Pattern>,
    ) -> Result<Option<Arrival>, Error> {
        let policy = match self.awaited.waits_for(source) {
            true => BufferPolicy::All,
            false => policy,
        };
        let Some(arrival) = Arrival::of(source, fragment) else {
            return self
                .follow_up(wire, source, &fragment, policy)
                .map(|()| None);
        };
        let envelope = &arrival.envelope;
        if let Some(id) = self.posted.take(envelope) {
            if self.posted.len() > 2 {
                wire.links.look_ahead(source);
            }
            self.describe(id, &arrival).settle();
            self.open_and_absorb(wire, id, &arrival);
            let outcome = self.acknowledge(wire, id);
            self.finish_if_complete(id);
            outcome?;
        } else if wanted.is_some_and(|pattern| pattern.matches(envelope)) {
            return Ok(Some(arrival));
        } else if self.awaited.is_held(source) {
            // A task is about to read it.
        } else if self.awaited.notice(envelope, true) {
            self.events.note_move();
        } else if policy.takes(envelope.bytes) || fragment.header().is_announced && policy.takes(0)
        {
            self.buffer(wire, &arrival)?;
        }
        Ok(None)
    }

    #[inline(always)]
    fn count_message(&mut self, source: usize) -> u64 {
        self.ordinals[source] += 1;
        self.ordinals[source] - 1
    }

    #[inline(always)]
    fn note_match(&mut self, envelope: Envelope, ordinal: u64) {
        self.matches += 1;
        self.matched_bytes += envelope.bytes as u64;
        self.observer.matched(&envelope, ordinal);
    }

    /// Accounts for a fragment that has left its ring.
    #[inline(always)]
    fn account(&mut self, wire: &mut Wire, source: usize, bytes: usize) {
        self.backlog.take(source, bytes);
        if self.backlog.is_credit_due(source) {
            self.give_credit(wire, source);
        }
    }

    #[inline(never)]
    fn give_credit(&mut self, wire: &mut Wire, source: usize) {
        if let Some(credit) = self.backlog.credit(source) {
            // The notice stays queued, and the next step meets the fault again.
            let _ = wire.notify(source, credit);
        }
    }

    /// Starts an arrival's record.
    #[inline(always)]
    fn describe(&mut self, id: u32, arrival: &Arrival) -> &mut RecvRequest {
        let (record, header) = (&mut self.requests[id], arrival.fragment.header());
        record.envelope = arrival.envelope;
        record.missing = arrival.envelope.bytes;
        record.ordinal = self.ordinals[arrival.envelope.source];
        record.is_synchronous = header.kind == Kind::Synchronous;
        record.needs_grant = header.is_announced;
        record
    }

    #[inline(always)]
    fn open_and_absorb(&mut self, wire: &mut Wire, id: u32, arrival: &Arrival) {
        let source = arrival.envelope.source;
        let ordinal = self.count_message(source);
        if !arrival.is_simple() {
            self.open.insert((source, ordinal), id);
        }
        self.absorb(wire, source, id, &arrival.fragment);
    }

    #[inline(always)]
    fn absorb(&mut self, wire: &mut Wire, source: usize, id: u32, fragment: &Fragment) {
        let record = &mut self.requests[id];
        (wire.links).take(source, fragment, |bytes| record.absorb(bytes));
        self.events.note_move();
        self.account(wire, source, fragment.bytes());
    }

    /// Does what is due to the sender when a receive and a message are joined.
    #[inline(always)]
    fn acknowledge(&mut self, wire: &mut Wire, id: u32) -> Result<(), Error> {
        let record = &mut self.requests[id];
        let (source, ordinal) = (record.envelope.source, record.ordinal);
        let kind = match (
            record.is_synchronous,
            std::mem::take(&mut record.needs_grant),
        ) {
            (true, _) => Some(Kind::Matched),
            (false, needs_grant) => needs_grant.then_some(Kind::Grant),
        };
        self.note_match(self.requests[id].envelope, ordinal);
        kind.map_or(Ok(()), |it| {
            wire.notify(source, Header::notice(it, ordinal))
        })
    }

    /// Lets go of all that a matched receive no longer needs.
    #[inline(always)]
    fn finish_if_complete(&mut self, id: u32) {
        if self.requests[id].missing == 0 {
            self.close(id);
            self.events.note(Event::Request(self.requests.ticket(id)));
            let record = &mut self.requests[id];
            record.buffer = None;
            if record.listener.is_some() && record.tell_listener() {
                (self.observer).set_aside(self.requests.ticket(id), &self.requests[id].envelope);
                self.requests.release(id);
            }
        }
    }

    #[inline(always)]
    fn close(&mut self, id: u32) {
        let record = &self.requests[id];
        if !self.open.is_empty() && !matches!(record.stage, Stage::Posted(_)) {
            self.open.remove(&(record.envelope.source, record.ordinal));
        }
    }

    /// Frees a record that is in no queue. What is still to come of its message is dropped.
    fn release(&mut self, id: u32) {
        self.close(id);
        self.requests.release(id);
    }
}
