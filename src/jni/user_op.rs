//! The native method of `sysvdev.engine.Team` that reduces encoded values by a function of the
//! program's.

use jni::EnvUnowned;
use jni::objects::{JByteArray, JClass, JObject};
use jni::sys::{jint, jlong};

use super::boundary::with_env;
use super::caller::JavaCaller;
use super::jvm::{GlobalRef, describe_pending, in_local_frame};
use super::operation::{call_id, operation_of};
use super::task;
use super::upcalls::Upcalls;
use crate::collective::suspendable;
use crate::endpoint::{Error, Fault};

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Team_combine(
    env: EnvUnowned,
    _: JClass,
    object: JObject,
    handle: jlong,
    id: jlong,
    call: jint,
    root: jint,
    value: JByteArray,
    combiner: JObject,
) -> jlong {
    with_env(env, |env| {
        let retained = JavaCaller::new(object.as_raw(), handle).retain(env.get_raw());
        let (value, combiner) = (
            env.convert_byte_array(&value)?,
            GlobalRef::of(env, &combiner),
        );
        task::spawn(async move {
            let (caller, _reference) = retained;
            let mut function = |earlier: &[u8], later: &[u8]| {
                in_local_frame(|env| Upcalls::get().combine(env, &combiner, earlier, later))
                    .map_err(|_| Error::from(Fault::Callback(describe_pending())))
            };
            let (mut endpoint, operation) = (caller.enter()?, operation_of(call, root));
            let result = suspendable::combine(
                &mut endpoint,
                (call_id(id), operation),
                value,
                &mut function,
            )
            .await?;
            drop(endpoint);
            if let Some(result) = result {
                in_local_frame(|env| Upcalls::get().finish_combining(env, &combiner, &result))?;
            }
            Ok(())
        })
    })
}
