//! Puts, gets and atomic updates of memory that the caller can address.

use std::slice;

use super::control::Control;
use crate::datatype::copy::{copy, copy_into};
use crate::datatype::{BasicType, Kernel, Packing, Reduction, relay};
use crate::endpoint::{Error, RecvBuffer, SendBuffer};
use crate::protocol::{CODE_BITS, access, code_in, coded_enum};

/// An update holds the target's lock for one piece at a time. Every basic type's length divides it.
const PIECE_BYTES: usize = 48 * 256;

coded_enum! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub enum Access {
        Put = access::PUT,
        Get = access::GET,
        Reduce = access::REDUCE,
        Replace = access::REPLACE,
        NoOp = access::NO_OP,
        CompareAndSwap = access::COMPARE_AND_SWAP,
    }
}

#[derive(Clone, Copy)]
pub struct Operation {
    access: Access,
    kernel: Option<Kernel>,
}

impl Operation {
    /// Takes the codes of an access, a reduction and a basic type, from the low bits up. None if it
    /// reduces, and that reduction is not defined on that type.
    #[inline(always)]
    pub fn decode(word: i32) -> Option<Operation> {
        let code = |nth: i32| code_in(word >> (nth * CODE_BITS));
        let access = Access::from_code(code(0))?;
        let kernel = match access {
            Access::Reduce => {
                let reduction = Reduction::from_code(code(1))?;
                Some(Kernel::of(BasicType::from_code(code(2))?, reduction)?)
            }
            _ => None,
        };
        Some(Operation { access, kernel })
    }

    /// The length of the operand for so many bytes of the target. To compare and swap, it is the
    /// new value and then the expected one.
    #[inline(always)]
    fn operand_bytes(self, bytes: usize) -> usize {
        match self.access {
            Access::Get | Access::NoOp => 0,
            Access::CompareAndSwap => 2 * bytes,
            _ => bytes,
        }
    }

    /// Saves the values in `before`, unless that is empty, and updates them.
    #[inline(always)]
    fn apply(self, values: &mut [u8], operand: &[u8], before: &mut [u8]) {
        copy(before, &values[..before.len()]);
        match (self.kernel, self.access) {
            (Some(kernel), _) => kernel.combine(values, None, Some(operand)),
            (_, Access::Replace) => copy(values, operand),
            (_, Access::CompareAndSwap) => {
                let (new, expected) = operand.split_at(values.len());
                if values == expected {
                    copy(values, new);
                }
            }
            _ => {}
        }
    }
}

/// The items of a window that an operation touches.
pub struct Target {
    origin: *mut u8,
    bytes: usize,
    /// None if they lie in a row.
    packing: Option<Packing>,
}

impl Target {
    /// # Safety
    /// The first `bytes` bytes of the items at `origin` stay writable memory while this is in use.
    #[inline(always)]
    pub unsafe fn new(origin: *mut u8, bytes: usize, packing: Option<Packing>) -> Target {
        Target {
            origin,
            bytes,
            packing,
        }
    }

    #[inline(always)]
    fn row(&mut self) -> Option<&mut [u8]> {
        // SAFETY: by the contract of `new`. Only an erroneous program has others write meanwhile.
        (self.packing.is_none())
            .then(|| unsafe { slice::from_raw_parts_mut(self.origin, self.bytes) })
    }

    fn gather(&self, at: usize, into: &mut [u8]) {
        assert!(at + into.len() <= self.bytes);
        if let Some(packing) = &self.packing {
            // SAFETY: by the contract of `new`.
            packing.pack(at, into, |step| unsafe { step.copy(self.origin) });
        }
    }

    fn scatter(&self, at: usize, from: &[u8]) {
        assert!(at + from.len() <= self.bytes);
        if let Some(packing) = &self.packing {
            // SAFETY: by the contract of `new`.
            packing.unpack(at, from, |step| unsafe { step.copy(self.origin) });
        }
    }

    /// Carries an operation out with no copy in between, where the target lies in a row too. An
    /// empty result is not wanted.
    #[inline(always)]
    pub fn access_rows(
        mut self,
        operation: Operation,
        control: Option<&Control>,
        operand: &[u8],
        result: &mut [u8],
    ) -> Result<(), Error> {
        let (bytes, values) = (self.bytes, self.row().expect("a row"));
        match operation.access {
            Access::Put => copy_into(values, &operand[..bytes], bytes),
            Access::Get => copy_into(&mut result[..bytes], values, bytes),
            _ => {
                let control = control.expect("a window's memory");
                let (mut operand, mut results) = (operand, result.chunks_mut(PIECE_BYTES));
                for values in values.chunks_mut(PIECE_BYTES) {
                    let given;
                    (given, operand) = operand.split_at(operation.operand_bytes(values.len()));
                    let _held = control.begin_update()?;
                    operation.apply(values, given, results.next().unwrap_or_default());
                }
            }
        }
        Ok(())
    }

    /// Carries any operation out. The result is what the target held before.
    pub fn access(
        mut self,
        operation: Operation,
        control: Option<&Control>,
        operand: &impl SendBuffer,
        result: Option<&mut impl RecvBuffer>,
    ) -> Result<(), Error> {
        let bytes = self.bytes;
        match (operation.access, result) {
            (Access::Put, _) => match self.row() {
                Some(row) => operand.read(0, row),
                None => relay(
                    bytes,
                    |at, it| operand.read(at, it),
                    |at, it| self.scatter(at, it),
                ),
            },
            (Access::Get, Some(result)) => match self.row() {
                Some(row) => result.write(0, row),
                None => relay(
                    bytes,
                    |at, it| self.gather(at, it),
                    |at, it| result.write(at, it),
                ),
            },
            (_, result) => self.update(
                operation,
                control.expect("a window's memory"),
                operand,
                result,
            )?,
        }
        Ok(())
    }

    /// The buffers are reached outside the lock, since that may wait for the garbage collector.
    fn update(
        &mut self,
        operation: Operation,
        control: &Control,
        operand: &impl SendBuffer,
        mut result: Option<&mut impl RecvBuffer>,
    ) -> Result<(), Error> {
        let piece = self.bytes.min(PIECE_BYTES);
        let room = |len: usize, is_used: bool| vec![0; len * usize::from(is_used)];
        let mut given = room(operation.operand_bytes(piece), true);
        let mut before = room(piece, result.is_some());
        let mut gathered = room(piece, self.packing.is_some());
        for at in (0..self.bytes).step_by(PIECE_BYTES) {
            let len = piece.min(self.bytes - at);
            let given = &mut given[..operation.operand_bytes(len)];
            if !given.is_empty() {
                operand.read(at, given);
            }
            let before = before.get_mut(..len).unwrap_or_default();
            let held = control.begin_update()?;
            if let Some(row) = self.row() {
                operation.apply(&mut row[at..at + len], given, before);
            } else {
                self.gather(at, &mut gathered[..len]);
                operation.apply(&mut gathered[..len], given, before);
                if operation.access != Access::NoOp {
                    self.scatter(at, &gathered[..len]);
                }
            }
            drop(held);
            result.iter_mut().for_each(|it| it.write(at, before));
        }
        Ok(())
    }
}
