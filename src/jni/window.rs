//! The native methods of `sysvdev.engine.WindowControl`. A handle is a `Box<Arc<Control>>`.

use std::sync::Arc;
use std::{ptr, slice};

use jni::EnvUnowned;
use jni::objects::{JClass, JIntArray, JObject};
use jni::sys::{JNIEnv, jboolean, jint, jlong, jobject};

use super::boundary::{guard, with_env};
use super::caller::JavaCaller;
use super::job::member_of;
use super::mapping::segment_of;
use super::receive::pattern;
use crate::protocol::{ANY, MAILBOX_ANSWERED, MAILBOX_LATE, MAILBOX_REFUSED};
use crate::window::{Control, Delivery};

/// # Safety
/// `handle` is 0, or that of a Java control which stays reachable while the result is in use.
#[inline(always)]
pub unsafe fn control_of<'a>(handle: jlong) -> Option<&'a Arc<Control>> {
    // SAFETY: by this function's contract.
    unsafe { ptr::with_exposed_provenance::<Arc<Control>>(handle as usize).as_ref() }
}

/// For an instance method, whose receiver owns the handle.
#[inline(always)]
fn own<'a>(handle: jlong) -> &'a Arc<Control> {
    // SAFETY: the receiver is reachable during the call.
    unsafe { control_of(handle) }.expect("a handle")
}

/// For memory that an `ExposedMemory` owns, which Java has checked and keeps reachable.
fn memory<'a>(address: jlong, bytes: jint) -> &'a mut [u8] {
    let first = ptr::with_exposed_provenance_mut(address as usize);
    // SAFETY: see above; only the calling thread uses it.
    unsafe { slice::from_raw_parts_mut(first, bytes as usize) }
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_WindowControl_measure(
    _: EnvUnowned,
    _: JClass,
    origins: jint,
) -> jlong {
    Control::bytes(origins.max(0) as usize) as jlong
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_WindowControl_create(
    env: EnvUnowned,
    _: JClass,
    mapping: jlong,
    offset: jlong,
    origins: jint,
    member: jlong,
) -> jlong {
    with_env(env, |_| {
        // SAFETY: Java keeps the mapping reachable during the call.
        let segment = Arc::clone(&*unsafe { segment_of(mapping) });
        let (offset, origins) = (offset as usize, origins.max(0) as usize);
        let control = Control::new(segment, offset, origins, member_of(member)?);
        Ok(Box::into_raw(Box::new(Arc::new(control))).expose_provenance() as jlong)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_WindowControl_dispose(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
) {
    with_env(env, |_| {
        let control = ptr::with_exposed_provenance_mut(handle as usize);
        // SAFETY: Java's cleaner passes a handle from `create`, once, when no call can use it.
        drop(unsafe { Box::<Arc<Control>>::from_raw(control) });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_WindowControl_requestLock(
    env: *mut JNIEnv,
    _: jobject,
    handle: jlong,
    origin: jint,
    is_exclusive: jboolean,
) -> jint {
    guard(env, || {
        let awaited = own(handle).request_lock(origin as u32, is_exclusive)?;
        Ok(awaited.map_or(-1, |it| it as jint))
    })
}

/// Gives null if nobody waits.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_WindowControl_releaseLock<'local>(
    env: EnvUnowned<'local>,
    _: JObject,
    handle: jlong,
    origin: jint,
) -> JIntArray<'local> {
    with_env(env, |env| {
        let waiting = own(handle).release_lock(origin as u32)?;
        if waiting.is_empty() {
            return Ok(JIntArray::default());
        }
        let array = JIntArray::new(env, waiting.len())?;
        array.set_region(
            env,
            0,
            &Vec::from_iter(waiting.iter().map(|it| *it as jint)),
        )?;
        Ok(array)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_WindowControl_ring(
    env: *mut JNIEnv,
    _: jobject,
    handle: jlong,
) {
    guard(env, || {
        own(handle).mailbox().ring();
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_WindowControl_call(
    env: *mut JNIEnv,
    _: jobject,
    handle: jlong,
    origin: jint,
    request: jlong,
    request_bytes: jint,
    reply: jlong,
    reply_bytes: jint,
) -> jint {
    guard(env, || {
        let (request, reply) = (memory(request, request_bytes), memory(reply, reply_bytes));
        Ok(
            match own(handle).mailbox().call(origin as u32, request, reply) {
                Delivery::Refused => MAILBOX_REFUSED,
                Delivery::Answered => MAILBOX_ANSWERED,
                Delivery::Late => MAILBOX_LATE,
            },
        )
    })
}

/// Gives the origin of the request in the mailbox, or -1.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_WindowControl_awaitRequest(
    env: *mut JNIEnv,
    _: jobject,
    handle: jlong,
    heard: jint,
    request: jlong,
    room: jint,
) -> jint {
    guard(env, || {
        let mailbox = own(handle).mailbox();
        mailbox.await_ring(heard as u32);
        Ok((mailbox.take(memory(request, room))).map_or(-1, |origin| origin as jint))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_WindowControl_answer(
    env: *mut JNIEnv,
    _: jobject,
    handle: jlong,
    reply: jlong,
    bytes: jint,
) -> jboolean {
    guard(env, || {
        Ok(own(handle).mailbox().answer(memory(reply, bytes)))
    })
}

/// Gives the ticket of the new receive, or -1.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_WindowControl_listen(
    env: *mut JNIEnv,
    _: jobject,
    handle: jlong,
    endpoint: jobject,
    endpoint_handle: jlong,
    tag: jint,
    context: jint,
) -> jlong {
    let caller = JavaCaller::new(endpoint, endpoint_handle);
    guard(env, || {
        let ticket = own(handle).listen(&pattern(ANY, tag, context), || caller.enter())?;
        Ok(ticket.map_or(-1, |it| it.0 as jlong))
    })
}
