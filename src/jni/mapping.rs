//! The native methods of `sysvdev.engine.Mapping`. A handle is one count of an `Arc<Segment>`.

use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::Arc;

use jni::EnvUnowned;
use jni::objects::{JByteBuffer, JClass, JObject};
use jni::sys::{jint, jlong};

use super::attachments::attached;
use super::boundary::with_env;
use crate::sysv::{Segment, SegmentId};

fn handle_of(segment: Arc<Segment>) -> jlong {
    Arc::into_raw(segment).expose_provenance() as jlong
}

/// # Safety
/// `handle` is that of a Java mapping which is still reachable.
pub unsafe fn segment_of(handle: jlong) -> ManuallyDrop<Arc<Segment>> {
    // SAFETY: by this function's contract, Java still holds its count.
    ManuallyDrop::new(unsafe { Arc::from_raw(ptr::with_exposed_provenance(handle as usize)) })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Mapping_createSegment(
    env: EnvUnowned,
    _: JClass,
    bytes: jlong,
) -> jlong {
    with_env(env, |_| {
        Ok(handle_of(Segment::create(bytes as usize)?.into()))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Mapping_attachSegment(
    env: EnvUnowned,
    _: JClass,
    id: jint,
) -> jlong {
    with_env(env, |_| {
        Ok(handle_of(Segment::attach(SegmentId(id))?.into()))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Mapping_holdAttachment(
    env: EnvUnowned,
    _: JClass,
    address: jlong,
) -> jlong {
    with_env(env, |_| Ok(handle_of(attached(address)?)))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Mapping_id(
    _: EnvUnowned,
    _: JObject,
    handle: jlong,
) -> jint {
    // SAFETY: the mapping is the receiver of this call.
    unsafe { segment_of(handle) }.id().0
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Mapping_view<'local>(
    env: EnvUnowned<'local>,
    _: JObject,
    handle: jlong,
    offset: jlong,
    bytes: jint,
) -> JByteBuffer<'local> {
    with_env(env, |env| {
        // SAFETY: the mapping is the receiver of this call.
        let segment = unsafe { segment_of(handle) };
        assert!(offset >= 0 && bytes >= 0 && offset as u64 + bytes as u64 <= segment.len() as u64);
        let first = segment.base().as_ptr().wrapping_add(offset as usize);
        // SAFETY: the bytes are mapped, and Java keeps the mapping for as long as the buffer.
        Ok(unsafe { env.new_direct_byte_buffer(first, bytes as usize) }?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Mapping_retire(_: EnvUnowned, _: JObject, handle: jlong) {
    // SAFETY: the mapping is the receiver of this call.
    unsafe { segment_of(handle) }.retire();
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Mapping_dispose(_: EnvUnowned, _: JClass, handle: jlong) {
    // SAFETY: Java gives up its count once, when neither the mapping nor a view can be used.
    drop(ManuallyDrop::into_inner(unsafe { segment_of(handle) }));
}
