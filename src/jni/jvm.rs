//! The JVM as native code needs it between calls: any thread's `env`, and lasting references.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;

use jni::sys::{JNI_VERSION_1_6, JNIEnv, JavaVM, jint, jobject};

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

/// Keeps an object, or null, alive for any Java thread.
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

/// Calls Java on behalf of something other than the current call. An exception of that call is
/// kept, and one of `body` is dropped and gives None. So are the local references of `body`.
pub fn aside<T>(body: impl FnOnce(*mut JNIEnv) -> T) -> Option<T> {
    let env = current_env();
    // SAFETY: `env` is this thread's, and no exception is pending when `body` runs.
    unsafe {
        let jni = &(**env).v1_2;
        let pending = (jni.ExceptionOccurred)(env);
        (jni.ExceptionClear)(env);
        let value = ((jni.PushLocalFrame)(env, 8) == 0).then(|| {
            let value = body(env);
            (jni.PopLocalFrame)(env, ptr::null_mut());
            value
        });
        let has_thrown = (jni.ExceptionCheck)(env);
        (jni.ExceptionClear)(env);
        if !pending.is_null() {
            (jni.Throw)(env, pending);
            (jni.DeleteLocalRef)(env, pending);
        }
        value.filter(|_| !has_thrown)
    }
}
