//! The errors of members that disagree, and the notice by which one member fails a call on others.

use std::fmt::Display;

use super::call_id::{CallId, message};
use crate::endpoint::{EndpointGuard, Envelope, Error, Fault, Signature, Team, TeamLoan};

const SAME_CALLS: &str = "all ranks of a communicator must make the same collective calls in the \
                          same order, with the same root and operation and matching counts and types";

/// Fails a call on the members that need this one. It is for a call that has failed here before
/// its algorithm began, as over a bad argument.
pub fn give_up(guard: &mut EndpointGuard, id: CallId, name: &str, why: &str) -> Result<(), Error> {
    let team = guard.borrow_team(id.context, id.sequence)?;
    tell_failure(guard, &team, id, &blame(&team, &name, &why), false);
    Ok(())
}

/// Closes the endpoint, and reports a collective whose members disagreed without noticing.
pub fn finalize(guard: EndpointGuard) -> Result<(), Error> {
    guard
        .finalize()?
        .map_or(Ok(()), |envelope| Err(stray(&envelope)))
}

/// Passes an algorithm's outcome on, and tells the other members if it is a failure.
#[inline(always)]
pub(super) fn conclude<T>(
    guard: &mut EndpointGuard,
    team: TeamLoan,
    id: CallId,
    signature: impl FnOnce() -> Signature,
    outcome: Result<T, Error>,
) -> Result<T, Error> {
    let value = outcome.map_err(|error| fail(guard, &team, id, signature(), error))?;
    check_for_strays(guard, &team, id)?;
    guard.return_team(team);
    Ok(value)
}

#[cold]
fn fail(guard: &mut EndpointGuard, team: &Team, id: CallId, own: Signature, error: Error) -> Error {
    let error = match *error.fault() {
        Fault::OutOfStep {
            rank,
            signature: theirs,
            ahead,
        } => {
            let is = match ahead {
                true => "has left it out, or had another root, and gone on to",
                false => "called",
            };
            disagreement(format!(
                "this rank called {own}, but rank {rank} {is} {theirs}"
            ))
        }
        _ => error,
    };
    let text = match error.fault() {
        Fault::Relayed { text, .. } => text.clone(),
        _ => blame(team, &own, &error),
    };
    tell_failure(guard, team, id, &text, error.is_loss());
    error
}

/// A message left from a call that has ended shows that its sender had another idea of that call,
/// such as another root.
#[inline(always)]
fn check_for_strays(guard: &mut EndpointGuard, team: &Team, id: CallId) -> Result<(), Error> {
    let is_stale =
        |it: &Envelope| id.sequence.wrapping_sub(it.tag) > 0 && !team.is_under_way(it.tag);
    while let Some(envelope) = guard.drop_stale(id.space(), is_stale)? {
        if !team.has_failed_since(envelope.tag) {
            team.note_failure(envelope.tag);
            if !Signature(envelope.immediate).is_failure() {
                return Err(stray(&envelope));
            }
        }
    }
    Ok(())
}

fn blame(team: &Team, call: &dyn Display, why: &dyn Display) -> String {
    let rank = team.own().map_or(0, |own| team.members()[own].rank);
    format!("{call} failed on rank {rank}, which says: {why}")
}

/// Tells the other members, once, since they might otherwise wait for this one for ever.
fn tell_failure(guard: &mut EndpointGuard, team: &Team, id: CallId, text: &str, is_loss: bool) {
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
    let what = format!("this rank expects {expected} from rank {rank}, which called {theirs}");
    mismatch(theirs, expected, what)
}

#[cold]
pub(super) fn mismatch(sent: Signature, expected: Signature, what: String) -> Error {
    match sent.exceeds(expected) {
        true => Fault::Truncated(format!("{what}; {SAME_CALLS}")).into(),
        false => disagreement(what),
    }
}

#[cold]
fn stray(envelope: &Envelope) -> Error {
    let (rank, theirs) = (envelope.source, Signature(envelope.immediate));
    disagreement(format!(
        "rank {rank} called {theirs}, which no call of this rank has matched"
    ))
}

#[cold]
pub(super) fn disagreement(what: String) -> Error {
    Fault::Collective(format!("{what}; {SAME_CALLS}")).into()
}
