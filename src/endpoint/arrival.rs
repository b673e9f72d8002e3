//! A fragment at the head of a sender's ring, and which of them to take out.
//!
//! A message that no receive wants yet stays in its ring for as long as that holds nobody up,
//! since taking it in costs a copy.

use super::message::{Context, Envelope};
use crate::datatype::Element;
use crate::transport::{Fragment, Kind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BufferPolicy {
    /// Take only what a receive has matched.
    Matched,
    /// Also take messages of up to this many bytes.
    UpTo(usize),
    /// Take all. The senders' windows bound it.
    All,
}

impl BufferPolicy {
    pub fn takes(self, bytes: usize) -> bool {
        match self {
            BufferPolicy::Matched => false,
            BufferPolicy::UpTo(most) => bytes <= most,
            BufferPolicy::All => true,
        }
    }
}

/// The first fragment of a message.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub envelope: Envelope,
    pub fragment: Fragment,
}

impl Arrival {
    /// None unless the fragment starts a message and is well formed.
    #[inline(always)]
    pub fn of(source: usize, fragment: Fragment) -> Option<Arrival> {
        let header = fragment.header();
        let is_start = header.kind.starts_message() && fragment.bytes() <= header.bytes;
        let envelope = Envelope {
            source,
            tag: header.tag,
            context: Context {
                id: header.context,
                collective: header.kind == Kind::Collective,
            },
            element: Element::from_code(header.element).filter(|_| is_start)?,
            bytes: header.bytes,
            immediate: header.immediate,
        };
        Some(Arrival { envelope, fragment })
    }

    /// Whether the fragment is all of the message, and its sender expects no answer.
    #[inline(always)]
    pub fn is_simple(&self) -> bool {
        let header = self.fragment.header();
        self.fragment.bytes() == header.bytes
            && header.kind != Kind::Synchronous
            && !header.is_announced
    }
}
