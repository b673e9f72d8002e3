//! The point-to-point native methods of `sysvdev.Endpoint`.

use std::time::Duration;

use jni::sys::{JNIEnv, jboolean, jclass, jint, jlong, jlongArray, jobject};

use super::arrays::longs;
use super::boundary::{Throw, guard};
use super::buffer::{Buffer, Description, direct_address};
use super::caller::JavaCaller;
use super::mailbox::{Held, Mailed, RESULT_BYTES, report, ticket_at};
use crate::collective;
use crate::endpoint::{Context, Envelope, Message, Mode, Outcome, Pattern, Sink, Source, Ticket};

/// These are as in `Endpoint`.
const ANY: jint = -2;
const SYNCHRONOUS: jint = 1 << 8;
const NON_BLOCKING: jint = 1 << 9;
const KEPT: jint = 1 << 10;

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
extern "system" fn Java_sysvdev_Mailbox_addressOf(
    env: *mut JNIEnv,
    _: jclass,
    direct: jobject,
) -> jlong {
    // SAFETY: Java passes a direct buffer.
    guard(env, || Ok(unsafe { direct_address(env, direct) } as jlong))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Endpoint_attend(env: *mut JNIEnv, object: jobject, handle: jlong) {
    guard(env, || {
        JavaCaller::new(env, object, handle).endpoint().attend();
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Endpoint_finish(env: *mut JNIEnv, object: jobject, handle: jlong) {
    let caller = JavaCaller::new(env, object, handle);
    guard(env, || Ok(collective::finalize(caller.enter()?)?))
}

#[inline(always)]
fn transmit(
    caller: &JavaCaller,
    message: &Message,
    form: jint,
    source: &impl Source,
) -> Result<jlong, Throw> {
    let mut session = caller.enter()?;
    if form & NON_BLOCKING != 0 {
        return Ok(session.isend(message, source)?.0 as jlong);
    }
    session.send(message, source)?;
    Ok(0)
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Endpoint_transmit(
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
    note: jlong,
) -> jlong {
    let caller = JavaCaller::new(env, object, handle);
    let buffer = Description::new(base, start, bytes, form, plan);
    let message = Message {
        destination: destination as usize,
        tag,
        context,
        mode: if form & SYNCHRONOUS != 0 {
            Mode::Synchronous
        } else {
            Mode::Standard
        },
        element: buffer.capacity().element,
        bytes: bytes as usize,
        note: note as u64,
    };
    guard(env, || match buffer.in_mailbox() {
        Some(mailed) => transmit(&caller, &message, form, &mailed),
        // SAFETY: `Buffers` has made the description.
        None => transmit(&caller, &message, form, &unsafe {
            Buffer::new(env, buffer)
        }),
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Endpoint_receive(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    mailbox: jlong,
    base: jobject,
    start: jlong,
    bytes: jlong,
    form: jint,
    plan: jlongArray,
    source: jint,
    tag: jint,
    context: jint,
) -> Held {
    let caller = JavaCaller::new(env, object, handle);
    let description = Description::new(base, start, bytes, form, plan);
    let (pattern, capacity) = (pattern(source, tag, context), description.capacity());
    guard(env, || {
        let report = |envelope: &Envelope, outcome| report(env, mailbox, envelope, outcome);
        match description.in_mailbox() {
            Some(mut mailed) => caller
                .enter()?
                .receive(&pattern, capacity, &mut mailed, report)?,
            None => {
                // SAFETY: `Buffers` has made the description.
                let mut buffer = unsafe { Buffer::new(env, description) };
                caller
                    .enter()?
                    .receive(&pattern, capacity, &mut buffer, report)?
            }
        }
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Endpoint_post(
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
) -> jlong {
    let caller = JavaCaller::new(env, object, handle);
    let buffer = Description::new(base, start, bytes, form, plan);
    guard(env, || {
        // SAFETY: `Buffers` has made the description.
        let sink = (form & KEPT == 0).then(|| unsafe { Buffer::new(env, buffer) }.retain());
        let ticket =
            (caller.enter()?).post(&pattern(source, tag, context), buffer.capacity(), sink)?;
        Ok(ticket.0 as jlong)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Endpoint_look(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    mailbox: jlong,
    source: jint,
    tag: jint,
    context: jint,
    block: jboolean,
) -> jboolean {
    let caller = JavaCaller::new(env, object, handle);
    guard(env, || {
        let found = caller
            .enter()?
            .probe(&pattern(source, tag, context), block)?;
        if let Some(envelope) = found {
            report(env, mailbox, &envelope, Outcome::Delivered)?;
        }
        Ok(found.is_some())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Endpoint_collect(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    mailbox: jlong,
    ticket: jlong,
) -> Held {
    let caller = JavaCaller::new(env, object, handle);
    let mut incoming = Mailed::incoming(mailbox);
    guard(env, || {
        let ticket = Ticket(ticket as u64);
        let report = |envelope: &Envelope, outcome| report(env, mailbox, envelope, outcome);
        caller
            .enter()?
            .collect(ticket, |kept| incoming.write(0, kept), report)?
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Endpoint_collectRun(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    mailbox: jlong,
    count: jint,
) -> jint {
    let caller = JavaCaller::new(env, object, handle);
    guard(env, || {
        let mut session = caller.enter()?;
        for nth in 0..count {
            let result = mailbox + jlong::from(nth) * RESULT_BYTES;
            let keep = |kept: &[u8]| Mailed::incoming(result).write(0, kept);
            match session.collect_if_simple(ticket_at(result), keep) {
                Some(envelope) => report(env, result, &envelope, Outcome::Delivered)?,
                None => return Ok(nth),
            };
        }
        Ok(count)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Endpoint_poll(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    ticket: jlong,
) -> jboolean {
    let caller = JavaCaller::new(env, object, handle);
    let tickets = [Some(Ticket(ticket as u64))];
    guard(env, || {
        Ok(caller
            .enter()?
            .select(&tickets, Some(Duration::ZERO))?
            .is_some())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Endpoint_select(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    tickets: jlongArray,
    timeout_millis: jlong,
) -> jint {
    let caller = JavaCaller::new(env, object, handle);
    guard(env, || {
        // SAFETY: Java passes an array.
        let tickets = unsafe { longs(env, tickets) }.into_iter();
        let tickets: Vec<_> = tickets
            .map(|it| u64::try_from(it).ok().map(Ticket))
            .collect();
        let timeout = u64::try_from(timeout_millis)
            .ok()
            .map(Duration::from_millis);
        Ok((caller.enter()?.select(&tickets, timeout)?).map_or(-1, |index| index as jint))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Endpoint_withdraw(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    ticket: jlong,
) {
    let caller = JavaCaller::new(env, object, handle);
    guard(env, || Ok(caller.enter()?.cancel(Ticket(ticket as u64))?))
}
