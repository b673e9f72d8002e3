//! The point-to-point native methods of `sysvdev.Endpoint`.

use std::time::Duration;

use jni::sys::{JNIEnv, jboolean, jclass, jint, jlong, jlongArray, jobject};

use super::arrays::longs;
use super::boundary::{Throw, guard};
use super::buffer::{Buffer, Description, capacity, direct_address};
use super::caller::JavaCaller;
use super::mailbox::{Held, Mailed, RESULT_BYTES, report, ticket_at};
use crate::collective;
use crate::endpoint::{
    Capacity, Context, Envelope, Message, Mode, Outcome, Pattern, Sink, Source, Ticket,
};

/// These are as in `Endpoint`.
const ANY: jint = -2;
const SYNCHRONOUS: jint = 1 << 8;
const NON_BLOCKING: jint = 1 << 9;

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
fn message(
    destination: jint,
    tag: jint,
    context: jint,
    bytes: jlong,
    form: jint,
    note: jlong,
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
        note: note as u64,
    }
}

#[inline(always)]
fn transmit(
    caller: &JavaCaller,
    message: &Message,
    form: jint,
    source: &impl Source,
) -> Result<jlong, Throw> {
    let ticket = (caller.enter()?).start_send(message, source, form & NON_BLOCKING == 0)?;
    Ok(ticket.0 as jlong)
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
    let message = message(destination, tag, context, bytes, form, note);
    guard(env, || {
        // SAFETY: `Buffers` has made the description.
        let buffer = unsafe { Buffer::new(env, Description::new(base, start, bytes, form, plan)) };
        transmit(&caller, &message, form, &buffer)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Endpoint_transmitMailed(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    mailbox: jlong,
    bytes: jlong,
    form: jint,
    destination: jint,
    tag: jint,
    context: jint,
    note: jlong,
) -> jlong {
    let caller = JavaCaller::new(env, object, handle);
    let message = message(destination, tag, context, bytes, form, note);
    guard(env, || {
        transmit(&caller, &message, form, &Mailed::outgoing(mailbox))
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
    guard(env, || {
        // SAFETY: `Buffers` has made the description.
        let mut buffer =
            unsafe { Buffer::new(env, Description::new(base, start, bytes, form, plan)) };
        caller.enter()?.receive(
            &pattern(source, tag, context),
            capacity(bytes, form),
            &mut buffer,
            |envelope, outcome| report(env, mailbox, envelope, outcome),
        )?
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Endpoint_receiveMailed(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    mailbox: jlong,
    bytes: jlong,
    form: jint,
    source: jint,
    tag: jint,
    context: jint,
) -> Held {
    let caller = JavaCaller::new(env, object, handle);
    guard(env, || {
        caller.enter()?.receive(
            &pattern(source, tag, context),
            capacity(bytes, form),
            &mut Mailed::incoming(mailbox),
            #[inline(always)]
            |envelope, outcome| report(env, mailbox, envelope, outcome),
        )?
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
    let (pattern, capacity) = (pattern(source, tag, context), capacity(bytes, form));
    guard(env, || {
        // SAFETY: `Buffers` has made the description.
        let mut buffer =
            unsafe { Buffer::new(env, Description::new(base, start, bytes, form, plan)) };
        let sink = Some(buffer.retain());
        Ok(caller.enter()?.post(&pattern, capacity, sink)?.0 as jlong)
    })
}

/// Posts a receive whose payload is kept until it is collected.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Endpoint_postMailed(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    bytes: jlong,
    form: jint,
    source: jint,
    tag: jint,
    context: jint,
) -> jlong {
    let caller = JavaCaller::new(env, object, handle);
    let (pattern, capacity) = (pattern(source, tag, context), capacity(bytes, form));
    guard(env, || {
        Ok(caller.enter()?.post(&pattern, capacity, None)?.0 as jlong)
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
            let keep = |kept: &[u8]| Mailed::of_result(result).write(0, kept);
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
