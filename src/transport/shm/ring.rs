//! A lock-free queue of cache lines with one writer and one reader.
//!
//! A slot is published by its stamp, in the same line as its contents, so a short message costs
//! the reader one cache miss. A writer that dies before the stamp has written nothing.

use std::cell::UnsafeCell;

use super::atomic::AtomicU64;
use super::atomic::Ordering::{Acquire, Relaxed, Release};
use crate::transport::error::Damage;

/// The longest payload that travels in its slot.
pub const INLINE_BYTES: usize = 32;

#[derive(Default)]
#[repr(C, align(64))]
pub(super) struct Slot {
    /// The low half of word 0 is the stamp: the slot's position in the stream, plus one.
    words: [AtomicU64; 4],
    payload: UnsafeCell<[u8; INLINE_BYTES]>,
}

/// The memory that the two ends share. It starts zeroed.
pub(super) trait Memory {
    /// Their number is a power of two.
    fn slots(&self) -> &[Slot];
    /// How many slots the reader has handed back.
    fn consumed(&self) -> &AtomicU64;

    #[inline(always)]
    fn index(&self, position: u64) -> usize {
        scatter(position) & (self.slots().len() - 1)
    }

    #[inline(always)]
    fn slot(&self, position: u64) -> &Slot {
        &self.slots()[self.index(position)]
    }
}

/// Permutes positions modulo any power of two. With slots in a row, the reader's hardware
/// prefetcher takes lines that the writer is about to fill, which halves the rate of a stream.
#[inline(always)]
fn scatter(position: u64) -> usize {
    position.wrapping_mul(position.wrapping_mul(74).wrapping_add(101)) as usize
}

pub(super) struct Producer<M> {
    pub memory: M,
    written: u64,
    /// The index of the slot at `written`.
    next: usize,
    /// Lags the reader's count, so that its cache line is read only when the ring looks full.
    consumed: u64,
}

impl<M: Memory> Producer<M> {
    pub fn new(memory: M) -> Self {
        Producer {
            memory,
            written: 0,
            next: 0,
            consumed: 0,
        }
    }

    /// The position of the next slot.
    pub fn written(&self) -> u64 {
        self.written
    }

    #[inline(always)]
    pub fn next_slot(&self) -> &Slot {
        &self.memory.slots()[self.next]
    }

    /// Whether a slot was free at the last [`Self::refresh`].
    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.written - self.consumed < self.memory.slots().len() as u64
    }

    /// Reads how many slots have been handed back, with all that they pointed to.
    pub fn refresh(&mut self) -> Result<u64, Damage> {
        let consumed = self.memory.consumed().load(Acquire); // pairs with RETURN
        if !(self.consumed..=self.written).contains(&consumed) {
            return Err("a ring's count is out of range");
        }
        self.consumed = consumed;
        Ok(consumed)
    }

    /// The payload of the next slot. There must be room.
    #[inline(always)]
    pub fn payload(&mut self) -> &mut [u8; INLINE_BYTES] {
        // SAFETY: a free slot is the writer's until it is stamped.
        unsafe { &mut *self.next_slot().payload.get() }
    }

    /// Publishes a slot. There must be room, and the low half of word 0 must be clear.
    #[inline(always)]
    pub fn push(&mut self, words: [u64; 4]) {
        debug_assert!(self.has_room() && words[0] as u32 == 0);
        let slot = &self.next_slot().words;
        let written = self.written + 1;
        for word in 1..4 {
            slot[word].store(words[word], Relaxed);
        }
        slot[0].store(words[0] | u64::from(written as u32), Release); // STAMP
        (self.written, self.next) = (written, self.memory.index(written));
    }
}

pub(super) struct Consumer<M> {
    pub memory: M,
    read: u64,
    /// The index of the slot at `read`.
    next: usize,
    returned: u64,
}

impl<M: Memory> Consumer<M> {
    pub fn new(memory: M) -> Self {
        Consumer {
            memory,
            read: 0,
            next: 0,
            returned: 0,
        }
    }

    /// The position of the next slot.
    pub fn read(&self) -> u64 {
        self.read
    }

    #[inline(always)]
    fn next_slot(&self) -> &Slot {
        &self.memory.slots()[self.next]
    }

    #[inline(always)]
    pub fn is_ready(&self) -> bool {
        let stamp = self.next_slot().words[0].load(Acquire); // pairs with STAMP
        stamp as u32 == (self.read + 1) as u32
    }

    /// The next slot's words, if it is published.
    #[inline(always)]
    pub fn peek(&self) -> Option<[u64; 4]> {
        self.is_ready().then(|| self.words())
    }

    /// The same, once [`Self::is_ready`] has said so.
    #[inline(always)]
    pub fn words(&self) -> [u64; 4] {
        self.next_slot().words.each_ref().map(|it| it.load(Relaxed))
    }

    /// The payload of the slot that [`Self::peek`] gave.
    #[inline(always)]
    pub fn payload(&self) -> &[u8; INLINE_BYTES] {
        // SAFETY: a stamped slot is the reader's until it is handed back.
        unsafe { &*self.next_slot().payload.get() }
    }

    /// Steps past the next slot. Slots go back a quarter of the ring at a time, or `at_once`.
    /// Returns whether any did.
    #[inline(always)]
    pub fn advance(&mut self, at_once: bool) -> bool {
        self.read += 1;
        self.next = self.memory.index(self.read);
        let due = at_once || self.read - self.returned >= self.memory.slots().len() as u64 / 4;
        if due {
            self.returned = self.read;
            self.memory.consumed().store(self.read, Release); // RETURN
        }
        due
    }
}

#[cfg(all(test, loom))]
mod loom_tests {
    use loom::cell::UnsafeCell;
    use loom::sync::Arc;
    use loom::thread;

    use super::*;

    /// Two slots, each with a payload outside the ring, which loom checks for races.
    #[derive(Default)]
    struct Model {
        slots: [Slot; 2],
        consumed: AtomicU64,
        payloads: [UnsafeCell<u64>; 2],
    }

    impl Memory for Arc<Model> {
        fn slots(&self) -> &[Slot] {
            &self.slots
        }

        fn consumed(&self) -> &AtomicU64 {
            &self.consumed
        }
    }

    #[test]
    fn slots_and_payloads_arrive_whole_and_in_order_across_the_wrap() {
        let mut model = loom::model::Builder::new();
        model.preemption_bound = Some(3);
        model.check(|| {
            #[expect(clippy::arc_with_non_send_sync)]
            let memory = Arc::new(Model::default());
            let mut producer = Producer::new(memory.clone());
            let writer = thread::spawn(move || {
                for n in 1..=3 {
                    while !producer.has_room() {
                        producer.refresh().unwrap();
                        thread::yield_now();
                    }
                    // SAFETY: loom fails the test if this races with the reader.
                    producer.memory.payloads[n as usize % 2].with_mut(|it| unsafe { *it = n });
                    producer.push([n << 32, n, 0, n]);
                }
            });
            let mut consumer = Consumer::new(memory);
            for n in 1..=3 {
                let words = loop {
                    match consumer.peek() {
                        Some(words) => break words,
                        None => thread::yield_now(),
                    }
                };
                // SAFETY: as above.
                let payload = consumer.memory.payloads[n as usize % 2].with(|it| unsafe { *it });
                assert_eq!([words[0] >> 32, words[1], words[3], payload], [n; 4]);
                consumer.advance(false);
            }
            writer.join().unwrap();
        });
    }
}
