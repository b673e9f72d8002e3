//! One record for each receive or incoming message under way. A match joins the two in one record.

use std::mem::take;
use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use super::buffer::{RecvBuffer, RecvListener};
use super::credit::BOOKKEEPING_BYTES;
use super::error::{Error, Fault};
use super::matching::Turn;
use super::message::{Capacity, Envelope, Outcome, Pattern};
use super::ticket::{GENERATIONS, Request, Ticket};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Stage {
    #[default]
    Free,
    /// A receive that waits for a message.
    Posted(Turn),
    /// A message that waits for a receive.
    Unexpected(Turn),
    /// The payload goes to the buffer, or without one is kept for the receive to collect.
    Matched,
    /// Matched by a receive that cannot take it; the payload is kept or dropped.
    Diverted { kept: bool },
    /// Matched, and then given up by its sender.
    Aborted,
}

#[derive(Default)]
pub(super) struct RecvRequest {
    pub stage: Stage,
    /// Counts the record's uses, so that a stale ticket is recognised.
    generation: u32,
    pub pattern: Pattern,
    pub capacity: Capacity,
    pub envelope: Envelope,
    /// The message's number among those from its sender.
    pub ordinal: u64,
    pub is_synchronous: bool,
    /// The message is announced, and its sender has not been asked for the rest.
    pub needs_grant: bool,
    /// A matched probe has found this unexpected message.
    pub is_claimed: bool,
    /// Bytes of the payload that are still to come.
    pub missing: usize,
    /// What an unexpected message counts for in the backlog.
    pub charged: usize,
    pub buffer: Option<Box<dyn RecvBuffer + Send>>,
    pub listener: Option<RecvListener>,
    pub kept: SmallVec<[u8; 64]>,
}

impl RecvRequest {
    #[inline(always)]
    pub fn is_complete(&self) -> bool {
        !matches!(self.stage, Stage::Posted(_)) && self.missing == 0
    }

    /// The rank that an incomplete receive depends on, if it is one.
    #[inline(always)]
    pub fn sender(&self) -> Option<usize> {
        match self.stage {
            Stage::Posted(_) => self.pattern.source,
            _ => Some(self.envelope.source),
        }
    }

    /// Decides where the payload goes, now that there are both a message and a receive.
    #[inline(always)]
    pub fn settle(&mut self) {
        if self.capacity.takes(&self.envelope) {
            self.stage = Stage::Matched;
        } else {
            let kept = self.envelope.element.is_encoded() || self.capacity.element.is_encoded();
            self.stage = Stage::Diverted { kept };
            self.buffer = None;
        }
        if self.reserve(self.missing).is_err() {
            self.stage = Stage::Diverted { kept: false };
        }
    }

    /// Passes what has been kept so far on to the buffer, if there is one.
    pub fn flush_kept(&mut self) {
        if let Some(buffer) = &mut self.buffer {
            buffer.write(0, &take(&mut self.kept));
        }
    }

    #[inline(always)]
    fn keeps(&self) -> bool {
        self.buffer.is_none() && self.stage != Stage::Diverted { kept: false }
    }

    /// Takes in the next part of the payload, which is at most what is missing.
    #[inline(always)]
    pub fn absorb(&mut self, bytes: &[u8]) {
        if self.keeps() {
            self.kept.extend_from_slice(bytes);
        } else if let Some(buffer) = &mut self.buffer {
            buffer.write(self.envelope.bytes - self.missing, bytes);
        }
        self.missing -= bytes.len();
    }

    /// Makes room for more of the payload, if it is to be kept.
    #[inline(always)]
    pub fn reserve(&mut self, bytes: usize) -> Result<(), Error> {
        if self.keeps() && bytes > self.kept.capacity() - self.kept.len() {
            (self.kept.try_reserve_exact(bytes)).map_err(|_| Fault::OutOfMemory { bytes })?;
        }
        Ok(())
    }

    /// Whether the sender still expects to hear of the message.
    pub fn is_retractable(&self) -> bool {
        self.is_synchronous || self.needs_grant || self.missing > 0
    }

    pub fn abort(&mut self) {
        (self.stage, self.missing) = (Stage::Aborted, 0);
    }

    /// What the record takes as an unexpected message.
    pub fn cost(&self) -> usize {
        BOOKKEEPING_BYTES + self.kept.len() + if self.needs_grant { 0 } else { self.missing }
    }

    /// The result of a complete receive. It takes a payload that is diverted and kept.
    pub fn outcome(&mut self) -> Result<Outcome, Error> {
        match self.stage {
            Stage::Diverted { kept } => Ok(Outcome::Diverted(
                kept.then(|| take(&mut self.kept).into_vec()),
            )),
            Stage::Aborted => {
                let rank = self.envelope.source;
                Err(Fault::Aborted { rank }.into())
            }
            _ => Ok(Outcome::Delivered),
        }
    }

    /// Offers the result of a complete receive to its listener. Returns whether that has taken it.
    #[inline(never)]
    pub fn tell_listener(&mut self) -> bool {
        let (Some(listener), Ok(outcome)) = (self.listener.take(), self.outcome()) else {
            return false;
        };
        let answer = listener(&self.envelope, outcome);
        let is_taken = answer.is_ok();
        if let Err(Outcome::Diverted(Some(payload))) = answer {
            self.kept = SmallVec::from_vec(payload);
        }
        is_taken
    }
}

#[derive(Default)]
pub(super) struct RecvRequests {
    records: Vec<RecvRequest>,
    free: Vec<u32>,
}

impl RecvRequests {
    /// A record that holds nothing and misses nothing. Its other fields are stale.
    #[inline(always)]
    pub fn allocate(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| self.grow())
    }

    #[cold]
    fn grow(&mut self) -> u32 {
        self.records.push(RecvRequest::default());
        (self.records.len() - 1) as u32
    }

    #[inline(always)]
    pub fn release(&mut self, id: u32) {
        let record = &mut self[id];
        record.stage = Stage::Free;
        record.generation = (record.generation + 1) % GENERATIONS;
        record.missing = 0;
        record.buffer = None;
        record.listener = None;
        if record.kept.spilled() || !record.kept.is_empty() {
            record.kept = SmallVec::new();
        }
        self.free.push(id);
    }

    #[inline(always)]
    pub fn in_use(&self) -> usize {
        self.records.len() - self.free.len()
    }

    #[inline(always)]
    pub fn ticket(&self, id: u32) -> Ticket {
        let generation = self[id].generation;
        Request::Receive { id, generation }.ticket()
    }

    /// The id of a receive that has not ended.
    #[inline(always)]
    pub fn find(&self, ticket: Ticket) -> Option<u32> {
        let Request::Receive { id, generation } = Request::of(ticket) else {
            return None;
        };
        let record = self.records.get(id as usize)?;
        let is_receive = !matches!(record.stage, Stage::Free | Stage::Unexpected(_));
        (record.generation == generation && is_receive).then_some(id)
    }
}

impl Index<u32> for RecvRequests {
    type Output = RecvRequest;

    #[inline(always)]
    fn index(&self, id: u32) -> &RecvRequest {
        &self.records[id as usize]
    }
}

impl IndexMut<u32> for RecvRequests {
    #[inline(always)]
    fn index_mut(&mut self, id: u32) -> &mut RecvRequest {
        &mut self.records[id as usize]
    }
}
