//! Sleeping on a word of shared memory. These futexes work between processes.

use std::ptr;
use std::sync::atomic::AtomicU32;
use std::time::Duration;

/// Sleeps while `word` holds `expected`, for `timeout` at most. It may return early.
pub fn wait(word: &AtomicU32, expected: u32, timeout: Duration) {
    let timeout = libc::timespec {
        tv_sec: timeout.as_secs().try_into().unwrap_or(libc::time_t::MAX),
        tv_nsec: timeout.subsec_nanos().into(),
    };
    futex(word, libc::FUTEX_WAIT, expected, &timeout);
}

/// Wakes every thread, of any process, that sleeps on `word`.
pub fn wake_all(word: &AtomicU32) {
    futex(word, libc::FUTEX_WAKE, i32::MAX as u32, ptr::null());
}

fn futex(word: &AtomicU32, operation: i32, value: u32, timeout: *const libc::timespec) {
    // SAFETY: the kernel only reads the word and the timeout, and both outlive the call. Each
    // failure (the word changed, a signal, the timeout) means "look again" to the caller.
    unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), operation, value, timeout) };
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::Ordering::SeqCst;
    use std::thread;
    use std::time::Instant;

    use super::*;
    use crate::sysv::Segment;

    #[test]
    fn a_wake_reaches_a_sleeper_on_another_attachment() {
        let first = Segment::create(64).unwrap();
        let second = Segment::attach(first.id()).unwrap();
        // SAFETY: a segment is page-aligned and outlives these references.
        let [sleeper, waker] =
            [&first, &second].map(|it| unsafe { it.base().cast::<AtomicU32>().as_ref() });
        let (start, deadline) = (Instant::now(), Duration::from_secs(30));
        thread::scope(|scope| {
            scope.spawn(|| wait(sleeper, 0, deadline));
            thread::sleep(Duration::from_millis(50));
            waker.store(1, SeqCst);
            wake_all(waker);
        });
        assert!(start.elapsed() < deadline);
    }

    #[test]
    fn a_wait_ends_at_its_timeout() {
        let (start, timeout) = (Instant::now(), Duration::from_millis(20));
        wait(&AtomicU32::new(0), 0, timeout);
        assert!(start.elapsed() >= timeout);
    }
}
