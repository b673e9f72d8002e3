//! Buffers past the usual limits where the job would otherwise stall, as when ranks send in a ring
//! before they receive.

use std::time::Duration;

use super::allowance::{Allowance, Look, Stall};
use super::error::{Error, Fault};
use super::incoming::{Incoming, Wire};
use super::settings::Settings;
use crate::job::Member;
use crate::os::clock::monotonic_nanos;
use crate::os::memory::Memory;

/// Under the default cap, a stall that is not certain buffers no further message past this.
const DOUBTFUL_BYTES: usize = 1 << 30;
/// What must stay free beside a copy that passes the default cap.
const SPARE_BYTES: usize = 64 << 20;
/// Looks come at first this often, and ever more seldom while a sender stays held back.
const LEAST_INTERVAL: Duration = Duration::from_micros(50);
const MOST_INTERVAL: Duration = Duration::from_millis(10);
const CPU_INTERVAL: Duration = Duration::from_millis(500);

/// The ranks that this rank's wait depends on, directly or through others.
struct Awaited {
    /// By rank. This rank is among them only on a cycle.
    includes: Vec<bool>,
    /// Those of them that are not blocked.
    running: Vec<usize>,
    are_certain: bool,
}

impl Awaited {
    /// What another host has said before `since` no longer counts.
    fn survey(member: &Member, since: Duration) -> Awaited {
        let mut awaited = Awaited {
            includes: vec![false; member.size()],
            running: Vec::new(),
            are_certain: true,
        };
        let (mut unvisited, mut includes_all) = (vec![member.rank()], false);
        while let Some(rank) = unvisited.pop() {
            let Some(blocked) = member.blocked(rank, since) else {
                awaited.running.push(rank);
                continue;
            };
            awaited.are_certain &= blocked.is_certain;
            let peers = match blocked.peer {
                Some(peer) => peer..peer + 1,
                None if std::mem::replace(&mut includes_all, true) => 0..0,
                None => 0..member.size(),
            };
            unvisited
                .extend(peers.filter(|it| !std::mem::replace(&mut awaited.includes[*it], true)));
        }
        awaited
    }
}

pub(super) struct Relief {
    settings: Settings,
    incoming: Allowance,
    outgoing: Allowance,
    /// When the looks at the present hold-up began, and when the next is due.
    since: Duration,
    due: Duration,
    /// The oldest message held back, and the state of the copies.
    hold_up: (Option<(usize, u64)>, u64, usize),
    /// The awaited ranks' processor time at some moment, and whether it was growing then.
    cpu: (Duration, Duration, bool),
}

impl Relief {
    pub fn new(settings: Settings) -> Relief {
        Relief {
            settings,
            incoming: Allowance::new(settings.allowance()),
            outgoing: Allowance::new(settings.buffer_cap),
            since: Duration::ZERO,
            due: Duration::ZERO,
            hold_up: (None, 0, 0),
            cpu: Default::default(),
        }
    }

    /// How long a thread may sleep before the next look; None if no sender is held back.
    pub fn time_left(&self, incoming: &Incoming, wire: &mut Wire) -> Option<Duration> {
        let is_copy_due = !self.settings.is_cap_hard && wire.outgoing.next_uncopied().is_some();
        (incoming.backlog().has_urged() || is_copy_due).then(|| self.due.saturating_sub(now()))
    }

    /// Takes a look if one is due. The board must show this rank's wait.
    pub fn look(
        &mut self,
        member: &Member,
        incoming: &mut Incoming,
        wire: &mut Wire,
    ) -> Result<(), Error> {
        if self.time_left(incoming, wire) != Some(Duration::ZERO) {
            return Ok(());
        }
        let oldest = incoming
            .urged()
            .next()
            .map(|(_, it)| (it.envelope.source, it.ordinal));
        let (now, hold_up) = (
            now(),
            (
                oldest,
                wire.outgoing.headway(),
                wire.outgoing.copied_bytes(),
            ),
        );
        if std::mem::replace(&mut self.hold_up, hold_up) != hold_up {
            self.since = now;
        }
        self.due = now + ((now - self.since) / 4).clamp(LEAST_INTERVAL, MOST_INTERVAL);
        let awaited = Awaited::survey(member, self.since);
        for rank in (0..member.size()).filter(|it| awaited.includes[*it]) {
            // The reviews report a silent host.
            let _ = wire.links.ask(rank);
        }
        let is_computing = self.are_computing(member, &awaited.running, now);
        let (matches, matched_bytes) = (incoming.matches(), incoming.matched_bytes());
        let own_wait = member.blocked(member.rank(), self.since);
        let look = |sender: usize, needed, headway| Look {
            now,
            stall: match awaited.running.is_empty() {
                true if awaited.are_certain && awaited.includes[sender] => Stall::Certain,
                true => Stall::Possible,
                false => Stall::Unlikely { is_computing },
            },
            needed,
            headway,
            matches,
            matched_bytes,
            is_awaited: own_wait.is_some_and(|it| it.peer.is_none_or(|peer| peer == sender)),
        };
        if let Some(bytes) = wire
            .outgoing
            .next_uncopied()
            .filter(|_| !self.settings.is_cap_hard)
        {
            let needed = wire.outgoing.copied_bytes() + bytes;
            let look = look(member.rank(), needed, wire.outgoing.headway());
            // The send itself fails if it cannot have its copy.
            if self.outgoing.admits(look) && (is_stall(&look) || has_memory(bytes)) {
                wire.outgoing.copy_next(has_memory(bytes));
                wire.outgoing
                    .set_copy_limit(self.outgoing.limit().max(copy_limit(&look, wire)));
                self.due = now;
            }
        }
        let on_cycle = (incoming.urged()).find(|(_, it)| awaited.includes[it.envelope.source]);
        let Some((id, message)) = on_cycle.or_else(|| incoming.urged().next()) else {
            return Ok(());
        };
        let (bytes, buffered) = (message.missing, incoming.backlog().bytes());
        let others = buffered - message.charged;
        let look = look(
            message.envelope.source,
            buffered + bytes,
            incoming.backlog().headway(),
        );
        let cap = self.settings.buffer_cap;
        let is_allowed = match self.settings.is_cap_hard {
            true => others < cap,
            false => others < DOUBTFUL_BYTES || look.stall == Stall::Certain,
        };
        if !is_allowed || !self.incoming.admits(look) {
            return Ok(());
        }
        if look.needed > cap && !has_memory(bytes) {
            return match is_stall(&look) {
                true => Err(Fault::OutOfMemory { bytes }.into()),
                false => Ok(()),
            };
        }
        self.due = now;
        incoming.set_allowance(self.incoming.limit().min(cap));
        incoming.relieve(wire, id)
    }

    fn are_computing(&mut self, member: &Member, ranks: &[usize], now: Duration) -> bool {
        let (at, before, _) = self.cpu;
        if now - at >= CPU_INTERVAL && !ranks.is_empty() {
            let used = ranks.iter().map(|rank| member.cpu_time(*rank)).sum();
            self.cpu = (now, used, before.abs_diff(used) > (now - at) / 10);
        }
        self.cpu.2
    }
}

/// After a certain stall, the next few short copies need no look of their own.
fn copy_limit(look: &Look, wire: &Wire) -> usize {
    const STEP_BYTES: usize = 4 << 20;
    usize::from(look.stall == Stall::Certain) * (wire.outgoing.copied_bytes() + STEP_BYTES)
}

fn is_stall(look: &Look) -> bool {
    !matches!(look.stall, Stall::Unlikely { .. })
}

/// The kernel would grant the memory, and kill a process once it is touched.
fn has_memory(bytes: usize) -> bool {
    bytes.saturating_add(SPARE_BYTES) <= Memory::read().available
}

fn now() -> Duration {
    Duration::from_nanos(monotonic_nanos())
}
