//! Which ranks have failed alike, so that only the first of them prints its stack trace.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::Ordering::SeqCst;

use super::board::Board;
use super::exit::ExitReason;

/// A claim is a fingerprint, and in these low bits one more than the rank.
const RANK_MASK: u64 = 0xffff;

/// The fingerprint of every failure that only follows from the loss of another rank.
const PEER_LOST: u64 = 0;

/// The ranks that failed in one way.
pub struct Alike {
    /// The one that printed.
    pub first: usize,
    pub others: Vec<usize>,
    pub is_peer_lost: bool,
}

impl Board {
    /// Whether another rank has printed the like of `trace`, so that the launcher names this one
    /// instead. `None` stands for the loss of another rank.
    pub fn is_repeat(&self, rank: usize, is_fatal: bool, trace: Option<&str>) -> bool {
        let Ok(entry) = self.entry(rank) else {
            return false;
        };
        // The launcher speaks only of ranks that fail, and another thread's exception fails none.
        let fails = is_fatal || matches!(self.exit_reason(rank), Some(ExitReason::Threw(_)));
        if !fails || !self.is_supervised() || entry.failed_like.load(SeqCst) != 0 {
            return false;
        }
        let own = trace.map_or(PEER_LOST, fingerprint) & !RANK_MASK | (rank as u64 + 1);
        let mut claims = self.entries().iter().map(|it| {
            let earlier = it.claim.compare_exchange(0, own, SeqCst, SeqCst);
            earlier.err().unwrap_or(own)
        });
        let first = claims.find(|claim| (claim ^ own) & !RANK_MASK == 0);
        let first = first.unwrap_or(own);
        entry.failed_like.store((first & RANK_MASK) as u32, SeqCst);
        first != own
    }

    /// In the order in which they first occurred.
    pub fn failures_alike(&self) -> Vec<Alike> {
        let group = |claim: u64| {
            let first = ((claim & RANK_MASK) as usize).checked_sub(1)?;
            let is_like = |rank: &usize| {
                *rank != first
                    && self.entries()[*rank].failed_like.load(SeqCst) as usize == first + 1
            };
            Some(Alike {
                first,
                others: (0..self.size()).filter(is_like).collect(),
                is_peer_lost: claim & !RANK_MASK == PEER_LOST,
            })
        };
        let claims = self.entries().iter().map(|entry| entry.claim.load(SeqCst));
        claims.map_while(group).collect()
    }

    /// Records that a rank has read the empty input that the launcher gave it.
    pub fn record_empty_read(&self, rank: usize) {
        if let Ok(entry) = self.entry(rank) {
            entry.has_read_input.store(1, SeqCst);
        }
    }

    pub fn has_read_empty_input(&self, rank: usize) -> bool {
        (self.entries().get(rank)).is_some_and(|entry| entry.has_read_input.load(SeqCst) != 0)
    }
}

/// Traces are alike if their frames are, and their messages differ only in words with digits.
fn fingerprint(trace: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    for line in trace.lines() {
        let is_frame = line.trim_start().starts_with("at ");
        let words = line.split(|it: char| !it.is_alphanumeric());
        words
            .filter(|word| is_frame || !word.is_empty() && !word.contains(char::is_numeric))
            .for_each(|word| word.hash(&mut hasher));
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_numbers_in_messages_may_differ() {
        let board = Board::create(6).unwrap();
        board.supervise();
        let traces = [
            Some("Bad: rank 0: count -1 of Job@1b6d\n\tat Main.main(Main.java:7)"),
            Some("Bad: rank 1: count 2.5 of Job@ff01\n\tat Main.main(Main.java:7)"),
            Some("Bad: rank 2: count 3 of Job@1b6d\n\tat Main.main(Main.java:8)"),
            Some("Bad: rank 3: tag 3 of Job@1b6d\n\tat Main.main(Main.java:7)"),
            None,
            None,
        ];
        let repeats = (0..6).filter(|rank| board.is_repeat(*rank, true, traces[*rank]));
        assert_eq!(Vec::from_iter(repeats), [1, 5]);
        let groups = board.failures_alike().into_iter();
        assert_eq!(
            Vec::from_iter(groups.map(|it| (it.first, it.others, it.is_peer_lost))),
            [
                (0, vec![1], false),
                (2, vec![], false),
                (3, vec![], false),
                (4, vec![5], true)
            ]
        );
    }
}
