//! Finds a silent host before `MPI.Init` and after `MPI.Finalize`, when there is no network.
//!
//! The ranks form a ring. One that waits for the others questions the next, if that is on another
//! host. So some survivor questions a lost host.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::library::{Library, Transfer};
use super::packet::{Spares, Topic, garbled};
use super::silence::Silence;
use crate::job::{Board, print};
use crate::transport::{Error, Header, Kind};

/// Between two looks, of the asker and of a rank whose program is at work.
pub(super) const INTERVAL: Duration = Duration::from_millis(200);

pub(super) struct Keepalive {
    board: Arc<Board>,
    /// The rank to question.
    next: Option<usize>,
    pub host_timeout: Option<Duration>,
    /// False from a meeting to the end of its cycle, when packets are the network's.
    pub is_on_duty: bool,
    /// Some while an answer is owed.
    silence: Option<Silence>,
    sending: VecDeque<Transfer>,
    /// With its sender.
    arriving: Option<(usize, Transfer)>,
    spares: Spares,
}

impl Keepalive {
    pub fn new(
        board: Arc<Board>,
        next: Option<usize>,
        host_timeout: Option<Duration>,
    ) -> Keepalive {
        Keepalive {
            board,
            next,
            host_timeout,
            is_on_duty: true,
            silence: None,
            sending: VecDeque::new(),
            arriving: None,
            spares: Spares::default(),
        }
    }

    /// Returns when all ranks have called it, and none of their packets is under way. It takes in
    /// every packet, so no rank may begin a cycle before a further meeting.
    pub fn await_all(&mut self, library: &mut Library) -> Result<(), Error> {
        self.is_on_duty = false;
        let mut due = Instant::now() + INTERVAL;
        let mut look = |library: &mut Library, may_ask: bool| {
            self.answer(library)?;
            if Instant::now() >= due && (may_ask || self.silence.is_some()) {
                due = Instant::now() + INTERVAL;
                self.ask(library)?;
            }
            Ok(self.silence.is_none() && self.sending.is_empty())
        };
        // A host may have done its part in the first long before it was lost.
        for _ in 0..2 {
            library.barrier(|library| look(library, true).map(drop))?;
        }
        library.idle_until(|library| look(library, false))?;
        library.barrier(|library| look(library, false).map(drop))?;
        library.idle_until(|library| look(library, false))
    }

    /// Deals with a packet, if one has come.
    pub fn answer(&mut self, library: &mut Library) -> Result<(), Error> {
        if self.arriving.is_none() {
            self.arriving = library.receive(|bytes| self.spares.for_arrival(bytes))?;
        }
        if let Some((from, transfer)) = &mut self.arriving
            && let Some(packet) = library.finish(transfer)?
        {
            let from = *from;
            self.arriving = None;
            match packet.read_head().map_err(garbled)?.0 {
                Topic::Question => self.send(library, from, Topic::Answer)?,
                Topic::Answer => self.silence = None,
                _ => return Err(garbled("a topic that belongs in a cycle")),
            }
        }
        while library.finish_first(&mut self.sending)?.is_some() {}
        Ok(())
    }

    fn ask(&mut self, library: &mut Library) -> Result<(), Error> {
        let Some(next) = self.next else {
            return Ok(());
        };
        let Some(silence) = &mut self.silence else {
            self.silence = Some(Silence::default());
            return self.send(library, next, Topic::Question);
        };
        silence.extend(Instant::now());
        let host = || self.board.host_name(next);
        if let Some(notice) = silence.judge(self.host_timeout, library.rank, next, host)? {
            print(&notice);
        }
        Ok(())
    }

    fn send(&mut self, library: &mut Library, to: usize, topic: Topic) -> Result<(), Error> {
        let mut packet = self.spares.for_payload(0);
        packet.write_head(topic, &Header::notice(Kind::More, 0), 0);
        self.sending.push_back(library.send(to, packet)?);
        Ok(())
    }
}
