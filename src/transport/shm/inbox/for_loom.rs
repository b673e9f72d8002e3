//! Loom's atomics are handles, so an inbox must be filled with new ones for each run of a model.

use super::*;

const _: () = assert!(size_of::<Head>() <= HEAD_BYTES && size_of::<Slot>() == 64);

impl Inbox {
    /// Overwrites the segment, which no other inbox may be using.
    pub(crate) fn for_loom(segment: Arc<Segment>, rank: usize, ranks: usize) -> Inbox {
        let inbox = Inbox::measure(segment, rank, ranks).unwrap();
        let head = Head {
            identity: Default::default(),
            signals: Signals {
                waiters: Doorbell::default(),
                progress_thread: Doorbell::default(),
                starved: AtomicU32::new(0),
                urgent: AtomicU32::new(0),
            },
            active: Default::default(),
        };
        // SAFETY: the segment fits the geometry, and nothing refers to its contents yet.
        unsafe {
            inbox.segment.base().write_bytes(0, inbox.segment.len());
            inbox.head.write(head);
            for RingMemory { area, slots } in (0..ranks).map(|sender| inbox.ring(sender)) {
                area.start.cast().write(AtomicU64::new(0));
                let first = area.start.add(SPACING).cast();
                (0..slots).for_each(|slot| first.add(slot).write(Slot::default()));
            }
        }
        inbox
    }
}
