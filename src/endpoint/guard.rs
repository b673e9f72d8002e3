//! The endpoint, and one thread's hold on it.

use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll};

use super::caller::{Caller, Task};
use super::error::{Error, Fault};
use super::lock::{Guard, Lock};
use super::message::Address;
use super::peers::Peers;
use super::settings::Settings;
use super::state::State;
use super::teams::{Team, TeamLoan};
use crate::job::Member;
use crate::transport::{Links, Sleeper};

/// None once closed.
type Open = Option<Box<State>>;

pub struct Endpoint {
    state: Lock<Open>,
    tasks_begun: AtomicU32,
}

impl Endpoint {
    /// Run [`Self::run_progress_thread`] on a thread of its own.
    pub fn new(member: Arc<Member>, links: Links, settings: Settings) -> Endpoint {
        Endpoint {
            state: Lock::new(Some(Box::new(State::new(member, links, settings)))),
            tasks_begun: AtomicU32::new(0),
        }
    }

    /// The caller for a future that [`EndpointGuard::adopt`] may get.
    pub fn new_task(&self) -> Task {
        Task(self.tasks_begun.fetch_add(1, Relaxed))
    }

    /// Begins a call of the program's.
    #[inline(always)]
    pub fn enter<'a>(&'a self, caller: &'a dyn Caller) -> Result<EndpointGuard<'a>, Error> {
        // The guard is built last, since moving it through memory stalls the processor.
        let mut lock = self.state.lock();
        let is_first_thread = lock.is_maker();
        let state = lock.as_deref_mut().ok_or_else(closed)?;
        state.waiters.note_call(is_first_thread);
        Ok(EndpointGuard {
            endpoint: self,
            lock: Some(lock),
            caller,
        })
    }

    /// Goes on with a call that has parked, which is no sign of life from the program.
    #[inline(always)]
    pub fn resume<'a>(&'a self, caller: &'a dyn Caller) -> EndpointGuard<'a> {
        EndpointGuard {
            endpoint: self,
            lock: Some(self.state.lock()),
            caller,
        }
    }
}

#[cold]
fn closed() -> Error {
    Fault::Closed.into()
}

/// Holds the endpoint's lock for one call, except while it waits.
pub struct EndpointGuard<'a> {
    endpoint: &'a Endpoint,
    lock: Option<Guard<'a, Open>>,
    caller: &'a dyn Caller,
}

impl<'a> EndpointGuard<'a> {
    /// Fails if the endpoint is closed, which another thread may do whenever the lock is free.
    #[inline(always)]
    pub(super) fn state(&mut self) -> Result<&mut State, Error> {
        let state = self.lock.as_mut().and_then(|lock| lock.as_deref_mut());
        state.ok_or_else(closed)
    }

    pub(super) fn take_state(&mut self) -> Result<Box<State>, Error> {
        self.lock
            .as_mut()
            .and_then(|it| it.take())
            .ok_or_else(closed)
    }

    pub(super) fn caller(&self) -> &'a dyn Caller {
        self.caller
    }

    /// Whether another thread waits for the lock.
    #[inline(always)]
    pub(super) fn is_wanted(&self) -> bool {
        self.lock.as_ref().is_some_and(Guard::is_wanted)
    }

    #[inline(always)]
    fn unlock(&mut self) {
        if let Ok(state) = self.state() {
            state.hand_over();
        }
        self.lock = None;
    }

    /// Runs code that may block or call the endpoint.
    pub fn unlocked<R>(&mut self, body: impl FnOnce() -> R) -> R {
        self.unlock();
        let result = body();
        self.lock = Some(self.endpoint.state.lock());
        result
    }

    /// As [`Self::unlocked`], for the progress thread's sleep on a doorbell.
    pub(super) fn unlocked_as(&mut self, sleeper: Sleeper, sleep: impl FnOnce()) {
        if let Ok(state) = self.state() {
            state.hand_over();
            state.waiters.set_progress_thread_asleep(Some(sleeper));
        }
        self.lock = None;
        self.unlocked(sleep);
    }

    /// After [`Fault::WouldBlock`]: leaves the endpoint until the future is polled again.
    #[cold]
    pub async fn suspend(&mut self) {
        self.unlock();
        let mut is_resumed = false;
        let pause = |_: &mut Context| match std::mem::replace(&mut is_resumed, true) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        };
        poll_fn(pause).await;
        self.lock = Some(self.endpoint.state.lock());
    }

    /// A caller that may not block calls this when it gives up repeating a call.
    pub fn stop_waiting(&mut self) {
        if let (Ok(thread), Ok(state)) = (self.caller.id(), self.state()) {
            state.forget(thread);
            if state.waiters.polling() + state.waiters.parked() == 0 {
                state.published.show_running();
            }
        }
    }

    /// Records the team for which this rank receives on `context`.
    pub fn register(
        &mut self,
        context: i32,
        name: String,
        members: Vec<Address>,
    ) -> Result<(), Error> {
        let state = self.state()?;
        members
            .iter()
            .try_for_each(|it| state.check_rank(it.rank))?;
        let rank = state.rank();
        (state.observer).registered(&name, Address { rank, context }, &members);
        let team = Team::new(name, Address { rank, context }, members, state.topology());
        state.teams.insert(team);
        Ok(())
    }

    /// Gives a team the lists of [`Peers::new`], unless it has such.
    pub fn set_peers(
        &mut self,
        context: i32,
        sources: &[Option<usize>],
        destinations: &[Option<usize>],
        is_grid: bool,
    ) -> Result<(), Error> {
        let team = self.state()?.teams.get(context).ok_or(Fault::NoTeam)?;
        let own = team.own().ok_or(Fault::NoTeam)?;
        team.set_peers(Peers::new(own, sources, destinations, is_grid));
        Ok(())
    }

    pub fn release(&mut self, context: i32) -> Result<(), Error> {
        self.state().map(|state| state.teams.remove(context))
    }

    /// Lends a team for one collective. Giving it back makes the next one cheaper.
    #[inline(always)]
    pub fn borrow_team(&mut self, context: i32, sequence: i32) -> Result<TeamLoan, Error> {
        let suspendable = (!self.caller.may_block()).then_some(sequence);
        (self.state()?.teams.borrow(context, suspendable)).ok_or_else(|| Fault::NoTeam.into())
    }

    #[inline(always)]
    pub fn return_team(&mut self, team: TeamLoan) {
        if let Ok(state) = self.state() {
            state.teams.give_back(team);
        }
    }
}

impl Drop for EndpointGuard<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(state) = self.lock.as_mut().and_then(|lock| lock.as_deref_mut()) {
            state.hand_over();
        }
    }
}
