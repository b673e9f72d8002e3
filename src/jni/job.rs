//! The native methods of `sysvdev.engine.RankHandle` and `sysvdev.engine.Member`.

use std::sync::Arc;

use jni::EnvUnowned;
use jni::objects::{JClass, JLongArray, JString};
use jni::sys::{jint, jlong};

use super::boundary::{Throw, with_env};
use super::values::read_string;
use crate::cluster;
use crate::job::{self, Board, ExitReason, Member, RankHandle};
use crate::observe::Recorder;
use crate::os::host::host_name;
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
extern "system" fn Java_sysvdev_engine_RankHandle_createAlone(env: EnvUnowned, _: JClass) -> jlong {
    with_env(
        env,
        |_| Ok(RankHandle::new(Board::create(1)?, 0).0 as jlong),
    )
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
        if let Some(recorder) = Recorder::of(rank) {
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

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Member_readHostName<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
) -> JString<'local> {
    with_env(env, |env| Ok(env.new_string(host_name())?))
}
