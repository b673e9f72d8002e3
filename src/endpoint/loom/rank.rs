//! A job of two ranks for one run of a model, and the threads that call them.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Wake, Waker};
use std::time::Duration;

use loom::sync::{Condvar, Mutex};
use loom::thread::{Builder, JoinHandle};

use crate::datatype::Element;
use crate::endpoint::arrival::BufferPolicy;
use crate::endpoint::{
    CallSite, Caller, Capacity, Endpoint, EndpointGuard, Envelope, Error, Message, Outcome,
    Pattern, Settings, Ticket,
};
use crate::job::{Board, Member};
use crate::sysv::Segment;
use crate::transport::{Geometry, Inbox, Links, Sleeper};

/// It makes windows of 1024 bytes. A ring has four slots, and a fragment up to 256 bytes.
const BUFFER_CAP: usize = 2048;
const STACK_WORDS: usize = 32 << 10;

/// Runs `model` on the two ranks, in the interleavings with up to so many preemptions.
pub fn check(preemptions: usize, model: impl Fn([Rank; 2]) + Send + Sync + 'static) {
    let board = Board::create(2).unwrap();
    let members = [0, 1].map(|rank| Arc::new(Member::join(board.clone(), rank).unwrap()));
    let segments =
        [0, 1].map(|_| Arc::new(Segment::create(Geometry::within(2, 0).bytes()).unwrap()));
    let settings = Settings::new(Some(BUFFER_CAP), BUFFER_CAP, 2, 1);
    let run = Arc::new(move || {
        let inboxes = [0, 1].map(|rank| Inbox::for_loom(segments[rank].clone(), rank, 2));
        model([0, 1].map(|rank| Rank {
            endpoint: Arc::new(Endpoint::new(
                members[rank].clone(),
                Links::new(rank, &inboxes),
                settings,
            )),
            peer: 1 - rank,
            threads: Arc::default(),
        }));
    });
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(preemptions);
    builder.max_branches = 10_000;
    builder.check(move || {
        // Loom's first thread has a small stack.
        let run = run.clone();
        spawn(move || run()).join().unwrap();
    });
}

pub fn spawn<T: Send + 'static>(body: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    (Builder::new().stack_size(STACK_WORDS))
        .spawn(body)
        .unwrap()
}

#[derive(Clone)]
pub struct Rank {
    endpoint: Arc<Endpoint>,
    peer: usize,
    /// Addresses would not do as ids, since their order differs between runs.
    threads: Arc<AtomicU64>,
}

impl Rank {
    pub fn thread(&self, may_block: bool) -> Thread {
        Thread {
            id: self.threads.fetch_add(1, Relaxed),
            rank: self.clone(),
            may_block,
            permit: Arc::default(),
        }
    }

    pub fn run_progress_thread(&self) {
        self.endpoint.run_progress_thread();
    }
}

#[derive(Default)]
struct Permit(Mutex<bool>, Condvar);

impl Wake for Permit {
    fn wake(self: Arc<Self>) {
        *self.0.lock().unwrap() = true;
        self.1.notify_one();
    }
}

/// One of the program's threads. It exchanges messages with the other rank.
pub struct Thread {
    rank: Rank,
    id: u64,
    may_block: bool,
    permit: Arc<Permit>,
}

impl Caller for Thread {
    fn site(&self) -> CallSite {
        unreachable!("no model lasts until a review")
    }

    fn id(&self) -> Result<u64, Error> {
        Ok(self.id)
    }

    fn waker(&self) -> Result<Waker, Error> {
        Ok(self.permit.clone().into())
    }

    fn park(&self, _: Option<Duration>) {
        let mut permit = self.permit.0.lock().unwrap();
        while !std::mem::take(&mut *permit) {
            permit = self.permit.1.wait(permit).unwrap();
        }
    }

    fn may_block(&self) -> bool {
        self.may_block
    }
}

pub fn payload(tag: i32, bytes: usize) -> Vec<u8> {
    (0..bytes).map(|at| (at % 251) as u8 ^ tag as u8).collect()
}

impl Thread {
    pub fn enter(&self) -> EndpointGuard<'_> {
        self.rank.endpoint.enter(self).unwrap()
    }

    pub fn message(&self, tag: i32, bytes: usize) -> Message {
        Message::of_bytes(self.rank.peer, tag, 0, bytes)
    }

    pub fn send(&self, tag: i32, bytes: usize) {
        (self
            .enter()
            .send(&self.message(tag, bytes), &payload(tag, bytes)[..]))
        .unwrap();
    }

    pub fn isend(&self, message: &Message) -> Ticket {
        (self
            .enter()
            .isend(message, &payload(message.tag, message.bytes)[..]))
        .unwrap()
    }

    fn pattern(&self, tag: Option<i32>) -> Pattern {
        Pattern {
            source: Some(self.rank.peer),
            tag,
            ..Pattern::default()
        }
    }

    pub fn post(&self, tag: Option<i32>) -> Ticket {
        let capacity = Capacity {
            element: Element::Byte,
            bytes: BUFFER_CAP,
        };
        (self.enter().post(&self.pattern(tag), capacity, None, None)).unwrap()
    }

    /// Makes a call, and parks and repeats it as Java does for a caller that may not block.
    fn call<T>(&self, mut call: impl FnMut(&mut EndpointGuard) -> Result<T, Error>) -> T {
        let mut guard = self.enter();
        loop {
            match call(&mut guard) {
                Err(error) if error.would_block() => guard.unlocked(|| self.park(None)),
                result => {
                    if !self.may_block {
                        guard.stop_waiting();
                    }
                    return result.unwrap();
                }
            }
        }
    }

    /// Waits for a request, and gives its outcome and what it has received.
    pub fn collect(&self, ticket: Ticket) -> (Outcome, Vec<u8>) {
        let mut received = Vec::new();
        let outcome = self
            .call(|guard| guard.collect(ticket, false, |it| received = it.to_vec(), |_, it| it));
        (outcome, received)
    }

    pub fn probe(&self, tag: i32) -> Envelope {
        self.call(|guard| guard.probe(&self.pattern(Some(tag)), true))
            .unwrap()
    }

    /// Call it once the other rank has ended.
    pub fn assert_nothing_is_left(&self) {
        let mut guard = self.enter();
        let state = guard.state().unwrap();
        while state.progress(BufferPolicy::All).unwrap() {}
        let backlog = state.incoming.backlog();
        assert_eq!((backlog.messages(), backlog.bytes()), (0, 0));
    }

    pub fn expect(&self, tag: i32, bytes: usize) {
        let received = self.collect(self.post(Some(tag)));
        assert_eq!(received, (Outcome::Delivered, payload(tag, bytes)));
    }

    /// Ends the progress thread as Finalize does, whose own wait depends on the reviews.
    pub fn close(&self) {
        let mut guard = self.enter();
        let state = guard.take_state().unwrap();
        state.links.wake(state.rank(), Sleeper::Poller);
        state.links.wake(state.rank(), Sleeper::ProgressThread);
    }
}
