//! Why the ranks are stuck: the mismatches and the cycle among their waits.

use std::collections::BTreeMap;

use super::blocked_state::{BlockedState, Collective, Unmatched, Wait};
use crate::job::ranks::name_ranks;

/// A job of many ranks repeats one mistake many times.
const FINDINGS_PER_KIND: usize = 3;
const CYCLE_STEPS: usize = 6;

/// One sentence per finding. `states` is indexed by rank, with `None` for a rank not blocked.
pub(super) fn diagnose(states: &[Option<BlockedState>]) -> Vec<String> {
    let kinds = [
        caps(states),
        mistaken_collectives(states),
        stray_messages(states),
        collectives(states),
        early_finalizers(states),
        Vec::from_iter(cycle(states)),
    ];
    let first_few = |findings: Vec<String>| findings.into_iter().take(FINDINGS_PER_KIND);
    kinds.into_iter().flat_map(first_few).collect()
}

fn blocked(states: &[Option<BlockedState>]) -> impl Iterator<Item = (usize, &BlockedState)> {
    let ranks = states.iter().enumerate();
    ranks.filter_map(|(rank, state)| Some((rank, state.as_ref()?)))
}

fn waits(states: &[Option<BlockedState>]) -> impl Iterator<Item = (usize, &Wait)> {
    blocked(states).flat_map(|(rank, state)| state.waits.iter().map(move |wait| (rank, wait)))
}

/// `rank` comes from shared memory, and may be no rank at all.
fn waits_of(states: &[Option<BlockedState>], rank: usize) -> &[Wait] {
    let state = states.get(rank).and_then(Option::as_ref);
    state.map_or(&[], |state| &state.waits)
}

fn caps(states: &[Option<BlockedState>]) -> Vec<String> {
    let finding = |(rank, state): (usize, &BlockedState)| {
        Some(format!(
            "Buffer cap: rank {rank} has buffered its limit of {} bytes. Receive sooner, or raise \
             it with sysvrun --buffer-cap SIZE or -Dsysvdev.bufferCap=SIZE.",
            state.at_cap?
        ))
    };
    blocked(states).filter_map(finding).collect()
}

fn stray_messages(states: &[Option<BlockedState>]) -> Vec<String> {
    let finding = |(rank, wait): (usize, &Wait)| {
        let unmatched = &states[rank].as_ref()?.unmatched;
        let from_peer = |source| wait.peer.is_none_or(|peer| peer == source);
        let messages = unmatched.iter().filter(|it| it.collective.is_none());
        let closest = messages.max_by_key(|message| {
            let same_tag = wait.tag.is_none_or(|tag| tag == message.tag);
            let same_communicator = message.communicator == wait.communicator;
            (from_peer(message.source), same_communicator, same_tag)
        })?;
        let (wanted, found) = match (wait.peer, wait.tag) {
            (Some(peer), _) if peer != closest.source => (
                format!("from rank {peer}"),
                format!("with tag {}", closest.tag),
            ),
            _ if wait.communicator != closest.communicator => (
                format!("on {}", wait.communicator),
                format!("on {}", closest.communicator),
            ),
            (_, Some(tag)) if tag != closest.tag => (
                format!("with tag {tag}"),
                format!("with tag {}", closest.tag),
            ),
            _ => return None,
        };
        Some(format!(
            "Mismatch: rank {rank} waits for a message {wanted}, but one from rank {} {found} \
             ({} bytes) is waiting.",
            closest.source, closest.bytes
        ))
    };
    let receives = waits(states).filter(|(_, wait)| wait.is_point_to_point() && !wait.sending);
    receives.filter_map(finding).collect()
}

/// A receive that waits for what a collective has sent, or the other way round.
fn mistaken_collectives(states: &[Option<BlockedState>]) -> Vec<String> {
    let finding = |(rank, wait): (usize, &Wait)| {
        let state = states[rank].as_ref()?;
        let is_meant = |it: &&Unmatched| {
            wait.peer.is_none_or(|peer| peer == it.source)
                && it.communicator == wait.communicator
                && it.collective.is_some() != wait.collective.is_some()
        };
        // Another thread of the rank may be the one to take it.
        let sent = state
            .unmatched
            .iter()
            .find(is_meant)
            .filter(|_| state.waits.len() == 1)?;
        let how = match &sent.collective {
            Some(collective) => format!("called {collective}"),
            None => format!("sent an ordinary message with tag {}", sent.tag),
        };
        Some(format!(
            "Mismatch: rank {rank} waits in {}, but rank {} {how}. No receive matches a \
             collective; every rank must make the collective call.",
            wait.call, sent.source
        ))
    };
    let receives = waits(states).filter(|(_, wait)| !wait.in_finalize && !wait.sending);
    receives.filter_map(finding).collect()
}

fn collectives(states: &[Option<BlockedState>]) -> Vec<String> {
    let mut callers = BTreeMap::<(Collective, &str), Vec<usize>>::new();
    for (rank, wait) in waits(states).filter(|(_, wait)| !wait.in_finalize) {
        if let Some(collective) = wait.collective {
            let key = (collective, wait.call.as_str());
            callers.entry(key).or_default().push(rank);
        }
    }
    let has_threads = |rank: &usize| waits_of(states, *rank).len() > 1;
    let neighbours = callers.iter().zip(callers.iter().skip(1));
    let findings = neighbours.filter_map(|(((a, a_call), a_ranks), ((b, b_call), b_ranks))| {
        // A rank may rightly be a collective ahead of another, so only the same turn can clash.
        let difference = match (a.team == b.team, a.sequence == b.sequence) {
            // Threads may call collectives on several communicators at once.
            (false, _) if a_ranks.iter().chain(b_ranks).any(has_threads) => return None,
            (false, _) => " on another communicator",
            (true, false) => return None,
            (true, true) if a_call == b_call => " with other arguments",
            (true, true) => "",
        };
        Some(format!(
            "Mismatch: {} called {a_call}, but {} called {b_call}{difference}. All ranks of a \
             communicator must call the same collectives in the same order.",
            name_ranks(a_ranks),
            name_ranks(b_ranks),
        ))
    });
    findings.collect()
}

fn early_finalizers(states: &[Option<BlockedState>]) -> Vec<String> {
    let finalizers = waits(states).filter(|(_, wait)| wait.in_finalize);
    let finalizers: Vec<usize> = finalizers.map(|(rank, _)| rank).collect();
    let finding = |(rank, wait): (usize, &Wait)| {
        let gone = match wait.peer {
            Some(peer) => finalizers.contains(&peer).then(|| vec![peer])?,
            None => (!finalizers.is_empty()).then(|| finalizers.clone())?,
        };
        Some(format!(
            "Mismatch: rank {rank} is still in {}, but {} already called MPI.Finalize.",
            wait.call,
            name_ranks(&gone)
        ))
    };
    let others = waits(states).filter(|(_, wait)| !wait.in_finalize);
    others.filter_map(finding).collect()
}

/// Whom `rank` waits for. In a collective that names no peer, it is a rank that is blocked on
/// this one instead of taking part.
fn awaited(states: &[Option<BlockedState>], rank: usize) -> Option<usize> {
    let own = waits_of(states, rank).iter();
    own.filter(|wait| !wait.in_finalize).find_map(|wait| {
        wait.peer.or_else(|| {
            wait.collective?;
            let mut absent = waits(states).filter(|(_, it)| it.is_point_to_point());
            let found = absent
                .find(|(_, it)| it.peer == Some(rank) && it.communicator == wait.communicator);
            found.map(|(peer, _)| peer)
        })
    })
}

fn cycle(states: &[Option<BlockedState>]) -> Option<String> {
    let mut visited = vec![false; states.len()];
    let ring = (0..states.len()).find_map(|start| {
        let (mut path, mut rank) = (Vec::new(), start);
        while !std::mem::replace(visited.get_mut(rank)?, true) {
            path.push(rank);
            rank = awaited(states, rank)?;
        }
        Some(path.split_off(path.iter().position(|&earlier| earlier == rank)?))
    })?;
    let steps = ring[1..].iter().chain(&ring[..1]);
    let mut steps: Vec<_> = steps.map(|rank| format!("waits for rank {rank}")).collect();
    if steps.len() > CYCLE_STEPS {
        steps.truncate(CYCLE_STEPS - 1);
        let (length, first) = (ring.len(), ring[0]);
        steps.push(format!(
            "leads back to rank {first}, in a ring of {length} ranks"
        ));
    }
    Some(format!(
        "Cycle: rank {} {}.",
        ring[0],
        steps.join(", which ")
    ))
}
