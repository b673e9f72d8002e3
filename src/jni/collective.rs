//! The native methods of `sysvdev.engine.Team` that run the collectives on buffers.

use jni::sys::{JNIEnv, jclass, jint, jlong, jlongArray, jobject};

use super::boundary::guard;
use super::buffer::Description;
use super::caller::JavaCaller;
use super::function::JavaFunction;
use super::non_blocking;
use super::operation::{call_id, operation_of};
use super::region::Region;
use super::staged_region::StagedRegion;
use super::staging::Staged;
use super::task;
use crate::collective::{Function, Operation, blocking, reduce_local, suspendable};
use crate::endpoint::Caller;
use crate::protocol::{IN_PLACE, LOCAL, RECEIVED_BOUNDS, SAME_BUFFER, SENT_BOUNDS};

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

/// `operands` is null unless the program's function reduces. Its arrays have the layout of
/// `operand_form` and `operand_plan`. A call that is only started gives its ticket.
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
    operand_form: jint,
    operand_plan: jlong,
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
            let earlier = Description::new(
                earlier,
                operand_start,
                operand_bytes,
                operand_form,
                operand_plan,
            );
            // SAFETY: `Operands` has made both arrays for these items.
            function = Some(unsafe {
                JavaFunction::new(env, operands, (earlier, later), item_bytes as usize)
            }?);
        }
        let (codes, id) = (operation, call_id(id));
        let mut operation = operation_of(codes, root);
        operation.is_even = from_table.is_null();
        if codes & (SAME_BUFFER | IN_PLACE) == SAME_BUFFER {
            operation.overlap = send.overlap(&receive);
        }
        if codes & LOCAL != 0 {
            let function = function.as_mut().map(|it| it as _);
            reduce_local(&operation, function, &send, &mut receive)?;
            return Ok(0);
        }
        if operation.is_non_blocking {
            return non_blocking::start(&caller, id, operation, function, send, receive);
        }
        if caller.may_block() {
            let (endpoint, function) = (&mut caller.enter()?, function.as_mut().map(|it| it as _));
            blocking::run_in_place(endpoint, id, &mut operation, function, &send, &mut receive)?;
            return Ok(0);
        }
        let mut function = function.map(|it| Box::new(it.retain(false)));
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
