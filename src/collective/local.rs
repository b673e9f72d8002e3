//! Reduce_local, which needs no other member.

use super::blocks::Blocks;
use super::operation::{Function, Operation, Overlap};
use super::operator::Operator;
use super::piece::{PIECE_BYTES, pieces};
use crate::endpoint::Error;

/// Sets `later` to `earlier op later`. Both are one block of the same length.
pub fn reduce_local(
    operation: &Operation,
    function: Option<&mut dyn Function>,
    earlier: &impl Blocks,
    later: &mut impl Blocks,
) -> Result<(), Error> {
    let mut operator = Operator::new(operation, function, (later.element(), later.bytes(0)))?;
    let is_direct = later.is_plain()
        && operation.overlap == Overlap::None
        && matches!(operator, Operator::BuiltIn(..));
    let mut result = Vec::new();
    for piece in pieces(later, operator.whole_values(PIECE_BYTES)).filter(|it| it.len > 0) {
        let (at, len) = (piece.at, piece.len);
        if is_direct {
            earlier.inspect(0, at, len, |operand| {
                later.edit(0, at, len, |it| operator.combine(it, Some(operand), None))
            });
            continue;
        }
        result.resize(len, 0);
        later.read(0, at, &mut result);
        earlier.inspect(0, at, len, |operand| {
            operator.combine(&mut result, Some(operand), None)
        });
        if let Operator::User(function) = &mut operator {
            function.apply(&mut result)?;
        }
        later.write(0, at, &result);
    }
    Ok(())
}
