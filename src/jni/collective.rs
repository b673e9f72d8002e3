//! The native methods of `sysvdev.engine.Team` and `sysvdev.engine.Region`.

use jni::sys::{JNIEnv, jbyteArray, jclass, jint, jintArray, jlong, jlongArray, jobject, jstring};

use super::arrays::{bytes, ints, new_bytes};
use super::boundary::{Throw, guard};
use super::buffer::{Buffer, Description};
use super::caller::JavaCaller;
use super::job::read_string;
use super::jvm::{GlobalRef, current_env};
use super::region::{Region, StagedRegion};
use super::staging::Staged;
use super::task;
use super::upcalls::upcall;
use crate::collective::{self, CallId, Operation, complete};
use crate::datatype::Reduction;
use crate::endpoint::{Address, Call, Caller, Error, Fault, RecvBuffer, SendBuffer};

/// As in `Team`, above the call and the reduction.
const SAME_BUFFER: jint = 1 << 8;
const COPY_BYTES: usize = 32 << 10;

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Team_register(
    env: *mut JNIEnv,
    _: jclass,
    object: jobject,
    handle: jlong,
    name: jstring,
    context: jint,
    ranks: jintArray,
    contexts: jintArray,
) {
    let caller = JavaCaller::new(object, handle);
    guard(env, || {
        // SAFETY: Java passes two arrays.
        let (ranks, contexts) = unsafe { (ints(env, ranks), ints(env, contexts)) };
        let member = |(rank, context)| Address {
            rank: rank as usize,
            context,
        };
        let members = ranks.into_iter().zip(contexts).map(member).collect();
        let name = read_string(env, name);
        Ok(caller.enter()?.register(context, name, members)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Team_release(
    env: *mut JNIEnv,
    _: jclass,
    object: jobject,
    handle: jlong,
    context: jint,
) {
    let caller = JavaCaller::new(object, handle);
    guard(env, || Ok(caller.enter()?.release(context)?))
}

/// Java passes the context in the low half of a word, and the call's number in the high half.
#[inline(always)]
fn call_id(word: jlong) -> CallId {
    CallId {
        context: word as i32,
        sequence: (word >> 32) as i32,
    }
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
extern "system" fn Java_sysvdev_engine_Team_giveUp(
    env: *mut JNIEnv,
    _: jclass,
    object: jobject,
    handle: jlong,
    id: jlong,
    name: jstring,
    why: jstring,
) {
    let caller = JavaCaller::new(object, handle);
    guard(env, || {
        let (name, why) = (read_string(env, name), read_string(env, why));
        Ok(collective::give_up(
            &mut caller.enter()?,
            call_id(id),
            &name,
            &why,
        )?)
    })
}

/// This and the other collectives give the handle of a task that must be resumed, or 0.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Team_barrier(
    env: *mut JNIEnv,
    _: jclass,
    object: jobject,
    handle: jlong,
    id: jlong,
) -> jlong {
    let (caller, id) = (JavaCaller::new(object, handle), call_id(id));
    guard(env, || {
        if caller.may_block() {
            complete(collective::barrier(&mut caller.enter()?, id))?;
            return Ok(0);
        }
        let retained = caller.retain(env);
        task::spawn(async move {
            let (caller, _reference) = retained;
            let mut endpoint = caller.enter()?;
            Ok(collective::barrier(&mut endpoint, id).await?)
        })
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Team_stagedCollective(
    env: *mut JNIEnv,
    _: jclass,
    object: jobject,
    handle: jlong,
    staging: jlong,
    id: jlong,
    operation: jint,
    root: jint,
    send_shape: jint,
    receive_shape: jint,
) {
    let caller = JavaCaller::new(object, handle);
    let send = StagedRegion::new(Staged::outgoing(staging), send_shape);
    let mut receive = StagedRegion::new(Staged::incoming(staging), receive_shape);
    guard(env, || {
        let (id, operation) = (call_id(id), operation_of(operation, root));
        Ok(complete(collective::run(
            &mut caller.enter()?,
            id,
            operation,
            &send,
            &mut receive,
        ))?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Team_collective(
    env: *mut JNIEnv,
    _: jclass,
    object: jobject,
    handle: jlong,
    id: jlong,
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
) -> jlong {
    let caller = JavaCaller::new(object, handle);
    let from = Description::new(from, from_start, from_bytes, from_form, from_plan);
    let to = Description::new(to, to_start, to_bytes, to_form, to_plan);
    guard(env, || {
        // SAFETY: `Region` has made the descriptions and the tables.
        let (send, mut receive) = unsafe {
            (
                Region::new(env, from, from_table)?,
                Region::new(env, to, to_table)?,
            )
        };
        let overlap = operation & SAME_BUFFER != 0 && send.buffer.may_overlap(&receive.buffer);
        let call = (call_id(id), operation_of(operation, root), overlap);
        if caller.may_block() {
            return complete(run(&caller, call, &send, &mut receive)).map(|()| 0);
        }
        let mut retained = (caller.retain(env), send.retain(), receive.retain());
        task::spawn(async move {
            let ((caller, _), send, receive) = &mut retained;
            run(caller, call, send, receive).await
        })
    })
}

async fn run(
    caller: &JavaCaller,
    (id, operation, overlap): (CallId, Operation, bool),
    send: &Region,
    receive: &mut Region,
) -> Result<(), Throw> {
    let mut endpoint = caller.enter()?;
    Ok(match overlap {
        true => collective::run_overlapping(&mut endpoint, id, operation, send, receive).await,
        false => collective::run(&mut endpoint, id, operation, send, receive).await,
    }?)
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Team_combine(
    env: *mut JNIEnv,
    _: jclass,
    object: jobject,
    handle: jlong,
    id: jlong,
    call: jint,
    root: jint,
    value: jbyteArray,
    combiner: jobject,
) -> jlong {
    let retained = JavaCaller::new(object, handle).retain(env);
    guard(env, || {
        // SAFETY: Java passes an array and a combiner.
        let (value, combiner) = unsafe { (bytes(env, value), GlobalRef::new(env, combiner)) };
        task::spawn(async move {
            let (caller, _reference) = retained;
            // The pending exception stands; this error only goes to the other members.
            let mut function = |earlier: &[u8], later: &[u8]| {
                apply(&combiner, earlier, later).map_err(|_| Error::from(Fault::Callback))
            };
            let (mut endpoint, operation) = (caller.enter()?, operation_of(call, root));
            let result =
                collective::combine(&mut endpoint, call_id(id), operation, value, &mut function)
                    .await?;
            drop(endpoint);
            if let Some(result) = result {
                let env = current_env();
                // SAFETY: `env` is this thread's, and these are the method's arguments.
                unsafe {
                    let result = new_bytes(env, &result)?;
                    upcall!(env, CallStaticVoidMethodA, finish_combining, l: combiner.get(), l: result);
                }
            }
            Ok(())
        })
    })
}

/// It has its own local references, since one native call may run it often.
fn apply(combiner: &GlobalRef, earlier: &[u8], later: &[u8]) -> Result<Vec<u8>, Throw> {
    let env = current_env();
    // SAFETY: `env` is this thread's, these are the method's arguments, and it gives an array
    // unless it throws.
    unsafe {
        let jni = &(**env).v1_2;
        if (jni.PushLocalFrame)(env, 4) != 0 {
            return Err(Throw::Pending);
        }
        let call = || {
            let (earlier, later) = (new_bytes(env, earlier)?, new_bytes(env, later)?);
            let result = upcall!(env, CallStaticObjectMethodA, combine, l: combiner.get(), l: earlier, l: later);
            match (jni.ExceptionCheck)(env) {
                true => Err(Throw::Pending),
                false => Ok(bytes(env, result)),
            }
        };
        let result = call();
        (jni.PopLocalFrame)(env, std::ptr::null_mut());
        result
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Region_copy(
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
        let (from, mut to) = unsafe { (Buffer::new(env, from)?, Buffer::new(env, to)?) };
        let mut scratch = vec![0; from.bytes.min(COPY_BYTES)];
        for at in (0..from.bytes).step_by(COPY_BYTES) {
            let part = &mut scratch[..COPY_BYTES.min(from.bytes - at)];
            from.read(at, part);
            to.write(at, part);
        }
        Ok(())
    })
}
