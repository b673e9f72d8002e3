//! The point-to-point native methods of `sysvdev.engine.Endpoint`.

use std::cell::RefCell;
use std::ptr;
use std::time::Duration;

use jni::sys::{JNIEnv, jboolean, jclass, jint, jlong, jlongArray, jobject};

use super::boundary::{Throw, guard};
use super::buffer::{Buffer, Description, capacity, direct_address};
use super::caller::{JavaCaller, unless_blocked};
use super::jvm::GlobalRef;
use super::staging::{Held, RESULT_BYTES, Staged, listener, report, report_blocked, ticket_at};
use crate::collective;
use crate::endpoint::{
    Capacity, Context, Envelope, Message, Mode, Outcome, Pattern, RecvBuffer, SendBuffer, Ticket,
    Until,
};

/// These are as in `Endpoint`.
const ANY: jint = -2;
const SYNCHRONOUS: jint = 1 << 8;
const NON_BLOCKING: jint = 1 << 9;
const MAY_REFUSE: jint = 1 << 10;
const REFUSED: jlong = -1;
/// In the ticket of a send: its virtual thread must park, and then call `finishSend`.
const UNFINISHED: jlong = 1 << 62;
/// In place of a count: the same, and it must repeat the call.
const BLOCKED: jint = -1;

#[inline(always)]
fn pattern(source: jint, tag: jint, context: jint) -> Pattern {
    Pattern {
        source: (source != ANY).then_some(source as usize),
        tag: (tag != ANY).then_some(tag),
        context: Context {
            id: context,
            collective: false,
        },
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Staging_addressOf(
    env: *mut JNIEnv,
    _: jclass,
    direct: jobject,
) -> jlong {
    // SAFETY: Java passes a direct buffer.
    guard(env, || Ok(unsafe { direct_address(env, direct) } as jlong))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_progress(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
) {
    guard(env, || {
        JavaCaller::new(object, handle)
            .endpoint()
            .run_progress_thread();
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_finish(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
) {
    let caller = JavaCaller::new(object, handle);
    guard(env, || Ok(collective::finalize(caller.enter()?)?))
}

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
    plan: jlongArray,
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

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_receive(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    staging: jlong,
    base: jobject,
    start: jlong,
    bytes: jlong,
    form: jint,
    plan: jlongArray,
    source: jint,
    tag: jint,
    context: jint,
) -> Held {
    let caller = JavaCaller::new(object, handle);
    guard(env, || {
        // SAFETY: `Buffers` has made the description.
        let mut buffer =
            unsafe { Buffer::new(env, Description::new(base, start, bytes, form, plan)) }?;
        caller.enter()?.receive(
            &pattern(source, tag, context),
            capacity(bytes, form),
            &mut buffer,
            caller.is_interruptible(),
            |envelope, outcome| report(env, staging, envelope, outcome),
        )?
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_receiveStaged(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    staging: jlong,
    bytes: jlong,
    form: jint,
    source: jint,
    tag: jint,
    context: jint,
) -> Held {
    let caller = JavaCaller::new(object, handle);
    guard(env, || {
        caller.enter()?.receive(
            &pattern(source, tag, context),
            capacity(bytes, form),
            &mut Staged::incoming(staging),
            caller.is_interruptible(),
            #[inline(always)]
            |envelope, outcome| report(env, staging, envelope, outcome),
        )?
    })
}

/// With a `result`, the receive ends by itself, and fills that in.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_post(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    base: jobject,
    start: jlong,
    bytes: jlong,
    form: jint,
    plan: jlongArray,
    source: jint,
    tag: jint,
    context: jint,
    result: jobject,
) -> jlong {
    let caller = JavaCaller::new(object, handle);
    let (pattern, capacity) = (pattern(source, tag, context), capacity(bytes, form));
    guard(env, || {
        // SAFETY: `Buffers` has made the description, and the result is an argument.
        let (buffer, listener) = unsafe {
            (
                Buffer::new(env, Description::new(base, start, bytes, form, plan))?,
                (!result.is_null()).then(|| listener(GlobalRef::new(env, result))),
            )
        };
        let mut endpoint = caller.enter()?;
        if form & MAY_REFUSE != 0 && !endpoint.has_room_to_keep(0)? {
            return Ok(REFUSED);
        }
        Ok(endpoint
            .post(
                &pattern,
                capacity,
                Some(Box::new(buffer.retain())),
                listener,
            )?
            .0 as jlong)
    })
}

/// Posts a receive whose payload is kept until it is awaited.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_postStaged(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    bytes: jlong,
    form: jint,
    source: jint,
    tag: jint,
    context: jint,
) -> jlong {
    let caller = JavaCaller::new(object, handle);
    let (pattern, capacity) = (pattern(source, tag, context), capacity(bytes, form));
    guard(env, || {
        let mut endpoint = caller.enter()?;
        if form & MAY_REFUSE != 0 && !endpoint.has_room_to_keep(capacity.bytes)? {
            return Ok(REFUSED);
        }
        Ok(endpoint.post(&pattern, capacity, None, None)?.0 as jlong)
    })
}

/// Counts the messages found.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_probe(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    staging: jlong,
    source: jint,
    tag: jint,
    context: jint,
    block: jboolean,
) -> jint {
    let caller = JavaCaller::new(object, handle);
    guard(env, || {
        let found = (caller.enter_or_resume()?).probe(&pattern(source, tag, context), block);
        match unless_blocked(found)? {
            Some(Some(envelope)) => report(env, staging, &envelope, Outcome::Delivered).map(|_| 1),
            Some(None) => Ok(0),
            None => Ok(BLOCKED),
        }
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_await(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    staging: jlong,
    ticket: jlong,
) -> Held {
    let caller = JavaCaller::new(object, handle);
    let mut incoming = Staged::incoming(staging);
    guard(env, || {
        let held = caller.enter_or_resume()?.collect(
            Ticket(ticket as u64),
            caller.is_interruptible(),
            |kept| incoming.write(0, kept),
            |envelope: &Envelope, outcome| report(env, staging, envelope, outcome),
        );
        unless_blocked(held)?.unwrap_or_else(|| Ok(report_blocked(staging)))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_awaitBatch(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    staging: jlong,
    count: jint,
) -> jint {
    let caller = JavaCaller::new(object, handle);
    guard(env, || {
        let mut endpoint = caller.enter()?;
        for nth in 0..count {
            let result = staging + jlong::from(nth) * RESULT_BYTES;
            let keep = |kept: &[u8]| Staged::of_result(result).write(0, kept);
            match endpoint.collect_if_simple(ticket_at(result), keep) {
                Some(envelope) => report(env, result, &envelope, Outcome::Delivered)?,
                None => return Ok(nth),
            };
        }
        Ok(count)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_test(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    ticket: jlong,
) -> jboolean {
    let caller = JavaCaller::new(object, handle);
    guard(env, || {
        let (tickets, mut is_complete) = ([Ticket(ticket as u64)], false);
        (caller.enter()?).select(&tickets, (1, 1), Some(Duration::ZERO), |_| {
            is_complete = true
        })?;
        Ok(is_complete)
    })
}

/// Replaces the first tickets with the positions of the requests found, and counts those.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_select(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    array: jlongArray,
    count: jint,
    least: jint,
    most: jint,
    timeout_nanos: jlong,
) -> jint {
    thread_local! {
        /// Kept between calls, so that a loop over many requests allocates nothing.
        static SCRATCH: RefCell<(Vec<Ticket>, Vec<jlong>)> = RefCell::default();
    }
    let caller = JavaCaller::new(object, handle);
    let timeout =
        (timeout_nanos != jlong::MAX).then(|| Duration::from_nanos(timeout_nanos.max(0) as u64));
    guard(env, || {
        SCRATCH.with_borrow_mut(|(tickets, found)| {
            tickets.resize(count as usize, Ticket::DONE);
            found.clear();
            // SAFETY: `Selection` passes an array of at least `count` longs, and a ticket is one.
            unsafe {
                ((**env).v1_1.GetLongArrayRegion)(env, array, 0, count, tickets.as_mut_ptr().cast())
            };
            // SAFETY: `env` is this thread's. Nothing was thrown, but -Xcheck:jni wants the question.
            unsafe { ((**env).v1_2.ExceptionCheck)(env) };
            let (wanted, keep) = ((least as usize, most as usize), |it| {
                found.push(it as jlong)
            });
            if unless_blocked(
                caller
                    .enter_or_resume()?
                    .select(tickets, wanted, timeout, keep),
            )?
            .is_none()
            {
                return Ok(BLOCKED);
            }
            let length = found.len() as jint;
            // SAFETY: no more are found than were passed.
            unsafe { ((**env).v1_1.SetLongArrayRegion)(env, array, 0, length, found.as_ptr()) };
            Ok(length)
        })
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_cancel(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    ticket: jlong,
) -> jboolean {
    let caller = JavaCaller::new(object, handle);
    guard(env, || Ok(caller.enter()?.cancel(Ticket(ticket as u64))?))
}

/// The buffer is that of a receive whose payload is kept, or has no base.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_free(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    ticket: jlong,
    base: jobject,
    start: jlong,
    bytes: jlong,
    form: jint,
) {
    let caller = JavaCaller::new(object, handle);
    guard(env, || {
        let mut buffer: Option<Box<dyn RecvBuffer + Send>> = None;
        if !base.is_null() {
            let description = Description::new(base, start, bytes, form, ptr::null_mut());
            // SAFETY: `Buffers` has made the description.
            buffer = Some(Box::new(unsafe { Buffer::new(env, description) }?.retain()));
        }
        Ok(caller.enter()?.free(Ticket(ticket as u64), buffer)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_stopWaiting(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
) {
    let caller = JavaCaller::new(object, handle);
    guard(env, || {
        caller.endpoint().resume(&caller).stop_waiting();
        Ok(())
    })
}
