//! The endpoint's lock. Its holder can see that another thread wants it, and so may poll for
//! messages without letting go.
//!
//! An atomic exchange costs a fifth of a short send, and most programs call from one thread. So
//! after a long run of turns the lock favours the thread that made it, which then enters with
//! plain stores. Another thread ends the favour with `membarrier`, which makes every running thread
//! of the process pass the fence that the favourite left out.

use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::sync::Once;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, compiler_fence};
use std::time::Duration;
use std::{hint, thread};

const SPINS: u32 = 32;
const YIELDS: u32 = 256;
/// A holder that keeps the lock longer is in a long copy or stopped for a garbage collection.
const NAP: Duration = Duration::from_micros(200);
/// Enough turns to pay for the microseconds that ending the favour takes.
const TURNS_BEFORE_FAVOUR: u32 = 4096;

pub(super) struct Lock<T> {
    held: AtomicBool,
    contenders: AtomicU32,
    maker: libc::pthread_t,
    /// These two change only under `held`.
    favours_maker: AtomicBool,
    makers_turns: AtomicU32,
    /// Stands in for `held` while the maker is favoured. Only the maker writes it.
    maker_inside: AtomicBool,
    value: UnsafeCell<T>,
}

// SAFETY: the value is reached only through the one guard.
unsafe impl<T: Send> Sync for Lock<T> {}

impl<T> Lock<T> {
    pub fn new(value: T) -> Self {
        Lock {
            held: AtomicBool::new(false),
            contenders: AtomicU32::new(0),
            maker: this_thread(),
            favours_maker: AtomicBool::new(false),
            makers_turns: AtomicU32::new(0),
            maker_inside: AtomicBool::new(false),
            value: UnsafeCell::new(value),
        }
    }

    #[inline(always)]
    pub fn lock(&self) -> Guard<'_, T> {
        Guard {
            lock: self,
            flag: self.acquire(),
        }
    }

    /// Gives the flag to clear for release.
    #[inline(always)]
    fn acquire(&self) -> &AtomicBool {
        let is_maker = this_thread() == self.maker;
        if is_maker {
            self.maker_inside.store(true, Relaxed);
            compiler_fence(SeqCst); // pairs with FAVOUR
            if self.favours_maker.load(Acquire) {
                return &self.maker_inside;
            }
            self.maker_inside.store(false, Release);
        }
        self.acquire_as_equal(is_maker);
        &self.held
    }

    fn acquire_as_equal(&self, is_maker: bool) {
        if self.held.swap(true, Acquire) {
            self.contend(|| !self.held.load(Relaxed) && !self.held.swap(true, Acquire));
        }
        let turns = if is_maker {
            self.makers_turns.load(Relaxed).saturating_add(1)
        } else {
            0
        };
        self.makers_turns.store(turns, Relaxed);
        if turns >= TURNS_BEFORE_FAVOUR {
            self.favours_maker.store(has_membarrier(), Relaxed);
        } else if self.favours_maker.load(Relaxed) {
            self.favours_maker.store(false, SeqCst);
            // FAVOUR
            while !membarrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED) {
                thread::sleep(NAP);
            }
            self.contend(|| !self.maker_inside.load(Acquire));
        }
    }

    #[cold]
    fn contend(&self, succeeds: impl Fn() -> bool) {
        self.contenders.fetch_add(1, Relaxed);
        let mut tries = 0u32;
        while !succeeds() {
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

#[inline(always)]
fn this_thread() -> libc::pthread_t {
    // SAFETY: it takes nothing and cannot fail.
    unsafe { libc::pthread_self() }
}

/// Registering takes milliseconds, so it happens in the background, and only in a busy process.
fn has_membarrier() -> bool {
    static ASKED: Once = Once::new();
    static REGISTERED: AtomicBool = AtomicBool::new(false);
    let register = || {
        REGISTERED.store(
            membarrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED),
            Release,
        )
    };
    ASKED.call_once(|| drop(thread::Builder::new().spawn(register)));
    REGISTERED.load(Acquire)
}

/// Once registered, this fails only while the kernel is short of memory.
fn membarrier(command: libc::c_int) -> bool {
    // SAFETY: it takes no pointers.
    unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 }
}

pub(super) struct Guard<'a, T> {
    lock: &'a Lock<T>,
    flag: &'a AtomicBool,
}

impl<T> Guard<'_, T> {
    #[inline(always)]
    pub fn is_wanted(&self) -> bool {
        self.lock.contenders.load(Relaxed) != 0
    }

    pub fn unlocked<R>(&mut self, body: impl FnOnce() -> R) -> R {
        /// Retakes the lock even if the body panics, since the guard will release it.
        struct Retake<'a, 'b, T>(&'b mut Guard<'a, T>);
        impl<T> Drop for Retake<'_, '_, T> {
            fn drop(&mut self) {
                self.0.flag = self.0.lock.acquire();
            }
        }
        self.flag.store(false, Release);
        let _retake = Retake(self);
        body()
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the guard holds the lock whenever it is not mutably borrowed.
        unsafe { &*self.lock.value.get() }
    }
}

impl<T> DerefMut for Guard<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as above.
        unsafe { &mut *self.lock.value.get() }
    }
}

impl<T> Drop for Guard<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.flag.store(false, Release);
    }
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;

    #[test]
    fn no_update_is_lost_while_the_favour_comes_and_goes() {
        let lock = Lock::new(0u64);
        let deadline = Instant::now() + Duration::from_secs(60);
        let bump = || {
            let mut count = lock.lock();
            *count = hint::black_box(*count) + 1;
        };
        let (mut own_turns, interruptions) = (0, 200);
        thread::scope(|scope| {
            let other = scope.spawn(|| {
                for _ in 0..interruptions {
                    while !lock.favours_maker.load(Relaxed) {
                        assert!(Instant::now() < deadline, "the maker is never favoured");
                        thread::yield_now();
                    }
                    bump();
                }
            });
            while !other.is_finished() {
                bump();
                own_turns += 1;
            }
        });
        assert_eq!(*lock.lock(), own_turns + interruptions);
    }
}
