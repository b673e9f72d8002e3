//! The size of a page of memory.

pub fn page_bytes() -> u64 {
    // SAFETY: sysconf takes no pointers.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as u64 }
}
