//! What a thread waits for.

use super::message::Pattern;
use super::ticket::Ticket;
use crate::job::Collective;

#[derive(Clone, Copy)]
pub(super) enum WaitReason {
    /// A message, for a posted receive if there is a ticket.
    Receive(Pattern, Option<Ticket>),
    /// A piece of a collective, for a task if there is a ticket.
    Collective(Pattern, Collective, Option<Ticket>),
    /// A task that another thread has resumed.
    RunningTask(Ticket),
    Send(SendWait),
    /// All ranks to reach Finalize.
    Finalize,
}

/// A wait for room at a rank, or for its answer.
#[derive(Clone, Copy)]
pub(super) struct SendWait {
    pub to: usize,
    pub context: Option<i32>,
    /// None in a collective.
    pub tag: Option<i32>,
    /// None if the message is not queued yet.
    pub ordinal: Option<u64>,
    /// The wait would end if the receiver only buffered the message.
    pub is_urgent: bool,
    /// The task whose message it is.
    pub task: Option<Ticket>,
}

impl WaitReason {
    /// The one rank that can end the wait.
    pub fn peer(&self) -> Option<usize> {
        match self {
            WaitReason::Receive(pattern, _) | WaitReason::Collective(pattern, ..) => pattern.source,
            WaitReason::Send(send) => Some(send.to),
            WaitReason::RunningTask(_) | WaitReason::Finalize => None,
        }
    }

    pub fn as_send(&self) -> Option<&SendWait> {
        match self {
            WaitReason::Send(send) => Some(send),
            _ => None,
        }
    }
}
