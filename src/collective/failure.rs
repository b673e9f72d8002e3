//! The errors of members that disagree, and the notice by which one member fails a call on others.

use std::fmt::Display;

use super::call_id::{CallId, message};
use crate::endpoint::{EndpointGuard, Envelope, Error, Fault, Signature, Team};

const SAME_CALLS: &str = "all ranks of a communicator must make the same collective calls in the \
                          same order, with the same root and operation and matching counts and types";

/// Fails a call on the members that need this one. It is for a call that has failed here before
/// its algorithm began, as over a bad argument.
pub fn give_up(guard: &mut EndpointGuard, id: CallId, name: &str, why: &str) -> Result<(), Error> {
    let team = guard.borrow_team(id.context)?;
    tell_failure(guard, &team, id, &blame(&team, &name, &why), false);
    Ok(())
}

pub(super) fn blame(team: &Team, call: &dyn Display, why: &dyn Display) -> String {
    let rank = team.own().map_or(0, |own| team.members()[own].rank);
    format!("{call} failed on rank {rank}, which says: {why}")
}

/// Tells the other members, once, since they might otherwise wait for this one for ever.
pub(super) fn tell_failure(
    guard: &mut EndpointGuard,
    team: &Team,
    id: CallId,
    text: &str,
    is_loss: bool,
) {
    if team.note_failure(id.sequence) {
        let others =
            (team.members().iter().enumerate()).filter(|(member, _)| Some(*member) != team.own());
        for (_, address) in others {
            let notice = message(
                *address,
                id.sequence,
                Signature::of_failure(is_loss),
                text.len(),
            );
            // The first error is the one to report.
            let _ = guard.notify(&notice, text.as_bytes());
        }
    }
}

#[cold]
pub(super) fn unexpected(envelope: &Envelope, payload: &[u8], expected: Signature) -> Error {
    let (rank, theirs) = (envelope.source, Signature(envelope.immediate));
    if theirs.is_failure() {
        let (text, loss) = (
            String::from_utf8_lossy(payload).into_owned(),
            theirs.is_loss(),
        );
        return Fault::Relayed { text, loss }.into();
    }
    disagreement(format!(
        "this rank expects {expected} from rank {rank}, which called {theirs}"
    ))
}

#[cold]
pub(super) fn stray(envelope: &Envelope) -> Error {
    let (rank, theirs) = (envelope.source, Signature(envelope.immediate));
    disagreement(format!(
        "rank {rank} called {theirs}, which no call of this rank has matched"
    ))
}

#[cold]
pub(super) fn disagreement(what: String) -> Error {
    Fault::Collective(format!("{what}; {SAME_CALLS}")).into()
}
