//! `shmget` and `shmctl`. `shmat` and `shmdt` belong to [`Segment`](crate::sysv::Segment).

use std::mem::MaybeUninit;

use libc::{IPC_CREAT, IPC_EXCL, IPC_RMID, IPC_SET, IPC_STAT, c_int, shmid_ds};

use super::limits::{self, Limits};
use crate::os::host::user_id;
use crate::sysv::error::{Error, last_errno};
use crate::sysv::id::SegmentId;

/// Like `IPC_STAT`, but takes an index into the kernel's table and returns the id.
const SHM_STAT: c_int = 13;
const PERMISSIONS: c_int = 0o777;
/// The mode of every segment of a job.
pub(super) const OWNER_ONLY: c_int = 0o600;

/// What `IPC_STAT` reports. Times are seconds since the epoch, or 0 for never.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status {
    pub key: i32,
    pub uid: u32,
    pub gid: u32,
    pub creator_uid: u32,
    pub creator_gid: u32,
    /// The nine permission bits.
    pub mode: i32,
    /// Marked with `IPC_RMID`: it goes with its last attachment.
    pub removed: bool,
    pub bytes: usize,
    pub attached_at: i64,
    pub detached_at: i64,
    pub changed_at: i64,
    pub creator_pid: i32,
    pub last_pid: i32,
    pub attachments: u64,
}

impl Status {
    /// Whether this user made the segment, still owns it, and alone may use it.
    pub fn is_private(&self) -> bool {
        let user = user_id();
        self.uid == user && self.creator_uid == user && self.mode == OWNER_ONLY
    }
}

impl From<shmid_ds> for Status {
    fn from(raw: shmid_ds) -> Status {
        const SHM_DEST: c_int = 0o1000;
        let mode = raw.shm_perm.mode as c_int;
        Status {
            key: raw.shm_perm.__key,
            uid: raw.shm_perm.uid,
            gid: raw.shm_perm.gid,
            creator_uid: raw.shm_perm.cuid,
            creator_gid: raw.shm_perm.cgid,
            mode: mode & PERMISSIONS,
            removed: mode & SHM_DEST != 0,
            bytes: raw.shm_segsz,
            attached_at: raw.shm_atime,
            detached_at: raw.shm_dtime,
            changed_at: raw.shm_ctime,
            creator_pid: raw.shm_cpid,
            last_pid: raw.shm_lpid,
            attachments: raw.shm_nattch,
        }
    }
}

/// Finds or creates the segment of `key`. `flags` holds `IPC_CREAT`, `IPC_EXCL` and a mode.
pub fn shmget(key: i32, bytes: usize, flags: c_int) -> Result<SegmentId, Error> {
    let call = || format!("shmget(key={key:#010x}, size={bytes}, flags=0{flags:o})");
    if flags & !(IPC_CREAT | IPC_EXCL | PERMISSIONS) != 0 {
        // Touching unreserved huge pages would raise SIGBUS.
        let hint = "only IPC_CREAT, IPC_EXCL and the nine permission bits are supported";
        return Err(Error::new(call(), libc::EINVAL, hint));
    }
    // SAFETY: shmget takes no pointers.
    let id = unsafe { libc::shmget(key, bytes, flags) };
    if id >= 0 {
        return Ok(SegmentId(id));
    }
    let errno = last_errno();
    let creating = key == libc::IPC_PRIVATE || flags & IPC_CREAT != 0;
    if creating && let Some(remedy) = limits::remedy(errno, bytes) {
        return Err(Error::at_limit(call(), errno, remedy));
    }
    let hint = match errno {
        libc::EEXIST => "a segment with this key exists; `ipcs -m` lists it",
        libc::ENOENT => "no segment has this key; create it first, or add IPC_CREAT",
        libc::EACCES => "the segment with this key does not grant this user that mode",
        libc::EINVAL if bytes == 0 => "a new segment needs at least one byte",
        libc::EINVAL => "the segment with this key is smaller, or the size is absurd",
        _ => "",
    };
    Err(Error::new(call(), errno, hint))
}

/// `shmctl(IPC_STAT)`.
pub fn stat(id: SegmentId) -> Result<Status, Error> {
    let mut raw = blank();
    shmctl(id.0, IPC_STAT, &mut raw)
        .map_err(|errno| Error::on_segment(format!("shmctl(id={id}, IPC_STAT)"), errno))?;
    Ok(raw.into())
}

/// `shmctl(IPC_SET)`: changes the owner and the permission bits.
pub fn set(id: SegmentId, uid: u32, gid: u32, mode: c_int) -> Result<(), Error> {
    let call = || format!("shmctl(id={id}, IPC_SET, uid={uid}, gid={gid}, mode=0{mode:o})");
    if mode & !PERMISSIONS != 0 {
        return Err(Error::new(call(), libc::EINVAL, "a mode is at most 0777"));
    }
    let mut raw = blank();
    raw.shm_perm.uid = uid;
    raw.shm_perm.gid = gid;
    raw.shm_perm.mode = mode as _;
    match shmctl(id.0, IPC_SET, &mut raw) {
        Ok(_) => Ok(()),
        Err(libc::EINVAL) if stat(id).is_ok() => {
            Err(Error::new(call(), libc::EINVAL, "no such user or group"))
        }
        Err(errno) => Err(Error::on_segment(call(), errno)),
    }
}

/// `shmctl(IPC_RMID)`: frees the key now and the memory with the last attachment.
pub fn remove(id: SegmentId) -> Result<(), Error> {
    shmctl(id.0, IPC_RMID, &mut blank())
        .map(drop)
        .map_err(|errno| Error::on_segment(format!("shmctl(id={id}, IPC_RMID)"), errno))
}

/// Every segment that this user may read.
pub fn list() -> Result<Vec<(SegmentId, Status)>, Error> {
    let at = |index| {
        let mut raw = blank();
        let id = shmctl(index, SHM_STAT, &mut raw).ok()?;
        Some((SegmentId(id), raw.into()))
    };
    Ok((0..=Limits::read()?.highest_index).filter_map(at).collect())
}

fn blank() -> shmid_ds {
    // SAFETY: the structure holds only integers.
    unsafe { MaybeUninit::zeroed().assume_init() }
}

fn shmctl(id: c_int, command: c_int, raw: &mut shmid_ds) -> Result<c_int, i32> {
    // SAFETY: the commands used in this file read or write one `shmid_ds` at most.
    match unsafe { libc::shmctl(id, command, raw) } {
        -1 => Err(last_errno()),
        result => Ok(result),
    }
}
