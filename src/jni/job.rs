//! The native methods of `sysvdev.engine.RankHandle` and `sysvdev.engine.Member`.

use std::sync::Arc;
use std::time::Duration;

use jni::EnvUnowned;
use jni::objects::{JClass, JIntArray, JLongArray, JString};
use jni::sys::{jdouble, jint, jlong};

use super::boundary::{Throw, with_env};
use super::values::read_string;
use crate::cluster;
use crate::job::{self, Board, ExitReason, Member, RankHandle};
use crate::launch::{embedded, plain_task};
use crate::observe::Recorder;
use crate::os::stderr::print;
use crate::protocol::{
    ABORTED, EXITED, GAVE_UP, PEER_INBOX, PEER_UUID_HIGH, PEER_UUID_LOW, PEER_WORDS, REMOTE_INBOX,
    THREW, UNSTARTABLE,
};
use crate::sysv::SegmentId;

/// The member of the latest cycle of the rank that `handle` names.
pub fn member_of(handle: jlong) -> Result<Arc<Member>, Throw> {
    Ok(RankHandle(handle as usize).member()?)
}

pub(super) fn board_and_rank(handle: jlong) -> Result<(Arc<Board>, usize), Throw> {
    Ok(RankHandle(handle as usize).board_and_rank()?)
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankHandle_attach(
    env: EnvUnowned,
    _: JClass,
    board: jint,
    rank: jint,
) -> jlong {
    with_env(env, |_| {
        Ok(RankHandle::attach(SegmentId(board), rank as usize)?.0 as jlong)
    })
}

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
extern "system" fn Java_sysvdev_engine_RankHandle_createAlone(env: EnvUnowned, _: JClass) -> jlong {
    with_env(
        env,
        |_| Ok(RankHandle::new(Board::create(1)?, 0).0 as jlong),
    )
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

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankHandle_end(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
    kind: jint,
    status: jint,
    reason: JString,
) {
    with_env(env, |env| {
        let reason = read_string(env, &reason)?;
        let exit_reason = match kind {
            EXITED => ExitReason::Exited(status),
            ABORTED => ExitReason::Aborted(status),
            THREW => ExitReason::Threw(reason),
            GAVE_UP => ExitReason::GaveUp(reason),
            UNSTARTABLE => ExitReason::Unstartable(reason),
            _ => unreachable!("no exit reason has the code {kind}"),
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
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
) {
    with_env(env, |_| member_of(handle).map(|member| member.linger()))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankHandle_skipFinalize(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
) {
    with_env(env, |_| {
        if let Some(notice) = member_of(handle)?.skip_finalize() {
            print(&notice);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankHandle_print(env: EnvUnowned, _: JClass, line: JString) {
    with_env(env, |env| {
        print(&read_string(env, &line)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Member_beginCycle(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
) {
    with_env(env, |_| Ok(RankHandle(handle as usize).begin_cycle()?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Member_exchange(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
    inbox: jint,
    table: JLongArray,
) {
    with_env(env, |env| {
        let words_of = |peer: &job::PeerInfo| {
            let (high, low) = peer.uuid.as_u64_pair();
            let mut words = [0; PEER_WORDS as usize];
            words[PEER_UUID_HIGH as usize] = high as jlong;
            words[PEER_UUID_LOW as usize] = low as jlong;
            words[PEER_INBOX as usize] = peer.inbox.map_or(REMOTE_INBOX, |id| id.0).into();
            words
        };
        let member = member_of(handle)?;
        let peers = cluster::exchange(&member, SegmentId(inbox))?;
        let words: Vec<jlong> = peers.iter().flat_map(words_of).collect();
        Ok(table.set_region(env, 0, &words)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Member_confirmInboxes(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
) {
    with_env(env, |_| Ok(member_of(handle)?.confirm()?))
}
