//! Collectives of a team that spans hosts. The usual algorithms run within each host and among
//! one leader for each, so data crosses the network once per host.

use std::iter::once;

use super::kernel::Reduction;
use super::movement::{self, check_own_block};
use super::opaque::{Function, fold_at_first};
use super::round::{Piece, Round};
use super::{Blocks, Call, Snapshot, reduce};
use crate::endpoint::{Error, Fault};

/// The members as one of them sees them in one call.
pub(super) struct Tiers<'a> {
    /// The members on this host, in order.
    local: &'a [usize],
    /// For each host: the root if it is there, or else the first member.
    leaders: Vec<usize>,
    /// The position of this host's leader in `local`, and of the root in `leaders`.
    leader: usize,
    root: usize,
    is_leader: bool,
}

fn position(members: &[usize], member: usize) -> Option<usize> {
    members.binary_search(&member).ok()
}

impl<'a> Tiers<'a> {
    /// None if the team gains nothing from two tiers. A call without a root gives 0.
    #[inline(always)]
    pub fn of(round: &Round<'a, '_>, root: usize) -> Option<Tiers<'a>> {
        Some(Tiers::new(round.hosts()?, round.rank(), root))
    }

    fn new(hosts: &'a [Vec<usize>], rank: usize, root: usize) -> Tiers<'a> {
        let host_of = |member| hosts.iter().position(|it| position(it, member).is_some());
        let leader_in = |members: &[usize]| position(members, root).unwrap_or(0);
        let local = &hosts[host_of(rank).expect("every member has a host")];
        Tiers {
            local,
            leaders: hosts.iter().map(|it| it[leader_in(it)]).collect(),
            leader: leader_in(local),
            root: host_of(root).expect("the root is a member"),
            is_leader: local[leader_in(local)] == rank,
        }
    }

    pub fn barrier(&self, round: &mut Round) -> Result<(), Error> {
        round.among(self.local, movement::arrive)?;
        if self.is_leader {
            round.among(&self.leaders, movement::barrier)?;
        }
        round.among(self.local, movement::release)
    }

    #[inline(never)]
    pub fn broadcast(
        &self,
        round: &mut Round,
        send: &impl Blocks,
        receive: &mut impl Blocks,
    ) -> Result<(), Error> {
        if self.is_leader {
            round.among(&self.leaders, |leaders| {
                movement::broadcast(leaders, self.root, send, receive)
            })?;
        }
        if round.rank() != self.leaders[self.root] {
            return self.spread(round, receive);
        }
        self.broadcast_here(round, send, receive)
    }

    /// Passes what the leader has received to the rest of its host.
    fn spread(&self, round: &mut Round, data: &mut impl Blocks) -> Result<(), Error> {
        let mut nothing = Snapshot::of_zeros(data.element(), 0)?;
        match self.is_leader {
            true => self.broadcast_here(round, data, &mut nothing),
            false => self.broadcast_here(round, &nothing, data),
        }
    }

    fn broadcast_here(
        &self,
        round: &mut Round,
        send: &impl Blocks,
        receive: &mut impl Blocks,
    ) -> Result<(), Error> {
        round.among(self.local, |local| {
            movement::broadcast(local, self.leader, send, receive)
        })
    }

    /// A Reduce or an Allreduce. Built-in operations commute, so each host folds its own members,
    /// and then the hosts are folded, always in the same order.
    #[inline(never)]
    pub fn reduce(
        &self,
        round: &mut Round,
        call: Call,
        reduction: Reduction,
        send: &impl Blocks,
        receive: &mut impl Blocks,
    ) -> Result<(), Error> {
        if let Some(piece) = Piece::of(send, 0, 0, 0).filter(|_| call == Call::Allreduce) {
            check_own_block(round, &piece, receive, 0)?;
        }
        let has_company = self.local.len() > 1;
        let bytes = send.bytes(0) * usize::from(self.is_leader && has_company);
        let mut partial = Snapshot::of_zeros(send.element(), bytes)?;
        if has_company {
            round.among(self.local, |local| {
                reduce::run(
                    local,
                    Call::Reduce,
                    self.leader,
                    reduction,
                    send,
                    &mut partial,
                )
            })?;
        }
        if self.is_leader {
            round.among(&self.leaders, |leaders| match has_company {
                true => reduce::run(leaders, call, self.root, reduction, &partial, receive),
                false => reduce::run(leaders, call, self.root, reduction, send, receive),
            })?;
        }
        if call == Call::Allreduce && has_company {
            self.spread(round, receive)?;
        }
        Ok(())
    }

    /// A Reduce or an Allreduce by a function that need not commute. Each run of consecutive
    /// members on a host is folded there, and the root folds the runs in order.
    pub fn combine(
        &self,
        round: &mut Round,
        call: Call,
        value: Vec<u8>,
        function: Function,
    ) -> Result<Option<Vec<u8>>, Error> {
        let (rank, leader) = (round.rank(), self.local[self.leader]);
        let root = self.leaders[self.root];
        let own_run = runs(self.local).find(|run| run.contains(&rank));
        let folded = round.among(own_run.expect("a member is in a run"), |run| {
            fold_at_first(run, value, function)
        })?;
        let mut result = None;
        if self.is_leader {
            let parts = self.collect_runs(round, folded)?;
            if rank == root {
                result = self.fold_runs(round, parts, function)?;
            } else {
                round.send_value(once(root), &postcard::to_stdvec(&parts).map_err(garbled)?)?;
            }
        } else if let Some(folded) = folded {
            round.send_value(once(leader), &folded)?;
        }
        if call == Call::Reduce {
            return Ok(result);
        }
        let result = match result {
            Some(result) => result,
            None => round.receive_value(if self.is_leader { root } else { leader })?,
        };
        for (tier, leads) in [(&*self.leaders, rank == root), (self.local, self.is_leader)] {
            if leads {
                round.send_value(tier.iter().copied().filter(|it| *it != rank), &result)?;
            }
        }
        Ok(Some(result))
    }

    /// The first member and the result of each of this host's runs.
    fn collect_runs(&self, round: &mut Round, mut own: Option<Vec<u8>>) -> Result<Parts, Error> {
        let part = |run: &[usize]| match own.take_if(|_| run[0] == round.rank()) {
            Some(own) => Ok((run[0], own)),
            None => Ok((run[0], round.receive_value(run[0])?)),
        };
        runs(self.local).map(part).collect()
    }

    fn fold_runs(
        &self,
        round: &mut Round,
        mut parts: Parts,
        function: Function,
    ) -> Result<Option<Vec<u8>>, Error> {
        for host in (0..self.leaders.len()).filter(|host| *host != self.root) {
            let theirs = round.receive_value(self.leaders[host])?;
            parts.extend(postcard::from_bytes::<Parts>(&theirs).map_err(garbled)?);
        }
        parts.sort_by_key(|(first, _)| *first);
        let values = parts.into_iter().map(|(_, value)| Ok(value));
        (round.session).unlocked(|| values.reduce(|a, b| function(&a?, &b?)).transpose())
    }
}

type Parts = Vec<(usize, Vec<u8>)>;

fn runs(members: &[usize]) -> impl Iterator<Item = &[usize]> {
    members.chunk_by(|earlier, later| earlier + 1 == *later)
}

fn garbled(error: postcard::Error) -> Error {
    Fault::Collective(format!(
        "a host's share of the reduction is garbled: {error}"
    ))
    .into()
}
