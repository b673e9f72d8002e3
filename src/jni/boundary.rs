//! Where Rust's errors and panics become Java exceptions.

use std::any::Any;
use std::ffi::CStr;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::ptr;

use jni::sys::{JNIEnv, jclass, jobject, jvalue};
use jni::{Env, EnvUnowned};

use crate::endpoint::{self, Fault};
use crate::{job, sysv, transport};

pub const ILLEGAL_ARGUMENT: &CStr = c"java/lang/IllegalArgumentException";
pub const ILLEGAL_STATE: &CStr = c"java/lang/IllegalStateException";
const MESSAGING: &CStr = c"sysvdev/engine/MessagingException";
const PEER_LOST: &CStr = c"sysvdev/engine/PeerLostException";

/// The exception that a native method ends with.
#[derive(Debug)]
pub enum Throw {
    /// A JNI call has already raised one.
    Pending,
    /// A class with a constructor that takes the message.
    New(Box<(&'static CStr, String)>),
    /// A `MessagingException` with the `ErrorClass` of this name.
    Classed(Box<(&'static CStr, String)>),
    /// `sysvdev.SysVException`.
    System(Box<sysv::Error>),
}

impl Throw {
    /// `class` is a JNI name, such as `c"java/lang/IllegalStateException"`.
    #[cold]
    pub fn new(class: &'static CStr, message: impl Display) -> Throw {
        Throw::New(Box::new((class, message.to_string())))
    }

    #[cold]
    pub fn messaging(message: impl Display) -> Throw {
        Throw::new(MESSAGING, message)
    }

    /// `class` names a constant of `ErrorClass`, such as `c"TRUNCATE"`.
    #[cold]
    pub fn classed(class: &'static CStr, message: impl Display) -> Throw {
        Throw::Classed(Box::new((class, message.to_string())))
    }
}

impl From<sysv::Error> for Throw {
    #[cold]
    fn from(error: sysv::Error) -> Throw {
        Throw::System(Box::new(error))
    }
}

impl From<endpoint::Error> for Throw {
    #[cold]
    fn from(error: endpoint::Error) -> Throw {
        match error.fault() {
            _ if error.is_loss() => Throw::new(PEER_LOST, error),
            Fault::Interrupted => Throw::new(c"sysvdev/engine/WaitInterruptedException", error),
            Fault::Truncated(_) => Throw::classed(c"TRUNCATE", error),
            Fault::Unsuited(_) | Fault::Callback(_) => Throw::classed(c"OP", error),
            _ => Throw::messaging(error),
        }
    }
}

impl From<job::Error> for Throw {
    fn from(error: job::Error) -> Throw {
        match error {
            job::Error::Lost { .. } => Throw::new(PEER_LOST, error),
            _ => Throw::messaging(error),
        }
    }
}

impl From<transport::Error> for Throw {
    fn from(error: transport::Error) -> Throw {
        match error {
            transport::Error::Job(error) => error.into(),
            _ => Throw::messaging(error),
        }
    }
}

/// The crate `jni` clears some of the JVM's exceptions, and reports them as errors of its own.
impl From<jni::errors::Error> for Throw {
    #[cold]
    fn from(error: jni::errors::Error) -> Throw {
        use jni::errors::{Error, JniError};
        let class = match error {
            Error::JavaException => return Throw::Pending,
            Error::JniCall(JniError::NoMemory) => c"java/lang/OutOfMemoryError",
            Error::IndexOutOfBounds => c"java/lang/ArrayIndexOutOfBoundsException",
            Error::NullPtr(_) => c"java/lang/NullPointerException",
            _ => c"java/lang/InternalError",
        };
        Throw::new(class, error)
    }
}

/// Runs the body of a native method. After an error or a panic an exception is pending, and Java
/// ignores the value returned. `env` is the one that the method was called with, and the body
/// must have left every critical region by the time it returns or unwinds.
#[inline(always)]
pub fn guard<T: Default>(env: *mut JNIEnv, body: impl FnOnce() -> Result<T, Throw>) -> T {
    match panic::catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(value)) => return value,
        Ok(Err(throw)) => raise(env, throw),
        Err(panic) => raise(env, describe(panic)),
    }
    T::default()
}

/// [`guard`] for a method that is off the message path, whose body gets the safe API.
pub fn with_env<'local, T: Default>(
    mut env: EnvUnowned<'local>,
    body: impl FnOnce(&mut Env<'local>) -> Result<T, Throw>,
) -> T {
    guard(env.as_raw(), || {
        match env.with_env_no_catch(body).into_outcome() {
            jni::Outcome::Ok(value) => Ok(value),
            jni::Outcome::Err(throw) => Err(throw),
            jni::Outcome::Panic(panic) => Err(describe(panic)),
        }
    })
}

#[cold]
fn describe(panic: Box<dyn Any + Send>) -> Throw {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref::<&str>().copied());
    let message = format!("a bug in sysvdev: {}", text.unwrap_or("a panic"));
    Throw::new(c"java/lang/InternalError", message)
}

#[cold]
#[inline(never)]
fn raise(env: *mut JNIEnv, throw: Throw) {
    match throw {
        Throw::Pending => {}
        Throw::New(new) => construct(env, new.0, c"(Ljava/lang/String;)V", &new.1, &[]),
        Throw::Classed(new) => {
            let signature = c"(Ljava/lang/String;Lsysvdev/engine/ErrorClass;)V";
            let class = jvalue {
                l: error_class(env, new.0),
            };
            construct(env, MESSAGING, signature, &new.1, &[class]);
        }
        Throw::System(error) => construct(
            env,
            c"sysvdev/SysVException",
            c"(Ljava/lang/String;IZ)V",
            &error.to_string(),
            &[
                jvalue { i: error.errno() },
                jvalue {
                    z: error.is_limit(),
                },
            ],
        ),
    }
}

/// Null if an exception is pending.
fn error_class(env: *mut JNIEnv, name: &CStr) -> jobject {
    // SAFETY: `env` is the calling thread's, and each result is checked before the next call.
    unsafe {
        let jni = &(**env).v1_2;
        if (jni.ExceptionCheck)(env) {
            return ptr::null_mut();
        }
        let class = (jni.FindClass)(env, c"sysvdev/engine/ErrorClass".as_ptr());
        if class.is_null() {
            return ptr::null_mut();
        }
        let signature = c"Lsysvdev/engine/ErrorClass;";
        let field = (jni.GetStaticFieldID)(env, class, name.as_ptr(), signature.as_ptr());
        if field.is_null() {
            return ptr::null_mut();
        }
        (jni.GetStaticObjectField)(env, class, field)
    }
}

/// Throws `new class(message, rest...)`. An earlier exception, or one from these steps, stands.
/// The safe API would clear it, and the method would then return as if it had succeeded.
fn construct(env: *mut JNIEnv, class: &CStr, signature: &CStr, message: &str, rest: &[jvalue]) {
    // SAFETY: `env` is the calling thread's, each result is checked before the next call, and
    // `raise` passes the arguments that `signature` names.
    unsafe {
        let jni = &(**env).v1_2;
        if (jni.ExceptionCheck)(env) {
            return;
        }
        let class: jclass = (jni.FindClass)(env, class.as_ptr());
        if class.is_null() {
            return;
        }
        let constructor = (jni.GetMethodID)(env, class, c"<init>".as_ptr(), signature.as_ptr());
        if constructor.is_null() {
            return;
        }
        let units: Vec<u16> = message.encode_utf16().take(i32::MAX as usize).collect();
        let message = (jni.NewString)(env, units.as_ptr(), units.len() as i32);
        if message.is_null() {
            return;
        }
        let arguments = [&[jvalue { l: message }], rest].concat();
        let exception = (jni.NewObjectA)(env, class, constructor, arguments.as_ptr());
        if !(jni.ExceptionCheck)(env) {
            (jni.Throw)(env, exception);
        }
    }
}
