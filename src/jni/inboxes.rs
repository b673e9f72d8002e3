//! The native methods that size, mark and open the inboxes, and that create an endpoint on them.

use std::ptr;
use std::thread::available_parallelism;

use jni::sys::{JNIEnv, jclass, jlong, jlongArray, jobject};

use super::arrays::longs;
use super::boundary::{Throw, guard};
use super::job::take_member;
use super::sysv::attached;
use super::upcalls::Upcalls;
use crate::cluster;
use crate::endpoint::{Endpoint, Settings};
use crate::sysv::Limits;
use crate::transport::{Geometry, Inbox, Links};

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Inboxes_plan(
    env: *mut JNIEnv,
    _: jclass,
    member: jlong,
    most: jlong,
) -> jlong {
    guard(env, || {
        let (_, ranks) = take_member(member)?.local_place();
        let share = Limits::read()?.fair_share(ranks as u64).min(most as u64);
        Ok(Geometry::within(ranks, share as usize).bytes() as jlong)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Inboxes_addressOf(
    env: *mut JNIEnv,
    _: jclass,
    segment: jobject,
) -> jlong {
    // SAFETY: Java passes a `Segment`, which has this field.
    guard(env, || unsafe {
        let jni = &(**env).v1_1;
        let class = (jni.GetObjectClass)(env, segment);
        let field = (jni.GetFieldID)(env, class, c"address".as_ptr(), c"J".as_ptr());
        Ok((jni.GetLongField)(env, segment, field))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Inboxes_format(
    env: *mut JNIEnv,
    _: jclass,
    address: jlong,
    member: jlong,
) {
    guard(env, || {
        let (position, ranks) = take_member(member)?.local_place();
        Inbox::format(attached(address)?, position, ranks)?;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_create(
    env: *mut JNIEnv,
    _: jclass,
    member: jlong,
    addresses: jlongArray,
    buffer_cap: jlong,
    eager_limit: jlong,
) -> jlong {
    guard(env, || {
        // SAFETY: Java passes an array.
        let addresses = unsafe { longs(env, addresses) };
        let ranks = addresses.len();
        let open = |(position, address)| Ok(Inbox::open(attached(address)?, position, ranks)?);
        let inboxes: Result<Vec<Inbox>, Throw> =
            addresses.into_iter().enumerate().map(open).collect();
        let inboxes = inboxes?;
        Upcalls::look_up(env)?;
        // A cluster's launcher may have bound the ranks to different CPUs.
        let cpus = available_parallelism().map_or(1, usize::from) + cluster::further_cpus();
        let settings = Settings::new(
            buffer_cap.try_into().ok(),
            eager_limit as usize,
            ranks,
            cpus,
        );
        let member = take_member(member)?;
        let mut links = Links::new(member.local_place().0, &inboxes);
        cluster::connect(&mut links, &member)?;
        let endpoint = Endpoint::new(member, links, settings);
        Ok(Box::into_raw(Box::new(endpoint)).expose_provenance() as jlong)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Endpoint_dispose(
    env: *mut JNIEnv,
    _: jclass,
    handle: jlong,
) {
    guard(env, || {
        // SAFETY: Java's cleaner passes a handle from `create`, once, when no call can use it.
        drop(unsafe {
            Box::<Endpoint>::from_raw(ptr::with_exposed_provenance_mut(handle as usize))
        });
        Ok(())
    })
}
