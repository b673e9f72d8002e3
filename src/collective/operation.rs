//! What a member asks of a collective.

use crate::datatype::{Element, Kernel, Reduction};
use crate::endpoint::{Call, Error, Fault, constant};

/// A collective on buffers. `root` and `reduction` are 0 and `Max` where they do not apply.
#[derive(Clone, Copy)]
pub struct Operation {
    pub call: Call,
    pub root: usize,
    pub reduction: Reduction,
    /// Whether the call promises that all blocks of all members are equally long.
    pub is_even: bool,
    pub overlap: Overlap,
    /// In an Allreduce of two members by a function, this one only wants both short operands. It
    /// applies the function itself, which saves the way back into its language.
    pub is_deferred: bool,
}

impl Operation {
    /// Fails if the reduction is not defined on a block of this element and length.
    #[inline(always)]
    pub(super) fn kernel(&self, element: Element, bytes: usize) -> Result<Kernel, Error> {
        let reduction = self.reduction;
        let on_pairs = matches!(reduction, Reduction::MaxLoc | Reduction::MinLoc);
        let refusal = |why| refusal(reduction, element, why);
        match Kernel::of_element(element, reduction) {
            Some(_) if on_pairs && !bytes.is_multiple_of(2 * element.bytes()) => Err(refusal(
                " but on pairs; use a datatype such as MPI.INT2 or MPI.DOUBLE2",
            )),
            Some(kernel) => Ok(kernel),
            None => Err(refusal(
                "; choose another operation, or make an Op of your own",
            )),
        }
    }
}

#[cold]
fn refusal(reduction: Reduction, element: Element, why: &str) -> Error {
    let (reduction, element) = (constant(reduction), constant(element));
    Fault::Collective(format!("{reduction} is not defined on {element}{why}")).into()
}

/// What the send and receive buffers have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    None,
    /// Both are the same single block.
    Whole,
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
