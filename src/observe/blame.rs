//! Who kept the others waiting.
//!
//! At each tick, a wait is followed from rank to rank until one is found that computes. So a late
//! rank gets the blame, and not a rank that only passes its messages on, as in a collective.

use std::collections::BTreeMap;

use super::batch::{Activity, Awaited, Span};
use super::records::Records;
use super::spans::TICKS;

/// In nanoseconds, as sampled.
#[derive(Default)]
pub(super) struct Blame<'a> {
    /// By rank, how long other ranks waited for it, summed over them.
    pub caused: Vec<u64>,
    /// By call, line and phase.
    pub sites: BTreeMap<[&'a str; 3], SiteBlame>,
}

#[derive(Default)]
pub(super) struct SiteBlame {
    pub sampled: u64,
    /// The part of that for which each rank is to blame.
    pub by_rank: BTreeMap<usize, u64>,
}

/// What a rank does at a tick.
#[derive(Clone, Copy, PartialEq)]
enum Doing {
    Computing,
    Waiting(Awaited),
    /// Its wait has been followed, to this rank or to none that computes.
    HeldUpBy(Option<usize>),
}

impl<'a> Blame<'a> {
    pub fn of(records: &'a Records) -> Blame<'a> {
        let length = records.ended.saturating_sub(records.began);
        let tick = (length / (2 * TICKS)).next_power_of_two().max(records.tick);
        let mut ticks: BTreeMap<u64, Vec<(usize, &Span)>> = BTreeMap::new();
        for (rank, record) in records.recorded() {
            for span in &record.spans {
                for index in span.from.div_ceil(tick)..span.to.div_ceil(tick) {
                    ticks.entry(index).or_default().push((rank, span));
                }
            }
        }
        let mut blame = Blame {
            caused: vec![0; records.ranks.len()],
            ..Blame::default()
        };
        for (index, spans) in ticks {
            blame.add_tick(records, (index, tick), spans);
        }
        blame
    }

    fn add_tick(
        &mut self,
        records: &'a Records,
        (index, nanos): (u64, u64),
        mut spans: Vec<(usize, &Span)>,
    ) {
        // Of a rank's threads the last counts: one that works, or else not the patient listener.
        spans.sort_by_key(|(_, it)| (matches!(it.activity, Activity::Work), it.from));
        let mut doing = vec![Doing::Computing; records.ranks.len()];
        for (rank, span) in &spans {
            doing[*rank] = match span.activity {
                Activity::Call(_, awaited) => Doing::Waiting(awaited),
                Activity::Work => Doing::Computing,
            };
        }
        // Those that Finalize waits for take turns at the blame.
        let busy = Vec::from_iter((0..doing.len()).filter(|it| doing[*it] == Doing::Computing));
        let late = (index as usize).checked_rem(busy.len()).map(|it| busy[it]);
        for (rank, span) in spans {
            let (Activity::Call(site, awaited), Some(record)) =
                (span.activity, &records.ranks[rank])
            else {
                continue;
            };
            let site = self.sites.entry(record.texts(site)).or_default();
            site.sampled += nanos;
            if let Some(culprit) = follow(&mut doing, awaited, late) {
                *site.by_rank.entry(culprit).or_default() += nanos;
            }
        }
        for rank in 0..doing.len() {
            if doing[rank] != Doing::Computing
                && let Some(culprit) = follow(&mut doing, Awaited::Rank(rank), late)
            {
                self.caused[culprit] += nanos;
            }
        }
    }
}

/// The computing rank at the end of a chain of waits. None if they form a cycle, as in a transfer.
fn follow(doing: &mut [Doing], mut awaited: Awaited, late: Option<usize>) -> Option<usize> {
    let mut chain = Vec::new();
    let culprit = loop {
        let rank = match awaited {
            Awaited::Rank(rank) if rank < doing.len() => rank,
            Awaited::Everybody => break late,
            _ => break None,
        };
        match doing[rank] {
            Doing::Computing => break Some(rank),
            Doing::HeldUpBy(culprit) => break culprit,
            Doing::Waiting(next) => awaited = next,
        }
        doing[rank] = Doing::HeldUpBy(None);
        chain.push(rank);
    };
    for rank in chain {
        doing[rank] = Doing::HeldUpBy(culprit);
    }
    culprit
}
