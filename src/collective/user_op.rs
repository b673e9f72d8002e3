//! Reductions by the caller's own function, on values of any length.

use std::iter::once;

use super::call::CollectiveCall;
use crate::endpoint::{Call, Error};

/// Combines an earlier and a later value. It runs with the endpoint unlocked.
pub type Function<'a> = &'a mut dyn FnMut(&[u8], &[u8]) -> Result<Vec<u8>, Error>;

/// A Reduce or an Allreduce. Gives None on the members that get no result.
pub(super) async fn reduce_binomial(
    call: &mut CollectiveCall<'_, '_>,
    kind: Call,
    root: usize,
    value: Vec<u8>,
    function: Function<'_>,
) -> Result<Option<Vec<u8>>, Error> {
    let receives = |member: &usize| kind == Call::Allreduce || *member == root;
    match fold_binomial(call, value, function).await? {
        Some(result) => {
            call.send_value(call.others().filter(receives), &result)
                .await?;
            Ok(receives(&call.rank()).then_some(result))
        }
        None if receives(&call.rank()) => call.receive_value(0).await.map(Some),
        None => Ok(None),
    }
}

/// Gives the result on the first member. In the binomial tree, each member holds the result of a
/// run of ranks that starts at its own, so the operands stay in order.
pub(super) async fn fold_binomial(
    call: &mut CollectiveCall<'_, '_>,
    mut value: Vec<u8>,
    function: Function<'_>,
) -> Result<Option<Vec<u8>>, Error> {
    let (rank, size) = (call.rank(), call.size());
    for distance in (0..).map(|level| 1 << level).take_while(|it| *it < size) {
        if rank & distance != 0 {
            call.send_value(once(rank - distance), &value).await?;
            return Ok(None);
        }
        if rank + distance < size {
            let later = call.receive_value(rank + distance).await?;
            value = call.unlocked(|| function(&value, &later))?;
        }
    }
    Ok(Some(value))
}

/// Each member combines its predecessor's result with its own value, and passes that on.
pub(super) async fn scan_chain(
    call: &mut CollectiveCall<'_, '_>,
    mut value: Vec<u8>,
    function: Function<'_>,
) -> Result<Vec<u8>, Error> {
    let (rank, size) = (call.rank(), call.size());
    if rank > 0 {
        let earlier = call.receive_value(rank - 1).await?;
        value = call.unlocked(|| function(&earlier, &value))?;
    }
    call.send_value(rank + 1..size.min(rank + 2), &value)
        .await?;
    Ok(value)
}
