//! Five times a second, a blocked rank asks whether its waits can still end, and says on the job's
//! board what it waits for.

use std::time::Duration;

use super::caller::CallSite;
use super::error::Error;
use super::guard::EndpointGuard;
use super::liveness::WaitFailure;
use super::sched::Instant;
use super::state::State;
use super::ticket::Event;
use super::wait_reason::WaitReason;
use crate::job::REPORTER;
use crate::os::stderr::print;
use crate::transport;

/// Lists the reasons of a wait, any of which may end it.
pub(super) type Reasons<'a> = &'a dyn Fn(&State) -> Vec<WaitReason>;

impl EndpointGuard<'_> {
    /// Reviews the calling thread's wait. `site` keeps the answer of the caller between reviews.
    #[cold]
    pub(super) fn review(
        &mut self,
        list: Reasons,
        site: &mut Option<CallSite>,
    ) -> Result<Option<WaitFailure>, Error> {
        let (caller, state) = (self.caller(), self.state()?);
        let member = state.member.clone();
        // Asking the caller costs more than all the rest, and only its other threads can change.
        // They matter once ranks have begun to finalize.
        site.take_if(|it| it.other_threads && state.liveness().is_job_ending());
        let site = self.unlocked(|| {
            member.check_processes();
            &*site.get_or_insert_with(|| caller.site())
        });
        let (thread, state) = (caller.id()?, self.state()?);
        let reasons = list(state);
        let is_at_work = |it: &WaitReason| matches!(it, WaitReason::RunningTask(_));
        if let Some(first) = reasons.first()
            && !reasons.iter().any(is_at_work)
            && (state.published.room() > 0 || state.published.describes(thread))
        {
            // A Finalize counts as one only when nothing is left to send.
            let site = CallSite {
                in_finalize: site.in_finalize && !state.has_work(),
                ..site.clone()
            };
            state.published.describe(thread, first, &site, &state.teams);
            self.report_deadlock()?;
        }
        let state = self.state()?;
        // A task may have moved on while the endpoint was unlocked.
        let reasons = list(state);
        state.escalate(&reasons, true);
        state.fail_tasks_of_lost_ranks();
        let liveness = state.liveness();
        let failure = (liveness.loss(&reasons))
            .or_else(|| liveness.judge_collective(&reasons))
            .or_else(|| liveness.judge(&reasons, site));
        let is_idle = state.published.is_idle();
        ask_remote(state, &reasons, site, is_idle)?;
        Ok(failure)
    }

    /// Does for the parked threads what [`Self::review`] does, when that is due, and wakes only
    /// those that must look for themselves. Gives the time until it is due again.
    pub(super) fn review_parked(&mut self, now: Instant) -> Result<Duration, Error> {
        let state = self.state()?;
        let left = state.published.time_to_review(now);
        if !left.is_zero() {
            return Ok(left);
        }
        let member = state.member.clone();
        self.unlocked(|| member.check_processes());
        self.report_deadlock()?;
        let state = self.state()?;
        let site = CallSite {
            other_threads: state.waiters.polling() + state.waiters.parked() > 1,
            ..CallSite::default()
        };
        let (liveness, mut room) = (state.liveness(), state.published.room());
        let is_ending = liveness.is_job_ending();
        let mut is_due = |thread, reasons: &[WaitReason]| match state.published.describes(thread) {
            _ if is_ending && liveness.judge(reasons, &site).is_some() => true,
            true => liveness.judge_collective(reasons).is_some(),
            false => room.checked_sub(1).inspect(|less| room = *less).is_some(),
        };
        let due = state
            .waiters
            .reasons()
            .filter(|(thread, its)| is_due(*thread, its));
        let due = Vec::from_iter(due.map(|(thread, _)| thread));
        let mut reasons = Vec::from_iter(state.waiters.reasons().flat_map(|it| it.1).copied());
        reasons.dedup_by_key(|it| (it.peer(), it.as_send().is_some()));
        (due.into_iter()).for_each(|thread| state.waiters.wake_for_review(thread));
        // Nothing else tells a parked Finalize that the other ranks have arrived.
        state.waiters.notify(Event::Any);
        state.escalate(&reasons, true);
        state.call_progress_threads(&reasons);
        let is_idle = state.published.is_idle();
        if ask_remote(state, &reasons, &site, is_idle).is_err() {
            wake_all_for_review(state);
        }
        Ok(state.published.time_to_review(now))
    }

    fn report_deadlock(&mut self) -> Result<(), Error> {
        let state = self.state()?;
        state.publish();
        if !state.published.is_empty() {
            let member = state.member.clone();
            self.unlocked(|| member.deadlock_report().inspect(|report| print(report)));
        }
        Ok(())
    }
}

/// Lets each parked thread meet a fault that the thread which polls for it has met.
pub(super) fn wake_all_for_review(state: &mut State) {
    let threads = Vec::from_iter(state.waiters.reasons().map(|(thread, _)| thread));
    (threads.into_iter()).for_each(|thread| state.waiters.wake_for_review(thread));
}

/// Reviews a poll that has found nothing, and gives the loss of a rank that it needs. One that has
/// finalized is no error, since the program may yet cancel or give up.
pub(super) fn review_poll(
    state: &mut State,
    reasons: &[WaitReason],
    now: Duration,
) -> Result<Option<WaitFailure>, Error> {
    state.member.check_processes();
    let liveness = state.liveness();
    let (has_loss, futile_peer) = (liveness.has_loss(), liveness.futile_peer(reasons));
    let loss = has_loss.then(|| liveness.loss(reasons)).flatten();
    if state.polls.is_notice_due(now, futile_peer.is_some())
        && let Some(peer) = futile_peer
    {
        print(&format!(
            "sysvdev: rank {} keeps polling for rank {peer}, which has called MPI.Finalize \
             and will send nothing more; check that every receive has its send",
            state.rank()
        ));
    }
    let moves = state.moves();
    let is_idle = state.polls.end_review(moves, has_loss);
    ask_remote(state, reasons, &CallSite::default(), is_idle)?;
    Ok(loss)
}

/// The board does not show what ranks on other hosts wait for, so the next review needs their
/// answers. If nothing moves, rank 0 asks all, for the ranks that a wildcard leaves out.
fn ask_remote(
    state: &mut State,
    reasons: &[WaitReason],
    site: &CallSite,
    is_idle: bool,
) -> Result<(), Error> {
    if !state.links.needs_polling() {
        return Ok(());
    }
    if state.rank() == REPORTER && is_idle {
        return ask(state, 0..state.size());
    }
    let liveness = state.liveness();
    let mut ranks = Vec::from_iter(
        reasons
            .iter()
            .filter_map(|it| liveness.worth_asking(it, site)),
    );
    ranks.sort_unstable();
    ranks.dedup();
    ask(state, ranks)
}

pub(super) fn ask(state: &mut State, ranks: impl IntoIterator<Item = usize>) -> Result<(), Error> {
    let mut first_notice = None;
    for rank in ranks {
        let notice = state.links.ask(rank);
        // With nothing to drop, the link can serve again should the rank return.
        if matches!(notice, Err(transport::Error::Silent { .. }))
            && state.outgoing.pending().contains(&rank)
        {
            state.outgoing.sever(rank);
        }
        first_notice = first_notice.or(notice?);
    }
    first_notice.iter().for_each(|notice| print(notice));
    Ok(())
}
