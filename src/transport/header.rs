//! What travels with each fragment, and its encoding in a ring's slot.
//!
//! ```text
//! word 0   bits 0-31 the ring's stamp, 32-34 kind, 36-39 element, 40-41 place,
//!          42-63 the payload's offset in the lane or the pool, in cache lines
//! word 1   bits 0-31 context, 32-63 tag
//! word 2   bits 0-35 bytes in the message, 36-63 bytes in this fragment
//! word 3   note
//! ```

pub const MAX_MESSAGE_BYTES: usize = (1 << LENGTH_BITS) - 1;
const LENGTH_BITS: u32 = 36;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The first fragment of a message.
    Standard,
    /// The same, and the sender wants to hear when it is matched.
    Synchronous,
    /// The same, for a collective.
    Collective,
    /// A later fragment.
    More,
    /// Withdraws the synchronous message whose ordinal is the note.
    Retract,
    /// The three answers to that message: received, withdrawn, or too late for Finalize.
    Matched,
    Retracted,
    Refused,
}

const KINDS: [Kind; 8] = [
    Kind::Standard,
    Kind::Synchronous,
    Kind::Collective,
    Kind::More,
    Kind::Retract,
    Kind::Matched,
    Kind::Retracted,
    Kind::Refused,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub kind: Kind,
    pub element: u8,
    pub context: i32,
    pub tag: i32,
    /// The length of the whole message, at most [`MAX_MESSAGE_BYTES`].
    pub bytes: usize,
    pub note: u64,
}

/// Where a fragment's payload lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Slot,
    Lane,
    Pool,
}

impl Header {
    /// A header without a message, about the message with this ordinal.
    pub fn about(kind: Kind, ordinal: u64) -> Header {
        Header {
            kind,
            element: 0,
            context: 0,
            tag: 0,
            bytes: 0,
            note: ordinal,
        }
    }

    #[inline(always)]
    pub(super) fn encode(&self, place: Place, offset: usize, len: usize) -> Fragment {
        let what = self.kind as u64 | u64::from(self.element & 15) << 4 | (place as u64) << 8;
        Fragment([
            what << 32 | (offset as u64 / 64) << 42,
            u64::from(self.context as u32) | u64::from(self.tag as u32) << 32,
            self.bytes as u64 | (len as u64) << LENGTH_BITS,
            self.note,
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
            kind: KINDS[(words[0] >> 32) as usize & 7],
            element: (words[0] >> 36) as u8 & 15,
            context: words[1] as i32,
            tag: (words[1] >> 32) as i32,
            bytes: words[2] as usize & MAX_MESSAGE_BYTES,
            note: words[3],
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
        (self.0[0] >> 42) as usize * 64
    }
}
