//! The messages for one rank that have not yet left this process, and the notices that pass them.
//!
//! Messages start in order. One that is announced steps aside until the receiver grants it, so
//! that later ones need not wait.

use std::collections::{BTreeMap, VecDeque};

use super::buffer::{SendBuffer, copy_out};
use super::credit::{BOOKKEEPING_BYTES, SendWindow, Start};
use super::error::Error;
use crate::transport::{Header, Kind, Links};

pub(super) enum Payload {
    /// The program's own buffer. Its thread is still in the call.
    Lent(Box<dyn SendBuffer + Send>),
    /// The end of the payload.
    Copy(Vec<u8>),
    /// The message is given up, and only holds its ordinal's place.
    None,
}

impl Payload {
    fn cost(&self) -> usize {
        match self {
            Payload::Copy(copy) => copy.len() + BOOKKEEPING_BYTES,
            _ => 0,
        }
    }
}

pub(super) struct QueuedSend {
    header: Header,
    payload: Payload,
    /// None until the first fragment has left.
    sent: Option<usize>,
    /// How far the payload may go. That is all of it, unless it is announced and not granted.
    allowed: usize,
    /// The longest fragment to read from the program's buffer.
    most: usize,
    is_granted: bool,
    is_urged: bool,
}

impl QueuedSend {
    /// `sent` is the length of a first fragment that has left on credit for the whole.
    pub fn new(header: Header, payload: Payload, sent: Option<usize>, most: usize) -> QueuedSend {
        QueuedSend {
            header,
            payload,
            sent,
            allowed: header.bytes,
            most,
            is_granted: false,
            is_urged: false,
        }
    }

    /// Pushes one fragment, if there is room, and gives its length.
    fn push(&mut self, links: &mut Links, to: usize, ordinal: u64) -> Result<Option<usize>, Error> {
        let (header, sent) = match self.sent {
            None => (self.header, 0),
            Some(sent) => (Header::notice(Kind::More, ordinal), sent),
        };
        let (wanted, left) = (self.allowed - sent, self.header.bytes - sent);
        let pushed = match &self.payload {
            Payload::Lent(buffer) => {
                links.push(to, &header, wanted.min(self.most), |into, stores| {
                    buffer.read_with(sent, into, stores)
                })
            }
            Payload::Copy(copy) => links.push(to, &header, wanted, |into, stores| {
                copy.read_with(copy.len() - left, into, stores)
            }),
            Payload::None => unreachable!("it has nothing to push"),
        }?;
        self.sent = pushed.map(|bytes| sent + bytes).or(self.sent);
        Ok(pushed)
    }
}

/// What a step has done to a message.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    None,
    Moved,
    /// The message with this ordinal has left.
    Left(u64),
}

pub(super) struct SendQueue {
    to: usize,
    window: SendWindow,
    notices: VecDeque<Header>,
    /// The latest messages, with no gap in their ordinals. Only the first may have started.
    queue: VecDeque<QueuedSend>,
    next_ordinal: u64,
    /// Announced messages whose head has left, and the ordinals of those that are granted.
    held: BTreeMap<u64, QueuedSend>,
    granted: VecDeque<u64>,
    /// The cost of the copies in both.
    copied_bytes: usize,
    /// The peer is gone. The messages have lost their payloads, and never leave.
    is_severed: bool,
}

impl SendQueue {
    pub fn new(to: usize, window: usize) -> SendQueue {
        SendQueue {
            to,
            window: SendWindow::new(window),
            notices: VecDeque::new(),
            queue: VecDeque::new(),
            next_ordinal: 0,
            held: BTreeMap::new(),
            granted: VecDeque::new(),
            copied_bytes: 0,
            is_severed: false,
        }
    }

    #[inline(always)]
    pub fn next_ordinal(&self) -> u64 {
        self.next_ordinal
    }

    pub fn copied_bytes(&self) -> usize {
        self.copied_bytes
    }

    pub fn is_severed(&self) -> bool {
        self.is_severed
    }

    /// Whether a new message would be the next to start.
    #[inline(always)]
    pub fn is_clear(&self) -> bool {
        self.queue.is_empty()
    }

    /// Whether a new message may go straight into the ring.
    #[inline(always)]
    pub fn admits(&self, bytes: usize) -> bool {
        self.is_clear() && self.window.covers(bytes)
    }

    /// Whether it may once the receiver has caught up.
    pub fn will_admit(&self, bytes: usize) -> bool {
        self.is_clear() && matches!(self.window.start(bytes), Start::Eager | Start::Later)
    }

    /// Whether something is ready to be pushed.
    pub fn is_busy(&self) -> bool {
        !self.is_severed && self.notices.len() + self.queue.len() + self.granted.len() > 0
    }

    /// Whether a message or a notice has yet to leave.
    pub fn is_pending(&self) -> bool {
        self.is_busy() || !self.is_severed && !self.held.is_empty()
    }

    /// Whether a message waits to hear from the receiver, and not only for room.
    pub fn awaits_notice(&self) -> bool {
        let lacks_credit = |it: &QueuedSend| it.sent.is_none() && !self.admits_front(it);
        self.held.len() > self.granted.len() || self.queue.front().is_some_and(lacks_credit)
    }

    fn admits_front(&self, front: &QueuedSend) -> bool {
        self.window.start(front.header.bytes) != Start::Later
    }

    fn first_queued(&self) -> u64 {
        self.next_ordinal - self.queue.len() as u64
    }

    pub fn has_left(&self, ordinal: u64) -> bool {
        ordinal < self.first_queued() && !self.held.contains_key(&ordinal)
    }

    /// The ordinals of the messages that have not left.
    pub fn ordinals(&self) -> impl Iterator<Item = u64> {
        (self.held.keys().copied()).chain(self.first_queued()..self.next_ordinal)
    }

    fn get(&self, ordinal: u64) -> Option<&QueuedSend> {
        match ordinal.checked_sub(self.first_queued()) {
            Some(position) => self.queue.get(position as usize),
            None => self.held.get(&ordinal),
        }
    }

    fn get_mut(&mut self, ordinal: u64) -> Option<&mut QueuedSend> {
        match ordinal.checked_sub(self.first_queued()) {
            Some(position) => self.queue.get_mut(position as usize),
            None => self.held.get_mut(&ordinal),
        }
    }

    pub fn header(&self, ordinal: u64) -> Option<&Header> {
        self.get(ordinal).map(|send| &send.header)
    }

    /// Whether the receiver may have seen a message.
    pub fn has_started(&self, ordinal: u64) -> bool {
        self.get(ordinal).is_none_or(|send| send.sent.is_some())
    }

    /// The bytes that are still to be read from the program's buffer, if the message holds it.
    pub fn lent_bytes(&self, ordinal: u64) -> Option<usize> {
        let send = (self.get(ordinal)).filter(|it| matches!(it.payload, Payload::Lent(_)))?;
        Some(send.header.bytes - send.sent.unwrap_or(0))
    }

    /// Accounts for a fragment that has gone straight into the ring.
    #[inline(always)]
    pub fn spend(&mut self, fragment_bytes: usize) {
        self.window.spend(fragment_bytes);
    }

    /// Numbers a message that has gone straight into the ring as a whole.
    #[inline(always)]
    pub fn skip(&mut self) {
        self.next_ordinal += 1;
    }

    pub fn enqueue(&mut self, send: QueuedSend) {
        self.copied_bytes += send.payload.cost();
        self.queue.push_back(send);
        self.next_ordinal += 1;
    }

    pub fn notify(&mut self, notice: Header) {
        if !self.is_severed {
            self.notices.push_back(notice);
        }
    }

    pub fn ask_for_credit(&mut self) {
        self.notices.extend(self.window.ask());
    }

    pub fn window(&mut self) -> &mut SendWindow {
        &mut self.window
    }

    /// Copies the rest of a lent payload, so that its thread may return.
    pub fn copy(&mut self, ordinal: u64) -> Result<(), Error> {
        if let Some(send) = self.get_mut(ordinal)
            && let Payload::Lent(buffer) = &send.payload
        {
            let sent = send.sent.unwrap_or(0);
            send.payload = Payload::Copy(copy_out(&**buffer, sent, send.header.bytes - sent)?);
            self.copied_bytes += send.payload.cost();
        }
        Ok(())
    }

    /// Tells the receiver, once the message is announced, that a thread waits for it to leave.
    pub fn urge(&mut self, ordinal: u64) {
        let is_held = ordinal < self.first_queued();
        if let Some(send) = self.get_mut(ordinal)
            && !std::mem::replace(&mut send.is_urged, true)
            && is_held
            && !send.is_granted
        {
            self.notify(Header::notice(Kind::Urge, ordinal));
        }
    }

    pub fn grant(&mut self, ordinal: u64) {
        let is_held = ordinal < self.first_queued();
        if let Some(send) = self.get_mut(ordinal)
            && !std::mem::replace(&mut send.is_granted, true)
            && is_held
        {
            send.allowed = send.header.bytes;
            self.granted.push_back(ordinal);
        }
    }

    /// Drops what has not left of a message.
    pub fn discard(&mut self, ordinal: u64) {
        let Some(send) = self.get_mut(ordinal) else {
            return;
        };
        let has_started = send.sent.is_some();
        self.copied_bytes -= std::mem::replace(&mut send.payload, Payload::None).cost();
        if let Some(send) = self.held.remove(&ordinal) {
            if send.is_granted {
                self.granted.retain(|other| *other != ordinal);
            }
        } else if has_started {
            self.queue.pop_front();
        }
    }

    pub fn sever(&mut self) {
        (self.is_severed, self.copied_bytes) = (true, 0);
        self.notices.clear();
        for send in self.queue.iter_mut().chain(self.held.values_mut()) {
            send.payload = Payload::None;
        }
    }

    /// Returns whether it could. After a fault, [`Self::push_notices`] meets that again.
    #[inline(always)]
    pub fn push_notice_at_once(&self, links: &mut Links, notice: &Header) -> bool {
        let is_pushed = self.notices.is_empty()
            && !self.is_severed
            && matches!(links.push(self.to, notice, 0, |_, _| {}), Ok(Some(_)));
        if is_pushed {
            links.report_credit(self.to);
        }
        is_pushed
    }

    pub fn push_notices(&mut self, links: &mut Links) -> Result<Step, Error> {
        let mut step = Step::None;
        while let Some(notice) = self.notices.front()
            && links.push(self.to, notice, 0, |_, _| {})?.is_some()
        {
            self.notices.pop_front();
            step = Step::Moved;
        }
        if step == Step::Moved {
            links.report_credit(self.to);
        }
        Ok(step)
    }

    /// Pushes a fragment of the first queued message.
    pub fn push_queued(&mut self, links: &mut Links) -> Result<Step, Error> {
        let ordinal = self.first_queued();
        let Some(send) = self.queue.front_mut().filter(|_| !self.is_severed) else {
            return Ok(Step::None);
        };
        if let Payload::None = send.payload {
            let abort = Header::notice(Kind::Abort, ordinal);
            let pushed = links.push(self.to, &abort, 0, |_, _| {})?;
            let left = pushed.and_then(|_| self.queue.pop_front());
            return Ok(left.map_or(Step::None, |_| Step::Left(ordinal)));
        }
        if send.sent.is_none() {
            (send.header.is_announced, send.allowed) = match self.window.start(send.header.bytes) {
                Start::Eager => (false, send.header.bytes),
                Start::Announced { head_bytes } => (true, head_bytes),
                Start::Later => {
                    self.ask_for_credit();
                    return self.push_notices(links);
                }
            };
        }
        let Some(bytes) = send.push(links, self.to, ordinal)? else {
            return Ok(Step::None);
        };
        self.window.spend(bytes);
        if send.sent != Some(send.allowed) {
            return Ok(Step::Moved);
        }
        let mut send = self.queue.pop_front().expect("it has just been pushed");
        if !send.header.is_announced {
            self.copied_bytes -= send.payload.cost();
            return Ok(Step::Left(ordinal));
        }
        if send.is_granted {
            send.allowed = send.header.bytes;
            self.granted.push_back(ordinal);
        } else if send.is_urged {
            self.notify(Header::notice(Kind::Urge, ordinal));
        }
        self.held.insert(ordinal, send);
        Ok(Step::Moved)
    }

    /// Pushes a fragment of the first granted message.
    pub fn push_granted(&mut self, links: &mut Links) -> Result<Step, Error> {
        let Some(&ordinal) = self.granted.front().filter(|_| !self.is_severed) else {
            return Ok(Step::None);
        };
        let send = (self.held.get_mut(&ordinal)).expect("a granted message is held");
        if send.sent != Some(send.allowed) {
            let Some(bytes) = send.push(links, self.to, ordinal)? else {
                return Ok(Step::None);
            };
            self.window.spend(bytes);
        }
        if send.sent != Some(send.allowed) {
            return Ok(Step::Moved);
        }
        self.copied_bytes -= send.payload.cost();
        self.held.remove(&ordinal);
        self.granted.pop_front();
        Ok(Step::Left(ordinal))
    }
}
