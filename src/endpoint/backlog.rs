//! The memory of messages that no receive has matched, and the credit that their senders get.

use std::collections::BTreeMap;

use super::credit::RecvWindow;
use super::matching::Turn;
use super::recv_request::{RecvRequest, Stage};
use crate::transport::Header;

#[derive(Clone)]
struct Account {
    window: RecvWindow,
    bytes: usize,
}

pub(super) struct Backlog {
    /// By sender.
    accounts: Vec<Account>,
    /// The sum of the accounts.
    bytes: usize,
    /// Past this, a sender gets no credit beyond its share.
    limit: usize,
    messages: usize,
    /// How many of the messages belong to collectives.
    collectives: usize,
    /// The ids of the announced messages that their senders wait for, and that are not granted.
    urged: BTreeMap<Turn, u32>,
    /// Counts the messages that have been received and were no later than the oldest urged one.
    headway: u64,
}

impl Backlog {
    pub fn new(size: usize, window: usize, limit: usize) -> Backlog {
        let window = RecvWindow::new(window);
        Backlog {
            accounts: vec![Account { window, bytes: 0 }; size],
            bytes: 0,
            limit,
            messages: 0,
            collectives: 0,
            urged: BTreeMap::new(),
            headway: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn set_limit(&mut self, limit: usize) {
        self.limit = limit;
    }

    pub fn has_room_for(&self, bytes: usize) -> bool {
        self.bytes + bytes <= self.limit
    }

    #[inline(always)]
    pub fn messages(&self) -> usize {
        self.messages
    }

    #[inline(always)]
    pub fn has_collectives(&self) -> bool {
        self.collectives > 0
    }

    #[inline(always)]
    pub fn has_urged(&self) -> bool {
        !self.urged.is_empty()
    }

    pub fn urged(&self) -> impl Iterator<Item = u32> {
        self.urged.values().copied()
    }

    pub fn headway(&self) -> u64 {
        self.headway
    }

    fn charge(&mut self, source: usize, before: usize, now: usize) {
        self.bytes = self.bytes - before + now;
        self.accounts[source].bytes = self.accounts[source].bytes - before + now;
    }

    pub fn add(&mut self, record: &mut RecvRequest) {
        self.messages += 1;
        self.collectives += usize::from(record.envelope.context.collective);
        record.charged = 0;
        self.update(record);
    }

    /// A message has grown, or has been granted.
    pub fn update(&mut self, record: &mut RecvRequest) {
        self.charge(record.envelope.source, record.charged, record.cost());
        record.charged = record.cost();
        if let (Stage::Unexpected(turn), false) = (record.stage, record.needs_grant) {
            self.urged.remove(&turn);
        }
    }

    pub fn urge(&mut self, id: u32, record: &RecvRequest) {
        if let (Stage::Unexpected(turn), true) = (record.stage, record.needs_grant) {
            self.urged.insert(turn, id);
        }
    }

    pub fn remove(&mut self, record: &RecvRequest, turn: Turn) {
        self.messages -= 1;
        self.collectives -= usize::from(record.envelope.context.collective);
        self.charge(record.envelope.source, record.charged, 0);
        if let Some((oldest, _)) = self.urged.first_key_value() {
            self.headway += u64::from(turn <= *oldest);
            self.urged.remove(&turn);
        }
    }

    /// A fragment has left the ring.
    #[inline(always)]
    pub fn take(&mut self, source: usize, fragment_bytes: usize) {
        self.accounts[source].window.take(fragment_bytes);
    }

    #[inline(always)]
    pub fn is_credit_due(&self, source: usize) -> bool {
        self.accounts[source].window.is_due()
    }

    /// None while the sender must be held back. One that floods cannot shut out the others.
    pub fn credit(&mut self, source: usize) -> Option<Header> {
        let Account { window, bytes } = &mut self.accounts[source];
        (self.bytes <= self.limit || window.is_within_share(*bytes)).then(|| window.repay())
    }

    pub fn answer_petition(&mut self, source: usize) -> Header {
        (self.credit(source)).unwrap_or_else(|| self.accounts[source].window.refuse())
    }

    pub fn credit_regardless(&mut self, source: usize) -> Header {
        self.accounts[source].window.repay()
    }
}
