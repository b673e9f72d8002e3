//! What a reduction combines its operands with.

use super::operation::{Function, Operation};
use super::piece::PIECE_BYTES;
use crate::datatype::{BasicType, Element, Kernel, Reduction};
use crate::endpoint::{Error, Fault, basic_constant, constant};

pub(super) enum Operator<'f> {
    BuiltIn(Kernel, Option<BasicType>),
    User(&'f mut dyn Function),
}

impl<'f> Operator<'f> {
    /// Fails if a built-in operation is not defined on a block of this element and length.
    #[inline(always)]
    pub fn new(
        operation: &Operation,
        function: Option<&'f mut dyn Function>,
        (element, bytes): (Element, usize),
    ) -> Result<Operator<'f>, Error> {
        if let Some(function) = function {
            return Ok(Operator::User(function));
        }
        let (reduction, basic) = (operation.reduction, operation.basic);
        let on_pairs = matches!(reduction, Reduction::MaxLoc | Reduction::MinLoc);
        let kernel = match basic {
            Some(basic) => Kernel::of(basic, reduction),
            None => Kernel::of_element(element, reduction),
        };
        let refusal = |why| refusal(reduction, basic, element, why);
        match kernel {
            Some(_) if on_pairs && !bytes.is_multiple_of(2 * element.bytes()) => Err(refusal(
                " but on pairs; use a datatype such as MPI.INT2 or MPI.DOUBLE2",
            )),
            Some(kernel) => Ok(Operator::BuiltIn(kernel, basic)),
            None => Err(refusal(
                "; choose another operation, or make an Op of your own",
            )),
        }
    }

    /// The longest piece within so many bytes that splits no value and no item, or one item.
    #[inline(always)]
    pub fn whole_values(&self, most: usize) -> usize {
        match self {
            Operator::BuiltIn(_, Some(basic)) if !basic.bytes().is_power_of_two() => {
                most - most % basic.bytes()
            }
            Operator::BuiltIn(..) => most,
            Operator::User(it) => {
                (most.min(PIECE_BYTES) / it.item_bytes()).max(1) * it.item_bytes()
            }
        }
    }

    /// An operand that is None is the result itself. A function still has to be applied afterwards.
    #[inline(always)]
    pub fn combine(&mut self, result: &mut [u8], earlier: Option<&[u8]>, later: Option<&[u8]>) {
        match self {
            Operator::BuiltIn(kernel, _) => kernel.combine(result, earlier, later),
            Operator::User(function) => {
                function.load(earlier.unwrap_or(result), later.unwrap_or(result))
            }
        }
    }
}

#[cold]
fn refusal(reduction: Reduction, basic: Option<BasicType>, element: Element, why: &str) -> Error {
    let datatype = basic.map_or_else(|| constant(element), basic_constant);
    let reduction = constant(reduction);
    Fault::Unsuited(format!("{reduction} is not defined on {datatype}{why}")).into()
}
