//! The native methods of `sysvdev.RankHandle` and `sysvdev.Member`.
//!
//! A handle is an index into this process's table of seats. A seat lasts as long as the process,
//! and holds the member of its latest cycle.

use std::fmt::Display;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use jni::sys::{JNIEnv, jclass, jdouble, jint, jlong, jlongArray, jstring};

use super::boundary::{Throw, guard};
use super::cluster::{self, cluster};
use crate::job::{self, Board, ExitReason, Member, lock};
use crate::launch::embedded;
use crate::observe::Recorder;
use crate::sysv::SegmentId;
use crate::transport;

#[derive(Clone)]
struct RankHandle {
    board: Arc<Board>,
    rank: usize,
    member: Option<Arc<Member>>,
}

static SEATS: Mutex<Vec<RankHandle>> = Mutex::new(Vec::new());

/// The member of the latest cycle on the seat that `handle` names.
pub fn take_member(handle: jlong) -> Result<Arc<Member>, Throw> {
    let member = seat(handle)?.member;
    member.ok_or_else(|| failure("this rank has not joined its job"))
}

pub(super) fn board_and_rank(handle: jlong) -> Result<(Arc<Board>, usize), Throw> {
    seat(handle).map(|it| (it.board, it.rank))
}

pub(super) fn failure(message: impl Display) -> Throw {
    Throw::new(c"sysvdev/MessagingException", message)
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
            job::Error::Lost { .. } => Throw::new(c"sysvdev/PeerLostException", error),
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

fn seat(handle: jlong) -> Result<RankHandle, Throw> {
    let found = lock(&SEATS).get(handle as usize).cloned();
    found.ok_or_else(|| failure(format!("there is no seat {handle} in this process")))
}

fn add_seat(board: Arc<Board>, rank: jint) -> jlong {
    let mut seats = lock(&SEATS);
    seats.push(RankHandle {
        board,
        rank: rank as usize,
        member: None,
    });
    seats.len() as jlong - 1
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_RankHandle_attach(
    env: *mut JNIEnv,
    _: jclass,
    board: jint,
    rank: jint,
) -> jlong {
    guard(env, || {
        // Ranks that are threads share one attachment.
        let id = SegmentId(board);
        let latest = lock(&SEATS).last().map(|seat| seat.board.clone());
        let shared = latest.filter(|board| board.id() == id);
        Ok(add_seat(
            shared.map_or_else(|| Board::attach(id), Ok)?,
            rank,
        ))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_RankHandle_joinCluster(
    env: *mut JNIEnv,
    _: jclass,
    handle: jlong,
    shim: jstring,
    host_timeout: jint,
) {
    guard(env, || {
        let RankHandle { board, rank, .. } = seat(handle)?;
        let limit = (host_timeout > 0).then(|| Duration::from_secs(host_timeout as u64));
        let board = cluster::join(read_string(env, shim).as_ref(), &board, rank, limit)?;
        lock(&SEATS)[handle as usize].board = board;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_RankHandle_meet(
    env: *mut JNIEnv,
    _: jclass,
    name: jstring,
    rank: jint,
    size: jint,
    seconds: jdouble,
) -> jlong {
    guard(env, || {
        let patience = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        let name = read_string(env, name);
        let board = job::meet(&name, rank as usize, size as usize, patience)?;
        Ok(add_seat(board, rank))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_RankHandle_startRanks(
    env: *mut JNIEnv,
    _: jclass,
    size: jint,
) -> jlong {
    guard(env, || match embedded::start(size as usize) {
        Ok(board) => Ok(add_seat(board, 0)),
        Err(error) => Err(failure(format!("-Dsysvdev.np={size}: {error:#}"))),
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_RankHandle_end(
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
        let ending = match kind {
            0 => ExitReason::Exited(status),
            1 => ExitReason::Aborted(status),
            2 => ExitReason::Threw(reason),
            3 => ExitReason::GaveUp(reason),
            _ => ExitReason::Unstartable(reason),
        };
        let seat = seat(handle)?;
        if let Some(recorder) = Recorder::existing(seat.rank) {
            recorder.flush();
        }
        seat.board.end(seat.rank, &ending);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_RankHandle_linger(env: *mut JNIEnv, _: jclass, handle: jlong) {
    guard(env, || take_member(handle).map(|member| member.linger()))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_RankHandle_skipFinalize(
    env: *mut JNIEnv,
    _: jclass,
    handle: jlong,
) {
    guard(env, || {
        if let Some(notice) = take_member(handle)?.skip_finalize() {
            job::print(&notice);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_RankHandle_print(env: *mut JNIEnv, _: jclass, line: jstring) {
    guard(env, || {
        job::print(&read_string(env, line));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Member_beginCycle(env: *mut JNIEnv, _: jclass, handle: jlong) {
    guard(env, || {
        let RankHandle { board, rank, .. } = seat(handle)?;
        let member = Member::join(board, rank)?;
        lock(&SEATS)[handle as usize].member = Some(Arc::new(member));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Member_exchangeCards(
    env: *mut JNIEnv,
    _: jclass,
    handle: jlong,
    inbox: jint,
    table: jlongArray,
) {
    guard(env, || {
        let longs = |card: &job::PeerInfo| {
            let (most, least) = card.uuid.as_u64_pair();
            let inbox = card.inbox.map_or(-1, |id| id.0.into());
            [most as jlong, least as jlong, inbox]
        };
        let member = take_member(handle)?;
        cluster().map_or(Ok(()), |cluster| cluster.introduce(&member))?;
        let cards = member.exchange(SegmentId(inbox))?;
        let longs: Vec<jlong> = cards.iter().flat_map(longs).collect();
        let length = longs.len() as jint;
        // SAFETY: `env` is the calling thread's and `table` is a long[]; the JVM checks its length.
        unsafe { ((**env).v1_1.SetLongArrayRegion)(env, table, 0, length, longs.as_ptr()) };
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Member_confirmInboxes(env: *mut JNIEnv, _: jclass, handle: jlong) {
    guard(env, || Ok(take_member(handle)?.confirm()?))
}
