//! Collectives of a team that spans hosts. The usual algorithms run within each host and among
//! one leader for each, so data crosses the network once per host.

use std::iter::once;

use super::barrier::{barrier_flat, fan_in, fan_out};
use super::blocks::{Blocks, Snapshot};
use super::broadcast::broadcast_linear;
use super::call::{CollectiveCall, check_own_block};
use super::piece::Piece;
use super::reduce;
use super::user_op::{Function, fold_binomial};
use crate::datatype::Reduction;
use crate::endpoint::{Call, Error, Fault};

/// The members as one of them sees them in one call.
pub(super) struct Hierarchy<'a> {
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

impl<'a> Hierarchy<'a> {
    /// None if the team gains nothing from two levels. A call without a root gives 0.
    #[inline(always)]
    pub fn of(call: &CollectiveCall<'a, '_>, root: usize) -> Option<Hierarchy<'a>> {
        Some(Hierarchy::new(call.hosts()?, call.rank(), root))
    }

    fn new(hosts: &'a [Vec<usize>], rank: usize, root: usize) -> Hierarchy<'a> {
        let host_of = |member| hosts.iter().position(|it| position(it, member).is_some());
        let leader_in = |members: &[usize]| position(members, root).unwrap_or(0);
        let local = &hosts[host_of(rank).expect("every member has a host")];
        Hierarchy {
            local,
            leaders: hosts.iter().map(|it| it[leader_in(it)]).collect(),
            leader: leader_in(local),
            root: host_of(root).expect("the root is a member"),
            is_leader: local[leader_in(local)] == rank,
        }
    }

    pub async fn barrier(self, call: &mut CollectiveCall<'_, '_>) -> Result<(), Error> {
        fan_in(&mut call.among(self.local)).await?;
        if self.is_leader {
            barrier_flat(&mut call.among(&self.leaders)).await?;
        }
        fan_out(&mut call.among(self.local)).await
    }

    pub async fn broadcast(
        self,
        call: &mut CollectiveCall<'_, '_>,
        send: &impl Blocks,
        receive: &mut impl Blocks,
    ) -> Result<(), Error> {
        if self.is_leader {
            broadcast_linear(&mut call.among(&self.leaders), self.root, send, receive).await?;
        }
        if call.rank() != self.leaders[self.root] {
            return self.broadcast_in_host(call, receive).await;
        }
        broadcast_linear(&mut call.among(self.local), self.leader, send, receive).await
    }

    /// Passes what the leader has received to the rest of its host.
    async fn broadcast_in_host(
        &self,
        call: &mut CollectiveCall<'_, '_>,
        data: &mut impl Blocks,
    ) -> Result<(), Error> {
        let mut nothing = Snapshot::of_zeros(data.element(), 0)?;
        let local = &mut call.among(self.local);
        match self.is_leader {
            true => broadcast_linear(local, self.leader, data, &mut nothing).await,
            false => broadcast_linear(local, self.leader, &nothing, data).await,
        }
    }

    /// A Reduce or an Allreduce. Built-in operations commute, so each host folds its own members,
    /// and then the hosts are folded, always in the same order.
    pub async fn reduce(
        self,
        call: &mut CollectiveCall<'_, '_>,
        kind: Call,
        reduction: Reduction,
        send: &impl Blocks,
        receive: &mut impl Blocks,
    ) -> Result<(), Error> {
        if let Some(piece) = Piece::of(send, 0, 0, 0).filter(|_| kind == Call::Allreduce) {
            check_own_block(call, &piece, receive, 0)?;
        }
        let shares_host = self.local.len() > 1;
        let bytes = send.bytes(0) * usize::from(self.is_leader && shares_host);
        let mut partial = Snapshot::of_zeros(send.element(), bytes)?;
        if shares_host {
            let local = &mut call.among(self.local);
            reduce::run(
                local,
                Call::Reduce,
                self.leader,
                reduction,
                send,
                &mut partial,
            )
            .await?;
        }
        if self.is_leader {
            let leaders = &mut call.among(&self.leaders);
            match shares_host {
                true => reduce::run(leaders, kind, self.root, reduction, &partial, receive).await?,
                false => reduce::run(leaders, kind, self.root, reduction, send, receive).await?,
            }
        }
        if kind == Call::Allreduce && shares_host {
            self.broadcast_in_host(call, receive).await?;
        }
        Ok(())
    }

    /// A Reduce or an Allreduce by a function that need not commute. Each run of consecutive
    /// members on a host is folded there, and the root folds the runs in order.
    pub async fn combine(
        self,
        call: &mut CollectiveCall<'_, '_>,
        kind: Call,
        value: Vec<u8>,
        function: Function<'_>,
    ) -> Result<Option<Vec<u8>>, Error> {
        let (rank, leader) = (call.rank(), self.local[self.leader]);
        let root = self.leaders[self.root];
        let own_run = runs(self.local).find(|run| run.contains(&rank));
        let own_run = own_run.expect("a member is in a run");
        let folded = fold_binomial(&mut call.among(own_run), value, function).await?;
        let mut result = None;
        if self.is_leader {
            let parts = self.collect_runs(call, folded).await?;
            if rank == root {
                result = self.fold_runs(call, parts, function).await?;
            } else {
                let parts = postcard::to_stdvec(&parts).map_err(garbled)?;
                call.send_value(once(root), &parts).await?;
            }
        } else if let Some(folded) = folded {
            call.send_value(once(leader), &folded).await?;
        }
        if kind == Call::Reduce {
            return Ok(result);
        }
        let result = match result {
            Some(result) => result,
            None => (call.receive_value(if self.is_leader { root } else { leader })).await?,
        };
        for (level, leads) in [(&*self.leaders, rank == root), (self.local, self.is_leader)] {
            if leads {
                (call.send_value(level.iter().copied().filter(|it| *it != rank), &result)).await?;
            }
        }
        Ok(Some(result))
    }

    /// The first member and the result of each of this host's runs.
    async fn collect_runs(
        &self,
        call: &mut CollectiveCall<'_, '_>,
        mut own: Option<Vec<u8>>,
    ) -> Result<Parts, Error> {
        let mut parts = Parts::new();
        for run in runs(self.local) {
            parts.push(match own.take_if(|_| run[0] == call.rank()) {
                Some(own) => (run[0], own),
                None => (run[0], call.receive_value(run[0]).await?),
            });
        }
        Ok(parts)
    }

    async fn fold_runs(
        &self,
        call: &mut CollectiveCall<'_, '_>,
        mut parts: Parts,
        function: Function<'_>,
    ) -> Result<Option<Vec<u8>>, Error> {
        for host in (0..self.leaders.len()).filter(|host| *host != self.root) {
            let theirs = call.receive_value(self.leaders[host]).await?;
            parts.extend(postcard::from_bytes::<Parts>(&theirs).map_err(garbled)?);
        }
        parts.sort_by_key(|(first, _)| *first);
        let values = parts.into_iter().map(|(_, value)| Ok(value));
        call.unlocked(|| values.reduce(|a, b| function(&a?, &b?)).transpose())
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
