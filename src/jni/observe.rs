//! The native methods of `sysvdev.engine.Recorder`, `ThreadSampler` and `Handover`.

use std::fs::File;
use std::path::Path;
use std::ptr;

use jni::EnvUnowned;
use jni::objects::{JByteArray, JClass, JLongArray, JString};
use jni::sys::{JNIEnv, jboolean, jbyteArray, jclass, jint, jlong};

use super::boundary::{Throw, guard, with_env};
use super::values::{new_bytes, read_array, read_string};
use crate::observe::{self, Name, Recorder, Records};
use crate::os::clock::monotonic_nanos;
use crate::os::stderr::print;

fn record<T: Default>(rank: jint, step: impl FnOnce(&Recorder) -> T) -> Result<T, Throw> {
    Ok(Recorder::of(rank as usize).map_or_else(T::default, |it| step(&it)))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Recorder_switchOn(
    env: EnvUnowned,
    _: JClass,
    file: JString,
    with_events: jboolean,
) {
    with_env(env, |env| {
        let file = read_string(env, &file)?;
        Recorder::switch_on((!file.is_empty()).then(|| Path::new(&file)), with_events)
            .map_err(|error| Throw::messaging(format!("cannot record into {file}: {error}")))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Recorder_start(
    env: EnvUnowned,
    _: JClass,
    rank: jint,
    clock_offset: jlong,
) {
    with_env(env, |_| record(rank, |it| it.start(clock_offset)))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Recorder_name(
    env: EnvUnowned,
    _: JClass,
    text: JString,
) -> jint {
    with_env(env, |env| {
        Ok(observe::name(&read_string(env, &text)?) as jint)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Recorder_nameThread(
    env: EnvUnowned,
    _: JClass,
    rank: jint,
    thread: jlong,
    name: JString,
) {
    with_env(env, |env| {
        let name = read_string(env, &name)?;
        record(rank, |it| it.name_thread(thread as u64, name))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Recorder_runAs(_: EnvUnowned, _: JClass, thread: jlong) {
    Recorder::run_as(thread as u64);
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Recorder_entered(
    env: EnvUnowned,
    _: JClass,
    rank: jint,
    thread: jlong,
    call: jint,
    line: jint,
    nanos_ago: jlong,
    is_prompt: jboolean,
) {
    Recorder::run_as(thread as u64);
    let (call, line) = (call as Name, line as Name);
    with_env(env, |_| {
        record(rank, |it| it.enter(call, line, nanos_ago as u64, is_prompt))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Recorder_left(
    env: EnvUnowned,
    _: JClass,
    rank: jint,
    thread: jlong,
) {
    Recorder::run_as(thread as u64);
    with_env(env, |_| record(rank, Recorder::leave))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Recorder_phaseBegan(
    env: EnvUnowned,
    _: JClass,
    rank: jint,
    thread: jlong,
    name: JString,
) -> jlong {
    Recorder::run_as(thread as u64);
    with_env(env, |env| {
        let name = read_string(env, &name)?;
        record(rank, |it| it.begin_phase(&name).unwrap_or(0) as jlong)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Recorder_phaseEnded(
    env: EnvUnowned,
    _: JClass,
    rank: jint,
    thread: jlong,
    phase: jlong,
) {
    with_env(env, |_| {
        record(rank, |it| it.end_phase(thread as u64, phase as u64))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_ThreadSampler_sample(
    env: EnvUnowned,
    _: JClass,
    rank: jint,
    running: JLongArray,
    asleep: JLongArray,
) -> jboolean {
    with_env(env, |env| {
        let ids = |longs: Vec<jlong>| Vec::from_iter(longs.into_iter().map(|it| it as u64));
        let (running, asleep) = (read_array(env, &running)?, read_array(env, &asleep)?);
        record(rank, |it| it.sample(&ids(running), &ids(asleep)))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Handover_clock(_: EnvUnowned, _: JClass) -> jlong {
    monotonic_nanos() as jlong
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Handover_takeBatch(
    env: *mut JNIEnv,
    _: jclass,
    rank: jint,
) -> jbyteArray {
    guard(env, || match record(rank, Recorder::take_kept)? {
        // SAFETY: `env` is the calling thread's.
        Some(batch) => unsafe { new_bytes(env, &batch) },
        None => Ok(ptr::null_mut()),
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Handover_keepBatch(
    env: EnvUnowned,
    _: JClass,
    batch: JByteArray,
) {
    with_env(env, |env| {
        let bytes = read_array(env, &batch)?.into_iter().map(|it| it as u8);
        record(0, |it| it.keep(bytes.collect()))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Handover_publish(
    env: EnvUnowned,
    _: JClass,
    ranks: jint,
    with_stats: jboolean,
    trace: JString,
) {
    with_env(env, |env| {
        let (kept, trace) = (record(0, Recorder::kept)?, read_string(env, &trace)?);
        let records = Records::new(&kept, ranks as usize);
        if with_stats {
            print(&observe::tables(&records));
        }
        if trace.is_empty() {
            return Ok(());
        }
        (File::create(&trace).and_then(|file| observe::write_trace(file, &records)))
            .map_err(|error| Throw::messaging(format!("cannot write the trace {trace}: {error}")))
    })
}
