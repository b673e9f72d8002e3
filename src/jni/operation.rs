//! The words in which Java names a collective call and what it asks for.

use jni::sys::{jint, jlong};

use crate::collective::{CallId, Operation, Overlap};
use crate::datatype::{BasicType, Reduction};
use crate::endpoint::Call;
use crate::protocol::{
    ACROSS, BASIC_SHIFT, CALL_NUMBER_SHIFT, DEFERRED, IN_PLACE, REDUCTION_SHIFT, STARTED, code_in,
};

#[inline(always)]
pub fn call_id(word: jlong) -> CallId {
    CallId {
        context: word as i32,
        sequence: (word >> CALL_NUMBER_SHIFT) as i32,
    }
}

#[inline(always)]
pub fn operation_of(codes: jint, root: jint) -> Operation {
    let call = Call::from_code(code_in(codes)).expect("Java passes an ordinal");
    let reduction =
        Reduction::from_code(code_in(codes >> REDUCTION_SHIFT)).expect("Java passes an ordinal");
    Operation {
        basic: BasicType::from_code(code_in(codes >> BASIC_SHIFT).wrapping_sub(1)),
        is_across: codes & ACROSS != 0,
        is_non_blocking: codes & STARTED != 0,
        is_deferred: codes & DEFERRED != 0,
        overlap: match codes & IN_PLACE {
            0 => Overlap::None,
            _ => Overlap::InPlace,
        },
        ..Operation::of(call, root as usize, reduction)
    }
}
