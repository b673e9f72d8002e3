//! What the ranks of a host share about one rank's window, whoever owns its memory.

use std::slice;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use super::lock_queue::{LockQueue, Request};
use super::mailbox::Mailbox;
use super::spin_lock::{Held, SpinLock};
use crate::endpoint::{Capacity, EndpointGuard, Error, Pattern, RecvBuffer, Ticket};
use crate::job::Member;
use crate::sysv::Segment;

/// In the segment, where all zeros is its first state. The lock's queue follows it.
#[repr(C)]
struct Header {
    /// Makes accumulates atomic.
    updating: Apart<SpinLock>,
    queueing: Apart<SpinLock>,
    mailbox: Mailbox,
}

#[repr(C, align(128))]
struct Apart<T>(T);

pub struct Control {
    segment: Arc<Segment>,
    offset: usize,
    origins: usize,
    /// The caller's, not the target's.
    member: Arc<Member>,
    is_listening: AtomicBool,
}

struct Nowhere;

impl RecvBuffer for Nowhere {
    fn write(&mut self, _: usize, _: &[u8]) {}
}

impl Control {
    /// The room that one takes in a segment.
    pub fn bytes(origins: usize) -> usize {
        (size_of::<Header>() + origins * size_of::<Request>())
            .next_multiple_of(align_of::<Header>())
    }

    pub fn new(segment: Arc<Segment>, offset: usize, origins: usize, member: Arc<Member>) -> Self {
        let room = segment.len().saturating_sub(offset);
        assert!(offset.is_multiple_of(align_of::<Header>()) && Control::bytes(origins) <= room);
        Control {
            segment,
            offset,
            origins,
            member,
            is_listening: AtomicBool::new(false),
        }
    }

    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: `new` has checked its place, any bits are a header, and all of it may be shared.
        unsafe { self.segment.base().add(self.offset).cast().as_ref() }
    }

    #[inline(always)]
    pub(super) fn begin_update(&self) -> Result<Held<'_>, Error> {
        self.header().updating.0.lock(&self.member)
    }

    pub fn mailbox(&self) -> &Mailbox {
        &self.header().mailbox
    }

    fn with_queue<T>(&self, step: impl FnOnce(LockQueue) -> T) -> Result<T, Error> {
        let _held = self.header().queueing.0.lock(&self.member)?;
        // SAFETY: as for the header, which the requests follow.
        let requests = unsafe {
            let first = self.segment.base().add(self.offset + size_of::<Header>());
            slice::from_raw_parts(first.cast().as_ptr(), self.origins)
        };
        Ok(step(LockQueue(requests)))
    }

    /// Asks for the lock, or asks again. Gives the origin to wait for, unless it is granted.
    pub fn request_lock(&self, origin: u32, is_exclusive: bool) -> Result<Option<u32>, Error> {
        self.with_queue(|queue| queue.request(origin, is_exclusive))
    }

    /// Gives the origins that wait for this one.
    pub fn release_lock(&self, origin: u32) -> Result<Vec<u32>, Error> {
        self.with_queue(|queue| queue.release(origin))
    }

    /// Has the next empty message of a pattern ring the bell, which is how other hosts do. No thread
    /// waits for it, so the rank does not seem blocked. None if the last such receive still stands.
    pub fn listen<'a>(
        self: &Arc<Self>,
        pattern: &Pattern,
        enter: impl FnOnce() -> Result<EndpointGuard<'a>, Error>,
    ) -> Result<Option<Ticket>, Error> {
        if self.is_listening.swap(true, SeqCst) {
            return Ok(None);
        }
        let control = self.clone();
        let ring = Box::new(move |_: &_, _| {
            control.is_listening.store(false, SeqCst);
            control.mailbox().ring();
            Ok(())
        });
        let nothing = Capacity {
            element: Default::default(),
            bytes: 0,
        };
        (enter()?.post(pattern, nothing, Some(Box::new(Nowhere)), Some(ring))).map(Some)
    }
}
