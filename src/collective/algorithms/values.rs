//! Reductions of values whose length may change, such as encoded objects.

use std::iter::once;

use super::call::CollectiveCall;
use super::resumable;
use crate::collective::funnel::Funnel;
use crate::collective::messenger::Messenger;
use crate::endpoint::Error;

/// Combines an earlier and a later value. It runs with the endpoint unlocked.
pub type Combiner<'a> = &'a mut dyn FnMut(&[u8], &[u8]) -> Result<Vec<u8>, Error>;

/// Without a root, all members get the result.
#[resumable]
pub(super) async fn reduce_binomial(
    call: &mut CollectiveCall<'_, impl Messenger>,
    root: Option<usize>,
    mut value: Vec<u8>,
    combine: Combiner<'_>,
) -> Result<Option<Vec<u8>>, Error> {
    let rank = call.rank();
    let Funnel { sources, parent } = Funnel::new(rank, call.size(), false);
    for nth in 1..sources.count {
        let later = call.receive_value(sources.member(nth)).await?;
        value = call.unlocked(|| combine(&value, &later))?;
    }
    let next = parent.or(root.filter(|root| *root != 0));
    call.send_value(next.into_iter(), &value).await?;
    if root.is_some_and(|root| root != rank) {
        return Ok(None);
    }
    let tree = root.is_none().then(|| call.tree(0));
    if rank != 0 {
        value = (call.receive_value(tree.and_then(|it| it.parent).unwrap_or(0))).await?;
    }
    if let Some(tree) = tree {
        (call.send_value(tree.children.iter().copied(), &value)).await?;
    }
    Ok(Some(value))
}

/// Each member combines its predecessor's result with its own value, and passes that on.
#[resumable]
pub(super) async fn scan_chain(
    call: &mut CollectiveCall<'_, impl Messenger>,
    mut value: Vec<u8>,
    combine: Combiner<'_>,
) -> Result<Vec<u8>, Error> {
    let rank = call.rank();
    if rank > 0 {
        let earlier = call.receive_value(rank - 1).await?;
        value = call.unlocked(|| combine(&earlier, &value))?;
    }
    if rank + 1 < call.size() {
        call.send_value(once(rank + 1), &value).await?;
    }
    Ok(value)
}

/// The same, but each keeps its predecessor's result.
#[resumable]
pub(super) async fn exscan_chain(
    call: &mut CollectiveCall<'_, impl Messenger>,
    mut value: Vec<u8>,
    combine: Combiner<'_>,
) -> Result<Option<Vec<u8>>, Error> {
    let (rank, mut earlier) = (call.rank(), None);
    if rank > 0 {
        earlier = Some(call.receive_value(rank - 1).await?);
    }
    if rank + 1 < call.size() {
        if let Some(earlier) = &earlier {
            value = call.unlocked(|| combine(earlier, &value))?;
        }
        call.send_value(once(rank + 1), &value).await?;
    }
    Ok(earlier)
}
