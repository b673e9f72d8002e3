//! Announcements, grants, cancels and credit: whichever notices cross, both ranks finish, and each
//! message arrives whole and once, or is cancelled.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::rank::{Thread, check, payload, spawn};
use crate::endpoint::{Message, Mode, Outcome};

/// It is announced with a head of one fragment, and the rest takes two.
const LONG: usize = 600;
/// A window holds two.
const SHORT: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum Race {
    /// A receive matches the message while the sender cancels it.
    Match,
    /// The receiver grants the message on being urged, and has no receive for it yet.
    Urge,
}

fn cancel(race: Race, mode: Mode, seen: Arc<[AtomicBool; 2]>) {
    let send = move |sender: Thread| {
        let ticket = sender.isend(&Message {
            mode,
            ..sender.message(1, LONG)
        });
        match race {
            Race::Match => sender.send(0, 0),
            Race::Urge => sender.enter().state().unwrap().outgoing.urge_all(),
        }
        sender.enter().cancel(ticket).unwrap();
        if race == Race::Urge {
            sender.send(0, 0);
        }
        let outcome = sender.collect(ticket).0;
        sender.send(1, 1);
        outcome
    };
    check(1, move |ranks| {
        let [sender, receiver] = ranks.map(|it| it.thread(true));
        let sender = spawn(move || send(sender));
        receiver.expect(0, 0);
        let first = receiver.collect(receiver.post(None)).1;
        let is_delivered = first == payload(1, LONG);
        match is_delivered {
            true => receiver.expect(1, 1),
            false => assert_eq!(first, payload(1, 1)),
        }
        let outcome = if is_delivered {
            Outcome::Delivered
        } else {
            Outcome::Cancelled
        };
        assert_eq!(sender.join().unwrap(), outcome);
        receiver.assert_nothing_is_left();
        seen[usize::from(is_delivered)].store(true, Relaxed);
    });
}

#[test]
fn a_grant_crosses_a_cancel() {
    let seen = Arc::<[AtomicBool; 2]>::default();
    cancel(Race::Match, Mode::Standard, seen.clone());
    cancel(Race::Match, Mode::Synchronous, seen.clone());
    cancel(Race::Urge, Mode::Standard, seen.clone());
    assert!(
        seen.iter().all(|it| it.load(Relaxed)),
        "one outcome is never tried"
    );
}

#[test]
fn credit_crosses_a_request_for_it() {
    check(1, |ranks| {
        let [sender, receiver] = ranks.map(|it| it.thread(true));
        let sender = spawn(move || (0..4).for_each(|tag| sender.send(tag, SHORT)));
        for tag in 0..4 {
            assert_eq!(receiver.collect(receiver.post(None)).1, payload(tag, SHORT));
        }
        sender.join().unwrap();
        receiver.assert_nothing_is_left();
    });
}

#[test]
fn a_sender_that_is_refused_credit_still_gets_a_later_message_through() {
    check(1, |ranks| {
        let [sender, receiver] = ranks.map(|it| it.thread(true));
        receiver.enter().state().unwrap().incoming.set_allowance(0);
        let sender = spawn(move || {
            for tag in 0..5 {
                sender.isend(&sender.message(tag, SHORT));
            }
            sender.expect(0, 0);
        });
        (0..5).rev().for_each(|tag| receiver.expect(tag, SHORT));
        receiver.send(0, 0);
        sender.join().unwrap();
        receiver.assert_nothing_is_left();
    });
}

#[test]
fn ranks_that_send_to_each_other_first_grant_each_others_urges() {
    let exchange = |thread: Thread| {
        thread.send(0, LONG);
        thread.expect(0, LONG);
    };
    check(1, move |ranks| {
        let [first, second] = ranks.map(|it| it.thread(true));
        let second = spawn(move || exchange(second));
        exchange(first);
        second.join().unwrap();
    });
}
