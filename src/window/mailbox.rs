//! How origins call a target's service thread: a bell that rings once for each request, and room
//! for one short request and its reply. Other requests travel as messages.

use std::cell::UnsafeCell;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use crate::os::futex;
use crate::os::spin::pause;
use crate::protocol::MAILBOX_BYTES;

const BYTES: usize = MAILBOX_BYTES as usize;
const SPINS_PER_YIELD: u32 = 64;
/// How long the service thread stays awake after a request, since another is likely.
const LINGER: Duration = Duration::from_micros(50);
/// How long an origin looks for its reply. A wait for a message costs no CPU, and can fail.
const PATIENCE: Duration = Duration::from_micros(500);
const LONG_SLEEP: Duration = Duration::from_secs(3600);

const FREE: u32 = 0;
const CLAIMED: u32 = 1;
const POSTED: u32 = 2;
/// The origin now waits for the reply as a message.
const LEFT: u32 = 3;
const ANSWERED: u32 = 4;

pub enum Delivery {
    /// Another origin is using the mailbox.
    Refused,
    Answered,
    /// The reply will come as a message.
    Late,
}

/// A short request lies in the same cache line as the words that announce it.
#[repr(C, align(128))]
pub struct Mailbox {
    rings: AtomicU32,
    is_asleep: AtomicU32,
    state: AtomicU32,
    origin: AtomicU32,
    len: AtomicU32,
    /// It is the origin's when CLAIMED or ANSWERED, and the service's when POSTED or LEFT.
    bytes: UnsafeCell<[u8; BYTES]>,
}

/// Polls until `is_over` or the time is up, and says which.
fn poll(time: Duration, is_over: impl Fn() -> bool) -> bool {
    let mut start = None;
    loop {
        for _ in 0..SPINS_PER_YIELD {
            if is_over() {
                return true;
            }
            pause();
        }
        if start.get_or_insert_with(Instant::now).elapsed() >= time {
            return false;
        }
        thread::yield_now();
    }
}

impl Mailbox {
    pub fn ring(&self) {
        self.rings.fetch_add(1, SeqCst);
        if self.is_asleep.load(SeqCst) != 0 {
            futex::wake_all(&self.rings);
        }
    }

    /// Returns once the bell has rung more often than `heard`.
    pub fn await_ring(&self, heard: u32) {
        let has_rung = || self.rings.load(SeqCst) != heard;
        if !poll(LINGER, has_rung) {
            self.is_asleep.store(1, SeqCst);
            while !has_rung() {
                futex::wait(&self.rings, heard, LONG_SLEEP);
            }
            self.is_asleep.store(0, SeqCst);
        }
    }

    pub fn call(&self, origin: u32, request: &[u8], reply: &mut [u8]) -> Delivery {
        if !self.change(FREE, CLAIMED) {
            return Delivery::Refused;
        }
        self.origin.store(origin, Relaxed);
        self.write(request);
        self.state.store(POSTED, Release);
        self.ring();
        if !poll(PATIENCE, || self.state.load(Acquire) == ANSWERED) && self.change(POSTED, LEFT) {
            return Delivery::Late;
        }
        self.read(reply);
        self.state.store(FREE, Release);
        Delivery::Answered
    }

    /// Copies the request that waits, if there is one, and gives its origin.
    pub fn take(&self, request: &mut [u8]) -> Option<u32> {
        matches!(self.state.load(Acquire), POSTED | LEFT).then(|| {
            self.read(request);
            self.origin.load(Relaxed)
        })
    }

    /// Answers what [`Self::take`] gave. False if the reply must be sent as a message.
    pub fn answer(&self, reply: &[u8]) -> bool {
        self.write(reply);
        let is_awaited = self.change(POSTED, ANSWERED);
        if !is_awaited {
            self.state.store(FREE, Release);
        }
        is_awaited
    }

    fn change(&self, from: u32, to: u32) -> bool {
        (self.state.compare_exchange(from, to, SeqCst, Acquire)).is_ok()
    }

    fn write(&self, from: &[u8]) {
        self.len.store(from.len() as u32, Relaxed);
        // SAFETY: the state gives the bytes to the caller.
        let bytes = unsafe { &mut *self.bytes.get() };
        bytes[..from.len()].copy_from_slice(from);
    }

    fn read(&self, into: &mut [u8]) {
        let len = (self.len.load(Relaxed) as usize).min(into.len());
        // SAFETY: the state gives the bytes to the caller.
        let bytes = unsafe { &*self.bytes.get() };
        into[..len].copy_from_slice(&bytes[..len]);
    }
}
