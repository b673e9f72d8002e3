//! Barriers and reductions of a team that spans hosts. The usual algorithms run within each host
//! and among one leader for each, so data crosses the network once per host.

use super::barrier::{barrier, fan_in, fan_out};
use super::broadcast::broadcast;
use super::call::{CollectiveCall, check_own_block};
use super::reduce;
use super::resumable;
use crate::collective::blocks::{Blocks, Snapshot};
use crate::collective::messenger::Messenger;
use crate::collective::operation::{Function, Operation, Overlap};
use crate::collective::piece::Piece;
use crate::endpoint::{Call, Error, Scope};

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
    /// None if the team gains nothing from two levels. A call without a root gives 0. Unless the
    /// operation `commutes`, each host's members must follow one another.
    #[inline(always)]
    pub fn of(
        call: &CollectiveCall<'a, impl Messenger>,
        root: usize,
        commutes: bool,
    ) -> Option<Hierarchy<'a>> {
        let hosts = call.hosts()?;
        (commutes || hosts.iter().flatten().is_sorted())
            .then(|| Hierarchy::new(hosts, call.rank(), root))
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

    #[inline(never)]
    #[resumable]
    pub async fn barrier(self, call: &mut CollectiveCall<'_, impl Messenger>) -> Result<(), Error> {
        fan_in(&mut call.among(Scope::Host, self.local)).await?;
        if self.is_leader {
            barrier(&mut call.among(Scope::Leaders, &self.leaders)).await?;
        }
        fan_out(&mut call.among(Scope::Host, self.local)).await
    }

    /// A Reduce or an Allreduce. Each host folds its own members, and then the hosts are folded.
    #[inline(never)]
    #[resumable]
    pub async fn reduce(
        self,
        call: &mut CollectiveCall<'_, impl Messenger>,
        operation: &Operation,
        mut function: Option<&mut dyn Function>,
        send: &impl Blocks,
        receive: &mut impl Blocks,
    ) -> Result<(), Error> {
        let is_for_all = operation.call == Call::Allreduce;
        if let Some(piece) = Piece::of(send, 0, 0, 0).filter(|_| is_for_all) {
            check_own_block(call, &piece, receive, 0)?;
        }
        let mut among_leaders = Operation {
            root: self.root,
            ..*operation
        };
        if self.local.len() == 1 {
            let leaders = &mut call.among(Scope::Leaders, &self.leaders);
            return reduce::run(
                leaders,
                &among_leaders,
                reborrow(&mut function),
                send,
                receive,
            )
            .await;
        }
        among_leaders.overlap = Overlap::None;
        let in_host = Operation {
            call: Call::Reduce,
            root: self.leader,
            ..among_leaders
        };
        let bytes = send.bytes(0) * usize::from(self.is_leader);
        let mut partial = Snapshot::of_zeros(send.element(), bytes)?;
        let local = &mut call.among(Scope::Host, self.local);
        reduce::run(local, &in_host, reborrow(&mut function), send, &mut partial).await?;
        if self.is_leader {
            let leaders = &mut call.among(Scope::Leaders, &self.leaders);
            reduce::run(
                leaders,
                &among_leaders,
                reborrow(&mut function),
                &partial,
                receive,
            )
            .await?;
        }
        if is_for_all {
            broadcast(&mut call.among(Scope::Host, self.local), 0, receive).await?;
        }
        Ok(())
    }
}

#[inline(always)]
pub(super) fn reborrow<'s>(
    function: &'s mut Option<&mut dyn Function>,
) -> Option<&'s mut dyn Function> {
    function.as_mut().map(|it| &mut **it as _)
}
