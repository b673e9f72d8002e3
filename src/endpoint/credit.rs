//! Credit between two ranks. It bounds what a sender pushes unasked, so the receiver can always
//! afford to empty the ring, and no notice waits behind a payload for long.

use crate::transport::{Header, Kind};

/// What a fragment or a buffered message costs beyond its payload.
pub(super) const BOOKKEEPING_BYTES: usize = 256;
/// The part of a long message that goes with its announcement. It hides the trip of the grant.
const HEAD_BYTES: usize = 128 << 10;

/// How a message may start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Start {
    Eager,
    Announced {
        head_bytes: usize,
    },
    /// Not yet: there is no credit, and the receiver has not refused more.
    Later,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Petition {
    None,
    Sent,
    Refused,
}

pub(super) struct SendWindow {
    size: usize,
    /// The cost of all fragments pushed, and of those that the receiver has credited.
    spent: u64,
    repaid: u64,
    petition: Petition,
}

impl SendWindow {
    pub fn new(size: usize) -> SendWindow {
        SendWindow {
            size,
            spent: 0,
            repaid: 0,
            petition: Petition::None,
        }
    }

    /// The fragments of a granted message may overdraw the window.
    #[inline(always)]
    fn available(&self) -> usize {
        (self.size).saturating_sub(self.spent.wrapping_sub(self.repaid) as usize)
    }

    /// The rest of the window may be waiting for its credit.
    #[inline(always)]
    fn is_short(&self, bytes: usize) -> bool {
        bytes + BOOKKEEPING_BYTES <= self.size - self.size / 4
    }

    #[inline(always)]
    pub fn covers(&self, bytes: usize) -> bool {
        self.is_short(bytes) && bytes + BOOKKEEPING_BYTES <= self.available()
    }

    pub fn start(&self, bytes: usize) -> Start {
        if self.covers(bytes) {
            Start::Eager
        } else if !self.is_short(bytes) {
            let head_bytes = self.available().min(HEAD_BYTES).min(bytes / 2) & !63;
            Start::Announced { head_bytes }
        } else if self.petition == Petition::Refused {
            Start::Announced { head_bytes: 0 }
        } else {
            Start::Later
        }
    }

    #[inline(always)]
    pub fn spend(&mut self, fragment_bytes: usize) {
        self.spent += (fragment_bytes + BOOKKEEPING_BYTES) as u64;
    }

    /// The notice to send after [`Start::Later`], unless it has been sent or credit has come.
    pub fn ask(&mut self) -> Option<Header> {
        let is_due =
            self.petition == Petition::None && self.available() < self.size - self.size / 4;
        is_due.then(|| {
            self.petition = Petition::Sent;
            Header::notice(Kind::AskCredit, 0)
        })
    }

    pub fn repay(&mut self, taken: u64) {
        (self.repaid, self.petition) = (taken, Petition::None);
    }

    pub fn refuse(&mut self) {
        self.petition = Petition::Refused;
    }
}

#[derive(Clone)]
pub(super) struct RecvWindow {
    /// Credit goes back in steps of this much.
    step: u64,
    /// The cost of all fragments taken, and how much of it has been credited.
    taken: u64,
    repaid: u64,
    has_refused: bool,
}

impl RecvWindow {
    pub fn new(size: usize) -> RecvWindow {
        RecvWindow {
            step: size as u64 / 4,
            taken: 0,
            repaid: 0,
            has_refused: false,
        }
    }

    #[inline(always)]
    pub fn take(&mut self, fragment_bytes: usize) {
        self.taken += (fragment_bytes + BOOKKEEPING_BYTES) as u64;
    }

    #[inline(always)]
    pub fn is_due(&self) -> bool {
        self.taken - self.repaid > self.step || self.has_refused
    }

    /// Whether a sender with so much buffered holds less than its share.
    pub fn is_within_share(&self, buffered_bytes: usize) -> bool {
        buffered_bytes as u64 <= self.step
    }

    pub fn repay(&mut self) -> Header {
        (self.repaid, self.has_refused) = (self.taken, false);
        Header::notice(Kind::Credit, self.taken)
    }

    pub fn refuse(&mut self) -> Header {
        self.has_refused = true;
        Header::notice(Kind::NoCredit, 0)
    }
}
