//! The native methods of `sysvdev.engine.Recorder`.

use std::path::Path;

use jni::sys::{JNIEnv, jboolean, jclass, jint, jlong, jstring};

use super::boundary::guard;
use super::job::{failure, read_string};
use crate::observe::Recorder;

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Recorder_switchOn(
    env: *mut JNIEnv,
    _: jclass,
    path: jstring,
    with_events: jboolean,
) {
    guard(env, || {
        let path = read_string(env, path);
        Recorder::switch_on(Path::new(&path), with_events)
            .map_err(|error| failure(format!("cannot record into {path}: {error}")))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Recorder_called(
    env: *mut JNIEnv,
    _: jclass,
    rank: jint,
    name: jstring,
    began: jlong,
    ended: jlong,
) {
    guard(env, || {
        if let Some(recorder) = Recorder::existing(rank as usize) {
            recorder.called(&read_string(env, name), began as u64, ended as u64);
        }
        Ok(())
    })
}
