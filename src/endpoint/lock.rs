//! The endpoint's lock. Unlike a mutex's, its release is a plain store, and its holder can see that
//! another thread wants it and so may poll for messages without letting go.

use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::Duration;
use std::{hint, thread};

const SPINS: u32 = 32;
const YIELDS: u32 = 256;
/// A holder that keeps the lock longer is in a long copy or stopped for a garbage collection.
const NAP: Duration = Duration::from_micros(200);

pub(super) struct Lock<T> {
    held: AtomicBool,
    contenders: AtomicU32,
    value: UnsafeCell<T>,
}

// SAFETY: the value is reached only through the one guard.
unsafe impl<T: Send> Sync for Lock<T> {}

impl<T> Lock<T> {
    pub fn new(value: T) -> Self {
        Lock {
            held: AtomicBool::new(false),
            contenders: AtomicU32::new(0),
            value: UnsafeCell::new(value),
        }
    }

    #[inline(always)]
    pub fn lock(&self) -> Guard<'_, T> {
        self.acquire();
        Guard(self)
    }

    #[inline(always)]
    fn acquire(&self) {
        if self.held.swap(true, Acquire) {
            self.contend();
        }
    }

    #[cold]
    fn contend(&self) {
        self.contenders.fetch_add(1, Relaxed);
        let mut tries = 0u32;
        while self.held.load(Relaxed) || self.held.swap(true, Acquire) {
            tries = tries.saturating_add(1);
            match tries {
                ..SPINS => hint::spin_loop(),
                SPINS..YIELDS => thread::yield_now(),
                _ => thread::sleep(NAP),
            }
        }
        self.contenders.fetch_sub(1, Relaxed);
    }
}

pub(super) struct Guard<'a, T>(&'a Lock<T>);

impl<T> Guard<'_, T> {
    #[inline(always)]
    pub fn is_wanted(&self) -> bool {
        self.0.contenders.load(Relaxed) != 0
    }

    pub fn unlocked<R>(&mut self, body: impl FnOnce() -> R) -> R {
        /// Retakes the lock even if the body panics, since the guard will release it.
        struct Retake<'a, T>(&'a Lock<T>);
        impl<T> Drop for Retake<'_, T> {
            fn drop(&mut self) {
                self.0.acquire();
            }
        }
        self.0.held.store(false, Release);
        let _retake = Retake(self.0);
        body()
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the guard holds the lock whenever it is not mutably borrowed.
        unsafe { &*self.0.value.get() }
    }
}

impl<T> DerefMut for Guard<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as above.
        unsafe { &mut *self.0.value.get() }
    }
}

impl<T> Drop for Guard<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.held.store(false, Release);
    }
}
