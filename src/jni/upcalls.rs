//! The static methods of `sysvdev.engine.Upcalls`, through which the engine calls Java.

use std::ffi::CStr;

use jni::sys::{JNIEnv, jmethodID};
use once_cell::sync::OnceCell;

use super::boundary::Throw;
use super::jvm::GlobalRef;

pub struct Upcalls {
    pub class: GlobalRef,
    pub describe_call: jmethodID,
    pub current_thread: jmethodID,
    pub thread_id: jmethodID,
    pub is_interrupted: jmethodID,
    pub park: jmethodID,
    pub unpark: jmethodID,
    pub complete: jmethodID,
    pub combine: jmethodID,
    pub finish_combining: jmethodID,
}

// SAFETY: a method's id is valid on every thread for as long as its class is loaded.
unsafe impl Send for Upcalls {}
// SAFETY: as above.
unsafe impl Sync for Upcalls {}

static UPCALLS: OnceCell<Upcalls> = OnceCell::new();

impl Upcalls {
    /// Call this from a native method, before the first endpoint opens.
    pub fn look_up(env: *mut JNIEnv) -> Result<(), Throw> {
        // SAFETY: `env` is this thread's, and each result is checked before the next call.
        let look_up = || unsafe {
            let class = ((**env).v1_1.FindClass)(env, c"sysvdev/engine/Upcalls".as_ptr());
            let method = |name: &CStr, signature: &CStr| {
                let id = match class.is_null() {
                    true => std::ptr::null_mut(),
                    false => ((**env).v1_1.GetStaticMethodID)(
                        env,
                        class,
                        name.as_ptr(),
                        signature.as_ptr(),
                    ),
                };
                (!id.is_null()).then_some(id).ok_or(Throw::Pending)
            };
            Ok(Upcalls {
                describe_call: method(c"describeCall", c"(Ljava/lang/Object;)Ljava/lang/String;")?,
                current_thread: method(c"currentThread", c"()Ljava/lang/Thread;")?,
                thread_id: method(c"threadId", c"()J")?,
                is_interrupted: method(c"isInterrupted", c"()Z")?,
                park: method(c"park", c"(J)V")?,
                unpark: method(c"unpark", c"(Ljava/lang/Thread;)V")?,
                complete: method(c"complete", c"(Ljava/lang/Object;JJJ[B)V")?,
                combine: method(c"combine", c"(Ljava/lang/Object;[B[B)[B")?,
                finish_combining: method(c"finishCombining", c"(Ljava/lang/Object;[B)V")?,
                class: GlobalRef::new(env, class),
            })
        };
        UPCALLS.get_or_try_init(look_up).map(drop)
    }

    pub fn get() -> &'static Upcalls {
        UPCALLS.get().expect("an endpoint has been opened")
    }
}

/// Calls a method of [`Upcalls`] through the JNI function named. It must be used in an `unsafe`
/// block, with the calling thread's `env` and the arguments of the method's signature.
macro_rules! upcall {
    ($env:expr, $function:ident, $method:ident $(, $field:ident: $value:expr)*) => {{
        let (env, upcalls) = ($env, $crate::jni::upcalls::Upcalls::get());
        let arguments: &[jni::sys::jvalue] = &[$(jni::sys::jvalue { $field: $value }),*];
        ((**env).v1_1.$function)(env, upcalls.class.get(), upcalls.$method, arguments.as_ptr())
    }};
}

pub(super) use upcall;
