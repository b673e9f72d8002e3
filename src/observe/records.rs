//! Reading a job's batches back.

use std::collections::BTreeMap;

use super::batch::{Batch, Name, Site, Span, Total};

/// A job's records. Events are many, so they stay encoded.
pub struct Records<'a> {
    encoded: &'a [u8],
    /// None for a rank that left no record.
    pub(super) ranks: Vec<Option<RankRecord>>,
    /// When the first rank began, and when the last ended.
    pub(super) began: u64,
    pub(super) ended: u64,
    /// All ranks have kept the spans that hold a multiple of it.
    pub(super) tick: u64,
}

/// The sum of a rank's batches.
#[derive(Default)]
pub(super) struct RankRecord {
    names: Vec<String>,
    pub elapsed: u64,
    pub sites: BTreeMap<Site, Total>,
    pub phases: BTreeMap<Name, Total>,
    sampled_inside: u64,
    sampled_waiting: u64,
    pub messages: u64,
    pub bytes: Vec<u64>,
    pub spans: Vec<Span>,
}

impl RankRecord {
    pub fn text(&self, name: Name) -> &str {
        self.names.get(name as usize).map_or("", String::as_str)
    }

    /// The call, the line and the phase, which unlike their numbers are the same on all ranks.
    pub fn texts(&self, site: Site) -> [&str; 3] {
        [site.call, site.line, site.phase].map(|it| self.text(it))
    }

    /// The time in calls, less the share in which another thread worked or was in a call too.
    pub fn waiting(&self) -> u64 {
        let inside: u64 = self.sites.values().map(|it| it.waiting).sum();
        let waiting = (u128::from(inside) * u128::from(self.sampled_waiting))
            .checked_div(self.sampled_inside.into());
        waiting.map_or(inside, |it| it as u64).min(self.elapsed)
    }

    fn add(&mut self, batch: Batch, ranks: usize) {
        self.names.extend(batch.names);
        self.elapsed += batch.elapsed;
        add_totals(&mut self.sites, batch.sites);
        add_totals(&mut self.phases, batch.phases);
        self.sampled_inside += batch.sampled_inside;
        self.sampled_waiting += batch.sampled_waiting;
        self.messages += batch.messages;
        self.bytes.resize(ranks, 0);
        for (sum, bytes) in self.bytes.iter_mut().zip(batch.bytes) {
            *sum += bytes;
        }
        self.spans.extend(batch.spans);
    }
}

fn add_totals<K: Ord>(sums: &mut BTreeMap<K, Total>, totals: BTreeMap<K, Total>) {
    for (key, total) in totals {
        sums.entry(key).or_default().add(total);
    }
}

impl<'a> Records<'a> {
    pub fn new(encoded: &'a [u8], ranks: usize) -> Records<'a> {
        let mut records = Records {
            encoded,
            ranks: (0..ranks).map(|_| None).collect(),
            began: u64::MAX,
            ended: 0,
            tick: 1,
        };
        for batch in records.batches() {
            records.began = records.began.min(batch.began);
            records.ended = records.ended.max(batch.began + batch.elapsed);
            records.tick = records.tick.max(batch.tick);
            let record = records.ranks[batch.rank].get_or_insert_default();
            record.add(batch, ranks);
        }
        records
    }

    /// A batch that a killed rank left incomplete is skipped.
    pub(super) fn batches(&self) -> impl Iterator<Item = Batch> + use<'a> {
        let (frames, ranks) = (self.encoded.split(|byte| *byte == 0), self.ranks.len());
        let batches = frames.filter_map(|it| postcard::from_bytes_cobs(&mut it.to_vec()).ok());
        batches.filter(move |batch: &Batch| batch.rank < ranks)
    }

    /// The ranks that left a record.
    pub(super) fn recorded(&self) -> impl Iterator<Item = (usize, &RankRecord)> {
        (self.ranks.iter().enumerate()).filter_map(|(rank, it)| Some((rank, it.as_ref()?)))
    }
}
