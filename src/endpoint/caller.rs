//! The thread that is in a call, as far as its language's runtime must help.

use std::sync::Arc;
use std::task::{Wake, Waker};
use std::thread::{self, Thread};
use std::time::Duration;

use super::error::Error;
use crate::os;

/// Where a blocked thread is in the user's program.
#[derive(Clone, Debug, Default)]
pub struct CallSite {
    pub call: String,
    pub line: String,
    /// Whether another of the program's threads could send to its own rank.
    pub other_threads: bool,
    /// Whether the wait is part of a Finalize that a front makes out of ordinary messages.
    pub in_finalize: bool,
}

/// It is asked only on its own thread.
pub trait Caller {
    /// The endpoint is unlocked meanwhile.
    fn site(&self) -> CallSite;

    /// No other live thread's.
    fn id(&self) -> Result<u64, Error>;

    /// Ends this thread's [`Self::park`], or its next one. Any thread in the endpoint may use it.
    fn waker(&self) -> Result<Waker, Error>;

    /// Sleeps until a wake, an interrupt or the timeout, and perhaps less. The endpoint is unlocked.
    fn park(&self, timeout: Option<Duration>);

    /// False for a virtual thread. Its calls end in [`super::Fault::WouldBlock`] instead of parking,
    /// and it repeats them after the wake.
    fn may_block(&self) -> bool {
        true
    }

    fn is_interrupted(&self) -> bool {
        false
    }

    /// Whether the call is a task's, which is suspended instead of waiting at all.
    fn task(&self) -> Option<Task> {
        None
    }
}

/// A collective that goes on in the background, on whichever thread is in the endpoint.
#[derive(Clone, Copy)]
pub struct Task(pub(super) u32);

impl Caller for Task {
    fn site(&self) -> CallSite {
        CallSite::default()
    }

    fn id(&self) -> Result<u64, Error> {
        unreachable!("a task does not wait")
    }

    fn waker(&self) -> Result<Waker, Error> {
        unreachable!("a task does not wait")
    }

    fn park(&self, _: Option<Duration>) {
        unreachable!("a task does not wait")
    }

    fn may_block(&self) -> bool {
        false
    }

    fn task(&self) -> Option<Task> {
        Some(*self)
    }
}

/// Any thread of Rust's.
pub struct NativeThread;

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

impl Caller for NativeThread {
    fn site(&self) -> CallSite {
        CallSite::default()
    }

    fn id(&self) -> Result<u64, Error> {
        Ok(os::thread::current() as u64)
    }

    fn waker(&self) -> Result<Waker, Error> {
        Ok(Arc::new(Unpark(thread::current())).into())
    }

    fn park(&self, timeout: Option<Duration>) {
        timeout.map_or_else(thread::park, thread::park_timeout);
    }
}
