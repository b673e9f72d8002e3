//! One thread's way through calls, runs of failed polls and phases.

use super::batch::{Activity, Awaited, Details, EventKind, Name, Site, Total};
use super::log::{Log, Transfer};
use super::names::{name, text};

/// A thread that has not polled for so long has stopped.
const LONGEST_POLL_INTERVAL: u64 = 1_000_000_000;

/// A poll between two pieces of work that takes longer has lent the CPU to another rank.
const LONGEST_POLL: u64 = 20_000;

#[derive(Default)]
pub(super) struct Track {
    thread: u64,
    call: Option<Call>,
    polls: Option<Polls>,
    phases: Vec<Phase>,
    /// Whom the thread has been waiting for, and since when. Polls continue each other's wait.
    wait: (Awaited, u64),
    /// Its time in calls so far.
    waiting: u64,
}

struct Call {
    site: Site,
    began: u64,
    /// The end of the thread's last poll, if this is the next and it has done nothing between.
    idle_since: Option<u64>,
    details: Details,
    /// Kept apart, since any call may move the pieces of a non-blocking collective.
    collective_details: Details,
    /// The length of a message that it has found, and may then receive.
    found_bytes: Option<u64>,
    /// Whether its last poll has failed, with no wait after.
    has_failed: bool,
}

/// Failed polls in a row.
struct Polls {
    first: Site,
    last: Site,
    began: u64,
    ended: u64,
    details: Details,
    total: Total,
}

struct Phase {
    id: u64,
    /// With those of the phases around it.
    path: Name,
    own_name: Name,
    began: u64,
    waiting_before: u64,
}

impl Track {
    pub fn new(thread: u64) -> Track {
        Track {
            thread,
            ..Track::default()
        }
    }

    /// Whether it holds nothing that a new track would not.
    pub fn is_blank(&self) -> bool {
        self.call.is_none() && self.polls.is_none() && self.phases.is_empty()
    }

    /// `is_prompt` if the thread's last call has only just returned.
    pub fn enter(&mut self, log: &mut Log, call: Name, line: Name, began: u64, is_prompt: bool) {
        let (mut began, mut idle_since) = (began, None);
        if let Some(&Polls { last, ended, .. }) = self.polls.as_ref() {
            began = began.max(ended);
            let has_slept = log.polls.get(&(last.call, last.line)) == Some(&true);
            match log.polls.contains_key(&(call, line)) && (is_prompt || has_slept) {
                true => idle_since = Some(ended),
                false => self.turn_to(log, last, Awaited::Nobody, ended),
            }
        }
        if idle_since.is_none() {
            self.wait = (Awaited::Nobody, began);
        }
        let phase = self.phases.last().map_or(0, |it| it.path);
        self.call = Some(Call {
            site: Site { call, line, phase },
            began,
            idle_since,
            details: Details::default(),
            collective_details: Details::default(),
            found_bytes: None,
            has_failed: false,
        });
    }

    pub fn leave(&mut self, log: &mut Log, now: u64) {
        let Some(call) = self.call.take() else {
            return;
        };
        let (site, began) = (call.site, call.began);
        let mut details = call.details;
        details.bytes = details.bytes.or(call.found_bytes);
        // A call that has moved or found a message is more than a failed poll.
        let is_failed_poll = call.has_failed && details.bytes.is_none();
        if details.communicators.is_empty() {
            details = call.collective_details;
        }
        let nanos = now.saturating_sub(call.idle_since.unwrap_or(began));
        let waiting = match is_failed_poll && call.idle_since.is_none() {
            true => nanos.min(LONGEST_POLL),
            false => nanos,
        };
        let total = Total {
            count: 1,
            waiting,
            computing: nanos - waiting,
        };
        log.batch.sites.entry(site).or_default().add(total);
        self.waiting += total.waiting;
        if !is_failed_poll {
            self.turn_to(log, site, Awaited::Nobody, now);
            self.log_polls(log);
            return log.event(self.thread, began, now, EventKind::Call(site, details));
        }
        log.polls.entry((site.call, site.line)).or_default();
        let polls = self.polls.get_or_insert_with(|| Polls {
            first: site,
            last: site,
            began,
            ended: now,
            details: Details::default(),
            total: Total::default(),
        });
        (polls.last, polls.ended) = (site, now);
        polls.details.merge(details);
        polls.total.add(total);
    }

    pub fn describe(&mut self, log: &mut Log, transfer: &Transfer) {
        if let Some(call) = &mut self.call {
            match transfer.is_collective {
                true => log.describe(&mut call.collective_details, transfer),
                false => log.describe(&mut call.details, transfer),
            }
        }
    }

    pub fn find(&mut self, log: &mut Log, message: &Transfer) {
        let bytes = None;
        self.describe(log, &Transfer { bytes, ..*message });
        if let Some(call) = &mut self.call {
            call.found_bytes = message.bytes;
        }
    }

    /// A collective that the thread moves on now needs this rank, unless the thread has a wait.
    pub fn go_on_to(&mut self, log: &mut Log, rank: usize, now: u64) {
        if self.wait.0 == Awaited::Nobody {
            self.wait_for(log, Awaited::Rank(rank), now);
        }
    }

    pub fn fail_poll(&mut self) {
        if let Some(call) = &mut self.call {
            call.has_failed = true;
            if self.wait.0 == Awaited::Nobody {
                self.wait.0 = Awaited::Somebody;
            }
        }
    }

    pub fn wait_for(&mut self, log: &mut Log, awaited: Awaited, now: u64) {
        let Some(call) = &mut self.call else {
            return;
        };
        call.has_failed = false;
        let site = call.site;
        match self.wait.0 {
            Awaited::Somebody => self.wait.0 = awaited,
            earlier if earlier != awaited => self.turn_to(log, site, awaited, now),
            _ => {}
        }
    }

    /// A message ends a wait for its sender, and tells whom a wait for anybody was for.
    pub fn hear_from(&mut self, log: &mut Log, sender: usize, now: u64) {
        let Some(site) = self.call.as_ref().map(|it| it.site) else {
            return;
        };
        if let Some(polls) = &self.polls {
            log.spans.resolve(site, polls.began, sender);
        }
        let next = match self.wait.0 {
            Awaited::Somebody => Awaited::Somebody,
            Awaited::Rank(rank) if rank == sender => Awaited::Nobody,
            _ => return,
        };
        self.wait.0 = Awaited::Rank(sender);
        self.turn_to(log, site, next, now);
    }

    /// Takes a sample: whether the thread is in a call, or asleep between two polls.
    pub fn is_waiting(&self, log: &mut Log, is_asleep: bool, now: u64) -> bool {
        match (&self.call, &self.polls) {
            (Some(_), _) => true,
            (None, Some(Polls { last, ended, .. })) => {
                log.polls.insert((last.call, last.line), is_asleep);
                is_asleep && now.saturating_sub(*ended) < LONGEST_POLL_INTERVAL
            }
            (None, None) => false,
        }
    }

    pub fn begin_phase(&mut self, log: &mut Log, id: u64, own: &str, now: u64) {
        self.end_polls(log);
        let own_name = name(own);
        let outer = self.phases.last();
        self.phases.push(Phase {
            id,
            path: outer.map_or(own_name, |it| name(&format!("{}/{own}", text(it.path)))),
            own_name,
            began: now,
            waiting_before: self.waiting,
        });
    }

    /// Also ends the phases that have begun inside it.
    pub fn end_phase(&mut self, log: &mut Log, id: u64, now: u64) {
        let Some(depth) = self.phases.iter().position(|it| it.id == id) else {
            return;
        };
        self.end_polls(log);
        for phase in self.phases.drain(depth..) {
            let waiting = self.waiting - phase.waiting_before;
            log.batch.phases.entry(phase.path).or_default().add(Total {
                count: 1,
                waiting,
                computing: (now - phase.began).saturating_sub(waiting),
            });
            let kind = EventKind::Phase(phase.own_name);
            log.event(self.thread, phase.began, now, kind);
        }
    }

    /// Ends whatever is under way.
    pub fn finish(mut self, log: &mut Log, now: u64) {
        self.leave(log, now);
        self.end_polls(log);
        if let Some(id) = self.phases.first().map(|it| it.id) {
            self.end_phase(log, id, now);
        }
    }

    /// Ends the current wait, and begins one for `next`.
    fn turn_to(&mut self, log: &mut Log, site: Site, next: Awaited, now: u64) {
        let (awaited, since) = std::mem::replace(&mut self.wait, (next, now));
        log.spans.push(since, now, Activity::Call(site, awaited));
    }

    fn end_polls(&mut self, log: &mut Log) {
        if let (None, Some(&Polls { last, ended, .. })) = (&self.call, self.polls.as_ref()) {
            self.turn_to(log, last, Awaited::Nobody, ended);
            self.log_polls(log);
        }
    }

    fn log_polls(&mut self, log: &mut Log) {
        if let Some(polls) = self.polls.take() {
            let kind = EventKind::Polls(polls.first, polls.details, polls.total);
            log.event(self.thread, polls.began, polls.ended, kind);
        }
    }
}
