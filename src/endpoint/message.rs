//! The vocabulary of sends and receives.

use super::error::{Error, Fault};
use super::team::Seat;
use crate::transport::copy::copy;
use crate::transport::{Header, Kind};

/// What a message is made of, in the order of Java's `sysvdev.Element`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Element {
    #[default]
    Byte,
    Char,
    Short,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Object,
    Packed,
}

impl Element {
    #[inline(always)]
    pub fn from_code(code: u8) -> Option<Element> {
        use Element::*;
        const ALL: &[Element] = &[
            Byte, Char, Short, Boolean, Int, Long, Float, Double, Object, Packed,
        ];
        ALL.get(usize::from(code)).copied()
    }

    pub fn bytes(self) -> usize {
        match self {
            Element::Char | Element::Short => 2,
            Element::Int | Element::Float => 4,
            Element::Long | Element::Double => 8,
            _ => 1,
        }
    }

    /// Whether the bytes are a front's encoding, whose length a receiver cannot know.
    pub(super) fn is_encoded(self) -> bool {
        matches!(self, Element::Object | Element::Packed)
    }
}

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
    pub note: u64,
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
            note: 0,
        }
    }

    #[inline(always)]
    pub(super) fn to(&self, seat: Seat) -> Message {
        Message {
            destination: seat.rank,
            context: seat.context,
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
            element: self.element as u8,
            context: self.context,
            tag: self.tag,
            bytes: self.bytes,
            note: self.note,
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
    pub note: u64,
}

/// Which messages a receive or probe matches. None matches all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pattern {
    pub source: Option<usize>,
    pub tag: Option<i32>,
    pub context: Context,
}

impl Pattern {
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
    Cancelled,
}

/// A payload to send. It is read in pieces that start on an element, and must not block.
pub trait Source {
    fn read(&self, at: usize, into: &mut [u8]);

    /// Reads the start, and may leave tidying up to [`Self::finish_start`], which follows as soon as
    /// the fragment is on its way.
    #[inline(always)]
    fn read_start(&self, into: &mut [u8]) {
        self.read(0, into);
    }

    #[inline(always)]
    fn finish_start(&self) {}

    /// Whether its bytes lie apart, so that reading them takes far longer than a plain copy.
    #[inline(always)]
    fn is_scattered(&self) -> bool {
        false
    }

    /// Copies a part into native memory.
    fn copy_out(&self, at: usize, bytes: usize) -> Result<Vec<u8>, Error> {
        let mut copy = Vec::new();
        (copy.try_reserve_exact(bytes)).map_err(|_| Fault::OutOfMemory { bytes })?;
        // In steps, so that each is still in the cache between being cleared and being filled.
        while copy.len() < bytes {
            let done = copy.len();
            copy.resize(bytes.min(done + (32 << 10)), 0);
            self.read(at + done, &mut copy[done..]);
        }
        Ok(copy)
    }
}

/// A buffer to receive into, written like a [`Source`] is read.
pub trait Sink {
    fn write(&mut self, at: usize, from: &[u8]);
}

/// The buffer of a blocking receive.
pub trait Destination: Sink {
    /// The same buffer for any thread to write, until the receive returns.
    fn share(&mut self) -> Box<dyn Sink + Send>;
}

impl Source for [u8] {
    #[inline(always)]
    fn read(&self, at: usize, into: &mut [u8]) {
        copy(into, &self[at..at + into.len()]);
    }
}

impl<F: Fn(usize, &mut [u8])> Source for F {
    #[inline(always)]
    fn read(&self, at: usize, into: &mut [u8]) {
        self(at, into);
    }
}
