//! A Java thread inside a native method of an endpoint.

use std::ptr;
use std::sync::Arc;
use std::task::{Wake, Waker};
use std::time::Duration;

use jni::sys::{JNIEnv, jlong, jobject};

use super::boundary::Throw;
use super::job::read_string;
use super::jvm::{GlobalRef, aside};
use super::upcalls::upcall;
use crate::endpoint::{CallSite, Caller, Endpoint, EndpointGuard, Error, Fault};

/// Flags in the low bits of an endpoint's handle, as in `Endpoint`. The thread is virtual.
const MAY_NOT_BLOCK: jlong = 1;
/// It repeats a call after parking.
const RESUMED: jlong = 2;
const INTERRUPTIBLE: jlong = 4;
const FLAGS: jlong = 7;
const _: () = assert!(align_of::<Endpoint>() > FLAGS as usize);

impl From<Error> for Throw {
    #[cold]
    fn from(error: Error) -> Throw {
        match error.fault() {
            _ if error.is_loss() => Throw::new(c"sysvdev/engine/PeerLostException", error),
            Fault::Interrupted => Throw::new(c"sysvdev/engine/WaitInterruptedException", error),
            _ => Throw::new(c"sysvdev/engine/MessagingException", error),
        }
    }
}

/// None if the caller must park and repeat the call.
#[inline(always)]
pub fn unless_blocked<T>(result: Result<T, Error>) -> Result<Option<T>, Throw> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if error.would_block() => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// The endpoint and the handle that such a method gets.
pub struct JavaCaller {
    /// The `sysvdev.engine.Endpoint`, which this reference keeps from being disposed of.
    object: jobject,
    handle: jlong,
}

impl JavaCaller {
    #[inline(always)]
    pub fn new(object: jobject, handle: jlong) -> JavaCaller {
        JavaCaller { object, handle }
    }

    /// The same beyond this native call, for as long as the reference is kept.
    pub fn retain(&self, env: *mut JNIEnv) -> (JavaCaller, GlobalRef) {
        // SAFETY: `env` is this call's, and the object one of its arguments.
        let object = unsafe { GlobalRef::new(env, self.object) };
        (JavaCaller::new(object.get(), self.handle), object)
    }

    #[inline(always)]
    pub fn endpoint(&self) -> &Endpoint {
        // SAFETY: Java passes the handle that `create` gave to `object`, which is still reachable.
        unsafe { &*ptr::with_exposed_provenance((self.handle & !FLAGS) as usize) }
    }

    #[inline(always)]
    pub fn enter(&self) -> Result<EndpointGuard<'_>, Error> {
        self.endpoint().enter(self)
    }

    /// For a call that a virtual thread may repeat.
    #[inline(always)]
    pub fn enter_or_resume(&self) -> Result<EndpointGuard<'_>, Error> {
        match self.handle & RESUMED {
            0 => self.enter(),
            _ => Ok(self.endpoint().resume(self)),
        }
    }

    #[inline(always)]
    pub fn is_interruptible(&self) -> bool {
        self.handle & INTERRUPTIBLE != 0
    }
}

struct Unpark(GlobalRef);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        // SAFETY: the method takes a thread.
        aside(|env| unsafe { upcall!(env, CallStaticVoidMethodA, unpark, l: self.0.get()) });
    }
}

impl Caller for JavaCaller {
    fn site(&self) -> CallSite {
        // SAFETY: the method takes an endpoint, and gives a string unless it throws.
        let text = aside(|env| unsafe {
            let text = upcall!(env, CallStaticObjectMethodA, describe_call, l: self.object);
            (!((**env).v1_2.ExceptionCheck)(env)).then(|| read_string(env, text))
        });
        // A full heap or stack only costs the report a line.
        let text = text.flatten().unwrap_or_default();
        let mut lines = text.lines().map(String::from);
        CallSite {
            call: lines.next().unwrap_or_default(),
            line: lines.next().unwrap_or_default(),
            other_threads: lines.next().is_none_or(|it| it == "true"),
            in_finalize: lines.next().is_some_and(|it| it == "true"),
        }
    }

    fn id(&self) -> u64 {
        // SAFETY: the method takes nothing.
        let id = aside(|env| unsafe { upcall!(env, CallStaticLongMethodA, thread_id) });
        id.expect("the thread's stack is too full to call Java") as u64
    }

    fn waker(&self) -> Waker {
        // SAFETY: the method takes nothing, and gives a thread unless it throws.
        let thread = aside(|env| unsafe {
            let thread = upcall!(env, CallStaticObjectMethodA, current_thread);
            (!((**env).v1_2.ExceptionCheck)(env)).then(|| GlobalRef::new(env, thread))
        });
        let thread = thread
            .flatten()
            .expect("the thread's stack is too full to call Java");
        Arc::new(Unpark(thread)).into()
    }

    fn park(&self, timeout: Option<Duration>) {
        let nanos = timeout.map_or(jlong::MAX, |it| {
            it.as_nanos().try_into().unwrap_or(jlong::MAX)
        });
        // SAFETY: the method takes a long.
        aside(|env| unsafe { upcall!(env, CallStaticVoidMethodA, park, j: nanos) });
    }

    #[inline(always)]
    fn may_block(&self) -> bool {
        self.handle & MAY_NOT_BLOCK == 0
    }

    fn is_interrupted(&self) -> bool {
        // SAFETY: the method takes nothing.
        aside(|env| unsafe { upcall!(env, CallStaticBooleanMethodA, is_interrupted) }) == Some(true)
    }
}
