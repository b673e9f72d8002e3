//! The kernel's futex as loom can model it.

use std::collections::BTreeMap;
use std::ptr;
use std::sync::Arc;
use std::time::Duration;

use loom::sync::atomic::AtomicU32;
use loom::sync::atomic::Ordering::Relaxed;
use loom::sync::{Condvar, Mutex};

/// A sleep of up to this ends at once. A longer one never times out, so a lost wake is a deadlock.
const NAP: Duration = Duration::from_millis(1);

loom::lazy_static! {
    /// The sleepers, by the address of their word.
    static ref KERNEL: Mutex<BTreeMap<usize, Arc<Condvar>>> = Mutex::default();
}

pub fn wait(word: &AtomicU32, expected: u32, timeout: Duration) {
    let mut kernel = KERNEL.lock().unwrap();
    if timeout > NAP && word.load(Relaxed) == expected {
        let sleepers = kernel
            .entry(ptr::from_ref(word).addr())
            .or_default()
            .clone();
        drop(sleepers.wait(kernel).unwrap());
    }
}

pub fn wake_all(word: &AtomicU32) {
    if let Some(sleepers) = KERNEL.lock().unwrap().get(&ptr::from_ref(word).addr()) {
        sleepers.notify_all();
    }
}
