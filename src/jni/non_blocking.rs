//! The native methods of `sysvdev.engine.Team` that start a collective and give its ticket.
//!
//! The calling thread takes the first steps. Only a call that then has to wait becomes a task.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use jni::sys::{JNIEnv, jclass, jint, jlong, jlongArray, jobject};

use super::boundary::{Throw, guard};
use super::buffer::{Buffer, Description};
use super::caller::JavaCaller;
use super::function::JavaFunction;
use super::mixed_region::MixedRegion;
use super::operation::{call_id, operation_of};
use super::region::Region;
use super::staged_region::StagedRegion;
use super::staging::Staged;
use crate::collective::{CallId, Function, Operation, suspendable};
use crate::endpoint::{EndpointGuard, Error, RecvBuffer, Task};
use crate::protocol::DONE;

enum Begun<T, F> {
    Ended(T),
    Suspended(Task, Pin<Box<F>>),
}

/// Runs a collective until it has to wait.
#[inline(always)]
fn begin<T, C: AsyncFnOnce(&mut EndpointGuard) -> Result<T, Error>>(
    caller: &JavaCaller,
    collective: C,
) -> Result<Begun<T, impl Future<Output = Result<T, Error>> + use<T, C>>, Error> {
    let (task, caller) = (caller.endpoint().new_task(), caller.for_task());
    let mut future = Box::pin(async move {
        let mut endpoint = caller.endpoint().enter(&task)?;
        collective(&mut endpoint).await
    });
    match (future.as_mut()).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(outcome) => outcome.map(Begun::Ended),
        Poll::Pending => Ok(Begun::Suspended(task, future)),
    }
}

/// The future must hold only global references and no `env`.
fn adopt(
    caller: &JavaCaller,
    task: Task,
    future: impl Future<Output = Result<(), Error>> + 'static,
) -> Result<jlong, Throw> {
    // SAFETY: only Java's threads enter or drop this endpoint, and this file retains every buffer.
    let ticket = unsafe { caller.endpoint().resume(caller).adopt(task, future) }?;
    Ok(ticket.0 as jlong)
}

#[inline(always)]
fn spawn(
    caller: &JavaCaller,
    collective: impl AsyncFnOnce(&mut EndpointGuard) -> Result<(), Error> + 'static,
) -> Result<jlong, Throw> {
    match begin(caller, collective)? {
        Begun::Ended(()) => Ok(DONE),
        Begun::Suspended(task, future) => adopt(caller, task, future),
    }
}

pub fn start(
    caller: &JavaCaller,
    id: CallId,
    mut operation: Operation,
    function: Option<JavaFunction>,
    send: Region,
    receive: Region,
) -> Result<jlong, Throw> {
    let mut function = function.map(|it| Box::new(it.retain(true)));
    let (send, mut receive) = (send.retain(), receive.retain());
    spawn(caller, async move |endpoint| {
        let function = function.as_deref_mut().map(|it| it as &mut dyn Function);
        suspendable::run_in_place(endpoint, id, &mut operation, function, &send, &mut receive).await
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Team_startBarrier(
    env: *mut JNIEnv,
    _: jclass,
    object: jobject,
    handle: jlong,
    id: jlong,
) -> jlong {
    guard(env, || {
        spawn(&JavaCaller::new(object, handle), async move |endpoint| {
            suspendable::barrier_as(endpoint, call_id(id), true).await
        })
    })
}

/// For short, even blocks. If the call is complete at once, its result is in the staging, and no
/// buffer of Java's has been touched. Otherwise the task writes it to `to`.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Team_startStaged(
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
    to: jobject,
    to_start: jlong,
    to_form: jint,
) -> jlong {
    let caller = JavaCaller::new(object, handle);
    let [sent, received] = [send_shape, receive_shape].map(StagedRegion::total_bytes);
    guard(env, || {
        let operation = operation_of(operation, root);
        let mut memory = Vec::with_capacity(sent + received);
        memory.extend_from_slice(Staged::outgoing(staging).part(0, sent));
        memory.resize(sent + received, 0);
        let collective = async move |endpoint: &mut EndpointGuard| {
            let address = memory.as_mut_ptr().expose_provenance();
            let region = |address, len, shape| {
                let part = Staged { address, len };
                StagedRegion::new(part, part, shape)
            };
            let send = region(address, sent, send_shape);
            let receive = &mut region(address + sent, received, receive_shape);
            suspendable::run(endpoint, call_id(id), &operation, None, &send, receive).await?;
            Ok(memory)
        };
        let (task, future) = match begin(&caller, collective)? {
            Begun::Suspended(task, future) => (task, future),
            Begun::Ended(memory) => {
                Staged::incoming(staging).write(0, &memory[sent..]);
                return Ok(DONE);
            }
        };
        let description = Description::new(to, to_start, received as jlong, to_form, 0);
        // SAFETY: `Buffers` has made the description.
        let retain = || unsafe { Buffer::new(env, description) }.map(|it| it.retain());
        let (buffer, outcome) = match (received > 0).then(retain).transpose() {
            Ok(buffer) => (buffer, Ok(())),
            // The other members still need the task.
            Err(throw) => (None, Err(throw)),
        };
        let ticket = adopt(&caller, task, async move {
            let memory = future.await?;
            (buffer.into_iter()).for_each(|mut it| it.write(0, &memory[sent..]));
            Ok(())
        });
        outcome.and(ticket)
    })
}

/// An Alltoallw. Java waits for the ticket at once if the call is blocking.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Team_startMixed(
    env: *mut JNIEnv,
    _: jclass,
    object: jobject,
    handle: jlong,
    id: jlong,
    operation: jint,
    from: jobject,
    from_table: jlongArray,
    to: jobject,
    to_table: jlongArray,
) -> jlong {
    guard(env, || {
        // SAFETY: `Team` has made the tables from regions of these bases.
        let (send, mut receive) = unsafe {
            (
                MixedRegion::new(env, from, from_table)?,
                MixedRegion::new(env, to, to_table)?,
            )
        };
        let operation = operation_of(operation, 0);
        spawn(&JavaCaller::new(object, handle), async move |endpoint| {
            suspendable::exchange(endpoint, call_id(id), &operation, &send, &mut receive).await
        })
    })
}
