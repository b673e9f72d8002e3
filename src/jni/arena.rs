//! Keeps the memory of a direct buffer from being freed while the engine uses it.
//!
//! A buffer that comes from an `Arena` loses its memory when that is closed, whoever still holds
//! the buffer. The JDK's own channels prevent that by acquiring the buffer's session, so that
//! `close` throws. No public method does so, but JNI may call the same ones.

use jni::ids::{JFieldID, JMethodID};
use jni::objects::JObject;
use jni::refs::Global;
use jni::signature::{FieldSignature, MethodSignature, Primitive, ReturnType};
use jni::strings::JNIStr;
use jni::sys::{JNIEnv, jboolean, jclass, jobject};
use jni::{Env, JNIVersion, JValue, jni_sig, jni_str};
use once_cell::sync::OnceCell;

use super::boundary::{Throw, guard};
use super::jvm::aside;

/// How a JDK names the type of `Buffer.segment`, the method that gives its session, that session's
/// class, and its two methods.
struct Names {
    segment: FieldSignature<'static>,
    session: Method,
    class: &'static JNIStr,
    acquire: Method,
    release: Method,
}

type Method = (&'static JNIStr, MethodSignature<'static, 'static>);

const SINCE_19: Names = Names {
    segment: jni_sig!("Ljava/lang/foreign/MemorySegment;"),
    session: (
        jni_str!("session"),
        jni_sig!("()Ljdk/internal/foreign/MemorySessionImpl;"),
    ),
    class: jni_str!("jdk/internal/foreign/MemorySessionImpl"),
    acquire: (jni_str!("acquire0"), jni_sig!("()V")),
    release: (jni_str!("release0"), jni_sig!("()V")),
};
const IN_17: Names = Names {
    segment: jni_sig!("Ljdk/internal/access/foreign/MemorySegmentProxy;"),
    session: (
        jni_str!("scope"),
        jni_sig!("()Ljdk/internal/misc/ScopedMemoryAccess$Scope;"),
    ),
    class: jni_str!("jdk/internal/misc/ScopedMemoryAccess$Scope"),
    acquire: (
        jni_str!("acquire"),
        jni_sig!("()Ljdk/internal/misc/ScopedMemoryAccess$Scope$Handle;"),
    ),
    release: (
        jni_str!("release"),
        jni_sig!("(Ljdk/internal/misc/ScopedMemoryAccess$Scope$Handle;)V"),
    ),
};

/// Their classes are never unloaded.
struct Ids {
    segment: JFieldID,
    session: JMethodID,
    acquire: JMethodID,
    release: JMethodID,
    /// What `acquire` gives: nothing, or a handle that `release` takes.
    acquired: ReturnType,
}

fn ids() -> Option<&'static Ids> {
    static IDS: OnceCell<Option<Ids>> = OnceCell::new();
    IDS.get_or_init(|| aside(Ids::look_up)).as_ref()
}

impl Ids {
    fn look_up(env: &mut Env) -> Result<Ids, Throw> {
        let names = match env.version()? >= JNIVersion::V19 {
            true => SINCE_19,
            false => IN_17,
        };
        let buffer = env.find_class(jni_str!("java/nio/Buffer"))?;
        let session = env.find_class(names.class)?;
        Ok(Ids {
            acquired: names.acquire.1.ret(),
            segment: env.get_field_id(&buffer, jni_str!("segment"), names.segment)?,
            session: env.get_method_id(&buffer, names.session.0, names.session.1)?,
            acquire: env.get_method_id(&session, names.acquire.0, names.acquire.1)?,
            release: env.get_method_id(&session, names.release.0, names.release.1)?,
        })
    }
}

/// # Safety
/// `env` is the calling thread's, and `buffer` is a `java.nio.Buffer`.
unsafe fn ids_if_in_arena(env: *mut JNIEnv, buffer: jobject) -> Option<&'static Ids> {
    // SAFETY: by this function's contract; the field is one of that class.
    ids().filter(|ids| unsafe {
        !((**env).v1_1.GetObjectField)(env, buffer, ids.segment.into_raw()).is_null()
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_NioBuffers_isInArena(
    env: *mut JNIEnv,
    _: jclass,
    buffer: jobject,
) -> jboolean {
    // SAFETY: Java passes an NIO buffer.
    guard(
        env,
        || Ok(unsafe { ids_if_in_arena(env, buffer) }.is_some()),
    )
}

/// While it lives, the arena cannot be closed.
pub struct ArenaHold {
    session: Global<JObject<'static>>,
    handle: Global<JObject<'static>>,
}

impl ArenaHold {
    /// None for a buffer that lives for as long as it is reachable.
    ///
    /// # Safety
    /// `env` is the calling thread's, and `buffer` is a `java.nio.Buffer`.
    pub unsafe fn of(env: *mut JNIEnv, buffer: jobject) -> Result<Option<ArenaHold>, Throw> {
        // SAFETY: by this function's contract.
        let Some(ids) = (unsafe { ids_if_in_arena(env, buffer) }) else {
            return Ok(None);
        };
        let hold = aside(|env| {
            // SAFETY: the methods are of these objects, take nothing and have these results.
            let (handle, session) = unsafe {
                let buffer = JObject::from_raw(env, buffer);
                let session =
                    env.call_method_unchecked(&buffer, ids.session, ReturnType::Object, &[])?;
                let session = session.check_null()?.l()?;
                (
                    env.call_method_unchecked(&session, ids.acquire, ids.acquired, &[])?,
                    session,
                )
            };
            Ok(ArenaHold {
                session: env.new_global_ref(session)?,
                handle: env.new_global_ref(handle.l().unwrap_or_default())?,
            })
        });
        let closed = "the buffer's Arena is closed; close it after the call";
        hold.map(Some).ok_or_else(|| Throw::messaging(closed))
    }
}

impl Drop for ArenaHold {
    fn drop(&mut self) {
        let Some(ids) = ids() else { return };
        let handle = [JValue::Object(&self.handle).as_jni()];
        let void = ReturnType::Primitive(Primitive::Void);
        aside(|env| {
            // SAFETY: the method is the session's, and takes the handle or nothing.
            unsafe { env.call_method_unchecked(&self.session, ids.release, void, &handle) }?;
            Ok(())
        });
    }
}
