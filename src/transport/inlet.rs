//! The receiving end of one pair: a ring and a lane in this rank's inbox, and the sender's pool.

use super::Damage;
use super::copy::fetch_lines;
use super::header::{Header, INLINE_BYTES, Place};
use super::inbox::{Area, Inbox, RingMemory};
use super::ring::{Consumer, Memory};

const PAYLOAD_BYTES_AHEAD: usize = 2048;

/// The next fragment from a sender, copied out of its slot and checked.
#[derive(Clone, Copy)]
pub struct Fragment {
    pub header: Header,
    pub len: usize,
    place: Place,
    body: [u64; 4],
}

impl Fragment {
    /// One whose payload another transport holds.
    pub(super) fn elsewhere(header: Header, len: usize) -> Fragment {
        Fragment {
            header,
            len,
            place: Place::Slot,
            body: [0; 4],
        }
    }
}

pub(super) struct Inlet {
    ring: Consumer<RingMemory>,
    lane: Area,
    pool: Area,
    unreturned_lane_bytes: usize,
    /// Sweeps that have found the ring empty since its last fragment.
    pub misses: u32,
}

impl Inlet {
    pub fn new(own: &Inbox, sender: usize, senders: &Inbox) -> Inlet {
        Inlet {
            ring: Consumer::new(own.ring(sender)),
            lane: own.lane(sender),
            pool: senders.pool(),
            unreturned_lane_bytes: 0,
            misses: 0,
        }
    }

    #[inline(always)]
    pub fn is_ready(&self) -> bool {
        self.ring.is_ready()
    }

    #[inline(always)]
    pub fn peek(&self) -> Result<Option<Fragment>, Damage> {
        let Some(words) = self.ring.peek() else {
            return Ok(None);
        };
        let (header, place, len) = Header::decode(&words)?;
        let fragment = Fragment {
            header,
            len,
            place,
            body: [words[4], words[5], words[6], words[7]],
        };
        if place != Place::Slot {
            let payload = self.outside(&fragment).ok_or("a payload out of bounds")?;
            fetch_lines(&payload[..len.min(PAYLOAD_BYTES_AHEAD)]);
        } else if len > INLINE_BYTES {
            return Err("a payload longer than its slot");
        }
        Ok(Some(fragment))
    }

    #[inline(always)]
    fn outside(&self, fragment: &Fragment) -> Option<&[u8]> {
        let area = match fragment.place {
            Place::Pool => &self.pool,
            _ => &self.lane,
        };
        area.get(fragment.body[0] as usize, fragment.len)
    }

    /// Reads the fragment that [`Self::peek`] gave. Returns whether room went back to the sender.
    #[inline(always)]
    pub fn take(&mut self, fragment: &Fragment, read: impl FnOnce(&[u8])) -> bool {
        let inline = fragment.body.map(u64::to_ne_bytes);
        read(match fragment.place {
            Place::Slot => &inline.as_flattened()[..fragment.len],
            _ => self.outside(fragment).expect("peek checked the bounds"),
        });
        if fragment.place == Place::Lane {
            self.unreturned_lane_bytes += fragment.len.next_multiple_of(64);
        }
        let at_once =
            fragment.place == Place::Pool || self.unreturned_lane_bytes >= self.lane.len() / 4;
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
        fetch_lines(self.ring.memory.slot(self.ring.read() + 2));
    }
}
