//! Adopting, resuming and awaiting tasks.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::task::{Context, Poll, Waker};

use super::arrival::BufferPolicy;
use super::caller::Task;
use super::error::{Error, Fault};
use super::guard::EndpointGuard;
use super::state::State;
use super::tasks::Body;
use super::ticket::{Event, Request, Ticket};

/// One look at the tasks' sends after a burst of moves costs less than one after each.
const SENDS_PER_FLUSH: usize = 16;

impl Body {
    fn resume(&mut self) -> Poll<Result<(), Error>> {
        let poll = || (self.0.as_mut()).poll(&mut Context::from_waker(Waker::noop()));
        // The thread may be in a call that has nothing to do with this task.
        catch_unwind(AssertUnwindSafe(poll)).unwrap_or_else(|_| {
            let bug = Fault::Collective("a bug in sysvdev: the collective has panicked".into());
            Poll::Ready(Err(bug.into()))
        })
    }
}

impl EndpointGuard<'_> {
    /// Takes over a future that has entered the endpoint as `task`, and whose first poll has left
    /// it suspended.
    ///
    /// # Safety
    /// Any thread that enters, closes or drops the endpoint can poll and drop the future.
    pub unsafe fn adopt(
        &mut self,
        task: Task,
        future: impl Future<Output = Result<(), Error>> + 'static,
    ) -> Result<Ticket, Error> {
        let (Task(id), state) = (task, self.state()?);
        (state.tasks).give_back(id, Body(Box::pin(future)), state.incoming.awaited());
        Ok(Request::Task { id }.ticket())
    }

    /// Resumes the tasks that are due, and returns whether there were any. It may unlock.
    #[inline(always)]
    pub(super) fn resume_tasks(&mut self) -> Result<bool, Error> {
        match self.state()?.has_task_due() {
            true => self.resume_due(),
            false => Ok(false),
        }
    }

    #[inline(never)]
    fn resume_due(&mut self) -> Result<bool, Error> {
        let state = self.state()?;
        for _ in 0..state.tasks.sending() / SENDS_PER_FLUSH {
            let before = state.moves();
            state.outgoing.flush(&mut state.links)?;
            if state.moves() == before {
                break;
            }
        }
        (state.tasks).examine_sends(state.incoming.awaited(), &mut state.outgoing);
        let due = state.incoming.awaited().due();
        for _ in 0..due {
            let state = self.state()?;
            let Some(id) = state.incoming.awaited().next_due() else {
                break;
            };
            let Some(mut body) = state.tasks.take(id) else {
                continue;
            };
            let outcome = self.unlocked(|| body.resume());
            let state = self.state()?;
            match outcome {
                Poll::Ready(outcome) => state.tasks.end(id, outcome),
                Poll::Pending => state.tasks.give_back(id, body, state.incoming.awaited()),
            }
            // Even if it has not ended, a thread that is parked for it has a new reason.
            let ticket = Request::Task { id }.ticket();
            state.incoming.events().note(Event::Request(ticket));
        }
        Ok(due > 0)
    }

    /// If the wait fails, so does the task, which tells the other members.
    pub(super) fn await_task(&mut self, id: u32, is_interruptible: bool) -> Result<(), Error> {
        let reasons = |state: &State| Vec::from_iter(state.tasks.reason(id));
        loop {
            let waited = self.wait_until(&reasons, is_interruptible, |state| {
                let Some(reason) = state.tasks.reason(id) else {
                    return Ok(Some(()));
                };
                state.outgoing.flush(&mut state.links)?;
                if let Some(peer) = reason.peer() {
                    state.step(peer, BufferPolicy::Matched)?;
                }
                Ok(None)
            });
            let state = self.state()?;
            match waited {
                Err(error) if !error.is_pause() && state.tasks.is_active(id) => {
                    state.tasks.fail(id, error, state.incoming.awaited());
                    self.resume_tasks()?;
                }
                _ => return waited.and_then(|()| state.tasks.collect(id)),
            }
        }
    }

    /// Gives the first failure.
    pub(super) fn await_all_tasks(&mut self) -> Result<(), Error> {
        let ids = Vec::from_iter(self.state()?.tasks.ids());
        let outcomes = Vec::from_iter(ids.into_iter().map(|id| self.await_task(id, false)));
        outcomes.into_iter().collect()
    }
}
