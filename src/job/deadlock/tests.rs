use super::blocked_state::{BlockedState, Collective, Unmatched, Wait};
use super::detection::{Meter, deadlock_began};
use super::diagnosis::diagnose;
use crate::job::heartbeat::Beat;

const SECOND: u64 = 1_000_000_000;

pub fn receive(peer: usize, tag: i32) -> Wait {
    Wait {
        call: "Recv".into(),
        site: "Main.java:7".into(),
        communicator: "COMM_WORLD".into(),
        peer: Some(peer),
        tag: Some(tag),
        ..Wait::default()
    }
}

pub fn blocked_in(wait: Wait) -> BlockedState {
    BlockedState {
        waits: vec![wait],
        ..BlockedState::default()
    }
}

fn collective(call: &str, signature: u64) -> Wait {
    Wait {
        call: call.into(),
        communicator: "COMM_WORLD".into(),
        collective: Some(Collective {
            signature,
            ..Collective::default()
        }),
        ..Wait::default()
    }
}

fn findings<const N: usize>(states: [BlockedState; N]) -> String {
    diagnose(&states.map(Some)).join("\n")
}

/// The last of the beats that a rank blocked since second 100 makes at these seconds.
fn last_beat(seconds: impl IntoIterator<Item = u64>, cpu_percent: u64) -> Beat {
    let mut meter = Meter::default();
    let beat = |second: u64| {
        let now = second * SECOND;
        meter.beat_at(now, now / 100 * cpu_percent, now - 100 * SECOND, 1)
    };
    seconds
        .into_iter()
        .map(beat)
        .max_by_key(|it| it.at)
        .unwrap()
}

#[test]
fn only_five_quiet_seconds_together_are_a_deadlock() {
    let with = |other| deadlock_began(&[last_beat(100..=120, 1), other]);
    assert_eq!(with(last_beat(100..=105, 4)), Some(100 * SECOND));
    assert_eq!(with(last_beat(100..=104, 0)), None, "stopped");
    assert_eq!(with(last_beat([100, 101, 120], 0)), None, "just resumed");
    assert_eq!(with(last_beat(100..=120, 6)), None, "computing");
}

#[test]
fn each_kind_of_mismatch_is_named() {
    let holding = |tag, communicator: &str| BlockedState {
        unmatched: vec![Unmatched {
            source: 1,
            tag,
            communicator: communicator.into(),
            bytes: 4,
            collective: None,
        }],
        ..blocked_in(receive(1, 5))
    };
    let finalizing = blocked_in(Wait {
        in_finalize: true,
        ..Wait::default()
    });
    let capped = BlockedState {
        at_cap: Some(4096),
        ..BlockedState::default()
    };
    let (barrier, bcast) = (collective("Barrier", 1), collective("Bcast", 2));
    for (found, expected) in [
        (
            findings([holding(6, "COMM_WORLD")]),
            "with tag 5, but one from rank 1 with tag 6",
        ),
        (
            findings([holding(5, "other")]),
            "on COMM_WORLD, but one from rank 1 on other",
        ),
        (
            findings([
                blocked_in(barrier.clone()),
                blocked_in(bcast.clone()),
                blocked_in(bcast),
            ]),
            "rank 0 called Barrier, but ranks 1, 2 called Bcast.",
        ),
        (
            findings([blocked_in(barrier), blocked_in(receive(0, 1))]),
            "Cycle: rank 0 waits for rank 1, which waits for rank 0.",
        ),
        (
            findings([blocked_in(receive(1, 0)), finalizing]),
            "rank 0 is still in Recv, but rank 1 already called MPI.Finalize",
        ),
        (
            findings([1, 2, 3, 4, 5, 6, 7, 0].map(|peer| blocked_in(receive(peer, 0)))),
            "waits for rank 5, which leads back to rank 0, in a ring of 8 ranks.",
        ),
        (findings([capped]), "--buffer-cap"),
    ] {
        assert!(found.contains(expected), "{found}");
    }
}
