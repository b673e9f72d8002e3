//! The native methods of `sysvdev.engine.RankHandle` by which ranks that are processes meet.

use std::time::Duration;

use jni::EnvUnowned;
use jni::objects::{JClass, JIntArray, JString};
use jni::sys::{jdouble, jint, jlong};

use super::boundary::{Throw, with_env};
use super::values::read_string;
use crate::cluster;
use crate::job::{self, RankHandle};
use crate::launch::{embedded, plain_task};

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankHandle_joinCluster(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
    shim: JString,
    host_timeout: jint,
) {
    with_env(env, |env| {
        let shim = read_string(env, &shim)?;
        Ok(cluster::join(
            RankHandle(handle as usize),
            shim.as_ref(),
            limit(host_timeout),
        )?)
    })
}

fn limit(seconds: jint) -> Option<Duration> {
    (seconds > 0).then(|| Duration::from_secs(seconds as u64))
}

/// Gives -1 unless this JVM is a launcher's task.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankHandle_joinTask(
    env: EnvUnowned,
    _: JClass,
    shim: JString,
    start_timeout: jint,
    host_timeout: jint,
    rank_and_size: JIntArray,
) -> jlong {
    with_env(env, |env| {
        let shim = read_string(env, &shim)?;
        let start_timeout = Duration::from_secs(start_timeout as u64);
        let joined = plain_task::join(shim.as_ref(), start_timeout, limit(host_timeout));
        let Some((handle, task)) = joined.map_err(|it| Throw::messaging(format!("{it:#}")))? else {
            return Ok(-1);
        };
        rank_and_size.set_region(env, 0, &[task.rank as jint, task.size as jint])?;
        Ok(handle.0 as jlong)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankHandle_discover(
    env: EnvUnowned,
    _: JClass,
    name: JString,
    rank: jint,
    size: jint,
    seconds: jdouble,
) -> jlong {
    with_env(env, |env| {
        let timeout = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        let name = read_string(env, &name)?;
        let board = job::discover(&name, rank as usize, size as usize, timeout)?;
        Ok(RankHandle::new(board, rank as usize).0 as jlong)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankHandle_startRanks(
    env: EnvUnowned,
    _: JClass,
    size: jint,
) -> jlong {
    with_env(env, |_| match embedded::start(size as usize) {
        Ok(board) => Ok(RankHandle::new(board, 0).0 as jlong),
        Err(error) => Err(Throw::messaging(format!("-Dsysvdev.np={size}: {error:#}"))),
    })
}
