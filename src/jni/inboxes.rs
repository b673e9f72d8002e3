//! The native methods of `sysvdev.engine.Inboxes`, which size and format the inboxes.

use jni::objects::{JClass, JObject};
use jni::sys::jlong;
use jni::{EnvUnowned, jni_sig, jni_str};

use super::attachments::attached;
use super::boundary::with_env;
use super::job::member_of;
use crate::sysv::Limits;
use crate::transport::{Geometry, Inbox};

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Inboxes_plan(
    env: EnvUnowned,
    _: JClass,
    member: jlong,
    most: jlong,
) -> jlong {
    with_env(env, |_| {
        let (_, ranks) = member_of(member)?.local_place();
        Ok(Geometry::fair(ranks, most as u64, &Limits::read()?).bytes() as jlong)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Inboxes_addressOf(
    env: EnvUnowned,
    _: JClass,
    segment: JObject,
) -> jlong {
    with_env(env, |env| {
        Ok(env
            .get_field(&segment, jni_str!("address"), jni_sig!("J"))?
            .j()?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Inboxes_format(
    env: EnvUnowned,
    _: JClass,
    address: jlong,
    member: jlong,
) {
    with_env(env, |_| {
        let (position, ranks) = member_of(member)?.local_place();
        Inbox::format(attached(address)?, position, ranks)?;
        Ok(())
    })
}
