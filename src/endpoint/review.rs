//! Five times a second, a blocked thread asks whether its wait can still end, and says on the
//! job's board what it waits for.

use std::time::{Duration, Instant};

use super::error::{Error, Fault};
use super::message::{Message, Mode, Pattern};
use super::session::Session;
use super::state::State;
use super::team::Seat;
use crate::job::{Collective, Fate, Member, Stall, Unmatched, Wait, print};

pub(super) const INTERVAL: Duration = Duration::from_millis(200);
const UNMATCHED_SHOWN: usize = 4;
const RANKS_NAMED: usize = 8;

/// Where a blocked thread is in the user's program.
#[derive(Clone, Debug, Default)]
pub struct CallSite {
    pub call: String,
    pub line: String,
    /// Whether another of the program's threads could send to its own rank.
    pub other_threads: bool,
}

/// The code that calls the endpoint. It is asked only on its own thread, with no lock held.
pub trait Caller {
    fn site(&self) -> CallSite;
}

/// A caller that cannot tell where it is.
pub struct Anonymous;

impl Caller for Anonymous {
    fn site(&self) -> CallSite {
        CallSite::default()
    }
}

/// Something that a thread waits for.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    Receive(Pattern),
    Collective(Pattern, Collective),
    /// Room in a rank's ring or its answer, for a message with this context and tag if known.
    Send {
        to: usize,
        context: Option<i32>,
        tag: Option<i32>,
    },
    /// All ranks to reach Finalize.
    Finalize,
}

/// Lists the goals of a wait, any of which may end it.
pub(super) type Goals<'a> = &'a dyn Fn(&State) -> Vec<Goal>;

impl Goal {
    pub fn sending(message: &Message) -> Goal {
        Goal::Send {
            to: message.destination,
            context: Some(message.context),
            tag: (message.mode != Mode::Collective).then_some(message.tag),
        }
    }
}

/// Why a wait cannot end, unless the ranks concerned have sent what it needs already.
pub(super) struct Verdict {
    fault: Fault,
    ranks: Vec<usize>,
}

impl Verdict {
    fn on(rank: usize, fault: Fault) -> Verdict {
        let ranks = vec![rank];
        Verdict { fault, ranks }
    }

    fn is_pending(&self, state: &State) -> bool {
        self.ranks.iter().any(|rank| state.links.is_ready(*rank))
    }

    /// Call this after an attempt that failed, made after the verdict was reached.
    pub fn enforce(self, state: &mut State) -> Result<(), Error> {
        if self.is_pending(state) {
            return Ok(());
        }
        if let Fault::Lost { rank, .. } = self.fault {
            state.outbox.sever(rank);
        }
        Err(self.fault.into())
    }
}

/// One wait's part in the reviews.
#[derive(Default)]
pub(super) struct Review {
    due: Option<Instant>,
    verdict: Option<Verdict>,
    /// Its key among the rank's published waits.
    key: Option<u64>,
    site: Option<CallSite>,
}

impl Review {
    pub fn time_left(&mut self, now: Instant) -> Duration {
        *self.due.get_or_insert(now + INTERVAL) - now
    }

    pub fn has_verdict(&self) -> bool {
        self.verdict.is_some()
    }

    /// Call this after each attempt that failed.
    #[inline(always)]
    pub fn conclude(&mut self, state: &mut State) -> Result<(), Error> {
        self.verdict.take().map_or(Ok(()), |it| it.enforce(state))
    }

    #[inline(always)]
    pub fn end(&self, state: &mut State) {
        if let Some(key) = self.key {
            state.stalls.waits.retain(|(other, _)| *other != key);
            state.stalls.idle_since = None;
            state.publish_stall();
        }
    }
}

/// What this rank has published of its blocked threads.
#[derive(Default)]
pub(super) struct Stalls {
    waits: Vec<(u64, Wait)>,
    keys: u64,
    /// The state's counts of moves and calls at `idle_since`.
    activity: (u64, u64),
    idle_since: Option<Instant>,
}

impl Session<'_> {
    #[cold]
    pub(super) fn review(&mut self, review: &mut Review, goals: Goals) -> Result<(), Error> {
        let (caller, member) = (self.caller, self.state()?.member.clone());
        // Asking the caller costs more than all the rest, and only its other threads can change.
        // They matter once ranks have begun to finalize.
        let is_ending = || (0..member.size()).any(|rank| is_finalizing(&member, rank));
        let known = review
            .site
            .take()
            .filter(|it| !(it.other_threads && is_ending()));
        let site = self.unlocked(|| {
            member.check_processes();
            known.unwrap_or_else(|| caller.site())
        });
        review.site = Some(site.clone());
        review.due = Some(Instant::now() + INTERVAL);
        let state = self.state()?;
        let goals = goals(state);
        if let Some(goal) = goals.first() {
            let wait = state.describe_wait(goal, &site);
            let stalls = &mut state.stalls;
            let key = *review.key.get_or_insert(stalls.keys);
            stalls.keys += 1;
            stalls.waits.retain(|(other, _)| *other != key);
            stalls.waits.push((key, wait));
            stalls.waits.sort_by_key(|(key, _)| *key);
            state.publish_stall();
        }
        if let Some(report) = self.unlocked(|| member.deadlock_report()) {
            self.unlocked(|| print(&report));
        }
        let state = self.state()?;
        review.verdict = state.judge_all(&goals, &site);
        let is_idle = (state.stalls.idle_since).is_some_and(|since| since.elapsed() >= INTERVAL);
        state.ask_abroad(&goals, &site, is_idle)
    }
}

fn is_finalizing(member: &Member, rank: usize) -> bool {
    let waits = member
        .stall_of(rank)
        .into_iter()
        .flat_map(|stall| stall.waits);
    member.fate(rank) != Fate::Running || waits.into_iter().any(|wait| wait.in_finalize)
}

impl State {
    /// The goal of a thread that waits for messages already queued or sent to a rank.
    pub fn goal_of_queue(&self, to: usize) -> Goal {
        let front = self.outbox.peers[to].front();
        Goal::Send {
            to,
            context: front.map(|header| header.context),
            tag: front.map(|header| header.tag),
        }
    }

    pub fn needed(&self, goal: &Goal) -> Vec<usize> {
        match goal {
            Goal::Receive(pattern) | Goal::Collective(pattern, _) => match pattern.source {
                Some(source) => vec![source],
                None => self.senders_on(pattern.context.id),
            },
            Goal::Send { to, .. } => vec![*to],
            Goal::Finalize => vec![],
        }
    }

    pub fn loss(&self, goal: &Goal) -> Option<Verdict> {
        (self.needed(goal).into_iter()).find_map(|rank| match self.member.fate(rank) {
            Fate::Lost(how) => Some(Verdict::on(rank, Fault::Lost { rank, how })),
            _ => None,
        })
    }

    /// A wait fails if one of its goals needs a dead rank, or if none of them can be reached.
    fn judge_all(&mut self, goals: &[Goal], site: &CallSite) -> Option<Verdict> {
        if let Some(loss) = goals.iter().find_map(|goal| self.loss(goal)) {
            return Some(loss);
        }
        let verdicts: Option<Vec<_>> = goals.iter().map(|goal| self.judge(goal, site)).collect();
        verdicts?.into_iter().reduce(|mut first, other| {
            first.ranks.extend(other.ranks);
            first
        })
    }

    fn judge(&mut self, goal: &Goal, site: &CallSite) -> Option<Verdict> {
        if let Goal::Collective(pattern, own) = goal
            && let Some(verdict) = self.judge_collective(pattern, own)
        {
            return Some(verdict);
        }
        let ranks = self.needed(goal);
        let sending = matches!(goal, Goal::Send { .. });
        if let [rank] = ranks[..] {
            if self.has_finalized(rank, sending, site) {
                return Some(Verdict::on(rank, Fault::Finalized { rank }));
            }
            let is_severed = sending && self.outbox.peers[rank].severed;
            return is_severed.then(|| Verdict::on(rank, Fault::Severed { rank }));
        }
        let others: Vec<_> = ranks.iter().filter(|rank| **rank != self.rank).collect();
        let hopeless = !others.is_empty()
            && (others.len() == ranks.len() || !site.other_threads)
            && others
                .iter()
                .all(|rank| self.has_finalized(**rank, sending, site));
        hopeless.then(|| {
            let names = others
                .iter()
                .take(RANKS_NAMED)
                .map(|rank| format!("rank {rank}"));
            let rest = if others.len() > RANKS_NAMED {
                " and the rest"
            } else {
                ""
            };
            let named = names.collect::<Vec<_>>().join(", ") + rest;
            let fault = Fault::AllFinalized { ranks: named };
            Verdict {
                fault,
                ranks: ranks.clone(),
            }
        })
    }

    /// A rank in our Finalize still takes messages and answers them. MPJ Express's Finalize is
    /// a barrier of ordinary messages, which shows only in what the rank publishes.
    pub fn has_finalized(&self, rank: usize, sending: bool, site: &CallSite) -> bool {
        match self.member.fate(rank) {
            Fate::Finalizing => !sending,
            Fate::Finished => true,
            _ => {
                let waits = self.member.stall_of(rank).map(|stall| stall.waits);
                rank != self.rank
                    && site.call != FINALIZE
                    && (waits.iter().flatten()).any(|wait| wait.in_finalize && !wait.sending)
            }
        }
    }

    /// Finds out whether the awaited rank is in another collective, or already past this one.
    fn judge_collective(&mut self, pattern: &Pattern, own: &Collective) -> Option<Verdict> {
        let rank = pattern.source?;
        let lead = |sequence: u32| sequence.wrapping_sub(own.sequence) as i32;
        let from_rank = Pattern {
            tag: None,
            ..*pattern
        };
        let sent = (self.receipts.unexpected())
            .map(|(_, record)| record.envelope)
            .filter(|envelope| from_rank.matches(envelope) && lead(envelope.tag as u32) > 0)
            .map(|envelope| (envelope.note, true));
        let published = (self.member.stall_of(rank).into_iter())
            .flat_map(|stall| stall.waits)
            .filter_map(|wait| wait.collective.filter(|theirs| theirs.team == own.team))
            .filter(|it| {
                lead(it.sequence) > 0 || lead(it.sequence) == 0 && it.signature != own.signature
            })
            .map(|theirs| (theirs.signature, lead(theirs.sequence) > 0));
        let (signature, ahead) = published.chain(sent).next()?;
        let fault = Fault::OutOfStep {
            rank,
            signature,
            ahead,
        };
        Some(Verdict::on(rank, fault))
    }

    fn describe_wait(&self, goal: &Goal, site: &CallSite) -> Wait {
        let mut wait = Wait {
            call: site.call.clone(),
            site: site.line.clone(),
            communicator: String::new(),
            peer: None,
            tag: None,
            collective: None,
            sending: false,
            in_finalize: site.call == FINALIZE && !self.outbox.is_busy(),
        };
        match goal {
            Goal::Receive(pattern) | Goal::Collective(pattern, _) => {
                wait.communicator = self.name_of(pattern.context.id);
                wait.peer = pattern.source;
                wait.tag = pattern.tag.filter(|_| !pattern.context.collective);
            }
            &Goal::Send { to, context, tag } => {
                let name = |context| self.name_at(Seat { rank: to, context });
                wait.communicator = context.map(name).unwrap_or_default();
                (wait.peer, wait.tag, wait.sending) = (Some(to), tag, true);
            }
            Goal::Finalize => wait.in_finalize = true,
        }
        if let Goal::Collective(_, collective) = goal {
            wait.collective = Some(*collective);
        }
        wait
    }

    fn publish_stall(&mut self) {
        let stalls = &mut self.stalls;
        if stalls.waits.is_empty() {
            return self.member.withdraw();
        }
        let activity = (self.moves, self.calls);
        if std::mem::replace(&mut stalls.activity, activity) != activity {
            stalls.idle_since = None;
        }
        let idle = stalls.idle_since.get_or_insert_with(Instant::now).elapsed();
        let unmatched = (self.receipts.unexpected())
            .map(|(_, record)| record.envelope)
            .filter(|envelope| !envelope.context.collective)
            .map(|envelope| Unmatched {
                source: envelope.source,
                tag: envelope.tag,
                communicator: self.name_of(envelope.context.id),
                bytes: envelope.bytes as u64,
            });
        let cap = self.settings.buffer_cap;
        let at_cap = self.buffered_bytes.max(self.outbox.copied_bytes) >= cap;
        self.member.publish(&Stall {
            idle,
            waits: self
                .stalls
                .waits
                .iter()
                .map(|(_, wait)| wait.clone())
                .collect(),
            unmatched: unmatched.take(UNMATCHED_SHOWN).collect(),
            at_cap: at_cap.then_some(cap as u64),
        });
    }
}

const FINALIZE: &str = "Finalize";
