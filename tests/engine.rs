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
use sysvdev::datatype::Element;
use sysvdev::endpoint::{
    Capacity, Endpoint, EndpointGuard, Envelope, Error, Fault, Message, Mode, NativeThread,
    Outcome, Pattern, Settings, SharedRecvBuffer, Ticket,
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
    fn enter(&self) -> EndpointGuard<'_> {
        self.endpoint.enter(&NativeThread).unwrap()
    }

    fn send(&self, to: usize, tag: i32, bytes: usize) {
        let message = Message::of_bytes(to, tag, 0, bytes);
        self.enter()
            .send(&message, &payload(tag, bytes)[..])
            .unwrap();
    }

    fn expect(&self, from: usize, tag: i32, bytes: usize) {
        let mut buffer = Bytes::new(bytes);
        let received = self.enter().receive(
            &pattern(from, tag),
            capacity(bytes),
            &mut buffer,
            false,
            result,
        );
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

fn test(guard: &mut EndpointGuard, ticket: Ticket) -> Result<bool, Error> {
    let mut is_complete = false;
    guard.select(&[ticket], (1, 1), Some(Duration::ZERO), |_| {
        is_complete = true
    })?;
    Ok(is_complete)
}

/// Runs the body on each rank, with a deadline, and closes the endpoints.
fn job(size: usize, inbox_bytes: usize, cap: Option<usize>, body: fn(&Rank)) {
    let (board, barrier) = (Board::create(size).unwrap(), Arc::new(Barrier::new(size)));
    let (finished, results) = mpsc::channel();
    for number in 0..size {
        let (board, barrier, finished) = (board.clone(), barrier.clone(), finished.clone());
        let run = move || {
            let settings = Settings::new(cap, 128 << 10, size, 2);
            let (endpoint, _) = common::open(board, number, inbox_bytes, settings);
            let rank = Arc::new(Rank {
                number,
                endpoint,
                barrier,
            });
            let same = rank.clone();
            let progress_thread = thread::spawn(move || same.endpoint.run_progress_thread());
            body(&rank);
            rank.enter().finalize().unwrap();
            progress_thread.join().unwrap();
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
        job(3, inbox_bytes, None, |rank| {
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
    job(2, ROOMY, Some(1000), |rank| {
        rank.send(1 - rank.number, 1, 8 << 20);
        rank.expect(1 - rank.number, 1, 8 << 20);
    });
}

#[test]
fn a_sender_that_fills_the_cap_does_not_shut_out_another() {
    job(3, ROOMY, Some(1 << 20), |rank| match rank.number {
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
                .isend(&message, &payload(0, 2 << 20)[..])
                .unwrap();
            rank.barrier.wait();
        }
    });
}

#[test]
fn polling_completes_a_send_to_a_receiver_that_makes_no_call() {
    job(2, ROOMY, None, |rank| {
        let bytes = 8 << 20;
        let ticket = if rank.number == 0 {
            rank.enter()
                .isend(&Message::of_bytes(1, 0, 0, bytes), &payload(0, bytes)[..])
        } else {
            rank.enter().post(
                &pattern(0, 0),
                capacity(bytes),
                Some(Bytes::new(bytes).share()),
                None,
            )
        };
        let ticket = ticket.unwrap();
        while rank.number == 0 && !test(&mut rank.enter(), ticket).unwrap() {}
        rank.barrier.wait();
        assert_eq!(
            rank.enter()
                .collect(ticket, false, |_| {}, result)
                .unwrap()
                .1,
            Outcome::Delivered
        );
    });
}

#[test]
fn an_isend_arrives_while_its_sender_makes_no_call() {
    job(2, ROOMY, None, |rank| {
        for tag in (0..600).filter(|_| rank.number == 0) {
            let bytes = if tag % 200 == 0 { 4 << 20 } else { 8 };
            let message = Message::of_bytes(1, tag, 0, bytes);
            rank.enter()
                .isend(&message, &payload(tag, bytes)[..])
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
    job(2, ROOMY, None, |rank| {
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
            let ticket = rank.enter().post(
                &pattern(0, -1),
                capacity(4 << 20),
                Some(buffer.share()),
                None,
            );
            rank.barrier.wait();
            rank.enter()
                .collect(ticket.unwrap(), false, |_| {}, result)
                .unwrap();
            assert!(*buffer.0.lock().unwrap() == payload(-1, 4 << 20));
            (0..3000).for_each(|tag| rank.expect(0, tag, 100));
        }
    });
}

#[test]
fn stalled_receivers_do_not_starve_another_of_the_pool() {
    job(10, ROOMY, None, |rank| {
        if rank.number == 0 {
            for to in 2..10 {
                let message = Message::of_bytes(to, 0, 0, 2 << 20);
                rank.enter()
                    .isend(&message, &payload(0, 2 << 20)[..])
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
    job(1, ROOMY, None, |rank| {
        for bytes in [9, 3 << 20] {
            rank.send(0, 1, bytes);
            rank.send(0, 1, 8);
            let mut buffer = Bytes::new(8);
            let received =
                rank.enter()
                    .receive(&pattern(0, 1), capacity(8), &mut buffer, false, result);
            let (envelope, outcome) = received.unwrap();
            assert_eq!((envelope.bytes, outcome), (bytes, Outcome::Diverted(None)));
            assert_eq!(*buffer.0.lock().unwrap(), [0; 8]);
            rank.expect(0, 1, 8);
        }
    });
}

#[test]
fn an_unmatched_synchronous_send_can_be_cancelled() {
    job(2, ROOMY, None, |rank| {
        if rank.number == 0 {
            let message = Message {
                mode: Mode::Synchronous,
                ..Message::of_bytes(1, 1, 0, 3)
            };
            let mut guard = rank.enter();
            let ticket = guard.isend(&message, &[9; 3][..]).unwrap();
            guard.cancel(ticket).unwrap();
            assert_eq!(
                guard.collect(ticket, false, |_| {}, result).unwrap().1,
                Outcome::Cancelled
            );
            drop(guard);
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
    job(2, ROOMY, None, |rank| {
        if rank.number == 0 {
            let is_finalized = |error: Error| matches!(error.fault(), Fault::Finalized { rank: 1 });
            assert!(is_finalized(
                rank.enter().probe(&pattern(1, 0), true).unwrap_err()
            ));
            let message = Message {
                mode: Mode::Synchronous,
                ..Message::of_bytes(1, 1, 0, 0)
            };
            let mut guard = rank.enter();
            let ticket = guard.isend(&message, &[][..]).unwrap();
            assert!(is_finalized(guard.send(&message, &[][..]).unwrap_err()));
            guard.cancel(ticket).unwrap();
            assert_eq!(
                guard.collect(ticket, false, |_| {}, result).unwrap().1,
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
    (0..2048u64, numbers).prop_map(|(kind_element_and_place, [bytes, len, immediate, line])| {
        [
            kind_element_and_place << 32 | line << 43,
            0,
            bytes | len << 36,
            immediate,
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
        let settings = Settings::new(Some(1 << 20), 1 << 10, 1, 1);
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
        let mut guard = endpoint.enter(&NativeThread).unwrap();
        let mut errors = vec![Inbox::open(segment.clone(), 0, 1).err().map(Error::from)];
        for bytes in [0, 20, 50_000] {
            let sink = Some(Bytes::new(bytes).share());
            let ticket = guard.post(&Pattern::default(), capacity(bytes), sink, None).unwrap();
            errors.push(test(&mut guard, ticket).err());
            errors.push(guard.isend(&Message::of_bytes(0, 0, 0, bytes), &vec![1; bytes][..]).err());
        }
        for error in errors.into_iter().flatten() {
            let is_explained = matches!(error.fault(), Fault::Transport(_) | Fault::OutOfMemory { .. });
            prop_assert!(is_explained, "{error}");
        }
    }
}
