//! What travels with each fragment, and its encoding in a ring's slot.
//!
//! ```text
//! word 0   bits 0-31 the ring's stamp, 32-39 kind, 40-47 element, 48-55 place
//! word 1   bits 0-31 context, 32-63 tag
//! word 2   bits 0-35 bytes in the message, 36-63 bytes in this fragment
//! word 3   note
//! word 4-7 the payload itself, or in word 4 its offset in the lane or the pool
//! ```

use super::Damage;

pub const MAX_MESSAGE_BYTES: usize = (1 << LENGTH_BITS) - 1;
pub(super) const INLINE_BYTES: usize = 32;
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
    pub(super) fn encode(&self, place: Place, length: usize, body: [u64; 4]) -> [u64; 8] {
        [
            (self.kind as u64) << 32 | u64::from(self.element) << 40 | (place as u64) << 48,
            u64::from(self.context as u32) | u64::from(self.tag as u32) << 32,
            self.bytes as u64 | (length as u64) << LENGTH_BITS,
            self.note,
            body[0],
            body[1],
            body[2],
            body[3],
        ]
    }

    /// Gives the header, and the place and length of the fragment.
    #[inline(always)]
    pub(super) fn decode(words: &[u64; 8]) -> Result<(Header, Place, usize), Damage> {
        let kind = KINDS.get(usize::from((words[0] >> 32) as u8));
        let place =
            [Place::Slot, Place::Lane, Place::Pool].get(usize::from((words[0] >> 48) as u8));
        let header = Header {
            kind: *kind.ok_or("a slot of no known kind")?,
            element: (words[0] >> 40) as u8,
            context: words[1] as i32,
            tag: (words[1] >> 32) as i32,
            bytes: words[2] as usize & MAX_MESSAGE_BYTES,
            note: words[3],
        };
        let length = (words[2] >> LENGTH_BITS) as usize;
        Ok((header, *place.ok_or("a payload in no known place")?, length))
    }
}
