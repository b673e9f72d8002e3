use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::board::Board;
use super::deadlock::BlockedState;
use super::deadlock::tests::{blocked_in, receive};
use super::discovery::discover;
use super::exit::ExitReason;
use super::heartbeat::Beat;
use super::member::{Member, PeerState};
use super::ranks::MAX_RANKS;
use crate::os::clock::monotonic_nanos;
use crate::sysv::{Segment, SegmentId};

const SECOND: u64 = 1_000_000_000;
const TIMEOUT: Duration = Duration::from_secs(30);

fn members<const N: usize>() -> (Arc<Board>, [Member; N]) {
    let board = Board::create(N).unwrap();
    let members = std::array::from_fn(|rank| Member::join(board.clone(), rank).unwrap());
    (board, members)
}

fn unique_name() -> String {
    uuid::Uuid::new_v4().to_string()
}

#[test]
fn cycles_overlap_without_mixing_their_peer_info() {
    let board = Board::create(3).unwrap();
    let run = |rank: usize| {
        let cycle = |cycle: i32| {
            let member = Member::join(board.clone(), rank).unwrap();
            let peers = member.exchange(SegmentId(cycle * 3 + rank as i32)).unwrap();
            member.confirm().unwrap();
            member.finish();
            peers
        };
        (0..300).map(cycle).collect::<Vec<_>>()
    };
    let seen = thread::scope(|scope| {
        let ranks = [0, 1, 2].map(|rank| scope.spawn(move || run(rank)));
        ranks.map(|rank| rank.join().unwrap())
    });
    assert!(seen[0] == seen[1] && seen[1] == seen[2]);
    for (index, peer) in seen[0].iter().flatten().enumerate() {
        assert_eq!(peer.inbox, Some(SegmentId(index as i32)));
    }
}

#[test]
fn peer_state_follows_the_cycle() {
    let (board, [observer, other]) = members();
    assert_eq!(observer.peer_state(1), PeerState::Running);
    other.begin_finalize();
    assert_eq!(observer.peer_state(1), PeerState::Finalizing);
    let _next = Member::join(board.clone(), 1).unwrap();
    board.end(1, &ExitReason::Exited(0));
    assert_eq!(observer.peer_state(1), PeerState::Finished);
    let lost = PeerState::Lost("exited without calling MPI.Finalize".into());
    assert_eq!(Member::join(board, 0).unwrap().peer_state(1), lost);
}

#[test]
fn the_first_failure_stands() {
    let (board, [done, _, _]) = members();
    done.finish();
    board.end(0, &ExitReason::Exited(4));
    assert_eq!(board.failure(), None);
    board.end(2, &ExitReason::Threw("é".repeat(900)));
    board.end(2, &ExitReason::Exited(1));
    board.end(1, &ExitReason::Killed(9));
    let failure = board.failure().unwrap();
    assert_eq!((failure.rank, failure.exit_reason.job_status()), (2, 1));
    assert!(failure.why.starts_with("threw ééé"), "{}", failure.why);
}

#[test]
fn a_rank_that_exits_before_init_fails_those_in_it() {
    let board = Board::create(2).unwrap();
    board.end(1, &ExitReason::Exited(0));
    assert_eq!(board.failure(), None);
    let member = Member::join(board.clone(), 0).unwrap();
    assert_eq!(
        member.exchange(SegmentId(1)).unwrap_err().to_string(),
        "rank 0 cannot start, because rank 1 exited before calling MPI.Init"
    );
    assert_eq!(board.failure().unwrap().rank, 1);
}

#[test]
fn a_reused_pid_is_not_mistaken_for_the_rank() {
    let (board, [observer, _]) = members();
    let mut stranger = Command::new("sleep").arg("60").spawn().unwrap();
    let started_at_another_time = u64::MAX << 32 | u64::from(stranger.id());
    (board.entries()[1].process).store(started_at_another_time, SeqCst);
    observer.check_processes();
    stranger.kill().and_then(|()| stranger.wait()).unwrap();
    assert!(matches!(observer.peer_state(1), PeerState::Lost(_)));
    assert_eq!(observer.peer_state(0), PeerState::Running);
}

#[test]
fn ranks_meet_by_name_and_free_the_name() {
    let name = &unique_name();
    let start = || {
        thread::scope(|scope| {
            let ranks = [2, 1, 0].map(|rank| scope.spawn(move || discover(name, rank, 3, TIMEOUT)));
            ranks.map(|rank| rank.join().unwrap().unwrap())
        })
    };
    let (first, second) = (start(), start());
    assert!(first.iter().all(|board| board.id() == first[0].id()));
    assert!(second.iter().all(|board| board.id() != first[0].id()));
}

#[test]
fn discovery_names_those_who_never_came() {
    let failure = |rank| discover(&unique_name(), rank, 5, Duration::ZERO).unwrap_err();
    assert!(failure(0).to_string().contains("ranks 1-4 of 5 never came"));
    assert!(failure(3).to_string().contains("rank 0 of 5 never came"));
    assert!(failure(5).to_string().contains("no rank 5"));
}

#[test]
fn another_layout_version_is_refused() {
    let board = Board::create(1).unwrap();
    let raw = Segment::attach(board.id()).unwrap();
    words(&raw)[1].fetch_add(1, SeqCst);
    let refusal = Board::attach(board.id()).unwrap_err().to_string();
    assert!(refusal.contains("has layout version"), "{refusal}");
    assert!(Board::attach(Segment::create(8).unwrap().id()).is_err());
    assert!(Board::create(MAX_RANKS + 1).is_err());
}

#[test]
fn a_deadlock_is_reported_once() {
    let (board, [first, second]) = members();
    first.publish(&blocked_in(receive(1, 5)));
    second.publish(&blocked_in(receive(0, 6)));
    assert_eq!(first.deadlock_report(), None);
    let block_since = |moved_at: u64| {
        for entry in board.entries() {
            entry.blocked.write(Beat {
                at: moved_at + 5 * SECOND,
                moved_at,
                quiet_since: moved_at,
            });
        }
    };
    block_since(monotonic_nanos());
    let report = second.deadlock_report().unwrap();
    let expected = "  rank 0: Recv from rank 1, tag 5, on COMM_WORLD at Main.java:7\n  \
                    rank 1: Recv from rank 0, tag 6, on COMM_WORLD at Main.java:7\n\
                    Cycle: rank 0 waits for rank 1, which waits for rank 0.";
    assert!(report.contains(expected), "{report}");
    assert_eq!(first.deadlock_report(), None);
    block_since(monotonic_nanos());
    assert!(first.deadlock_report().is_some(), "a second deadlock");
    second.withdraw();
    assert!(board.report().ends_with("rank 1: in MPI.Init"));
}

#[test]
fn a_blocked_state_too_large_for_its_entry_keeps_its_first_waits() {
    let (_board, [member]) = members();
    let waits: Vec<_> = (0..1000).map(|tag| receive(0, tag)).collect();
    member.publish(&BlockedState {
        waits: waits.clone(),
        ..BlockedState::default()
    });
    let kept = member.blocked_state(0).unwrap().waits;
    assert!(kept.len() > 20 && waits.starts_with(&kept));
}

fn words(segment: &Segment) -> &[AtomicU64] {
    // SAFETY: the segment is page-aligned and holds this many words.
    unsafe { std::slice::from_raw_parts(segment.base().cast().as_ptr(), segment.len() / 8) }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn arbitrary_bytes_on_the_board_cause_no_panic(
        peers in any::<[u8; 3]>(),
        damage in prop::collection::vec(
            (0..4usize, prop_oneof![0..16usize, 93..104usize, 0..512usize],
             prop_oneof![any::<u64>(), 0..9u64, Just(u64::MAX)]),
            1..200,
        ),
    ) {
        let (board, members) = members::<3>();
        for (member, peer) in members.iter().zip(peers) {
            member.publish(&blocked_in(receive(usize::from(peer % 5), 0)));
        }
        let raw = Segment::attach(board.id()).unwrap();
        for (part, word, value) in damage {
            let start = part.checked_sub(1).map_or(0, |rank| 16 + rank * 512);
            words(&raw)[start + word].store(value, SeqCst);
        }
        prop_assert!(Board::attach(board.id()).ok().is_none_or(|it| it.size() == 3));
        prop_assert!(board.failure().is_none_or(|it| it.rank < 3 && it.exit_reason.job_status() < 256));
        prop_assert!(!board.report().is_empty());
        for (rank, member) in members.iter().enumerate() {
            member.check_processes();
            let _ = (member.peer_state(rank), member.blocked_state(rank), member.deadlock_report());
            member.publish(&blocked_in(receive(0, 0)));
            member.finish();
            let _ = Member::join(board.clone(), rank);
            board.end(rank, &ExitReason::Threw("x".into()));
        }
    }
}
