//! Messages that no receive has matched: buffering, granting and dropping them.

use super::{Incoming, Wire};
use crate::endpoint::arrival::{Arrival, BufferPolicy};
use crate::endpoint::error::Error;
use crate::endpoint::leftovers::Leftovers;
use crate::endpoint::message::Envelope;
use crate::endpoint::recv_request::{RecvRequest, Stage};
use crate::endpoint::ticket::Event;
use crate::transport::{Header, Kind};

impl Incoming {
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

    pub(super) fn tell_watches(&mut self, envelope: &Envelope) {
        self.awaited.notice(envelope, false);
        while let Some(watch) = self.watches.take(envelope) {
            self.events.note(Event::Watch(watch));
        }
    }

    /// Takes a buffered message out of its queue.
    pub(super) fn dequeue(&mut self, wire: &mut Wire, id: u32) {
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
