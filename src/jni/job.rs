//! The native methods of `sysvdev.engine.RankHandle` and `sysvdev.engine.Member`.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use jni::sys::{JNIEnv, jclass, jdouble, jint, jlong, jlongArray, jstring};

use super::boundary::{Throw, guard};
use crate::cluster;
use crate::job::{self, Board, ExitReason, Member, RankHandle};
use crate::launch::embedded;
use crate::observe::Recorder;
use crate::os::stderr::print;
use crate::sysv::SegmentId;
use crate::transport;

/// The member of the latest cycle of the rank that `handle` names.
pub fn take_member(handle: jlong) -> Result<Arc<Member>, Throw> {
    Ok(RankHandle(handle as usize).member()?)
}

pub(super) fn board_and_rank(handle: jlong) -> Result<(Arc<Board>, usize), Throw> {
    Ok(RankHandle(handle as usize).board_and_rank()?)
}

pub(super) fn failure(message: impl Display) -> Throw {
    Throw::new(c"sysvdev/engine/MessagingException", message)
}

/// Null reads as empty.
pub(super) fn read_string(env: *mut JNIEnv, text: jstring) -> String {
    if text.is_null() {
        return String::new();
    }
    // SAFETY: `env` is the calling thread's, `text` is a String, and `units` has its length.
    unsafe {
        let jni = &(**env).v1_2;
        let length = (jni.GetStringLength)(env, text);
        let mut units = vec![0; length as usize];
        (jni.GetStringRegion)(env, text, 0, length, units.as_mut_ptr());
        // It cannot have thrown, but -Xcheck:jni wants to see the question.
        (jni.ExceptionCheck)(env);
        String::from_utf16_lossy(&units)
    }
}

impl From<job::Error> for Throw {
    fn from(error: job::Error) -> Throw {
        match error {
            job::Error::Lost { .. } => Throw::new(c"sysvdev/engine/PeerLostException", error),
            _ => failure(error),
        }
    }
}

impl From<transport::Error> for Throw {
    fn from(error: transport::Error) -> Throw {
        match error {
            transport::Error::Job(error) => error.into(),
            _ => failure(error),
        }
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankHandle_attach(
    env: *mut JNIEnv,
    _: jclass,
    board: jint,
    rank: jint,
) -> jlong {
    guard(env, || {
        Ok(RankHandle::attach(SegmentId(board), rank as usize)?.0 as jlong)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankHandle_joinCluster(
    env: *mut JNIEnv,
    _: jclass,
    handle: jlong,
    shim: jstring,
    host_timeout: jint,
) {
    guard(env, || {
        let limit = (host_timeout > 0).then(|| Duration::from_secs(host_timeout as u64));
        let shim = read_string(env, shim);
        Ok(cluster::join(
            RankHandle(handle as usize),
            shim.as_ref(),
            limit,
        )?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankHandle_meet(
    env: *mut JNIEnv,
    _: jclass,
    name: jstring,
    rank: jint,
    size: jint,
    seconds: jdouble,
) -> jlong {
    guard(env, || {
        let timeout = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        let name = read_string(env, name);
        let board = job::discover(&name, rank as usize, size as usize, timeout)?;
        Ok(RankHandle::new(board, rank as usize).0 as jlong)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankHandle_startRanks(
    env: *mut JNIEnv,
    _: jclass,
    size: jint,
) -> jlong {
    guard(env, || match embedded::start(size as usize) {
        Ok(board) => Ok(RankHandle::new(board, 0).0 as jlong),
        Err(error) => Err(failure(format!("-Dsysvdev.np={size}: {error:#}"))),
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankHandle_end(
    env: *mut JNIEnv,
    _: jclass,
    handle: jlong,
    kind: jint,
    status: jint,
    reason: jstring,
) {
    guard(env, || {
        let reason = read_string(env, reason);
        // The numbers are those of the constants in RankHandle.java.
        let exit_reason = match kind {
            0 => ExitReason::Exited(status),
            1 => ExitReason::Aborted(status),
            2 => ExitReason::Threw(reason),
            3 => ExitReason::GaveUp(reason),
            _ => ExitReason::Unstartable(reason),
        };
        let (board, rank) = board_and_rank(handle)?;
        if let Some(recorder) = Recorder::existing(rank) {
            recorder.flush();
        }
        board.end(rank, &exit_reason);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankHandle_linger(
    env: *mut JNIEnv,
    _: jclass,
    handle: jlong,
) {
    guard(env, || take_member(handle).map(|member| member.linger()))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankHandle_skipFinalize(
    env: *mut JNIEnv,
    _: jclass,
    handle: jlong,
) {
    guard(env, || {
        if let Some(notice) = take_member(handle)?.skip_finalize() {
            print(&notice);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankHandle_print(
    env: *mut JNIEnv,
    _: jclass,
    line: jstring,
) {
    guard(env, || {
        print(&read_string(env, line));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Member_beginCycle(
    env: *mut JNIEnv,
    _: jclass,
    handle: jlong,
) {
    guard(env, || Ok(RankHandle(handle as usize).begin_cycle()?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Member_exchangeCards(
    env: *mut JNIEnv,
    _: jclass,
    handle: jlong,
    inbox: jint,
    table: jlongArray,
) {
    guard(env, || {
        let longs = |peer: &job::PeerInfo| {
            let (most, least) = peer.uuid.as_u64_pair();
            let inbox = peer.inbox.map_or(-1, |id| id.0.into());
            [most as jlong, least as jlong, inbox]
        };
        let member = take_member(handle)?;
        let peers = cluster::exchange(&member, SegmentId(inbox))?;
        let longs: Vec<jlong> = peers.iter().flat_map(longs).collect();
        let length = longs.len() as jint;
        // SAFETY: `env` is the calling thread's and `table` is a long[]; the JVM checks its length.
        unsafe { ((**env).v1_1.SetLongArrayRegion)(env, table, 0, length, longs.as_ptr()) };
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Member_confirmInboxes(
    env: *mut JNIEnv,
    _: jclass,
    handle: jlong,
) {
    guard(env, || Ok(take_member(handle)?.confirm()?))
}
