//! Keeps the memory of a direct buffer from being freed while the engine uses it.
//!
//! A buffer that comes from an `Arena` loses its memory when that is closed, whoever still holds the
//! buffer. The JDK's own channels prevent that by acquiring the buffer's session, so that `close`
//! throws. No public method does so, but JNI may call the same ones.

use std::ffi::CStr;
use std::ptr;

use jni::sys::{JNIEnv, jclass, jfieldID, jmethodID, jobject, jvalue};
use once_cell::sync::OnceCell;

use super::boundary::Throw;
use super::jvm::{GlobalRef, aside};

/// The type of `Buffer.segment`, the method that gives its session, that session's class, and its
/// two methods. Methods come with their signatures.
type Names = [&'static CStr; 8];

const SINCE_19: Names = [
    c"Ljava/lang/foreign/MemorySegment;",
    c"session",
    c"()Ljdk/internal/foreign/MemorySessionImpl;",
    c"jdk/internal/foreign/MemorySessionImpl",
    c"acquire0",
    c"()V",
    c"release0",
    c"()V",
];
const IN_17: Names = [
    c"Ljdk/internal/access/foreign/MemorySegmentProxy;",
    c"scope",
    c"()Ljdk/internal/misc/ScopedMemoryAccess$Scope;",
    c"jdk/internal/misc/ScopedMemoryAccess$Scope",
    c"acquire",
    c"()Ljdk/internal/misc/ScopedMemoryAccess$Scope$Handle;",
    c"release",
    c"(Ljdk/internal/misc/ScopedMemoryAccess$Scope$Handle;)V",
];

struct Ids {
    segment: jfieldID,
    session: jmethodID,
    acquire: jmethodID,
    release: jmethodID,
    /// Whether `acquire` gives a handle, which `release` takes.
    has_handle: bool,
}

// SAFETY: the ids are of classes that are never unloaded, and are valid on every thread.
unsafe impl Send for Ids {}
// SAFETY: as above.
unsafe impl Sync for Ids {}

fn ids() -> Option<&'static Ids> {
    static IDS: OnceCell<Option<Ids>> = OnceCell::new();
    let look_up = |names| aside(|env| Ids::look_up(env, names)).flatten();
    IDS.get_or_init(|| [SINCE_19, IN_17].iter().find_map(look_up))
        .as_ref()
}

impl Ids {
    fn look_up(env: *mut JNIEnv, names: &Names) -> Option<Ids> {
        fn found<T>(pointer: *mut T) -> Option<*mut T> {
            (!pointer.is_null()).then_some(pointer)
        }
        let name = |index: usize| names[index].as_ptr();
        // SAFETY: `env` is this thread's, and each result is checked before the next call.
        unsafe {
            let jni = &(**env).v1_1;
            let method =
                |class: jclass, at| found((jni.GetMethodID)(env, class, name(at), name(at + 1)));
            let buffer = found((jni.FindClass)(env, c"java/nio/Buffer".as_ptr()))?;
            let segment = found((jni.GetFieldID)(env, buffer, c"segment".as_ptr(), name(0)))?;
            let class = found((jni.FindClass)(env, name(3)))?;
            Some(Ids {
                segment,
                session: method(buffer, 1)?,
                acquire: method(class, 4)?,
                release: method(class, 6)?,
                has_handle: names[5] != c"()V",
            })
        }
    }
}

/// While it lives, the arena cannot be closed.
pub struct ArenaHold {
    session: GlobalRef,
    handle: GlobalRef,
}

impl ArenaHold {
    /// None for a buffer that lives for as long as it is reachable.
    ///
    /// # Safety
    /// `env` is the calling thread's, and `buffer` is a `java.nio.Buffer`.
    pub unsafe fn of(env: *mut JNIEnv, buffer: jobject) -> Result<Option<ArenaHold>, Throw> {
        // SAFETY: by this function's contract; the field is one of that class.
        let has_segment = |ids: &&Ids| unsafe {
            !((**env).v1_1.GetObjectField)(env, buffer, ids.segment).is_null()
        };
        let Some(ids) = ids().filter(has_segment) else {
            return Ok(None);
        };
        // SAFETY: the methods are of these objects and take nothing, and each call is checked.
        let hold = aside(|env| unsafe {
            let jni = &(**env).v1_2;
            let session = (jni.CallObjectMethodA)(env, buffer, ids.session, ptr::null());
            if (jni.ExceptionCheck)(env) || session.is_null() {
                return None;
            }
            let mut handle = ptr::null_mut();
            match ids.has_handle {
                true => handle = (jni.CallObjectMethodA)(env, session, ids.acquire, ptr::null()),
                false => (jni.CallVoidMethodA)(env, session, ids.acquire, ptr::null()),
            }
            (!(jni.ExceptionCheck)(env)).then(|| ArenaHold {
                session: GlobalRef::new(env, session),
                handle: GlobalRef::new(env, handle),
            })
        });
        let closed = "the ByteBuffer's Arena is closed; close it after the call";
        (hold.flatten().map(Some))
            .ok_or_else(|| Throw::new(c"sysvdev/engine/MessagingException", closed))
    }
}

impl Drop for ArenaHold {
    fn drop(&mut self) {
        let handle = [jvalue {
            l: self.handle.get(),
        }];
        ids().and_then(|ids| {
            // SAFETY: the method is the session's, and takes the handle or nothing.
            aside(|env| unsafe {
                ((**env).v1_1.CallVoidMethodA)(
                    env,
                    self.session.get(),
                    ids.release,
                    handle.as_ptr(),
                )
            })
        });
    }
}
