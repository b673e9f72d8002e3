//! The native methods behind a rank's standard streams and its uncaught exceptions.

use jni::ids::JFieldID;
use jni::objects::{JByteArray, JClass, JObject, JString};
use jni::signature::JavaType;
use jni::sys::{jboolean, jint, jlong};
use jni::{Env, EnvUnowned, JValue, jni_sig, jni_str};

use super::boundary::{Throw, with_env};
use super::job::board_and_rank;
#[cfg(not(portable))]
use crate::job::write_stamped;

/// There each write stays in one piece.
#[cfg(portable)]
fn write_stamped(fd: jint, text: &[u8], _is_block: bool) -> std::io::Result<()> {
    crate::launch::hosted::write(fd, text)
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_StampedOutput_write(
    env: EnvUnowned,
    _: JClass,
    fd: jint,
    bytes: JByteArray,
    offset: jint,
    length: jint,
    is_block: jboolean,
) {
    with_env(env, |env| {
        let mut text = vec![0; length.max(0) as usize];
        bytes.get_region(env, offset, &mut text)?;
        let text: Vec<u8> = text.into_iter().map(i8::cast_unsigned).collect();
        write_stamped(fd, &text, is_block).map_err(|it| Throw::new(c"java/io/IOException", it))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankStreams_recordEmptyRead(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
) {
    with_env(env, |_| {
        board_and_rank(handle).map(|(board, rank)| board.record_empty_read(rank))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Uncaught_isRepeat(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
    trace: JString,
    is_fatal: jboolean,
) -> jboolean {
    with_env(env, |env| {
        let (board, rank) = board_and_rank(handle)?;
        let trace = (!trace.is_null())
            .then(|| trace.try_to_string(env))
            .transpose()?;
        Ok(board.is_repeat(rank, is_fatal, trace.as_deref()))
    })
}

/// Finds the protected field in which a `FilterInputStream` or `FilterOutputStream` holds its
/// stream. A subclass may hide it with one of its own, so the look-up names the class.
fn inner_field(env: &mut Env, is_input: bool) -> Result<JFieldID, Throw> {
    let (class, name, signature) = match is_input {
        true => (
            jni_str!("java/io/FilterInputStream"),
            jni_str!("in"),
            jni_sig!("Ljava/io/InputStream;"),
        ),
        false => (
            jni_str!("java/io/FilterOutputStream"),
            jni_str!("out"),
            jni_sig!("Ljava/io/OutputStream;"),
        ),
    };
    let class = env.find_class(class)?;
    Ok(env.get_field_id(&class, name, signature)?)
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankStreams_inner<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    filter: JObject,
    is_input: jboolean,
) -> JObject<'local> {
    with_env(env, |env| {
        let field = inner_field(env, is_input)?;
        // SAFETY: the caller passes a filter of the kind that it names.
        Ok(unsafe { env.get_field_unchecked(&filter, field, JavaType::Object) }?.l()?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankStreams_setInner(
    env: EnvUnowned,
    _: JClass,
    filter: JObject,
    is_input: jboolean,
    stream: JObject,
) {
    with_env(env, |env| {
        let field = inner_field(env, is_input)?;
        // SAFETY: the caller passes a filter and a stream of the kind that it names.
        Ok(unsafe { env.set_field_unchecked(&filter, field, JValue::Object(&stream)) }?)
    })
}
