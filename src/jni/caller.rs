//! A Java thread inside a native method of an endpoint.

use std::ptr;
use std::sync::Arc;
use std::task::{Wake, Waker};
use std::time::Duration;

use jni::sys::{JNIEnv, jlong, jobject};

use super::boundary::Throw;
use super::jvm::{GlobalRef, aside};
use super::upcalls::{JavaThread, Upcalls};
use crate::endpoint::{CallSite, Caller, Endpoint, EndpointGuard, Error, Fault};
use crate::protocol::{
    FOREVER, INTERRUPTIBLE, MAY_NOT_BLOCK, RESUMED, SITE_CALL, SITE_IN_FINALIZE, SITE_LINE,
    SITE_OTHER_THREADS,
};

const FLAGS: jlong = (MAY_NOT_BLOCK | RESUMED | INTERRUPTIBLE) as jlong;
const _: () = assert!(align_of::<Endpoint>() > FLAGS as usize);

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

    /// For a task, which only the endpoint's own callers resume. It needs no reference.
    pub fn for_task(&self) -> JavaCaller {
        JavaCaller::new(ptr::null_mut(), self.handle)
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
        match self.handle & RESUMED as jlong {
            0 => self.enter(),
            _ => Ok(self.endpoint().resume(self)),
        }
    }

    #[inline(always)]
    pub fn is_interruptible(&self) -> bool {
        self.handle & INTERRUPTIBLE as jlong != 0
    }
}

struct Unpark(JavaThread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        aside(|env| Upcalls::get().unpark(env, &self.0));
    }
}

impl Caller for JavaCaller {
    fn site(&self) -> CallSite {
        // SAFETY: the object is an argument of the native call, or is retained.
        let text = aside(|env| unsafe { Upcalls::get().describe_call(env, self.object) });
        // A full heap or stack only costs the report a line.
        let text = text.unwrap_or_default();
        let line = |index: i32| text.lines().nth(index as usize).unwrap_or_default();
        CallSite {
            call: line(SITE_CALL).into(),
            line: line(SITE_LINE).into(),
            other_threads: line(SITE_OTHER_THREADS) != "false",
            in_finalize: line(SITE_IN_FINALIZE) == "true",
        }
    }

    fn id(&self) -> Result<u64, Error> {
        let id = aside(|env| Upcalls::get().thread_id(env));
        Ok(id.ok_or(Fault::StackFull)? as u64)
    }

    fn waker(&self) -> Result<Waker, Error> {
        let thread = aside(|env| Upcalls::get().current_thread(env));
        Ok(Arc::new(Unpark(thread.ok_or(Fault::StackFull)?)).into())
    }

    fn park(&self, timeout: Option<Duration>) {
        let nanos = timeout.map_or(FOREVER, |it| it.as_nanos().try_into().unwrap_or(FOREVER));
        aside(|env| Upcalls::get().park(env, nanos));
    }

    #[inline(always)]
    fn may_block(&self) -> bool {
        self.handle & MAY_NOT_BLOCK as jlong == 0
    }

    fn is_interrupted(&self) -> bool {
        aside(|env| Upcalls::get().is_interrupted(env)) == Some(true)
    }
}
