//! The native methods of `sysvdev.engine.Layout`. A plan is the address of a compiled layout.

use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::Arc;

use jni::EnvUnowned;
use jni::objects::{JClass, JLongArray};
use jni::sys::{jint, jlong};

use super::boundary::with_env;
use super::values::read_array;
use crate::datatype::Layout;

/// # Safety
/// `plan` is from `compile`, and its Java layout is still reachable.
#[inline(always)]
pub unsafe fn layout_of(plan: jlong) -> Arc<Layout> {
    // SAFETY: by this function's contract, Java still holds its count.
    let held = unsafe { Arc::from_raw(ptr::with_exposed_provenance(plan as usize)) };
    Arc::clone(&ManuallyDrop::new(held))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Layout_compile(
    env: EnvUnowned,
    _: JClass,
    shift: jint,
    extent: jlong,
    series: JLongArray,
    parts: JLongArray,
) -> jlong {
    with_env(env, |env| {
        let parts = read_array(env, &parts)?.into_iter();
        // SAFETY: the layout that is being compiled holds its parts.
        let parts = Vec::from_iter(parts.map(|plan| unsafe { layout_of(plan) }));
        let layout = Layout::new(shift as u32, extent, &read_array(env, &series)?, &parts);
        Ok(Arc::into_raw(Arc::new(layout)).expose_provenance() as jlong)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Layout_dispose(_: EnvUnowned, _: JClass, plan: jlong) {
    // SAFETY: Java gives up its count once, when its layout can no longer be used.
    drop(unsafe { Arc::<Layout>::from_raw(ptr::with_exposed_provenance(plan as usize)) });
}
