//! The owner of all receives and incoming messages: it matches them, and moves their payloads.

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
use crate::transport::{self, Fragment, Header, Kind, Links};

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

#[cold]
fn damaged(rank: usize, what: &'static str) -> Error {
    transport::Error::Damaged { rank, what }.into()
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

    /// Whether no earlier receive or buffered message stands between a pattern and the rings.
    #[inline(always)]
    pub fn is_first_in_line(&mut self, pattern: &Pattern) -> bool {
        // A collective's receives are never posted.
        (pattern.context.collective || !self.posted.competes_with(pattern))
            && self.find_buffered(pattern).is_none()
            && (pattern.source.is_some() || self.probed_source().is_none())
    }

    /// The sender that a pattern names, if the pattern is first in line.
    #[inline(always)]
    pub fn first_source(&mut self, pattern: &Pattern) -> Option<usize> {
        pattern.source.filter(|_| self.is_first_in_line(pattern))
    }

    /// The sender that a receive without a buffer names, if it is the earliest that is posted.
    #[inline(always)]
    pub fn source_of_first(&self, ticket: Ticket) -> Option<usize> {
        let id = self.requests.find(ticket)?;
        let record = &self.requests[id];
        (record.pattern.source).filter(|_| record.buffer.is_none() && self.posted.is_first(id))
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

    /// The usual case, kept short: the next message to arrive within some `polls` matches, is
    /// simple, and `offer` takes it. The pattern must be first in line.
    #[inline(always)]
    pub fn take_if_simple(
        &mut self,
        wire: &mut Wire,
        pattern: &Pattern,
        polls: u32,
        offer: impl FnOnce(&Envelope, &[u8]) -> bool,
    ) -> Option<Envelope> {
        let source = match pattern.source {
            Some(source) => source,
            None => self.watch_all(wire.links, 1 + 8 * polls)?,
        };
        let envelope = wire.links.take_if(
            source,
            polls,
            #[inline(always)]
            |fragment, payload| {
                let arrival = Arrival::of(source, *fragment)?;
                let envelope = arrival.envelope;
                (pattern.matches(&envelope) && arrival.is_simple() && offer(&envelope, payload))
                    .then_some(envelope)
            },
        )?;
        let ordinal = self.count_message(source);
        self.note_match(envelope, ordinal);
        self.observer.delivered(&envelope);
        self.account(wire, source, envelope.bytes);
        Some(envelope)
    }

    fn watch_all(&mut self, links: &mut Links, times: u32) -> Option<usize> {
        (0..times).find(|_| !links.is_quiet())?;
        let source = (links.next_ready(self.cursor)).or_else(|| links.next_ready(0))?;
        self.cursor = source + 1;
        Some(source)
    }

    /// Ends a receive without a buffer that has its message, or is the earliest and takes the
    /// next to arrive.
    #[inline(always)]
    pub fn collect_if_simple(
        &mut self,
        wire: &mut Wire,
        ticket: Ticket,
        polls: u32,
        read: impl FnOnce(&[u8]),
    ) -> Option<Envelope> {
        let id = self.requests.find(ticket)?;
        let record = Some(&self.requests[id]).filter(|it| it.buffer.is_none())?;
        let envelope = if self.posted.is_first(id) {
            let (pattern, capacity) = (record.pattern, record.capacity);
            let envelope = self.take_if_simple(
                wire,
                &pattern,
                polls,
                #[inline(always)]
                |envelope, bytes| capacity.offer(envelope, || read(bytes)),
            )?;
            self.posted.remove_first();
            envelope
        } else if record.stage == Stage::Matched && record.missing == 0 {
            read(&record.kept);
            self.observer.delivered(&record.envelope);
            record.envelope
        } else {
            return None;
        };
        self.requests.release(id);
        Some(envelope)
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

    /// Takes in a message that no receive has matched, and gives its record unless it is left over.
    #[inline(never)]
    pub fn buffer(&mut self, wire: &mut Wire, arrival: &Arrival) -> Result<Option<u32>, Error> {
        if self.probed_source() != Some(arrival.envelope.source) {
            self.take_in_probed(wire)?;
        }
        let (envelope, id) = (&arrival.envelope, self.requests.allocate());
        let record = self.describe(id, arrival);
        record.is_claimed = false;
        let bytes = match record.needs_grant {
            true => arrival.fragment.bytes(),
            false => envelope.bytes,
        };
        if let Err(error) = record.reserve(bytes) {
            self.requests.release(id);
            return Err(error);
        }
        self.requests[id].stage = Stage::Unexpected(self.unexpected.push(envelope, id));
        self.open_and_absorb(wire, id, arrival);
        self.backlog.add(&mut self.requests[id]);
        if let Some(leftovers) = &mut self.leftovers {
            leftovers.add(*envelope);
            return self.refuse(wire, id).map(|()| None);
        }
        self.tell_watches(envelope);
        Ok(Some(id))
    }

    /// Moves a buffered message to another context, and gives its sender.
    pub fn claim(&mut self, id: u32, context: i32) -> usize {
        let record = &mut self.requests[id];
        let before = record.envelope;
        record.envelope.context.id = context;
        record.is_claimed = true;
        if let Stage::Unexpected(turn) = record.stage {
            self.unexpected.replace(&before, &record.envelope, turn, id);
        }
        before.source
    }

    fn tell_watches(&mut self, envelope: &Envelope) {
        self.awaited.notice(envelope, false);
        while let Some(watch) = self.watches.take(envelope) {
            self.events.note(Event::Watch(watch));
        }
    }

    /// Takes a buffered message out of its queue.
    fn dequeue(&mut self, wire: &mut Wire, id: u32) {
        let record = &self.requests[id];
        let source = record.envelope.source;
        if let Stage::Unexpected(turn) = record.stage {
            self.unexpected.remove(&record.envelope, turn);
            self.backlog.remove(record, turn);
        }
        self.events.note_move();
        if self.backlog.is_credit_due(source) {
            self.give_credit(wire, source);
        }
    }

    /// Drops a buffered message, and releases its sender.
    pub fn refuse(&mut self, wire: &mut Wire, id: u32) -> Result<(), Error> {
        let record = &self.requests[id];
        let (source, ordinal) = (record.envelope.source, record.ordinal);
        let is_awaited = record.is_retractable();
        self.dequeue(wire, id);
        self.release(id);
        match is_awaited {
            true => wire.notify(source, Header::notice(Kind::Refused, ordinal)),
            false => Ok(()),
        }
    }

    /// Has all of a buffered message sent, whatever the allowance.
    pub fn grant(&mut self, wire: &mut Wire, id: u32) -> Result<(), Error> {
        let record = &mut self.requests[id];
        if record.needs_grant {
            record.reserve(record.missing)?;
            record.needs_grant = false;
            self.backlog.update(record);
            let grant = Header::notice(Kind::Grant, record.ordinal);
            wire.notify(record.envelope.source, grant)?;
        }
        Ok(())
    }

    /// As [`Self::grant`], and the sender may fill its window again.
    pub fn relieve(&mut self, wire: &mut Wire, id: u32) -> Result<(), Error> {
        let source = self.requests[id].envelope.source;
        self.grant(wire, id)?;
        wire.notify(source, self.backlog.credit_regardless(source))
    }

    /// The messages that their senders wait for and that are not granted, the oldest first.
    pub fn urged(&self) -> impl Iterator<Item = (u32, &RecvRequest)> {
        self.backlog.urged().map(|id| (id, &self.requests[id]))
    }

    /// Grants those that the allowance has room for.
    #[inline(never)]
    pub fn grant_urged(&mut self, wire: &mut Wire, policy: BufferPolicy) -> Result<(), Error> {
        const CANDIDATES: usize = 16;
        let fits = |(_, it): &(u32, &RecvRequest)| {
            policy.takes(it.envelope.bytes) && self.backlog.has_room_for(it.missing)
        };
        let found = self.urged().take(CANDIDATES).find(fits).map(|(id, _)| id);
        found.map_or(Ok(()), |id| self.grant(wire, id))
    }

    /// Deals with a fragment that does not start a message.
    #[inline(never)]
    fn follow_up(
        &mut self,
        wire: &mut Wire,
        source: usize,
        fragment: &Fragment,
        policy: BufferPolicy,
    ) -> Result<(), Error> {
        let header = fragment.header();
        let ordinal = header.immediate;
        let open = self.open.get(&(source, ordinal)).copied();
        if header.kind == Kind::More && ordinal < self.ordinals[source] {
            return self.continue_message(wire, source, open, fragment, policy);
        }
        let buffered = open.filter(|id| matches!(self.requests[*id].stage, Stage::Unexpected(_)));
        let outcome = match (header.kind, buffered) {
            (Kind::AskCredit, _) => wire.notify(source, self.backlog.answer_petition(source)),
            (Kind::Urge, Some(id)) => self.urge(wire, id),
            (Kind::Urge, None) => Ok(()),
            (Kind::Retract, Some(id))
                if self.requests[id].is_retractable() && !self.requests[id].is_claimed =>
            {
                self.refuse(wire, id)
            }
            (Kind::Retract, _) => wire.notify(source, Header::notice(Kind::TooLate, ordinal)),
            (Kind::Abort, Some(id)) => self.refuse(wire, id),
            (Kind::Abort, None) => {
                self.ordinals[source] += u64::from(ordinal == self.ordinals[source]);
                if let Some(id) = open {
                    self.requests[id].abort();
                    self.finish_if_complete(id);
                }
                Ok(())
            }
            _ if wire.outgoing.hear(source, &header) => Ok(()),
            _ => return Err(damaged(source, "a fragment of no message")),
        };
        wire.links.take(source, fragment, |_| {});
        self.events.note_move();
        outcome
    }

    fn continue_message(
        &mut self,
        wire: &mut Wire,
        source: usize,
        open: Option<u32>,
        fragment: &Fragment,
        policy: BufferPolicy,
    ) -> Result<(), Error> {
        let Some(id) = open else {
            wire.links.take(source, fragment, |_| {});
            self.events.note_move();
            self.account(wire, source, fragment.bytes());
            return Ok(());
        };
        let record = &mut self.requests[id];
        if fragment.bytes() > record.missing {
            return Err(damaged(source, "more of a message than it holds"));
        }
        if !matches!(record.stage, Stage::Unexpected(_)) {
            self.absorb(wire, source, id, fragment);
            self.finish_if_complete(id);
        } else if policy.takes(record.envelope.bytes) || record.needs_grant && policy.takes(0) {
            record.reserve(fragment.bytes())?;
            self.absorb(wire, source, id, fragment);
            let record = &mut self.requests[id];
            self.backlog.update(record);
            if record.missing == 0 {
                self.tell_watches(&{ self.requests[id].envelope });
            }
        }
        Ok(())
    }

    fn urge(&mut self, wire: &mut Wire, id: u32) -> Result<(), Error> {
        self.backlog.urge(id, &self.requests[id]);
        let envelope = self.requests[id].envelope;
        let any_tag = Pattern {
            tag: None,
            ..Pattern::of(&envelope)
        };
        // All members of an exchange send a piece before they receive, so one must always fit.
        let is_piece =
            envelope.context.collective && envelope.bytes <= transport::LONGEST_PIECE_BYTES;
        match is_piece && self.find_buffered(&any_tag) == Some(id) {
            true => self.grant(wire, id),
            false => Ok(()),
        }
    }

    pub fn is_finalizing(&self) -> bool {
        self.leftovers.is_some()
    }

    /// From now on, a message that no posted receive matches is left over.
    pub fn begin_finalize(&mut self, wire: &mut Wire) -> Result<(), Error> {
        let mut leftovers = Leftovers::default();
        let mut buffered = Vec::from_iter(self.unexpected.ids());
        buffered.sort_by_key(|id| {
            (
                self.requests[*id].envelope.source,
                self.requests[*id].ordinal,
            )
        });
        buffered.dedup();
        (buffered.iter()).for_each(|id| leftovers.add(self.requests[*id].envelope));
        self.leftovers = Some(leftovers);
        buffered
            .into_iter()
            .try_for_each(|id| self.refuse(wire, id))
    }

    pub fn take_leftovers(&mut self) -> Leftovers {
        self.leftovers.take().unwrap_or_default()
    }
}
