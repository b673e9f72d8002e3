//! Sends. A message goes straight into shared memory if it can, and otherwise through the outbox.

use super::error::Error;
use super::intake::Pressure;
use super::message::{Message, Mode, Source};
use super::request::{Request, Ticket};
use super::review::Goal;
use super::session::Session;
use super::state::State;
use super::team::Seat;
use super::wait::Patience;
use crate::transport::{INLINE_BYTES, MAX_MESSAGE_BYTES, Shared};

const OVERLAPPING_FRAGMENTS: usize = 8;
const LEAST_OVERLAPPING_BYTES: usize = 4 << 10;

impl State {
    /// Numbers a message and pushes its first fragment if it can. Gives the ordinal, and whether
    /// all of the message has left.
    #[inline(always)]
    fn begin(
        &mut self,
        message: &Message,
        source: &(impl Source + ?Sized),
    ) -> Result<(u64, bool), Error> {
        assert!(message.bytes <= MAX_MESSAGE_BYTES);
        let to = message.destination;
        self.check_rank(to)?;
        let header = message.header();
        let most = match source.is_scattered() && !self.settings.crowded {
            true => self.overlapping_fragment_bytes(message),
            false => usize::MAX,
        };
        let peer = &mut self.outbox.peers[to];
        let ordinal = peer.begun;
        if let Some(recorder) = &self.recorder {
            recorder.sent(to, ordinal, message.bytes as u64);
        }
        let mut pushed = None;
        if peer.is_clear() {
            let outcome = (self.links).push(
                to,
                &header,
                message.bytes.min(most),
                #[inline(always)]
                |into| source.read_start(into),
            );
            source.finish_start();
            pushed = outcome?;
        }
        if message.mode == Mode::Synchronous {
            peer.unmatched.insert(ordinal, None);
        }
        let whole = pushed == Some(message.bytes);
        if whole {
            peer.begun += 1;
            peer.finished += 1;
        } else {
            self.outbox
                .enqueue(to, message.header(), pushed.unwrap_or(0), most);
        }
        Ok((ordinal, whole))
    }

    /// Short enough for the receiver to scatter one while this rank gathers the next.
    fn overlapping_fragment_bytes(&self, message: &Message) -> usize {
        match self.member.is_remote(message.destination) {
            true => usize::MAX,
            false => (message.bytes / OVERLAPPING_FRAGMENTS).max(LEAST_OVERLAPPING_BYTES) & !63,
        }
    }

    /// Pushes a fragment towards the end of a message whose thread is still in its call.
    fn continue_send(
        &mut self,
        to: usize,
        ordinal: u64,
        source: &dyn Source,
    ) -> Result<bool, Error> {
        self.flush_to(to, Some((ordinal, source)))?;
        // Keeps an exchange moving both ways, and nobody else would read what a rank sends itself.
        let pressure = if to == self.rank {
            Pressure::All
        } else {
            Pressure::Matched
        };
        self.step(to, pressure, None)?;
        Ok(self.outbox.peers[to].finished > ordinal)
    }
}

impl Session<'_> {
    /// Returns when the message has left this process and, if synchronous, has been matched.
    #[inline(always)]
    pub fn send(
        &mut self,
        message: &Message,
        source: &(impl Source + ?Sized),
    ) -> Result<(), Error> {
        self.start_send(message, source, true).map(drop)
    }

    /// As [`Self::send`]. Without `block` it returns when the message has left or been copied.
    #[inline(always)]
    pub fn start_send(
        &mut self,
        message: &Message,
        source: &(impl Source + ?Sized),
        block: bool,
    ) -> Result<Ticket, Error> {
        let (ordinal, whole) = self.state()?.begin(message, source)?;
        let is_synchronous = message.mode == Mode::Synchronous;
        if whole && !is_synchronous {
            return Ok(Ticket::DONE);
        }
        if !whole {
            self.finish_send(*message, ordinal, !block, &|at, into: &mut [u8]| {
                source.read(at, into)
            })?;
        }
        let to = message.destination;
        if !block {
            return Ok(Request::Send { to, ordinal }.ticket());
        }
        if is_synchronous {
            self.await_send(to, ordinal, Some(Goal::sending(message)))?;
        }
        Ok(Ticket::DONE)
    }

    #[inline(never)]
    fn finish_send(
        &mut self,
        message: Message,
        ordinal: u64,
        may_copy: bool,
        source: &dyn Source,
    ) -> Result<(), Error> {
        let result = self.drain_send(&message, ordinal, may_copy, source);
        if result.is_err() {
            // Half a message cannot be taken back, so nothing may follow it.
            self.state()?.outbox.sever(message.destination);
        }
        result
    }

    fn drain_send(
        &mut self,
        message: &Message,
        ordinal: u64,
        may_copy: bool,
        source: &dyn Source,
    ) -> Result<(), Error> {
        let to = message.destination;
        let goals = |_: &State| vec![Goal::sending(message)];
        let push = |state: &mut State| Ok(state.continue_send(to, ordinal, source)?.then_some(()));
        // A receiver that keeps up saves the copy, but one that is already behind gets no wait.
        if may_copy
            && self.state()?.outbox.peers[to].finished == ordinal
            && self.wait_for(Patience::Brief, &goals, push)?.is_some()
        {
            return Ok(());
        }
        self.wait(&goals, |state| {
            if state.continue_send(to, ordinal, source)? {
                return Ok(Some(()));
            }
            let copies = may_copy && state.outbox.copied_bytes < state.settings.buffer_cap;
            copies
                .then(|| state.detach(to, ordinal, source))
                .transpose()
        })
    }

    /// Sends one payload to several ranks, writing it only once where it can. The message's own
    /// destination and context are ignored.
    #[inline(always)]
    pub fn send_to_all(
        &mut self,
        seats: impl Iterator<Item = Seat> + Clone,
        message: &Message,
        source: &(impl Source + ?Sized),
    ) -> Result<(), Error> {
        let is_single = seats.size_hint().1.is_some_and(|most| most <= 1);
        if message.bytes > INLINE_BYTES
            && !is_single
            && self.share(seats.clone(), *message, source)?
        {
            return Ok(());
        }
        for seat in seats {
            self.send(&message.to(seat), source)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn share(
        &mut self,
        seats: impl Iterator<Item = Seat> + Clone,
        message: Message,
        source: &(impl Source + ?Sized),
    ) -> Result<bool, Error> {
        if seats.clone().nth(1).is_none() {
            return Ok(false);
        }
        let goals =
            |_: &State| Vec::from_iter(seats.clone().map(|it| Goal::sending(&message.to(it))));
        self.wait(&goals, |state| state.share(seats.clone(), &message, source))
    }

    /// Sends a short message without waiting and without running any of the caller's code.
    pub fn notify(&mut self, message: &Message, payload: &[u8]) -> Result<(), Error> {
        (self.state()?).notify(message.destination, message.header(), payload)
    }
}

impl State {
    /// Gives whether the message went to all, or None if it is worth trying again.
    fn share(
        &mut self,
        seats: impl Iterator<Item = Seat> + Clone,
        message: &Message,
        source: &(impl Source + ?Sized),
    ) -> Result<Option<bool>, Error> {
        if !seats
            .clone()
            .all(|it| self.outbox.peers[it.rank].is_clear())
        {
            return Ok(Some(false));
        }
        let to = seats.clone().map(|seat| (seat.rank, seat.context));
        match (self.links).push_to_all(to, &message.header(), |into| source.read(0, into))? {
            Shared::Full => return Ok(None),
            Shared::Unsuitable => return Ok(Some(false)),
            Shared::Sent => {}
        }
        for seat in seats {
            let peer = &mut self.outbox.peers[seat.rank];
            if let Some(recorder) = &self.recorder {
                recorder.sent(seat.rank, peer.begun, message.bytes as u64);
            }
            peer.begun += 1;
            peer.finished += 1;
        }
        Ok(Some(true))
    }
}
