//! Collective operations, built on the endpoint's messages.
//!
//! Data moves in pieces of one fragment, which the receiver copies or reduces straight from shared
//! memory. Every message carries the call's [`signature::Signature`], so members that disagree
//! find out before any data is used.

mod blocks;
mod kernel;
mod movement;
mod opaque;
mod reduce;
mod round;
mod signature;
mod tiers;

pub use blocks::{Blocks, Snapshot};
pub use kernel::Reduction;
pub use opaque::combine;
pub use signature::Call;

use crate::endpoint::{Error, Fault, Session};
use round::Round;
use signature::Signature;
use tiers::Tiers;

/// A collective on buffers. `root` and `reduction` are 0 and `Max` where they do not apply.
#[derive(Clone, Copy)]
pub struct Operation {
    pub call: Call,
    pub root: usize,
    pub reduction: Reduction,
}

#[inline]
pub fn barrier(session: &mut Session, context: i32) -> Result<(), Error> {
    let signature = Signature::of(Call::Barrier, 0, None);
    Round::run(session, context, signature, synchronize)
}

#[inline(always)]
fn synchronize(round: &mut Round) -> Result<(), Error> {
    match Tiers::of(round, 0) {
        Some(tiers) => tiers.barrier(round),
        None => movement::barrier(round),
    }
}

/// Runs a collective of the team that receives on `context`. The buffers must not overlap.
#[inline(always)]
pub fn run(
    session: &mut Session,
    context: i32,
    Operation {
        call,
        root,
        reduction,
    }: Operation,
    send: &impl Blocks,
    receive: &mut impl Blocks,
) -> Result<(), Error> {
    let mut signature = Signature::of(call, root, call.reduces().then_some(reduction));
    // These choose their algorithm by the length, so members must be seen to agree on it.
    if matches!(call, Call::Reduce | Call::Allreduce) {
        signature = signature.carrying(send.element(), send.bytes(0));
    }
    Round::run(
        session,
        context,
        signature,
        #[inline(always)]
        |round| {
            let (sent, received) = call.blocks(round.rank() == root, round.size());
            if send.count() < sent || receive.count() < received {
                return Err(
                    Fault::Collective("a buffer lacks a block for some rank".into()).into(),
                );
            }
            if matches!(call, Call::Bcast | Call::Reduce | Call::Allreduce)
                && let Some(tiers) = Tiers::of(round, root)
            {
                return match call {
                    Call::Bcast => tiers.broadcast(round, send, receive),
                    _ => tiers.reduce(round, call, reduction, send, receive),
                };
            }
            match call {
                Call::Barrier => synchronize(round),
                Call::Bcast => movement::broadcast(round, root, send, receive),
                Call::Gather | Call::Scatter | Call::Allgather | Call::Alltoall => {
                    movement::exchange(round, call, root, send, receive)
                }
                Call::Reduce | Call::Allreduce | Call::ReduceScatter | Call::Scan => {
                    reduce::run(round, call, root, reduction, send, receive)
                }
            }
        },
    )
}

/// Closes the endpoint, and reports a collective whose members disagreed without noticing.
pub fn finalize(session: Session) -> Result<(), Error> {
    let stray = session.close()?.collectives.into_values().next();
    stray.map_or(Ok(()), |envelope| Err(round::stray(&envelope)))
}
