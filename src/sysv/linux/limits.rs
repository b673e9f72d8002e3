//! The kernel's limits on segments, and which of them refused one.

use libc::c_int;

use crate::os::page::page_bytes;
use crate::sysv::error::{Error, last_errno};

// These are in limits.c.
unsafe extern "C" {
    safe fn sysvdev_ipc_info(shmmax: &mut u64, shmmni: &mut u64, shmall: &mut u64) -> c_int;
    safe fn sysvdev_shm_info(shm_tot: &mut u64) -> c_int;
}

/// The kernel's default for `shmmax` and `shmall`, which means no limit.
const UNLIMITED: u64 = u64::MAX - (1 << 24);
const DEFAULT_SEGMENTS: u64 = 4096;
const MOST_SEGMENTS: u64 = 32768;

/// What `IPC_INFO` reports for this IPC namespace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// `kernel.shmmax`: the largest segment, in bytes.
    pub max_bytes: u64,
    /// `kernel.shmmni`: the most segments.
    pub max_segments: u64,
    /// `kernel.shmall`: the most pages in all segments together.
    pub max_pages: u64,
    pub(super) highest_index: c_int,
}

impl Limits {
    /// `shmctl(IPC_INFO)`.
    pub fn read() -> Result<Limits, Error> {
        let (mut max_bytes, mut max_segments, mut max_pages) = (0, 0, 0);
        match sysvdev_ipc_info(&mut max_bytes, &mut max_segments, &mut max_pages) {
            -1 => {
                let errno = last_errno();
                Err(Error::new("shmctl(0, IPC_INFO)".into(), errno, ""))
            }
            highest_index => Ok(Limits {
                max_bytes,
                max_segments,
                max_pages,
                highest_index,
            }),
        }
    }

    /// The most bytes that each of `count` new segments can have.
    pub fn fair_share(&self, count: u64) -> u64 {
        let free_pages = self.max_pages.saturating_sub(pages_in_use().unwrap_or(0));
        (free_pages / count)
            .saturating_mul(page_bytes())
            .min(self.max_bytes)
    }
}

/// The setting that made `shmget` refuse a new segment of `bytes`, and how to raise it.
pub(super) fn remedy(errno: i32, bytes: usize) -> Option<String> {
    let limits = Limits::read().ok()?;
    let bytes = bytes as u64;
    let raise = |setting: &str, limit: u64, value: u64, cause: String| {
        format!(
            "{cause}, and kernel.{setting} is {limit}; \
             raise it with `sudo sysctl -w kernel.{setting}={value}`"
        )
    };
    match errno {
        libc::EINVAL if bytes > limits.max_bytes => {
            let cause = format!("the segment needs {bytes} bytes");
            Some(raise("shmmax", limits.max_bytes, bytes, cause))
        }
        libc::ENOSPC => {
            let (wanted, used) = (bytes.div_ceil(page_bytes()), pages_in_use()?);
            // A job needs many segments, so both values leave room for more than this one.
            // Others free segments meanwhile, so a full table is inferred and not counted.
            if wanted.saturating_add(used) > limits.max_pages || !segments_are_scarce(&limits) {
                let cause = format!("the segment needs {wanted} pages beside {used} in use");
                Some(raise("shmall", limits.max_pages, UNLIMITED, cause))
            } else {
                let value = (2 * limits.max_segments).clamp(DEFAULT_SEGMENTS, MOST_SEGMENTS);
                let cause = "every segment id is taken".into();
                Some(raise("shmmni", limits.max_segments, value, cause))
            }
        }
        libc::ENOMEM => Some(format!(
            "the kernel will not commit {bytes} more bytes; free some memory, \
             or see vm.overcommit_memory"
        )),
        _ => None,
    }
}

/// Whether `shmmni` can be the cause: it was lowered, or `shmall` sets no limit, or it is reached.
fn segments_are_scarce(limits: &Limits) -> bool {
    limits.max_segments < DEFAULT_SEGMENTS
        || limits.max_pages >= UNLIMITED
        || limits.highest_index as u64 + 1 >= limits.max_segments
}

fn pages_in_use() -> Option<u64> {
    let mut pages = 0;
    (sysvdev_shm_info(&mut pages) != -1).then_some(pages)
}
