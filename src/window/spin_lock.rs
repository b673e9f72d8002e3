//! A lock in shared memory for a few instructions' work, whose holder may be killed.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::thread;
use std::time::{Duration, Instant};

use crate::endpoint::{Error, Fault};
use crate::job::{Member, PeerState};
use crate::os::spin::pause;

const SPINS: u32 = 64;
/// A wait this long means that the holder is stopped or dead.
const PATIENCE: Duration = Duration::from_millis(20);

/// One more than the holder's rank in the job, or 0.
#[repr(C)]
pub struct SpinLock(AtomicU32);

pub struct Held<'a>(&'a SpinLock);

impl SpinLock {
    /// Fails if the holder has died, since it may have left its work half done.
    #[inline(always)]
    pub fn lock(&self, member: &Member) -> Result<Held<'_>, Error> {
        if !self.try_lock(member) {
            self.contend(member)?;
        }
        Ok(Held(self))
    }

    #[inline(always)]
    fn try_lock(&self, member: &Member) -> bool {
        let own = member.rank() as u32 + 1;
        self.0.compare_exchange(0, own, Acquire, Relaxed).is_ok()
    }

    #[cold]
    fn contend(&self, member: &Member) -> Result<(), Error> {
        let start = Instant::now();
        loop {
            for _ in 0..SPINS {
                pause();
                if self.0.load(Relaxed) == 0 && self.try_lock(member) {
                    return Ok(());
                }
            }
            if start.elapsed() < PATIENCE {
                thread::yield_now();
                continue;
            }
            member.check_processes();
            let holder = self.0.load(Acquire);
            let rank = (holder as usize).wrapping_sub(1);
            if rank < member.size()
                && let PeerState::Lost(how) = member.peer_state(rank)
                && self.0.load(Acquire) == holder
            {
                return Err(Fault::Lost { rank, how }.into());
            }
            thread::sleep(PATIENCE / 20);
        }
    }
}

impl Drop for Held<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.0.store(0, Release);
    }
}
