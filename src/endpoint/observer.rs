//! Tells the recorder of `--stats` and `--trace` what the endpoint does. When there is none, each
//! of these costs one branch.

use std::sync::Arc;

use super::message::{Address, Envelope, Message, Mode, Pattern};
use super::ticket::{Request, Ticket};
use super::wait_reason::WaitReason;
use crate::observe::{Awaited, Recorder, Transfer};

#[derive(Clone)]
pub(super) struct Observer(Option<Arc<Recorder>>);

impl Observer {
    pub fn of(rank: usize) -> Observer {
        Observer(Recorder::of(rank))
    }

    #[inline(always)]
    pub fn is_recording(&self) -> bool {
        self.0.is_some()
    }

    #[inline(always)]
    fn tell(&self, news: impl FnOnce(&Recorder)) {
        #[cold]
        fn rarely() {}
        if let Some(recorder) = &self.0 {
            rarely();
            news(recorder);
        }
    }

    pub fn registered(&self, name: &str, own: Address, members: &[Address]) {
        let all = members.iter().chain([&own]);
        self.tell(|it| it.name_communicator(name, all.map(|it| (it.rank, it.context))));
    }

    #[inline(always)]
    pub fn sent(&self, message: &Message, ordinal: u64) {
        self.tell(|it| it.sent(&of_message(message), ordinal));
    }

    /// A receive has matched a message, in whichever call.
    #[inline(always)]
    pub fn matched(&self, envelope: &Envelope, ordinal: u64) {
        self.tell(|it| it.matched(&of_envelope(envelope), ordinal));
    }

    /// The current call looks for such a message.
    #[inline(always)]
    pub fn expects(&self, pattern: &Pattern) {
        self.tell(|it| it.describe(&of_pattern(pattern)));
    }

    /// The current call has got its message.
    #[inline(always)]
    pub fn delivered(&self, envelope: &Envelope) {
        self.tell(|it| it.delivered(&of_envelope(envelope)));
    }

    #[inline(always)]
    pub fn found(&self, envelope: &Envelope) {
        self.tell(|it| it.found(&of_envelope(envelope)));
    }

    #[inline(always)]
    pub fn suspended(&self, reason: &WaitReason) {
        self.tell(|it| {
            reason
                .peer()
                .into_iter()
                .for_each(|peer| it.suspended(peer))
        });
    }

    /// A receive's listener has taken its message.
    #[inline(always)]
    pub fn set_aside(&self, ticket: Ticket, envelope: &Envelope) {
        self.tell(|it| it.set_aside(ticket.0, of_envelope(envelope)));
    }

    /// The current call waits for a receive that has ended.
    pub fn delivered_late(&self, ticket: Ticket) {
        self.tell(|it| it.delivered_late(Request::of(ticket).ticket().0));
    }

    #[inline(always)]
    pub fn waits(&self, reasons: impl FnOnce() -> Vec<WaitReason>) {
        self.tell(|it| record_wait(it, &reasons()));
    }

    #[inline(always)]
    pub fn failed_poll(&self) {
        self.tell(Recorder::fail_poll);
    }

    pub fn finalized(&self) {
        self.tell(Recorder::flush);
    }
}

#[inline(never)]
fn record_wait(recorder: &Recorder, reasons: &[WaitReason]) {
    let peer = reasons.first().and_then(WaitReason::peer);
    let peer = peer.filter(|_| reasons.iter().all(|it| it.peer() == peer));
    recorder.wait_for(match reasons {
        [WaitReason::Finalize] => Awaited::Everybody,
        _ => peer.map_or(Awaited::Somebody, Awaited::Rank),
    });
    // Of several requests, the call will tell which have completed.
    let transfer = match reasons {
        [WaitReason::Receive(pattern, _)] => Some(of_pattern(pattern)),
        [WaitReason::Send(send)] => send.context.map(|context| Transfer {
            peer: Some(send.to),
            tag: send.tag,
            receiver: Some(send.to),
            context,
            is_collective: send.tag.is_none(),
            bytes: None,
        }),
        _ => None,
    };
    transfer.inspect(|it| recorder.describe(it));
}

#[inline(always)]
fn of_message(message: &Message) -> Transfer {
    Transfer {
        peer: Some(message.destination),
        tag: Some(message.tag),
        receiver: Some(message.destination),
        context: message.context,
        is_collective: message.mode == Mode::Collective,
        bytes: Some(message.bytes as u64),
    }
}

#[inline(always)]
fn of_pattern(pattern: &Pattern) -> Transfer {
    Transfer {
        peer: pattern.source,
        tag: pattern.tag,
        receiver: None,
        context: pattern.context.id,
        is_collective: pattern.context.collective,
        bytes: None,
    }
}

#[inline(always)]
fn of_envelope(envelope: &Envelope) -> Transfer {
    Transfer {
        bytes: Some(envelope.bytes as u64),
        ..of_pattern(&Pattern::of(envelope))
    }
}
