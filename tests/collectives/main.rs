//! Each collective algorithm against a sequential model, at 1 to 17 ranks on real segments.

mod buffer;
#[expect(
    dead_code,
    reason = "its receive buffer is for point-to-point messages"
)]
#[path = "../common/mod.rs"]
mod common;
mod job;
mod model;
mod simulation;

use job::Job;
use model::{Case, Operator, Random, Shape, shapes};
use simulation::{Machine, simulate};
use sysvdev::endpoint::Call;

const MOST_RANKS: usize = 17;
/// On both sides of each count at which an algorithm changes.
const SOME_SIZES: [usize; 7] = [2, 3, 4, 5, 6, 7, MOST_RANKS];

/// About one in `every` of the shapes, in a seeded order.
fn cases(job: &Job, every: usize, random: &mut Random) -> Vec<Case> {
    let mut shapes = shapes(job.size());
    shapes.sort_by_cached_key(|_| random.below(usize::MAX));
    let chosen = shapes.into_iter().step_by(every);
    chosen.map(|it| Case::new(it, &job.hosts, random)).collect()
}

/// Small jobs are cheap, so they try every shape.
fn run_sample(job: Job, random: &mut Random) -> usize {
    let cases = cases(&job, job.size().div_ceil(5), random);
    job.run(cases)
}

/// Deals out the members in runs of `run`.
fn on_hosts(size: usize, hosts: usize, run: usize) -> Job {
    let members = |host| Vec::from_iter((0..size).filter(|it| it / run % hosts == host));
    Job {
        hosts: (0..hosts).map(members).collect(),
        ..Job::of(size)
    }
}

#[test]
fn every_call_agrees_with_the_model_at_every_size() {
    let random = &mut Random(1);
    for job in (1..=MOST_RANKS).map(Job::of) {
        let cases = cases(&job, 1, random);
        job.run(cases);
    }
}

#[test]
fn with_a_core_for_each_rank() {
    let random = &mut Random(2);
    for size in [2, 4, 5, 6, 7, 8, 11, MOST_RANKS] {
        let job = Job {
            is_oversubscribed: false,
            ..Job::of(size)
        };
        let mut cases = cases(&job, 1, random);
        cases.retain(|it| size <= 5 || it.has_hierarchy());
        job.run(cases);
    }
}

#[test]
fn beyond_the_window_of_an_alltoall_and_the_owners_of_a_reduction() {
    let (job, random) = (Job::of(37), &mut Random(7));
    let shape = |(call, bytes)| Shape {
        call,
        bytes,
        is_uneven: false,
        operator: Operator::Sum,
    };
    let shapes = [(Call::Alltoall, 2048), (Call::Allreduce, 600 << 10)].map(shape);
    let cases = shapes.map(|it| Case::new(it, &job.hosts, random));
    job.run(cases.into());
}

#[test]
fn with_many_calls_under_way() {
    let random = &mut Random(8);
    for (size, is_oversubscribed) in [(2, true), (3, true), (7, false)] {
        let job = Job {
            is_oversubscribed,
            may_block: false,
            calls_at_once: 9,
            ..Job::of(size)
        };
        assert!(run_sample(job, random) > 0);
    }
}

#[test]
fn as_tasks_of_which_some_are_given_up() {
    let random = &mut Random(9);
    let tight = Job {
        inbox_bytes: 0,
        ..Job::of(3)
    };
    let roomy = Job {
        is_oversubscribed: false,
        ..Job::of(7)
    };
    for job in [Job::of(2), Job::of(5), tight, roomy, on_hosts(5, 2, 2)] {
        let job = Job {
            may_block: false,
            has_tasks: true,
            calls_at_once: 20,
            ..job
        };
        let mut cases = cases(&job, 1, random);
        cases.retain(|it| it.shape.operator != Operator::Concatenation);
        for case in cases.iter_mut().step_by(7) {
            case.quitter = Some(random.below(job.size()));
        }
        assert!(job.run(cases) > 0);
    }
}

#[test]
fn no_share_of_a_short_call_grows_faster_than_the_logarithm() {
    for call in [Call::Barrier, Call::Bcast, Call::Reduce, Call::Allreduce] {
        for ranks in [64, 100, 256, 1024] {
            let busiest =
                |is_flat| simulate(Machine::server(ranks, is_flat), call, 8).most_messages;
            assert!(
                busiest(false) <= 5 * ranks.ilog2() as usize,
                "{call:?} on {ranks}"
            );
            assert!(busiest(true) >= ranks - 1, "flat {call:?} on {ranks}");
        }
    }
}

#[test]
fn in_the_smallest_inboxes() {
    let random = &mut Random(3);
    for size in [2, 3, 5] {
        run_sample(
            Job {
                inbox_bytes: 0,
                ..Job::of(size)
            },
            random,
        );
    }
}

#[test]
fn on_several_hosts() {
    let random = &mut Random(4);
    let placements = [
        (3, 3, 1),
        (3, 2, 2),
        (4, 2, 1),
        (5, 2, 4),
        (7, 3, 2),
        (10, 5, 1),
        (11, 6, 2),
        (17, 2, 6),
    ];
    for (size, hosts, run) in placements {
        let job = Job {
            is_oversubscribed: size < MOST_RANKS,
            ..on_hosts(size, hosts, run)
        };
        // The other calls take no notice of hosts, but for the length of their pieces.
        let mut cases = cases(&job, 1, random);
        cases.retain(|it| size <= 4 || it.has_hierarchy());
        job.run(cases);
    }
}

#[test]
fn for_callers_that_may_not_block() {
    let random = &mut Random(5);
    let tight = Job {
        inbox_bytes: 0,
        ..Job::of(3)
    };
    for job in SOME_SIZES
        .map(Job::of)
        .into_iter()
        .chain([tight, on_hosts(5, 2, 2)])
    {
        let suspensions = run_sample(
            Job {
                may_block: false,
                ..job
            },
            random,
        );
        assert!(suspensions > 0);
    }
}

#[test]
fn a_call_that_one_member_gives_up_fails_on_those_that_need_it_and_later_calls_are_right() {
    let random = &mut Random(6);
    let suspended = Job {
        may_block: false,
        is_oversubscribed: false,
        ..Job::of(5)
    };
    for job in [2, 3, 5, 9]
        .map(Job::of)
        .into_iter()
        .chain([suspended, on_hosts(5, 2, 2)])
    {
        let mut cases = cases(&job, 1, random);
        let last = cases.len() - 1;
        for case in &mut cases[..last] {
            let quitters = [None, None, Some(case.root), Some(random.below(job.size()))];
            case.quitter = quitters[random.below(4)];
        }
        job.run(cases);
    }
}
