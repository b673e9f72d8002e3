//! The report of where every rank stands, for a deadlock or a time limit.

use std::sync::atomic::Ordering::SeqCst;

use super::board::{Board, Phase};
use super::diagnosis::diagnose;
use super::pulse::{self, DEADLOCK_NANOS, MAX_GAP_NANOS, monotonic_nanos};
use super::{BlockedState, name_ranks};

impl Board {
    /// An indented line for each rank or blocked thread, then the likely causes.
    pub fn report(&self) -> String {
        let stalls: Vec<_> = (0..self.size()).map(|rank| self.stall_of(rank)).collect();
        let standings: Vec<_> = (stalls.iter().enumerate())
            .map(|(rank, stall)| (rank, self.standing(rank, stall.as_ref())))
            .collect();
        let mut lines = Vec::new();
        for alike in standings.chunk_by(|a, b| a.1 == b.1) {
            let ranks = name_ranks(&alike.iter().map(|it| it.0).collect::<Vec<_>>());
            lines.extend(alike[0].1.iter().map(|line| format!("  {ranks}: {line}")));
        }
        lines.extend(diagnose(&stalls));
        lines.join("\n")
    }

    pub(super) fn stall_of(&self, rank: usize) -> Option<BlockedState> {
        let seat = &self.seats()[rank];
        seat.blocked.read().filter(|_| !self.has_ended(rank))?;
        seat.stall.read()
    }

    pub(super) fn claim_deadlock_report(&self) -> Option<String> {
        let reported_at = &self.header().reported_at;
        let last_report = reported_at.load(SeqCst);
        let beats = (self.seats().iter().enumerate())
            .filter(|(rank, _)| !self.has_ended(*rank))
            .filter(|(_, seat)| !seat.progress().has_reached(Phase::Finished))
            .map(|(_, seat)| seat.blocked.read().or_else(|| seat.lingering.read()))
            .collect::<Option<Vec<_>>>()?;
        if pulse::deadlock_began(&beats)? < last_report {
            return None;
        }
        let now = monotonic_nanos();
        (reported_at.compare_exchange(last_report, now, SeqCst, SeqCst)).ok()?;
        Some(format!(
            "sysvdev: deadlock: every rank has been blocked for {} s with no message moving\n{}\n\
             The job keeps waiting, since another thread may yet send. \
             Ctrl-C or sysvrun --timeout SECONDS ends it.",
            DEADLOCK_NANOS / 1_000_000_000,
            self.report()
        ))
    }

    fn standing(&self, rank: usize, stall: Option<&BlockedState>) -> Vec<String> {
        let seat = &self.seats()[rank];
        let silence = |beat: pulse::Beat| monotonic_nanos().saturating_sub(beat.at);
        let is_paused = seat.blocked.read().map(silence) > Some(MAX_GAP_NANOS);
        if seat.is_remote() && (is_paused || stall.is_none()) && seat.lingering.read().is_none() {
            return vec![format!(
                "on {}, and not known to be blocked",
                self.host_name(rank)
            )];
        }
        if seat.lingering.is_retired() && stall.is_some() {
            return vec!["ended without calling MPI.Finalize, and waits for the others".into()];
        }
        if let Some(stall) = stall.filter(|stall| !stall.waits.is_empty()) {
            let prefix = if is_paused { "paused in " } else { "" };
            let waits = stall.waits.iter();
            return waits.map(|wait| format!("{prefix}{wait}")).collect();
        }
        if let Some(ending) = self.ending(rank) {
            return vec![self.explain(rank, &ending)];
        }
        let progress = seat.progress();
        let line = if progress.cycle() == 0 {
            "running, before MPI.Init"
        } else if progress.has_reached(Phase::Finished) {
            "running, after MPI.Finalize"
        } else if !progress.has_reached(Phase::Confirmed) {
            "in MPI.Init"
        } else if seat.lingering.read().is_some() {
            "main returned without calling MPI.Finalize, and other threads keep the rank alive"
        } else {
            "running"
        };
        vec![line.to_owned()]
    }
}
