//! The native methods of `sysvdev.SysV`, `sysvdev.Segment` and `sysvdev.engine.NativeLibrary`.
//!
//! Java names an attachment by its address. An address is only ever a key into the table below,
//! so one that is stale or made up is an error and never a wild access.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicI32, AtomicI64, fence};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jni::sys::{JNIEnv, jboolean, jbyteArray, jclass, jint, jlong, jlongArray, jstring};

use super::boundary::{Throw, guard, new_string};
use crate::sysv::{self, Limits, Segment, SegmentId};

const ILLEGAL_ARGUMENT: &CStr = c"java/lang/IllegalArgumentException";
const ILLEGAL_STATE: &CStr = c"java/lang/IllegalStateException";

fn attachments() -> MutexGuard<'static, BTreeMap<jlong, Arc<Segment>>> {
    static TABLE: Mutex<BTreeMap<jlong, Arc<Segment>>> = Mutex::new(BTreeMap::new());
    TABLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What Java attached at `address`. The mapping outlives Java's `shmdt` while this is held.
pub fn attached(address: jlong) -> Result<Arc<Segment>, Throw> {
    let found = attachments().get(&address).cloned();
    found.ok_or_else(|| {
        Throw::new(
            ILLEGAL_STATE,
            format!("nothing is attached at {address:#x}"),
        )
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_NativeLibrary_version(
    env: *mut JNIEnv,
    _: jclass,
) -> jstring {
    guard(env, || Ok(new_string(env, env!("CARGO_PKG_VERSION"))))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_SysV_shmget(
    env: *mut JNIEnv,
    _: jclass,
    key: jint,
    size: jlong,
    flags: jint,
) -> jint {
    guard(env, || {
        let bytes = usize::try_from(size).map_err(|_| {
            let call = format!("shmget(key={key:#010x}, size={size}, flags=0{flags:o})");
            sysv::Error::new(call, libc::EINVAL, "the size is negative")
        })?;
        Ok(sysv::shmget(key, bytes, flags)?.0)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_SysV_shmat(
    env: *mut JNIEnv,
    _: jclass,
    id: jint,
    flags: jint,
) -> jlong {
    guard(env, || Ok(register(Segment::shmat(SegmentId(id), flags)?)))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_SysV_shmatPrivate(env: *mut JNIEnv, _: jclass, id: jint) -> jlong {
    guard(env, || Ok(register(Segment::attach(SegmentId(id))?)))
}

fn register(segment: Segment) -> jlong {
    let address = segment.base().addr().get() as jlong;
    attachments().insert(address, Arc::new(segment));
    address
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_SysV_shmdt(env: *mut JNIEnv, _: jclass, address: jlong) {
    guard(env, || {
        let removed = attachments().remove(&address);
        removed.map(drop).ok_or_else(|| {
            let hint = "shmat did not return this address, or it is already detached";
            sysv::Error::new(format!("shmdt(address={address:#x})"), libc::EINVAL, hint).into()
        })
    })
}

/// Returns the fields of `SysV.Status` or `SysV.Limits` in order, or none.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_SysV_shmctl(
    env: *mut JNIEnv,
    _: jclass,
    id: jint,
    command: jint,
    uid: jint,
    gid: jint,
    mode: jint,
) -> jlongArray {
    guard(env, || {
        let id = SegmentId(id);
        let fields = match command {
            libc::IPC_STAT => status_fields(sysv::stat(id)?),
            libc::IPC_SET => sysv::set(id, uid as u32, gid as u32, mode).map(|()| vec![])?,
            libc::IPC_RMID => sysv::remove(id).map(|()| vec![])?,
            libc::IPC_INFO => {
                let limits = Limits::read()?;
                let fields = [limits.max_bytes, limits.max_segments, limits.max_pages];
                fields.map(|it| it.try_into().unwrap_or(jlong::MAX)).into()
            }
            _ => {
                return Err(Throw::new(
                    ILLEGAL_ARGUMENT,
                    format!("no command {command}"),
                ));
            }
        };
        let length = fields.len() as jint;
        // SAFETY: `env` is this call's, and the new array is as long as `fields`.
        unsafe {
            let array = ((**env).v1_1.NewLongArray)(env, length);
            if array.is_null() {
                return Err(Throw::Pending);
            }
            ((**env).v1_1.SetLongArrayRegion)(env, array, 0, length, fields.as_ptr());
            Ok(array)
        }
    })
}

fn status_fields(status: sysv::Status) -> Vec<jlong> {
    vec![
        status.key.into(),
        status.uid.into(),
        status.gid.into(),
        status.creator_uid.into(),
        status.creator_gid.into(),
        status.mode.into(),
        status.removed.into(),
        status.bytes as jlong,
        status.attached_at,
        status.detached_at,
        status.changed_at,
        status.creator_pid.into(),
        status.last_pid.into(),
        status.attachments as jlong,
    ]
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_SysV_markedKey(env: *mut JNIEnv, _: jclass, size: jlong) -> jint {
    guard(env, || Ok(sysv::marked_key(size as usize)))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_SysV_reclaimOrphans(env: *mut JNIEnv, _: jclass) {
    guard(env, || {
        sysv::reclaim_orphans();
        Ok(())
    })
}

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
    env: *mut JNIEnv,
    _: jclass,
    address: jlong,
    offset: jlong,
    wide: jboolean,
) -> jlong {
    guard(env, || {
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
    env: *mut JNIEnv,
    _: jclass,
    address: jlong,
    offset: jlong,
    wide: jboolean,
    value: jlong,
) {
    guard(env, || {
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
    env: *mut JNIEnv,
    _: jclass,
    address: jlong,
    offset: jlong,
    expected: jlong,
    value: jlong,
) -> jboolean {
    guard(env, || {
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
    env: *mut JNIEnv,
    _: jclass,
    address: jlong,
    offset: jlong,
    array: jbyteArray,
    start: jint,
    length: jint,
    writing: jboolean,
) {
    guard(env, || {
        let span = Span::new(address, offset, length, writing)?;
        if array.is_null() {
            return Err(Throw::new(
                c"java/lang/NullPointerException",
                "the array is null",
            ));
        }
        // SAFETY: the span holds `length` bytes, and the JVM checks the array's bounds.
        unsafe {
            let jni = &(**env).v1_1;
            match writing {
                true => (jni.GetByteArrayRegion)(env, array, start, length, span.start.cast()),
                false => (jni.SetByteArrayRegion)(env, array, start, length, span.start.cast()),
            }
        }
        Ok(())
    })
}
