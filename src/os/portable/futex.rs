//! Sleeping on a word of this process's memory.

use std::ptr;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use crate::os::mutex::lock;

/// A prime, since the words lie at like offsets in their pages.
const QUEUES: usize = 1021;

/// Words that share a queue wake each other's sleepers, who only check again.
fn queue_of(word: &AtomicU32) -> &'static (Mutex<()>, Condvar) {
    static TABLE: [(Mutex<()>, Condvar); QUEUES] =
        [const { (Mutex::new(()), Condvar::new()) }; QUEUES];
    &TABLE[ptr::from_ref(word).addr() % QUEUES]
}

/// Sleeps while `word` holds `expected`, for `timeout` at most. It may return early.
pub fn wait(word: &AtomicU32, expected: u32, timeout: Duration) {
    let (mutex, sleepers) = queue_of(word);
    let guard = lock(mutex);
    if word.load(SeqCst) == expected {
        drop(sleepers.wait_timeout(guard, timeout));
    }
}

/// Wakes every thread that sleeps on `word`.
pub fn wake_all(word: &AtomicU32) {
    let (mutex, sleepers) = queue_of(word);
    // After this, a thread that has seen the old value is asleep.
    drop(lock(mutex));
    sleepers.notify_all();
}
