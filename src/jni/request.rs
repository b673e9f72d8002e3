//! The native methods of `sysvdev.engine.Endpoint` that wait for, test, cancel or free requests.

use std::cell::RefCell;
use std::time::Duration;

use jni::sys::{JNIEnv, jboolean, jint, jlong, jlongArray, jobject};

use super::boundary::guard;
use super::buffer::{Buffer, Description};
use super::caller::{JavaCaller, unless_blocked};
use super::staging::{Held, Staged, report, report_blocked, ticket_at};
use crate::endpoint::{Envelope, Outcome, RecvBuffer, Tested, Ticket};
use crate::protocol::{BLOCKED, COMPLETE, ENDED, FOREVER, PENDING, RESULT_BYTES};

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

/// For a receive whose payload is kept, and a caller that may block.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_awaitInto(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    staging: jlong,
    ticket: jlong,
    array: jobject,
    start: jlong,
    bytes: jlong,
    form: jint,
) -> Held {
    let caller = JavaCaller::new(object, handle);
    guard(env, || {
        // SAFETY: Java has checked that the array holds these bytes.
        let mut buffer =
            unsafe { Buffer::new(env, Description::new(array, start, bytes, form, 0)) }?;
        caller.enter()?.collect(
            Ticket(ticket as u64),
            caller.is_interruptible(),
            |kept| buffer.write(0, kept),
            |envelope: &Envelope, outcome| report(env, staging, envelope, outcome),
        )?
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
            let result = staging + jlong::from(nth * RESULT_BYTES);
            let keep = |kept: &[u8]| Staged::of_result(result).write(0, kept);
            match endpoint.collect_if_simple(ticket_at(result), keep) {
                Some(envelope) => report(env, result, &envelope, Outcome::Delivered)?,
                None => return Ok(nth),
            };
        }
        Ok(count)
    })
}

/// With a staging, it may end a receive whose payload is kept.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_test(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    staging: jlong,
    ticket: jlong,
) -> jint {
    let caller = JavaCaller::new(object, handle);
    let read = (staging != 0).then_some(|kept: &[u8]| Staged::incoming(staging).write(0, kept));
    guard(env, || {
        match caller.enter()?.test(Ticket(ticket as u64), read)? {
            Tested::Pending => Ok(PENDING),
            Tested::Complete => Ok(COMPLETE),
            Tested::Ended(it) => report(env, staging, &it, Outcome::Delivered).map(|_| ENDED),
        }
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
        (timeout_nanos != FOREVER).then(|| Duration::from_nanos(timeout_nanos.max(0) as u64));
    guard(env, || {
        SCRATCH.with_borrow_mut(|(tickets, found)| {
            tickets.resize(count as usize, Ticket::DONE);
            found.clear();
            // SAFETY: `Selection` passes an array of at least `count` longs, and a ticket is one.
            unsafe {
                ((**env).v1_1.GetLongArrayRegion)(env, array, 0, count, tickets.as_mut_ptr().cast())
            };
            // SAFETY: `env` is this thread's. -Xcheck:jni requires this check after the copy.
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
            let description = Description::new(base, start, bytes, form, 0);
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
