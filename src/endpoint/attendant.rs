//! Background progress, for when the program is outside all calls: it sends what `isend` copied,
//! and takes in short or expected messages when their sender asks.

use std::thread;
use std::time::{Duration, Instant};

use super::error::Error;
use super::intake::Pressure;
use super::review::Anonymous;
use super::session::{Endpoint, Session};
use crate::transport::Sleeper;

/// How long it keeps out of the way of a program that is making calls.
const NAP: Duration = Duration::from_millis(1);
/// How long it stays awake after the last move, since the peer is likely to go on.
const LINGER: Duration = Duration::from_micros(200);
const LONG_SLEEP: Duration = Duration::from_secs(3600);

impl Endpoint {
    /// Returns when the endpoint is closed, or on a fault that the program's next call will meet.
    pub fn attend(&self) {
        let _ = (self.enter(&Anonymous)).and_then(|mut session| session.attend());
    }
}

impl Session<'_> {
    fn attend(&mut self) -> Result<(), Error> {
        let mut calls = self.state()?.calls;
        let mut last_move = None;
        loop {
            let state = self.state()?;
            // A waiting thread does all of this itself.
            let on_duty = state.waiters == 0;
            let program_is_calling = std::mem::replace(&mut calls, state.calls) != state.calls;
            let lingering = last_move.is_some_and(|at: Instant| at.elapsed() < LINGER);
            let starved = on_duty && state.outbox.is_busy();
            let alarm = (!lingering).then(|| state.links.arm(Sleeper::Attendant, starved));
            state.attendant_off_duty = false;
            let moved = on_duty && state.progress(Pressure::Eager)?;
            if moved {
                last_move = Some(Instant::now());
            }
            match alarm {
                _ if program_is_calling && (moved || starved) => {
                    self.unlocked(|| thread::sleep(NAP))
                }
                Some(alarm) if !moved => {
                    state.attendant_off_duty = !starved;
                    let sleep = state.links.sleep(Sleeper::Attendant, alarm, LONG_SLEEP);
                    self.unlocked(sleep);
                }
                _ if moved && !self.guard.is_wanted() => {}
                _ => self.unlocked(thread::yield_now),
            }
        }
    }
}
