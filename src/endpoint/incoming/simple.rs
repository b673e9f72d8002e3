//! The usual receive, kept short: the next message from its sender matches, and is whole.

use super::{Incoming, Wire};
use crate::endpoint::arrival::Arrival;
use crate::endpoint::message::{Envelope, Pattern};
use crate::endpoint::recv_request::Stage;
use crate::endpoint::ticket::Ticket;
use crate::transport::Links;

impl Incoming {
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
}
