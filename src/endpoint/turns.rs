//! How a rank takes turns on a CPU, where ranks outnumber the CPUs.
//!
//! The kernel takes tens of milliseconds to spread ranks that keep yielding, and meanwhile every
//! step takes as long as the most crowded CPU needs. So a rank that does little but communicate
//! goes to a home CPU by itself. Where ranks compute, the kernel knows better.

use std::time::Duration;

use super::sched::Instant;
use crate::os::cpu;

const WAITS_PER_LOOK: u32 = 16;
/// The longest turn on a CPU, from one wait to the next, that counts as mere communication.
const BRIEF_TURN: Duration = Duration::from_micros(25);
const ROUNDS_BEFORE_SLEEP: u32 = 8;
const LONGEST_EXTRA_YIELD: Duration = Duration::from_millis(20);
/// After a move that has made turns long, the next waits for a pause that doubles between these.
const SHORTEST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_millis(1600);

pub(super) struct Turns {
    home: Option<usize>,
    /// The time in which all ranks of a CPU have a brief turn.
    brief_round: Duration,
    /// Since the last look.
    waits: u32,
    last_look: Instant,
    are_brief: bool,
    has_just_moved: bool,
    pause: Duration,
    pause_end: Instant,
}

impl Turns {
    /// The rank is at `position` among the `ranks` of this host, which may use so many `cpus`
    /// together. It is itself `allowed` those with these numbers.
    pub fn new((position, ranks): (usize, usize), cpus: usize, allowed: &[usize]) -> Turns {
        // Ranks that are bound to different CPUs, or limited by a quota, stay where they are.
        let has_choice = allowed.len() == cpus && cpus > 1;
        let now = Instant::now();
        Turns {
            // Neighbours share a CPU, and so its caches.
            home: has_choice.then(|| allowed[position * cpus / ranks]),
            brief_round: BRIEF_TURN * ranks.div_ceil(cpus) as u32,
            waits: 0,
            last_look: now,
            are_brief: false,
            has_just_moved: false,
            pause: Duration::ZERO,
            pause_end: now,
        }
    }

    /// If so, a yield will probably return within microseconds.
    #[inline(always)]
    pub fn are_brief(&self) -> bool {
        self.are_brief
    }

    /// How much longer than usual a wait should yield. Waking many ranks can take so long that they
    /// all fall asleep again in the next step, and so in every step.
    pub fn extra_yield_time(&self) -> Duration {
        LONGEST_EXTRA_YIELD.min(self.brief_round * ROUNDS_BEFORE_SLEEP)
    }

    /// Call this each time that the rank begins to yield.
    #[inline(always)]
    pub fn count_wait(&mut self) {
        self.waits += 1;
        if self.waits == WAITS_PER_LOOK {
            self.look(Instant::now(), cpu::move_to);
        }
    }

    fn look(&mut self, now: Instant, move_to: impl FnOnce(usize) -> bool) {
        self.are_brief = now - self.last_look < self.brief_round * WAITS_PER_LOOK;
        (self.waits, self.last_look) = (0, now);
        if self.has_just_moved {
            // Beside a rank that computes, each yield loses a time slice.
            self.pause = match self.are_brief {
                true => Duration::ZERO,
                false => (2 * self.pause).clamp(SHORTEST_PAUSE, LONGEST_PAUSE),
            };
            self.pause_end = now + self.pause;
        }
        self.has_just_moved =
            self.are_brief && now >= self.pause_end && self.home.is_some_and(move_to);
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    /// Lets time pass for a rank that is away from home, and gives whether it then moves.
    fn moves_after(turns: &mut Turns, millis: u64) -> bool {
        turns.look(turns.last_look + Duration::from_millis(millis), |_| true);
        turns.has_just_moved
    }

    #[test]
    fn only_ranks_that_are_free_to_move_get_homes_in_even_blocks() {
        let homes = |cpus, allowed: &[usize]| -> Option<Vec<usize>> {
            (0..7)
                .map(|it| Turns::new((it, 7), cpus, allowed).home)
                .collect()
        };
        assert_eq!(homes(3, &[2, 5, 9]), Some(vec![2, 2, 2, 5, 5, 9, 9]));
        let (bound, under_quota) = (homes(4, &[2, 5]), homes(2, &[2, 5, 9]));
        assert_eq!([bound, under_quota, homes(1, &[4])], [None, None, None]);
    }

    #[test]
    fn only_brief_turns_lead_home() {
        let turns = &mut Turns::new((0, 8), 2, &[0, 1]);
        assert!(!moves_after(turns, 2) && !turns.are_brief());
        assert!(moves_after(turns, 1) && turns.are_brief());
    }

    #[test]
    fn moves_that_make_turns_long_get_rarer_until_one_does_not() {
        let turns = &mut Turns::new((0, 8), 2, &[0, 1]);
        let pause_after_long_turns = |turns: &mut Turns| {
            assert!(!moves_after(turns, 40));
            (1..5000).find(|_| moves_after(turns, 1)).unwrap()
        };
        assert!(moves_after(turns, 1));
        let pauses = [(); 7].map(|()| pause_after_long_turns(turns));
        assert_eq!(pauses, [50, 100, 200, 400, 800, 1600, 1600]);
        assert!(moves_after(turns, 1));
        assert_eq!(pause_after_long_turns(turns), 50);
    }
}
