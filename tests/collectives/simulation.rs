//! The real algorithms on a simulated transport, for more cores than a test machine has.
//!
//! Each rank has a clock. A message costs its sender and its receiver a cache line's trip each,
//! and each copy costs its bytes. Rings never fill, and lines do not compete for a bus.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use sysvdev::collective::{CallId, Messenger, Operation, Snapshot, suspendable};
use sysvdev::datatype::{Element, Reduction};
use sysvdev::endpoint::{
    self, Address, Call, Envelope, Error, Fault, Message, Pattern, SendBuffer, Team, Ticket,
};
use sysvdev::job::{Collective, Location, Topology};

/// Half of an 8-byte ping-pong's one-way time, on cores that share a cache and on cores that do not.
const NEAR_MICROS: f64 = 0.055;
const FAR_MICROS: f64 = 0.165;
/// From a 1 MiB ping-pong, in which the two copies overlap.
const MICROS_PER_BYTE: f64 = 45.0 / (1 << 20) as f64;

pub struct Machine(Arc<Topology>);

impl Machine {
    /// Eight cores share a cache and 32 a NUMA node. The ranks fill them in order.
    pub fn server(ranks: usize, is_flat: bool) -> Machine {
        let locate = |rank| Location {
            host: 0,
            node: rank / 32,
            cache: rank / 8,
        };
        Machine(Arc::new(Topology {
            locations: (0..ranks as u32).map(locate).collect(),
            is_oversubscribed: is_flat,
        }))
    }
}

#[derive(Default)]
pub struct Costs {
    /// From the start of all ranks to the end of the last.
    pub chain_micros: f64,
    /// The most that one rank spends on sending, receiving and copying.
    pub busiest_micros: f64,
    pub most_messages: usize,
}

/// By sender and receiver: when each message was sent, and what it holds.
type Queues = BTreeMap<(usize, usize), VecDeque<(f64, u64, Vec<u8>)>>;

struct Rank<'a> {
    rank: usize,
    machine: &'a Machine,
    queues: &'a RefCell<Queues>,
    costs: Costs,
}

impl Rank<'_> {
    fn pay(&mut self, peer: usize, bytes: usize) {
        let locations = &self.machine.0.locations;
        let line = if locations[peer] == locations[self.rank] {
            NEAR_MICROS
        } else {
            FAR_MICROS
        };
        let micros = line + bytes as f64 * MICROS_PER_BYTE;
        self.costs.chain_micros += micros;
        self.costs.busiest_micros += micros;
        self.costs.most_messages += 1;
    }
}

impl Messenger for Rank<'_> {
    fn share(
        &mut self,
        addresses: impl Iterator<Item = Address> + Clone,
        message: &Message,
        buffer: &(impl SendBuffer + ?Sized),
    ) -> Result<bool, Error> {
        let payload = endpoint::copy_out(buffer, 0, message.bytes)?;
        for (nth, to) in addresses.enumerate() {
            self.pay(to.rank, if nth == 0 { message.bytes } else { 0 });
            let mut queues = self.queues.borrow_mut();
            let sent = (self.costs.chain_micros, message.immediate, payload.clone());
            queues
                .entry((self.rank, to.rank))
                .or_default()
                .push_back(sent);
        }
        Ok(true)
    }

    fn start_send(&mut self, _: &Message, _: &(impl SendBuffer + ?Sized)) -> Result<Ticket, Error> {
        unreachable!("every payload can be shared")
    }

    fn finish_send(&mut self, _: Ticket) -> Result<(), Error> {
        unreachable!("no send is queued")
    }

    fn receive(
        &mut self,
        pattern: &Pattern,
        _: impl FnOnce() -> Collective,
        mut read: impl FnMut(&Envelope, &[u8]),
    ) -> Result<(), Error> {
        let source = pattern.source.unwrap();
        let next = self
            .queues
            .borrow_mut()
            .entry((source, self.rank))
            .or_default()
            .pop_front();
        let (sent_at, immediate, payload) = next.ok_or(Fault::WouldBlock)?;
        self.costs.chain_micros = self.costs.chain_micros.max(sent_at);
        self.pay(source, payload.len());
        let envelope = Envelope {
            source,
            immediate,
            ..Envelope::default()
        };
        read(&envelope, &payload);
        Ok(())
    }

    async fn suspend(&mut self) {
        let mut polls = [Poll::Pending, Poll::Ready(())].into_iter();
        poll_fn(|_| polls.next().unwrap()).await;
    }

    fn unlocked<R>(&mut self, body: impl FnOnce() -> R) -> R {
        body()
    }
}

/// Runs a Barrier, a Bcast, or a sum of bytes with root 0, and checks the result.
pub fn simulate(machine: Machine, call: Call, bytes: usize) -> Costs {
    let (size, queues) = (machine.0.locations.len(), RefCell::default());
    let address = |rank| Address { rank, context: 0 };
    let block = |value| Snapshot {
        element: Element::Byte,
        blocks: vec![vec![value; bytes]],
    };
    let run = async |rank: usize| {
        let members = (0..size).map(address).collect();
        let team = Team::new(String::new(), address(rank), members, machine.0.clone());
        let (machine, queues, costs) = (&machine, &queues, Costs::default());
        let mut own = Rank {
            rank,
            machine,
            queues,
            costs,
        };
        let id = CallId {
            context: 0,
            sequence: 1,
        };
        if call == Call::Barrier {
            suspendable::barrier_on(&mut own, &team, id, false)
                .await
                .unwrap();
            return own.costs;
        }
        let operation = Operation::of(call, 0, Reduction::Sum);
        let (send, mut receive) = (block(rank as u8 | 1), block(0));
        suspendable::run_on(&mut own, &team, id, &operation, None, &send, &mut receive)
            .await
            .unwrap();
        let expected = match (call, rank) {
            (Call::Bcast, 0) | (Call::Reduce, 1..) => 0,
            (Call::Bcast, _) => 1,
            _ => (0..size).map(|it| it | 1).sum::<usize>() as u8,
        };
        assert!(
            receive.blocks == block(expected).blocks,
            "{call:?} on rank {rank}"
        );
        own.costs
    };
    let mut ranks = Vec::from_iter((0..size).map(|rank| Box::pin(run(rank))));
    let mut most = Costs::default();
    for sweep in 0.. {
        ranks.retain_mut(|rank| {
            match rank.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                Poll::Pending => true,
                Poll::Ready(costs) => {
                    most.chain_micros = most.chain_micros.max(costs.chain_micros);
                    most.busiest_micros = most.busiest_micros.max(costs.busiest_micros);
                    most.most_messages = most.most_messages.max(costs.most_messages);
                    false
                }
            }
        });
        if ranks.is_empty() {
            break;
        }
        assert!(sweep < 1000, "{call:?} does not end");
    }
    most
}
