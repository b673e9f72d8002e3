//! The native methods of `sysvdev.engine.Team` that run the built-in collectives.

use jni::sys::{JNIEnv, jclass, jint, jlong, jlongArray, jobject};

use super::boundary::guard;
use super::buffer::Description;
use super::caller::JavaCaller;
use super::region::{Region, StagedRegion};
use super::staging::Staged;
use super::task;
use crate::collective::{self, CallId, Operation, complete};
use crate::datatype::Reduction;
use crate::endpoint::{Call, Caller};
use crate::protocol::{CALL_NUMBER_SHIFT, REDUCTION_SHIFT, SAME_BUFFER, code_in};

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
            complete(collective::barrier(&mut caller.enter()?, id))?;
            return Ok(0);
        }
        let retained = caller.retain(env);
        task::spawn(async move {
            let (caller, _reference) = retained;
            let mut endpoint = caller.enter()?;
            Ok(collective::barrier(&mut endpoint, id).await?)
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
    let send = StagedRegion::new(Staged::outgoing(staging), send_shape);
    let mut receive = StagedRegion::new(Staged::incoming(staging), receive_shape);
    guard(env, || {
        let (id, operation) = (call_id(id), operation_of(operation, root));
        Ok(complete(collective::run(
            &mut caller.enter()?,
            id,
            operation,
            &send,
            &mut receive,
        ))?)
    })
}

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
    from_plan: jlongArray,
    from_table: jlongArray,
    to: jobject,
    to_start: jlong,
    to_bytes: jlong,
    to_form: jint,
    to_plan: jlongArray,
    to_table: jlongArray,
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
        let overlap = operation & SAME_BUFFER != 0 && send.buffer.may_overlap(&receive.buffer);
        let call = (call_id(id), operation_of(operation, root), overlap);
        if caller.may_block() {
            complete(collective::run_in_place(
                &mut caller.enter()?,
                call,
                &send,
                &mut receive,
            ))?;
            return Ok(0);
        }
        let mut retained = (caller.retain(env), send.retain(), receive.retain());
        task::spawn(async move {
            let ((caller, _), send, receive) = &mut retained;
            let mut endpoint = caller.enter()?;
            Ok(collective::run_in_place(&mut endpoint, call, send, receive).await?)
        })
    })
}
