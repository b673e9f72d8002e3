//! The native methods that register and release a `sysvdev.engine.Team`, and give a call up.

use jni::EnvUnowned;
use jni::objects::{JClass, JIntArray, JObject, JString};
use jni::sys::{jboolean, jint, jlong};

use super::boundary::with_env;
use super::caller::JavaCaller;
use super::operation::call_id;
use super::values::{read_array, read_string};
use crate::collective;
use crate::endpoint::Address;

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Team_register(
    env: EnvUnowned,
    _: JClass,
    object: JObject,
    handle: jlong,
    name: JString,
    context: jint,
    ranks: JIntArray,
    contexts: JIntArray,
) {
    let caller = JavaCaller::new(object.as_raw(), handle);
    with_env(env, |env| {
        let (ranks, contexts) = (read_array(env, &ranks)?, read_array(env, &contexts)?);
        let member = |(rank, context)| Address {
            rank: rank as usize,
            context,
        };
        let members = ranks.into_iter().zip(contexts).map(member).collect();
        let name = read_string(env, &name)?;
        Ok(caller.enter()?.register(context, name, members)?)
    })
}

/// A negative member stands for a missing neighbour.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Team_setPeers(
    env: EnvUnowned,
    _: JClass,
    object: JObject,
    handle: jlong,
    context: jint,
    sources: JIntArray,
    destinations: JIntArray,
    is_grid: jboolean,
) {
    let caller = JavaCaller::new(object.as_raw(), handle);
    with_env(env, |env| {
        let members = |all: Vec<jint>| Vec::from_iter(all.into_iter().map(|it| it.try_into().ok()));
        let sources = members(read_array(env, &sources)?);
        let destinations = members(read_array(env, &destinations)?);
        Ok((caller.enter()?).set_peers(context, &sources, &destinations, is_grid)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Team_release(
    env: EnvUnowned,
    _: JClass,
    object: JObject,
    handle: jlong,
    context: jint,
) {
    let caller = JavaCaller::new(object.as_raw(), handle);
    with_env(env, |_| Ok(caller.enter()?.release(context)?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Team_giveUp(
    env: EnvUnowned,
    _: JClass,
    object: JObject,
    handle: jlong,
    id: jlong,
    name: JString,
    why: JString,
) {
    let caller = JavaCaller::new(object.as_raw(), handle);
    with_env(env, |env| {
        let (name, why) = (read_string(env, &name)?, read_string(env, &why)?);
        Ok(collective::give_up(
            &mut caller.enter()?,
            call_id(id),
            &name,
            &why,
        )?)
    })
}
