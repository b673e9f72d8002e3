//! The native methods of `sysvdev.engine.Endpoint` that send.

use jni::sys::{JNIEnv, jboolean, jint, jlong, jobject};

use super::boundary::{Throw, guard};
use super::buffer::{Buffer, Description, capacity};
use super::caller::{JavaCaller, unless_blocked};
use super::staging::Staged;
use crate::endpoint::{Capacity, Message, Mode, SendBuffer, Ticket, Until};
use crate::protocol::{NON_BLOCKING, SYNCHRONOUS, UNFINISHED};

#[inline(always)]
fn message(
    destination: jint,
    tag: jint,
    context: jint,
    bytes: jlong,
    form: jint,
    immediate: jlong,
) -> Message {
    let Capacity { element, bytes } = capacity(bytes, form);
    Message {
        destination: destination as usize,
        tag,
        context,
        mode: if form & SYNCHRONOUS != 0 {
            Mode::Synchronous
        } else {
            Mode::Standard
        },
        element,
        bytes,
        immediate: immediate as u64,
    }
}

#[inline(always)]
fn until(form: jint) -> Until {
    match form & NON_BLOCKING {
        0 => Until::Complete,
        _ => Until::Released,
    }
}

#[inline(always)]
fn send(
    caller: &JavaCaller,
    message: &Message,
    form: jint,
    buffer: &impl SendBuffer,
) -> Result<jlong, Throw> {
    let mut endpoint = caller.enter()?;
    let ticket = endpoint.start_send(message, buffer, until(form))?;
    let finished = unless_blocked(endpoint.finish_send(ticket, until(form)))?;
    Ok(ticket.0 as jlong | finished.map_or(UNFINISHED, |()| 0))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_finishSend(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    ticket: jlong,
    form: jint,
) -> jboolean {
    let caller = JavaCaller::new(object, handle);
    guard(env, || {
        let finished = (caller.enter_or_resume()?).finish_send(Ticket(ticket as u64), until(form));
        Ok(unless_blocked(finished)?.is_some())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_send(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    base: jobject,
    start: jlong,
    bytes: jlong,
    form: jint,
    plan: jlong,
    destination: jint,
    tag: jint,
    context: jint,
    immediate: jlong,
) -> jlong {
    let caller = JavaCaller::new(object, handle);
    let message = message(destination, tag, context, bytes, form, immediate);
    guard(env, || {
        // SAFETY: `Buffers` has made the description.
        let buffer = unsafe { Buffer::new(env, Description::new(base, start, bytes, form, plan)) }?;
        send(&caller, &message, form, &buffer)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_sendStaged(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    staging: jlong,
    bytes: jlong,
    form: jint,
    destination: jint,
    tag: jint,
    context: jint,
    immediate: jlong,
) -> jlong {
    let caller = JavaCaller::new(object, handle);
    let message = message(destination, tag, context, bytes, form, immediate);
    guard(env, || {
        send(&caller, &message, form, &Staged::outgoing(staging))
    })
}
