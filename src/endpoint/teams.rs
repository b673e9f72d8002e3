//! Who belongs to a communicator.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

use super::message::Address;

pub struct Team {
    name: String,
    context: i32,
    members: Vec<Address>,
    own: Option<usize>,
    hosts: Option<Vec<Vec<usize>>>,
    is_on_one_host: bool,
    /// The number of the last collective known to have failed. It wraps, and changes only under
    /// the endpoint's lock.
    last_failure: AtomicI32,
}

impl Team {
    /// `rank` receives on `context`. `hosts` gives each rank's host, if the job has several.
    pub(super) fn new(
        name: String,
        Address { rank, context }: Address,
        members: Vec<Address>,
        hosts: Option<&[usize]>,
    ) -> Team {
        Team {
            name,
            context,
            own: members.iter().position(|member| member.rank == rank),
            hosts: hosts.and_then(|hosts| group_by_host(&members, hosts)),
            is_on_one_host: hosts.is_none(),
            members,
            last_failure: AtomicI32::new(0),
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

    /// Whether the job has only one host.
    #[inline(always)]
    pub fn is_on_one_host(&self) -> bool {
        self.is_on_one_host
    }

    /// Returns false if this failure is known already.
    pub fn note_failure(&self, sequence: i32) -> bool {
        self.last_failure.swap(sequence, Relaxed) != sequence
    }

    /// Whether a failure explains a stray message of this collective.
    pub fn has_failed_since(&self, sequence: i32) -> bool {
        self.last_failure.load(Relaxed).wrapping_sub(sequence) >= 0
    }

    /// The same for all members, and for no other team.
    pub fn id(&self) -> u64 {
        let first = self.members[0];
        (first.rank as u64) << 32 | u64::from(first.context as u32)
    }
}

fn group_by_host(members: &[Address], hosts: &[usize]) -> Option<Vec<Vec<usize>>> {
    let host = |position: &usize| hosts[members[*position].rank];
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

    #[inline(always)]
    pub fn borrow(&mut self, context: i32) -> Option<Arc<Team>> {
        let recent = self.recent.take_if(|team| team.context == context);
        recent.or_else(|| self.by_context.get(&context).cloned())
    }

    #[inline(always)]
    pub fn give_back(&mut self, team: Arc<Team>) {
        self.recent = Some(team);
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
