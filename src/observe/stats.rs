//! The tables of `--stats`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::iter::once;

use super::batch::Total;
use super::blame::{Blame, SiteBlame};
use super::grid::grid;
use super::records::{RankRecord, Records};

/// The most call sites, and the most phases, to show.
const MOST_ROWS: usize = 20;

/// A site names so many ranks at most, each to blame for at least a tenth of its time.
const MOST_BLAMED: usize = 3;

/// A site that has less of the job's time than one part in so many has too few samples to name any.
const SHARE_TO_BLAME: u64 = 500;

/// The time of each rank, phase and call site, and the bytes between ranks.
pub fn tables(records: &Records) -> String {
    let blame = Blame::of(records);
    let tables = [
        Some(rank_table(records, &blame)),
        phase_table(records),
        site_table(records, &blame),
        Some(byte_table(records)),
    ];
    Vec::from_iter(tables.into_iter().flatten()).join("\n\n")
}

fn rank_table(records: &Records, blame: &Blame) -> String {
    let headings = [
        "rank",
        "computing (s)",
        "waiting (s)",
        "waiting",
        "calls",
        "messages sent",
        "others waited for it (s)",
    ];
    let rows = rank_rows(records, headings.len() - 1, |rank, record| {
        let waiting = record.waiting();
        let calls: u64 = record.sites.values().map(|it| it.count).sum();
        vec![
            seconds(record.elapsed - waiting),
            seconds(waiting),
            percent(waiting, record.elapsed),
            calls.to_string(),
            record.messages.to_string(),
            seconds(blame.caused[rank]),
        ]
    });
    let title = "Time from MPI.Init to MPI.Finalize";
    grid(title, &headings, headings.len(), &rows)
}

fn phase_table(records: &Records) -> Option<String> {
    let mut phases: BTreeMap<&str, Vec<(usize, Total)>> = BTreeMap::new();
    for (rank, record) in records.recorded() {
        for (name, total) in &record.phases {
            let of_phase = phases.entry(record.text(*name)).or_default();
            of_phase.push((rank, *total));
        }
    }
    let rows = phases.into_iter().filter_map(|(name, ranks)| {
        let mut sum = Total::default();
        ranks.iter().for_each(|(_, total)| sum.add(*total));
        let (slowest, most) = ranks.iter().max_by_key(|(_, total)| total.computing)?;
        let least = ranks.iter().map(|(_, total)| total.computing).min()?;
        let time = sum.computing + sum.waiting;
        let cells = vec![
            seconds(time),
            percent(sum.waiting, time),
            sum.count.to_string(),
            name.to_owned(),
            format!("{} to {}", seconds(least), seconds(most.computing)),
            format!("rank {slowest}"),
        ];
        Some((time, cells))
    });
    let headings = [
        "time (s)",
        "waiting",
        "passes",
        "phase",
        "a rank computes (s)",
        "slowest",
    ];
    longest("Phases, summed over the ranks", &headings, rows.collect())
}

fn site_table(records: &Records, blame: &Blame) -> Option<String> {
    let mut sites: BTreeMap<[&str; 3], Total> = BTreeMap::new();
    for (_, record) in records.recorded() {
        for (site, total) in &record.sites {
            sites.entry(record.texts(*site)).or_default().add(*total);
        }
    }
    let whole: u64 = records.recorded().map(|(_, it)| it.elapsed).sum();
    let rows = sites.into_iter().map(|(site, total)| {
        let [call, line, phase] = site.map(str::to_owned);
        let is_long = total.waiting >= whole / SHARE_TO_BLAME;
        let blamed = blame.sites.get(&site).filter(|_| is_long);
        let cells = vec![
            seconds(total.waiting),
            percent(total.waiting, whole),
            total.count.to_string(),
            call,
            line,
            phase,
            blamed.map(culprits).unwrap_or_default(),
        ];
        (total.waiting, cells)
    });
    let headings = [
        "time (s)",
        "of job",
        "calls",
        "call",
        "at",
        "phase",
        "waited for",
    ];
    let title = "Call sites, summed over the ranks";
    longest(title, &headings, rows.collect())
}

fn culprits(site: &SiteBlame) -> String {
    let mut ranks = Vec::from_iter(&site.by_rank);
    ranks.sort_by_key(|(_, nanos)| Reverse(**nanos));
    let named = (ranks.iter().take(MOST_BLAMED)).filter(|(_, nanos)| **nanos * 10 >= site.sampled);
    let text =
        |(rank, nanos): &(_, &u64)| format!("rank {rank} ({})", percent(**nanos, site.sampled));
    match Vec::from_iter(named.map(text)).join(", ") {
        none if none.is_empty() && site.by_rank.values().sum::<u64>() * 2 > site.sampled => {
            "many ranks".into()
        }
        named => named,
    }
}

fn byte_table(records: &Records) -> String {
    let ranks = records.ranks.len();
    let destinations = (0..ranks).map(|rank| format!("to {rank}"));
    let headings = Vec::from_iter(once("from".into()).chain(destinations));
    let rows = rank_rows(records, ranks, |_, record| {
        record.bytes.iter().map(u64::to_string).collect()
    });
    grid("Bytes sent", &headings, headings.len(), &rows)
}

/// A rank that left no record shows dashes.
fn rank_rows(
    records: &Records,
    columns: usize,
    cells: impl Fn(usize, &RankRecord) -> Vec<String>,
) -> Vec<Vec<String>> {
    let row = |(rank, record): (usize, &Option<RankRecord>)| {
        let cells = (record.as_ref()).map_or(vec!["-".into(); columns], |it| cells(rank, it));
        once(rank.to_string()).chain(cells).collect()
    };
    records.ranks.iter().enumerate().map(row).collect()
}

/// The rows that took longest, each of which starts with three numbers.
fn longest(title: &str, headings: &[&str], mut rows: Vec<(u64, Vec<String>)>) -> Option<String> {
    rows.sort_by_key(|(nanos, _)| Reverse(*nanos));
    let rest = rows.split_off(rows.len().min(MOST_ROWS));
    let rows = Vec::from_iter(rows.into_iter().map(|(_, cells)| cells));
    let mut table = grid(title, headings, 3, &rows);
    if !rest.is_empty() {
        let time = seconds(rest.iter().map(|(nanos, _)| nanos).sum());
        table += &format!("\nand {} more, with {time} s in all", rest.len());
    }
    (!rows.is_empty()).then_some(table)
}

fn seconds(nanos: u64) -> String {
    format!("{:.3}", nanos as f64 / 1e9)
}

fn percent(part: u64, whole: u64) -> String {
    format!("{:.0}%", part as f64 * 100.0 / whole.max(1) as f64)
}
