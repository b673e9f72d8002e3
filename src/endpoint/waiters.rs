//! The threads that wait, and who polls for them.
//!
//! A waiting thread polls for a while. Then one of them sleeps on the doorbell and polls for all.
//! The rest park, and each is woken only by what it waits for. When no waiter is left to poll, the
//! progress thread does.

use std::collections::{BTreeMap, BTreeSet};
use std::task::Waker;

use smallvec::SmallVec;

use super::error::Error;
use super::matching::{Watch, Watches};
use super::ticket::{Event, Request};
use super::wait_reason::{SendWait, WaitReason};
use crate::transport::Sleeper;

/// A wait for more requests than this is woken by any event.
const MOST_SUBSCRIPTIONS: usize = 64;
/// Two ranks share a CPU now and then even when there are enough, as while the JVMs compile.
const WAITS_WITHOUT_SPIN: u32 = 16;

struct Parked {
    waker: Waker,
    reasons: SmallVec<[WaitReason; 1]>,
    events: SmallVec<[Event; 1]>,
    watch: Option<Watch>,
    /// The thread has been woken to review its wait.
    is_review_due: bool,
}

#[derive(Default)]
pub(super) struct Waiters {
    /// The threads in a wait that have not parked, and whether one of them sleeps on the doorbell.
    polling: usize,
    has_sleeper: bool,
    /// The count of moves that the sleeper knows of.
    moves_announced: u64,
    /// By thread. A woken thread keeps its entry until its wait ends or it parks again.
    parked: BTreeMap<u64, Box<Parked>>,
    subscriptions: BTreeSet<(Event, u64)>,
    /// Counts the program's calls, and the times that a thread has parked.
    calls: u64,
    parkings: u64,
    has_several_callers: bool,
    waits_without_spin: u32,
    /// The doorbell on which the progress thread sleeps, unless it will soon look by itself.
    progress_thread_sleeps_as: Option<Sleeper>,
}

impl Waiters {
    #[inline(always)]
    pub fn note_call(&mut self, is_first_thread: bool) {
        self.calls += 1;
        self.has_several_callers |= !is_first_thread;
    }

    pub fn calls(&self) -> u64 {
        self.calls
    }

    pub fn parkings(&self) -> u64 {
        self.parkings
    }

    /// If not, nothing else happens on this rank while its one thread waits.
    pub fn has_several_callers(&self) -> bool {
        self.has_several_callers
    }

    #[inline(always)]
    pub fn polling(&self) -> usize {
        self.polling
    }

    #[inline(always)]
    pub fn awake(&self) -> usize {
        self.polling - usize::from(self.has_sleeper)
    }

    #[inline(always)]
    pub fn parked(&self) -> usize {
        self.parked.len()
    }

    #[inline(always)]
    pub fn has_sleeper(&self) -> bool {
        self.has_sleeper
    }

    /// `own` is 1 if the asking thread is in a wait.
    #[inline(always)]
    pub fn may_spin(&self, own: usize) -> bool {
        self.awake() == own && self.waits_without_spin == 0
    }

    pub fn begin_polling(&mut self) {
        self.polling += 1;
    }

    pub fn end_polling(&mut self) {
        self.polling -= 1;
    }

    /// Notes whether the answer to a wait seemed to come from a rank on the same CPU.
    pub fn note_rivalry(&mut self, shares_cpu: bool) {
        self.waits_without_spin = match shares_cpu {
            true => WAITS_WITHOUT_SPIN,
            false => self.waits_without_spin.saturating_sub(1),
        };
    }

    pub fn begin_sleep(&mut self, moves: u64) {
        (self.has_sleeper, self.moves_announced) = (true, moves);
    }

    pub fn end_sleep(&mut self) {
        self.has_sleeper = false;
    }

    /// Whether the sleeper must be woken, since something has moved that it does not know of.
    pub fn take_news_for_sleeper(&mut self, moves: u64) -> bool {
        self.has_sleeper && std::mem::replace(&mut self.moves_announced, moves) != moves
    }

    /// Returns whether it was still counted as asleep.
    pub fn set_progress_thread_asleep(&mut self, sleeper: Option<Sleeper>) -> bool {
        std::mem::replace(&mut self.progress_thread_sleeps_as, sleeper).is_some()
    }

    /// The doorbell to ring if the progress thread sleeps through work that no other thread does.
    pub fn take_call_for_progress_thread(
        &mut self,
        has_sends: bool,
        has_tasks: bool,
    ) -> Option<Sleeper> {
        let (is_alone, needs_poller) = (self.polling == 0, has_tasks || !self.parked.is_empty());
        self.progress_thread_sleeps_as.take_if(|sleeper| {
            is_alone && (has_sends || needs_poller && *sleeper != Sleeper::Poller)
        })
    }

    /// Has `thread` woken by the first event that may end its wait. `waker` is asked only once in
    /// a wait.
    pub fn park(
        &mut self,
        thread: u64,
        waker: impl FnOnce() -> Result<Waker, Error>,
        reasons: &[WaitReason],
        watches: &mut Watches,
    ) -> Result<(), Error> {
        let waker = self.remove(thread, watches).map_or_else(waker, Ok)?;
        let mut watch = None;
        let event = |reason: &WaitReason| match *reason {
            WaitReason::Receive(_, Some(ticket))
            | WaitReason::Collective(.., Some(ticket))
            | WaitReason::Send(SendWait {
                task: Some(ticket), ..
            })
            | WaitReason::RunningTask(ticket) => Event::Request(ticket),
            WaitReason::Receive(pattern, None) | WaitReason::Collective(pattern, _, None) => {
                Event::Watch(watch.insert(watches.add(pattern)).id)
            }
            WaitReason::Send(send) => (send.ordinal).map_or(Event::Any, |ordinal| {
                let to = send.to;
                Event::Request(Request::Send { to, ordinal }.ticket())
            }),
            WaitReason::Finalize => Event::Any,
        };
        let events: SmallVec<[Event; 1]> = match reasons.len() {
            1..=MOST_SUBSCRIPTIONS => reasons.iter().map(event).collect(),
            _ => [Event::Any].into(),
        };
        (self.subscriptions).extend(events.iter().map(|event| (*event, thread)));
        let parked = Parked {
            waker,
            reasons: reasons.into(),
            events,
            watch,
            is_review_due: false,
        };
        self.parked.insert(thread, Box::new(parked));
        self.parkings += 1;
        Ok(())
    }

    /// Forgets a thread, if it has parked, and gives its waker.
    pub fn remove(&mut self, thread: u64, watches: &mut Watches) -> Option<Waker> {
        let parked = self.parked.remove(&thread)?;
        for event in &parked.events {
            self.subscriptions.remove(&(*event, thread));
        }
        parked.watch.into_iter().for_each(|it| watches.remove(it));
        Some(parked.waker)
    }

    /// Wakes the threads that wait for an event.
    pub fn notify(&mut self, event: Event) {
        for event in [event, Event::Any] {
            let of_event = (event, 0)..=(event, u64::MAX);
            while let Some(&(_, thread)) = self.subscriptions.range(of_event.clone()).next() {
                self.subscriptions.remove(&(event, thread));
                self.parked[&thread].waker.wake_by_ref();
            }
        }
    }

    /// Each parked thread, with what it waits for.
    pub fn reasons(&self) -> impl Iterator<Item = (u64, &[WaitReason])> {
        (self.parked.iter()).map(|(thread, parked)| (*thread, &parked.reasons[..]))
    }

    pub fn wake_for_review(&mut self, thread: u64) {
        if let Some(parked) = self.parked.get_mut(&thread)
            && !std::mem::replace(&mut parked.is_review_due, true)
        {
            parked.waker.wake_by_ref();
        }
    }

    pub fn take_review(&mut self, thread: u64) -> bool {
        let parked = self.parked.get_mut(&thread);
        parked.is_some_and(|it| std::mem::take(&mut it.is_review_due))
    }
}

/// The endpoint is closed, which each thread must find out.
impl Drop for Waiters {
    fn drop(&mut self) {
        self.parked.values().for_each(|it| it.waker.wake_by_ref());
    }
}
