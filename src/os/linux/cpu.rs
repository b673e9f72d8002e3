//! The CPUs that a process may run on, and where they lie.

use std::thread::available_parallelism;
use std::{array, fs};

use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

use super::process::to_pid;

/// A bit for each CPU.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cpus(pub [u8; CpuSet::MAX_CPU / 8]);

impl Cpus {
    /// Those of the calling thread.
    pub fn own() -> Cpus {
        Cpus::of(0)
    }

    /// Those of a process; none if the kernel will not tell.
    pub fn of(pid: u32) -> Cpus {
        let set = sched_getaffinity(to_pid(pid)).unwrap_or_default();
        let bit = |cpu: usize| u8::from(set.is_set(cpu)) << (cpu % 8);
        Cpus(array::from_fn(|at| (8 * at..8 * at + 8).map(bit).sum()))
    }

    /// Moves all threads of this process, and what they start, to these CPUs if they may use them.
    pub fn adopt(self) {
        let threads = fs::read_dir("/proc/self/task").into_iter().flatten();
        let ids = threads.filter_map(|it| it.ok()?.file_name().to_str()?.parse().ok());
        ids.for_each(|id| self.bind(id));
    }

    /// Thread 0 is the calling one.
    fn bind(self, thread: u32) {
        let mut set = CpuSet::new();
        self.numbers().for_each(|cpu| set.set(cpu));
        let _ = sched_setaffinity(to_pid(thread), &set);
    }

    fn numbers(self) -> impl Iterator<Item = usize> {
        (0..CpuSet::MAX_CPU).filter(move |cpu| self.0[cpu / 8] >> (cpu % 8) & 1 == 1)
    }

    pub fn count(self) -> usize {
        self.0.iter().map(|bits| bits.count_ones() as usize).sum()
    }

    pub fn union(self, other: Cpus) -> Cpus {
        Cpus(array::from_fn(|at| self.0[at] | other.0[at]))
    }
}

/// The CPUs that the calling thread may move to, in order.
pub fn allowed() -> Vec<usize> {
    Cpus::own().numbers().collect()
}

/// Moves the calling thread to a CPU that it is allowed, and leaves it as free to move as before.
/// Returns whether it was elsewhere and has got there.
#[inline(never)]
pub fn move_to(cpu: usize) -> bool {
    let allowed = (sched_getcpu() != cpu).then(|| sched_getaffinity(None).unwrap_or_default());
    let Some(allowed) = allowed.filter(|it| it.is_set(cpu)) else {
        return false;
    };
    let mut only = CpuSet::new();
    only.set(cpu);
    let has_moved = sched_setaffinity(None, &only).is_ok() && sched_getcpu() == cpu;
    let _ = sched_setaffinity(None, &allowed);
    has_moved
}

/// How many CPUs this process and these may use together. Each may be bound to others.
pub fn count_usable(pids: impl IntoIterator<Item = u32>) -> usize {
    let own = Cpus::own();
    let all = pids.into_iter().map(Cpus::of).fold(own, Cpus::union);
    // This count of its own also heeds a cgroup's quota.
    available_parallelism().map_or(1, usize::from) + all.count() - own.count()
}

/// The NUMA node of the CPU that the calling thread is on, and the lowest CPU that shares its
/// third-level cache. What the kernel does not tell is 0.
pub fn node_and_cache() -> (u32, u32) {
    let (mut cpu, mut node) = (0u32, 0u32);
    // SAFETY: both pointers are valid out-parameters, and the third is unused.
    unsafe { libc::syscall(libc::SYS_getcpu, &raw mut cpu, &raw mut node, 0usize) };
    let path = format!("/sys/devices/system/cpu/cpu{cpu}/cache/index3/shared_cpu_list");
    let list = fs::read_to_string(path).unwrap_or_default();
    let first = list.trim().split([',', '-']).next();
    (node, first.and_then(|it| it.parse().ok()).unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_moves_to_one_cpu_and_back() {
        let (all, cpu) = (Cpus::own(), sched_getcpu());
        let one = Cpus(array::from_fn(|at| u8::from(at == cpu / 8) << (cpu % 8)));
        one.bind(0);
        assert_eq!((Cpus::own(), one.count(), one.union(all)), (one, 1, all));
        all.bind(0);
        assert_eq!(Cpus::own(), all);
    }

    #[test]
    fn a_move_leaves_a_thread_unbound() {
        let all = allowed();
        let moves = (0..100).filter(|nth| move_to(all[nth % all.len()])).count();
        assert_eq!(moves > 0, all.len() > 1);
        assert!(!move_to(CpuSet::MAX_CPU - 1));
        assert_eq!(allowed(), all);
    }
}
