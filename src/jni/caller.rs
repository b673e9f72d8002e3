//! A Java thread inside a native method of an endpoint.

use std::ffi::CStr;
use std::ptr;

use jni::sys::{JNIEnv, jlong, jobject, jvalue};

use super::boundary::Throw;
use super::job::read_string;
use crate::endpoint::{CallSite, Caller, Endpoint, Error, Session};

impl From<Error> for Throw {
    #[cold]
    fn from(error: Error) -> Throw {
        match error.is_loss() {
            true => Throw::new(c"sysvdev/PeerLostException", error),
            false => Throw::new(c"sysvdev/MessagingException", error),
        }
    }
}

/// The first three arguments of such a method.
pub struct JavaCaller {
    env: *mut JNIEnv,
    /// The `sysvdev.Endpoint`, which this reference keeps from being disposed of.
    object: jobject,
    handle: jlong,
}

impl JavaCaller {
    #[inline(always)]
    pub fn new(env: *mut JNIEnv, object: jobject, handle: jlong) -> JavaCaller {
        JavaCaller {
            env,
            object,
            handle,
        }
    }

    #[inline(always)]
    pub fn endpoint(&self) -> &Endpoint {
        // SAFETY: Java passes the handle that `create` gave to `object`, which is still reachable.
        unsafe { &*ptr::with_exposed_provenance(self.handle as usize) }
    }

    #[inline(always)]
    pub fn enter(&self) -> Result<Session<'_>, Error> {
        self.endpoint().enter(self)
    }

    /// Runs `body` with its own local references, since one native call may run it often.
    pub fn in_frame<T>(&self, body: impl FnOnce() -> Result<T, Throw>) -> Result<T, Throw> {
        let env = self.env;
        // SAFETY: `env` is this thread's.
        if unsafe { ((**env).v1_2.PushLocalFrame)(env, 8) } != 0 {
            return Err(Throw::Pending);
        }
        let result = body();
        // SAFETY: this pops the frame pushed above.
        unsafe { ((**env).v1_2.PopLocalFrame)(env, ptr::null_mut()) };
        result
    }

    /// # Safety
    /// `object` is live and has this method, which returns an object and takes these arguments.
    pub unsafe fn call(
        &self,
        object: jobject,
        (name, signature): (&CStr, &CStr),
        arguments: &[jvalue],
    ) -> Result<jobject, Throw> {
        let env = self.env;
        // SAFETY: by this function's contract; each result is checked before it is used.
        unsafe {
            let jni = &(**env).v1_2;
            let class = (jni.GetObjectClass)(env, object);
            let method = (jni.GetMethodID)(env, class, name.as_ptr(), signature.as_ptr());
            if method.is_null() {
                return Err(Throw::Pending);
            }
            let result = (jni.CallObjectMethodA)(env, object, method, arguments.as_ptr());
            if (jni.ExceptionCheck)(env) {
                Err(Throw::Pending)
            } else {
                Ok(result)
            }
        }
    }
}

impl Caller for JavaCaller {
    fn site(&self) -> CallSite {
        // SAFETY: `Endpoint.describeCall` takes nothing and returns a string.
        let text = self.in_frame(|| unsafe {
            let text = self.call(self.object, (c"describeCall", c"()Ljava/lang/String;"), &[])?;
            Ok(read_string(self.env, text))
        });
        let text = text.unwrap_or_else(|_| {
            // SAFETY: `env` is this thread's. A full heap or stack only costs the report a line.
            unsafe { ((**self.env).v1_1.ExceptionClear)(self.env) };
            String::new()
        });
        let mut lines = text.lines().map(String::from);
        CallSite {
            call: lines.next().unwrap_or_default(),
            line: lines.next().unwrap_or_default(),
            other_threads: lines.next().is_none_or(|it| it == "true"),
        }
    }
}
