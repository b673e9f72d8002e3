//! How a rank learns of news without polling: a word to sleep on, and a bit for each sender.
//!
//! Each side writes its own word, passes a full fence, and reads the other's. So either the
//! sleeper sees the news or the sender sees the sleeper.

use std::time::Duration;

use super::atomic::Ordering::{Relaxed, SeqCst};
use super::atomic::{AtomicU32, AtomicU64, fence};
#[cfg(not(loom))]
use crate::os::futex;

const ARMED: u32 = 1;

/// A futex word. Its low bit says that someone may be asleep; ringing carries that bit into the
/// count above it, so a sleep on the old value returns at once.
#[derive(Default)]
#[repr(transparent)]
pub(super) struct Doorbell(AtomicU32);

/// The value to sleep on. Look for work once more between arming and sleeping.
#[derive(Clone, Copy)]
pub struct Alarm(u32);

impl Doorbell {
    pub fn arm(&self) -> Alarm {
        let value = self.0.fetch_or(ARMED, Relaxed) | ARMED;
        fence(SeqCst); // pairs with NEWS
        Alarm(value)
    }

    pub fn sleep(&self, alarm: Alarm, timeout: Duration) {
        futex::wait(&self.0, alarm.0, timeout);
    }

    /// Wakes all who have armed the doorbell. Call it after a NEWS fence.
    #[inline(always)]
    pub fn ring(&self) {
        let value = self.0.load(Relaxed);
        let disarm = || (self.0).compare_exchange(value, value.wrapping_add(1), SeqCst, Relaxed);
        if value & ARMED != 0 && disarm().is_ok() {
            futex::wake_all(&self.0);
        }
    }
}

/// One sender's bit in an inbox's list of rings worth polling. It stays set while the ring is in
/// use, so a busy sender only reads it.
pub(super) struct Activity<'a> {
    pub word: &'a AtomicU64,
    pub bit: u64,
}

impl Activity<'_> {
    /// The sender calls this after publishing a slot, and then rings the doorbell.
    #[inline(always)]
    pub fn announce(&self) {
        fence(SeqCst); // NEWS
        if self.word.load(Relaxed) & self.bit == 0 {
            self.word.fetch_or(self.bit, Relaxed);
            fence(SeqCst); // NEWS
        }
    }

    /// The receiver drops an idle ring from the list, unless a slot slips in meanwhile.
    pub fn retire(&self, has_slot: impl FnOnce() -> bool) {
        self.word.fetch_and(!self.bit, Relaxed);
        fence(SeqCst); // pairs with NEWS
        if has_slot() {
            self.word.fetch_or(self.bit, Relaxed);
        }
    }
}

#[cfg(loom)]
mod futex;

#[cfg(all(test, loom))]
mod loom_tests {
    use loom::sync::Arc;
    use loom::sync::atomic::Ordering::{Acquire, Release};
    use loom::thread;

    use super::*;

    /// An inbox with one ring.
    #[derive(Default)]
    struct Model {
        published: AtomicU64,
        active: AtomicU64,
        doorbell: Doorbell,
    }

    impl Model {
        fn activity(&self) -> Activity<'_> {
            Activity {
                word: &self.active,
                bit: 1,
            }
        }

        fn send(&self, count: u64) {
            self.published.store(count, Release);
            self.activity().announce();
            self.doorbell.ring();
        }

        fn receive(&self, count: u64, retires: bool) {
            let has_slot = || self.published.load(Acquire) >= count;
            loop {
                if retires {
                    self.activity().retire(has_slot);
                }
                let alarm = self.doorbell.arm();
                if self.active.load(Relaxed) != 0 && has_slot() {
                    return;
                }
                self.doorbell.sleep(alarm, Duration::MAX);
            }
        }
    }

    /// Loom reports a deadlock if a wake is ever lost.
    fn check(messages: u64, sleepers: usize, retires: bool) {
        let mut model = loom::model::Builder::new();
        model.preemption_bound = Some(3);
        model.check(move || {
            let inbox = Arc::new(Model::default());
            let receivers: Vec<_> = (0..sleepers)
                .map(|_| {
                    let inbox = inbox.clone();
                    thread::spawn(move || (1..=messages).for_each(|n| inbox.receive(n, retires)))
                })
                .collect();
            (1..=messages).for_each(|n| inbox.send(n));
            receivers.into_iter().for_each(|it| it.join().unwrap());
            assert_ne!(inbox.active.load(Relaxed), 0);
        });
    }

    #[test]
    fn a_sleeper_that_retires_its_ring_misses_no_message() {
        check(2, 1, true);
    }

    #[test]
    fn one_message_wakes_every_sleeper() {
        check(1, 2, false);
    }
}
