//! The receiving end of one pair: a ring and a lane in this rank's inbox, and the sender's pool.

use super::inbox::{Area, Inbox, RingMemory};
use super::ring::{Consumer, Memory};
use crate::datatype::copy::{SHORT_BYTES, fetch_lines};
use crate::os::spin;
use crate::transport::error::Damage;
use crate::transport::header::{Fragment, Place};

/// Twice the sender's lead, or the two would fight over the same lines in a stream.
const SLOTS_AHEAD: u64 = 8;
/// A payload of up to this length is polled along with its slot, so that both come in one trip.
const EXPECTED_BYTES: usize = 512;

pub(super) struct Receiver {
    ring: Consumer<RingMemory>,
    lane: Area,
    pool: Area,
    unreturned_lane_bytes: usize,
    /// The offset and length in the lane that the next payload has if it is as short as the last.
    expected: (usize, usize),
    /// Sweeps that have found the ring empty since its last fragment.
    pub misses: u32,
}

impl Receiver {
    pub fn new(own: &Inbox, sender: usize, senders: &Inbox) -> Receiver {
        Receiver {
            ring: Consumer::new(own.ring(sender)),
            lane: own.lane(sender),
            pool: senders.pool(),
            unreturned_lane_bytes: 0,
            expected: (0, 0),
            misses: 0,
        }
    }

    #[inline(always)]
    pub fn is_ready(&self) -> bool {
        self.ring.is_ready()
    }

    #[inline(always)]
    pub fn peek(&self) -> Result<Option<Fragment>, Damage> {
        let Some(fragment) = self.ring.peek().map(Fragment) else {
            return Ok(None);
        };
        self.fetch(&fragment).ok_or("a payload out of bounds")?;
        Ok(Some(fragment))
    }

    /// Polls until a fragment is there, up to `times` more, and runs `meanwhile` before each.
    #[inline(always)]
    pub fn watch(&self, times: u32, mut meanwhile: impl FnMut()) -> Option<Fragment> {
        let expected = self
            .lane
            .get(self.expected.0, self.expected.1)
            .unwrap_or_default();
        fetch_lines(expected);
        if self.ring.is_ready() {
            // With no wait, this rank may be behind a stream.
            self.look_ahead();
        } else {
            let mut left = times;
            loop {
                left = left.checked_sub(1)?;
                meanwhile();
                spin::pause();
                fetch_lines(expected);
                if self.ring.is_ready() {
                    break;
                }
            }
        }
        Some(Fragment(self.ring.words()))
    }

    /// Gives the next fragment's payload, and starts fetching it.
    #[inline(always)]
    pub fn fetch(&self, fragment: &Fragment) -> Option<&[u8]> {
        let payload = self.payload(fragment)?;
        if fragment.place() != Place::Slot {
            fetch_lines(&payload[..payload.len().min(SHORT_BYTES)]);
        }
        Some(payload)
    }

    /// None if it is out of bounds.
    #[inline(always)]
    pub fn payload(&self, fragment: &Fragment) -> Option<&[u8]> {
        let area = match fragment.place() {
            Place::Slot => return self.ring.payload().get(..fragment.bytes()),
            Place::Lane => &self.lane,
            Place::Pool => &self.pool,
        };
        area.get(fragment.offset(), fragment.bytes())
    }

    /// Steps past the next fragment. Returns whether room went back to the sender.
    #[inline(always)]
    pub fn advance(&mut self, fragment: &Fragment) -> bool {
        let room = fragment.bytes().next_multiple_of(64);
        self.expected = match fragment.place() {
            Place::Lane if room <= EXPECTED_BYTES => {
                ((fragment.offset() + room) & (self.lane.len() - 1), room)
            }
            _ => (0, 0),
        };
        let at_once = match fragment.place() {
            Place::Slot => false,
            Place::Lane => {
                self.unreturned_lane_bytes += room;
                self.unreturned_lane_bytes >= self.lane.len() / 4
            }
            Place::Pool => true,
        };
        let returned = self.ring.advance(at_once);
        if returned {
            self.unreturned_lane_bytes = 0;
        }
        self.misses = 0;
        returned
    }

    /// Starts fetching the slots after the next, for a receiver that is behind a stream.
    #[inline(always)]
    pub fn look_ahead(&self) {
        fetch_lines(self.ring.memory.slot(self.ring.read() + SLOTS_AHEAD));
    }
}
