//! The vocabulary of sends and receives.

use crate::datatype::Element;
use crate::transport::{Header, Kind};

/// A space of tags. A communicator's collectives have one apart from its other messages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Context {
    pub id: i32,
    pub collective: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Standard,
    /// Complete only when a receive has matched it.
    Synchronous,
    Collective,
}

/// A rank of the job, and the context on which it receives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub rank: usize,
    pub context: i32,
}

/// A message to send, less its payload.
#[derive(Clone, Copy, Debug)]
pub struct Message {
    pub destination: usize,
    pub tag: i32,
    pub context: i32,
    pub mode: Mode,
    pub element: Element,
    pub bytes: usize,
    /// A word for the receiver, which matching ignores.
    pub immediate: u64,
}

impl Message {
    pub fn of_bytes(destination: usize, tag: i32, context: i32, bytes: usize) -> Message {
        Message {
            destination,
            tag,
            context,
            mode: Mode::Standard,
            element: Element::Byte,
            bytes,
            immediate: 0,
        }
    }

    #[inline(always)]
    pub(super) fn to(&self, address: Address) -> Message {
        Message {
            destination: address.rank,
            context: address.context,
            ..*self
        }
    }

    #[inline(always)]
    pub(super) fn header(&self) -> Header {
        Header {
            kind: match self.mode {
                Mode::Standard => Kind::Standard,
                Mode::Synchronous => Kind::Synchronous,
                Mode::Collective => Kind::Collective,
            },
            is_announced: false,
            element: self.element as u8,
            context: self.context,
            tag: self.tag,
            bytes: self.bytes,
            immediate: self.immediate,
        }
    }
}

/// A message that has arrived, less its payload.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Envelope {
    pub source: usize,
    pub tag: i32,
    pub context: Context,
    pub element: Element,
    pub bytes: usize,
    pub immediate: u64,
}

/// Which messages a receive or probe matches. None matches all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pattern {
    pub source: Option<usize>,
    pub tag: Option<i32>,
    pub context: Context,
}

impl Pattern {
    /// Matches the messages with this one's source, tag and context.
    #[inline(always)]
    pub(super) fn of(envelope: &Envelope) -> Pattern {
        Pattern {
            source: Some(envelope.source),
            tag: Some(envelope.tag),
            context: envelope.context,
        }
    }

    #[inline(always)]
    pub fn matches(&self, envelope: &Envelope) -> bool {
        self.context == envelope.context
            && self.tag.is_none_or(|tag| tag == envelope.tag)
            && self.source.is_none_or(|source| source == envelope.source)
    }
}

/// What a receive's buffer can take.
#[derive(Clone, Copy, Debug, Default)]
pub struct Capacity {
    pub element: Element,
    pub bytes: usize,
}

impl Capacity {
    #[inline(always)]
    pub(super) fn takes(&self, envelope: &Envelope) -> bool {
        envelope.bytes <= self.bytes && (envelope.element == self.element || envelope.bytes == 0)
    }

    /// Runs `deliver` if the buffer can take the message, and tells whether it can.
    #[inline(always)]
    pub(super) fn offer(&self, envelope: &Envelope, deliver: impl FnOnce()) -> bool {
        let takes = self.takes(envelope);
        if takes {
            deliver();
        }
        takes
    }
}

/// How a send or receive ended.
#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    Delivered,
    /// The buffer could not take the message and is untouched. Encoded messages are kept.
    Diverted(Option<Vec<u8>>),
    /// It was withdrawn, or has been waited for already.
    Cancelled,
}
