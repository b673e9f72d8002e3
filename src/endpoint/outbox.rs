//! Messages that have not yet left this process, in order for each destination.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::error::Error;
use super::message::Source;
use super::state::{BOOKKEEPING_BYTES, State};
use crate::transport::{Header, Kind, Links};

pub(super) struct Outgoing {
    header: Header,
    sent: usize,
    /// The longest fragment to read from the sender's own buffer.
    most: usize,
    /// A copy of the payload's end. Without one, the sending thread is still in its call and
    /// pushes from the program's buffer.
    copy: Option<Vec<u8>>,
}

#[derive(Default)]
pub(super) struct Outbound {
    queue: VecDeque<Outgoing>,
    /// Answers to the peer's synchronous messages. They may pass the queue.
    answers: VecDeque<Header>,
    /// Messages begun and messages wholly sent. A message's ordinal is `begun` before it.
    pub begun: u64,
    pub finished: u64,
    /// Synchronous messages not known to be matched, with the answer if it was another.
    pub unmatched: BTreeMap<u64, Option<Kind>>,
    /// Those of them that the program has cancelled.
    pub cancelled: BTreeSet<u64>,
    /// Set when the peer is gone and the queue has been dropped.
    pub severed: bool,
    listed: bool,
}

impl Outbound {
    #[inline(always)]
    pub fn is_clear(&self) -> bool {
        self.begun == self.finished
    }

    /// The header of the oldest queued message.
    pub fn front(&self) -> Option<&Header> {
        self.queue.front().map(|outgoing| &outgoing.header)
    }
}

pub(super) struct Outbox {
    pub peers: Vec<Outbound>,
    /// The destinations that may have something queued.
    pub busy: Vec<usize>,
    /// The cost of all copies.
    pub copied_bytes: usize,
}

impl Outbox {
    pub fn new(size: usize) -> Outbox {
        Outbox {
            peers: (0..size).map(|_| Outbound::default()).collect(),
            busy: Vec::new(),
            copied_bytes: 0,
        }
    }

    #[inline(always)]
    pub fn is_busy(&self) -> bool {
        !self.busy.is_empty()
    }

    fn list(&mut self, to: usize) {
        if !std::mem::replace(&mut self.peers[to].listed, true) {
            self.busy.push(to);
        }
    }

    fn unlist_if_idle(&mut self, to: usize) {
        let peer = &mut self.peers[to];
        if peer.listed && peer.queue.is_empty() && peer.answers.is_empty() {
            peer.listed = false;
            self.busy.retain(|rank| *rank != to);
        }
    }

    /// Queues a message of which `sent` bytes have left, and gives its ordinal.
    pub fn enqueue(&mut self, to: usize, header: Header, sent: usize, most: usize) -> u64 {
        let peer = &mut self.peers[to];
        peer.begun += 1;
        let ordinal = peer.begun - 1;
        if !peer.severed {
            let copy = None;
            peer.queue.push_back(Outgoing {
                header,
                sent,
                most,
                copy,
            });
            self.list(to);
        }
        ordinal
    }

    /// Copies what has not left of a queued message, so that its sender may return.
    fn detach(
        &mut self,
        to: usize,
        ordinal: u64,
        source: &(impl Source + ?Sized),
    ) -> Result<(), Error> {
        let peer = &mut self.peers[to];
        let Some(outgoing) = peer.queue.get_mut((ordinal - peer.finished) as usize) else {
            return Ok(());
        };
        let bytes = outgoing.header.bytes - outgoing.sent;
        let copy = source.copy_out(outgoing.sent, bytes)?;
        self.copied_bytes += bytes + BOOKKEEPING_BYTES;
        outgoing.copy = Some(copy);
        Ok(())
    }

    /// Drops all that is queued for a rank that will never take it.
    pub fn sever(&mut self, to: usize) {
        let peer = &mut self.peers[to];
        peer.severed = true;
        peer.answers.clear();
        for copy in peer.queue.drain(..).filter_map(|outgoing| outgoing.copy) {
            self.copied_bytes -= copy.len() + BOOKKEEPING_BYTES;
        }
        self.unlist_if_idle(to);
    }

    /// Pushes one fragment of the oldest message to a rank, if there is room. That message is
    /// either a copy or the `own` one, by its ordinal. Returns whether it did.
    fn push_front(
        &mut self,
        links: &mut Links,
        to: usize,
        own: Option<(u64, &dyn Source)>,
    ) -> Result<bool, Error> {
        let peer = &mut self.peers[to];
        let Some(front) = peer.queue.front_mut() else {
            return Ok(false);
        };
        let (sent, left) = (front.sent, front.header.bytes - front.sent);
        let kind = if sent == 0 {
            front.header.kind
        } else {
            Kind::More
        };
        let header = Header {
            kind,
            ..front.header
        };
        let pushed = match (&front.copy, own) {
            (Some(copy), _) => {
                links.push(to, &header, left, |into| copy.read(copy.len() - left, into))?
            }
            (None, Some((ordinal, source))) if ordinal == peer.finished => {
                links.push(to, &header, left.min(front.most), |into| {
                    source.read(sent, into)
                })?
            }
            _ => None,
        };
        front.sent += pushed.unwrap_or(0);
        if pushed == Some(left) {
            if let Some(copy) = &front.copy {
                self.copied_bytes -= copy.len() + BOOKKEEPING_BYTES;
            }
            peer.queue.pop_front();
            peer.finished += 1;
        }
        Ok(pushed.is_some())
    }
}

impl State {
    /// Pushes waiting answers and one queued fragment to a rank.
    pub fn flush_to(&mut self, to: usize, own: Option<(u64, &dyn Source)>) -> Result<(), Error> {
        let answers = &mut self.outbox.peers[to].answers;
        while let Some(answer) = answers.front()
            && self.links.push(to, answer, 0, |_| {})?.is_some()
        {
            answers.pop_front();
            self.moves += 1;
        }
        self.moves += u64::from(self.outbox.push_front(&mut self.links, to, own)?);
        self.outbox.unlist_if_idle(to);
        Ok(())
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        // Backwards, since a destination may leave the list.
        for position in (0..self.outbox.busy.len()).rev() {
            self.flush_to(self.outbox.busy[position], None)?;
        }
        Ok(())
    }

    /// Tells a sender what became of its synchronous message.
    pub fn answer(&mut self, to: usize, kind: Kind, ordinal: u64) -> Result<(), Error> {
        let header = Header::about(kind, ordinal);
        if self.links.push(to, &header, 0, |_| {})?.is_none() && !self.outbox.peers[to].severed {
            self.outbox.peers[to].answers.push_back(header);
            self.outbox.list(to);
            self.moves += 1;
        }
        Ok(())
    }

    /// Sends a short message without waiting, whatever the cap.
    pub fn notify(&mut self, to: usize, header: Header, payload: &[u8]) -> Result<(), Error> {
        let ordinal = self.outbox.enqueue(to, header, 0, usize::MAX);
        self.detach(to, ordinal, payload)?;
        self.flush_to(to, None)
    }

    /// Leaves a queued message to whichever thread makes progress, which may be asleep.
    pub fn detach(
        &mut self,
        to: usize,
        ordinal: u64,
        source: &(impl Source + ?Sized),
    ) -> Result<(), Error> {
        self.moves += 1;
        self.outbox.detach(to, ordinal, source)
    }
}
