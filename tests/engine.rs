//! The engine's promises, with threads as ranks.

mod common;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Barrier, mpsc};
use std::time::Duration;
use std::{panic, slice, thread};

use common::Bytes;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sysvdev::endpoint::{
    Anonymous, Capacity, Destination, Element, Endpoint, Envelope, Error, Fault, Message, Mode,
    Outcome, Pattern, Session, Settings,
};
use sysvdev::job::Board;
use sysvdev::sysv::Segment;
use sysvdev::transport::{Geometry, Inbox};

const DEADLINE: Duration = Duration::from_secs(60);
const ROOMY: usize = usize::MAX;
const TIGHT: usize = 0;
const SIZES: [usize; 10] = [0, 1, 32, 33, 256, 257, 32768, 32769, 300_001, 5 << 20];

struct Rank {
    number: usize,
    endpoint: Endpoint,
    /// Orders the ranks without a message.
    barrier: Arc<Barrier>,
}

impl Rank {
    fn enter(&self) -> Session<'_> {
        self.endpoint.enter(&Anonymous).unwrap()
    }

    fn send(&self, to: usize, tag: i32, bytes: usize) {
        let message = Message::of_bytes(to, tag, 0, bytes);
        self.enter()
            .send(&message, &payload(tag, bytes)[..])
            .unwrap();
    }

    fn expect(&self, from: usize, tag: i32, bytes: usize) {
        let mut buffer = Bytes::new(bytes);
        let received =
            self.enter()
                .receive(&pattern(from, tag), capacity(bytes), &mut buffer, result);
        let (envelope, outcome) = received.unwrap();
        assert_eq!((envelope.bytes, outcome), (bytes, Outcome::Delivered));
        assert!(
            *buffer.0.lock().unwrap() == payload(tag, bytes),
            "tag {tag} of {bytes} bytes"
        );
    }
}

fn payload(tag: i32, bytes: usize) -> Vec<u8> {
    let period = Vec::from_iter((0..251).map(|n| (n + tag) as u8));
    let mut payload = period.repeat(bytes / 251 + 1);
    payload.truncate(bytes);
    payload
}

fn pattern(source: usize, tag: i32) -> Pattern {
    Pattern {
        source: Some(source),
        tag: Some(tag),
        ..Pattern::default()
    }
}

fn capacity(bytes: usize) -> Capacity {
    Capacity {
        element: Element::Byte,
        bytes,
    }
}

fn result(envelope: &Envelope, outcome: Outcome) -> (Envelope, Outcome) {
    (*envelope, outcome)
}

/// Runs the body on each rank, with a deadline, and closes the endpoints.
fn job(size: usize, inbox_bytes: usize, cap: usize, body: fn(&Rank)) {
    let (board, barrier) = (Board::create(size).unwrap(), Arc::new(Barrier::new(size)));
    let (finished, results) = mpsc::channel();
    for number in 0..size {
        let (board, barrier, finished) = (board.clone(), barrier.clone(), finished.clone());
        let run = move || {
            let settings = Settings::new(cap, 128 << 10, size);
            let (endpoint, _) = common::open(board, number, inbox_bytes, settings);
            let rank = Arc::new(Rank {
                number,
                endpoint,
                barrier,
            });
            let attended = rank.clone();
            let attendant = thread::spawn(move || attended.endpoint.attend());
            body(&rank);
            rank.enter().close().unwrap();
            attendant.join().unwrap();
        };
        thread::spawn(move || {
            finished.send(panic::catch_unwind(panic::AssertUnwindSafe(run)).is_ok())
        });
    }
    for _ in 0..size {
        assert_eq!(results.recv_timeout(DEADLINE), Ok(true));
    }
}

#[test]
fn every_rank_sends_to_all_before_it_receives_in_reverse() {
    for inbox_bytes in [ROOMY, TIGHT] {
        job(3, inbox_bytes, 1 << 30, |rank| {
            let messages = || (0..3).flat_map(|peer| (0..SIZES.len()).map(move |nth| (peer, nth)));
            messages().for_each(|(to, nth)| rank.send(to, nth as i32, SIZES[nth]));
            messages()
                .rev()
                .for_each(|(from, nth)| rank.expect(from, nth as i32, SIZES[nth]));
        });
    }
}

#[test]
fn one_message_may_pass_the_cap() {
    job(2, ROOMY, 1000, |rank| {
        rank.send(1 - rank.number, 1, 8 << 20);
        rank.expect(1 - rank.number, 1, 8 << 20);
    });
}

#[test]
fn a_sender_that_fills_the_cap_does_not_shut_out_another() {
    job(3, ROOMY, 1 << 20, |rank| match rank.number {
        0 => {
            while rank.enter().probe(&pattern(2, 0), false).unwrap().is_none() {}
            rank.barrier.wait();
            rank.expect(1, 2, 4);
            rank.expect(1, 1, 4);
            rank.expect(2, 0, 2 << 20);
        }
        1 => {
            rank.barrier.wait();
            (1..=2).for_each(|tag| rank.send(0, tag, 4));
        }
        _ => {
            let message = Message::of_bytes(0, 0, 0, 2 << 20);
            rank.enter()
                .start_send(&message, &payload(0, 2 << 20)[..], false)
                .unwrap();
            rank.barrier.wait();
        }
    });
}

#[test]
fn polling_completes_a_send_to_a_receiver_that_makes_no_call() {
    job(2, ROOMY, 1 << 30, |rank| {
        let bytes = 8 << 20;
        let ticket = if rank.number == 0 {
            rank.enter().start_send(
                &Message::of_bytes(1, 0, 0, bytes),
                &payload(0, bytes)[..],
                false,
            )
        } else {
            rank.enter().post(
                &pattern(0, 0),
                capacity(bytes),
                Some(Bytes::new(bytes).share()),
            )
        };
        let ticket = ticket.unwrap();
        let poll = || {
            rank.enter()
                .select(&[Some(ticket)], Some(Duration::ZERO))
                .unwrap()
        };
        while rank.number == 0 && poll().is_none() {}
        rank.barrier.wait();
        assert_eq!(
            rank.enter().collect(ticket, |_| {}, result).unwrap().1,
            Outcome::Delivered
        );
    });
}

#[test]
fn an_isend_arrives_while_its_sender_makes_no_call() {
    job(2, ROOMY, 1 << 30, |rank| {
        for tag in (0..600).filter(|_| rank.number == 0) {
            let bytes = if tag % 200 == 0 { 4 << 20 } else { 8 };
            let message = Message::of_bytes(1, tag, 0, bytes);
            rank.enter()
                .start_send(&message, &payload(tag, bytes)[..], false)
                .unwrap();
        }
        rank.barrier.wait();
        for tag in (0..600).filter(|_| rank.number == 1) {
            rank.expect(0, tag, if tag % 200 == 0 { 4 << 20 } else { 8 });
        }
        rank.barrier.wait();
    });
}

#[test]
fn short_and_expected_messages_leave_while_the_receiver_makes_no_call() {
    job(2, ROOMY, 1 << 30, |rank| {
        if rank.number == 0 {
            (0..3000).for_each(|tag| rank.send(1, tag, 100));
            let message = Message {
                mode: Mode::Synchronous,
                ..Message::of_bytes(1, -1, 0, 4 << 20)
            };
            rank.enter()
                .send(&message, &payload(-1, 4 << 20)[..])
                .unwrap();
            rank.barrier.wait();
        } else {
            let mut buffer = Bytes::new(4 << 20);
            let ticket =
                rank.enter()
                    .post(&pattern(0, -1), capacity(4 << 20), Some(buffer.share()));
            rank.barrier.wait();
            rank.enter()
                .collect(ticket.unwrap(), |_| {}, result)
                .unwrap();
            assert!(*buffer.0.lock().unwrap() == payload(-1, 4 << 20));
            (0..3000).for_each(|tag| rank.expect(0, tag, 100));
        }
    });
}

#[test]
fn stalled_receivers_do_not_starve_another_of_the_pool() {
    job(10, ROOMY, 1 << 30, |rank| {
        if rank.number == 0 {
            for to in 2..10 {
                let message = Message::of_bytes(to, 0, 0, 2 << 20);
                rank.enter()
                    .start_send(&message, &payload(0, 2 << 20)[..], false)
                    .unwrap();
            }
            rank.send(1, 0, 2 << 20);
        } else if rank.number == 1 {
            rank.expect(0, 0, 2 << 20);
        }
        rank.barrier.wait();
        if rank.number > 1 {
            rank.expect(0, 0, 2 << 20);
        }
    });
}

#[test]
fn a_message_that_is_too_long_leaves_the_buffer_and_the_channel_alone() {
    job(1, ROOMY, 1 << 30, |rank| {
        for bytes in [9, 3 << 20] {
            rank.send(0, 1, bytes);
            rank.send(0, 1, 8);
            let mut buffer = Bytes::new(8);
            let received = rank
                .enter()
                .receive(&pattern(0, 1), capacity(8), &mut buffer, result);
            let (envelope, outcome) = received.unwrap();
            assert_eq!((envelope.bytes, outcome), (bytes, Outcome::Diverted(None)));
            assert_eq!(*buffer.0.lock().unwrap(), [0; 8]);
            rank.expect(0, 1, 8);
        }
    });
}

#[test]
fn an_unmatched_synchronous_send_can_be_cancelled() {
    job(2, ROOMY, 1 << 30, |rank| {
        if rank.number == 0 {
            let message = Message {
                mode: Mode::Synchronous,
                ..Message::of_bytes(1, 1, 0, 3)
            };
            let mut session = rank.enter();
            let ticket = session.start_send(&message, &[9; 3][..], false).unwrap();
            session.cancel(ticket).unwrap();
            assert_eq!(
                session.collect(ticket, |_| {}, result).unwrap().1,
                Outcome::Cancelled
            );
            drop(session);
            rank.send(1, 1, 5);
        }
        rank.barrier.wait();
        if rank.number == 1 {
            rank.expect(0, 1, 5);
        }
    });
}

#[test]
fn a_wait_for_a_finalized_rank_fails() {
    job(2, ROOMY, 1 << 30, |rank| {
        if rank.number == 0 {
            let is_finalized = |error: Error| matches!(error.fault(), Fault::Finalized { rank: 1 });
            assert!(is_finalized(
                rank.enter().probe(&pattern(1, 0), true).unwrap_err()
            ));
            let message = Message {
                mode: Mode::Synchronous,
                ..Message::of_bytes(1, 1, 0, 0)
            };
            let mut session = rank.enter();
            let ticket = session.start_send(&message, &[][..], false).unwrap();
            assert!(is_finalized(session.send(&message, &[][..]).unwrap_err()));
            session.cancel(ticket).unwrap();
            assert_eq!(
                session.collect(ticket, |_| {}, result).unwrap().1,
                Outcome::Cancelled
            );
        }
    });
}

fn words(segment: &Segment) -> &[AtomicU64] {
    // SAFETY: the segment is aligned and this long, and any bits are valid atomics.
    unsafe { slice::from_raw_parts(segment.base().cast().as_ptr(), segment.len() / 8) }
}

#[test]
fn another_layout_version_is_refused() {
    let segment = Arc::new(Segment::create(Geometry::within(1, TIGHT).bytes()).unwrap());
    assert!(Inbox::open(segment.clone(), 0, 1).is_err());
    Inbox::format(segment.clone(), 0, 1).unwrap();
    words(&segment)[1].store(99, Relaxed);
    let refusal = Inbox::open(segment, 0, 1).err().unwrap().to_string();
    assert!(refusal.contains("layout 99"), "{refusal}");
}

/// A slot that is nearly well formed gets further than random bytes do.
fn slot() -> impl Strategy<Value = [u64; 4]> {
    let number = || prop_oneof![4 => 0..40u64, 2 => 0..70_000u64, 1 => any::<u64>()];
    let numbers = [number(), number(), number(), number()];
    (0..1024u64, numbers).prop_map(|(kind_element_and_place, [bytes, len, note, line])| {
        [
            kind_element_and_place << 32 | line << 42,
            0,
            bytes | len << 36,
            note,
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(3), ..Default::default() })]

    /// Every access to the segment and the buffers is bounds-checked, so a stray one would panic.
    #[test]
    fn arbitrary_bytes_in_an_inbox_give_errors_and_no_stray_access(
        slots in prop::collection::vec(slot(), 0..6),
        scribbles in prop::collection::vec((0..130usize, any::<u64>()), 0..4),
        (inbox_bytes, slot_count) in prop::sample::select(vec![(TIGHT, 4), (200_000, 16)]),
    ) {
        let settings = Settings::new(1 << 20, 1 << 10, 1);
        let (endpoint, segment) = common::open(Board::create(1).unwrap(), 0, inbox_bytes, settings);
        let words = words(&segment);
        let (active_bits, first_slot) = (256 / 8, (512 + 128) / 8);
        words[active_bits].store(1, Relaxed);
        for (position, mut slot) in slots.into_iter().enumerate() {
            let place = position * (74 * position + 101) % slot_count;
            slot[0] |= position as u64 + 1;
            for (cell, word) in words[first_slot + 8 * place..].iter().zip(slot) {
                cell.store(word, Relaxed);
            }
        }
        for (word, value) in scribbles {
            words[word].store(value, Relaxed);
        }
        let mut session = endpoint.enter(&Anonymous).unwrap();
        let mut errors = vec![Inbox::open(segment.clone(), 0, 1).err().map(Error::from)];
        for bytes in [0, 20, 50_000] {
            let sink = Some(Bytes::new(bytes).share());
            let ticket = session.post(&Pattern::default(), capacity(bytes), sink).unwrap();
            errors.push(session.select(&[Some(ticket)], Some(Duration::ZERO)).err());
            errors.push(session.start_send(&Message::of_bytes(0, 0, 0, bytes), &vec![1; bytes][..], false).err());
        }
        for error in errors.into_iter().flatten() {
            let is_explained = matches!(error.fault(), Fault::Transport(_) | Fault::OutOfMemory { .. });
            prop_assert!(is_explained, "{error}");
        }
    }
}
