//! Background progress, for when the program is outside all calls: it sends what Isend copied,
//! and takes in short or expected messages when their sender asks.

use std::thread;
use std::time::{Duration, Instant};

use super::error::Error;
use super::intake::Pressure;
use super::review::Anonymous;
use super::session::{Endpoint, Session};
use crate::transport::{Sleeper, nap};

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
        // When it last had anything to do, and whether it has asked to be woken for the next.
        let (mut last_work, mut was_off_duty) = (Instant::now(), false);
        loop {
            let state = self.state()?;
            let was_woken = std::mem::take(&mut was_off_duty) && !state.attendant_off_duty;
            // A waiting thread does all of this itself.
            let on_duty = state.waiters == 0;
            let program_is_calling = std::mem::replace(&mut calls, state.calls) != state.calls;
            let lingering = last_move.is_some_and(|at: Instant| at.elapsed() < LINGER);
            let starved = on_duty && state.has_work();
            let alarm = (!lingering).then(|| state.links.arm(Sleeper::Attendant, starved));
            state.attendant_off_duty = false;
            let moved = on_duty && (state.listen()? | state.progress(Pressure::Eager)?);
            if moved {
                last_move = Some(Instant::now());
            }
            if moved || was_woken {
                last_work = Instant::now();
            }
            match alarm {
                _ if program_is_calling && (moved || starved) => {
                    self.unlocked(|| thread::sleep(NAP))
                }
                Some(alarm) if !moved => {
                    let timeout = match state.links.network() {
                        None => LONG_SLEEP,
                        Some(_) if program_is_calling || !on_duty => {
                            nap(last_work.elapsed()).max(NAP)
                        }
                        Some(_) => nap(last_work.elapsed()),
                    };
                    was_off_duty = !starved && timeout > NAP;
                    state.attendant_off_duty = was_off_duty;
                    let sleep = state.links.sleep(Sleeper::Attendant, alarm, timeout);
                    self.unlocked(sleep);
                }
                _ if moved && !self.guard.is_wanted() => {}
                _ => self.unlocked(thread::yield_now),
            }
        }
    }
}
