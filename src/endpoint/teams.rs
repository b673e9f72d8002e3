//! Who belongs to a communicator.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use smallvec::SmallVec;

use super::message::Address;
use super::peers::Peers;
use crate::job::{Topology, Tree};
use crate::os::mutex::lock;

/// Some members of a team that spans hosts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Those on this host.
    Host,
    /// The first on each host.
    Leaders,
}

pub struct Team {
    name: String,
    context: i32,
    members: Vec<Address>,
    own: Option<usize>,
    hosts: Option<Vec<Vec<usize>>>,
    is_on_one_host: bool,
    topology: Arc<Topology>,
    peers: OnceLock<Peers>,
    /// By root and by scope. Each is made when it is first needed.
    trees: OnceLock<Box<[OnceLock<Tree>]>>,
    scoped_trees: [OnceLock<Tree>; 2],
    /// The numbers of the latest collective known to have failed, and of the one noted last. They
    /// differ if calls end out of order. They wrap, and change only under the endpoint's lock.
    latest_failure: AtomicI32,
    last_noted: AtomicI32,
    /// The numbers of the collectives that have begun and may be suspended.
    under_way: Mutex<SmallVec<[i32; 4]>>,
}

impl Team {
    /// `rank` receives on `context`.
    pub fn new(
        name: String,
        Address { rank, context }: Address,
        members: Vec<Address>,
        topology: Arc<Topology>,
    ) -> Team {
        let host = |member: &Address| topology.locations[member.rank].host;
        let is_on_one_host = members.iter().all(|it| host(it) == host(&members[0]));
        Team {
            name,
            context,
            own: members.iter().position(|member| member.rank == rank),
            hosts: (!is_on_one_host)
                .then(|| group_by_host(&members, host))
                .flatten(),
            is_on_one_host,
            members,
            topology,
            peers: OnceLock::new(),
            trees: OnceLock::new(),
            scoped_trees: Default::default(),
            latest_failure: AtomicI32::new(0),
            last_noted: AtomicI32::new(0),
            under_way: Mutex::default(),
        }
    }

    #[inline(always)]
    pub fn members(&self) -> &[Address] {
        &self.members
    }

    /// This rank's position; None for the far side of an intercommunicator.
    #[inline(always)]
    pub fn own(&self) -> Option<usize> {
        self.own
    }

    /// The positions on each host, if there are several hosts and one has several members.
    #[inline(always)]
    pub fn hosts(&self) -> Option<&[Vec<usize>]> {
        self.hosts.as_deref()
    }

    #[inline(always)]
    pub fn is_on_one_host(&self) -> bool {
        self.is_on_one_host
    }

    pub fn peers(&self) -> Option<&Peers> {
        self.peers.get()
    }

    pub(super) fn set_peers(&self, peers: Peers) {
        self.peers.get_or_init(|| peers);
    }

    /// Whether the ranks of this rank's host outnumber their CPUs.
    pub fn is_oversubscribed(&self) -> bool {
        self.topology.is_oversubscribed
    }

    /// The place of this rank, which is member `own`, in the tree from a root.
    #[inline(always)]
    pub fn tree(&self, root: usize, own: usize) -> &Tree {
        let size = self.members.len();
        let trees = (self.trees).get_or_init(|| (0..size).map(|_| OnceLock::new()).collect());
        trees[root].get_or_init(|| self.make_tree(0..size, root, own))
    }

    /// The same from the first of a scope's members, in terms of positions among them.
    pub fn tree_among(&self, scope: Scope, members: &[usize], own: usize) -> &Tree {
        self.scoped_trees[scope as usize]
            .get_or_init(|| self.make_tree(members.iter().copied(), 0, own))
    }

    #[cold]
    fn make_tree(&self, members: impl Iterator<Item = usize>, root: usize, own: usize) -> Tree {
        let locations = members.map(|it| self.topology.locations[self.members[it].rank]);
        Tree::new(
            &Vec::from_iter(locations),
            root,
            own,
            self.is_oversubscribed(),
        )
    }

    pub fn is_under_way(&self, sequence: i32) -> bool {
        lock(&self.under_way).contains(&sequence)
    }

    /// Members may then work on their collectives in different orders.
    pub fn has_several_under_way(&self) -> bool {
        lock(&self.under_way).len() > 1
    }

    /// Returns false if this failure is known already.
    pub fn note_failure(&self, sequence: i32) -> bool {
        if !self.has_failed_since(sequence) {
            self.latest_failure.store(sequence, Relaxed);
        }
        self.last_noted.swap(sequence, Relaxed) != sequence
    }

    /// Whether a failure explains a stray message of this collective.
    pub fn has_failed_since(&self, sequence: i32) -> bool {
        self.latest_failure.load(Relaxed).wrapping_sub(sequence) >= 0
    }

    /// The same for all members, and for no other team.
    pub fn id(&self) -> u64 {
        let first = self.members[0];
        (first.rank as u64) << 32 | u64::from(first.context as u32)
    }
}

/// A team for the time of one collective.
pub struct TeamLoan {
    team: Arc<Team>,
    _under_way: Option<UnderWay>,
}

impl Deref for TeamLoan {
    type Target = Team;

    #[inline(always)]
    fn deref(&self) -> &Team {
        &self.team
    }
}

struct UnderWay(Arc<Team>, i32);

impl UnderWay {
    #[inline(never)]
    fn new(team: Arc<Team>, sequence: i32) -> UnderWay {
        lock(&team.under_way).push(sequence);
        UnderWay(team, sequence)
    }
}

impl Drop for UnderWay {
    #[inline(never)]
    fn drop(&mut self) {
        lock(&self.0.under_way).retain(|it| *it != self.1);
    }
}

fn group_by_host(members: &[Address], host: impl Fn(&Address) -> usize) -> Option<Vec<Vec<usize>>> {
    let host = |position: &usize| host(&members[*position]);
    let mut positions: Vec<usize> = (0..members.len()).collect();
    positions.sort_by_key(host);
    let groups = positions.chunk_by(|a, b| host(a) == host(b));
    let mut groups: Vec<_> = groups.map(<[usize]>::to_vec).collect();
    groups.sort();
    (2..members.len()).contains(&groups.len()).then_some(groups)
}

/// The teams of one rank, by the context on which it receives.
#[derive(Default)]
pub(super) struct Teams {
    by_context: BTreeMap<i32, Arc<Team>>,
    /// Saves the next collective a lookup and two atomic operations.
    recent: Option<Arc<Team>>,
}

impl Teams {
    pub fn insert(&mut self, team: Team) {
        self.recent = None;
        self.by_context.insert(team.context, Arc::new(team));
    }

    pub fn remove(&mut self, context: i32) {
        self.recent = None;
        self.by_context.remove(&context);
    }

    pub fn get(&self, context: i32) -> Option<&Team> {
        self.by_context.get(&context).map(|team| &**team)
    }

    /// `suspendable` is the collective's number, if others may begin before it ends.
    #[inline(always)]
    pub fn borrow(&mut self, context: i32, suspendable: Option<i32>) -> Option<TeamLoan> {
        let recent = self.recent.take_if(|team| team.context == context);
        let team = recent.or_else(|| self.by_context.get(&context).cloned())?;
        let _under_way = suspendable.map(|sequence| UnderWay::new(team.clone(), sequence));
        Some(TeamLoan { team, _under_way })
    }

    #[inline(always)]
    pub fn give_back(&mut self, loan: TeamLoan) {
        self.recent = Some(loan.team);
    }

    pub fn name_of(&self, context: i32) -> String {
        name(self.get(context), context)
    }

    /// The name of the team that has this member.
    pub fn name_at(&self, member: Address) -> String {
        let mut teams = self.by_context.values();
        let found = teams.find(|team| team.members.contains(&member));
        name(found.map(|team| &**team), member.context)
    }
}

fn name(team: Option<&Team>, context: i32) -> String {
    team.map_or_else(|| format!("context {context}"), |team| team.name.clone())
}
