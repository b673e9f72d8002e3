//! Finds a silent host before `MPI.Init` and after `MPI.Finalize`, when no endpoint does.
//!
//! The ranks form a ring. One that waits for the others pings the next, if that is on another
//! host. So some survivor pings a lost host.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::job::Board;
use crate::os::stderr::print;
use crate::transport::{Error, Library, Pings, Silence};

/// How often a waiting rank checks on the next, and how often a working rank answers.
pub(super) const INTERVAL: Duration = Duration::from_millis(200);

pub(super) struct Keepalive {
    board: Arc<Board>,
    /// The rank to ping.
    next: Option<usize>,
    host_timeout: Option<Duration>,
    /// True from [`Self::await_all`] to the end of the cycle, when arriving packets are the
    /// endpoint's.
    is_suspended: bool,
    /// Some while an answer is owed.
    silence: Option<Silence>,
    pings: Pings,
}

impl Keepalive {
    pub fn new(
        board: Arc<Board>,
        next: Option<usize>,
        host_timeout: Option<Duration>,
    ) -> Keepalive {
        Keepalive {
            board,
            next,
            host_timeout,
            is_suspended: false,
            silence: None,
            pings: Pings::default(),
        }
    }

    /// Returns when all ranks have called it, and none of their pings is under way. It takes in
    /// every packet, so no rank may begin a cycle before a further collective call. It suspends
    /// [`Self::answer`].
    pub fn await_all(&mut self, library: &mut Library) -> Result<(), Error> {
        self.is_suspended = true;
        let mut due = Instant::now() + INTERVAL;
        // Returns whether this rank has no ping under way.
        let mut step = |library: &mut Library, may_ask: bool| {
            self.poll(library)?;
            if Instant::now() >= due && (may_ask || self.silence.is_some()) {
                due = Instant::now() + INTERVAL;
                self.ask(library)?;
            }
            Ok(self.silence.is_none() && !self.pings.is_sending())
        };
        // A host may have entered the first barrier long before it was lost.
        for _ in 0..2 {
            library.barrier(|library| step(library, true).map(drop))?;
        }
        library.idle_until(|library| step(library, false))?;
        library.barrier(|library| step(library, false).map(drop))?;
        library.idle_until(|library| step(library, false))
    }

    /// Answers a ping, if one has come and the keep-alive is not suspended.
    pub fn answer(&mut self, library: &mut Library) -> Result<(), Error> {
        if self.is_suspended {
            Ok(())
        } else {
            self.poll(library)
        }
    }

    /// Call it when a cycle is over.
    pub fn resume(&mut self) {
        self.is_suspended = false;
    }

    fn poll(&mut self, library: &mut Library) -> Result<(), Error> {
        if self.pings.poll(library)? {
            self.silence = None;
        }
        Ok(())
    }

    fn ask(&mut self, library: &mut Library) -> Result<(), Error> {
        let Some(next) = self.next else {
            return Ok(());
        };
        let Some(silence) = &mut self.silence else {
            self.silence = Some(Silence::default());
            return self.pings.ask(library, next);
        };
        silence.extend(Instant::now());
        let host = || self.board.host_name(next);
        if let Some(notice) = silence.judge(self.host_timeout, library.rank, next, host)? {
            print(&notice);
        }
        Ok(())
    }
}
