//! One rank's seat for one Init..Finalize cycle.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use uuid::Uuid;

use super::abroad::Heard;
use super::blocked::Blocked;
use super::board::{Phase, Progress, RankEntry};
use super::pulse::{Beat, Meter, monotonic_nanos};
use super::watch::{Process, Watch};
use super::{BlockedState, Board, Error, lock};
use crate::os::clock::cpu_time_of;
use crate::sysv::SegmentId;

/// What a rank tells the others at Init.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct PeerInfo {
    pub uuid: Uuid,
    /// `None` for a rank on another host.
    pub inbox: Option<SegmentId>,
}

#[derive(Clone, Debug, Eq, PartialEq)]
pub enum PeerState {
    Running,
    Finalizing,
    Finished,
    /// The text continues the sentence "rank 3 ...".
    Lost(String),
}

pub struct Member {
    pub(super) board: Arc<Board>,
    rank: usize,
    uuid: Uuid,
    pub(super) cycle: u64,
    /// By the remote rank that it came from.
    pub(super) heard: Mutex<BTreeMap<usize, Heard>>,
    watch: Mutex<Watch>,
    /// Held while the seat's stall is written.
    meter: Mutex<Meter>,
    /// The ranks below this are known to be in Finalize, past it or lost.
    arrived: AtomicUsize,
    /// How often [`Member::is_survey_due`] has been asked.
    looks: AtomicUsize,
}

impl Member {
    /// Begins this rank's next cycle. To the other ranks, any earlier one is then finished.
    pub fn join(board: Arc<Board>, rank: usize) -> Result<Member, Error> {
        board.claim(rank)?;
        if let Some(ending) = board.ending(rank) {
            let refusal = format!("rank {rank} cannot start again, because it {ending}");
            return Err(Error::Refused(refusal));
        }
        let cycle = board.seats()[rank].progress().cycle() + 1;
        let member = Member {
            board,
            rank,
            uuid: Uuid::new_v4(),
            cycle,
            heard: Mutex::default(),
            watch: Mutex::default(),
            meter: Mutex::default(),
            arrived: AtomicUsize::new(0),
            looks: AtomicUsize::new(rank),
        };
        member.withdraw();
        member.enter(Phase::Joined);
        Ok(member)
    }

    pub fn rank(&self) -> usize {
        self.rank
    }

    pub fn uuid(&self) -> Uuid {
        self.uuid
    }

    pub fn size(&self) -> usize {
        self.board.size()
    }

    /// Shows this rank's card, waits for all the others, and returns them in rank order.
    pub fn exchange(&self, inbox: SegmentId) -> Result<Vec<PeerInfo>, Error> {
        self.seat().show_card(self.uuid, Some(inbox));
        self.gather(Phase::Carded)?;
        let read = |seat: &RankEntry| {
            let [most, least, inbox] = seat.card.each_ref().map(|word| word.load(SeqCst));
            PeerInfo {
                uuid: Uuid::from_u64_pair(most, least),
                inbox: i32::try_from(inbox).ok().map(SegmentId),
            }
        };
        Ok(self.board.seats().iter().map(read).collect())
    }

    /// Says that this rank has attached every inbox, and waits until all have.
    pub fn confirm(&self) -> Result<(), Error> {
        self.gather(Phase::Confirmed)
    }

    /// Marks on the board the ranks whose processes have ended. It never waits.
    pub fn check_processes(&self) {
        // Start-up has opened every pidfd, which is all that can fail.
        let _ = lock(&self.watch).check(&self.board);
    }

    /// What the board says of `rank` in this cycle.
    pub fn peer_state(&self, rank: usize) -> PeerState {
        if self.is_remote(rank) {
            return lock(&self.heard)
                .get(&rank)
                .map_or(PeerState::Running, Heard::peer_state);
        }
        // The ending is read first: the progress of an ended rank is final.
        let ending = self.board.ending(rank);
        match ending {
            _ if self.has_reached(rank, Phase::Finished) => PeerState::Finished,
            Some(ending) => PeerState::Lost(self.board.explain(rank, &ending)),
            None if self.has_reached(rank, Phase::Finalizing) => PeerState::Finalizing,
            None => PeerState::Running,
        }
    }

    /// Whether no rank's fate is [`PeerState::Running`] any more.
    pub fn has_everyone_arrived(&self) -> bool {
        let mut unknown = self.arrived.load(SeqCst)..self.size();
        let running = unknown.find(|rank| self.peer_state(*rank) == PeerState::Running);
        self.arrived.store(running.unwrap_or(self.size()), SeqCst);
        running.is_none()
    }

    pub fn begin_finalize(&self) {
        self.enter(Phase::Finalizing);
    }

    pub fn finish(&self) {
        self.withdraw();
        self.enter(Phase::Finished);
    }

    /// Shows what this rank is blocked in. Calling it a few times a second is the heartbeat.
    pub fn publish(&self, stall: &BlockedState) {
        let mut meter = lock(&self.meter);
        stall.write_to(&self.seat().stall);
        let beat = self.beat(&mut meter, stall.idle.as_nanos() as u64);
        self.seat().blocked.write(beat);
    }

    pub fn show_blocked(&self, blocked: Option<Blocked>) {
        self.seat().waits_for.write(blocked);
    }

    /// Whom a rank waits for. Another host's answer counts only if it was asked for after `since`.
    pub fn blocked(&self, rank: usize, since: Duration) -> Option<Blocked> {
        let blocked = match self.is_remote(rank) {
            true => lock(&self.heard).get(&rank)?.blocked(since),
            false => self.board.seats()[rank].waits_for.read(),
        };
        blocked.filter(|it| it.peer.is_none_or(|peer| peer < self.size()))
    }

    /// The processor time of a rank's process, as far as it is known.
    pub fn cpu_time(&self, rank: usize) -> Duration {
        let time = match self.is_remote(rank) {
            true => lock(&self.heard).get(&rank).map(|it| it.cpu_time),
            false => cpu_time_of(Process(self.board.seats()[rank].process.load(SeqCst)).pid()),
        };
        time.unwrap_or_default()
    }

    /// No thread is blocked any more.
    pub fn withdraw(&self) {
        self.seat().blocked.stop();
    }

    /// The heartbeat of a rank whose `main` has returned while its other threads live on. If they
    /// only idle, the ranks that wait for this one are deadlocked.
    pub fn linger(&self) {
        let mut meter = lock(&self.meter);
        if !self.seat().lingering.is_retired() {
            self.seat().lingering.write(self.beat(&mut meter, u64::MAX));
        }
    }

    /// Says that the program has ended without Finalize, which is about to be called for it.
    /// Returns the notice, for the first such rank of this host. It has no final newline.
    pub fn skip_finalize(&self) -> Option<String> {
        let _meter = lock(&self.meter);
        self.seat().lingering.retire();
        (self.board.header().noticed.swap(1, SeqCst) == 0).then(|| {
            format!(
                "sysvdev: rank {} ended without calling MPI.Finalize; it is called for every \
                 rank that ends so, and waits for the other ranks",
                self.rank
            )
        })
    }

    pub fn stall_of(&self, rank: usize) -> Option<BlockedState> {
        if self.is_remote(rank) {
            return lock(&self.heard).get(&rank)?.stall(monotonic_nanos());
        }
        let is_current = self.board.seats().get(rank)?.progress().cycle() == self.cycle;
        self.board.stall_of(rank).filter(|_| is_current)
    }

    /// The report of a deadlock, for exactly one caller in the job. It has no final newline.
    pub fn deadlock_report(&self) -> Option<String> {
        self.is_survey_due()
            .then(|| self.board.claim_deadlock_report())?
    }

    /// Whether a waiting rank should read every seat this time. In a large job the ranks take
    /// turns, or those that wait would leave no CPU to those that they wait for.
    fn is_survey_due(&self) -> bool {
        const SURVEYORS: usize = 64;
        let period = self.size().div_ceil(SURVEYORS);
        self.looks.fetch_add(1, SeqCst).is_multiple_of(period)
    }

    pub(super) fn seat(&self) -> &RankEntry {
        &self.board.seats()[self.rank]
    }

    fn beat(&self, meter: &mut Meter, idle_nanos: u64) -> Beat {
        // Ranks are all processes or all threads, so one neighbour tells which.
        let neighbour = &self.board.seats()[(self.rank + 1) % self.size()];
        let are_threads = neighbour.process.load(SeqCst) == self.seat().process.load(SeqCst);
        meter.beat(idle_nanos, if are_threads { self.size() as u64 } else { 1 })
    }

    fn enter(&self, phase: Phase) {
        self.seat().advance(Progress::new(self.cycle, phase));
    }

    fn has_reached(&self, rank: usize, phase: Phase) -> bool {
        let seat = self.board.seats().get(rank);
        seat.is_some_and(|seat| seat.progress() >= Progress::new(self.cycle, phase))
    }

    /// Enters `phase` and waits until every rank has.
    fn gather(&self, phase: Phase) -> Result<(), Error> {
        self.enter(phase);
        let mut behind = (0..self.size()).peekable();
        let mut is_complete = || {
            while behind.next_if(|it| self.has_reached(*it, phase)).is_some() {}
            behind.peek().is_none()
        };
        if is_complete() {
            self.board.ring();
        }
        self.board.await_some(|| {
            let is_complete = is_complete();
            if !is_complete && !self.is_survey_due() {
                return None;
            }
            // A rank that dies after confirming is reported by the call that needs it.
            let is_needed = |rank| !self.has_reached(rank, Phase::Confirmed);
            let mut watch = lock(&self.watch);
            match self.board.check_start(self.rank, &mut watch, is_needed) {
                Ok(()) => is_complete.then_some(Ok(())),
                failed => Some(failed),
            }
        })
    }
}

impl Board {
    /// Takes the seat of `rank` for this process.
    pub(super) fn claim(&self, rank: usize) -> Result<(), Error> {
        let me = Process::current();
        let process = &self.seat(rank)?.process;
        match process.compare_exchange(0, me.0, SeqCst, SeqCst) {
            Err(holder) if holder != me.0 => Err(Error::Refused(format!(
                "rank {rank} of this job is taken by process {}; start each rank once, and give \
                 jobs that run at the same time different names with -Dsysvdev.job=NAME",
                Process(holder).pid()
            ))),
            _ => Ok(()),
        }
    }

    /// Fails if a rank that `rank` needs in order to start has ended.
    pub(super) fn check_start(
        &self,
        rank: usize,
        watch: &mut Watch,
        is_needed: impl Fn(usize) -> bool,
    ) -> Result<(), Error> {
        watch.check(self).map_err(|error| {
            Error::Refused(format!(
                "rank {rank} cannot watch the other ranks: pidfd_open: {error}; \
                 that needs Linux 5.3 and a file descriptor per rank, which sysvrun does not"
            ))
        })?;
        let Some(lost) = (0..self.size()).find(|&peer| self.has_ended(peer) && is_needed(peer))
        else {
            return Ok(());
        };
        self.blame(lost);
        // Name the cause, not a rank that only followed it.
        let (lost, why) = match (self.failure(), self.ending(lost)) {
            (Some(first), _) => (first.rank, first.why),
            (None, Some(ending)) => (lost, self.explain(lost, &ending)),
            (None, None) => (lost, "has a damaged seat on the board".to_owned()),
        };
        Err(Error::Lost { rank, lost, why })
    }
}
