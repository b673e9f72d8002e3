//! How a thread waits: it spins, then yields, then sleeps, and moves other messages meanwhile.

use std::time::{Duration, Instant};
use std::{hint, thread};

use super::error::Error;
use super::intake::Pressure;
use super::review::{Goal, Goals, Review};
use super::session::Session;
use super::state::State;
use crate::transport::{Alarm, Sleeper, nap};

/// About 15 µs, or several times that if each polls the network.
const SPINS: u32 = 384;
const SPINS_PER_SWEEP: u32 = 8;
/// Two ranks share a CPU now and then even when there are enough, as while the JVMs compile.
const WAITS_WITHOUT_SPIN: u32 = 16;
/// After this many, a sender may be stuck behind a message that only buffering will clear.
const YIELDS_BEFORE_BUFFERING: u32 = 32;
/// A wake from sleep takes tens of microseconds, which is little beside a wait this long.
const YIELD_TIME: Duration = Duration::from_millis(2);
const BRIEF_TIME: Duration = Duration::from_micros(20);
/// Bounds a call that must not block, should a sender never pause.
const PASSES_WITHOUT_WAITING: u32 = 4096;
const MOVES_PER_CLOCK_READ: u32 = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Patience {
    /// Deal with what has arrived and return.
    None,
    /// Give up once nothing has moved for a few microseconds.
    Brief,
    For(Duration),
    Endless,
}

struct Waiter {
    patience: Patience,
    deadline: Option<Instant>,
    pressure: Pressure,
    /// The state's count of moves at the last pause.
    moves: u64,
    busy_pauses: u32,
    /// These three start again whenever this thread moves something.
    spins: u32,
    yields: u32,
    idle_since: Option<Instant>,
    alarm: Option<Alarm>,
    review: Review,
}

impl Waiter {
    fn restart(&mut self, moves: u64) {
        self.moves = moves;
        self.busy_pauses = self.busy_pauses.wrapping_add(1);
        self.spins = 0;
        self.yields = 0;
        self.idle_since = None;
        self.alarm = None;
    }
}

impl State {
    /// Asks the ranks that hold up these sends to take them in, should they be outside all calls.
    pub fn call_attendants(&self, goals: &[Goal]) {
        let awaited = goals.iter().filter_map(|goal| match goal {
            Goal::Send { to, .. } => Some(to),
            _ => None,
        });
        for rank in awaited.chain(&self.outbox.busy) {
            self.links.wake(*rank, Sleeper::Attendant);
        }
    }

    #[inline(always)]
    pub fn may_spin(&self, waiters: usize) -> bool {
        !self.settings.crowded && self.waiters == waiters && self.waits_without_spin == 0
    }
}

impl Session<'_> {
    /// Repeats `attempt` until it gives a value. `goals` says what for, should that take long.
    #[inline(always)]
    pub(super) fn wait<T>(
        &mut self,
        goals: Goals,
        attempt: impl FnMut(&mut State) -> Result<Option<T>, Error>,
    ) -> Result<T, Error> {
        let value = self.wait_for(Patience::Endless, goals, attempt)?;
        Ok(value.expect("an endless wait ends with a value"))
    }

    #[inline(always)]
    pub(super) fn wait_for<T>(
        &mut self,
        patience: Patience,
        goals: Goals,
        mut attempt: impl FnMut(&mut State) -> Result<Option<T>, Error>,
    ) -> Result<Option<T>, Error> {
        let state = self.state()?;
        let moves = state.moves;
        if let Some(value) = attempt(state)? {
            return Ok(Some(value));
        }
        let mut value = None;
        self.keep_trying(patience, moves, goals, &mut |state| {
            value = attempt(state)?;
            Ok(value.is_some())
        })?;
        Ok(value)
    }

    #[inline(never)]
    fn keep_trying(
        &mut self,
        patience: Patience,
        moves: u64,
        goals: Goals,
        attempt: &mut dyn FnMut(&mut State) -> Result<bool, Error>,
    ) -> Result<(), Error> {
        if patience == Patience::None {
            return self.poll(goals, attempt);
        }
        let mut waiter = Waiter {
            patience,
            deadline: match patience {
                Patience::For(timeout) => Instant::now().checked_add(timeout),
                _ => None,
            },
            pressure: Pressure::Matched,
            moves,
            busy_pauses: 0,
            spins: 0,
            yields: 0,
            idle_since: None,
            alarm: None,
            review: Review::default(),
        };
        self.state()?.waiters += 1;
        let mut run = || {
            while self.pause(&mut waiter, goals)? && !attempt(self.state()?)? {
                waiter.review.conclude(self.state()?)?;
            }
            Ok(())
        };
        let result = run();
        let state = self.state()?;
        state.waiters -= 1;
        // An answer that comes only once this thread yields is from a rank on the same CPU.
        state.waits_without_spin = match waiter.spins >= SPINS && waiter.yields == 1 {
            true => WAITS_WITHOUT_SPIN,
            false => state.waits_without_spin.saturating_sub(1),
        };
        waiter.review.end(state);
        result
    }

    fn poll(
        &mut self,
        goals: Goals,
        attempt: &mut dyn FnMut(&mut State) -> Result<bool, Error>,
    ) -> Result<(), Error> {
        let state = self.state()?;
        let loss = state.review_poll(goals)?;
        state.listen()?;
        for _ in 0..PASSES_WITHOUT_WAITING {
            let before = state.moves;
            state.progress(Pressure::All)?;
            if attempt(state)? {
                return Ok(());
            }
            if state.moves == before {
                loss.map_or(Ok(()), |verdict| verdict.enforce(state))?;
                break;
            }
        }
        // The program will ask again at once, while the rank that it needs may have no CPU.
        if !state.may_spin(0) || self.guard.is_wanted() {
            self.unlocked(thread::yield_now);
        }
        Ok(())
    }

    /// Passes the time between two attempts. Returns false when patience has run out.
    #[inline]
    fn pause(&mut self, waiter: &mut Waiter, goals: Goals) -> Result<bool, Error> {
        let wanted = self.guard.is_wanted();
        let state = self.state()?;
        if state.moves == waiter.moves {
            let spinning = waiter.spins < SPINS && state.may_spin(1) && !wanted;
            waiter.spins += u32::from(spinning);
            if !spinning || waiter.spins.is_multiple_of(SPINS_PER_SWEEP) {
                state.progress(waiter.pressure)?;
            }
            if state.moves == waiter.moves {
                if !spinning {
                    return self.rest(waiter, goals);
                }
                hint::spin_loop();
                return Ok(true);
            }
        }
        waiter.restart(state.moves);
        if wanted {
            self.step_aside(waiter, thread::yield_now)?;
        }
        if waiter.busy_pauses.is_multiple_of(MOVES_PER_CLOCK_READ) {
            return self.keep_time(waiter, goals, Instant::now());
        }
        Ok(true)
    }

    /// Returns false past the deadline, and reviews the wait when that is due.
    fn keep_time(
        &mut self,
        waiter: &mut Waiter,
        goals: Goals,
        now: Instant,
    ) -> Result<bool, Error> {
        if waiter.review.time_left(now).is_zero() {
            waiter.alarm = None;
            self.review(&mut waiter.review, goals)?;
        }
        Ok(waiter.deadline.is_none_or(|deadline| now < deadline))
    }

    fn rest(&mut self, waiter: &mut Waiter, goals: Goals) -> Result<bool, Error> {
        let now = Instant::now();
        let idle = now - *waiter.idle_since.get_or_insert(now);
        if waiter.patience == Patience::Brief && idle >= BRIEF_TIME {
            return Ok(false);
        }
        if !self.keep_time(waiter, goals, now)? {
            return Ok(false);
        }
        if waiter.review.has_verdict() || self.state()?.listen()? {
            return Ok(true);
        }
        waiter.yields = waiter.yields.saturating_add(1);
        if waiter.yields > YIELDS_BEFORE_BUFFERING && waiter.patience != Patience::Brief {
            waiter.pressure = Pressure::All;
        }
        if idle < YIELD_TIME {
            self.step_aside(waiter, thread::yield_now)?;
            return Ok(true);
        }
        waiter.pressure = Pressure::All;
        let state = self.state()?;
        let goals = goals(state);
        let Some(alarm) = waiter.alarm.take() else {
            let sends = goals.iter().any(|goal| matches!(goal, Goal::Send { .. }));
            let starved = sends || state.outbox.is_busy();
            waiter.alarm = Some(state.links.arm(Sleeper::Waiters, starved));
            return Ok(true);
        };
        state.call_attendants(&goals);
        let mut timeout = waiter.review.time_left(now);
        if let Some(deadline) = waiter.deadline {
            timeout = timeout.min(deadline - now);
        }
        if state.links.network().is_some() {
            timeout = timeout.min(nap(idle));
        }
        let sleep = state.links.sleep(Sleeper::Waiters, alarm, timeout);
        state.hand_over();
        state.moves_announced = state.moves;
        state.sleepers += 1;
        self.step_aside(waiter, sleep)?;
        self.state()?.sleepers -= 1;
        Ok(true)
    }

    /// Lets other threads in. What they move is no reason for this one to stay awake.
    fn step_aside(&mut self, waiter: &mut Waiter, pastime: impl FnOnce()) -> Result<(), Error> {
        self.unlocked(pastime);
        waiter.moves = self.state()?.moves;
        waiter.alarm = None;
        Ok(())
    }
}
