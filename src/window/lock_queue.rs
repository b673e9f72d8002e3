//! The origins that hold or want a window's lock, in the order in which they asked.
//!
//! An origin holds the lock once no request before its own conflicts with it. Until then it waits
//! for one such origin, which tells it when it leaves. So a wait is for a message from a known
//! rank, and ends or is reported like any other.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// Origins are ranks of the window's communicator.
#[derive(Default)]
#[repr(C)]
pub struct Request {
    /// One more than the origin; 0 past the end of the queue.
    origin: AtomicU32,
    is_exclusive: AtomicU32,
    /// One more than the origin that it waits for, or 0.
    awaited: AtomicU32,
}

impl Request {
    fn get(&self) -> [u32; 3] {
        [&self.origin, &self.is_exclusive, &self.awaited].map(|it| it.load(Relaxed))
    }

    fn set(&self, [origin, is_exclusive, awaited]: [u32; 3]) {
        self.origin.store(origin, Relaxed);
        self.is_exclusive.store(is_exclusive, Relaxed);
        self.awaited.store(awaited, Relaxed);
    }
}

/// It has room for a request of every origin, and one thread uses it at a time.
pub struct LockQueue<'a>(pub &'a [Request]);

impl LockQueue<'_> {
    /// Queues a request unless it is queued already, and gives the origin to wait for, if any.
    pub fn request(&self, origin: u32, is_exclusive: bool) -> Option<u32> {
        let mut awaited = 0;
        for request in self.0 {
            let [other, excludes, _] = request.get();
            if other == 0 || other == origin + 1 {
                request.set([origin + 1, is_exclusive.into(), awaited]);
                break;
            }
            if is_exclusive || excludes != 0 {
                awaited = other;
            }
        }
        awaited.checked_sub(1)
    }

    /// Removes an origin's request, and gives the origins that must be told to ask again.
    pub fn release(&self, origin: u32) -> Vec<u32> {
        let (mut kept, mut told) = (0, Vec::new());
        for request in self.0 {
            let [other, is_exclusive, mut awaited] = request.get();
            if other == 0 {
                break;
            }
            request.set([0; 3]);
            if awaited == origin + 1 {
                told.push(other - 1);
                awaited = 0;
            }
            if other != origin + 1 {
                self.0[kept].set([other, is_exclusive, awaited]);
                kept += 1;
            }
        }
        told
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn readers_share_and_a_writer_waits_for_each_in_turn() {
        let requests: [Request; 4] = Default::default();
        let queue = LockQueue(&requests);
        assert_eq!(queue.request(2, false), None);
        assert_eq!(queue.request(0, false), None);
        assert_eq!(queue.request(1, true), Some(0));
        assert_eq!(queue.request(3, false), Some(1), "no overtaking");
        assert_eq!(queue.release(0), [1]);
        assert_eq!(queue.request(1, true), Some(2));
        assert_eq!(queue.release(2), [1]);
        assert_eq!(queue.request(1, true), None);
        assert_eq!(queue.release(1), [3]);
        assert_eq!(queue.request(3, false), None);
        assert!(queue.release(3).is_empty());
        assert!(requests.iter().all(|it| it.get() == [0; 3]));
    }
}
