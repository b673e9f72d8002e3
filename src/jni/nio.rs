//! The native methods of `sysvdev.engine.NioBuffers` that find what a buffer is part of.

use jni::objects::{JClass, JObject};
use jni::sys::jlong;
use jni::{EnvUnowned, jni_sig, jni_str};

use super::boundary::with_env;

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_NioBuffers_baseOf<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    heap: JObject,
) -> JObject<'local> {
    with_env(env, |env| {
        let signature = jni_sig!("()Ljava/lang/Object;");
        let base = env.call_method(&heap, jni_str!("base"), signature, &[])?;
        Ok(base.l()?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_NioBuffers_addressOf(
    env: EnvUnowned,
    _: JClass,
    heap: JObject,
) -> jlong {
    with_env(env, |env| {
        let address = env.get_field(&heap, jni_str!("address"), jni_sig!("J"))?;
        Ok(address.j()?)
    })
}

/// A view of a direct buffer keeps that one alive in this field.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_NioBuffers_parentOf<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    direct: JObject,
) -> JObject<'local> {
    with_env(env, |env| {
        let parent = env.get_field(&direct, jni_str!("att"), jni_sig!("Ljava/lang/Object;"))?;
        Ok(parent.l()?)
    })
}
