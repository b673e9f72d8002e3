//! Reclaiming a segment whose creator was killed between `shmget` and `IPC_RMID`.
//!
//! Such a segment holds only zeros, so its key is the proof that it is ours: a hash of the
//! creator's pid and the size, both of which the kernel records.

use std::process;

use super::calls::{Status, list, remove, shmget};
use crate::os::process::is_gone;

/// A key can be taken: by a stranger, or by the orphan of an earlier process with this pid.
pub(super) const KEYS_PER_SIZE: u64 = 8;

/// The key under which this process creates a segment of `bytes`, with `IPC_CREAT | IPC_EXCL`.
/// Another creator may take it first; ask again after `EEXIST`.
pub fn marked_key(bytes: usize) -> i32 {
    let pid = process::id() as i32;
    let is_free = |key: &i32| shmget(*key, 0, 0).is_err_and(|it| it.errno() == libc::ENOENT);
    keys(pid, bytes).find(is_free).unwrap_or(key(pid, bytes, 0))
}

/// Removes the segments that are provably ours, unused, and left by a dead process.
pub fn reclaim_orphans() {
    for (id, status) in list().unwrap_or_default() {
        if is_orphan(&status) {
            // Another job may be reclaiming it too.
            let _ = remove(id);
        }
    }
}

fn is_orphan(status: &Status) -> bool {
    // The pid is 0 for a creator in another pid namespace, which may or may not be alive.
    status.attachments == 0
        && status.creator_pid > 0
        && status.is_private()
        && keys(status.creator_pid, status.bytes).any(|key| key == status.key)
        && is_gone(status.creator_pid as u32)
}

fn keys(pid: i32, bytes: usize) -> impl Iterator<Item = i32> {
    (0..KEYS_PER_SIZE).map(move |choice| key(pid, bytes, choice))
}

/// FNV-1a, written out because every build of every version must agree on it.
fn key(pid: i32, bytes: usize, choice: u64) -> i32 {
    let words = [
        u64::from_le_bytes(*b"sysvdev\0"),
        choice,
        pid as u64,
        bytes as u64,
    ];
    let step = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let hash = words
        .iter()
        .flat_map(|word| word.to_le_bytes())
        .fold(0x811c_9dc5, step);
    // 0 is IPC_PRIVATE.
    hash.max(1) as i32
}

#[cfg(test)]
mod tests {
    use libc::{IPC_CREAT, IPC_EXCL};

    use super::*;
    use crate::sysv::{Segment, SegmentId, stat};

    /// A segment made by a child that has since died, and is reaped when this is dropped.
    struct Leftover {
        id: SegmentId,
        pid: i32,
    }

    impl Leftover {
        fn new(bytes: usize, mode: i32, key_for: fn(i32, usize) -> i32) -> Leftover {
            // SAFETY: the child makes only system calls, and `info` is a valid out-parameter.
            let pid = unsafe {
                let pid = libc::fork();
                if pid == 0 {
                    let key = key_for(libc::getpid(), bytes);
                    libc::shmget(key, bytes, IPC_CREAT | IPC_EXCL | mode);
                    libc::_exit(0);
                }
                let mut info = std::mem::zeroed();
                libc::waitid(
                    libc::P_PID,
                    pid as u32,
                    &mut info,
                    libc::WEXITED | libc::WNOWAIT,
                );
                pid
            };
            // Any job on this machine may have reclaimed a true orphan already.
            let id = shmget(key_for(pid, bytes), 0, 0).unwrap_or(SegmentId(-1));
            Leftover { id, pid }
        }
    }

    impl Drop for Leftover {
        fn drop(&mut self) {
            let _ = remove(self.id);
            // SAFETY: the pid is our own child, and a null status is allowed.
            unsafe { libc::waitpid(self.pid, std::ptr::null_mut(), 0) };
        }
    }

    #[test]
    fn only_a_marked_private_segment_of_a_dead_creator_is_reclaimed() {
        let orphan = Leftover::new(4100, 0o600, |pid, bytes| key(pid, bytes, 3));
        let unmarked = Leftover::new(4100, 0o600, |pid, bytes| key(pid, bytes + 1, 0));
        let public = Leftover::new(4100, 0o644, |pid, bytes| key(pid, bytes, 0));
        let living = shmget(marked_key(4100), 4100, IPC_CREAT | IPC_EXCL | 0o600).unwrap();
        reclaim_orphans();
        assert!(remove(living).is_ok());
        assert!(stat(orphan.id).is_err());
        assert!(stat(unmarked.id).is_ok());
        assert!(stat(public.id).is_ok());
    }

    #[test]
    fn an_attached_segment_is_no_orphan() {
        let leftover = Leftover::new(4200, 0o600, |pid, bytes| key(pid, bytes + 1, 0));
        let marked = || Status {
            key: key(leftover.pid, 4200, 0),
            ..stat(leftover.id).unwrap()
        };
        assert!(is_orphan(&marked()));
        let _attachment = Segment::attach(leftover.id).unwrap();
        assert!(!is_orphan(&marked()));
    }

    #[test]
    fn a_taken_key_does_not_stop_creation() {
        let taken = shmget(marked_key(4300), 1, IPC_CREAT | IPC_EXCL | 0o600).unwrap();
        let created = Segment::create(4300);
        remove(taken).unwrap();
        assert_eq!(created.unwrap().len(), 4300);
    }
}
