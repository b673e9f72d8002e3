//! The segments that Java has attached, and the native methods of `sysvdev.SysV` for them.
//!
//! Java names an attachment by its address. An address is only ever a key into the table below,
//! so one that is stale or made up is an error and never a wild access.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jni::EnvUnowned;
use jni::objects::JClass;
use jni::sys::{jint, jlong};

use super::boundary::{ILLEGAL_STATE, Throw, with_env};
use crate::sysv::{self, Segment, SegmentId};

/// On the portable back end, all attachments of one segment have the same address.
type Table = BTreeMap<jlong, Vec<Arc<Segment>>>;

fn attachments() -> MutexGuard<'static, Table> {
    static TABLE: Mutex<Table> = Mutex::new(BTreeMap::new());
    TABLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What Java attached at `address`. The mapping outlives Java's `shmdt` while this is held.
pub fn attached(address: jlong) -> Result<Arc<Segment>, Throw> {
    let found = attachments().get(&address).map(|all| all[0].clone());
    found.ok_or_else(|| {
        Throw::new(
            ILLEGAL_STATE,
            format!("nothing is attached at {address:#x}"),
        )
    })
}

/// Gives the address.
pub fn register(segment: Segment) -> jlong {
    let address = segment.base().addr().get() as jlong;
    attachments()
        .entry(address)
        .or_default()
        .push(segment.into());
    address
}

fn detach(address: jlong) -> Option<Arc<Segment>> {
    let mut table = attachments();
    let removed = table.get_mut(&address)?.pop();
    if table[&address].is_empty() {
        table.remove(&address);
    }
    removed
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_SysV_shmatPrivate(env: EnvUnowned, _: JClass, id: jint) -> jlong {
    with_env(env, |_| Ok(register(Segment::attach(SegmentId(id))?)))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_SysV_shmdt(env: EnvUnowned, _: JClass, address: jlong) {
    with_env(env, |_| {
        detach(address).map(drop).ok_or_else(|| {
            let hint = "shmat did not return this address, or it is already detached";
            sysv::Error::new(format!("shmdt(address={address:#x})"), libc::EINVAL, hint).into()
        })
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_SysV_reclaimOrphans(env: EnvUnowned, _: JClass) {
    with_env(env, |_| {
        sysv::reclaim_orphans();
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_SysV_attachNew(env: EnvUnowned, _: JClass, size: jlong) -> jlong {
    with_env(env, |_| {
        Ok(register(Segment::create(size.max(0) as usize)?))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_SysV_idAt(env: EnvUnowned, _: JClass, address: jlong) -> jint {
    with_env(env, |_| Ok(attached(address)?.id().0))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_SysV_sizeAt(env: EnvUnowned, _: JClass, address: jlong) -> jlong {
    with_env(env, |_| Ok(attached(address)?.len() as jlong))
}
