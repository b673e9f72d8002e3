//! Empty questions and answers, which show outside an Init..Finalize cycle that a rank is alive.

use std::collections::VecDeque;

use super::library::{Library, Transfer};
use super::packet::{Spares, Topic, garbled};
use crate::transport::error::Error;
use crate::transport::header::{Header, Kind};

#[derive(Default)]
pub struct Pings {
    sending: VecDeque<Transfer>,
    /// With its sender.
    arriving: Option<(usize, Transfer)>,
    spares: Spares,
}

impl Pings {
    pub fn ask(&mut self, library: &mut Library, rank: usize) -> Result<(), Error> {
        self.send(library, rank, Topic::Question)
    }

    /// Takes in at most one packet, and answers it if it is a question. Returns whether it was an
    /// answer.
    pub fn poll(&mut self, library: &mut Library) -> Result<bool, Error> {
        if self.arriving.is_none() {
            self.arriving = library.receive(|bytes| self.spares.for_arrival(bytes))?;
        }
        let mut is_answered = false;
        if let Some((from, transfer)) = &mut self.arriving
            && let Some(packet) = library.finish(transfer)?
        {
            let from = *from;
            self.arriving = None;
            match packet.read_head().map_err(garbled)?.0 {
                Topic::Question => self.send(library, from, Topic::Answer)?,
                Topic::Answer => is_answered = true,
                _ => return Err(garbled("a topic that belongs in a cycle")),
            }
        }
        while library.finish_first(&mut self.sending)?.is_some() {}
        Ok(is_answered)
    }

    pub fn is_sending(&self) -> bool {
        !self.sending.is_empty()
    }

    fn send(&mut self, library: &mut Library, to: usize, topic: Topic) -> Result<(), Error> {
        let mut packet = self.spares.for_payload(0);
        packet.write_head(topic, &Header::notice(Kind::More, 0), 0);
        self.sending.push_back(library.send(to, packet)?);
        Ok(())
    }
}
