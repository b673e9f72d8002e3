//! One rank's part in the job for one Init..Finalize cycle.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use uuid::Uuid;

use super::blocked::Blocked;
use super::board::{Board, PeerInfo, Phase, Progress, RankEntry};
use super::deadlock::{BlockedState, Meter};
use super::error::Error;
use super::heartbeat::Beat;
use super::remote::{Answer, REPORTER, RemoteRank};
use super::topology::Location;
use super::watch::{Process, Watch};
use crate::os::clock::{cpu_time_of, monotonic_nanos};
use crate::os::cpu::{count_usable, node_and_cache};
use crate::os::mutex::lock;
use crate::os::spin;
use crate::sysv::SegmentId;

#[derive(Clone, Debug, Eq, PartialEq)]
pub enum PeerState {
    Running,
    Finalizing,
    Finished,
    /// The text continues the sentence "rank 3 ...".
    Lost(String),
}

pub struct Member {
    board: Arc<Board>,
    rank: usize,
    uuid: Uuid,
    cycle: u64,
    /// By rank.
    remote: Mutex<BTreeMap<usize, RemoteRank>>,
    watch: Mutex<Watch>,
    /// Held while the entry's blocked state is written.
    meter: Mutex<Meter>,
    /// The ranks below this are known to be in Finalize, past it or lost.
    arrived: AtomicUsize,
    /// How often [`Member::is_survey_due`] has been asked.
    survey_turns: AtomicUsize,
}

impl Member {
    /// Begins this rank's next cycle. To the other ranks, any earlier one is then finished.
    pub fn join(board: Arc<Board>, rank: usize) -> Result<Member, Error> {
        board.claim(rank)?;
        if let Some(exit_reason) = board.exit_reason(rank) {
            let refusal = format!("rank {rank} cannot start again, because it {exit_reason}");
            return Err(Error::Refused(refusal));
        }
        let cycle = board.entries()[rank].progress().cycle() + 1;
        spin::calibrate();
        board.locate(rank, node_and_cache());
        let member = Member {
            board,
            rank,
            uuid: Uuid::new_v4(),
            cycle,
            remote: Mutex::default(),
            watch: Mutex::default(),
            meter: Mutex::default(),
            arrived: AtomicUsize::new(0),
            survey_turns: AtomicUsize::new(rank),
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

    /// Shows this rank's [`PeerInfo`], waits for all the others, and returns them in rank order.
    pub fn exchange(&self, inbox: SegmentId) -> Result<Vec<PeerInfo>, Error> {
        let (uuid, inbox) = (self.uuid, Some(inbox));
        self.entry().set_peer_info(PeerInfo { uuid, inbox });
        self.gather(Phase::Published)?;
        Ok(self
            .board
            .entries()
            .iter()
            .map(RankEntry::peer_info)
            .collect())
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
            return match lock(&self.remote).get(&rank) {
                Some(remote) if remote.is_finalizing => PeerState::Finalizing,
                _ => PeerState::Running,
            };
        }
        // The exit reason is read first: the progress of an ended rank is final.
        let exit_reason = self.board.exit_reason(rank);
        match exit_reason {
            _ if self.has_reached(rank, Phase::Finished) => PeerState::Finished,
            Some(exit_reason) => PeerState::Lost(self.board.explain(rank, &exit_reason)),
            None if self.has_reached(rank, Phase::Finalizing) => PeerState::Finalizing,
            None => PeerState::Running,
        }
    }

    /// Whether no rank is [`PeerState::Running`] any more.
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
    pub fn publish(&self, state: &BlockedState) {
        let mut meter = lock(&self.meter);
        state.write_to(&self.entry().blocked_state);
        let beat = self.beat(&mut meter, state.idle.as_nanos() as u64);
        self.entry().blocked.write(beat);
    }

    pub fn show_blocked(&self, blocked: Option<Blocked>) {
        self.entry().waits_for.write(blocked);
    }

    /// Whom a rank waits for. Another host's answer counts only if it was asked for after `since`.
    pub fn blocked(&self, rank: usize, since: Duration) -> Option<Blocked> {
        let blocked = match self.is_remote(rank) {
            true => lock(&self.remote).get(&rank)?.blocked(since),
            false => self.board.entries()[rank].waits_for.read(),
        };
        blocked.filter(|it| it.peer.is_none_or(|peer| peer < self.size()))
    }

    /// The processor time of a rank's process, as far as it is known.
    pub fn cpu_time(&self, rank: usize) -> Duration {
        let time = match self.is_remote(rank) {
            true => lock(&self.remote).get(&rank).map(RemoteRank::cpu_time),
            false => cpu_time_of(self.pid(rank)),
        };
        time.unwrap_or_default()
    }

    fn pid(&self, rank: usize) -> u32 {
        Process(self.board.entries()[rank].process.load(SeqCst)).pid()
    }

    /// How many CPUs this host's ranks may use together. They choose their algorithms by it, so all
    /// take the first answer.
    pub fn local_cpus(&self) -> usize {
        let count = |known| (known == 0).then(|| self.count_cpus() as u32);
        let cpus = &self.board.header().cpus;
        let _ = cpus.fetch_update(SeqCst, SeqCst, count);
        cpus.load(SeqCst) as usize
    }

    /// By rank.
    pub fn locations(&self) -> Vec<Location> {
        let locate = |(rank, entry): (usize, &RankEntry)| Location {
            host: self.hosts().map_or(0, |hosts| hosts[rank]),
            node: entry.node.load(SeqCst),
            cache: entry.cache.load(SeqCst),
        };
        (self.board.entries().iter().enumerate().map(locate)).collect()
    }

    fn count_cpus(&self) -> usize {
        let ranks = (0..self.size()).filter(|rank| !self.is_remote(*rank));
        let mut pids = Vec::from_iter(ranks.map(|rank| self.pid(rank)));
        pids.dedup();
        count_usable(pids)
    }

    /// No thread is blocked any more.
    pub fn withdraw(&self) {
        self.entry().blocked.stop();
    }

    /// The heartbeat of a rank whose `main` has returned while its other threads live on. If they
    /// only idle, the ranks that wait for this one are deadlocked.
    pub fn linger(&self) {
        let mut meter = lock(&self.meter);
        if !self.entry().lingering.is_retired() {
            self.entry()
                .lingering
                .write(self.beat(&mut meter, u64::MAX));
        }
    }

    /// Says that the program has ended without Finalize, which is about to be called for it.
    /// Returns the notice, for the first such rank of this host. It has no final newline.
    pub fn skip_finalize(&self) -> Option<String> {
        let _meter = lock(&self.meter);
        self.entry().lingering.retire();
        (self.board.header().noticed.swap(1, SeqCst) == 0).then(|| {
            format!(
                "sysvdev: rank {} ended without calling MPI.Finalize; it is called for every \
                 rank that ends so, and waits for the other ranks",
                self.rank
            )
        })
    }

    pub fn blocked_state(&self, rank: usize) -> Option<BlockedState> {
        if self.is_remote(rank) {
            return lock(&self.remote)
                .get(&rank)?
                .blocked_state(monotonic_nanos());
        }
        let is_current = self.board.entries().get(rank)?.progress().cycle() == self.cycle;
        self.board.blocked_state(rank).filter(|_| is_current)
    }

    /// The report of a deadlock, for exactly one caller in the job. It has no final newline.
    pub fn deadlock_report(&self) -> Option<String> {
        self.is_survey_due()
            .then(|| self.board.claim_deadlock_report())?
    }

    /// Whether a waiting rank should read every entry this time. In a large job the ranks take
    /// turns, or those that wait would leave no CPU to those that they wait for.
    fn is_survey_due(&self) -> bool {
        const SURVEYORS: usize = 64;
        let period = self.size().div_ceil(SURVEYORS);
        self.survey_turns
            .fetch_add(1, SeqCst)
            .is_multiple_of(period)
    }

    fn entry(&self) -> &RankEntry {
        &self.board.entries()[self.rank]
    }

    fn beat(&self, meter: &mut Meter, idle_nanos: u64) -> Beat {
        // Ranks are all processes or all threads, so one neighbour tells which.
        let neighbour = &self.board.entries()[(self.rank + 1) % self.size()];
        let are_threads = neighbour.process.load(SeqCst) == self.entry().process.load(SeqCst);
        meter.beat(idle_nanos, if are_threads { self.size() as u64 } else { 1 })
    }

    fn enter(&self, phase: Phase) {
        self.entry().advance(Progress::new(self.cycle, phase));
    }

    fn has_reached(&self, rank: usize, phase: Phase) -> bool {
        let entry = self.board.entries().get(rank);
        entry.is_some_and(|entry| entry.progress() >= Progress::new(self.cycle, phase))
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
            self.board.wake_waiters();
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

/// What a cluster job adds.
impl Member {
    /// Each rank's host, named by its lowest rank; None if the job has only one.
    pub fn hosts(&self) -> Option<&[usize]> {
        self.board.hosts.get().map(|hosts| &**hosts)
    }

    pub fn host_name(&self, rank: usize) -> String {
        self.board.host_name(rank)
    }

    pub fn is_remote(&self, rank: usize) -> bool {
        let hosts = self.hosts().unwrap_or_default();
        hosts.get(rank).is_some_and(|it| *it != hosts[self.rank()])
    }

    /// This rank's position among the ranks of its host, and their number.
    pub fn local_place(&self) -> (usize, usize) {
        let below = |end| (0..end).filter(|rank| !self.is_remote(*rank)).count();
        (below(self.rank()), below(self.size()))
    }

    /// All ranks have begun this cycle, with these UUIDs. Start-up needs no more of a remote one.
    pub fn hear_init(&self, uuids: &[Uuid]) {
        for (rank, (entry, &uuid)) in self.board.entries().iter().zip(uuids).enumerate() {
            if self.is_remote(rank) {
                entry.set_peer_info(PeerInfo { uuid, inbox: None });
                entry.advance(Progress::new(self.cycle, Phase::Confirmed));
                if self.rank == REPORTER {
                    entry.blocked.stop();
                    entry.lingering.stop();
                }
            }
        }
    }

    pub fn hear_finalize(&self, rank: usize) {
        lock(&self.remote).entry(rank).or_default().is_finalizing = true;
    }

    /// What this rank waits for, for [`Member::hear_answer`] on another host.
    pub fn answer(&self) -> Vec<u8> {
        let state = self.blocked_state(self.rank);
        let answer = Answer::new(self.entry(), state, self.cpu_time(self.rank));
        postcard::to_stdvec(&answer).unwrap_or_default()
    }

    pub fn hear_answer(&self, rank: usize, answer: &[u8], asked_at: u64) {
        let Ok(answer) = postcard::from_bytes::<Answer>(answer) else {
            return;
        };
        if self.rank == REPORTER {
            answer.copy_to(&self.board.entries()[rank], asked_at);
        }
        let mut remote = lock(&self.remote);
        remote.entry(rank).or_default().update(answer, asked_at);
    }
}
