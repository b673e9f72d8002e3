//! The report of where every rank stands, for a deadlock or a time limit.

use std::sync::atomic::Ordering::SeqCst;

use super::blocked_state::BlockedState;
use super::detection::{DEADLOCK_NANOS, MAX_GAP_NANOS, deadlock_began};
use super::diagnosis::diagnose;
use crate::job::board::{Board, Phase};
use crate::job::heartbeat::Beat;
use crate::job::ranks::name_ranks;
use crate::os::clock::monotonic_nanos;

impl Board {
    /// An indented line for each rank or blocked thread, then the likely causes.
    pub fn report(&self) -> String {
        let states: Vec<_> = (0..self.size())
            .map(|rank| self.blocked_state(rank))
            .collect();
        let descriptions: Vec<_> = (states.iter().enumerate())
            .map(|(rank, state)| (rank, self.describe(rank, state.as_ref())))
            .collect();
        let mut lines = Vec::new();
        for alike in descriptions.chunk_by(|a, b| a.1 == b.1) {
            let ranks = name_ranks(&alike.iter().map(|it| it.0).collect::<Vec<_>>());
            lines.extend(alike[0].1.iter().map(|line| format!("  {ranks}: {line}")));
        }
        lines.extend(diagnose(&states));
        lines.join("\n")
    }

    pub(in crate::job) fn blocked_state(&self, rank: usize) -> Option<BlockedState> {
        let entry = &self.entries()[rank];
        entry.blocked.read().filter(|_| !self.has_ended(rank))?;
        entry.blocked_state.read()
    }

    pub(in crate::job) fn claim_deadlock_report(&self) -> Option<String> {
        let reported_at = &self.header().reported_at;
        let last_report = reported_at.load(SeqCst);
        let beats = (self.entries().iter().enumerate())
            .filter(|(rank, _)| !self.has_ended(*rank))
            .filter(|(_, entry)| !entry.progress().has_reached(Phase::Finished))
            .map(|(_, entry)| entry.blocked.read().or_else(|| entry.lingering.read()))
            .collect::<Option<Vec<_>>>()?;
        if deadlock_began(&beats)? < last_report {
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

    fn describe(&self, rank: usize, state: Option<&BlockedState>) -> Vec<String> {
        let entry = &self.entries()[rank];
        let silence = |beat: Beat| monotonic_nanos().saturating_sub(beat.at);
        let is_paused = entry.blocked.read().map(silence) > Some(MAX_GAP_NANOS);
        if entry.is_remote() && (is_paused || state.is_none()) && entry.lingering.read().is_none() {
            return vec![format!(
                "on {}, and not known to be blocked",
                self.host_name(rank)
            )];
        }
        if entry.lingering.is_retired() && state.is_some() {
            return vec!["ended without calling MPI.Finalize, and waits for the others".into()];
        }
        if let Some(state) = state.filter(|state| !state.waits.is_empty()) {
            let prefix = if is_paused { "paused in " } else { "" };
            let waits = state.waits.iter();
            return waits.map(|wait| format!("{prefix}{wait}")).collect();
        }
        if let Some(exit_reason) = self.exit_reason(rank) {
            return vec![self.explain(rank, &exit_reason)];
        }
        let progress = entry.progress();
        let line = if progress.cycle() == 0 {
            "running, before MPI.Init"
        } else if progress.has_reached(Phase::Finished) {
            "running, after MPI.Finalize"
        } else if !progress.has_reached(Phase::Confirmed) {
            "in MPI.Init"
        } else if entry.lingering.read().is_some() {
            "main returned without calling MPI.Finalize, and other threads keep the rank alive"
        } else {
            "running"
        };
        vec![line.to_owned()]
    }
}
