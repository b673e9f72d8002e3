//! What becomes of each incoming fragment.
//!
//! A message that no receive wants yet stays in its ring for as long as that holds nobody up,
//! since taking it in costs a copy.

use super::error::Error;
use super::message::{Context, Element, Envelope, Pattern};
use super::receipts::Stage;
use super::state::{BOOKKEEPING_BYTES, State};
use crate::transport::{self, Fragment, Header, Kind};

/// Background progress stops buffering here, so that a fast sender waits for a slow receiver.
const EAGER_BYTES: usize = 16 << 20;

/// Which messages to take out of a ring.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pressure {
    /// Only those that a receive has matched.
    Matched,
    /// Also short ones, up to a point.
    Eager,
    /// All, up to the cap.
    All,
}

#[derive(Clone, Default)]
pub(super) struct Inbound {
    /// The ordinal of the sender's next message.
    ordinal: u64,
    /// The record of a message whose further fragments are to come.
    pub filling: Option<u32>,
    /// The cost of its unexpected messages.
    buffered_bytes: usize,
}

/// The envelope of the message that a fragment starts, if it is of that kind and well formed.
#[inline(always)]
pub(super) fn envelope_of(source: usize, fragment: &Fragment) -> Option<Envelope> {
    let header = fragment.header();
    let starts = matches!(
        header.kind,
        Kind::Standard | Kind::Synchronous | Kind::Collective
    );
    let element = Element::from_code(header.element);
    Some(Envelope {
        source,
        tag: header.tag,
        context: Context {
            id: header.context,
            collective: header.kind == Kind::Collective,
        },
        element: element.filter(|_| starts && fragment.bytes() <= header.bytes)?,
        bytes: header.bytes,
        note: header.note,
    })
}

/// A message at the head of its ring.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub envelope: Envelope,
    pub fragment: Fragment,
}

#[cold]
fn damaged(rank: usize, what: &'static str) -> Error {
    transport::Error::Damaged { rank, what }.into()
}

impl State {
    /// Takes a step for each sender that has something, and stops at one with a `wanted` message.
    #[inline]
    pub fn sweep(
        &mut self,
        pressure: Pressure,
        wanted: Option<&Pattern>,
    ) -> Result<Option<usize>, Error> {
        if let Some(network) = self.links.network() {
            network.glance()?;
        }
        let start = self.cursor;
        for (mut next, end) in [(start, self.size()), (0, start)] {
            while next < end
                && let Some(source) = self.links.next_ready(next).filter(|source| *source < end)
            {
                next = source + 1;
                self.cursor = next;
                if self.step(source, pressure, wanted)?.is_some() {
                    return Ok(Some(source));
                }
            }
        }
        Ok(None)
    }

    /// Takes a step for the senders that a pattern names.
    #[inline(always)]
    pub fn press(
        &mut self,
        source: Option<usize>,
        wanted: Option<&Pattern>,
    ) -> Result<Option<usize>, Error> {
        match source {
            Some(source) => self.step(source, Pressure::All, wanted),
            None => self.sweep(Pressure::All, wanted),
        }
    }

    /// Deals with the next fragment from a sender, but leaves a `wanted` message in its ring and
    /// then gives the sender.
    #[inline(always)]
    pub fn step(
        &mut self,
        source: usize,
        pressure: Pressure,
        wanted: Option<&Pattern>,
    ) -> Result<Option<usize>, Error> {
        match self.links.peek(source)? {
            Some(fragment) => Ok(self
                .deal(source, fragment, pressure, wanted)?
                .then_some(source)),
            None => Ok(None),
        }
    }

    /// The message at the head of a sender's ring.
    #[inline(always)]
    pub fn arrival(&mut self, source: usize) -> Result<Option<Arrival>, Error> {
        let fragment = self.links.peek(source)?;
        Ok(fragment.and_then(|fragment| self.arrival_of(source, fragment)))
    }

    #[inline(always)]
    fn arrival_of(&self, source: usize, fragment: Fragment) -> Option<Arrival> {
        let envelope = envelope_of(source, &fragment)?;
        (self.inbound[source].filling.is_none()).then_some(Arrival { envelope, fragment })
    }

    /// Returns whether the fragment starts a `wanted` message.
    #[inline(never)]
    fn deal(
        &mut self,
        source: usize,
        fragment: Fragment,
        pressure: Pressure,
        wanted: Option<&Pattern>,
    ) -> Result<bool, Error> {
        let Some(arrival) = self.arrival_of(source, fragment) else {
            self.follow_up(source, &fragment, pressure)?;
            return Ok(false);
        };
        let envelope = arrival.envelope;
        if let Some(id) = self.posted.take(&envelope) {
            self.meet(id, &arrival)?;
        } else if wanted.is_some_and(|pattern| pattern.matches(&envelope)) {
            return Ok(true);
        } else if pressure != Pressure::Matched && self.admits(&envelope, pressure) {
            self.buffer(&arrival)?;
        }
        Ok(false)
    }

    /// A message is admitted whole or not at all, so the buffer can pass the cap by one message.
    /// Even then each sender gets its share, or one that floods would shut out all others.
    fn admits(&self, envelope: &Envelope, pressure: Pressure) -> bool {
        let eager =
            envelope.bytes <= self.settings.eager_limit && self.buffered_bytes < EAGER_BYTES;
        let cap = self.settings.buffer_cap;
        // All members of an exchange send a piece before they receive, so one must always fit.
        let cost = match envelope.context.collective {
            true => 0,
            false => envelope.bytes + BOOKKEEPING_BYTES,
        };
        let held = self.inbound[envelope.source].buffered_bytes + cost;
        let has_room = self.buffered_bytes < cap || held <= cap / self.size();
        self.leftovers.is_some() || has_room && (pressure == Pressure::All || eager)
    }

    /// Gives the ordinal of the message that is being taken from a sender.
    #[inline(always)]
    pub fn count_message(&mut self, source: usize) -> u64 {
        self.inbound[source].ordinal += 1;
        self.inbound[source].ordinal - 1
    }

    #[inline(always)]
    pub fn note_match(&mut self, source: usize, ordinal: u64) {
        self.moves += 1;
        if let Some(recorder) = &self.recorder {
            recorder.received(source, ordinal);
        }
    }

    /// Does what is due when a receive and a message are joined.
    #[inline(always)]
    pub fn acknowledge(
        &mut self,
        source: usize,
        ordinal: u64,
        synchronous: bool,
    ) -> Result<(), Error> {
        self.note_match(source, ordinal);
        if synchronous {
            self.answer(source, Kind::Matched, ordinal)?;
        }
        Ok(())
    }

    /// Starts an arrival's record. Returns its ordinal, and whether it is synchronous.
    #[inline(always)]
    fn describe(&mut self, id: u32, arrival: &Arrival) -> (u64, bool) {
        let record = &mut self.receipts[id];
        record.envelope = arrival.envelope;
        record.missing = arrival.envelope.bytes;
        record.ordinal = self.inbound[arrival.envelope.source].ordinal;
        record.synchronous = arrival.fragment.header().kind == Kind::Synchronous;
        (record.ordinal, record.synchronous)
    }

    #[inline(always)]
    fn meet(&mut self, id: u32, arrival: &Arrival) -> Result<(), Error> {
        let source = arrival.envelope.source;
        if self.posted.len() > 2 {
            self.links.look_ahead(source);
        }
        let (ordinal, synchronous) = self.describe(id, arrival);
        let record = &mut self.receipts[id];
        record.settle();
        if record.reserve().is_err() {
            record.stage = Stage::Diverted { kept: false };
        }
        self.count_message(source);
        self.absorb(source, id, &arrival.fragment);
        self.acknowledge(source, ordinal, synchronous)
    }

    /// Takes in a message that no receive has matched.
    #[inline(never)]
    pub fn buffer(&mut self, arrival: &Arrival) -> Result<(), Error> {
        let envelope = &arrival.envelope;
        let id = self.receipts.allocate();
        self.describe(id, arrival);
        if self.leftovers.is_some() {
            self.receipts[id].stage = Stage::Abandoned;
            self.leave_over(id)?;
        } else {
            if let Err(error) = self.receipts[id].reserve() {
                self.receipts.release(id);
                return Err(error);
            }
            self.receipts[id].stage = Stage::Unexpected(self.unexpected.push(envelope, id));
            let cost = envelope.bytes + BOOKKEEPING_BYTES;
            self.buffered_bytes += cost;
            self.inbound[envelope.source].buffered_bytes += cost;
            self.buffered_collectives += usize::from(envelope.context.collective);
        }
        self.count_message(envelope.source);
        self.absorb(envelope.source, id, &arrival.fragment);
        Ok(())
    }

    /// Takes a record out of whichever queue it waits in.
    pub fn dequeue(&mut self, id: u32) {
        let record = &self.receipts[id];
        match record.stage {
            Stage::Posted(turn) => self.posted.remove(&record.pattern, turn),
            Stage::Unexpected(turn) => {
                self.unexpected.remove(&record.envelope, turn);
                let cost = record.envelope.bytes + BOOKKEEPING_BYTES;
                self.buffered_bytes -= cost;
                self.inbound[record.envelope.source].buffered_bytes -= cost;
                self.buffered_collectives -= usize::from(record.envelope.context.collective);
            }
            _ => {}
        }
        self.moves += 1;
    }

    /// Drops a record, and whatever of its message is still to come.
    pub fn abandon(&mut self, id: u32) {
        self.dequeue(id);
        let record = &mut self.receipts[id];
        record.stage = Stage::Abandoned;
        record.sink = None;
        if record.missing == 0 {
            self.receipts.release(id);
        }
    }

    #[inline(always)]
    fn absorb(&mut self, source: usize, id: u32, fragment: &Fragment) {
        let record = &mut self.receipts[id];
        self.links
            .take(source, fragment, |bytes| record.absorb(bytes));
        self.moves += 1;
        self.inbound[source].filling = (record.missing > 0).then_some(id);
        if record.missing == 0 && record.stage == Stage::Abandoned {
            self.receipts.release(id);
        }
    }

    /// Deals with a fragment that does not start a message.
    #[inline(never)]
    fn follow_up(
        &mut self,
        source: usize,
        fragment: &Fragment,
        pressure: Pressure,
    ) -> Result<(), Error> {
        let Header {
            kind,
            note: ordinal,
            ..
        } = fragment.header();
        if matches!(kind, Kind::Standard | Kind::Synchronous | Kind::Collective) {
            return Err(damaged(source, "a malformed start of a message"));
        }
        if kind == Kind::More {
            let id = (self.inbound[source].filling)
                .filter(|id| fragment.bytes() <= self.receipts[*id].missing)
                .ok_or_else(|| damaged(source, "a fragment of no message"))?;
            let record = &self.receipts[id];
            let due = match pressure {
                Pressure::Matched => false,
                Pressure::Eager => record.envelope.bytes <= self.settings.eager_limit,
                Pressure::All => true,
            };
            if due || !matches!(record.stage, Stage::Unexpected(_)) {
                self.absorb(source, id, fragment);
            }
            return Ok(());
        }
        self.links.take(source, fragment, |_| {});
        self.moves += 1;
        let unmatched = &mut self.outbox.peers[source].unmatched;
        match kind {
            Kind::Retract => return self.retract(source, ordinal),
            Kind::Matched => drop(unmatched.remove(&ordinal)),
            _ => drop(
                unmatched
                    .entry(ordinal)
                    .and_modify(|answer| *answer = Some(kind)),
            ),
        }
        Ok(())
    }

    fn retract(&mut self, source: usize, ordinal: u64) -> Result<(), Error> {
        self.count_message(source);
        let found = (self.receipts.unexpected())
            .find(|(_, record)| record.envelope.source == source && record.ordinal == ordinal);
        // Otherwise the message has had its answer already.
        if let Some((id, _)) = found {
            self.abandon(id);
            self.answer(source, Kind::Retracted, ordinal)?;
        }
        Ok(())
    }
}
