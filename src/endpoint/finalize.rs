//! Finalize: send what is left, wait for the other ranks, and account for what was never received.

use super::arrival::BufferPolicy;
use super::error::{Error, Fault};
use super::guard::EndpointGuard;
use super::message::Envelope;
use super::published::REVIEW_INTERVAL;
use super::review::ask;
use super::state::State;
use super::wait_reason::{SendWait, WaitReason};
use crate::job::PeerState;
use crate::os::stderr::print;
use crate::transport::Sleeper;

impl EndpointGuard<'_> {
    /// Closes the endpoint, even if it fails. Other threads' calls then fail too. Gives a message
    /// of a collective that no call has matched. The caller must be one that may block.
    pub fn finalize(mut self) -> Result<Option<Envelope>, Error> {
        if self.state()?.incoming.is_finalizing() {
            return Err(Fault::Closed.into());
        }
        // Other members may need the collectives that the program has not waited for.
        let outcome = self.await_all_tasks().and(self.wind_down());
        let mut state = self.take_state()?;
        let (rank, leftovers) = (state.rank(), state.incoming.take_leftovers());
        leftovers.notice(rank, &state.teams).inspect(|it| print(it));
        state.observer.finalized();
        if let Some(error) = state.tasks.uncollected() {
            print(&format!(
                "sysvdev: rank {rank}: a collective that was never waited for has failed: {error}"
            ));
        }
        state.published.show_running();
        state.member.finish();
        state.links.wake(rank, Sleeper::Poller);
        state.links.wake(rank, Sleeper::ProgressThread);
        outcome.map(|()| leftovers.stray(&state.teams))
    }

    fn wind_down(&mut self) -> Result<(), Error> {
        let (incoming, mut wire) = self.state()?.receiving();
        incoming.begin_finalize(&mut wire)?;
        self.send_the_rest()?;
        let state = self.state()?;
        state.member.begin_finalize();
        state.links.begin_finalize()?;
        // The others wait for the last to arrive, and those still at work look for themselves.
        if state.member.has_everyone_arrived() {
            (0..state.size()).for_each(|rank| state.links.wake(rank, Sleeper::Poller));
        }
        self.wait_until(&|_| vec![WaitReason::Finalize], false, |state| {
            let has_arrived = state.member.has_everyone_arrived();
            Ok((!state.progress(BufferPolicy::All)? && has_arrived).then_some(()))
        })?;
        let state = self.state()?;
        (0..state.size()).try_for_each(|rank| match state.member.peer_state(rank) {
            PeerState::Lost(how) => Err(Fault::Lost { rank, how }),
            _ => Ok(()),
        })?;
        while !state.links.leave(REVIEW_INTERVAL)? {
            ask(state, 0..state.size())?;
        }
        Ok(())
    }

    fn send_the_rest(&mut self) -> Result<(), Error> {
        self.state()?.outgoing.urge_all();
        let reasons = |state: &State| {
            let first = |&to: &usize| {
                let ordinal = state.outgoing.queue(to).ordinals().next();
                let send = state.outgoing.wait_for(to, ordinal.unwrap_or(u64::MAX));
                WaitReason::Send(SendWait {
                    ordinal: None,
                    ..send
                })
            };
            state.outgoing.pending().iter().map(first).collect()
        };
        loop {
            let sent = self.wait_until(&reasons, false, |state| {
                state.progress(BufferPolicy::All)?;
                Ok(state.outgoing.pending().is_empty().then_some(()))
            });
            // A dead rank's queue is dropped, and the living still get theirs.
            if !sent.as_ref().is_err_and(Error::is_loss) {
                return sent;
            }
        }
    }
}
