//! Threads' identities, and a fence that one thread makes all others pass.

use std::sync::Once;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::thread;

/// This one is inlined. After a switch of processes, each page of code costs a miss in the TLB.
pub use rustix::thread::sched_yield as yield_now;
use rustix::thread::{MembarrierCommand, gettid, membarrier};

/// Never 0, and no other live thread's.
#[inline(always)]
#[cfg(not(target_arch = "x86_64"))]
pub fn current() -> usize {
    // SAFETY: it takes nothing and cannot fail.
    unsafe { libc::pthread_self() as usize }
}

/// The same without a call, since every MPI call asks.
#[inline(always)]
#[cfg(target_arch = "x86_64")]
pub fn current() -> usize {
    let pointer;
    // SAFETY: the ELF ABI keeps the thread pointer at this address in every thread.
    unsafe {
        std::arch::asm!("mov {}, fs:0", out(reg) pointer, options(nostack, readonly, preserves_flags))
    };
    pointer
}

/// The number by which the kernel and profilers know the calling thread.
pub fn kernel_id() -> i32 {
    gettid().as_raw_pid()
}

/// Registering takes milliseconds, so the first call only starts it in the background.
pub fn can_fence_all() -> bool {
    static ASKED: Once = Once::new();
    static REGISTERED: AtomicBool = AtomicBool::new(false);
    let register = || {
        let outcome = membarrier(MembarrierCommand::RegisterPrivateExpedited);
        REGISTERED.store(outcome.is_ok(), Release);
    };
    ASKED.call_once(|| drop(thread::Builder::new().spawn(register)));
    REGISTERED.load(Acquire)
}

/// Makes every running thread of the process pass a full fence. After [`can_fence_all`], this
/// fails only while the kernel is short of memory.
pub fn fence_all() -> bool {
    membarrier(MembarrierCommand::PrivateExpedited).is_ok()
}
