//! No waiting thread misses its event, and some thread always polls for those that are parked.

use super::rank::{Rank, check, spawn};
use crate::endpoint::Outcome;

/// Runs `program` beside the rank's progress thread, and then closes the rank.
fn with_progress_thread(rank: Rank, program: impl FnOnce(&Rank) + Send + 'static) {
    let same = rank.clone();
    let program = spawn(move || {
        program(&same);
        same.thread(true).close();
    });
    rank.run_progress_thread();
    program.join().unwrap();
}

/// One thread sleeps on the doorbell and the other parks. The second message is sent only once the
/// first one's receiver has ended, so that it cannot make up for a lost wake.
fn wake_two_in_turn(order: [usize; 2]) {
    check(1, move |[receiver, sender]| {
        with_progress_thread(receiver, move |receiver| {
            let mut threads = [0, 1].map(|tag| {
                let thread = receiver.thread(true);
                Some(spawn(move || thread.expect(tag, 1)))
            });
            loom::thread::yield_now();
            for tag in order {
                sender.thread(true).send(tag as i32, 1);
                threads[tag].take().unwrap().join().unwrap();
            }
        });
    });
}

#[test]
fn the_sleeper_wakes_a_parked_thread() {
    wake_two_in_turn([1, 0]);
}

#[test]
fn the_progress_thread_takes_over_when_the_sleeper_leaves() {
    wake_two_in_turn([0, 1]);
}

#[test]
fn the_progress_thread_polls_for_a_caller_that_may_not_block() {
    check(2, |[receiver, sender]| {
        with_progress_thread(receiver, move |receiver| {
            let sender = spawn(move || sender.thread(true).send(0, 1));
            receiver.thread(false).expect(0, 1);
            sender.join().unwrap();
        });
    });
}

/// No fragment rings the doorbell for this event.
#[test]
fn a_cancel_from_another_thread_wakes_the_sleeper_or_a_parked_thread() {
    for may_block in [true, false] {
        check(2, move |[rank, _]| {
            let (waiter, canceller) = (rank.thread(may_block), rank.thread(true));
            let ticket = waiter.post(None);
            let canceller = spawn(move || assert!(canceller.enter().cancel(ticket).unwrap()));
            assert_eq!(waiter.collect(ticket).0, Outcome::Cancelled);
            canceller.join().unwrap();
        });
    }
}

/// A probe has no request, and is woken by its watch.
#[test]
fn a_parked_probe_is_woken_by_its_message() {
    check(2, |[receiver, sender]| {
        with_progress_thread(receiver, move |receiver| {
            let sender = spawn(move || sender.thread(true).send(0, 1));
            assert_eq!(receiver.thread(false).probe(0).bytes, 1);
            sender.join().unwrap();
        });
    });
}
