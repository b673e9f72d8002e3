//! A blocked thread's questions to ranks on other hosts, and what follows if they do not answer.

use std::time::Duration;

use super::error::{Error, Fault};
use super::review::{CallSite, Goal, INTERVAL, print};
use super::state::State;
use crate::job::REPORTER;

const SILENCE_WORTH_NOTICE: Duration = Duration::from_secs(10);

impl State {
    /// The board does not show what ranks on other hosts wait for, so the next review needs
    /// their answers.
    pub fn ask_abroad(&mut self, goals: &[Goal], site: &CallSite) -> Result<(), Error> {
        let ranks = self.worth_asking(goals, site);
        let Some(network) = self.links.network() else {
            return Ok(());
        };
        let mut newly_silent = None;
        for rank in ranks {
            let silence = network.ask(rank)?;
            if (self.settings.host_timeout).is_some_and(|limit| silence.length >= limit) {
                self.outbox.sever(rank);
                let (host, seconds) = (self.member.host_name(rank), silence.length.as_secs());
                return Err(Fault::Silent {
                    rank,
                    host,
                    seconds,
                }
                .into());
            }
            if silence.has_just_reached(SILENCE_WORTH_NOTICE) {
                newly_silent.get_or_insert(rank);
            }
        }
        if let Some(rank) = newly_silent {
            print(&self.notice_of_silence(rank));
        }
        Ok(())
    }

    /// One rank that may still send is enough to keep a wildcard's hope alive.
    fn worth_asking(&self, goals: &[Goal], site: &CallSite) -> Vec<usize> {
        let is_open =
            |rank: &usize| self.member.is_remote(*rank) && !self.has_finalized(*rank, false, site);
        let is_idle = (self.stalls.idle_since).is_some_and(|since| since.elapsed() >= INTERVAL);
        if self.rank == REPORTER && is_idle {
            return (0..self.size()).collect();
        }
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

    fn notice_of_silence(&self, rank: usize) -> String {
        let end = match self.settings.host_timeout {
            Some(limit) => format!("The call fails after {} s", limit.as_secs()),
            None => "The call keeps waiting".into(),
        };
        format!(
            "sysvdev: rank {} has had no answer from rank {rank} on {} for {} s. That rank is \
             paused, or its host is down or cut off. {end}.",
            self.rank,
            self.member.host_name(rank),
            SILENCE_WORTH_NOTICE.as_secs()
        )
    }
}
