//! Clocks that all processes of a host share.

use std::time::Duration;

use rustix::time::{ClockId, Timespec, clock_gettime};

/// The monotonic clock in steps of a few milliseconds, which takes a fifth of the time to read.
#[inline]
pub fn coarse() -> Duration {
    span(clock_gettime(ClockId::MonotonicCoarse))
}

/// The monotonic clock, which `System.nanoTime` reads too.
#[inline]
pub fn monotonic_nanos() -> u64 {
    nanos(clock_gettime(ClockId::Monotonic))
}

/// The processor time that this process has used.
pub fn own_cpu_nanos() -> u64 {
    nanos(clock_gettime(ClockId::ProcessCPUTime))
}

/// The processor time that a process has used; None if it is gone.
pub fn cpu_time_of(pid: u32) -> Option<Duration> {
    let mut clock = 0;
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: both pointers are valid out-parameters.
    let is_read = unsafe {
        libc::clock_getcpuclockid(pid as i32, &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0
    };
    is_read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

fn span(time: Timespec) -> Duration {
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

#[inline]
fn nanos(time: Timespec) -> u64 {
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}
