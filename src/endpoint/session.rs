//! The endpoint, and one thread's hold on it.

use std::sync::Arc;

use super::error::{Error, Fault};
use super::lock::{Guard, Lock};
use super::review::Caller;
use super::state::State;
use crate::job::Member;
use crate::transport::{Inbox, Network};

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// No further message is buffered, in either direction, while this much is.
    pub buffer_cap: usize,
    /// The longest message that is taken in while the program is outside all calls.
    pub eager_limit: usize,
    /// Whether the ranks outnumber the CPUs, so that spinning would keep a sender from running.
    pub crowded: bool,
}

impl Settings {
    pub fn new(buffer_cap: usize, eager_limit: usize, ranks: usize) -> Settings {
        let cpus = std::thread::available_parallelism().map_or(1, usize::from);
        Settings {
            buffer_cap,
            eager_limit,
            crowded: ranks > cpus,
        }
    }
}

pub struct Endpoint {
    /// None once closed.
    pub(super) state: Lock<Option<Box<State>>>,
}

impl Endpoint {
    /// `inboxes` are those of this host's ranks, in order. Run [`Self::attend`] on a thread of its own.
    pub fn new(member: Arc<Member>, inboxes: &[Inbox], settings: Settings) -> Endpoint {
        Endpoint {
            state: Lock::new(Some(Box::new(State::new(member, inboxes, settings)))),
        }
    }

    /// Adds the ranks on other hosts, before the first call.
    pub fn connect(&self, network: Network) {
        if let Some(state) = self.state.lock().as_deref_mut() {
            state.links.connect(network);
        }
    }

    #[inline(always)]
    pub fn enter<'a>(&'a self, caller: &'a dyn Caller) -> Result<Session<'a>, Error> {
        let mut guard = self.state.lock();
        guard.as_deref_mut().ok_or_else(closed)?.calls += 1;
        Ok(Session { guard, caller })
    }
}

#[cold]
fn closed() -> Error {
    Fault::Closed.into()
}

/// Holds the endpoint's lock for one call, except while it waits.
pub struct Session<'a> {
    pub(super) guard: Guard<'a, Option<Box<State>>>,
    pub(super) caller: &'a dyn Caller,
}

impl Session<'_> {
    /// Fails if the endpoint is closed, which another thread may do whenever the lock is free.
    #[inline(always)]
    pub(super) fn state(&mut self) -> Result<&mut State, Error> {
        self.guard.as_deref_mut().ok_or_else(closed)
    }

    /// Runs code that may block or call the endpoint.
    pub fn unlocked<R>(&mut self, body: impl FnOnce() -> R) -> R {
        self.hand_over();
        self.guard.unlocked(body)
    }

    #[inline(always)]
    fn hand_over(&mut self) {
        if let Some(state) = self.guard.as_deref_mut() {
            state.hand_over();
        }
    }
}

impl Drop for Session<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.hand_over();
    }
}
