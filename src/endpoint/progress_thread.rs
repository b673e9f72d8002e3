//! Background progress, for when no thread of the program polls. It sends what Isend copied, takes
//! in short or expected messages when their sender asks, and polls for the tasks and for the
//! threads that are parked.

use std::time::Duration;

use super::arrival::BufferPolicy;
use super::caller::NativeThread;
use super::error::{Error, Fault};
use super::guard::{Endpoint, EndpointGuard};
use super::published::REVIEW_INTERVAL;
use super::review::wake_all_for_review;
use super::sched::{Instant, thread};
use super::state::State;
use crate::transport::Sleeper;

/// How long it keeps out of the way of a program that is making calls.
const NAP: Duration = Duration::from_millis(1);
/// How long it stays awake after the last move, since the peer is likely to go on.
const LINGER: Duration = Duration::from_micros(200);
const LONG_SLEEP: Duration = Duration::from_secs(3600);

impl Endpoint {
    /// Returns when the endpoint is closed.
    pub fn run_progress_thread(&self) {
        let mut guard = self.resume(&NativeThread);
        let mut progress = ProgressThread::new();
        loop {
            match progress.turn(&mut guard) {
                Err(error) if matches!(error.fault(), Fault::Closed) => return,
                // The program's threads will meet the fault themselves.
                Err(_) => {
                    guard.state().into_iter().for_each(wake_all_for_review);
                    guard.unlocked(|| thread::sleep(REVIEW_INTERVAL));
                }
                Ok(()) => {}
            }
        }
    }
}

/// What the other threads have done, as counts.
#[derive(Clone, Copy, Default)]
struct Activity {
    calls: u64,
    matches: u64,
    parkings: u64,
    task_turns: u64,
}

impl Activity {
    fn of(state: &State) -> Activity {
        Activity {
            calls: state.waiters.calls(),
            matches: state.incoming.matches(),
            parkings: state.waiters.parkings(),
            task_turns: state.tasks.turns(),
        }
    }
}

struct ProgressThread {
    /// At the end of its last turn.
    seen: Activity,
    last_move: Option<Instant>,
    /// When it last had anything to do.
    last_work: Instant,
    has_slept: bool,
    /// A sender needs it to read past messages that it would leave.
    is_urged: bool,
}

impl ProgressThread {
    fn new() -> ProgressThread {
        ProgressThread {
            seen: Activity::default(),
            last_move: None,
            last_work: Instant::now(),
            has_slept: false,
            is_urged: false,
        }
    }

    fn turn(&mut self, guard: &mut EndpointGuard) -> Result<(), Error> {
        let now = Instant::now();
        let has_parked = guard.state()?.waiters.parked() > 0;
        let mut timeout = match has_parked {
            true => guard.review_parked(now)?,
            false => LONG_SLEEP,
        };
        let (is_wanted, state) = (guard.is_wanted(), guard.state()?);
        let was_called =
            std::mem::take(&mut self.has_slept) & !state.waiters.set_progress_thread_asleep(None);
        let (before, activity) = (self.seen, Activity::of(state));
        let (has_parked, has_new_parked) = (
            state.waiters.parked() > 0,
            activity.parkings != before.parkings,
        );
        let is_program_calling = activity.calls != before.calls;
        // A waiting thread does all of this itself, but a stream of short waits overlooks the parked.
        let is_alone = state.waiters.polling() == 0;
        let is_on_duty = is_alone || has_parked && is_program_calling;
        let is_starved = is_on_duty && state.has_work();
        // On the doorbell it would be woken for each message that another thread takes or queues.
        let is_displaced = !is_alone && is_program_calling
            || !has_new_parked
                && (activity.matches != before.matches || is_program_calling && is_starved);
        let has_tasks = !state.tasks.is_empty();
        // A program that waits for its tasks at once should not have to wake this thread for each.
        let is_watching = (has_tasks || activity.task_turns != before.task_turns)
            && (is_program_calling || is_displaced);
        let is_poller = is_alone && (has_parked || has_tasks) && !is_displaced;
        let sleeper = if is_poller {
            Sleeper::Poller
        } else {
            Sleeper::ProgressThread
        };
        let is_lingering =
            self.last_move.is_some_and(|at| now - at < LINGER) && !(has_parked && is_displaced);
        let alarm = (!is_lingering).then(|| state.links.arm(sleeper, is_starved));
        let has_moved = is_on_duty && self.progress(state)? | guard.resume_tasks()?;
        let state = guard.state()?;
        if is_on_duty && has_parked {
            timeout = timeout.min(state.relieve()?.unwrap_or(timeout));
        }
        self.seen = Activity::of(state);
        if has_moved {
            self.last_move = Some(now);
        }
        if has_moved || was_called || has_new_parked {
            self.last_work = now;
        }
        match alarm {
            _ if !has_parked
                && (is_watching || is_program_calling && (has_moved || is_starved)) =>
            {
                guard.unlocked(|| thread::sleep(NAP))
            }
            Some(alarm) if !has_moved && has_parked && is_displaced => {
                let sleep = state.links.sleep(sleeper, alarm, NAP, Duration::MAX);
                guard.unlocked(sleep);
            }
            Some(alarm) if !has_moved => {
                // The network wakes nobody, but needs no haste while the program polls it.
                let is_hasty = is_poller || is_on_duty && !is_program_calling;
                let idle =
                    (now - self.last_work).max(if is_hasty { Duration::ZERO } else { 8 * NAP });
                self.has_slept = true;
                let sleep = state.links.sleep(sleeper, alarm, timeout, idle);
                guard.unlocked_as(sleeper, sleep);
            }
            _ if has_moved && !is_wanted => state.wake_parked(),
            _ => guard.unlocked(thread::yield_now),
        }
        Ok(())
    }

    fn progress(&mut self, state: &mut State) -> Result<bool, Error> {
        self.is_urged |= state.links.take_insistence();
        let needs_all = self.is_urged || state.incoming.has_posted() || state.has_work();
        let has_moved = match state.waiters.parked() {
            0 => {
                let (incoming, mut wire) = state.receiving();
                let before = incoming.events().count();
                if needs_all {
                    incoming.sweep(&mut wire, BufferPolicy::All, None)?;
                }
                let has_moved = incoming.events().count() != before;
                has_moved | state.progress(BufferPolicy::UpTo(state.settings.eager_limit))?
            }
            _ => state.progress(BufferPolicy::All)?,
        } | state.listen()?;
        self.is_urged &= has_moved;
        Ok(has_moved)
    }
}
