//! The names of requests, and the news of their completion.

use crate::protocol::{DONE, TICKET_BITS};

/// Names a request. Any value is safe to pass. A send's ticket is only its place in the stream,
/// so a send that is never awaited leaves nothing behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Ticket(pub u64);

impl Ticket {
    /// A send that is already complete.
    pub const DONE: Ticket = Ticket(DONE as u64);
}

#[derive(Clone, Copy)]
pub(super) enum Request {
    Done,
    Send { to: usize, ordinal: u64 },
    Receive { id: u32, generation: u32 },
    Task { id: u32 },
}

/// A receive's generation wraps here.
pub(super) const GENERATIONS: u32 = 1 << (TICKET_BITS - 34);

impl Request {
    /// The low two bits tell the kind, and those from `TICKET_BITS` on are the caller's.
    #[inline(always)]
    pub fn ticket(self) -> Ticket {
        Ticket(match self {
            Request::Done => Ticket::DONE.0,
            Request::Send { to, ordinal } => ordinal << 14 | (to as u64) << 2 | 1,
            Request::Receive { id, generation } => {
                u64::from(generation) << 34 | u64::from(id) << 2 | 2
            }
            Request::Task { id } => u64::from(id) << 2 | 3,
        })
    }

    #[inline(always)]
    pub fn of(Ticket(bits): Ticket) -> Request {
        match bits & 3 {
            1 => Request::Send {
                to: (bits >> 2) as usize & 0xfff,
                ordinal: (bits & ((1 << TICKET_BITS) - 1)) >> 14,
            },
            2 => Request::Receive {
                id: (bits >> 2) as u32,
                generation: (bits >> 34) as u32 % GENERATIONS,
            },
            3 => Request::Task {
                id: (bits >> 2) as u32,
            },
            _ => Request::Done,
        }
    }
}

/// What may end a parked thread's wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Event {
    /// The request is complete, or a send has let go of its buffer.
    Request(Ticket),
    /// A message has come for the watch with this id.
    Watch(u32),
    /// Stands for every other event.
    Any,
}

/// Counts what can end a wait, and while threads are parked also lists it.
#[derive(Default)]
pub(super) struct Events {
    count: u64,
    is_listing: bool,
    listed: Vec<Event>,
}

impl Events {
    #[inline(always)]
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Something has moved that concerns no parked thread.
    #[inline(always)]
    pub fn note_move(&mut self) {
        self.count += 1;
    }

    #[inline(always)]
    pub fn note(&mut self, event: Event) {
        self.count += 1;
        if self.is_listing {
            self.listed.push(event);
        }
    }

    /// Gives the list so far, and starts or stops listing.
    pub fn drain(&mut self, is_listing: bool) -> impl Iterator<Item = Event> {
        self.is_listing = is_listing;
        self.listed.drain(..)
    }
}
