//! The native methods of `sysvdev.engine.Team` that run the collectives on buffers.

use jni::sys::{JNIEnv, jclass, jint, jlong, jlongArray, jobject};

use super::boundary::guard;
use super::buffer::Description;
use super::caller::JavaCaller;
use super::function::JavaFunction;
use super::region::Region;
use super::staged_region::StagedRegion;
use super::staging::Staged;
use super::task;
use crate::collective::{CallId, Function, Operation, Overlap, blocking, suspendable};
use crate::datatype::Reduction;
use crate::endpoint::{Call, Caller};
use crate::protocol::{
    CALL_NUMBER_SHIFT, DEFERRED, RECEIVED_BOUNDS, REDUCTION_SHIFT, SAME_BUFFER, SENT_BOUNDS,
    code_in,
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
    Operation {
        call: Call::from_code(code_in(codes)).expect("Java passes an ordinal"),
        root: root as usize,
        reduction: Reduction::from_code(code_in(codes >> REDUCTION_SHIFT))
            .expect("Java passes an ordinal"),
        is_even: false,
        overlap: Overlap::None,
        is_deferred: codes & DEFERRED != 0,
    }
}

/// This and the other collectives give the handle of a task that must be resumed, or 0.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Team_barrier(
    env: *mut JNIEnv,
    _: jclass,
    object: jobject,
    handle: jlong,
    id: jlong,
) -> jlong {
    let (caller, id) = (JavaCaller::new(object, handle), call_id(id));
    guard(env, || {
        if caller.may_block() {
            blocking::barrier(&mut caller.enter()?, id)?;
            return Ok(0);
        }
        let retained = caller.retain(env);
        task::spawn(async move {
            let (caller, _reference) = retained;
            let mut endpoint = caller.enter()?;
            Ok(suspendable::barrier(&mut endpoint, id).await?)
        })
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Team_stagedCollective(
    env: *mut JNIEnv,
    _: jclass,
    object: jobject,
    handle: jlong,
    staging: jlong,
    id: jlong,
    operation: jint,
    root: jint,
    send_shape: jint,
    receive_shape: jint,
) {
    let caller = JavaCaller::new(object, handle);
    let bounds = |table| Staged::bounds(staging, table);
    let send = StagedRegion::new(Staged::outgoing(staging), bounds(SENT_BOUNDS), send_shape);
    let mut receive = StagedRegion::new(
        Staged::incoming(staging),
        bounds(RECEIVED_BOUNDS),
        receive_shape,
    );
    guard(env, || {
        let operation = Operation {
            is_even: send.is_even(),
            ..operation_of(operation, root)
        };
        let endpoint = &mut caller.enter()?;
        Ok(blocking::run(
            endpoint,
            call_id(id),
            &operation,
            None,
            &send,
            &mut receive,
        )?)
    })
}

/// `operands` is null unless the program's function reduces. Its arrays have the send's layout.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Team_collective(
    env: *mut JNIEnv,
    _: jclass,
    object: jobject,
    handle: jlong,
    id: jlong,
    operation: jint,
    root: jint,
    from: jobject,
    from_start: jlong,
    from_bytes: jlong,
    from_form: jint,
    from_plan: jlong,
    from_table: jlongArray,
    to: jobject,
    to_start: jlong,
    to_bytes: jlong,
    to_form: jint,
    to_plan: jlong,
    to_table: jlongArray,
    operands: jobject,
    earlier: jobject,
    later: jobject,
    operand_start: jlong,
    operand_bytes: jlong,
    item_bytes: jlong,
) -> jlong {
    let caller = JavaCaller::new(object, handle);
    let from = Description::new(from, from_start, from_bytes, from_form, from_plan);
    let to = Description::new(to, to_start, to_bytes, to_form, to_plan);
    guard(env, || {
        // SAFETY: `Region` has made the descriptions and the tables.
        let (send, mut receive) = unsafe {
            (
                Region::new(env, from, from_table)?,
                Region::new(env, to, to_table)?,
            )
        };
        let send = send.beside(&receive);
        let mut function = None;
        if !operands.is_null() {
            let form = code_in(from_form).into();
            let earlier = Description::new(earlier, operand_start, operand_bytes, form, from_plan);
            // SAFETY: `Operands` has made both arrays for these items.
            function = Some(unsafe {
                JavaFunction::new(env, operands, (earlier, later), item_bytes as usize)
            }?);
        }
        let mut operation = Operation {
            is_even: from_table.is_null(),
            overlap: match operation & SAME_BUFFER {
                0 => Overlap::None,
                _ => send.overlap(&receive),
            },
            ..operation_of(operation, root)
        };
        let id = call_id(id);
        if caller.may_block() {
            let (endpoint, function) = (&mut caller.enter()?, function.as_mut().map(|it| it as _));
            blocking::run_in_place(endpoint, id, &mut operation, function, &send, &mut receive)?;
            return Ok(0);
        }
        let mut function = function.map(|it| Box::new(it.retain()));
        let mut retained = (caller.retain(env), send.retain(), receive.retain());
        task::spawn(async move {
            let ((caller, _), send, receive) = &mut retained;
            let function = function.as_deref_mut().map(|it| it as &mut dyn Function);
            let mut endpoint = caller.enter()?;
            Ok(suspendable::run_in_place(
                &mut endpoint,
                id,
                &mut operation,
                function,
                send,
                receive,
            )
            .await?)
        })
    })
}
