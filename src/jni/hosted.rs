//! The native methods of `sysvdev.engine.HostedJob`.

use std::time::Duration;

use jni::EnvUnowned;
use jni::objects::{JClass, JString};
use jni::sys::{jboolean, jdouble, jint};

use super::boundary::{Throw, with_env};
use super::values::read_string;
use crate::launch::starter::main_arguments;
use crate::launch::{hosted, supervisor_thread};

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_HostedJob_supervise(
    env: EnvUnowned,
    _: JClass,
    size: jint,
    tag_output: jboolean,
    seconds: jdouble,
) -> jint {
    with_env(env, |_| {
        let timeout = Duration::try_from_secs_f64(seconds).ok();
        match hosted::start(size as usize, tag_output, timeout) {
            Ok(board) => Ok(board.id().0),
            Err(error) => Err(Throw::messaging(format!("-Dsysvdev.np={size}: {error:#}"))),
        }
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_HostedJob_finish(
    env: EnvUnowned,
    _: JClass,
    status: jint,
) -> jint {
    with_env(env, |_| Ok(supervisor_thread::finish(status)))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_HostedJob_isSignalled(
    env: EnvUnowned,
    _: JClass,
    status: jint,
) -> jboolean {
    with_env(env, |_| {
        Ok(supervisor_thread::ending_signal(status).is_some())
    })
}

/// Ends each argument with a zero.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_HostedJob_separate<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    shown: JString,
) -> JString<'local> {
    with_env(env, |env| {
        let arguments = main_arguments(&read_string(env, &shown)?);
        let ended = arguments.iter().flat_map(|it| [it, "\0"]);
        Ok(env.new_string(String::from_iter(ended))?)
    })
}
