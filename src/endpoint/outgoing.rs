//! The owner of all sends under way: their queues, their copies, and the answers that they await.

use std::collections::{BTreeMap, VecDeque};

use super::buffer::{SendBuffer, copy_out};
use super::error::{Error, Fault};
use super::message::{Address, Message, Mode, Outcome};
use super::observer::Observer;
use super::send_queue::{Payload, QueuedSend, SendQueue, Step};
use super::ticket::{Event, Events, Request};
use super::wait_reason::SendWait;
use crate::transport::{Header, Kind, Links, Shared};

/// What a send that is synchronous, cancelled or failed has to report.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Answer {
    Unmatched {
        context: i32,
        tag: i32,
    },
    Cancelling,
    Cancelled,
    /// The receiver is in Finalize.
    Refused,
    OutOfMemory {
        bytes: usize,
    },
}

pub(super) struct Outgoing {
    /// By destination.
    queues: Vec<SendQueue>,
    /// The destinations whose queues are pending, and for each rank whether it is among them.
    pending: Vec<usize>,
    is_pending: Vec<bool>,
    /// By destination and ordinal. A send without one ends as delivered when it has left.
    answers: BTreeMap<(usize, u64), Answer>,
    /// The sum of the queues' copies. No further copy is made while it is at the limit.
    copied_bytes: usize,
    copy_limit: usize,
    /// Counts the times that copies have been freed.
    headway: u64,
    /// The sends that wait for the limit to allow their copy.
    uncopied: VecDeque<(usize, u64)>,
    events: Events,
    observer: Observer,
}

impl Outgoing {
    pub fn new(size: usize, window: usize, copy_limit: usize, observer: Observer) -> Outgoing {
        Outgoing {
            queues: (0..size).map(|to| SendQueue::new(to, window)).collect(),
            pending: Vec::new(),
            is_pending: vec![false; size],
            answers: BTreeMap::new(),
            copied_bytes: 0,
            copy_limit,
            headway: 0,
            uncopied: VecDeque::new(),
            events: Events::default(),
            observer,
        }
    }

    #[inline(always)]
    pub fn events(&mut self) -> &mut Events {
        &mut self.events
    }

    #[inline(always)]
    pub fn queue(&self, to: usize) -> &SendQueue {
        &self.queues[to]
    }

    /// The ranks for which a message or a notice has yet to leave.
    #[inline(always)]
    pub fn pending(&self) -> &[usize] {
        &self.pending
    }

    /// Whether a send waits to hear from a rank, and not only for room in its ring.
    pub fn awaits_notice(&self, to: usize, ordinal: u64) -> bool {
        self.queues[to].awaits_notice() || self.queues[to].has_left(ordinal)
    }

    pub fn copied_bytes(&self) -> usize {
        self.copied_bytes
    }

    pub fn headway(&self) -> u64 {
        self.headway
    }

    pub fn may_copy(&self) -> bool {
        self.copied_bytes < self.copy_limit && self.uncopied.is_empty()
    }

    /// Changes a queue, and brings the sums up to date.
    fn edit<T>(&mut self, to: usize, change: impl FnOnce(&mut SendQueue) -> T) -> T {
        let queue = &mut self.queues[to];
        let before = queue.copied_bytes();
        let result = change(queue);
        self.headway += u64::from(queue.copied_bytes() < before);
        self.copied_bytes = self.copied_bytes - before + queue.copied_bytes();
        match (
            std::mem::replace(&mut self.is_pending[to], queue.is_pending()),
            queue.is_pending(),
        ) {
            (false, true) => self.pending.push(to),
            (true, false) => self.pending.retain(|rank| *rank != to),
            _ => {}
        }
        result
    }

    fn announce_end(&mut self, to: usize, ordinal: u64) {
        let ticket = Request::Send { to, ordinal }.ticket();
        self.events.note(Event::Request(ticket));
    }

    /// Pushes the first fragment of a message, of up to `most` bytes, if nothing stands in its way.
    /// Gives the fragment's length. Then call [`Self::skip`] or [`Self::enqueue`].
    #[inline(always)]
    pub fn push_first(
        &mut self,
        links: &mut Links,
        message: &Message,
        buffer: &(impl SendBuffer + ?Sized),
        most: usize,
    ) -> Result<Option<usize>, Error> {
        let to = message.destination;
        let queue = &mut self.queues[to];
        if !queue.admits(message.bytes) {
            return Ok(None);
        }
        // What `read_start` holds must not be held across a call of the network's library.
        let is_local = links.is_local(to);
        let pushed = links.push(
            to,
            &message.header(),
            message.bytes.min(most),
            #[inline(always)]
            |into, stores| match is_local {
                true => buffer.read_start(into, stores),
                false => buffer.read(0, into),
            },
        );
        buffer.finish_start();
        Ok(pushed?.inspect(|bytes| queue.spend(*bytes)))
    }

    /// Numbers a message that has left as a whole, and gives its ordinal.
    #[inline(always)]
    pub fn skip(&mut self, message: &Message) -> u64 {
        let ordinal = self.begin(message);
        self.queues[message.destination].skip();
        ordinal
    }

    #[inline(always)]
    fn begin(&mut self, message: &Message) -> u64 {
        let (to, context, tag) = (message.destination, message.context, message.tag);
        let ordinal = self.queues[to].next_ordinal();
        self.observer.sent(message, ordinal);
        if message.mode == Mode::Synchronous {
            (self.answers).insert((to, ordinal), Answer::Unmatched { context, tag });
        }
        ordinal
    }

    /// Queues a message of which a first fragment may have been `sent`, and gives its ordinal.
    /// It copies the rest unless it `may_borrow` a buffer that can be lent.
    pub fn enqueue(
        &mut self,
        message: &Message,
        buffer: &(impl SendBuffer + ?Sized),
        (sent, most): (Option<usize>, usize),
        may_borrow: bool,
    ) -> Result<u64, Error> {
        let (to, at) = (message.destination, sent.unwrap_or(0));
        let payload = match may_borrow.then(|| buffer.share()).flatten() {
            _ if self.queues[to].is_severed() => Ok(Payload::None),
            Some(buffer) => Ok(Payload::Lent(buffer)),
            None => copy_out(buffer, at, message.bytes - at).map(Payload::Copy),
        };
        let (payload, error) = match payload {
            Ok(payload) => (payload, None),
            Err(error) => (Payload::None, Some(error)),
        };
        let ordinal = self.begin(message);
        let send = QueuedSend::new(message.header(), payload, sent, most);
        self.edit(to, |queue| queue.enqueue(send));
        self.events.note_move();
        error.map_or(Ok(ordinal), |error| {
            self.withdraw(to, ordinal);
            Err(error)
        })
    }

    /// Writes a whole message once, for several ranks to read.
    pub fn share(
        &mut self,
        links: &mut Links,
        addresses: impl Iterator<Item = Address> + Clone,
        message: &Message,
        buffer: &(impl SendBuffer + ?Sized),
    ) -> Result<Shared, Error> {
        let queues = || addresses.clone().map(|it| &self.queues[it.rank]);
        if !queues().all(|queue| queue.admits(message.bytes)) {
            return Ok(
                match queues().all(|queue| queue.will_admit(message.bytes)) {
                    true => Shared::Full,
                    false => Shared::Unsuitable,
                },
            );
        }
        let to = addresses.clone().map(|it| (it.rank, it.context));
        let outcome = links.push_to_all(to, &message.header(), |into, stores| {
            buffer.read_with(0, into, stores)
        })?;
        for address in addresses.filter(|_| outcome == Shared::Sent) {
            self.queues[address.rank].spend(message.bytes);
            self.skip(&message.to(address));
        }
        Ok(outcome)
    }

    pub fn ask_for_credit(&mut self, links: &mut Links, to: usize) -> Result<(), Error> {
        self.edit(to, SendQueue::ask_for_credit);
        self.flush_to(links, to)
    }

    /// Has a lent payload copied as soon as the limit allows.
    pub fn request_copy(&mut self, to: usize, ordinal: u64) {
        self.uncopied.push_back((to, ordinal));
        self.copy_within_limit();
    }

    fn copy_within_limit(&mut self) {
        while self.next_uncopied().is_some() && self.copied_bytes < self.copy_limit {
            self.copy_next(true);
        }
    }

    /// The length of the first copy that waits for the limit.
    pub fn next_uncopied(&mut self) -> Option<usize> {
        while let Some(&(to, ordinal)) = self.uncopied.front() {
            match self.queues[to].lent_bytes(ordinal) {
                Some(bytes) => return Some(bytes),
                None => self.uncopied.pop_front(),
            };
        }
        None
    }

    /// Makes that copy whatever the limit. Without memory for it, the send fails.
    pub fn copy_next(&mut self, has_memory: bool) {
        if let Some(bytes) = self.next_uncopied()
            && let Some((to, ordinal)) = self.uncopied.pop_front()
        {
            if !has_memory || self.edit(to, |queue| queue.copy(ordinal)).is_err() {
                self.withdraw(to, ordinal);
                (self.answers).insert((to, ordinal), Answer::OutOfMemory { bytes });
            }
            self.announce_end(to, ordinal);
        }
    }

    pub fn set_copy_limit(&mut self, limit: usize) {
        self.copy_limit = limit;
    }

    /// Pushes the waiting notices and a little payload to a rank.
    #[inline(always)]
    pub fn flush_to(&mut self, links: &mut Links, to: usize) -> Result<(), Error> {
        match self.queues[to].is_busy() {
            true => self.push(links, to),
            false => Ok(()),
        }
    }

    fn push(&mut self, links: &mut Links, to: usize) -> Result<(), Error> {
        let pushes = [
            SendQueue::push_notices,
            SendQueue::push_queued,
            SendQueue::push_granted,
        ];
        for push in pushes {
            match self.edit(to, |queue| push(queue, links))? {
                Step::None => {}
                Step::Moved => self.events.note_move(),
                Step::Left(ordinal) => self.announce_end(to, ordinal),
            }
        }
        Ok(())
    }

    #[inline]
    pub fn flush(&mut self, links: &mut Links) -> Result<(), Error> {
        // Backwards, since a destination may leave the list.
        for position in (0..self.pending.len()).rev() {
            self.flush_to(links, self.pending[position])?;
        }
        if !self.uncopied.is_empty() {
            self.copy_within_limit();
        }
        Ok(())
    }

    /// Sends a notice, ahead of all queued messages.
    #[inline(never)]
    pub fn notify(&mut self, links: &mut Links, to: usize, notice: Header) -> Result<(), Error> {
        if !self.queues[to].push_notice_at_once(links, &notice) {
            self.edit(to, |queue| {
                queue.notify(notice);
                queue.push_notices(links)
            })?;
        }
        self.events.note_move();
        Ok(())
    }

    /// Acts on a receiver's notice. Returns false for one of another kind.
    pub fn hear(&mut self, from: usize, notice: &Header) -> bool {
        let (ordinal, key) = (notice.immediate, (from, notice.immediate));
        let answer = self.answers.get(&key).copied();
        match notice.kind {
            Kind::Credit => self.queues[from].window().repay(notice.immediate),
            Kind::NoCredit => self.queues[from].window().refuse(),
            Kind::Grant => self.edit(from, |queue| queue.grant(ordinal)),
            Kind::Matched => {
                if matches!(answer, Some(Answer::Unmatched { .. } | Answer::Cancelling)) {
                    self.answers.remove(&key);
                }
                if self.is_pending[from] {
                    self.edit(from, |queue| queue.grant(ordinal));
                }
            }
            Kind::TooLate if answer == Some(Answer::Cancelling) => drop(self.answers.remove(&key)),
            Kind::TooLate => {}
            Kind::Refused => {
                match answer {
                    Some(Answer::Cancelling) => self.answers.insert(key, Answer::Cancelled),
                    Some(Answer::Unmatched { .. }) => self.answers.insert(key, Answer::Refused),
                    _ => None,
                };
                self.edit(from, |queue| queue.discard(ordinal));
            }
            _ => return false,
        }
        match notice.kind {
            Kind::Credit | Kind::NoCredit | Kind::Grant => self.events.note_move(),
            _ => self.announce_end(from, ordinal),
        }
        true
    }

    pub fn urge(&mut self, to: usize, ordinal: u64) {
        self.edit(to, |queue| queue.urge(ordinal));
    }

    pub fn urge_all(&mut self) {
        for to in self.pending.clone() {
            let ordinals = Vec::from_iter(self.queues[to].ordinals());
            ordinals
                .into_iter()
                .for_each(|ordinal| self.urge(to, ordinal));
        }
    }

    /// Withdraws a send that has not left or is unmatched, unless a receive has matched it meanwhile.
    pub fn cancel(&mut self, links: &mut Links, to: usize, ordinal: u64) -> Result<(), Error> {
        let (queue, key) = (&self.queues[to], (to, ordinal));
        let answer = match self.answers.get(&key) {
            None if queue.header(ordinal).is_none() => return Ok(()),
            None | Some(Answer::Unmatched { .. }) if queue.has_started(ordinal) => {
                self.notify(links, to, Header::notice(Kind::Retract, ordinal))?;
                links.insist(to);
                Answer::Cancelling
            }
            None | Some(Answer::Unmatched { .. } | Answer::Refused) => {
                self.edit(to, |queue| queue.discard(ordinal));
                Answer::Cancelled
            }
            Some(answer) => *answer,
        };
        self.answers.insert(key, answer);
        self.announce_end(to, ordinal);
        Ok(())
    }

    pub fn is_cancelling(&self, to: usize, ordinal: u64) -> bool {
        self.answers.get(&(to, ordinal)) == Some(&Answer::Cancelling)
    }

    /// Gives up a send whose call has failed. The messages before and after it are unharmed.
    pub fn withdraw(&mut self, to: usize, ordinal: u64) {
        self.forget(to, ordinal);
        self.edit(to, |queue| {
            if queue.has_started(ordinal) && !queue.has_left(ordinal) {
                queue.notify(Header::notice(Kind::Abort, ordinal));
            }
            queue.discard(ordinal);
        });
    }

    /// Nobody will ask how this send has ended.
    pub fn forget(&mut self, to: usize, ordinal: u64) {
        self.answers.remove(&(to, ordinal));
    }

    /// Drops all that is queued for a rank that will never take it.
    pub fn sever(&mut self, to: usize) {
        self.edit(to, SendQueue::sever);
    }

    pub fn is_complete(&self, to: usize, ordinal: u64) -> bool {
        match self.answers.get(&(to, ordinal)) {
            None => self.queues[to].has_left(ordinal),
            Some(Answer::Unmatched { .. } | Answer::Cancelling) => false,
            Some(_) => true,
        }
    }

    /// Whether the program may have the buffer of a send back, and no failure is due to it.
    pub fn is_released(&self, to: usize, ordinal: u64) -> Result<bool, Error> {
        match self.answers.get(&(to, ordinal)) {
            Some(&Answer::OutOfMemory { bytes }) => Err(Fault::OutOfMemory { bytes }.into()),
            _ => Ok(self.queues[to].lent_bytes(ordinal).is_none()),
        }
    }

    /// Ends a send that is complete.
    pub fn collect(&mut self, to: usize, ordinal: u64) -> Result<Outcome, Error> {
        match self.answers.remove(&(to, ordinal)) {
            None => Ok(Outcome::Delivered),
            Some(Answer::Refused) => Err(Fault::Finalized { rank: to }.into()),
            Some(Answer::OutOfMemory { bytes }) => Err(Fault::OutOfMemory { bytes }.into()),
            Some(_) => Ok(Outcome::Cancelled),
        }
    }

    /// Describes the wait for a send to complete.
    pub fn wait_for(&self, to: usize, ordinal: u64) -> SendWait {
        let header = self.queues[to].header(ordinal);
        let (context, tag) = match self.answers.get(&(to, ordinal)) {
            Some(&Answer::Unmatched { context, tag }) => (Some(context), Some(tag)),
            _ => (
                header.map(|it| it.context),
                (header.filter(|it| it.kind != Kind::Collective)).map(|it| it.tag),
            ),
        };
        SendWait {
            to,
            context,
            tag,
            ordinal: Some(ordinal),
            is_urgent: !self.answers.contains_key(&(to, ordinal)),
            task: None,
        }
    }
}
