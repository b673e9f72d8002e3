//! The CPUs that a cluster's launcher has given to a process.

use std::mem;

const BYTES: usize = size_of::<libc::cpu_set_t>();

/// A bit for each CPU, as the kernel lays them out.
#[derive(Clone, Copy)]
pub struct Cpus(pub(super) [u8; BYTES]);

impl Cpus {
    /// Those of a process, or of this one for 0; none if the kernel will not tell.
    pub fn of(pid: u32) -> Cpus {
        // SAFETY: any bits are a valid set and valid bytes, and the call gets the set's size.
        unsafe {
            let mut set: libc::cpu_set_t = mem::zeroed();
            libc::sched_getaffinity(pid as i32, BYTES, &mut set);
            Cpus(mem::transmute::<libc::cpu_set_t, [u8; BYTES]>(set))
        }
    }

    /// Moves the calling thread, and what it starts, to these CPUs if it may use them.
    pub fn adopt(self) {
        // SAFETY: as above.
        unsafe {
            let set = mem::transmute::<[u8; BYTES], libc::cpu_set_t>(self.0);
            libc::sched_setaffinity(0, BYTES, &set);
        }
    }

    pub fn count(self) -> usize {
        self.0.iter().map(|bits| bits.count_ones() as usize).sum()
    }

    pub(super) fn union(self, other: Cpus) -> Cpus {
        Cpus(std::array::from_fn(|byte| self.0[byte] | other.0[byte]))
    }
}
