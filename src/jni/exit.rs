//! The native methods of `sysvdev.engine.JvmExit`.
//!
//! Java has no public way to run after the program's shutdown hooks, or to learn the exit status.
//! `java.lang` has both for its own use, and JNI does not check access.

use jni::objects::{JClass, JObject, JObjectArray};
use jni::sys::{jint, jlong};
use jni::{EnvUnowned, JValue, jni_sig, jni_str};

use super::boundary::{ILLEGAL_STATE, Throw, with_env};
use crate::os::signal;

/// The last of `java.lang.Shutdown`'s slots. The program's hooks all run in slot 1.
const LAST_SLOT: jint = 9;

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_JvmExit_runLast(env: EnvUnowned, _: JClass, hook: JObject) {
    with_env(env, |env| {
        let class = env.find_class(jni_str!("java/lang/Shutdown"))?;
        // True allows a first Init from one of the program's hooks.
        let arguments = [
            JValue::Int(LAST_SLOT),
            JValue::Bool(true),
            JValue::Object(&hook),
        ];
        let signature = jni_sig!("(IZLjava/lang/Runnable;)V");
        env.call_static_method(&class, jni_str!("add"), signature, &arguments)?;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_JvmExit_walkerOfLocals<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
) -> JObject<'local> {
    with_env(env, |env| {
        let class = env.find_class(jni_str!("java/lang/LiveStackFrame"))?;
        let signature = jni_sig!("()Ljava/lang/StackWalker;");
        Ok(env
            .call_static_method(&class, jni_str!("getStackWalker"), signature, &[])?
            .l()?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_JvmExit_firstSlot(
    env: EnvUnowned,
    _: JClass,
    frame: JObject,
) -> jlong {
    with_env(env, |env| {
        let signature = jni_sig!("()[Ljava/lang/Object;");
        let locals = env
            .call_method(&frame, jni_str!("getLocals"), signature, &[])?
            .l()?;
        let slot = env
            .cast_local::<JObjectArray>(locals)?
            .get_element(env, 0)?;
        let number = env.find_class(jni_str!("java/lang/LiveStackFrame$PrimitiveSlot"))?;
        if slot.is_null() || !env.is_instance_of(&slot, &number)? {
            return Err(Throw::new(
                ILLEGAL_STATE,
                "the frame's first local is no number",
            ));
        }
        Ok(env
            .call_method(&slot, jni_str!("longValue"), jni_sig!("()J"), &[])?
            .j()?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_JvmExit_dieOnSignals(env: EnvUnowned, _: JClass) {
    with_env(env, |_| {
        signal::die_on_termination();
        Ok(())
    })
}
