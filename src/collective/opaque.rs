//! Reductions by the caller's own function, on values of any length.

use std::iter::once;

use super::round::Round;
use super::signature::{Call, Signature};
use super::tiers::Tiers;
use crate::endpoint::{Error, Session};

/// Combines an earlier and a later value. It runs with the endpoint unlocked.
pub(super) type Function<'a> = &'a mut dyn FnMut(&[u8], &[u8]) -> Result<Vec<u8>, Error>;

/// Runs a Reduce, an Allreduce or else a Scan. The operands stay in rank order, so the function
/// need not commute. Gives None on the members of a Reduce that are not its root.
pub fn combine(
    session: &mut Session,
    context: i32,
    call: Call,
    root: usize,
    value: Vec<u8>,
    function: Function,
) -> Result<Option<Vec<u8>>, Error> {
    Round::run(session, context, Signature::of(call, root, None), |round| {
        if !matches!(call, Call::Reduce | Call::Allreduce) {
            return scan(round, value, function).map(Some);
        }
        if let Some(tiers) = Tiers::of(round, root) {
            return tiers.combine(round, call, value, function);
        }
        let rank = round.rank();
        let receives = |member: &usize| call == Call::Allreduce || *member == root;
        match fold_at_first(round, value, function)? {
            Some(result) => {
                round.send_value(round.others().filter(receives), &result)?;
                Ok(receives(&rank).then_some(result))
            }
            None => receives(&rank).then(|| round.receive_value(0)).transpose(),
        }
    })
}

/// A binomial tree, in which each member holds the result of a run of ranks that starts at its own.
pub(super) fn fold_at_first(
    round: &mut Round,
    mut value: Vec<u8>,
    function: Function,
) -> Result<Option<Vec<u8>>, Error> {
    let (rank, size) = (round.rank(), round.size());
    for distance in (0..).map(|level| 1 << level).take_while(|it| *it < size) {
        if rank & distance != 0 {
            round.send_value(once(rank - distance), &value)?;
            return Ok(None);
        }
        if rank + distance < size {
            let later = round.receive_value(rank + distance)?;
            value = round.session.unlocked(|| function(&value, &later))?;
        }
    }
    Ok(Some(value))
}

fn scan(round: &mut Round, mut value: Vec<u8>, function: Function) -> Result<Vec<u8>, Error> {
    let (rank, size) = (round.rank(), round.size());
    if rank > 0 {
        let earlier = round.receive_value(rank - 1)?;
        value = round.session.unlocked(|| function(&earlier, &value))?;
    }
    round.send_value(rank + 1..size.min(rank + 2), &value)?;
    Ok(value)
}
