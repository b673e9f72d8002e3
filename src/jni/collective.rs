//! The native methods of `sysvdev.Team` and `sysvdev.Region`.

use std::ptr;

use jni::sys::{
    JNIEnv, jbyteArray, jclass, jint, jintArray, jlong, jlongArray, jobject, jstring, jvalue,
};

use super::arrays::{bytes, ints, new_bytes};
use super::boundary::{Throw, guard};
use super::buffer::{Buffer, Description};
use super::caller::JavaCaller;
use super::job::read_string;
use super::mailbox::Mailed;
use super::region::{MailedRegion, Region};
use crate::collective::{self, Call, Operation, Reduction, Snapshot};
use crate::endpoint::{Error, Fault, Seat, Sink, Source};

/// As in `Team`, above the call and the reduction.
const SAME_BUFFER: jint = 1 << 8;
const COPY_BYTES: usize = 32 << 10;

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Team_register(
    env: *mut JNIEnv,
    _: jclass,
    object: jobject,
    handle: jlong,
    name: jstring,
    context: jint,
    ranks: jintArray,
    contexts: jintArray,
) {
    let caller = JavaCaller::new(env, object, handle);
    guard(env, || {
        // SAFETY: Java passes two arrays.
        let (ranks, contexts) = unsafe { (ints(env, ranks), ints(env, contexts)) };
        let seat = |(rank, context)| Seat {
            rank: rank as usize,
            context,
        };
        let seats = ranks.into_iter().zip(contexts).map(seat).collect();
        Ok((caller.enter()?).register(context, read_string(env, name), seats)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Team_release(
    env: *mut JNIEnv,
    _: jclass,
    object: jobject,
    handle: jlong,
    context: jint,
) {
    let caller = JavaCaller::new(env, object, handle);
    guard(env, || Ok(caller.enter()?.release(context)?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Team_synchronize(
    env: *mut JNIEnv,
    _: jclass,
    object: jobject,
    handle: jlong,
    context: jint,
) {
    let caller = JavaCaller::new(env, object, handle);
    guard(env, || {
        Ok(collective::barrier(&mut caller.enter()?, context)?)
    })
}

#[inline(always)]
fn operation_of(codes: jint, root: jint) -> Operation {
    Operation {
        call: Call::from_code(codes as u8 & 15).expect("Java passes an ordinal"),
        root: root as usize,
        reduction: Reduction::from_code(codes as u8 >> 4).expect("Java passes an ordinal"),
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Team_mailedCollective(
    env: *mut JNIEnv,
    _: jclass,
    object: jobject,
    handle: jlong,
    mailbox: jlong,
    context: jint,
    operation: jint,
    root: jint,
    send_shape: jint,
    receive_shape: jint,
) {
    let caller = JavaCaller::new(env, object, handle);
    let send = MailedRegion::new(Mailed::outgoing(mailbox), send_shape);
    let mut receive = MailedRegion::new(Mailed::incoming(mailbox), receive_shape);
    guard(env, || {
        let operation = operation_of(operation, root);
        Ok(collective::run(
            &mut caller.enter()?,
            context,
            operation,
            &send,
            &mut receive,
        )?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Team_collective(
    env: *mut JNIEnv,
    _: jclass,
    object: jobject,
    handle: jlong,
    context: jint,
    operation: jint,
    root: jint,
    from: jobject,
    from_start: jlong,
    from_bytes: jlong,
    from_form: jint,
    from_plan: jlongArray,
    from_table: jlongArray,
    to: jobject,
    to_start: jlong,
    to_bytes: jlong,
    to_form: jint,
    to_plan: jlongArray,
    to_table: jlongArray,
) {
    let caller = JavaCaller::new(env, object, handle);
    let from = Description::new(from, from_start, from_bytes, from_form, from_plan);
    let to = Description::new(to, to_start, to_bytes, to_form, to_plan);
    guard(env, || {
        // SAFETY: `Region` has made the descriptions and the tables.
        let (send, mut receive) = unsafe {
            (
                Region::new(env, from, from_table),
                Region::new(env, to, to_table),
            )
        };
        let overlap = operation & SAME_BUFFER != 0 && send.buffer.may_overlap(&receive.buffer);
        let operation = operation_of(operation, root);
        if overlap {
            let send = Snapshot::of(&send)?;
            collective::run(
                &mut caller.enter()?,
                context,
                operation,
                &send,
                &mut receive,
            )?;
        } else {
            collective::run(
                &mut caller.enter()?,
                context,
                operation,
                &send,
                &mut receive,
            )?;
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Team_combine(
    env: *mut JNIEnv,
    _: jclass,
    object: jobject,
    handle: jlong,
    context: jint,
    call: jint,
    root: jint,
    value: jbyteArray,
    combiner: jobject,
) -> jbyteArray {
    let caller = JavaCaller::new(env, object, handle);
    let mut function = |earlier: &[u8], later: &[u8]| {
        // SAFETY: `Team.Combiner.apply` takes two byte arrays and returns a third.
        let combined = caller.in_frame(|| unsafe {
            let arguments =
                [new_bytes(env, earlier)?, new_bytes(env, later)?].map(|l| jvalue { l });
            Ok(bytes(
                env,
                caller.call(combiner, (c"apply", c"([B[B)[B"), &arguments)?,
            ))
        });
        // The pending exception stands; this error only goes to the other members.
        combined.map_err(|_: Throw| Error::from(Fault::Callback))
    };
    guard(env, || {
        // SAFETY: Java passes an array.
        let value = unsafe { bytes(env, value) };
        let Operation { call, root, .. } = operation_of(call, root);
        let result = collective::combine(
            &mut caller.enter()?,
            context,
            call,
            root,
            value,
            &mut function,
        )?;
        // SAFETY: `env` is this thread's.
        result.map_or(Ok(ptr::null_mut()), |it| unsafe { new_bytes(env, &it) })
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Region_copy(
    env: *mut JNIEnv,
    _: jclass,
    from: jobject,
    from_start: jlong,
    from_form: jint,
    from_plan: jlongArray,
    to: jobject,
    to_start: jlong,
    to_form: jint,
    to_plan: jlongArray,
    bytes: jlong,
) {
    let from = Description::new(from, from_start, bytes, from_form, from_plan);
    let to = Description::new(to, to_start, bytes, to_form, to_plan);
    guard(env, || {
        // SAFETY: `Region` has made the descriptions, and both hold `bytes`.
        let (from, mut to) = unsafe { (Buffer::new(env, from), Buffer::new(env, to)) };
        let mut scratch = vec![0; from.bytes.min(COPY_BYTES)];
        for at in (0..from.bytes).step_by(COPY_BYTES) {
            let part = &mut scratch[..COPY_BYTES.min(from.bytes - at)];
            from.read(at, part);
            to.write(at, part);
        }
        Ok(())
    })
}
