//! A waiting or polling thread's questions to ranks on other hosts, and their silence.

use super::error::Error;
use super::review::{CallSite, Goal, INTERVAL};
use super::state::State;
use crate::job::{REPORTER, print};
use crate::transport::{self, Network};

impl State {
    /// The board does not show what ranks on other hosts wait for, so the next review needs
    /// their answers. If nothing moves, rank 0 asks all, for the ranks that a wildcard leaves out.
    pub fn ask_abroad(
        &mut self,
        goals: &[Goal],
        site: &CallSite,
        is_idle: bool,
    ) -> Result<(), Error> {
        match self.rank == REPORTER && is_idle {
            true => self.ask(0..self.size()),
            false => self.ask(self.worth_asking(goals, site)),
        }
    }

    /// Once all ranks are in Finalize, waits for the last packet from each other host.
    pub fn leave_network(&mut self) -> Result<(), Error> {
        (self.links.network()).map_or(Ok(()), Network::say_goodbye)?;
        while let Some(network) = self.links.network()
            && !network.drain(INTERVAL)?
        {
            self.ask(0..self.size())?;
        }
        Ok(())
    }

    fn ask(&mut self, ranks: impl IntoIterator<Item = usize>) -> Result<(), Error> {
        let Some(network) = self.links.network() else {
            return Ok(());
        };
        let mut first_notice = None;
        for rank in ranks {
            let notice = network.ask(rank);
            // With nothing to drop, the link can serve again should the rank return.
            if matches!(notice, Err(transport::Error::Silent { .. }))
                && self.outbox.busy.contains(&rank)
            {
                self.outbox.sever(rank);
            }
            first_notice = first_notice.or(notice?);
        }
        first_notice.iter().for_each(|notice| print(notice));
        Ok(())
    }

    /// One rank that may still send is enough to keep a wildcard's hope alive.
    fn worth_asking(&self, goals: &[Goal], site: &CallSite) -> Vec<usize> {
        let is_open =
            |rank: &usize| self.member.is_remote(*rank) && !self.has_finalized(*rank, false, site);
        let first_open = |goal: &Goal| match goal {
            Goal::Send { to, .. } => Some(*to),
            Goal::Finalize => Some(REPORTER),
            _ => self.needed(goal).into_iter().find(is_open),
        };
        let mut ranks: Vec<_> = goals.iter().filter_map(first_open).collect();
        ranks.sort_unstable();
        ranks.dedup();
        ranks
    }
}
