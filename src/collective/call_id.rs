//! How the messages of one call are told from those of others.

use crate::datatype::Element;
use crate::endpoint::{Address, Context, Message, Mode, Signature};

/// Which call of which team. The front numbers the calls, so that one which fails before it gets
/// here still uses its number up. A call may run several collectives under its number.
#[derive(Clone, Copy)]
pub struct CallId {
    /// Where this rank receives.
    pub context: i32,
    /// From 1, and wrapping. It is the tag of the call's messages.
    pub sequence: i32,
}

impl CallId {
    #[inline(always)]
    pub(super) fn space(self) -> Context {
        Context {
            id: self.context,
            collective: true,
        }
    }
}

#[inline(always)]
pub(super) fn message(
    address: Address,
    sequence: i32,
    signature: Signature,
    bytes: usize,
) -> Message {
    Message {
        destination: address.rank,
        tag: sequence,
        context: address.context,
        mode: Mode::Collective,
        element: Element::Byte,
        bytes,
        immediate: signature.0,
    }
}
