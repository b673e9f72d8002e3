//! One attachment of a segment: `shmat`, and `shmdt` on drop.

use std::ptr::{self, NonNull};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use libc::{IPC_CREAT, IPC_EXCL, SHM_RDONLY, c_int};

use super::calls::{OWNER_ONLY, remove, shmget, stat};
use super::orphans::{KEYS_PER_SIZE, marked_key};
use crate::sysv::error::{Error, last_errno};
use crate::sysv::id::SegmentId;

#[derive(Debug)]
pub struct Segment {
    id: SegmentId,
    base: NonNull<u8>,
    len: usize,
    writable: bool,
    is_retired: AtomicBool,
}

// SAFETY: a mapping belongs to the process, and this type hands out only a raw pointer to it.
unsafe impl Send for Segment {}
// SAFETY: as above; only an atomic field ever changes.
unsafe impl Sync for Segment {}

impl Segment {
    /// Creates a zeroed segment of mode 0600 that the kernel frees with its last attachment,
    /// however the processes end. Others can still attach it by id.
    pub fn create(bytes: usize) -> Result<Segment, Error> {
        static CREATING: Mutex<()> = Mutex::new(());
        let _turn = CREATING.lock().unwrap_or_else(PoisonError::into_inner);
        let create = || shmget(marked_key(bytes), bytes, IPC_CREAT | IPC_EXCL | OWNER_ONLY);
        let id = (1..KEYS_PER_SIZE).fold(create(), |outcome, _| match outcome {
            Err(error) if error.errno() == libc::EEXIST => create(),
            settled => settled,
        })?;
        let attached = Segment::shmat(id, 0);
        remove(id).and(attached)
    }

    /// Attaches a segment of a job for reading and writing. It must be this user's alone.
    pub fn attach(id: SegmentId) -> Result<Segment, Error> {
        let segment = Segment::shmat(id, 0)?;
        let status = stat(id)?;
        if !status.is_private() {
            let hint = format!(
                "the segment has owner {}, creator {} and mode 0{:o}, \
                 but a job uses only this user's segments of mode 0600",
                status.uid, status.creator_uid, status.mode
            );
            return Err(Error::new(shmat_call(id, 0), libc::EACCES, hint));
        }
        Ok(segment)
    }

    /// Attaches any segment that the kernel allows. `flags` is 0 or `SHM_RDONLY`. The kernel
    /// always picks the address, so no other mapping can be replaced.
    pub fn shmat(id: SegmentId, flags: c_int) -> Result<Segment, Error> {
        if flags & !SHM_RDONLY != 0 {
            let hint = "the only supported flag is SHM_RDONLY";
            return Err(Error::new(shmat_call(id, flags), libc::EINVAL, hint));
        }
        // SAFETY: with a null address the kernel picks unused address space.
        let address = unsafe { libc::shmat(id.0, ptr::null(), flags) };
        let Some(base) = NonNull::new(address.cast()).filter(|_| address as isize != -1) else {
            let errno = last_errno();
            return Err(Error::on_segment(shmat_call(id, flags), errno));
        };
        let mut segment = Segment {
            id,
            base,
            len: 0,
            writable: flags == 0,
            is_retired: AtomicBool::new(false),
        };
        // Asked only now: the attachment keeps the id from passing to another segment.
        segment.len = stat(id)?.bytes;
        Ok(segment)
    }

    pub fn id(&self) -> SegmentId {
        self.id
    }

    /// The size in bytes, which is never 0.
    #[expect(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_writable(&self) -> bool {
        self.writable
    }

    /// The first byte, aligned to a page. Other processes may write the memory at any time.
    pub fn base(&self) -> NonNull<u8> {
        self.base
    }

    /// Detaches now, and leaves private zeros at the same addresses until the drop, for pointers
    /// that cannot be taken back. If the kernel refuses those, it stays attached until then.
    pub fn retire(&self) {
        let (base, len) = (self.base.as_ptr().cast::<libc::c_void>(), self.len);
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let private = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        let replacing = libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED;
        // SAFETY: the zeros replace only this attachment, in one step for all threads. They are
        // made elsewhere first, since an mmap with MAP_FIXED that fails may leave a hole.
        unsafe {
            let zeros = libc::mmap(ptr::null_mut(), len, access, private, -1, 0);
            if zeros == libc::MAP_FAILED {
                return;
            }
            if libc::mremap(zeros, len, len, replacing, base) == base {
                self.is_retired.store(true, Relaxed);
            } else {
                libc::munmap(zeros, len);
            }
        }
    }
}

impl Drop for Segment {
    fn drop(&mut self) {
        // SAFETY: `base` came from shmat, and its addresses are given up only here.
        unsafe {
            match self.is_retired.load(Relaxed) {
                true => libc::munmap(self.base.as_ptr().cast(), self.len),
                false => libc::shmdt(self.base.as_ptr().cast()),
            }
        };
    }
}

fn shmat_call(id: SegmentId, flags: c_int) -> String {
    format!("shmat(id={id}, address=NULL, flags=0{flags:o})")
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicU32;
    use std::sync::atomic::Ordering::SeqCst;
    use std::thread;
    use std::time::{Duration, Instant};

    use super::*;
    use crate::os::futex;
    use crate::sysv::{list, set};

    #[test]
    fn a_created_segment_is_private_shared_and_already_removed() {
        let first = Segment::create(10_000).unwrap();
        let second = Segment::attach(first.id()).unwrap();
        // SAFETY: both attachments are 10,000 bytes long, and only this thread uses them.
        let seen = unsafe {
            first.base().add(9_999).write_volatile(7);
            second.base().add(9_999).read_volatile()
        };
        assert_eq!((seen, second.len()), (7, 10_000));
        let status = stat(first.id()).unwrap();
        assert!(status.is_private() && status.removed);
        assert!(list().unwrap().iter().any(|(id, _)| *id == first.id()));
    }

    #[test]
    fn a_segment_that_others_may_use_is_refused() {
        let segment = Segment::create(1).unwrap();
        let status = stat(segment.id()).unwrap();
        set(segment.id(), status.uid, status.gid, 0o660).unwrap();
        let refusal = Segment::attach(segment.id()).unwrap_err().to_string();
        assert!(refusal.contains("mode 0660"), "{refusal}");
    }

    #[test]
    fn threads_create_segments_of_one_size_at_once() {
        thread::scope(|scope| {
            for _ in 0..16 {
                scope.spawn(|| (0..50).for_each(|_| drop(Segment::create(777).unwrap())));
            }
        });
    }

    #[test]
    fn a_futex_wake_reaches_a_sleeper_on_another_attachment() {
        let first = Segment::create(64).unwrap();
        let second = Segment::attach(first.id()).unwrap();
        // SAFETY: a segment is page-aligned and outlives these references.
        let [sleeper, waker] =
            [&first, &second].map(|it| unsafe { it.base().cast::<AtomicU32>().as_ref() });
        let (start, deadline) = (Instant::now(), Duration::from_secs(30));
        thread::scope(|scope| {
            scope.spawn(|| futex::wait(sleeper, 0, deadline));
            thread::sleep(Duration::from_millis(50));
            waker.store(1, SeqCst);
            futex::wake_all(waker);
        });
        assert!(start.elapsed() < deadline);
    }

    #[test]
    fn an_error_shows_the_call_and_errno() {
        assert_eq!(
            Segment::attach(SegmentId(-5)).unwrap_err().to_string(),
            "shmat(id=-5, address=NULL, flags=00) failed with EINVAL (errno 22): \
             no segment has this id; `ipcs -m` lists them"
        );
    }
}
