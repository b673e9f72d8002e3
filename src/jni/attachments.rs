//! The segments that Java has attached.
//!
//! Java names an attachment by its address. An address is only ever a key into the table below,
//! so one that is stale or made up is an error and never a wild access.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jni::sys::jlong;

use super::boundary::{ILLEGAL_STATE, Throw};
use crate::sysv::Segment;

fn attachments() -> MutexGuard<'static, BTreeMap<jlong, Arc<Segment>>> {
    static TABLE: Mutex<BTreeMap<jlong, Arc<Segment>>> = Mutex::new(BTreeMap::new());
    TABLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What Java attached at `address`. The mapping outlives Java's `shmdt` while this is held.
pub fn attached(address: jlong) -> Result<Arc<Segment>, Throw> {
    let found = attachments().get(&address).cloned();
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
    attachments().insert(address, Arc::new(segment));
    address
}

/// False if nothing is attached there.
pub fn detach(address: jlong) -> bool {
    let removed = attachments().remove(&address);
    removed.is_some()
}
