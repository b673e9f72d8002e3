//! The native methods of `sysvdev.engine.ExposedMemory`, which has checked every address.

use std::{ptr, slice};

use jni::EnvUnowned;
use jni::objects::{JByteBuffer, JClass};
use jni::sys::{JNIEnv, jboolean, jclass, jint, jlong, jobject};

use super::arena::ArenaHold;
use super::boundary::{guard, with_env};
use super::buffer::{Buffer, Description, direct_address};
use super::layout::layout_of;
use super::window::control_of;
use crate::datatype::{Element, Packing};
use crate::window::{Operation, Target};

#[inline(always)]
fn pointer(address: jlong) -> *mut u8 {
    ptr::with_exposed_provenance_mut(address as usize)
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_ExposedMemory_isDefined(
    _: EnvUnowned,
    _: JClass,
    operation: jint,
) -> jboolean {
    Operation::decode(operation).is_some()
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_ExposedMemory_addressOf(
    env: *mut JNIEnv,
    _: jclass,
    direct: jobject,
) -> jlong {
    // SAFETY: Java passes a direct buffer.
    unsafe { direct_address(env, direct) as jlong }
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_ExposedMemory_bytesAt<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    address: jlong,
    bytes: jint,
) -> JByteBuffer<'local> {
    // SAFETY: Java keeps the memory's owner for as long as the buffer.
    with_env(env, |env| unsafe {
        Ok(env.new_direct_byte_buffer(pointer(address), bytes as usize)?)
    })
}

/// Gives 0 for a buffer that needs no hold.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_ExposedMemory_holdArena(
    env: *mut JNIEnv,
    _: jclass,
    direct: jobject,
) -> jlong {
    guard(env, || {
        // SAFETY: Java passes a buffer.
        let hold = unsafe { ArenaHold::of(env, direct) }?;
        Ok(hold.map_or(0, |it| {
            Box::into_raw(Box::new(it)).expose_provenance() as jlong
        }))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_ExposedMemory_releaseArena(
    env: *mut JNIEnv,
    _: jclass,
    hold: jlong,
) {
    guard(env, || {
        // SAFETY: Java passes a result of `holdArena`, once.
        drop(unsafe { Box::<ArenaHold>::from_raw(pointer(hold).cast()) });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_ExposedMemory_accessRows(
    env: *mut JNIEnv,
    _: jclass,
    operation: jint,
    control: jlong,
    address: jlong,
    bytes: jlong,
    operand: jlong,
    operand_bytes: jlong,
    result: jlong,
    result_bytes: jlong,
) {
    guard(env, || {
        let operation = Operation::decode(operation).expect("a checked operation");
        // SAFETY: Java keeps the control and all three rows reachable during the call. No address
        // is 0, and the result lies apart from the operand.
        let (target, control, operand, result) = unsafe {
            (
                Target::new(pointer(address), bytes as usize, None),
                control_of(control),
                slice::from_raw_parts(pointer(operand), operand_bytes as usize),
                slice::from_raw_parts_mut(pointer(result), result_bytes as usize),
            )
        };
        Ok(target.access_rows(operation, control.map(|it| &**it), operand, result)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_ExposedMemory_accessAny(
    env: *mut JNIEnv,
    _: jclass,
    operation: jint,
    control: jlong,
    address: jlong,
    bytes: jlong,
    plan: jlong,
    from: jobject,
    from_start: jlong,
    from_bytes: jlong,
    from_form: jint,
    from_plan: jlong,
    to: jobject,
    to_start: jlong,
    to_bytes: jlong,
    to_form: jint,
    to_plan: jlong,
) {
    guard(env, || {
        let operation = Operation::decode(operation).expect("a checked operation");
        let operand = Description::new(from, from_start, from_bytes, from_form, from_plan);
        let result = Description::new(to, to_start, to_bytes, to_form, to_plan);
        // SAFETY: `Buffers` has made the descriptions, and Java keeps the memory, the control and
        // the layouts reachable during the call.
        let (target, control, operand, mut result) = unsafe {
            let packing = |plan| Packing::new(Element::Byte, false, Some(layout_of(plan)));
            let packing = (plan != 0).then(|| packing(plan));
            (
                Target::new(pointer(address), bytes as usize, packing),
                control_of(control),
                Buffer::new(env, operand)?,
                (to_bytes > 0)
                    .then(|| Buffer::new(env, result))
                    .transpose()?,
            )
        };
        Ok(target.access(
            operation,
            control.map(|it| &**it),
            &operand,
            result.as_mut(),
        )?)
    })
}
