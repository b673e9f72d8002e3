//! One record for each receive or incoming message under way. A match joins the two in one record.

use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use super::error::{Error, Fault};
use super::matching::Turn;
use super::message::{Capacity, Envelope, Pattern, Sink};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Stage {
    #[default]
    Free,
    /// A receive that waits for a message.
    Posted(Turn),
    /// A message that waits for a receive.
    Unexpected(Turn),
    /// Matched; the payload goes to the sink, or without one is kept for the receive to collect.
    Matched,
    /// Matched by a receive that cannot take it; the payload is kept or dropped.
    Diverted {
        kept: bool,
    },
    Cancelled,
    /// Nobody will collect it; the rest of the payload is dropped.
    Abandoned,
}

#[derive(Default)]
pub(super) struct Receipt {
    pub stage: Stage,
    /// Counts the record's uses, so that a stale ticket is recognised.
    pub generation: u32,
    pub pattern: Pattern,
    pub capacity: Capacity,
    pub envelope: Envelope,
    /// The message's number among those from its sender.
    pub ordinal: u64,
    pub synchronous: bool,
    /// Bytes of the payload that are still to come.
    pub missing: usize,
    pub sink: Option<Box<dyn Sink + Send>>,
    pub kept: SmallVec<[u8; 64]>,
}

impl Receipt {
    #[inline(always)]
    pub fn is_complete(&self) -> bool {
        !matches!(self.stage, Stage::Posted(_)) && self.missing == 0
    }

    /// Decides where the payload goes, now that there are both a message and a receive.
    #[inline(always)]
    pub fn settle(&mut self) {
        if self.capacity.takes(&self.envelope) {
            self.stage = Stage::Matched;
        } else {
            let kept = self.envelope.element.is_encoded() || self.capacity.element.is_encoded();
            self.stage = Stage::Diverted { kept };
            self.sink = None;
        }
    }

    #[inline(always)]
    fn keeps(&self) -> bool {
        self.sink.is_none()
            && !matches!(
                self.stage,
                Stage::Diverted { kept: false } | Stage::Abandoned
            )
    }

    /// Takes in the next part of the payload, which is at most what is missing.
    #[inline(always)]
    pub fn absorb(&mut self, bytes: &[u8]) {
        if self.keeps() {
            self.kept.extend_from_slice(bytes);
        } else if let Some(sink) = &mut self.sink {
            sink.write(self.envelope.bytes - self.missing, bytes);
        }
        self.missing -= bytes.len();
    }

    /// Makes room to keep the whole payload, if it is to be kept.
    #[inline(always)]
    pub fn reserve(&mut self) -> Result<(), Error> {
        let bytes = self.missing;
        if self.keeps() && bytes > self.kept.inline_size() {
            (self.kept.try_reserve_exact(bytes)).map_err(|_| Fault::OutOfMemory { bytes })?;
        }
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct Receipts {
    records: Vec<Receipt>,
    free: Vec<u32>,
}

impl Receipts {
    /// A record with no sink, nothing kept and nothing missing. Its other fields are stale.
    #[inline(always)]
    pub fn allocate(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| self.grow())
    }

    #[cold]
    fn grow(&mut self) -> u32 {
        self.records.push(Receipt::default());
        (self.records.len() - 1) as u32
    }

    /// Frees a record and its sink.
    #[inline(always)]
    pub fn release(&mut self, id: u32) {
        let record = &mut self[id];
        record.stage = Stage::Free;
        record.generation = record.generation.wrapping_add(1);
        record.missing = 0;
        record.sink = None;
        if record.kept.spilled() || !record.kept.is_empty() {
            record.kept = SmallVec::new();
        }
        self.free.push(id);
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> Option<&Receipt> {
        self.records.get(id as usize)
    }

    /// The messages that wait for a receive, in no order.
    pub fn unexpected(&self) -> impl Iterator<Item = (u32, &Receipt)> {
        (0..)
            .zip(&self.records)
            .filter(|(_, it)| matches!(it.stage, Stage::Unexpected(_)))
    }
}

impl Index<u32> for Receipts {
    type Output = Receipt;

    #[inline(always)]
    fn index(&self, id: u32) -> &Receipt {
        &self.records[id as usize]
    }
}

impl IndexMut<u32> for Receipts {
    #[inline(always)]
    fn index_mut(&mut self, id: u32) -> &mut Receipt {
        &mut self.records[id as usize]
    }
}
