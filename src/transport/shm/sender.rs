//! The sending end of one pair: a ring and a lane in the receiver's inbox.

use std::collections::VecDeque;
use std::mem::replace;
use std::ops::Range;

use super::inbox::{Area, CHUNK_BYTES, Inbox, RingMemory};
use super::pool::{Chunks, Pool};
use super::ring::{Memory, Producer};
use super::stores::StoreChoice;
use crate::datatype::copy::{SHORT_BYTES, Stores, claim_lines};
use crate::transport::error::Damage;
use crate::transport::header::{Fragment, Header, Place};

/// How far ahead of the next slot a stream of messages takes ownership of cache lines.
const SLOTS_AHEAD: u64 = 4;
/// A reply of up to this length is written before the polling peer takes its slot back.
const QUICK_BYTES: usize = 512;
/// About as many lines as arrive during one poll.
const CLAIM_BYTES: usize = 8 * 64;

/// Memory that comes back when the receiver has passed its slot.
enum Loan {
    /// Up to this position in the lane's stream.
    Lane(usize),
    Pool(Chunks),
}

pub(super) struct Sender {
    pub inbox: Inbox,
    sender: usize,
    ring: Producer<RingMemory>,
    lane: Area,
    /// Positions in the lane's endless stream; the bytes between them are on loan.
    lane_head: usize,
    lane_tail: usize,
    /// With the positions of their slots.
    loans: VecDeque<(u64, Loan)>,
    pub chunks_held: usize,
    pub stores: StoreChoice,
    written_at_last_receive: u64,
    /// The part of the next payload that [`Self::claim_ahead`] has yet to claim, if that payload is
    /// like the last: offsets in the lane, or in its first chunk. One of them is empty.
    unclaimed_lane: Range<usize>,
    unclaimed_chunk: Range<usize>,
}

impl Sender {
    pub fn new(inbox: Inbox, sender: usize) -> Sender {
        Sender {
            ring: Producer::new(inbox.ring(sender)),
            lane: inbox.lane(sender),
            inbox,
            sender,
            lane_head: 0,
            lane_tail: 0,
            loans: VecDeque::new(),
            chunks_held: 0,
            stores: StoreChoice::default(),
            written_at_last_receive: 0,
            unclaimed_lane: 0..0,
            unclaimed_chunk: 0..0,
        }
    }

    /// Takes back what the receiver has finished with.
    pub fn reclaim(&mut self, pool: &mut Pool) -> Result<(), Damage> {
        let consumed = self.ring.refresh()?;
        while let Some((_, loan)) = self.loans.front().filter(|(slot, _)| *slot < consumed) {
            match *loan {
                Loan::Lane(end) => self.lane_tail = end,
                Loan::Pool(chunks) => {
                    pool.give_back(chunks);
                    self.chunks_held -= chunks.count;
                }
            }
            self.loans.pop_front();
        }
        Ok(())
    }

    #[inline(always)]
    pub fn has_slot(&mut self, pool: &mut Pool) -> Result<bool, Damage> {
        if !self.ring.has_room() {
            self.reclaim(pool)?;
        }
        Ok(self.ring.has_room())
    }

    /// The longest payload for the lane. The receiver hands the lane back in quarters too, so
    /// this much always fits once it has caught up.
    pub fn lane_limit(&self) -> usize {
        self.lane.len() / 4
    }

    #[inline(always)]
    pub fn push_inline(&mut self, header: &Header, len: usize, fill: impl FnOnce(&mut [u8])) {
        fill(&mut self.ring.payload()[..len]);
        self.publish(header.encode(Place::Slot, 0, len));
    }

    /// Returns false if the lane is full.
    #[inline]
    pub fn push_in_lane(
        &mut self,
        pool: &mut Pool,
        header: &Header,
        len: usize,
        fill: impl FnOnce(&mut [u8], Stores),
    ) -> Result<bool, Damage> {
        let (start, end) = self.next_in_lane(len);
        if end - self.lane_tail > self.lane.len() {
            self.reclaim(pool)?;
            if end - self.lane_tail > self.lane.len() {
                return Ok(false);
            }
        }
        let offset = start & (self.lane.len() - 1);
        self.stores.fill(self.lane.get_mut(offset, len), fill);
        self.lane_head = end;
        self.push_loan(header.encode(Place::Lane, offset, len), Loan::Lane(end));
        if len <= QUICK_BYTES {
            let ahead = end + (end - start) * SLOTS_AHEAD as usize;
            claim_lines((self.lane.get(ahead & (self.lane.len() - 1), len)).unwrap_or_default());
        } else if self.stores.may_claim_ahead() {
            let next = self.next_in_lane(len).0 & (self.lane.len() - 1);
            (self.unclaimed_lane, self.unclaimed_chunk) = (next..next + len, 0..0);
        }
        Ok(true)
    }

    /// Call this between polls for the peer's reply. It takes a few lines of the next payload's
    /// room out of the peer's cache, so that the copy will not have to wait for them.
    #[inline(always)]
    pub fn claim_ahead(&mut self, pool: &Pool) {
        let claim = |room: Option<&[u8]>, left: &mut Range<usize>| {
            let end = left.end.min(left.start + CLAIM_BYTES);
            claim_lines(
                room.and_then(|it| it.get(left.start..end))
                    .unwrap_or_default(),
            );
            left.start = end;
        };
        if !self.unclaimed_lane.is_empty() {
            claim(self.lane.get(0, self.lane.len()), &mut self.unclaimed_lane);
        } else if !self.unclaimed_chunk.is_empty() {
            claim(pool.next_chunk(self.chunks_held), &mut self.unclaimed_chunk);
        }
    }

    pub fn push_chunks(&mut self, header: &Header, len: usize, chunks: Chunks) {
        self.chunks_held += chunks.count;
        if self.stores.may_claim_ahead() {
            (self.unclaimed_lane, self.unclaimed_chunk) = (0..0, 0..CHUNK_BYTES);
        }
        self.push_loan(
            header.encode(Place::Pool, chunks.offset(), len),
            Loan::Pool(chunks),
        );
    }

    /// Payloads start on a cache line and never wrap.
    fn next_in_lane(&self, len: usize) -> (usize, usize) {
        let len = len.next_multiple_of(64);
        let left = self.lane.len() - (self.lane_head & (self.lane.len() - 1));
        let start = self.lane_head + if len > left { left } else { 0 };
        (start, start + len)
    }

    /// Starts taking the next slot out of the receiver's cache.
    #[inline(always)]
    pub fn prepare_slot(&self) {
        claim_lines(self.ring.next_slot());
    }

    /// Ranks that take turns tend to reply in kind. Taking the reply's cache lines from the peer
    /// early overlaps that with other work. Call this before reading a fragment from the peer.
    #[inline(always)]
    pub fn expect_reply(&self, to: &Fragment) {
        if to.bytes() > QUICK_BYTES && self.ring.written() != self.written_at_last_receive {
            self.prepare_lane(to.bytes());
        }
    }

    /// Call this after reading it, for a short reply.
    #[inline(always)]
    pub fn prepare_reply(&mut self, to: &Fragment) {
        let written = self.ring.written();
        if replace(&mut self.written_at_last_receive, written) != written
            && to.bytes() <= QUICK_BYTES
        {
            if to.place() == Place::Lane {
                self.prepare_lane(to.bytes());
            }
            self.prepare_slot();
        }
    }

    #[inline]
    fn prepare_lane(&self, len: usize) {
        let (start, _) = self.next_in_lane(len);
        if len <= SHORT_BYTES
            && let Some(next) = self.lane.get(start & (self.lane.len() - 1), len)
        {
            claim_lines(next);
        }
    }

    #[inline]
    fn push_loan(&mut self, fragment: Fragment, loan: Loan) {
        let position = self.ring.written();
        self.publish(fragment);
        self.loans.push_back((position, loan));
    }

    #[inline(always)]
    fn publish(&mut self, Fragment(words): Fragment) {
        self.ring.push(words);
        claim_lines(self.ring.memory.slot(self.ring.written() + SLOTS_AHEAD));
        self.inbox.activity(self.sender).announce();
        self.inbox.signals().waiters.ring();
    }
}
