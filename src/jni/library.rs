//! The native methods by which `sysvdev.engine.NativeLibrary` checks what it has loaded.

use jni::EnvUnowned;
use jni::objects::{JClass, JString};
use jni::sys::jboolean;

use super::boundary::with_env;
use crate::os::HAS_PROCESSES;
use crate::protocol::HASH;

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_NativeLibrary_version<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
) -> JString<'local> {
    with_env(env, |env| Ok(env.new_string(env!("CARGO_PKG_VERSION"))?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_NativeLibrary_protocol<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
) -> JString<'local> {
    with_env(env, |env| Ok(env.new_string(HASH)?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_NativeLibrary_isForProcesses(
    _: EnvUnowned,
    _: JClass,
) -> jboolean {
    HAS_PROCESSES
}
