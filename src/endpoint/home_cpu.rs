//! Spreads ranks that outnumber the CPUs evenly over them, while they do little but communicate.
//!
//! The kernel wakes ranks wherever it likes, and takes tens of milliseconds to even out those that
//! keep yielding. Meanwhile every step takes as long as the most crowded CPU needs. Ranks that
//! compute are left to the kernel, which knows their load.

use std::time::Duration;

use super::sched::Instant;
use crate::os::cpu;

const WAITS_PER_LOOK: u32 = 16;
/// The longest turn on a CPU, from one wait to the next, that counts as mere communication.
const BRIEF_TURN: Duration = Duration::from_micros(25);

pub(super) struct HomeCpu {
    cpu: usize,
    /// How long [`WAITS_PER_LOOK`] waits may take if all ranks of a CPU have brief turns.
    brief_time: Duration,
    waits: u32,
    last_look: Instant,
}

impl HomeCpu {
    /// Neighbouring ranks share a CPU, and so its caches. None unless the rank, which is at
    /// `position` among `ranks` of this host, has a choice among fewer `cpus` than that.
    pub fn among(cpus: &[usize], (position, ranks): (usize, usize)) -> Option<HomeCpu> {
        (2..ranks).contains(&cpus.len()).then(|| HomeCpu {
            cpu: cpus[position * cpus.len() / ranks],
            brief_time: BRIEF_TURN * WAITS_PER_LOOK * ranks.div_ceil(cpus.len()) as u32,
            waits: 0,
            last_look: Instant::now(),
        })
    }

    /// Call this when a wait begins to yield.
    #[inline(always)]
    pub fn count_wait(&mut self) {
        self.waits += 1;
        if self.waits == WAITS_PER_LOOK && self.have_turns_been_brief(Instant::now()) {
            cpu::move_to(self.cpu);
        }
    }

    fn have_turns_been_brief(&mut self, now: Instant) -> bool {
        self.waits = 0;
        now - std::mem::replace(&mut self.last_look, now) < self.brief_time
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    fn homes(cpus: &[usize], ranks: usize) -> Option<Vec<usize>> {
        let home = |position| Some(HomeCpu::among(cpus, (position, ranks))?.cpu);
        (0..ranks).map(home).collect()
    }

    #[test]
    fn ranks_that_outnumber_the_cpus_get_even_blocks_of_them() {
        assert_eq!(homes(&[2, 5, 9], 7), Some(vec![2, 2, 2, 5, 5, 9, 9]));
        assert_eq!(homes(&[2, 5, 9], 3), None);
        assert_eq!(homes(&[4], 3), None);
    }

    #[test]
    fn a_rank_that_computes_is_not_moved() {
        let mut home = HomeCpu::among(&[0, 1], (0, 8)).unwrap();
        for (micros, is_brief) in [(1500, true), (1700, false), (100, true)] {
            let now = home.last_look + Duration::from_micros(micros);
            assert_eq!(home.have_turns_been_brief(now), is_brief);
        }
    }
}
