//! Finalize: send what is left, wait for the other ranks, and account for what was never received.

use std::collections::BTreeMap;

use super::error::{Error, Fault};
use super::intake::Pressure;
use super::message::Envelope;
use super::review::Goal;
use super::session::Session;
use super::state::State;
use super::team::FAILURE;
use crate::job::{Fate, print};
use crate::transport::{Kind, Network, Sleeper};

const MESSAGES_SHOWN: usize = 5;

/// The messages that no receive took.
#[derive(Default)]
pub struct Leftovers {
    count: usize,
    shown: Vec<String>,
    /// For each sender, the first that belongs to a collective which nobody has seen to fail.
    pub collectives: BTreeMap<usize, Envelope>,
}

impl State {
    /// Notes a message that will never be received, and releases its sender.
    pub fn leave_over(&mut self, id: u32) -> Result<(), Error> {
        let record = &self.receipts[id];
        let (envelope, ordinal, synchronous) =
            (record.envelope, record.ordinal, record.synchronous);
        let Envelope {
            source,
            tag,
            bytes,
            context,
            ..
        } = envelope;
        let name = self.name_of(context.id);
        let leftovers = self.leftovers.as_mut().expect("Finalize has begun");
        if context.collective {
            let team = self.teams.get(&context.id);
            if envelope.note & FAILURE != 0 {
                // The sender has thrown. To throw here too could hide an exception that has
                // brought this rank to Finalize through a `finally`.
                leftovers.collectives.remove(&source);
            } else if !team.is_some_and(|it| it.has_failed_since(tag)) {
                leftovers.collectives.entry(source).or_insert(envelope);
            }
        } else {
            leftovers.count += 1;
            if leftovers.shown.len() < MESSAGES_SHOWN {
                let line = format!("  from rank {source}, tag {tag}, on {name}, {bytes} bytes");
                leftovers.shown.push(line);
            }
        }
        if synchronous {
            self.answer(source, Kind::Refused, ordinal)?;
        }
        Ok(())
    }

    fn has_everyone_arrived(&self) -> bool {
        (0..self.size()).all(|rank| !matches!(self.member.fate(rank), Fate::Running))
    }

    fn mention(&self, leftovers: &Leftovers) {
        let (rank, count, shown) = (self.rank, leftovers.count, leftovers.shown.join("\n"));
        let messages = if count == 1 {
            "message was"
        } else {
            "messages were"
        };
        let more = if count > MESSAGES_SHOWN {
            "\n  ..."
        } else {
            ""
        };
        if count > 0 {
            print(&format!(
                "sysvdev: rank {rank}: at Finalize, {count} {messages} never received:\n{shown}{more}"
            ));
        }
    }
}

impl Session<'_> {
    /// Closes the endpoint, even if it fails. Other threads' calls then fail too.
    pub fn close(mut self) -> Result<Leftovers, Error> {
        let state = self.state()?;
        if state.leftovers.is_some() {
            return Err(Fault::Closed.into());
        }
        state.leftovers = Some(Leftovers::default());
        let outcome = self.wind_down();
        let mut state = self.guard.take().ok_or(Fault::Closed)?;
        let leftovers = state.leftovers.take().unwrap_or_default();
        state.mention(&leftovers);
        if let Some(recorder) = &state.recorder {
            recorder.flush();
        }
        state.member.finish();
        state.links.wake(state.rank, Sleeper::Waiters);
        state.links.wake(state.rank, Sleeper::Attendant);
        outcome.map(|()| leftovers)
    }

    fn wind_down(&mut self) -> Result<(), Error> {
        let state = self.state()?;
        let buffered: Vec<u32> = state.receipts.unexpected().map(|(id, _)| id).collect();
        for id in buffered {
            state.leave_over(id)?;
            state.abandon(id);
        }
        self.send_the_rest()?;
        let state = self.state()?;
        state.member.begin_finalize();
        (state.links.network()).map_or(Ok(()), Network::begin_finalize)?;
        // The others wait for the last to arrive, and those still at work look for themselves.
        if state.has_everyone_arrived() {
            (0..state.size()).for_each(|rank| state.links.wake(rank, Sleeper::Waiters));
        }
        self.wait(&|_| vec![Goal::Finalize], |state| {
            let arrived = state.has_everyone_arrived();
            Ok((!state.progress(Pressure::All)? && arrived).then_some(()))
        })?;
        let state = self.state()?;
        (0..state.size()).try_for_each(|rank| match state.member.fate(rank) {
            Fate::Lost(how) => Err(Fault::Lost { rank, how }),
            _ => Ok(()),
        })?;
        state.leave_network()
    }

    fn send_the_rest(&mut self) -> Result<(), Error> {
        let goals = |state: &State| {
            state
                .outbox
                .busy
                .iter()
                .map(|to| state.goal_of_queue(*to))
                .collect()
        };
        loop {
            let sent = self.wait(&goals, |state| {
                state.progress(Pressure::All)?;
                Ok((!state.outbox.is_busy()).then_some(()))
            });
            // A dead rank's queue is dropped, and the living still get theirs.
            if !sent.as_ref().is_err_and(Error::is_loss) {
                return sent;
            }
        }
    }
}
