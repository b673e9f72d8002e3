//! The native methods that create, run and end a `sysvdev.engine.Endpoint`.

use std::ptr;

use jni::EnvUnowned;
use jni::objects::{JClass, JLongArray, JObject};
use jni::sys::jlong;

use super::attachments::attached;
use super::boundary::{Throw, with_env};
use super::caller::JavaCaller;
use super::job::member_of;
use super::upcalls::Upcalls;
use super::values::read_array;
use crate::endpoint::{Endpoint, Settings};
use crate::transport::{Inbox, Links};
use crate::{cluster, collective};

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_create(
    env: EnvUnowned,
    _: JClass,
    member: jlong,
    addresses: JLongArray,
    buffer_cap: jlong,
    eager_limit: jlong,
) -> jlong {
    with_env(env, |env| {
        let addresses = read_array(env, &addresses)?;
        let ranks = addresses.len();
        let open = |(position, address)| Ok(Inbox::open(attached(address)?, position, ranks)?);
        let inboxes: Result<Vec<Inbox>, Throw> =
            addresses.into_iter().enumerate().map(open).collect();
        let inboxes = inboxes?;
        Upcalls::look_up(env)?;
        let member = member_of(member)?;
        let settings = Settings::new(
            buffer_cap.try_into().ok(),
            eager_limit as usize,
            ranks,
            member.local_cpus(),
        );
        let mut links = Links::new(member.local_place().0, &inboxes);
        cluster::connect(&mut links, &member)?;
        let endpoint = Endpoint::new(member, links, settings);
        Ok(Box::into_raw(Box::new(endpoint)).expose_provenance() as jlong)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_dispose(env: EnvUnowned, _: JClass, handle: jlong) {
    with_env(env, |_| {
        // SAFETY: Java's cleaner passes a handle from `create`, once, when no call can use it.
        drop(unsafe {
            Box::<Endpoint>::from_raw(ptr::with_exposed_provenance_mut(handle as usize))
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_progress(
    env: EnvUnowned,
    object: JObject,
    handle: jlong,
) {
    with_env(env, |_| {
        JavaCaller::new(object.as_raw(), handle)
            .endpoint()
            .run_progress_thread();
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_close(
    env: EnvUnowned,
    object: JObject,
    handle: jlong,
) {
    let caller = JavaCaller::new(object.as_raw(), handle);
    with_env(env, |_| Ok(collective::finalize(caller.enter()?)?))
}
