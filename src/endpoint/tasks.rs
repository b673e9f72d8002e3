//! The owner of the tasks: collectives that go on after the call that has started them.
//!
//! A task is a future that enters the endpoint as a caller of its own. Where it would wait, it
//! leaves its reason here and is suspended. Any thread in the endpoint resumes it once it is due.

use std::collections::BTreeMap;
use std::pin::Pin;

use super::awaited::Awaited;
use super::error::Error;
use super::outgoing::Outgoing;
use super::ticket::Request;
use super::wait_reason::{SendWait, WaitReason};

pub(super) struct Body(pub Pin<Box<dyn Future<Output = Result<(), Error>>>>);

// SAFETY: by the contract of `EndpointGuard::adopt`, which makes every body.
unsafe impl Send for Body {}

#[derive(Default)]
struct Entry {
    /// None while a thread runs it.
    body: Option<Body>,
    /// None from when it is resumed until it waits again.
    reason: Option<WaitReason>,
    /// It has become due before its thread has given the body back.
    is_overdue: bool,
    /// What its next wait ends with.
    failure: Option<Error>,
}

#[derive(Default)]
pub(super) struct Tasks {
    /// Those that have been suspended and have not ended. One that has succeeded leaves nothing.
    active: BTreeMap<u32, Entry>,
    failed: BTreeMap<u32, Error>,
    /// The tasks that wait for a send, with its destination and ordinal.
    sending: Vec<(u32, usize, u64)>,
    /// The count of the events of sends when those were last looked at.
    examined: u64,
    /// Counts the times that a task has been suspended or resumed.
    turns: u64,
}

impl Tasks {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.active.is_empty()
    }

    pub fn ids(&self) -> impl Iterator<Item = u32> {
        self.active.keys().copied()
    }

    pub fn is_active(&self, id: u32) -> bool {
        self.active.contains_key(&id)
    }

    pub fn turns(&self) -> u64 {
        self.turns
    }

    pub fn sending(&self) -> usize {
        self.sending.len()
    }

    /// What a thread that waits for the task waits for. None if it has ended.
    pub fn reason(&self, id: u32) -> Option<WaitReason> {
        let ticket = Request::Task { id }.ticket();
        Some(match self.active.get(&id)?.reason {
            Some(WaitReason::Collective(pattern, collective, _)) => {
                WaitReason::Collective(pattern, collective, Some(ticket))
            }
            Some(WaitReason::Send(send)) => WaitReason::Send(SendWait {
                task: Some(ticket),
                ..send
            }),
            _ => WaitReason::RunningTask(ticket),
        })
    }

    /// Notes why a task is about to be suspended, unless it is to fail instead.
    pub fn suspend(
        &mut self,
        id: u32,
        reason: WaitReason,
        awaited: &mut Awaited,
        outgoing: &mut Outgoing,
    ) -> Result<(), Error> {
        let entry = self.active.entry(id).or_default();
        entry.failure.take().map_or(Ok(()), Err)?;
        entry.reason = Some(reason);
        self.turns += 1;
        match reason {
            WaitReason::Collective(pattern, ..) => awaited.add(id, pattern),
            WaitReason::Send(SendWait {
                to,
                ordinal: Some(ordinal),
                ..
            }) => {
                outgoing.urge(to, ordinal);
                awaited.begin_wait(to);
                self.sending.push((id, to, ordinal));
            }
            _ => unreachable!("a task waits only for a piece to come or to leave"),
        }
        Ok(())
    }

    /// Has a task's wait end with an error.
    pub fn fail(&mut self, id: u32, error: Error, awaited: &mut Awaited) {
        let Some(entry) = self.active.get_mut(&id) else {
            return;
        };
        entry.failure = Some(error);
        match entry.reason {
            Some(WaitReason::Collective(pattern, ..)) => awaited.give_up(&pattern),
            _ => self.end_sends(awaited, |task, _, _| task == id),
        }
    }

    #[inline(always)]
    pub fn has_news_of_sends(&self, outgoing: &mut Outgoing) -> bool {
        !self.sending.is_empty() && self.examined != outgoing.events().count()
    }

    /// Makes the tasks due whose sends are complete.
    pub fn examine_sends(&mut self, awaited: &mut Awaited, outgoing: &mut Outgoing) {
        if self.has_news_of_sends(outgoing) {
            self.examined = outgoing.events().count();
            self.end_sends(awaited, |_, to, ordinal| outgoing.is_complete(to, ordinal));
        }
    }

    fn end_sends(&mut self, awaited: &mut Awaited, has_ended: impl Fn(u32, usize, u64) -> bool) {
        let ended = (self.sending).extract_if(.., |it| has_ended(it.0, it.1, it.2));
        for (id, to, _) in ended {
            awaited.end_wait(to);
            awaited.make_due(id);
        }
    }

    /// Lends the body of a task that is due. Call [`Self::give_back`] or [`Self::end`] afterwards.
    pub fn take(&mut self, id: u32) -> Option<Body> {
        let entry = self.active.get_mut(&id)?;
        (entry.reason, entry.is_overdue) = (None, entry.body.is_none());
        self.turns += 1;
        entry.body.take()
    }

    pub fn give_back(&mut self, id: u32, body: Body, awaited: &mut Awaited) {
        let entry = self.active.entry(id).or_default();
        entry.body = Some(body);
        if std::mem::take(&mut entry.is_overdue) {
            awaited.make_due(id);
        }
    }

    pub fn end(&mut self, id: u32, outcome: Result<(), Error>) {
        self.active.remove(&id);
        self.failed.extend(outcome.err().map(|error| (id, error)));
    }

    /// Tells how a task has ended. A failure is told once.
    pub fn collect(&mut self, id: u32) -> Result<(), Error> {
        self.failed.remove(&id).map_or(Ok(()), Err)
    }

    /// The first failure that nobody has been told.
    pub fn uncollected(&self) -> Option<&Error> {
        self.failed.values().next()
    }
}
