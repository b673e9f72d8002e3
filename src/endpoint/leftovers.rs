//! The messages that no receive took before Finalize.

use std::collections::BTreeMap;

use super::message::Envelope;
use super::signature::Signature;
use super::teams::Teams;

const MESSAGES_SHOWN: usize = 5;

#[derive(Default)]
pub(super) struct Leftovers {
    count: usize,
    shown: Vec<Envelope>,
    /// For each sender and context, the latest that belongs to a collective.
    collectives: BTreeMap<(usize, i32), Envelope>,
}

impl Leftovers {
    pub fn add(&mut self, envelope: Envelope) {
        if !envelope.context.collective {
            self.count += 1;
            self.shown
                .extend((self.count <= MESSAGES_SHOWN).then_some(envelope));
        } else if Signature(envelope.immediate).is_failure() {
            // The sender has thrown. To throw here too could hide an exception that has brought
            // this rank to Finalize through a `finally`.
            self.collectives.retain(|key, _| key.0 != envelope.source);
        } else {
            (self.collectives).insert((envelope.source, envelope.context.id), envelope);
        }
    }

    /// A message of a collective that nobody has seen to fail.
    pub fn stray(&self, teams: &Teams) -> Option<Envelope> {
        let is_explained = |it: &Envelope| {
            (teams.get(it.context.id)).is_some_and(|team| team.has_failed_since(it.tag))
        };
        self.collectives
            .values()
            .find(|it| !is_explained(it))
            .copied()
    }

    /// None if the program has left nothing.
    pub fn notice(&self, rank: usize, teams: &Teams) -> Option<String> {
        let count = self.count;
        let messages = match count {
            0 => return None,
            1 => "message was",
            _ => "messages were",
        };
        let mut text =
            format!("sysvdev: rank {rank}: at Finalize, {count} {messages} never received:");
        for it in &self.shown {
            let (source, tag, name) = (it.source, it.tag, teams.name_of(it.context.id));
            text += &format!(
                "\n  from rank {source}, tag {tag}, on {name}, {} bytes",
                it.bytes
            );
        }
        Some(
            text + if count > MESSAGES_SHOWN {
                "\n  ..."
            } else {
                ""
            },
        )
    }
}
