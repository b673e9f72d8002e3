//! The native methods that size, mark and open the inboxes, and that create an endpoint on them.

use std::ptr;

use jni::sys::{JNIEnv, jclass, jlong, jlongArray};

use super::arrays::longs;
use super::boundary::{Throw, guard};
use super::cluster::cluster;
use super::job::take_member;
use super::sysv::attached;
use crate::endpoint::{Endpoint, Settings};
use crate::sysv::Limits;
use crate::transport::{Geometry, Inbox};

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Inboxes_plan(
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
extern "system" fn Java_sysvdev_Inboxes_format(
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
extern "system" fn Java_sysvdev_Endpoint_create(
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
        // Ranks that a cluster's launcher has bound to other CPUs do not crowd this one.
        let rivals = ranks.saturating_sub(cluster().map_or(0, |it| it.further_cpus));
        let settings = Settings::new(buffer_cap as usize, eager_limit as usize, rivals);
        let member = take_member(member)?;
        let endpoint = Endpoint::new(member.clone(), &inboxes, settings);
        if let Some(network) = cluster().map_or(Ok(None), |it| it.network(&member))? {
            endpoint.connect(network);
        }
        Ok(Box::into_raw(Box::new(endpoint)).expose_provenance() as jlong)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Endpoint_dispose(env: *mut JNIEnv, _: jclass, handle: jlong) {
    guard(env, || {
        // SAFETY: Java's cleaner passes a handle from `create`, once, when no call can use it.
        drop(unsafe {
            Box::<Endpoint>::from_raw(ptr::with_exposed_provenance_mut(handle as usize))
        });
        Ok(())
    })
}
