//! A sample of a rank's waits, of bounded size however long the job runs.
//!
//! A span is kept if it holds a multiple of the tick, a power of two that doubles as the
//! job goes on. So at each multiple of the longest tick, what every rank was doing is known.

use super::batch::{Activity, Awaited, Site, Span};

/// A cycle lasts from one to two times so many ticks.
pub(super) const TICKS: u64 = 4096;

#[derive(Default)]
pub(super) struct Spans {
    kept: Vec<Span>,
    began: Option<u64>,
    doublings: u32,
}

impl Spans {
    pub fn push(&mut self, from: u64, to: u64, activity: Activity) {
        let span = Span { from, to, activity };
        let began = *self.began.get_or_insert(span.from);
        while span.to.saturating_sub(began) / self.tick() > 2 * TICKS {
            self.doublings += 1;
            let tick = self.tick();
            self.kept.retain(|it| holds_multiple(it, tick));
        }
        if holds_multiple(&span, self.tick()) {
            self.kept.push(span);
        }
    }

    /// The polls at a site, from some time on, turn out to have been waiting for this rank.
    pub fn resolve(&mut self, site: Site, since: u64, rank: usize) {
        for span in self.kept.iter_mut().rev().take_while(|it| it.to > since) {
            if span.activity == Activity::Call(site, Awaited::Somebody) {
                span.activity = Activity::Call(site, Awaited::Rank(rank));
            }
        }
    }

    /// The spans and their tick.
    pub fn take(&mut self) -> (Vec<Span>, u64) {
        let tick = self.tick();
        (std::mem::take(self).kept, tick)
    }

    fn tick(&self) -> u64 {
        1 << self.doublings
    }
}

fn holds_multiple(span: &Span, tick: u64) -> bool {
    span.from.next_multiple_of(tick) < span.to
}
