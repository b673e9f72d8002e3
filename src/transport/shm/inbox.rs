//! The layout of a rank's segment, and checked views of its parts.
//!
//! ```text
//!   0  magic, layout version, number of ranks, owner's rank
//! 128  doorbells of the polling thread and of the progress thread, flags
//! 256  one bit for each sender whose ring is in use
//! 512  a sub-section for each sender:
//!        0  count of slots handed back (written by the owner)
//!      128  slots, of 64 bytes each
//!           lane, for payloads too long for a slot
//!      the owner's pool: chunks that it fills with long payloads for any receiver
//! ```

use std::ptr::NonNull;
use std::slice;
use std::sync::Arc;

use super::atomic::Ordering::Relaxed;
use super::atomic::{AtomicU32, AtomicU64};
use super::doorbell::{Activity, Doorbell};
use super::ring::{Memory, Slot};
use crate::job::MAX_RANKS;
use crate::sysv::{Limits, Segment};
use crate::transport::error::Error;

const MAGIC: u64 = u64::from_le_bytes(*b"sysvINBX");
const LAYOUT_VERSION: u64 = 3;
/// Processors fetch cache lines in pairs, so words with different writers lie this far apart.
const SPACING: usize = 128;
const HEAD_BYTES: usize = 512;
pub(super) const CHUNK_BYTES: usize = 32 << 10;
const SMALLEST: u32 = 7;

#[repr(C, align(128))]
pub(super) struct Signals {
    pub waiters: Doorbell,
    pub progress_thread: Doorbell,
    /// Set while the owner sleeps for want of room in somebody's ring.
    pub starved: AtomicU32,
    /// Set by a sender that needs the progress thread to read past all its messages.
    pub urgent: AtomicU32,
}

#[repr(C, align(128))]
struct Head {
    identity: [AtomicU64; 4],
    signals: Signals,
    active: [AtomicU64; MAX_RANKS / 64],
}

#[cfg(not(loom))]
const _: () = assert!(size_of::<Head>() <= HEAD_BYTES);

/// The sizes of an inbox's parts. They follow from the number of ranks and the segment's length,
/// so nothing in shared memory can change them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    ranks: usize,
    slots: usize,
    lane_bytes: usize,
    chunks: usize,
}

impl Geometry {
    /// Rings shrink as ranks grow, since there are ranks² of them.
    fn halved(ranks: usize, times: u32) -> Geometry {
        let share =
            |total: usize, least, most| (total / ranks.next_power_of_two()).clamp(least, most);
        Geometry {
            ranks,
            slots: (share(2048, 32, 256) >> times).max(4),
            lane_bytes: (share(512 << 10, 4 << 10, 128 << 10) >> times).max(1024),
            chunks: 64 >> times,
        }
    }

    /// The roomiest layout of at most `bytes` that leaves the other ranks their share.
    pub fn fair(ranks: usize, bytes: u64, limits: &Limits) -> Geometry {
        Geometry::within(ranks, limits.fair_share(ranks as u64).min(bytes) as usize)
    }

    /// The roomiest layout of at most `bytes`, or else the smallest.
    pub fn within(ranks: usize, bytes: usize) -> Geometry {
        (0..SMALLEST)
            .map(|times| Geometry::halved(ranks, times))
            .find(|geometry| geometry.bytes() <= bytes)
            .unwrap_or(Geometry::halved(ranks, SMALLEST))
    }

    pub fn bytes(&self) -> usize {
        self.pool_offset() + self.chunks * CHUNK_BYTES
    }

    fn section_offset(&self, sender: usize) -> usize {
        HEAD_BYTES + sender * (SPACING + self.slots * 64 + self.lane_bytes)
    }

    fn pool_offset(&self) -> usize {
        self.section_offset(self.ranks).next_multiple_of(4096)
    }
}

/// An attached inbox whose length fits its geometry. Clones and views keep it attached.
#[derive(Clone)]
pub struct Inbox {
    segment: Arc<Segment>,
    head: NonNull<Head>,
    geometry: Geometry,
}

// SAFETY: `head` points into the segment, which the value keeps attached, and holds only atomics.
unsafe impl Send for Inbox {}

impl Inbox {
    /// Marks a new, zeroed segment of [`Geometry::bytes`] as the inbox of `rank`.
    pub fn format(segment: Arc<Segment>, rank: usize, ranks: usize) -> Result<Inbox, Error> {
        let inbox = Inbox::measure(segment, rank, ranks)?;
        let identity = [MAGIC, LAYOUT_VERSION, ranks as u64, rank as u64];
        for (cell, word) in inbox.head().identity.iter().zip(identity) {
            cell.store(word, Relaxed);
        }
        Ok(inbox)
    }

    /// Checks that a segment is the inbox of `rank`.
    pub fn open(segment: Arc<Segment>, rank: usize, ranks: usize) -> Result<Inbox, Error> {
        let inbox = Inbox::measure(segment, rank, ranks)?;
        let identity = inbox.head().identity.each_ref().map(|it| it.load(Relaxed));
        match identity {
            [MAGIC, LAYOUT_VERSION, count, owner]
                if [count, owner] == [ranks as u64, rank as u64] =>
            {
                Ok(inbox)
            }
            [MAGIC, found, ..] if found != LAYOUT_VERSION => Err(Error::Version {
                rank,
                found,
                wanted: LAYOUT_VERSION,
            }),
            _ => Err(Error::Damaged {
                rank,
                what: "its segment is not marked as its inbox",
            }),
        }
    }

    fn measure(segment: Arc<Segment>, rank: usize, ranks: usize) -> Result<Inbox, Error> {
        assert!(rank < ranks && ranks <= MAX_RANKS);
        let geometry = Geometry::within(ranks, segment.len());
        if geometry.bytes() > segment.len() || !segment.is_writable() {
            let what = "its segment is too short or read-only";
            return Err(Error::Damaged { rank, what });
        }
        Ok(Inbox {
            head: segment.base().cast(),
            segment,
            geometry,
        })
    }

    #[inline(always)]
    fn head(&self) -> &Head {
        // SAFETY: the segment is page-aligned and longer than a head, and any bits are a valid one.
        unsafe { self.head.as_ref() }
    }

    #[inline(always)]
    pub(super) fn signals(&self) -> &Signals {
        &self.head().signals
    }

    #[inline(always)]
    pub(super) fn activity(&self, sender: usize) -> Activity<'_> {
        Activity {
            word: &self.head().active[sender / 64],
            bit: 1 << (sender % 64),
        }
    }

    /// The lowest sender from `first` on whose ring is in use.
    #[inline]
    pub(super) fn next_active(&self, mut first: usize) -> Option<usize> {
        while first < self.geometry.ranks {
            let bits = self.head().active[first / 64].load(Relaxed) >> (first % 64);
            if bits != 0 {
                let sender = first + bits.trailing_zeros() as usize;
                return (sender < self.geometry.ranks).then_some(sender);
            }
            first = (first | 63) + 1;
        }
        None
    }

    pub(super) fn ring(&self, sender: usize) -> RingMemory {
        let slots = self.geometry.slots;
        let area = self.area(self.section(sender), SPACING + slots * size_of::<Slot>());
        RingMemory { area, slots }
    }

    pub(super) fn lane(&self, sender: usize) -> Area {
        let offset = self.section(sender) + SPACING + self.geometry.slots * 64;
        self.area(offset, self.geometry.lane_bytes)
    }

    pub(super) fn pool(&self) -> Area {
        self.area(
            self.geometry.pool_offset(),
            self.geometry.chunks * CHUNK_BYTES,
        )
    }

    fn section(&self, sender: usize) -> usize {
        assert!(sender < self.geometry.ranks);
        self.geometry.section_offset(sender)
    }

    fn area(&self, offset: usize, len: usize) -> Area {
        assert!(offset + len <= self.segment.len());
        Area {
            // SAFETY: just checked to lie inside the segment.
            start: unsafe { self.segment.base().add(offset) },
            len,
            _attachment: self.segment.clone(),
        }
    }
}

/// Payload bytes in a segment. The ring says whose turn each range is; a peer that breaks the
/// turns can garble payloads, but nothing here takes a length or an address from them.
pub(super) struct Area {
    start: NonNull<u8>,
    len: usize,
    _attachment: Arc<Segment>,
}

// SAFETY: the mapping belongs to the process, and the value keeps it attached.
unsafe impl Send for Area {}

impl Area {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn get(&self, offset: usize, len: usize) -> Option<&[u8]> {
        // SAFETY: the range is inside the area.
        let bytes = || unsafe { slice::from_raw_parts(self.start.add(offset).as_ptr(), len) };
        (offset <= self.len && len <= self.len - offset).then(bytes)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, offset: usize, len: usize) -> &mut [u8] {
        assert!(offset <= self.len && len <= self.len - offset);
        // SAFETY: the range is inside the area.
        unsafe { slice::from_raw_parts_mut(self.start.add(offset).as_ptr(), len) }
    }
}

/// The count and the slots of one sub-section.
pub(super) struct RingMemory {
    area: Area,
    slots: usize,
}

impl Memory for RingMemory {
    #[inline(always)]
    fn slots(&self) -> &[Slot] {
        // SAFETY: `Inbox::ring` made the area this long, aligned to a slot, and slots are atomics.
        unsafe { slice::from_raw_parts(self.area.start.add(SPACING).cast().as_ptr(), self.slots) }
    }

    #[inline(always)]
    fn consumed(&self) -> &AtomicU64 {
        // SAFETY: the area starts with this aligned word.
        unsafe { self.area.start.cast().as_ref() }
    }
}

#[cfg(all(test, loom))]
mod for_loom;
