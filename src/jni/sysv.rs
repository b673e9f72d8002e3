//! The native methods of `sysvdev.SysV` that only Linux has.

use jni::EnvUnowned;
use jni::objects::{JClass, JLongArray};
use jni::sys::{jint, jlong};

use super::attachments::register;
use super::boundary::{ILLEGAL_ARGUMENT, Throw, with_env};
use crate::protocol::{
    INFO_SHMALL, INFO_SHMMAX, INFO_SHMMNI, INFO_WORDS, STAT_ATTACH_TIME, STAT_ATTACHMENTS,
    STAT_CHANGE_TIME, STAT_CREATOR_GID, STAT_CREATOR_PID, STAT_CREATOR_UID, STAT_DETACH_TIME,
    STAT_GID, STAT_KEY, STAT_LAST_PID, STAT_MODE, STAT_REMOVED, STAT_SIZE, STAT_UID, STAT_WORDS,
};
use crate::sysv::{self, Limits, Segment, SegmentId};

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_SysV_shmget(
    env: EnvUnowned,
    _: JClass,
    key: jint,
    size: jlong,
    flags: jint,
) -> jint {
    with_env(env, |_| {
        let bytes = usize::try_from(size).map_err(|_| {
            let call = format!("shmget(key={key:#010x}, size={size}, flags=0{flags:o})");
            sysv::Error::new(call, libc::EINVAL, "the size is negative")
        })?;
        Ok(sysv::shmget(key, bytes, flags)?.0)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_SysV_shmat(
    env: EnvUnowned,
    _: JClass,
    id: jint,
    flags: jint,
) -> jlong {
    with_env(env, |_| Ok(register(Segment::shmat(SegmentId(id), flags)?)))
}

/// Returns the fields of `SysV.Status` or `SysV.Limits`, or none.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_SysV_shmctl<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    id: jint,
    command: jint,
    uid: jint,
    gid: jint,
    mode: jint,
) -> JLongArray<'local> {
    with_env(env, |env| {
        let id = SegmentId(id);
        let fields = match command {
            libc::IPC_STAT => status_fields(sysv::stat(id)?),
            libc::IPC_SET => sysv::set(id, uid as u32, gid as u32, mode).map(|()| vec![])?,
            libc::IPC_RMID => sysv::remove(id).map(|()| vec![])?,
            libc::IPC_INFO => {
                let limits = Limits::read()?;
                let mut fields = [0; INFO_WORDS as usize];
                fields[INFO_SHMMAX as usize] = limits.max_bytes;
                fields[INFO_SHMMNI as usize] = limits.max_segments;
                fields[INFO_SHMALL as usize] = limits.max_pages;
                fields.map(|it| it.try_into().unwrap_or(jlong::MAX)).into()
            }
            _ => {
                return Err(Throw::new(
                    ILLEGAL_ARGUMENT,
                    format!("no command {command}"),
                ));
            }
        };
        let array = JLongArray::new(env, fields.len())?;
        array.set_region(env, 0, &fields)?;
        Ok(array)
    })
}

fn status_fields(status: sysv::Status) -> Vec<jlong> {
    let mut fields = vec![0; STAT_WORDS as usize];
    fields[STAT_KEY as usize] = status.key.into();
    fields[STAT_UID as usize] = status.uid.into();
    fields[STAT_GID as usize] = status.gid.into();
    fields[STAT_CREATOR_UID as usize] = status.creator_uid.into();
    fields[STAT_CREATOR_GID as usize] = status.creator_gid.into();
    fields[STAT_MODE as usize] = status.mode.into();
    fields[STAT_REMOVED as usize] = status.removed.into();
    fields[STAT_SIZE as usize] = status.bytes as jlong;
    fields[STAT_ATTACH_TIME as usize] = status.attached_at;
    fields[STAT_DETACH_TIME as usize] = status.detached_at;
    fields[STAT_CHANGE_TIME as usize] = status.changed_at;
    fields[STAT_CREATOR_PID as usize] = status.creator_pid.into();
    fields[STAT_LAST_PID as usize] = status.last_pid.into();
    fields[STAT_ATTACHMENTS as usize] = status.attachments as jlong;
    fields
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_SysV_markedKey(env: EnvUnowned, _: JClass, size: jlong) -> jint {
    with_env(env, |_| Ok(sysv::marked_key(size as usize)))
}
