//! What a member asks of a collective.

use crate::datatype::{BasicType, Reduction};
use crate::endpoint::{Call, Error};

/// A collective on buffers. `root` and `reduction` are 0 and `Max` where they do not apply.
#[derive(Clone, Copy)]
pub struct Operation {
    pub call: Call,
    pub root: usize,
    pub reduction: Reduction,
    /// What a built-in reduction takes untyped bytes for.
    pub basic: Option<BasicType>,
    /// The team is both groups of an intercommunicator, and this member's peers are the other one.
    pub is_across: bool,
    /// It matches only calls that are so too.
    pub is_non_blocking: bool,
    /// Whether the call promises that all blocks of all members are equally long.
    pub is_even: bool,
    pub overlap: Overlap,
    /// In an Allreduce of two members by a function, this one only wants both short operands. It
    /// applies the function itself, which saves the way back into its language.
    pub is_deferred: bool,
}

impl Operation {
    /// A blocking call on even blocks that do not overlap.
    #[inline(always)]
    pub fn of(call: Call, root: usize, reduction: Reduction) -> Operation {
        Operation {
            call,
            root,
            reduction,
            basic: None,
            is_across: false,
            is_non_blocking: false,
            is_even: true,
            overlap: Overlap::None,
            is_deferred: false,
        }
    }
}

/// What the send and receive buffers have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    None,
    /// Both are the same single block.
    Whole,
    /// In a Gather, Scatter or Allgather, this member's own block is where it belongs already. In a
    /// Reduce_scatter, the result replaces the start of the operands.
    InPlace,
    Unknown,
}

/// A reduction by the program's own code. It gets whole items, and never an empty operand.
pub trait Function {
    fn item_bytes(&self) -> usize;

    /// Takes copies of the next operands. It may not block.
    fn load(&mut self, earlier: &[u8], later: &[u8]);

    /// Combines them. It runs with the endpoint unlocked.
    fn apply(&mut self, result: &mut [u8]) -> Result<(), Error>;
}
