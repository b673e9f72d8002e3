//! The native methods behind a rank's standard streams and its uncaught exceptions.

use std::ffi::CStr;
use std::ptr::null_mut;

use jni::sys::{JNIEnv, jboolean, jbyteArray, jclass, jfieldID, jint, jlong, jobject, jstring};

use super::boundary::{Throw, guard};
use super::job::{board_and_rank, read_string};
use crate::job::{ExitReason, write_stamped};

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_StampedOutput_write(
    env: *mut JNIEnv,
    _: jclass,
    fd: jint,
    bytes: jbyteArray,
    offset: jint,
    length: jint,
    is_block: jboolean,
) {
    guard(env, || {
        let mut text = vec![0; length.max(0) as usize];
        // SAFETY: `env` is the calling thread's, `bytes` is a byte[] whose bounds the JVM checks,
        // and `text` has the length.
        unsafe {
            let jni = &(**env).v1_2;
            (jni.GetByteArrayRegion)(env, bytes, offset, length, text.as_mut_ptr().cast());
            if (jni.ExceptionCheck)(env) {
                return Err(Throw::Pending);
            }
        }
        write_stamped(fd, &text, is_block).map_err(|it| Throw::new(c"java/io/IOException", it))
    })
}

/// The protected field in which a `FilterInputStream` or `FilterOutputStream` holds its stream.
fn inner_field(env: *mut JNIEnv, is_input: bool) -> Result<jfieldID, Throw> {
    let [class, name, signature]: [&CStr; 3] = match is_input {
        true => [
            c"java/io/FilterInputStream",
            c"in",
            c"Ljava/io/InputStream;",
        ],
        false => [
            c"java/io/FilterOutputStream",
            c"out",
            c"Ljava/io/OutputStream;",
        ],
    };
    // SAFETY: `env` is the calling thread's, and the class is checked before its use.
    let field = unsafe {
        let jni = &(**env).v1_2;
        match (jni.FindClass)(env, class.as_ptr()) {
            class if class.is_null() => null_mut(),
            class => (jni.GetFieldID)(env, class, name.as_ptr(), signature.as_ptr()),
        }
    };
    (!field.is_null()).then_some(field).ok_or(Throw::Pending)
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankStreams_inner(
    env: *mut JNIEnv,
    _: jclass,
    filter: jobject,
    is_input: jboolean,
) -> jobject {
    guard(env, || {
        let field = inner_field(env, is_input)?;
        // SAFETY: the caller passes a filter of the kind that it names.
        Ok(unsafe { ((**env).v1_2.GetObjectField)(env, filter, field) })
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankStreams_setInner(
    env: *mut JNIEnv,
    _: jclass,
    filter: jobject,
    is_input: jboolean,
    stream: jobject,
) {
    guard(env, || {
        let field = inner_field(env, is_input)?;
        // SAFETY: the caller passes a filter and a stream of the kind that it names.
        unsafe { ((**env).v1_2.SetObjectField)(env, filter, field, stream) };
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankStreams_noteEmptyRead(
    env: *mut JNIEnv,
    _: jclass,
    seat: jlong,
) {
    guard(env, || {
        board_and_rank(seat).map(|(board, rank)| board.record_empty_read(rank))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Uncaught_isRepeat(
    env: *mut JNIEnv,
    _: jclass,
    seat: jlong,
    trace: jstring,
    is_fatal: jboolean,
) -> jboolean {
    guard(env, || {
        let (board, rank) = board_and_rank(seat)?;
        // The launcher speaks only of ranks that fail, and another thread's exception fails none.
        let fails = is_fatal || matches!(board.exit_reason(rank), Some(ExitReason::Threw(_)));
        let trace = (!trace.is_null()).then(|| read_string(env, trace));
        Ok(fails && board.is_repeat(rank, trace.as_deref()))
    })
}
