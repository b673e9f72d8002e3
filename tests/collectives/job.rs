//! Runs cases with threads as ranks, and holds each member's result against the model's.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Barrier, mpsc};
use std::task::{Context, Poll, Waker};
use std::thread;
use std::time::Duration;

use sysvdev::collective::{self, CallId, Function, Overlap, blocking, suspendable};
use sysvdev::endpoint::{
    Address, Call, CallSite, Caller, Endpoint, EndpointGuard, Error, NativeThread, Settings,
};
use sysvdev::job::Board;

use crate::buffer::Buffer;
use crate::common;
use crate::model::{Case, Operator, PIECE, mix};

const DEADLINE: Duration = Duration::from_secs(120);

#[derive(Clone, Debug)]
pub struct Job {
    /// The members on each host. All use shared memory, whatever the algorithms are told.
    pub hosts: Vec<Vec<usize>>,
    pub inbox_bytes: usize,
    pub is_oversubscribed: bool,
    pub may_block: bool,
    /// How many calls each member has under way at once, if it may not block.
    pub calls_at_once: usize,
    /// Whether those are tasks, which the endpoint resumes.
    pub has_tasks: bool,
}

struct Shared {
    job: Job,
    cases: Vec<Case>,
    board: Arc<Board>,
    /// Orders the members without a message.
    barrier: Barrier,
    /// By member, the index of the case that it has begun last, plus one.
    begun: Vec<AtomicUsize>,
    suspensions: AtomicUsize,
}

impl Job {
    pub fn of(size: usize) -> Job {
        Job {
            hosts: vec![Vec::from_iter(0..size)],
            inbox_bytes: usize::MAX,
            is_oversubscribed: true,
            may_block: true,
            calls_at_once: 1,
            has_tasks: false,
        }
    }

    pub fn size(&self) -> usize {
        self.hosts.iter().map(Vec::len).sum()
    }

    /// The team lists the ranks backwards, and each has a context of its own.
    fn address(&self, member: usize) -> Address {
        Address {
            rank: self.size() - 1 - member,
            context: 10 + member as i32,
        }
    }

    /// For each rank, the lowest rank on its host.
    fn placement(&self) -> Vec<usize> {
        let mut placement = vec![0; self.size()];
        for members in &self.hosts {
            let ranks = || members.iter().map(|it| self.address(*it).rank);
            ranks().for_each(|rank| placement[rank] = ranks().min().unwrap());
        }
        placement
    }

    /// Gives the number of times that a call was suspended.
    pub fn run(self, cases: Vec<Case>) -> usize {
        let size = self.size();
        let shared = Arc::new(Shared {
            job: self,
            cases,
            board: Board::create(size).unwrap(),
            barrier: Barrier::new(size),
            begun: (0..size).map(|_| AtomicUsize::new(0)).collect(),
            suspensions: AtomicUsize::new(0),
        });
        let (finished, results) = mpsc::channel();
        for member in 0..size {
            let (shared, finished) = (shared.clone(), finished.clone());
            let run = AssertUnwindSafe(move || shared.run_member(member));
            thread::spawn(move || finished.send(catch_unwind(run).map_err(|_| member)));
        }
        for _ in 0..size {
            let result = results.recv_timeout(DEADLINE);
            assert!(result == Ok(Ok(())), "{result:?} in {}", shared.describe());
        }
        shared.suspensions.load(SeqCst)
    }
}

impl Shared {
    fn describe(&self) -> String {
        let describe = |(member, begun): (usize, &AtomicUsize)| {
            let case = &self.cases[begun.load(SeqCst).checked_sub(1)?];
            Some(format!("\nmember {member} has begun {case}"))
        };
        let members = self.begun.iter().enumerate().filter_map(describe);
        format!("{:?}{}", self.job, members.collect::<String>())
    }

    fn run_member(self: &Arc<Self>, member: usize) {
        let (job, size) = (&self.job, self.job.size());
        let Address { rank, context } = job.address(member);
        let settings = Settings::new(
            None,
            128 << 10,
            size,
            if job.is_oversubscribed { 1 } else { size },
        );
        let (endpoint, _) = common::open(self.board.clone(), rank, job.inbox_bytes, settings);
        let endpoint = Arc::new(endpoint);
        // Neighbours are neither all together nor all apart.
        (self.board).locate(rank, (member as u32 / 7 % 2, member as u32 / 2 % 3 / 2));
        self.barrier.wait();
        self.board.place(job.placement());
        let members = (0..size).map(|it| job.address(it)).collect();
        let enter = || endpoint.enter(&NativeThread).unwrap();
        enter().register(context, "team".into(), members).unwrap();
        let same = endpoint.clone();
        let progress_thread = thread::spawn(move || same.run_progress_thread());
        let cases = Vec::from_iter((1..).zip(&self.cases));
        for batch in cases.chunks(job.calls_at_once) {
            if job.has_tasks {
                let ids = batch
                    .iter()
                    .map(|&(sequence, _)| CallId { context, sequence });
                self.run_tasks(&endpoint, member, ids);
                continue;
            }
            let run = |&(sequence, case)| {
                let endpoint = &*endpoint;
                Box::pin(self.run_case(endpoint, member, CallId { context, sequence }, case))
            };
            self.resume_until_done(batch.iter().map(run).collect(), member);
        }
        if job.hosts.len() == 1 {
            collective::finalize(enter()).unwrap();
        } else {
            // No network brings news of the other hosts' Finalize, so this only closes the endpoint.
            self.barrier.wait();
            let _ = endpoint.enter(&VirtualThread(0)).unwrap().finalize();
        }
        progress_thread.join().unwrap();
    }

    async fn run_case(&self, endpoint: &Endpoint, member: usize, id: CallId, case: &Case) {
        if case.shape.call == Call::Barrier && member == case.root {
            thread::sleep(Duration::from_millis(2));
        }
        self.begun[member].store(id.sequence as usize, SeqCst);
        if case.quitter == Some(member) {
            let mut guard = endpoint.enter(&NativeThread).unwrap();
            return collective::give_up(&mut guard, id, "It", "no").unwrap();
        }
        let virtual_thread = VirtualThread(id.sequence as u64);
        let caller: &dyn Caller = if self.job.may_block {
            &NativeThread
        } else {
            &virtual_thread
        };
        let outcome = self
            .call(endpoint.enter(caller).unwrap(), member, id, case)
            .await;
        endpoint.resume(caller).stop_waiting();
        self.judge(outcome, member, case);
    }

    /// Starts the calls, and waits for them in an order of the member's own.
    fn run_tasks(
        self: &Arc<Self>,
        endpoint: &Arc<Endpoint>,
        member: usize,
        ids: impl Iterator<Item = CallId>,
    ) {
        let enter = || endpoint.enter(&NativeThread).unwrap();
        let mut tickets = Vec::new();
        for id in ids {
            let index = id.sequence as usize - 1;
            let case = &self.cases[index];
            self.begun[member].store(index + 1, SeqCst);
            if case.quitter == Some(member) {
                collective::give_up(&mut enter(), id, "It", "no").unwrap();
                continue;
            }
            let (shared, endpoint, task) = (self.clone(), endpoint.clone(), endpoint.new_task());
            let mut call = Box::pin(async move {
                (shared.call(endpoint.enter(&task)?, member, id, &shared.cases[index])).await
            });
            match call.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(outcome) => self.judge(outcome, member, case),
                Poll::Pending => {
                    // SAFETY: the future holds nothing that belongs to a thread.
                    let ticket = unsafe { enter().adopt(task, call) };
                    tickets.push((ticket.unwrap(), case))
                }
            }
        }
        self.suspensions.fetch_add(tickets.len(), SeqCst);
        let turn = member % tickets.len().max(1);
        tickets.rotate_right(turn);
        for (ticket, case) in tickets {
            self.judge(
                enter().collect(ticket, false, |_| {}, |_, _| {}),
                member,
                case,
            );
        }
    }

    fn judge(&self, outcome: Result<(), Error>, member: usize, case: &Case) {
        match (outcome, case.quitter) {
            (Ok(()), quitter) => assert!(
                quitter.is_none_or(|it| !case.needs(member, it)),
                "{case} must fail"
            ),
            (Err(error), None) => panic!("{case}: {error}"),
            (Err(error), Some(quitter)) => {
                let rank = self.job.address(quitter).rank;
                assert_eq!(
                    error.to_string(),
                    format!("It failed on rank {rank}, which says: no"),
                    "{case}"
                );
            }
        }
    }

    /// Makes a member's call, and checks its result unless it fails.
    async fn call(
        &self,
        mut guard: EndpointGuard<'_>,
        member: usize,
        id: CallId,
        case: &Case,
    ) -> Result<(), Error> {
        let guard = &mut guard;
        let (call, operands, expected) = (
            case.shape.call,
            &case.operands[member],
            case.expected(member),
        );
        if call == Call::Barrier {
            match self.job.may_block {
                true => blocking::barrier(guard, id)?,
                false => suspendable::barrier_as(guard, id, self.job.has_tasks).await?,
            }
            let has_arrived = |it: &AtomicUsize| it.load(SeqCst) >= id.sequence as usize;
            assert!(self.begun.iter().all(has_arrived), "{case} ended early");
            return Ok(());
        }
        if case.shape.operator == Operator::Concatenation {
            let concatenate = &mut |earlier: &[u8], later: &[u8]| Ok([earlier, later].concat());
            let result = suspendable::combine(
                guard,
                (id, case.operation(Overlap::None)),
                operands[0].to_vec(),
                concatenate,
            )
            .await?;
            assert!(result.as_deref() == expected.map(|it| it[0]), "{case}");
            return Ok(());
        }
        let memory: [RefCell<Vec<u8>>; 2] = Default::default();
        let target = &memory[usize::from(!case.is_in_place)];
        let blocks = expected.as_deref().unwrap_or(&operands[..1]);
        let mut send = Buffer::like(operands, &memory[0], case.is_plain);
        let mut receive = Buffer::like(blocks, target, case.is_plain);
        send.fill(operands);
        let wanted = target.clone();
        Buffer::like(blocks, &wanted, true).fill(expected.as_deref().unwrap_or_default());
        let overlap = match case.is_in_place {
            false => Overlap::None,
            true if operands.len() == 1
                && blocks.len() == 1
                && operands[0].len() == blocks[0].len() =>
            {
                Overlap::Whole
            }
            true => Overlap::Unknown,
        };
        let mut function = match case.shape.operator {
            Operator::Function(item_bytes) => Some(Mixer(item_bytes, Vec::new())),
            _ => None,
        };
        let (operation, function) = (
            &mut case.operation(overlap),
            function.as_mut().map(|it| it as _),
        );
        operation.is_non_blocking = self.job.has_tasks;
        match self.job.may_block {
            true => blocking::run_in_place(guard, id, operation, function, &send, &mut receive)?,
            false => {
                suspendable::run_in_place(guard, id, operation, function, &send, &mut receive)
                    .await?
            }
        }
        assert!(*target == wanted, "{case}");
        Ok(())
    }

    /// Does what Java does for virtual threads. Calls begin in order, and go on in any.
    fn resume_until_done(&self, mut calls: Vec<Pin<Box<impl Future>>>, member: usize) {
        let context = &mut Context::from_waker(Waker::noop());
        loop {
            calls.retain_mut(|call| call.as_mut().poll(context).is_pending());
            if calls.is_empty() {
                return;
            }
            let turn = member % calls.len();
            calls.rotate_left(turn);
            self.suspensions.fetch_add(1, SeqCst);
            thread::park();
        }
    }
}

/// The bytes of an item, and the next result.
struct Mixer(usize, Vec<u8>);

impl Function for Mixer {
    fn item_bytes(&self) -> usize {
        self.0
    }

    fn load(&mut self, earlier: &[u8], later: &[u8]) {
        assert!(
            (self.0..=self.0.max(PIECE)).contains(&later.len())
                && later.len().is_multiple_of(self.0)
        );
        self.1 = mix(earlier, later);
    }

    fn apply(&mut self, result: &mut [u8]) -> Result<(), Error> {
        result.copy_from_slice(&std::mem::take(&mut self.1));
        Ok(())
    }
}

/// With its id.
struct VirtualThread(u64);

impl Caller for VirtualThread {
    fn site(&self) -> CallSite {
        NativeThread.site()
    }

    fn id(&self) -> Result<u64, Error> {
        Ok(self.0)
    }

    fn waker(&self) -> Result<Waker, Error> {
        NativeThread.waker()
    }

    fn park(&self, _: Option<Duration>) {
        panic!("a caller that may not block is parked inside a call");
    }

    fn may_block(&self) -> bool {
        false
    }
}
