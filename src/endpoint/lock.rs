//! The endpoint's lock. Its holder can see that another thread wants it, and so may poll for
//! messages without letting go.
//!
//! An atomic exchange costs a fifth of a short send, and most programs call from one thread. So
//! after a long run of turns the lock favours the thread that made it, which then enters with
//! plain stores. Another thread ends the favour with `membarrier`, which makes every running thread
//! of the process pass the fence that the favourite left out.

use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::time::Duration;

use super::sched::atomic::{AtomicBool, AtomicU32, AtomicUsize, compiler_fence};
use super::sched::{can_fence_all, current_thread, fence_all, hint, thread};

const SPINS: u32 = 32;
const YIELDS: u32 = 256;
/// A holder that keeps the lock longer is in a long copy or stopped for a garbage collection.
const NAP: Duration = Duration::from_micros(200);
/// Enough turns to pay for the microseconds that ending the favour takes.
const TURNS_BEFORE_FAVOUR: u32 = if cfg!(loom) { 1 } else { 4096 };
const REENTERED: &str = "a thread has entered the endpoint from inside it";

pub(super) struct Lock<T> {
    /// The holder's thread, or 0.
    held: AtomicUsize,
    contenders: AtomicU32,
    maker: usize,
    /// These two change only under `held`.
    favours_maker: AtomicBool,
    makers_turns: AtomicU32,
    /// Stands in for `held` while the maker is favoured. Only the maker writes it.
    maker_inside: AtomicUsize,
    value: UnsafeCell<T>,
}

// SAFETY: the value is reached only through the one guard.
unsafe impl<T: Send> Sync for Lock<T> {}

impl<T> Lock<T> {
    pub fn new(value: T) -> Self {
        Lock {
            held: AtomicUsize::new(0),
            contenders: AtomicU32::new(0),
            maker: current_thread(),
            favours_maker: AtomicBool::new(false),
            makers_turns: AtomicU32::new(0),
            maker_inside: AtomicUsize::new(0),
            value: UnsafeCell::new(value),
        }
    }

    /// Panics if the calling thread holds the lock already.
    #[inline(always)]
    pub fn lock(&self) -> Guard<'_, T> {
        let thread = current_thread();
        let is_maker = thread == self.maker;
        let guard = |flag| Guard {
            lock: self,
            flag,
            is_maker,
        };
        if is_maker {
            assert!(self.maker_inside.load(Relaxed) == 0, "{REENTERED}");
            self.maker_inside.store(thread, Relaxed);
            compiler_fence(SeqCst); // pairs with FAVOUR
            if self.favours_maker.load(Acquire) {
                return guard(&self.maker_inside);
            }
            self.maker_inside.store(0, Release);
        }
        self.acquire_as_equal(thread, is_maker);
        guard(&self.held)
    }

    fn acquire_as_equal(&self, thread: usize, is_maker: bool) {
        let take = || self.held.compare_exchange(0, thread, Acquire, Relaxed);
        if let Err(holder) = take() {
            assert!(holder != thread, "{REENTERED}");
            self.contend(|| self.held.load(Relaxed) == 0 && take().is_ok());
        }
        let turns = if is_maker {
            self.makers_turns.load(Relaxed).saturating_add(1)
        } else {
            0
        };
        self.makers_turns.store(turns, Relaxed);
        if turns >= TURNS_BEFORE_FAVOUR {
            self.favours_maker.store(can_fence_all(), Relaxed);
        } else if self.favours_maker.load(Relaxed) {
            self.favours_maker.store(false, SeqCst);
            // FAVOUR
            while !fence_all() {
                thread::sleep(NAP);
            }
            self.contend(|| self.maker_inside.load(Acquire) == 0);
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

pub(super) struct Guard<'a, T> {
    lock: &'a Lock<T>,
    /// Cleared for release.
    flag: &'a AtomicUsize,
    is_maker: bool,
}

impl<T> Guard<'_, T> {
    #[inline(always)]
    pub fn is_wanted(&self) -> bool {
        self.lock.contenders.load(Relaxed) != 0
    }

    #[inline(always)]
    pub fn is_maker(&self) -> bool {
        self.is_maker
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the guard holds the lock.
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
        self.flag.store(0, Release);
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use std::thread;
    use std::time::Instant;

    use super::*;

    #[test]
    fn entering_twice_panics_with_and_without_the_favour() {
        for is_favoured in [false, true] {
            let lock = Lock::new(());
            lock.favours_maker.store(is_favoured, Relaxed);
            let _first = lock.lock();
            let second = std::panic::AssertUnwindSafe(|| drop(lock.lock()));
            assert!(std::panic::catch_unwind(second).is_err());
        }
    }

    #[test]
    fn no_update_is_lost_while_the_favour_comes_and_goes() {
        let lock = Lock::new(0u64);
        let deadline = Instant::now() + Duration::from_secs(60);
        let bump = || {
            let mut count = lock.lock();
            *count = std::hint::black_box(*count) + 1;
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

#[cfg(all(test, loom))]
mod loom_tests {
    use std::rc::Rc;

    use loom::cell::Cell;
    use loom::thread;

    use super::*;

    /// The maker, which starts with the favour, takes `turns` while each other thread takes one.
    /// Loom fails it if two holders' accesses race, or if a thread spins for ever.
    fn check(turns: u32, others: u32, preemptions: usize) {
        let mut model = loom::model::Builder::new();
        model.preemption_bound = Some(preemptions);
        model.check(move || {
            let lock = Rc::new(Lock::new(Cell::new(0)));
            let bump = |lock: &Lock<Cell<u32>>| {
                let count = lock.lock();
                count.set(count.get() + 1);
            };
            assert!(lock.lock().is_maker() && lock.favours_maker.load(Relaxed));
            let spawn = |lock: Rc<_>| thread::spawn(move || bump(&lock));
            let threads = Vec::from_iter((0..others).map(|_| spawn(lock.clone())));
            (0..turns).for_each(|_| bump(&lock));
            threads.into_iter().for_each(|it| it.join().unwrap());
            let count = lock.lock();
            assert_eq!(count.get(), turns + others);
            assert!(!count.is_wanted());
        });
    }

    #[test]
    fn the_favour_ends_and_returns_with_one_holder_at_a_time() {
        check(3, 1, 3);
    }

    #[test]
    fn a_third_thread_waits_for_the_end_of_the_favour() {
        check(1, 2, 2);
    }

    #[test]
    fn a_favoured_holder_sees_that_the_lock_is_wanted() {
        loom::model(|| {
            let lock = Rc::new(Lock::new(()));
            drop(lock.lock());
            let (guard, same) = (lock.lock(), lock.clone());
            let other = thread::spawn(move || drop(same.lock()));
            while !guard.is_wanted() {
                thread::yield_now();
            }
            drop(guard);
            other.join().unwrap();
        });
    }
}
