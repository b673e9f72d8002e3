//! The owners of an open endpoint, and the steps that involve several of them.

use std::sync::Arc;
use std::time::Duration;

use super::arrival::BufferPolicy;
use super::backlog::Backlog;
use super::error::{Error, Fault};
use super::incoming::{Incoming, Wire};
use super::liveness::Liveness;
use super::observer::Observer;
use super::outgoing::Outgoing;
use super::polls::Polls;
use super::published::Published;
use super::relief::Relief;
use super::sched::thread;
use super::settings::Settings;
use super::tasks::Tasks;
use super::teams::Teams;
use super::turns::Turns;
use super::wait_reason::WaitReason;
use super::waiters::Waiters;
use crate::job::{Blocked, Member, Topology};
use crate::os::cpu;
use crate::transport::{Links, Sleeper};

/// Polls of one ring before the general wait begins, about two microseconds in all.
const QUICK_POLLS: u32 = 64;
/// What takes their place where ranks outnumber the CPUs. Each lets the others on this CPU run.
const QUICK_YIELDS: u32 = 3;

/// Each part keeps its own invariants; none holds across parts.
pub(super) struct State {
    pub member: Arc<Member>,
    pub settings: Settings,
    pub links: Links,
    pub outgoing: Outgoing,
    pub incoming: Incoming,
    pub teams: Teams,
    pub tasks: Tasks,
    pub waiters: Waiters,
    pub published: Published,
    pub polls: Polls,
    pub observer: Observer,
    relief: Relief,
    /// None unless the ranks outnumber the CPUs.
    turns: Option<Turns>,
    topology: Option<Arc<Topology>>,
    rank: usize,
    size: usize,
}

impl State {
    pub fn new(member: Arc<Member>, links: Links, settings: Settings) -> State {
        let (rank, size) = (member.rank(), member.size());
        let (window, observer) = (settings.window(size), Observer::of(rank));
        let backlog = Backlog::new(size, window, settings.allowance());
        let turns = || Turns::new(member.local_place(), settings.cpus, &cpu::allowed());
        State {
            turns: settings.is_oversubscribed.then(turns),
            settings,
            links,
            outgoing: Outgoing::new(size, window, settings.buffer_cap, observer.clone()),
            incoming: Incoming::new(size, backlog, observer.clone()),
            teams: Teams::default(),
            tasks: Tasks::default(),
            waiters: Waiters::default(),
            published: Published::new(member.clone()),
            polls: Polls::default(),
            observer,
            relief: Relief::new(settings),
            topology: None,
            member,
            rank,
            size,
        }
    }

    #[inline(always)]
    pub fn rank(&self) -> usize {
        self.rank
    }

    #[inline(always)]
    pub fn size(&self) -> usize {
        self.size
    }

    #[inline(always)]
    pub fn check_rank(&self, rank: usize) -> Result<(), Error> {
        let size = self.size;
        if rank >= size {
            let rank = rank as i32;
            return Err(Fault::NoSuchRank { rank, size }.into());
        }
        Ok(())
    }

    #[inline(always)]
    pub fn receiving(&mut self) -> (&mut Incoming, Wire<'_>) {
        let wire = Wire {
            links: &mut self.links,
            outgoing: &mut self.outgoing,
        };
        (&mut self.incoming, wire)
    }

    pub fn topology(&mut self) -> Arc<Topology> {
        let read = || Topology {
            locations: self.member.locations(),
            is_oversubscribed: self.settings.is_oversubscribed,
        };
        self.topology.get_or_insert_with(|| read().into()).clone()
    }

    pub fn liveness(&self) -> Liveness<'_> {
        Liveness::new(&self.member, &self.teams, &self.incoming, &self.outgoing)
    }

    /// Counts the events that can end a wait.
    #[inline(always)]
    pub fn moves(&mut self) -> u64 {
        self.incoming.matches() + self.incoming.events().count() + self.outgoing.events().count()
    }

    /// `own` is 1 if the asking thread is in a wait.
    #[inline(always)]
    pub fn may_spin(&self, own: usize) -> bool {
        !self.settings.is_oversubscribed && self.waiters.may_spin(own)
    }

    /// How often a receive may look at one ring before it begins a wait.
    #[inline(always)]
    pub fn quick_polls(&self) -> u32 {
        match self.may_spin(0) && self.outgoing.pending().is_empty() {
            true => QUICK_POLLS,
            false => 0,
        }
    }

    /// Whether a receive should [`Self::yield_for`] its sender before it begins a wait, which has
    /// far more code and data to fetch after each switch. The rank must have nothing else to do.
    #[inline(always)]
    pub fn may_yield_quickly(&mut self) -> bool {
        self.turns().is_some_and(|it| it.are_brief())
            && self.tasks.is_empty()
            && !self.has_work()
            && !self.links.needs_polling()
            && !self.observer.is_recording()
    }

    /// Yields a few times at most, until a rank has sent something.
    #[inline(always)]
    pub fn yield_for(&mut self, source: usize) {
        if let Some(turns) = &mut self.turns
            && !self.links.is_ready(source)
        {
            turns.count_wait();
            for _ in 0..QUICK_YIELDS {
                thread::yield_now();
                if self.links.is_ready(source) {
                    break;
                }
            }
        }
    }

    /// They speak of one thread, so a rank with several callers does without.
    #[inline(always)]
    pub fn turns(&mut self) -> Option<&mut Turns> {
        self.turns
            .as_mut()
            .filter(|_| !self.waiters.has_several_callers())
    }

    /// Whether [`Self::progress`] would find nothing to do.
    #[inline(always)]
    pub fn is_quiet(&mut self) -> bool {
        self.links.is_quiet()
            && !self.has_work()
            && !self.incoming.backlog().has_urged()
            && !self.has_task_due()
    }

    #[inline(always)]
    pub fn has_task_due(&mut self) -> bool {
        !self.tasks.is_empty()
            && (self.incoming.awaited().due() > 0
                || self.tasks.has_news_of_sends(&mut self.outgoing))
    }

    /// Other members may need these tasks, and this rank may be waiting for those members.
    pub fn fail_tasks_of_lost_ranks(&mut self) {
        if self.tasks.is_empty() {
            return;
        }
        let liveness = self.liveness();
        let loss = |id| Some((id, liveness.loss(&[self.tasks.reason(id)?])?));
        for (id, loss) in Vec::from_iter(self.tasks.ids().filter_map(loss)) {
            if let Err(error) = loss.enforce(&self.links, &mut self.outgoing) {
                self.tasks.fail(id, error, self.incoming.awaited());
                self.incoming.events().note_move();
            }
        }
    }

    /// Sends a little of what is queued and takes a fragment from each sender. Returns whether
    /// anything moved.
    #[inline]
    pub fn progress(&mut self, policy: BufferPolicy) -> Result<bool, Error> {
        let before = self.moves();
        self.outgoing.flush(&mut self.links)?;
        let (incoming, mut wire) = self.receiving();
        incoming.sweep(&mut wire, policy, None)?;
        if incoming.backlog().has_urged() {
            incoming.grant_urged(&mut wire, policy)?;
        }
        Ok(self.moves() != before)
    }

    /// Takes one fragment from a rank.
    #[inline(always)]
    pub fn step(&mut self, source: usize, policy: BufferPolicy) -> Result<(), Error> {
        let (incoming, mut wire) = self.receiving();
        incoming.step(&mut wire, source, policy, None).map(drop)
    }

    /// Polls the network, if there is one. Returns whether anything moved.
    #[inline]
    pub fn listen(&mut self) -> Result<bool, Error> {
        let moved = self.links.listen()?;
        if moved {
            self.outgoing.events().note_move();
        }
        Ok(moved)
    }

    /// Whether something would not get on without this process's help.
    #[inline(always)]
    pub fn has_work(&self) -> bool {
        !self.outgoing.pending().is_empty() || self.links.is_busy()
    }

    /// A wait has lasted. This asks its receivers to buffer what it sends, and shows it on the board.
    pub fn escalate(&mut self, reasons: &[WaitReason], is_blocking: bool) {
        for send in reasons.iter().filter_map(WaitReason::as_send) {
            if let Some(ordinal) = send.ordinal.filter(|_| send.is_urgent) {
                self.outgoing.urge(send.to, ordinal);
            }
        }
        let is_alone = self.waiters.polling() + self.waiters.parked() <= usize::from(is_blocking);
        let first = reasons.first().and_then(WaitReason::peer);
        self.published.show_blocked(Blocked {
            peer: first.filter(|_| is_alone && reasons.iter().all(|it| it.peer() == first)),
            is_certain: is_blocking && !self.waiters.has_several_callers(),
        });
    }

    /// Asks the ranks that hold up sends to take them in, should they be outside all calls.
    pub fn call_progress_threads(&self, reasons: &[WaitReason]) {
        let sends = || reasons.iter().filter_map(WaitReason::as_send);
        for send in sends() {
            if send
                .ordinal
                .is_some_and(|it| self.outgoing.is_cancelling(send.to, it))
            {
                self.links.insist(send.to);
            }
        }
        let mut ranks = Vec::from_iter(sends().map(|it| it.to));
        ranks.extend(self.outgoing.pending());
        ranks.dedup();
        (ranks.into_iter()).for_each(|rank| self.links.wake(rank, Sleeper::ProgressThread));
    }

    /// Buffers more if this rank holds a sender back and the job has stalled over it. Gives the time
    /// until it must be called again, if it must.
    pub fn relieve(&mut self) -> Result<Option<Duration>, Error> {
        let mut wire = Wire {
            links: &mut self.links,
            outgoing: &mut self.outgoing,
        };
        self.relief
            .look(&self.member, &mut self.incoming, &mut wire)?;
        Ok(self.relief.time_left(&self.incoming, &mut wire))
    }

    /// Renews the heartbeat behind the deadlock report.
    pub fn publish(&mut self) {
        let (activity, cap) = (
            (self.moves(), self.waiters.calls()),
            self.settings.buffer_cap,
        );
        let is_holding = self.settings.is_cap_hard && self.incoming.backlog().has_urged();
        let is_at_cap = self.outgoing.next_uncopied().is_some()
            || is_holding && self.incoming.backlog().bytes() >= cap;
        let at_cap = is_at_cap.then_some(cap as u64);
        (self.published).publish(activity, &self.incoming, &self.teams, at_cap);
    }

    /// A thread's wait has ended, after it has parked or been reviewed.
    pub fn forget(&mut self, thread: u64) {
        self.waiters.remove(thread, self.incoming.watches());
        if self.published.forget(thread) {
            self.publish();
        }
    }

    /// Before letting go of the lock: wakes the threads for which this one has made work.
    #[inline(always)]
    pub fn hand_over(&mut self) {
        if self.waiters.has_sleeper()
            || self.waiters.parked() > 0
            || self.has_work()
            || !self.tasks.is_empty()
        {
            self.wake_others();
        }
    }

    #[inline(never)]
    fn wake_others(&mut self) {
        self.wake_parked();
        let moves = self.moves();
        if self.waiters.take_news_for_sleeper(moves) {
            self.links.wake(self.rank, Sleeper::Poller);
        }
        let (has_sends, has_tasks) = (self.has_work(), !self.tasks.is_empty());
        if let Some(sleeper) = self
            .waiters
            .take_call_for_progress_thread(has_sends, has_tasks)
        {
            self.links.wake(self.rank, sleeper);
        }
    }

    /// Wakes the parked threads whose events have come, and lists events while any is parked.
    pub fn wake_parked(&mut self) {
        let is_listing = self.waiters.parked() > 0;
        let incoming = self.incoming.events().drain(is_listing);
        for event in incoming.chain(self.outgoing.events().drain(is_listing)) {
            self.waiters.notify(event);
        }
    }
}
