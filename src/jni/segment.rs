//! The native methods of `sysvdev.Segment`.

use std::slice;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicI32, AtomicI64, fence};

use jni::EnvUnowned;
use jni::objects::{JByteArray, JClass};
use jni::sys::{jboolean, jint, jlong};

use super::attachments::attached;
use super::boundary::{ILLEGAL_ARGUMENT, ILLEGAL_STATE, Throw, with_env};
use crate::sysv::Segment;

/// Bytes of an attachment, checked against its bounds and kept mapped.
struct Span {
    _segment: Arc<Segment>,
    start: *mut u8,
}

impl Span {
    fn new(address: jlong, offset: jlong, length: jint, writing: bool) -> Result<Span, Throw> {
        let segment = attached(address)?;
        let (id, size) = (segment.id(), segment.len());
        if writing && !segment.is_writable() {
            let message = format!("segment {id} is attached read-only");
            return Err(Throw::new(ILLEGAL_STATE, message));
        }
        if offset < 0 || length < 0 || offset as u64 + length as u64 > size as u64 {
            let message = format!(
                "{length} bytes at offset {offset} are outside segment {id} of {size} bytes"
            );
            return Err(Throw::new(c"java/lang/IndexOutOfBoundsException", message));
        }
        Ok(Span {
            start: segment.base().as_ptr().wrapping_add(offset as usize),
            _segment: segment,
        })
    }

    /// The span of an `int` or a `long`, which must be aligned to be atomic.
    fn word(address: jlong, offset: jlong, wide: bool, writing: bool) -> Result<Span, Throw> {
        let width = if wide { 8 } else { 4 };
        let span = Span::new(address, offset, width, writing)?;
        if offset % jlong::from(width) != 0 {
            let message = format!("offset {offset} is not a multiple of {width}");
            return Err(Throw::new(ILLEGAL_ARGUMENT, message));
        }
        Ok(span)
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Segment_load(
    env: EnvUnowned,
    _: JClass,
    address: jlong,
    offset: jlong,
    wide: jboolean,
) -> jlong {
    with_env(env, |_| {
        let span = Span::word(address, offset, wide, false)?;
        // SAFETY: the word is mapped and aligned. Only a relaxed load is defined on read-only
        // memory, so a fence gives the ordering.
        let value = unsafe {
            match wide {
                true => AtomicI64::from_ptr(span.start.cast()).load(Relaxed),
                false => AtomicI32::from_ptr(span.start.cast()).load(Relaxed).into(),
            }
        };
        fence(SeqCst);
        Ok(value)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Segment_store(
    env: EnvUnowned,
    _: JClass,
    address: jlong,
    offset: jlong,
    wide: jboolean,
    value: jlong,
) {
    with_env(env, |_| {
        let span = Span::word(address, offset, wide, true)?;
        // SAFETY: the word is mapped, writable and aligned.
        unsafe {
            match wide {
                true => AtomicI64::from_ptr(span.start.cast()).store(value, SeqCst),
                false => AtomicI32::from_ptr(span.start.cast()).store(value as i32, SeqCst),
            }
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Segment_compareAndSet(
    env: EnvUnowned,
    _: JClass,
    address: jlong,
    offset: jlong,
    expected: jlong,
    value: jlong,
) -> jboolean {
    with_env(env, |_| {
        let span = Span::word(address, offset, true, true)?;
        // SAFETY: the word is mapped, writable and aligned.
        let word = unsafe { AtomicI64::from_ptr(span.start.cast()) };
        Ok(word
            .compare_exchange(expected, value, SeqCst, SeqCst)
            .is_ok())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Segment_copy(
    env: EnvUnowned,
    _: JClass,
    address: jlong,
    offset: jlong,
    array: JByteArray,
    start: jint,
    length: jint,
    writing: jboolean,
) {
    with_env(env, |env| {
        let span = Span::new(address, offset, length, writing)?;
        let (first, length) = (span.start.cast(), length as usize);
        // SAFETY: the span holds `length` bytes, and is writable if it is to be written.
        Ok(unsafe {
            match writing {
                true => array.get_region(env, start, slice::from_raw_parts_mut(first, length)),
                false => array.set_region(env, start, slice::from_raw_parts(first, length)),
            }
        }?)
    })
}
