//! The native methods of `sysvdev.engine.Recorder`.

use std::path::Path;

use jni::EnvUnowned;
use jni::objects::{JClass, JString};
use jni::sys::{jboolean, jint, jlong};

use super::boundary::{Throw, with_env};
use super::values::read_string;
use crate::observe::Recorder;

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Recorder_switchOn(
    env: EnvUnowned,
    _: JClass,
    path: JString,
    with_events: jboolean,
) {
    with_env(env, |env| {
        let path = read_string(env, &path)?;
        Recorder::switch_on(Path::new(&path), with_events)
            .map_err(|error| Throw::messaging(format!("cannot record into {path}: {error}")))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Recorder_called(
    env: EnvUnowned,
    _: JClass,
    rank: jint,
    name: JString,
    began: jlong,
    ended: jlong,
) {
    with_env(env, |env| {
        if let Some(recorder) = Recorder::existing(rank as usize) {
            recorder.called(&read_string(env, &name)?, began as u64, ended as u64);
        }
        Ok(())
    })
}
