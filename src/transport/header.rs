//! What travels with each fragment, and its encoding in a ring's slot.
//!
//! ```text
//! word 0   bits 0-31 the ring's stamp, 32-35 kind, 36-39 element, 40-41 place, 42 announced,
//!          43-63 the payload's offset in the lane or the pool, in cache lines
//! word 1   bits 0-31 context, 32-63 tag
//! word 2   bits 0-35 bytes in the message, 36-63 bytes in this fragment
//! word 3   immediate
//! ```

pub const MAX_MESSAGE_BYTES: usize = (1 << LENGTH_BITS) - 1;
const LENGTH_BITS: u32 = crate::protocol::LENGTH_BITS as u32;

/// The first four carry payload. The rest are notices; in all but those on credit, the immediate
/// is the ordinal of the message that they concern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The first fragment of a message.
    Standard,
    /// The same, and the sender wants to hear when it is matched.
    Synchronous,
    /// The same, for a collective.
    Collective,
    /// A later fragment of the message whose ordinal is the immediate.
    More,
    /// The sender waits until this announced message has left.
    Urge,
    /// The receiver wants the rest of an announced message.
    Grant,
    /// A receive has matched a synchronous message. This grants it too.
    Matched,
    /// The receiver has dropped the message, and wants no more of it.
    Refused,
    /// The sender would cancel the message. The answer is `Refused` or `TooLate`.
    Retract,
    TooLate,
    /// The sender has given the message up, and no more of it comes.
    Abort,
    /// The sender is out of credit. The answer is `Credit` or `NoCredit`.
    AskCredit,
    /// The immediate is the cost of all fragments that the receiver has taken.
    Credit,
    NoCredit,
    /// Bits that stand for no kind.
    Invalid,
}

const KINDS: [Kind; 16] = {
    use Kind::*;
    [
        Standard,
        Synchronous,
        Collective,
        More,
        Urge,
        Grant,
        Matched,
        Refused,
        Retract,
        TooLate,
        Abort,
        AskCredit,
        Credit,
        NoCredit,
        Invalid,
        Invalid,
    ]
};

// A kind is encoded as its discriminant, so the table must follow the enum.
const _: () = {
    let mut code = 0;
    while code <= Kind::Invalid as usize {
        assert!(KINDS[code] as usize == code);
        code += 1;
    }
};

impl Kind {
    #[inline(always)]
    pub fn starts_message(self) -> bool {
        matches!(self, Kind::Standard | Kind::Synchronous | Kind::Collective)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub kind: Kind,
    /// Only the head of the payload follows unasked; the rest waits for a grant.
    pub is_announced: bool,
    pub element: u8,
    pub context: i32,
    pub tag: i32,
    /// The length of the whole message, at most [`MAX_MESSAGE_BYTES`].
    pub bytes: usize,
    pub immediate: u64,
}

/// Where a fragment's payload lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Slot,
    Lane,
    Pool,
}

impl Header {
    /// A header that starts no message.
    pub fn notice(kind: Kind, immediate: u64) -> Header {
        Header {
            kind,
            is_announced: false,
            element: 0,
            context: 0,
            tag: 0,
            bytes: 0,
            immediate,
        }
    }

    #[inline(always)]
    pub(super) fn encode(&self, place: Place, offset: usize, len: usize) -> Fragment {
        let what = self.kind as u64 | u64::from(self.element & 15) << 4 | (place as u64) << 8;
        Fragment([
            what << 32 | u64::from(self.is_announced) << 42 | (offset as u64 / 64) << 43,
            u64::from(self.context as u32) | u64::from(self.tag as u32) << 32,
            self.bytes as u64 | (len as u64) << LENGTH_BITS,
            self.immediate,
        ])
    }
}

/// A header with the place and length of one fragment. Any bits decode to something.
#[derive(Clone, Copy)]
pub struct Fragment(pub(super) [u64; 4]);

impl Fragment {
    #[inline(always)]
    pub fn header(&self) -> Header {
        let words = &self.0;
        Header {
            kind: KINDS[(words[0] >> 32) as usize & 15],
            is_announced: words[0] >> 42 & 1 != 0,
            element: (words[0] >> 36) as u8 & 15,
            context: words[1] as i32,
            tag: (words[1] >> 32) as i32,
            bytes: words[2] as usize & MAX_MESSAGE_BYTES,
            immediate: words[3],
        }
    }

    /// The length of this fragment's payload.
    #[inline(always)]
    pub fn bytes(&self) -> usize {
        (self.0[2] >> LENGTH_BITS) as usize
    }

    #[inline(always)]
    pub(super) fn place(&self) -> Place {
        match self.0[0] >> 40 & 3 {
            0 => Place::Slot,
            1 => Place::Lane,
            _ => Place::Pool,
        }
    }

    #[inline(always)]
    pub(super) fn offset(&self) -> usize {
        (self.0[0] >> 43) as usize * 64
    }
}
