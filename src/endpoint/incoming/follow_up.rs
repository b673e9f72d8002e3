//! Fragments that do not start a message: the rest of a payload, and notices.

use super::{Incoming, Wire};
use crate::endpoint::arrival::BufferPolicy;
use crate::endpoint::error::Error;
use crate::endpoint::message::Pattern;
use crate::endpoint::recv_request::Stage;
use crate::transport::{self, Fragment, Header, Kind};

#[cold]
fn damaged(rank: usize, what: &'static str) -> Error {
    transport::Error::Damaged { rank, what }.into()
}

impl Incoming {
    /// Deals with a fragment that does not start a message.
    #[inline(never)]
    pub(super) fn follow_up(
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
}
