//! How a thread waits: it spins, then yields, then sleeps or parks, and moves other messages
//! meanwhile.

use std::time::Duration;

use super::arrival::BufferPolicy;
use super::caller::{CallSite, Task};
use super::error::{Error, Fault};
use super::guard::EndpointGuard;
use super::liveness::WaitFailure;
use super::published::REVIEW_INTERVAL;
use super::review::{Reasons, review_poll};
use super::sched::{Instant, hint, thread};
use super::state::State;
use super::wait_reason::WaitReason;
use crate::os;
use crate::transport::{Alarm, Sleeper};

/// About 15 µs, or several times that if each polls the network.
const SPINS: u32 = 384;
const SPINS_PER_SWEEP: u32 = 8;
/// After this many, a sender may be stuck behind a message that only buffering will clear.
const YIELDS_BEFORE_BUFFERING: u32 = 32;
/// A wake from sleep takes tens of microseconds, which is little beside a wait this long.
const YIELD_TIME: Duration = Duration::from_millis(2);
const BRIEF_TIME: Duration = Duration::from_micros(20);
/// Bounds a call that must not block, should a sender never pause.
const PASSES_WITHOUT_WAITING: u32 = 4096;
const MOVES_PER_CLOCK_READ: u32 = 256;
/// A program that polls gives up the CPU after so many failures, or so many if a rank that it
/// needs may be waiting for that CPU.
const FAILED_POLLS_PER_YIELD: u32 = 512;
const FAILED_POLLS_PER_YIELD_IF_RIVALLED: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Timeout {
    /// Deal with what has arrived and return.
    Zero,
    /// Give up once nothing has moved for a few microseconds.
    Brief,
    /// Give up instead of parking.
    BeforeParking,
    After(Duration),
    Never,
}

#[derive(Clone, Copy)]
pub(super) struct Wait<'a> {
    pub timeout: Timeout,
    pub is_interruptible: bool,
    /// Asked only if the wait takes long.
    pub reasons: Reasons<'a>,
}

impl<'a> Wait<'a> {
    #[inline(always)]
    pub fn new(timeout: Timeout, reasons: Reasons<'a>) -> Wait<'a> {
        Wait {
            timeout,
            is_interruptible: false,
            reasons,
        }
    }

    #[inline(always)]
    pub fn interruptible(self, is_interruptible: bool) -> Wait<'a> {
        Wait {
            is_interruptible,
            ..self
        }
    }
}

type Attempt<'a> = &'a mut dyn FnMut(&mut State) -> Result<bool, Error>;

/// One thread's progress through a wait.
struct Waiter<'a> {
    wait: Wait<'a>,
    deadline: Option<Instant>,
    policy: BufferPolicy,
    /// The count of moves at the last pause.
    moves: u64,
    busy_pauses: u32,
    /// These four start again whenever this thread moves something.
    spins: u32,
    yields: u32,
    idle_since: Option<Instant>,
    alarm: Option<Alarm>,
    /// Another thread has been taking the messages that woke this one.
    is_displaced: bool,
    /// The board, or the list of parked threads, may know of this wait.
    is_known: bool,
    next_review: Option<Instant>,
    site: Option<CallSite>,
    /// With the count of the tasks' turns when it was found. It is void once one has moved on.
    failure: Option<(WaitFailure, u64)>,
}

impl Waiter<'_> {
    fn restart(&mut self, moves: u64) {
        self.moves = moves;
        self.busy_pauses = self.busy_pauses.wrapping_add(1);
        self.spins = 0;
        self.yields = 0;
        self.idle_since = None;
        self.alarm = None;
    }
}

impl EndpointGuard<'_> {
    /// Repeats `attempt` until it gives a value, or the time is up.
    #[inline(always)]
    pub(super) fn wait<T>(
        &mut self,
        wait: Wait,
        mut attempt: impl FnMut(&mut State) -> Result<Option<T>, Error>,
    ) -> Result<Option<T>, Error> {
        let state = self.state()?;
        let moves = state.moves();
        if let Some(value) = attempt(state)? {
            return Ok(Some(value));
        }
        let mut value = None;
        let attempt = &mut |state: &mut State| {
            value = attempt(state)?;
            Ok(value.is_some())
        };
        match wait.timeout {
            Timeout::Zero => self.poll(wait.reasons, attempt)?,
            _ => self.keep_trying(wait, moves, attempt)?,
        }
        Ok(value)
    }

    /// As [`Self::wait`], with no timeout.
    #[inline(always)]
    pub(super) fn wait_until<T>(
        &mut self,
        reasons: Reasons,
        is_interruptible: bool,
        attempt: impl FnMut(&mut State) -> Result<Option<T>, Error>,
    ) -> Result<T, Error> {
        let wait = Wait::new(Timeout::Never, reasons).interruptible(is_interruptible);
        Ok(self
            .wait(wait, attempt)?
            .expect("an endless wait ends with a value"))
    }

    /// The usual case of a poll that has failed, kept short: there is nothing to move or to review.
    /// Returns whether it applied.
    #[inline(always)]
    pub(super) fn fail_poll_if_quiet(&mut self) -> Result<bool, Error> {
        let state = self.state()?;
        if !state.is_quiet() || state.polls.is_escalation_due(os::clock::coarse()) {
            return Ok(false);
        }
        self.count_failed_poll().map(|()| true)
    }

    /// Call this after an attempt that has failed.
    #[inline]
    fn poll(&mut self, reasons: Reasons, attempt: Attempt) -> Result<(), Error> {
        let (now, state) = (os::clock::coarse(), self.state()?);
        let loss = match state.polls.is_escalation_due(now) {
            true => escalate_poll(state, reasons, now)?,
            false => None,
        };
        let mut has_moved = state.listen()? | state.progress(BufferPolicy::All)?;
        for _ in 0..PASSES_WITHOUT_WAITING {
            has_moved |= self.resume_tasks()?;
            if !has_moved && loss.is_none() {
                break;
            }
            let state = self.state()?;
            let before = state.moves();
            if attempt(state)? {
                return Ok(());
            }
            has_moved = state.progress(BufferPolicy::All)? || state.moves() != before;
            if !has_moved && let Some(loss) = loss {
                return loss.enforce(&state.links, &mut state.outgoing);
            }
        }
        self.count_failed_poll()
    }

    #[inline(always)]
    fn count_failed_poll(&mut self) -> Result<(), Error> {
        let (is_wanted, state) = (self.is_wanted(), self.state()?);
        state.observer.failed_poll();
        let run = match state.may_spin(0) && !is_wanted {
            true => FAILED_POLLS_PER_YIELD,
            false => FAILED_POLLS_PER_YIELD_IF_RIVALLED,
        };
        if state.polls.ends_run(run) {
            // A program that only polls makes no wait that could show its rival to have gone.
            state.waiters.note_rivalry(false);
            self.unlocked(thread::yield_now);
        }
        Ok(())
    }

    /// A task tries for as long as something moves. Then it gives up, or is to be suspended.
    fn try_as_task(
        &mut self,
        task: Task,
        wait: Wait,
        mut moves: u64,
        attempt: Attempt,
    ) -> Result<(), Error> {
        let state = self.state()?;
        while std::mem::replace(&mut moves, state.moves()) != moves {
            if attempt(state)? {
                return Ok(());
            }
        }
        if wait.timeout != Timeout::Never {
            return Ok(());
        }
        let reason = (wait.reasons)(state)[0];
        state.observer.suspended(&reason);
        (state.tasks).suspend(
            task.0,
            reason,
            state.incoming.awaited(),
            &mut state.outgoing,
        )?;
        Err(Fault::WouldBlock.into())
    }

    #[inline(never)]
    fn keep_trying(&mut self, wait: Wait, moves: u64, attempt: Attempt) -> Result<(), Error> {
        if let Some(task) = self.caller().task() {
            return self.try_as_task(task, wait, moves, attempt);
        }
        let mut waiter = Waiter {
            wait,
            deadline: match wait.timeout {
                Timeout::After(timeout) => Instant::now().checked_add(timeout),
                _ => None,
            },
            policy: BufferPolicy::Matched,
            moves,
            busy_pauses: 0,
            spins: 0,
            yields: 0,
            idle_since: None,
            alarm: None,
            is_displaced: false,
            is_known: false,
            next_review: None,
            site: None,
            failure: None,
        };
        let state = self.state()?;
        state.observer.waits(|| (wait.reasons)(state));
        state.waiters.begin_polling();
        let mut run = || {
            if !self.caller().may_block() {
                self.resume_wait(&mut waiter)?;
            }
            while self.pause(&mut waiter)? && !attempt(self.state()?)? {
                let state = self.state()?;
                if let Some((failure, turns)) = waiter.failure.take()
                    && turns == state.tasks.turns()
                    && !state.has_task_due()
                {
                    failure.enforce(&state.links, &mut state.outgoing)?;
                }
            }
            Ok(())
        };
        let result: Result<(), Error> = run();
        let state = self.state()?;
        state.waiters.end_polling();
        // An answer that comes only once this thread yields is from a rank on the same CPU.
        (state.waiters).note_rivalry(waiter.spins >= SPINS && waiter.yields == 1);
        if waiter.is_known && !result.as_ref().is_err_and(Error::would_block) {
            self.stop_waiting();
        }
        result
    }

    /// Passes the time between two attempts. Returns false when the time is up.
    #[inline]
    fn pause(&mut self, waiter: &mut Waiter) -> Result<bool, Error> {
        self.resume_tasks()?;
        let (is_wanted, state) = (self.is_wanted(), self.state()?);
        if state.moves() == waiter.moves {
            let is_spinning = waiter.spins < SPINS && state.may_spin(1) && !is_wanted;
            waiter.spins += u32::from(is_spinning);
            let is_sweep_due = !is_spinning || waiter.spins.is_multiple_of(SPINS_PER_SWEEP);
            if !(is_sweep_due && state.progress(waiter.policy)?) {
                if !is_spinning {
                    return self.rest(waiter);
                }
                hint::spin_loop();
                return Ok(true);
            }
        }
        waiter.restart(state.moves());
        if state.waiters.parked() > 0 {
            state.wake_parked();
        }
        if is_wanted {
            self.step_aside(waiter, thread::yield_now)?;
        }
        if waiter.busy_pauses.is_multiple_of(MOVES_PER_CLOCK_READ) {
            return Ok(self.keep_time(waiter, Instant::now())?.is_some());
        }
        Ok(true)
    }

    /// Does what has become due. Gives the time until more is, or None past the deadline.
    fn keep_time(&mut self, waiter: &mut Waiter, now: Instant) -> Result<Option<Duration>, Error> {
        if now >= *waiter.next_review.get_or_insert(now + REVIEW_INTERVAL) {
            self.check_interrupt(waiter)?;
            self.review_wait(waiter)?;
        }
        let mut left = waiter.next_review.map_or(REVIEW_INTERVAL, |due| due - now);
        if self.state()?.waiters.parked() > 0 {
            left = left.min(self.review_parked(now)?);
        }
        if waiter.policy == BufferPolicy::All {
            left = left.min(self.state()?.relieve()?.unwrap_or(left));
        }
        Ok(match waiter.deadline {
            Some(deadline) => (now < deadline).then(|| left.min(deadline - now)),
            None => Some(left),
        })
    }

    fn review_wait(&mut self, waiter: &mut Waiter) -> Result<(), Error> {
        (waiter.is_known, waiter.alarm, waiter.policy) = (true, None, BufferPolicy::All);
        let failure = self.review(waiter.wait.reasons, &mut waiter.site)?;
        waiter.failure = failure.zip(Some(self.state()?.tasks.turns()));
        waiter.next_review = Some(Instant::now() + REVIEW_INTERVAL);
        Ok(())
    }

    fn check_interrupt(&self, waiter: &Waiter) -> Result<(), Error> {
        match waiter.wait.is_interruptible && self.caller().is_interrupted() {
            true => Err(Fault::Interrupted.into()),
            false => Ok(()),
        }
    }

    fn rest(&mut self, waiter: &mut Waiter) -> Result<bool, Error> {
        let now = Instant::now();
        let idle = now - *waiter.idle_since.get_or_insert(now);
        if waiter.wait.timeout == Timeout::Brief {
            return self.step_aside(waiter, thread::yield_now).and_then(|()| {
                self.state()?.listen()?;
                Ok(idle < BRIEF_TIME)
            });
        }
        let Some(time_left) = self.keep_time(waiter, now)? else {
            return Ok(false);
        };
        let (may_block, state) = (self.caller().may_block(), self.state()?);
        if waiter.failure.is_some() || state.listen()? || state.moves() != waiter.moves {
            return Ok(true);
        }
        waiter.yields = waiter.yields.saturating_add(1);
        // It is enough that one thread stays awake, and a virtual one holds up others.
        let is_in_the_way = !may_block || state.waiters.awake() > 1 || waiter.is_displaced;
        let is_tired = match is_in_the_way {
            // On a busy host a yield costs a time slice, and many threads may need this carrier.
            true => idle >= BRIEF_TIME || !may_block && state.waiters.parked() > 0,
            false => idle >= YIELD_TIME && !yields_on(state, waiter.wait.reasons, idle),
        };
        if waiter.policy != BufferPolicy::All
            && (is_tired || waiter.yields > YIELDS_BEFORE_BUFFERING)
        {
            (waiter.policy, waiter.is_known) = (BufferPolicy::All, true);
            let reasons = (waiter.wait.reasons)(state);
            state.escalate(&reasons, true);
            return Ok(true);
        }
        if !is_tired {
            if let Some(turns) = state.turns().filter(|_| waiter.yields == 1) {
                turns.count_wait();
            }
            self.step_aside(waiter, thread::yield_now)?;
            return Ok(true);
        }
        let (reasons, must_park) = (
            (waiter.wait.reasons)(state),
            is_in_the_way || state.waiters.has_sleeper(),
        );
        if must_park {
            return self.park(waiter, &reasons, now);
        }
        match waiter.alarm.take() {
            Some(alarm) => self.sleep(waiter, &reasons, (alarm, time_left, idle))?,
            None => {
                let is_starved = is_sending(state, &reasons);
                waiter.alarm = Some(state.links.arm(Sleeper::Poller, is_starved));
            }
        }
        Ok(true)
    }

    /// Sleeps on the doorbell, for all of this rank's waiting threads.
    fn sleep(
        &mut self,
        waiter: &mut Waiter,
        reasons: &[WaitReason],
        (alarm, timeout, idle): (Alarm, Duration, Duration),
    ) -> Result<(), Error> {
        self.check_interrupt(waiter)?;
        let state = self.state()?;
        state.call_progress_threads(reasons);
        let sleep = state.links.sleep(Sleeper::Poller, alarm, timeout, idle);
        let (moves, matches) = (state.moves(), state.incoming.matches());
        state.waiters.begin_sleep(moves);
        self.step_aside(waiter, sleep)?;
        let state = self.state()?;
        state.waiters.end_sleep();
        waiter.is_displaced = state.incoming.matches() != matches;
        Ok(())
    }

    /// Leaves the polling to another thread, until an event that may end this wait.
    fn park(
        &mut self,
        waiter: &mut Waiter,
        reasons: &[WaitReason],
        now: Instant,
    ) -> Result<bool, Error> {
        if waiter.wait.timeout == Timeout::BeforeParking {
            return Ok(false);
        }
        self.check_interrupt(waiter)?;
        let (caller, state) = (self.caller(), self.state()?);
        (state.waiters).park(
            caller.id()?,
            || caller.waker(),
            reasons,
            state.incoming.watches(),
        )?;
        state.wake_parked();
        state.escalate(reasons, true);
        state.call_progress_threads(reasons);
        if state.waiters.polling() == 1 {
            // Whichever doorbell the progress thread sleeps on, it must poll from now on.
            state.links.wake(state.rank(), Sleeper::ProgressThread);
            state.links.wake(state.rank(), Sleeper::Poller);
        }
        if !caller.may_block() {
            return Err(Fault::WouldBlock.into());
        }
        state.waiters.end_polling();
        let timeout = waiter.deadline.map(|deadline| deadline - now);
        self.step_aside(waiter, || caller.park(timeout))?;
        self.state()?.waiters.begin_polling();
        waiter.next_review = None;
        self.resume_wait(waiter).map(|()| true)
    }

    /// A thread that has parked may have been woken to review its wait.
    fn resume_wait(&mut self, waiter: &mut Waiter) -> Result<(), Error> {
        let thread = self.caller().id()?;
        if self.state()?.waiters.take_review(thread) {
            waiter.spins = SPINS;
            self.review_wait(waiter)?;
        }
        Ok(())
    }

    /// Lets other threads in. What they move is no reason for this one to stay awake.
    fn step_aside(&mut self, waiter: &mut Waiter, pastime: impl FnOnce()) -> Result<(), Error> {
        self.unlocked(pastime);
        waiter.moves = self.state()?.moves();
        waiter.alarm = None;
        Ok(())
    }
}

fn is_sending(state: &State, reasons: &[WaitReason]) -> bool {
    state.has_work() || reasons.iter().any(|it| it.as_send().is_some())
}

/// Whether a wait yields past [`YIELD_TIME`]. A sender does not, since it is on its way to sleep
/// that it calls its receiver's progress thread.
fn yields_on(state: &mut State, reasons: Reasons, idle: Duration) -> bool {
    (state.turns()).is_some_and(|it| idle < YIELD_TIME + it.extra_yield_time())
        && !is_sending(state, &reasons(state))
}

/// Does for a program that polls what a wait does once it has lasted.
#[cold]
fn escalate_poll(
    state: &mut State,
    reasons: Reasons,
    now: Duration,
) -> Result<Option<WaitFailure>, Error> {
    let reasons = reasons(state);
    state.observer.waits(|| reasons.clone());
    state.escalate(&reasons, false);
    state.call_progress_threads(&reasons);
    state.relieve()?;
    match state.polls.escalate(now) {
        true => review_poll(state, &reasons, now),
        false => Ok(None),
    }
}
