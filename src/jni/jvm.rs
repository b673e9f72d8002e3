//! The JVM as native code needs it between calls: any thread's `env`, and lasting references.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;

use jni::objects::{JObject, JString};
use jni::sys::{JNI_VERSION_1_6, JNIEnv, JavaVM, jint, jobject};
use jni::{AttachGuard, Env, jni_sig, jni_str};

use super::boundary::Throw;

const LOCAL_REFERENCES: usize = 8;

static VM: AtomicPtr<JavaVM> = AtomicPtr::new(ptr::null_mut());

#[unsafe(no_mangle)]
extern "system" fn JNI_OnLoad(vm: *mut JavaVM, _: *mut c_void) -> jint {
    VM.store(vm, Relaxed);
    JNI_VERSION_1_6
}

/// That of the calling thread, which must be Java's.
pub fn current_env() -> *mut JNIEnv {
    let (vm, mut env) = (VM.load(Relaxed), ptr::null_mut());
    // SAFETY: the JVM has loaded this library, and outlives its native calls.
    unsafe { ((**vm).v1_2.GetEnv)(vm, &mut env, JNI_VERSION_1_6) };
    assert!(
        !env.is_null(),
        "only Java threads enter an endpoint of Java's"
    );
    env.cast()
}

/// Keeps an object, or null, alive for any Java thread. Unlike the crate's `Global`, it needs only
/// the raw `env` of the message path.
pub struct GlobalRef(jobject);

// SAFETY: a global reference is valid on every thread.
unsafe impl Send for GlobalRef {}
// SAFETY: as above.
unsafe impl Sync for GlobalRef {}

impl GlobalRef {
    /// # Safety
    /// `env` is the calling thread's, and `object` is a live reference or null.
    pub unsafe fn new(env: *mut JNIEnv, object: jobject) -> GlobalRef {
        // SAFETY: by this function's contract.
        let global = unsafe { ((**env).v1_1.NewGlobalRef)(env, object) };
        assert!(
            global.is_null() == object.is_null(),
            "the JVM has no memory for a reference"
        );
        GlobalRef(global)
    }

    pub fn of(env: &Env, object: &JObject) -> GlobalRef {
        // SAFETY: the types vouch for both.
        unsafe { GlobalRef::new(env.get_raw(), object.as_raw()) }
    }

    pub fn get(&self) -> jobject {
        self.0
    }
}

impl Drop for GlobalRef {
    fn drop(&mut self) {
        let env = current_env();
        // SAFETY: the reference is this value's own.
        unsafe { ((**env).v1_1.DeleteGlobalRef)(env, self.0) };
    }
}

/// Gives `body` the safe API on the calling thread, which must be Java's, and drops its local
/// references afterwards. What it throws stays pending.
pub fn in_local_frame<T>(body: impl FnOnce(&mut Env) -> Result<T, Throw>) -> Result<T, Throw> {
    with_current_env(|env| env.with_local_frame(LOCAL_REFERENCES, body))
}

/// Calls Java on behalf of something other than the current call. An exception of that call is
/// kept, and one of `body` is dropped and gives None. So are the local references of `body`.
pub fn aside<T>(body: impl FnOnce(&mut Env) -> Result<T, Throw>) -> Option<T> {
    with_current_env(|env| {
        let pending = env.exception_occurred();
        env.exception_clear();
        let value = env.with_local_frame(LOCAL_REFERENCES, body);
        env.exception_clear();
        if let Some(pending) = pending {
            // Its error only says that an exception is pending now.
            let _ = env.throw(&pending);
            env.delete_local_ref(pending);
        }
        value.ok()
    })
}

/// The text of the calling thread's exception, which stays pending.
#[cold]
pub fn describe_pending() -> String {
    let pending = with_current_env(|env| env.exception_occurred().map(|it| it.into_raw()));
    let text = aside(|env| {
        // SAFETY: the reference is null or a local one of this native call.
        let exception = unsafe { JObject::from_raw(env, pending.unwrap_or_default()) };
        let signature = jni_sig!("()Ljava/lang/String;");
        let text = env.call_method(&exception, jni_str!("toString"), signature, &[])?;
        Ok(env.cast_local::<JString>(text.l()?)?.try_to_string(env)?)
    });
    text.unwrap_or_else(|| "an exception".into())
}

fn with_current_env<T>(body: impl FnOnce(&mut Env) -> T) -> T {
    // SAFETY: the `env` is this thread's, and the guard ends with this call.
    let mut guard = unsafe { AttachGuard::from_unowned(current_env()) };
    body(guard.borrow_env_mut())
}
