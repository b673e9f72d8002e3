//! The native methods of `sysvdev.engine.Endpoint` that receive, post a receive or probe.

use jni::sys::{JNIEnv, jboolean, jint, jlong, jobject};

use super::boundary::guard;
use super::buffer::{Buffer, Description, capacity};
use super::caller::{JavaCaller, unless_blocked};
use super::jvm::GlobalRef;
use super::staging::{Held, Staged, listener, report};
use crate::endpoint::{Context, Outcome, Pattern};
use crate::protocol::{ANY, BLOCKED, MAY_REFUSE, REFUSED};

#[inline(always)]
pub fn pattern(source: jint, tag: jint, context: jint) -> Pattern {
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
extern "system" fn Java_sysvdev_engine_Endpoint_receive(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    staging: jlong,
    base: jobject,
    start: jlong,
    bytes: jlong,
    form: jint,
    plan: jlong,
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
    plan: jlong,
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
extern "system" fn Java_sysvdev_engine_Endpoint_claim(
    env: *mut JNIEnv,
    object: jobject,
    handle: jlong,
    source: jint,
    tag: jint,
    context: jint,
    new_context: jint,
) -> jint {
    let caller = JavaCaller::new(object, handle);
    guard(env, || {
        let sender = (caller.enter()?).claim(&pattern(source, tag, context), new_context)?;
        Ok(sender.map_or(-1, |it| it as jint))
    })
}
