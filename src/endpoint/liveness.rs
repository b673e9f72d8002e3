//! Whether a wait can still end, as far as the job's board tells.

use std::cell::OnceCell;

use super::caller::CallSite;
use super::error::{Error, Fault};
use super::incoming::Incoming;
use super::message::{Envelope, Pattern};
use super::outgoing::Outgoing;
use super::signature::Signature;
use super::teams::{Team, Teams};
use super::wait_reason::WaitReason;
use crate::job::{Collective, Member, PeerState, Wait};
use crate::transport::Links;

const RANKS_NAMED: usize = 8;

/// Why a wait cannot end, unless the ranks concerned have sent what it needs already.
pub(super) struct WaitFailure {
    fault: Fault,
    ranks: Vec<usize>,
}

impl WaitFailure {
    fn on(rank: usize, fault: Fault) -> WaitFailure {
        let ranks = vec![rank];
        WaitFailure { fault, ranks }
    }

    /// Call this after an attempt that failed, made after the failure was found.
    pub fn enforce(self, links: &Links, outgoing: &mut Outgoing) -> Result<(), Error> {
        if self.ranks.iter().any(|rank| links.is_ready(*rank)) {
            return Ok(());
        }
        if let Fault::Lost { rank, .. } = self.fault {
            outgoing.sever(rank);
        }
        Err(self.fault.into())
    }
}

/// What the board shows of the other ranks at one moment. Each is read once, when it is needed.
pub(super) struct Liveness<'a> {
    member: &'a Member,
    teams: &'a Teams,
    incoming: &'a Incoming,
    outgoing: &'a Outgoing,
    peers: Vec<(OnceCell<PeerState>, OnceCell<Vec<Wait>>)>,
}

impl<'a> Liveness<'a> {
    pub fn new(
        member: &'a Member,
        teams: &'a Teams,
        incoming: &'a Incoming,
        outgoing: &'a Outgoing,
    ) -> Self {
        Liveness {
            member,
            teams,
            incoming,
            outgoing,
            peers: vec![Default::default(); member.size()],
        }
    }

    fn state_of(&self, rank: usize) -> &PeerState {
        self.peers[rank]
            .0
            .get_or_init(|| self.member.peer_state(rank))
    }

    fn waits_of(&self, rank: usize) -> &[Wait] {
        let waits = || self.member.blocked_state(rank).unwrap_or_default().waits;
        self.peers[rank].1.get_or_init(waits)
    }

    /// Until some rank is lost or in Finalize, only a collective's wait can fail.
    pub fn is_job_ending(&self) -> bool {
        (0..self.peers.len()).any(|rank| {
            *self.state_of(rank) != PeerState::Running
                || self.waits_of(rank).iter().any(|wait| wait.in_finalize)
                || self.outgoing.queue(rank).is_severed()
        })
    }

    pub fn has_loss(&self) -> bool {
        (0..self.peers.len()).any(|rank| matches!(self.state_of(rank), PeerState::Lost(_)))
    }

    /// The ranks that could end a wait.
    pub fn needed(&self, reason: &WaitReason) -> Vec<usize> {
        match (reason.peer(), reason) {
            (Some(peer), _) => vec![peer],
            (None, WaitReason::Receive(pattern, _)) => match self.teams.get(pattern.context.id) {
                Some(team) => team.members().iter().map(|it| it.rank).collect(),
                None => (0..self.peers.len()).collect(),
            },
            (None, _) => vec![],
        }
    }

    pub fn loss(&self, reasons: &[WaitReason]) -> Option<WaitFailure> {
        let mut needed = reasons.iter().flat_map(|reason| self.needed(reason));
        needed.find_map(|rank| match self.state_of(rank) {
            PeerState::Lost(how) => {
                let how = how.clone();
                Some(WaitFailure::on(rank, Fault::Lost { rank, how }))
            }
            _ => None,
        })
    }

    /// A wait fails if one of its reasons needs a dead rank, or if none of them can be met.
    pub fn judge(&self, reasons: &[WaitReason], site: &CallSite) -> Option<WaitFailure> {
        if let Some(loss) = self.loss(reasons) {
            return Some(loss);
        }
        let failures: Option<Vec<_>> = reasons.iter().map(|it| self.judge_one(it, site)).collect();
        failures?.into_iter().reduce(|mut first, other| {
            first.ranks.extend(other.ranks);
            first
        })
    }

    fn judge_one(&self, reason: &WaitReason, site: &CallSite) -> Option<WaitFailure> {
        let ranks = self.needed(reason);
        let is_sending = reason.as_send().is_some();
        let has_finalized = |rank: &usize| self.has_finalized(*rank, is_sending, site);
        let others = Vec::from_iter(ranks.iter().copied().filter(|it| *it != self.member.rank()));
        let fault = match ranks[..] {
            [rank] if has_finalized(&rank) => Fault::Finalized { rank },
            [rank] if is_sending && self.outgoing.queue(rank).is_severed() => {
                Fault::Severed { rank }
            }
            [_] => return None,
            _ if others.is_empty() || others.len() < ranks.len() && site.other_threads => {
                return None;
            }
            _ if others.iter().all(has_finalized) => Fault::AllFinalized {
                ranks: name_ranks(&others),
            },
            _ => return None,
        };
        let fault = self.mistaken_collective(reason).unwrap_or(fault);
        Some(WaitFailure { fault, ranks })
    }

    /// Finds what a receive seems to wait for among the messages of collectives.
    fn mistaken_collective(&self, reason: &WaitReason) -> Option<Fault> {
        const EXAMINED: usize = 64;
        let WaitReason::Receive(pattern, _) = reason else {
            return None;
        };
        let is_meant = |it: &&Envelope| {
            it.context.collective
                && it.context.id == pattern.context.id
                && pattern.source.is_none_or(|source| source == it.source)
                && !Signature(it.immediate).is_failure()
        };
        let found = self.incoming.unexpected().take(EXAMINED).find(is_meant)?;
        Some(Fault::SentByCollective {
            rank: found.source,
            signature: Signature(found.immediate),
        })
    }

    /// A rank in our Finalize still takes messages and answers them. MPJ Express's Finalize is
    /// a barrier of ordinary messages, which shows only in what the rank publishes.
    fn has_finalized(&self, rank: usize, is_sending: bool, site: &CallSite) -> bool {
        match self.state_of(rank) {
            PeerState::Finalizing => !is_sending,
            PeerState::Finished => true,
            _ => {
                rank != self.member.rank()
                    && !site.in_finalize
                    && (self.waits_of(rank).iter()).any(|wait| wait.in_finalize && !wait.sending)
            }
        }
    }

    /// Finds out whether the awaited rank is in another collective, or already past this one.
    pub fn judge_collective(&self, reasons: &[WaitReason]) -> Option<WaitFailure> {
        let [WaitReason::Collective(pattern, own, _)] = reasons else {
            return None;
        };
        let team = self.teams.get(pattern.context.id);
        let rank = pattern.source?;
        // A rank may then begin later calls before it has done its part in this one.
        let may_be_ahead = Signature(own.signature).is_non_blocking()
            || team.is_some_and(Team::has_several_under_way);
        let lead = |sequence: u32| sequence.wrapping_sub(own.sequence) as i32;
        let from_rank = Pattern {
            tag: None,
            ..*pattern
        };
        let buffered = || {
            self.incoming
                .unexpected()
                .filter(|it| from_rank.matches(it))
        };
        // The message is there, and only its payload is still on the way.
        if buffered().any(|it| lead(it.tag as u32) == 0) {
            return None;
        }
        let sent = (buffered().filter(|it| lead(it.tag as u32) > 0)).map(|it| (it.immediate, true));
        let is_other = |it: &Collective| {
            it.team == own.team
                && (lead(it.sequence) > 0
                    || lead(it.sequence) == 0 && it.signature != own.signature)
        };
        let published = (self.waits_of(rank).iter())
            .filter_map(|wait| wait.collective.filter(is_other))
            .map(|theirs| (theirs.signature, lead(theirs.sequence) > 0));
        let (signature, ahead) = published.chain(sent).find(|it| !(it.1 && may_be_ahead))?;
        let fault = Fault::OutOfStep {
            rank,
            signature: Signature(signature),
            ahead,
        };
        Some(WaitFailure::on(rank, fault))
    }

    /// The rank on another host to ask about a wait. One that may still send is enough to keep a
    /// wildcard's hope alive.
    pub fn worth_asking(&self, reason: &WaitReason, site: &CallSite) -> Option<usize> {
        let is_open =
            |rank: &usize| self.member.is_remote(*rank) && !self.has_finalized(*rank, false, site);
        match reason {
            WaitReason::Send(send) => Some(send.to),
            WaitReason::Finalize => Some(crate::job::REPORTER),
            _ => self.needed(reason).into_iter().find(is_open),
        }
    }

    /// If only ranks in Finalize could answer a poll, one of them.
    pub fn futile_peer(&self, reasons: &[WaitReason]) -> Option<usize> {
        let needed = reasons.iter().flat_map(|reason| self.needed(reason));
        let mut others = needed.filter(|rank| *rank != self.member.rank()).peekable();
        let first = *others.peek()?;
        (others.all(|rank| *self.state_of(rank) == PeerState::Finalizing)).then_some(first)
    }
}

fn name_ranks(ranks: &[usize]) -> String {
    let names = Vec::from_iter(
        ranks
            .iter()
            .take(RANKS_NAMED)
            .map(|rank| format!("rank {rank}")),
    );
    names.join(", ")
        + if ranks.len() > RANKS_NAMED {
            " and the rest"
        } else {
            ""
        }
}
