//! Who belongs to a communicator.

use std::sync::Arc;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

use super::error::{Error, Fault};
use super::session::Session;
use super::state::State;

/// In the note of a collective's message: the sender has given that collective up.
pub const FAILURE: u64 = 1 << 63;

/// A member: its rank in the job, and the context on which it receives.
#[derive(Clone, Copy, Debug)]
pub struct Seat {
    pub rank: usize,
    pub context: i32,
}

pub struct Team {
    pub name: String,
    context: i32,
    pub seats: Vec<Seat>,
    /// This rank's seat; None for the far side of an intercommunicator.
    pub own: Option<usize>,
    /// The seats on each host, if there are several hosts and one has several seats.
    pub hosts: Option<Vec<Vec<usize>>>,
    /// Whether the job has only one host.
    pub is_on_one_host: bool,
    /// The number of the last collective begun, and of the last known to have failed. They wrap,
    /// and change only under the endpoint's lock.
    sequence: AtomicI32,
    last_failure: AtomicI32,
}

impl Team {
    /// Numbers a new collective. The number is the tag of its messages.
    #[inline(always)]
    pub fn next_sequence(&self) -> i32 {
        let sequence = self.sequence.load(Relaxed).wrapping_add(1);
        self.sequence.store(sequence, Relaxed);
        sequence
    }

    pub fn note_failure(&self, sequence: i32) {
        self.last_failure.store(sequence, Relaxed);
    }

    /// Whether a failure explains a stray message of this collective.
    pub fn has_failed_since(&self, sequence: i32) -> bool {
        self.last_failure.load(Relaxed).wrapping_sub(sequence) >= 0
    }

    /// The same for all members, and for no other team.
    pub fn id(&self) -> u64 {
        let first = self.seats[0];
        (first.rank as u64) << 32 | u64::from(first.context as u32)
    }
}

fn group_by_host(seats: &[Seat], hosts: &[usize]) -> Option<Vec<Vec<usize>>> {
    let host = |member: &usize| hosts[seats[*member].rank];
    let mut members: Vec<usize> = (0..seats.len()).collect();
    members.sort_by_key(host);
    let groups = members.chunk_by(|a, b| host(a) == host(b));
    let mut groups: Vec<_> = groups.map(<[usize]>::to_vec).collect();
    groups.sort();
    (2..seats.len()).contains(&groups.len()).then_some(groups)
}

impl Session<'_> {
    /// Records the team for which this rank receives on `context`.
    pub fn register(&mut self, context: i32, name: String, seats: Vec<Seat>) -> Result<(), Error> {
        let state = self.state()?;
        seats.iter().try_for_each(|it| state.check_rank(it.rank))?;
        let team = Team {
            name,
            context,
            own: seats.iter().position(|seat| seat.rank == state.rank),
            hosts: (state.member.hosts()).and_then(|hosts| group_by_host(&seats, hosts)),
            is_on_one_host: state.member.hosts().is_none(),
            seats,
            sequence: AtomicI32::new(0),
            last_failure: AtomicI32::new(0),
        };
        state.recent_team = None;
        state.teams.insert(context, Arc::new(team));
        Ok(())
    }

    pub fn release(&mut self, context: i32) -> Result<(), Error> {
        let state = self.state()?;
        state.teams.remove(&context);
        state.recent_team = None;
        Ok(())
    }

    /// Lends a team for one collective. Giving it back saves the next a lookup and two atomic
    /// operations.
    #[inline(always)]
    pub fn borrow_team(&mut self, context: i32) -> Result<Arc<Team>, Error> {
        let state = self.state()?;
        let recent = state.recent_team.take_if(|team| team.context == context);
        let team = recent.or_else(|| state.teams.get(&context).cloned());
        team.ok_or_else(|| Fault::NoTeam.into())
    }

    #[inline(always)]
    pub fn return_team(&mut self, team: Arc<Team>) {
        if let Ok(state) = self.state() {
            state.recent_team = Some(team);
        }
    }
}

impl State {
    pub fn name_of(&self, context: i32) -> String {
        match self.teams.get(&context) {
            Some(team) => team.name.clone(),
            None => format!("context {context}"),
        }
    }

    /// The name of the team for which `seat` is one.
    pub fn name_at(&self, seat: Seat) -> String {
        let is_seat = |it: &Seat| it.rank == seat.rank && it.context == seat.context;
        match self
            .teams
            .values()
            .find(|team| team.seats.iter().any(is_seat))
        {
            Some(team) => team.name.clone(),
            None => format!("context {}", seat.context),
        }
    }

    /// The ranks that may send on one of this rank's contexts.
    pub fn senders_on(&self, context: i32) -> Vec<usize> {
        match self.teams.get(&context) {
            Some(team) => team.seats.iter().map(|seat| seat.rank).collect(),
            None => (0..self.size()).collect(),
        }
    }
}
