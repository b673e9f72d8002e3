//! The native methods by which `sysvdev.engine.NativeLibrary` checks what it has loaded.

use jni::EnvUnowned;
use jni::objects::{JClass, JString};

use super::boundary::with_env;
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
