//! Runs a blocking collective for a Java thread. For a virtual one it becomes a future, which that
//! thread resumes after each wake.

use std::pin::Pin;
use std::ptr;
use std::task::{Context, Poll, Waker};

use jni::sys::{JNIEnv, jclass, jlong};

use super::boundary::{Throw, guard};

type Task = Pin<Box<dyn Future<Output = Result<(), Throw>>>>;

/// Gives 0 if the future has ended, and otherwise the handle of its task. The future may go on on
/// another thread of Java's, so it must hold only global references and no `env`.
pub fn spawn(future: impl Future<Output = Result<(), Throw>> + 'static) -> Result<jlong, Throw> {
    poll(Box::new(Box::pin(future)))
}

fn poll(mut task: Box<Task>) -> Result<jlong, Throw> {
    match task
        .as_mut()
        .as_mut()
        .poll(&mut Context::from_waker(Waker::noop()))
    {
        Poll::Ready(result) => result.map(|()| 0),
        Poll::Pending => Ok(Box::into_raw(task).expose_provenance() as jlong),
    }
}

/// Uses the handle up. Unless it is to `abandon` the task, it gives what [`spawn`] does.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_VirtualCalls_resume(
    env: *mut JNIEnv,
    _: jclass,
    task: jlong,
    abandon: bool,
) -> jlong {
    guard(env, || {
        // SAFETY: Java passes each handle from `poll` once.
        let task =
            unsafe { Box::<Task>::from_raw(ptr::with_exposed_provenance_mut(task as usize)) };
        if abandon { Ok(0) } else { poll(task) }
    })
}
