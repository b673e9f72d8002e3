//! Waiting for descriptors. A signal ends a wait early, with nothing ready.

use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// Waits until some of `fds` are readable or closed, and tells which. A `None` never is.
pub fn readable<'a>(
    fds: impl IntoIterator<Item = Option<BorrowedFd<'a>>>,
    timeout: Option<Duration>,
) -> Vec<bool> {
    let fds: Vec<_> = fds.into_iter().collect();
    let entry = |fd| PollFd::new(fd, PollFlags::IN);
    let mut entries: Vec<_> = fds.iter().flatten().map(entry).collect();
    let timeout = timeout.and_then(|it| Timespec::try_from(it).ok());
    let _ = poll(&mut entries, timeout.as_ref());
    let mut results = entries.iter().map(|entry| !entry.revents().is_empty());
    let is_ready = |fd: &Option<_>| fd.is_some() && results.next() == Some(true);
    fds.iter().map(is_ready).collect()
}

pub fn is_readable(fd: impl AsFd, timeout: Option<Duration>) -> bool {
    readable([Some(fd.as_fd())], timeout)[0]
}

pub fn await_writable(fd: impl AsFd) {
    let _ = poll(&mut [PollFd::new(&fd, PollFlags::OUT)], None);
}
